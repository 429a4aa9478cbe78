"""Which concept each draft of a table with no `fields` is. A concept has one draft, and a draft one concept."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TypeAlias

from untemplate.learning.meaning.answers import Guess, is_likely, own_share
from untemplate.learning.meaning.facts import Facts
from untemplate.learning.meaning.field_features import FITS, VAGUE
from untemplate.learning.meaning.votes import MAIN
from untemplate.learning.vocabulary import Concept, Vocabulary
from untemplate.learning.vocabulary.lexicon import WEAK
from untemplate.model.induction import Proposal

UNSAID = 0.8  # the least probability for a concept that no word surely names, and whose look is that of any short text
UNSAID_NAMELESS = 0.65  # where the column would be `text` otherwise
GUESSES_TRIED = 4

Concepts: TypeAlias = dict[int, tuple[str, Guess]]  # by place


def assigned(
    guesses: Mapping[str, Sequence[Guess]],
    table: Mapping[int, Facts],
    votes: Mapping[int, Sequence[Proposal]],
    vocabulary: Vocabulary,
    nameless: Collection[int] = (),
) -> Concepts:
    """`guesses` are by concept. The `nameless` need less."""

    def sureness(entry: tuple[str, Guess]) -> float:
        """Of concepts that fit about as well, the one that the page itself names."""
        name, guess = entry
        said = max(table[guess.place].concepts.get(name, 0), any(vote.name == name for vote in votes[guess.place]))
        return guess.probability + 0.2 * (name in MAIN) + 0.2 * said

    sure = [
        (name, guess)
        for name, ranked in guesses.items()
        for guess in ranked[:GUESSES_TRIED]
        if not table[guess.place].traits.get("in_struct")
        if _is_surely(vocabulary.concepts[name], guess, guess.place in nameless)
    ]
    found: Concepts = {}
    given: set[str] = set()
    taken: set[int] = set()
    for name, guess in sorted(sure, key=sureness, reverse=True):
        facts = table[guess.place]
        best_form = next(each for each in guesses[name] if each.place in facts.kin or each.place in facts.copies)
        if name not in given and guess.place not in taken and guess is best_form:
            found[guess.place] = (name, guess)
            given.add(name)
            taken |= {guess.place, *facts.evidence.twins}
    chosen = [guess for _, guess in found.values()]
    for name, guess in list(found.values()):
        if (piece := own_share(guess, guesses[name], chosen, table)).place not in found:
            found[piece.place] = (name, piece)
            del found[guess.place]
    return found


def _is_surely(concept: Concept, guess: Guess, is_nameless: bool) -> bool:
    """A related word, or a look that many concepts have, doesn't give a column a concept's name."""
    features = guess.pairing.features
    if concept.name in ("time", "year") and features.get("looks_like_date", 0) > FITS:
        return False  # it says more than that
    said = max(features.get("named", 0), features.get("copy_is_named", 0))
    is_evident = concept.usual and features["has_the_look"] >= FITS
    is_telling = is_evident and (concept.name == "title" or concept.looks[0] not in (*VAGUE, "parties"))
    is_said = said > WEAK and (features["has_a_look"] >= FITS or not concept.looks)
    if is_said or is_telling:
        return is_likely(guess)
    is_hinted = is_evident or said > 0 or (is_nameless and features["beside_its_companion"] >= FITS)
    return is_hinted and guess.probability >= (UNSAID_NAMELESS if is_nameless else UNSAID)
