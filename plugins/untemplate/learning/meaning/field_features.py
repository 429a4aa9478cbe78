"""The features of the model that says whether a draft is the field that a question asks for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from untemplate.learning.meaning.evidence import Clue
from untemplate.learning.meaning.facts import Facts, damped
from untemplate.learning.meaning.question import Question
from untemplate.learning.meaning.wording import Wording
from untemplate.learning.vocabulary import Vocabulary

FITS = 0.5  # of the values have the look
BESIDE = 4  # places
STATED = 0.47  # the strength of a value's own label
EXPLICIT = 0.85  # and of one with a colon or a tag of its own
FAINT = 0.3  # words that name the field no better than this don't outweigh such a label
GENERAL = frozenset({"title", "date", "time", "year", "url", "image", "description"})  # true under any label
COMMON = (("money",), ("name",), ("date",))  # looks that many things have besides those that the vocabulary knows
# Where a value stands says one thing of a title and another of a price, so the model is told the kind that is sought.
KINDS = {
    "title": "title", "parties": "title", "money": "amount", "name": "name", "prose": "prose", "date": "date",
    "code": "code", "url": "address", "image": "address", "place": "place", "address": "place", "term": "term",
    "count": "number", "number": "number", "items": "prose", "area": "measure", "length": "measure",
    "weight": "measure", "duration": "measure", "rating": "number", "year": "date", "time": "date",
}  # fmt: skip
# Under each of these, the model has further weights for all features.
SETTINGS = ("in_list", "seeks_list", *sorted({f"seeks_{kind}" for kind in KINDS.values()}))
# Any short text has these, so they give nothing away.
VAGUE = frozenset({"title", "name", "term", "items", "code", "count", "number", "place", "person"})


class Pairing(NamedTuple):
    features: dict[str, float]
    clue: Clue | None  # the words that say it best


def pairings(question: Question, table: Mapping[int, Facts], vocabulary: Vocabulary) -> dict[int, Pairing]:
    """By place, for the drafts that some word or their look ties to the question."""
    wording, found = Wording(question, vocabulary), {}
    sought, is_single = {*question.concepts, *question.near}, question.is_single
    telling = [look for look in question.looks if look not in VAGUE or look in ("place", "person")]
    asked = {is_many: _asked(question, is_many) for is_many in (False, True)}
    is_plain, beside = question.is_plain, _beside(question, table, vocabulary)
    for at, facts in table.items():
        looks = facts.first_looks if is_single else facts.looks
        may_show = (question.usual or at in beside) and looks.keys() & question.looks
        if is_plain and sought.isdisjoint(facts.mentioned) and not may_show:
            continue
        fits = [looks.get(look, 0.0) for look in question.looks] or [0.0]
        if looks.get("slug", 0.0) > FITS and question.looks[:1] in (("title",), ("name",)):
            continue
        if facts.traits.get("cut_in_number") and question.looks[:1] == ("money",):
            continue
        if question.typed and max(looks.get(look, 0.0) for look in question.typed) < FITS:
            continue
        any_will_do = question.looks[:1] == ("parties",) or (question.usual and at in beside)
        by_look = bool(may_show) and (max(fits) if any_will_do else fits[0]) >= FITS
        if is_plain and not by_look and sought.isdisjoint(facts.mentioned):
            continue
        features, clue = wording.features(facts)
        if by_look or clue or features.get("named_nearly"):
            features |= {"has_the_look": fits[0], "has_a_look": max(fits), "look_unknown": not question.looks}
            others = (share for look, share in looks.items() if look not in VAGUE and look not in question.looks)
            features["has_another_look"] = max(others, default=0.0) * bool(question.looks)
            features["has_a_telling_look"] = max((looks.get(look, 0.0) for look in telling), default=0.0)
            features["labelled_otherwise"] = _is_labelled_otherwise(question, facts, features, vocabulary)
            features["beside_its_companion"] = beside.get(at, 0.0)
            inner = (table[part].concepts for part in facts.parts if part in table)
            features["holds_another_field"] = max(
                (strength for own in inner if sought.isdisjoint(own) for strength in own.values()), default=0.0
            )
            found[at] = Pairing(facts.damped | features | asked[bool(facts.traits.get("many"))], clue)
    _compare(found, table)
    return found


def _is_labelled_otherwise(question: Question, facts: Facts, said: Mapping[str, float], words: Vocabulary) -> bool:
    """The only amount is no price if it says "Delivery:", and the only person no author if it says "Spouse"."""
    is_said = max(said.get("named", 0), said.get("named_nearly", 0)) > FAINT
    if is_said or not question.concepts or not GENERAL.isdisjoint(question.concepts):
        return False
    # In a language that the vocabulary lacks, no label is known.
    is_common = question.looks[:1] in COMMON and not facts.evidence.is_foreign
    for clue, meaning in facts.clues:
        if (
            clue.source in ("label", "affix", "value")
            and clue.strength >= STATED
            and "current" not in meaning.qualifiers
        ):
            others = (words.concepts[name] for name, strength in meaning.concepts.items() if strength == 1)
            if any(not set(each.looks).isdisjoint(question.looks) for each in others):
                return True
            if is_common and meaning.terms and clue.source != "value" and clue.strength >= EXPLICIT:
                return True
    return False


def _beside(question: Question, table: Mapping[int, Facts], vocabulary: Vocabulary) -> dict[int, float]:
    """For the drafts near one that seems to be a companion of the concept, how surely it is."""
    companions = [vocabulary.concepts[name] for name in question.beside if name in vocabulary.concepts]
    looks = [look for each in companions if each.usual for look in each.looks if look not in VAGUE]
    found: dict[int, float] = {}
    for at, facts in table.items() if companions else ():
        named = (facts.concepts.get(each.name, 0.0) for each in companions)
        if (strength := max(*named, *(facts.looks.get(look, 0.0) for look in looks), 0.0)) >= FITS:
            near = (other for other in range(at - BESIDE, at + BESIDE + 1) if other not in facts.kin)
            found |= {other: max(strength, found.get(other, 0.0)) for other in near}
    return found


def _asked(question: Question, is_many: bool) -> dict[str, float]:
    wants_many = question.many or question.usually_many
    kind = {f"seeks_{KINDS[look]}": 1.0 for look in question.looks[:1] if look in KINDS}
    return kind | {
        "known_by_look": question.usual,
        "seeks_concept": bool(question.concepts),
        "seeks_list": wants_many,
        "seeks_qualified": bool(question.qualifiers),
        "list_for_one_value": is_many and not wants_many,
        "one_value_for_list": wants_many and not is_many,
    }


def _compare(found: Mapping[int, Pairing], table: Mapping[int, Facts]) -> None:
    """How each stands against its rivals: the other drafts that have the look and are no kin of it."""
    alike = [
        at
        for at, (features, _) in found.items()
        if (features["has_a_look"] >= FITS or features["look_unknown"])
        and features.get("qualified", 0) < FITS
        and features["fill"] >= FITS
    ]
    free = {at for at in alike if found[at].features.get("named_otherwise", 0) < FITS}

    def ranked(name: str, among: Iterable[int], sign: int = 1) -> list[tuple[float, int]]:
        return sorted((sign * found[at].features.get(name, 0.0), at) for at in among)[:12]

    named, exact = ranked("named", alike, -1), ranked("named_exactly", alike, -1)
    shown = [at for at in free if found[at].features.get("place")]
    headlines = {at for at in alike if table[at].traits["h1_or_twin"] > FITS}
    words = {at: each.features["named"] for at, each in found.items() if "named" in each.features}
    orders = {
        "rivals_before": ("place", 1, ranked("place", shown)),
        "rivals_longer": ("length", -1, ranked("length", free, -1)),
        "rivals_more_varied": ("distinct", -1, ranked("distinct", free, -1)),
        "rivals_fuller": ("fill", -1, ranked("fill", [at for at in alike if found[at].features.get("named")], -1)),
        "rivals_with_more_twins": ("twins", -1, ranked("twins", free, -1)),
    }
    for at, (features, _) in found.items():
        kin = table[at].kin
        for name, own, order in (("lead_in_naming", "named", named), ("lead_in_exact_naming", "named_exactly", exact)):
            features[name] = features.get(own, 0.0) + next((score for score, other in order if other not in kin), 0.0)
        features["rivals"] = damped(min(12, len(free) - len(kin & free)))
        for name, (own, sign, order) in orders.items():
            value = sign * features.get(own, 0.0)
            features[name] = damped(len([other for score, other in order if score < value and other not in kin]))
        for name, others in (("holds_a_rival", table[at].parts), ("inside_a_rival", table[at].holders)):
            if others:
                features[name] = max(found[o].features["has_the_look"] if o in found else 0 for o in others)
        copies = (share * words[other] for other, share in table[at].copies.items() if other in words)
        features["copy_is_named"] = max(copies, default=0.0)
        for name, others in (("part_is_named", table[at].parts), ("holder_is_named", table[at].holders)):
            if others:
                features[name] = max(words.get(other, 0.0) for other in others)
        features["rival_is_headline"] = bool(features.get("seeks_title") and headlines - kin)
