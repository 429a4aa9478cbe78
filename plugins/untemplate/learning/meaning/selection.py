"""Which drafts a table with no `fields` has. They come up in turn, the likeliest first, and the fitted model `kept`
says whether each adds something to those before it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import log, log2
from typing import NamedTuple

from untemplate.learning import fitted
from untemplate.learning.column_names import Vote
from untemplate.learning.meaning.facts import Facts
from untemplate.learning.meaning.repeats import Kept
from untemplate.learning.meaning.surplus import PART, SPELLED_OUT, VERSION
from untemplate.model.wrapper import REPEATS

# The least probabilities. A column too many costs its user less than one too few, unless they must find out what it is.
KEPT = 0.15
KEPT_NAMELESS = 0.38
VARIED = 5  # records, among which a column of data has two values
TRAITS = ("in_list", "in_struct", "json", "schema_org", "tooltip", "link_address", "image_address", "fill")
UNLIKELY = "unlikely to be wanted"
NAMELESS = "nothing on the pages says what it is"
# Where one of these speaks most against a draft, it is the reason that the user is given.
REASONS = {
    "copies_a_column": REPEATS,
    "version_of_a_column": VERSION,
    "inside_a_column": PART,
    "share_in_columns": SPELLED_OUT,
}


@dataclass(frozen=True)
class Entrant:
    """A draft, with what the other models and the labellers have said of it."""

    place: int
    wanted: float
    vote: Vote | None  # its best name
    concept: str  # the one that it was given, if any
    guess: float  # the probability of the likeliest concept whose best draft it is, given or not
    is_rival: bool  # its words name a concept that another draft was given
    is_labelled: bool
    is_owed: bool  # it is a main field, or the pages' author made it a column


class Turn(NamedTuple):
    entrant: Entrant
    features: dict[str, float]


def left_out(entrants: Sequence[Entrant], table: Mapping[int, Facts], kept: Kept) -> dict[int, str]:
    """Why, by place. The others are added to `kept`."""
    model, found = fitted.model("kept"), dict.fromkeys((each.place for each in entrants), REPEATS)
    for entrant, features in turns(entrants, table, kept):
        probability = model.probability(features)
        is_nameless = not entrant.concept and (entrant.vote is None or entrant.vote.name == "number")
        if entrant.is_owed or probability >= (KEPT_NAMELESS if is_nameless or features["name_is_taken"] else KEPT):
            kept.add(entrant.place)
            del found[entrant.place]
        else:
            worst = list(model.reasons(features))[-1]
            found[entrant.place] = NAMELESS if probability >= KEPT else REASONS.get(worst, UNLIKELY)
    return found


def turns(entrants: Sequence[Entrant], table: Mapping[int, Facts], kept: Kept) -> Iterator[Turn]:
    """One for each entrant that is no plain repeat. To admit it, add it to `kept` before taking the next."""
    names: set[str] = set()
    for entrant in entrants:
        if not kept.repeats(at := entrant.place):
            yield Turn(entrant, _features(entrant, table[at], names) | kept.features(at))
            if entrant.vote and kept.places[-1:] == [at] and not table[at].traits.get("in_struct"):
                names.add(entrant.vote.name)


def _features(entrant: Entrant, facts: Facts, names: set[str]) -> dict[str, float]:
    vote, wanted, cells = entrant.vote, min(0.999, max(0.001, entrant.wanted)), facts.evidence.cells
    competes = not entrant.concept and not facts.traits.get("in_struct")  # a member has its struct's name too
    return {name: facts.traits.get(name, 0.0) for name in TRAITS} | {
        "wanted_odds": log(wanted / (1 - wanted)) / 2,
        "best_guess": entrant.guess,
        "rival_has_concept": competes and entrant.is_rival,
        "own_label": entrant.is_labelled,
        "name_score": min(1.0, vote.score) if vote else 0.0,
        "name_is_taken": competes and vote is not None and vote.name in names,
        "one_value": len(cells) >= VARIED and len(set(cells) - {()}) == 1,
        "columns_before": log2(1 + len(names)) / 5,
    }
