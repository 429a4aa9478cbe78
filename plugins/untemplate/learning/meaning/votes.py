"""Which of the labellers' votes to believe, and how a concept's name stands against them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from untemplate.learning.meaning.evidence import CLUE_SOURCES
from untemplate.learning.meaning.facts import Facts
from untemplate.learning.meaning.study import Study
from untemplate.learning.vocabulary import Vocabulary
from untemplate.learning.vocabulary.lexicon import WEAK
from untemplate.model.induction import Proposal

MAIN = ("title", "price")  # they lead a table
PLAIN = (*MAIN, "url", "image")  # most records have these, and no label says more than their names
# The model's votes. A labeller's are from 0 to 1.
FIRST, LAST = 2.0, 0.3
AGAINST, TAKEN = -0.9, -1.5  # the first defeats a class, a property or a format, and the second a label too
EXPLICIT = 0.88  # of a label with a colon or a tag of its own
SURE_LABEL = 0.7  # more than any fixed text before a value has
KNOWN = 0.6  # of a class that commonly names data
STYLE = 0.25  # of a class that no labeller knows
STYLE_WORDS = frozenset({"size", "color", "width", "height", "weight", "position"})
IS_DATA = 0.15  # the probability that a draft is wanted, for its texts to be no labels


def credible_votes(
    study: Study, table: Mapping[int, Facts], wanted: Mapping[int, float], vocabulary: Vocabulary
) -> dict[int, list[Proposal]]:
    """By place. Of namesakes, the more wanted leads. A draft that little names borrows its twins' votes."""
    varying = [facts for at, facts in table.items() if wanted[at] >= IS_DATA and not facts.traits["constant"]]
    values = {
        text: bool(facts.traits.get("many")) for facts in varying for cell in facts.evidence.cells for text in cell
    }

    def is_credible(vote: Proposal, facts: Facts) -> bool:
        meaning = vocabulary.meaning(vote.name)
        if vote.source == "markup":
            # "text-size-small" names a style, and so does an unknown class among several.
            if vote.name in STYLE_WORDS and vote.name not in facts.mentioned:
                return False
            classes = sum(clue.source == "class" for clue in facts.evidence.clues)
            return vote.score > STYLE or classes <= 2 or bool(meaning.concepts)
        if vote.source not in CLUE_SOURCES or vote.score >= EXPLICIT:
            return True
        # The text before a value may be a button, a small word, or another column's value, such as a badge or a town.
        if "action" in meaning.qualifiers or (not meaning.terms and vote.name.isascii() and len(vote.name) < 4):
            return False
        return vote.name not in values or (values[vote.name] and bool(meaning.concepts))

    found = {}
    for at, facts in table.items():
        votes = study.proposals[study.drafts[at]]
        if facts.traits.get("best_vote", 0) < 0.5 and not study.drafts[at].attribute:
            twins = (vote for twin in facts.evidence.twins for vote in study.proposals[study.drafts[twin]])
            votes = [*votes, *(replace(each, score=0.55) for each in twins if each.score >= EXPLICIT)]
        factor = 1 - 0.05 * (1 - wanted[at])
        found[at] = [replace(each, score=each.score * factor) for each in votes if is_credible(each, facts)]
    return found


def keeps_own_name(concept: str, votes: Sequence[Proposal], vocabulary: Vocabulary) -> bool:
    """Whether the page's word goes before the concept's name. "Station:" says more than `title`."""
    if concept == "title":
        return any(vote.source in CLUE_SOURCES and vote.score >= 0.95 * EXPLICIT for vote in votes)
    words = (vocabulary.meaning(vote.name).concepts for vote in votes if vote.score >= KNOWN)
    if concept not in PLAIN and max((each.get(concept, 0) for each in words), default=0) == WEAK:
        return True  # an "origin" need not be a country
    if concept not in PLAIN and any(
        vote.source == "key" and vote.name.isalpha() and vote.score > EXPLICIT for vote in votes
    ):
        return True  # `stock` is as plain as `availability`, but `ratingValue` is a `rating`
    labels = [vote for vote in votes if vote.source in CLUE_SOURCES and concept not in PLAIN]
    saying = (vote for vote in labels if vote.source == "label" and concept in vocabulary.meaning(vote.name).concepts)
    return any(saying) or any(vote.score >= SURE_LABEL for vote in labels)
