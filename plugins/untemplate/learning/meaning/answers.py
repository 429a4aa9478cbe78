"""Which draft is each field that is asked for by name, by the fitted model `field`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from math import exp
from typing import NamedTuple

from msgspec.structs import replace as replace_stored

from untemplate.learning import fitted
from untemplate.learning.meaning.better_forms import better_forms
from untemplate.learning.meaning.facts import Facts
from untemplate.learning.meaning.field_features import SETTINGS, Pairing, pairings
from untemplate.learning.meaning.overlaps import rest_of
from untemplate.learning.meaning.question import Question
from untemplate.learning.vocabulary import Vocabulary
from untemplate.model.induction import Draft
from untemplate.model.records import texts
from untemplate.model.wrapper import Source
from untemplate.templates.rows import shaped

ASKED = 2.0  # log odds: a field that a user asks for is likelier to be there than just any concept
LIKELY = 0.5  # with less, a field stays null
LIKELY_TITLE = 0.3  # its rivals are mostly other forms of it
COPY = 0.8  # of the odds of a draft with the same values, so that the better of the two goes first
OTHER_FORM = 0.5  # of the odds of its whole or its piece, which mostly say the same
SURE = 0.9  # with as much, a draft answers a field though it answers another too
NESTED = 0.2  # of its odds, for the first of a nested list's values to be the record's own
OVERRULED = 0.25  # the most odds for a value whose label says something else: enough for a runner-up
WORTH_SHOWING = 0.02
RUNNERS_UP = 3
_UNLIKE = ("seeks_name", "seeks_place", "seeks_date")  # one of these is no part of another

_models: dict[tuple[str, ...], tuple[fitted.Model, fitted.Model]] = {}


class Guess(NamedTuple):
    place: int
    probability: float
    pairing: Pairing


@dataclass(frozen=True)
class Answer:
    chosen: Guess | None
    runners_up: list[Guess]


def prior_of(asked: Question) -> float:
    """Hardly any record has no title."""
    return 2 * ASKED if "title" in asked.concepts else ASKED


def guesses(question: Question, table: Mapping[int, Facts], vocabulary: Vocabulary, prior: float = 0.0) -> list[Guess]:
    """The likeliest first. The drafts and "none of them" share a probability of 1; `prior` adds to all their log odds.

    A draft is right too where one with the same values is.
    """
    found = pairings(question, table, vocabulary)
    if not found:
        return []
    model = model_for(next(iter(found.values())))
    odds = {at: exp(min(50.0, prior + model.log_odds(each.features))) for at, each in found.items()}
    odds |= {at: min(OVERRULED, odds[at]) for at in odds if found[at].features["labelled_otherwise"]}
    if question.is_single:
        odds |= {at: NESTED * odds[at] for at in odds if table[at].traits.get("in_struct")}
    for at, better in better_forms(question.looks, table, odds).items():
        odds[better], odds[at] = odds[better] + odds[at], min(OVERRULED, odds[at], odds[better])
    total, rated = 1 + sum(odds.values()), []
    for at, pairing in found.items():
        facts = table[at]
        same = sum(odds[o] * min(share, table[o].copies.get(at, 0)) for o, share in facts.copies.items() if o in odds)
        forms = sum(odds.get(other, 0.0) for other in (*facts.parts, *facts.holders))
        probability = min(1.0, (odds[at] + same + OTHER_FORM * min(forms, odds[at])) / total)
        rated.append((-odds[at] - COPY * same, at, Guess(at, probability, pairing)))
    return [guess for *_, guess in sorted(rated)]


def model_for(pairing: Pairing) -> fitted.Model:
    """The model with the further weights for its question's kind, and for lists, added in."""
    model = fitted.model("field")
    settings = tuple(name for name in SETTINGS if pairing.features.get(name))
    known, found = _models.get(settings, (None, model))
    if known is not model:
        weights: dict[str, float] = defaultdict(float)
        for key, weight in model.weights.items():
            setting, _, name = key.rpartition(":")
            if not setting or setting in settings:
                weights[name] += weight
        _models[settings] = (model, found := fitted.Model(model.bias, dict(weights)))
    return found


def is_likely(guess: Guess) -> bool:
    if not _has_a_claim(guess) and not guess.pairing.features.get("in_list"):
        return False  # among a page's many values, one stands beside another by chance
    return guess.probability >= (LIKELY_TITLE if guess.pairing.features.get("seeks_title") else LIKELY)


def answers(ranked: Mapping[str, Sequence[Guess]], table: Mapping[int, Facts]) -> dict[str, Answer]:
    """By field. The surest field chooses first, so that a price that is taken is not the old price too."""
    chosen: dict[str, Guess] = {}
    taken: set[int] = set()
    waiting = {name: list(found) for name, found in ranked.items() if found}
    while waiting:
        name = max(waiting, key=lambda name: (_has_a_claim(waiting[name][0]), waiting[name][0].probability))
        guess, *others = waiting.pop(name)
        if guess.place in taken and not (guess.probability >= SURE and _has_a_claim(guess)):
            rest = max(WORTH_SHOWING, 1 - guess.probability)
            others = [each._replace(probability=min(each.probability / rest, guess.probability)) for each in others]
            waiting |= {name: others} if others else {}
        elif is_likely(guess):
            chosen[name] = guess
            taken |= {guess.place, *table[guess.place].evidence.twins}
    chosen = {name: own_share(guess, ranked[name], chosen.values(), table) for name, guess in chosen.items()}
    return {name: Answer(chosen.get(name), _others(found, chosen.get(name), table)) for name, found in ranked.items()}


def own_share(guess: Guess, ranked: Sequence[Guess], chosen: Collection[Guess], table: Mapping[int, Facts]) -> Guess:
    """Once "Leeds" is the location, the company is the "Acme" that it leaves of "Acme | Leeds"."""
    line, own = table[guess.place].evidence, _kind(guess)
    pieces = [each for each in ranked if own and table[each.place].evidence.whole == guess.place]
    for other in (table[each.place].evidence for each in chosen if pieces and _kind(each) not in (None, own)):
        for piece in pieces if other.whole == guess.place else ():
            cells = table[piece.place].evidence.cells
            is_as_full = all(mine or not whole for mine, whole in zip(cells, line.cells, strict=True))
            if is_as_full and not rest_of(line.cells, [other.cells, cells]).share:
                return piece._replace(probability=guess.probability)
    return guess


def _kind(guess: Guess) -> str | None:
    return next(filter(guess.pairing.features.get, _UNLIKE), None)


def _has_a_claim(guess: Guess) -> bool:
    """More than its place: an amount beside a firm's name is a salary only if it is no price."""
    features = guess.pairing.features
    return bool(guess.pairing.clue or features["known_by_look"] or features.get("named_nearly"))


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
