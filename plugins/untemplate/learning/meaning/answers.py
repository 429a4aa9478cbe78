"""Which draft is each field that is asked for by name, by the fitted model `field`."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from msgspec.structs import replace as replace_stored

from untemplate.learning import fitted
from untemplate.learning.meaning.facts import Facts
from untemplate.learning.meaning.field_features import Pairing, pairings
from untemplate.learning.meaning.question import Question
from untemplate.learning.vocabulary import Vocabulary
from untemplate.model.induction import Draft
from untemplate.model.records import texts
from untemplate.model.wrapper import Source
from untemplate.templates.rows import shaped

LIKELY = 0.2  # with less, a field stays null
LIKELY_TITLE = 0.05  # hardly any record has none
SURE = 0.7  # with as much, a draft answers a field though it answers another too
NESTED = 0.5  # of its probability, for the first of a nested list's values to be the record's own
WORTH_SHOWING = 0.02
RUNNERS_UP = 3


class Guess(NamedTuple):
    place: int
    probability: float
    pairing: Pairing


@dataclass(frozen=True)
class Answer:
    chosen: Guess | None
    runners_up: list[Guess]


def guesses(
    question: Question, table: Mapping[int, Facts], vocabulary: Vocabulary, among: Collection[int] | None = None
) -> list[Guess]:
    """The likeliest first."""
    model = fitted.model("field")
    found = pairings(question, table, vocabulary).items()
    rated = (Guess(at, model.probability(each.features), each) for at, each in found if among is None or at in among)
    if question.is_single:
        rated = (
            g._replace(probability=NESTED * g.probability) if g.pairing.features.get("in_struct") else g for g in rated
        )
    return sorted(rated, key=lambda guess: (-guess.probability, guess.place))


def is_likely(guess: Guess) -> bool:
    return guess.probability >= (LIKELY_TITLE if guess.pairing.features.get("seeks_title") else LIKELY)


def answers(ranked: Mapping[str, Sequence[Guess]], table: Mapping[int, Facts]) -> dict[str, Answer]:
    """By field. The surest field chooses first, so that a price that is taken is not the old price too."""
    chosen: dict[str, Guess] = {}
    taken: set[int] = set()
    every = [(name, guess) for name, found in ranked.items() for guess in found if is_likely(guess)]
    for name, guess in sorted(every, key=lambda entry: -entry[1].probability):
        if name not in chosen and (guess.place not in taken or guess.probability >= SURE):
            chosen[name] = guess
            taken.add(guess.place)
    return {name: Answer(chosen.get(name), _others(found, chosen.get(name), table)) for name, found in ranked.items()}


def _others(ranked: Sequence[Guess], chosen: Guess | None, table: Mapping[int, Facts]) -> list[Guess]:
    """Each with other values than all before it."""
    seen = {chosen.place, *table[chosen.place].evidence.twins} if chosen else set()
    found = []
    for guess in ranked:
        if guess.probability >= WORTH_SHOWING and guess.place not in seen:
            found.append(guess)
            seen |= {guess.place, *table[guess.place].evidence.twins}
    return found[:RUNNERS_UP]


def as_answer(draft: Draft, question: Question) -> Draft:
    """The draft in the shape that the field has. Several texts stay a list, unless they are one text or copies."""
    draft = ungrouped(draft)
    source, many = draft.source, draft.many or question.many
    if draft.many and question.is_single and source.item is None and source.separator is None:
        source, many = replace_stored(source, item=0), False
    elif (draft.many and not question.many and not question.usually_many and question.looks[:1] == ("prose",)) or (
        draft.many and not question.many and all(len(texts(value)) <= 1 for value in draft.values)
    ):
        many = False
    step = Source(source.field, item=source.item if draft.source.item is None else None)
    values = [shaped(value, step, many) for value in draft.values]
    return replace(draft, source=source, values=values, many=many, name=question.name, worth=1.0)


def ungrouped(draft: Draft) -> Draft:
    """A member of a list of structs as a plain list."""
    if draft.group is None:
        return draft
    return replace(draft, values=[list(texts(value)) or None for value in draft.values], many=True, group=None)
