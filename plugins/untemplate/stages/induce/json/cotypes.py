"""Co-types (GenDE, definition of co-basic types): a DOM field and a JSON field that have the same values.

The paper asks for equal instances. Pages format what the JSON holds, so a number also matches "$1,299.00", a date its
spelling, and a text its shortened start.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from untemplate.model.induction import Candidate, Draft
from untemplate.model.records import Value, texts
from untemplate.templates.json.shown import NUMBER, numbers
from untemplate.values.dates import find_moment
from untemplate.values.patterns import squeezed

Pairs = Sequence[tuple[int, int]]  # a DOM record and a JSON record, by their places

SHORT = 40  # a longer text is more than a formatted number or date
START = 30  # letters that identify a text
PAIRS_SEEN = 60  # records that suggest co-types; all are then compared
MOSTLY = 0.6  # of the values must agree; a page may round or reword the others
TELLING = 5  # characters of distinct values; fewer agree by chance
_ISO_DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:$|[T ])")
_DURATION = re.compile(r"P(?:0D)?T(?:(\d{1,4})H)?(?:(\d{1,4})M)?(?:0+S)?")


@dataclass(frozen=True)
class Cotype:
    json: Draft
    agreed: float  # the share of the DOM's values that the JSON has too
    same: bool  # they have the same texts in every record
    differs: bool  # in some record each has a value, and not the same one


def align(dom: Candidate, json: Candidate) -> list[tuple[int, int]]:
    """Pairs each of the DOM's records with the JSON record of its page that shares the rarest values with it."""
    owners: dict[Hashable, set[int]] = defaultdict(set)
    for place, page in enumerate(json.record_pages):
        for mark in _record_marks(json, place):
            owners[page, mark].add(place)
    pairs, taken = [], set()
    for place, page in enumerate(dom.record_pages):
        votes: dict[int, float] = defaultdict(float)
        for mark in _record_marks(dom, place):
            if len(found := owners.get((page, mark), ())) <= 5:
                for owner in found:
                    votes[owner] += min(len(mark), 12) / len(found)
        free = [(round(vote, 3), -owner) for owner, vote in votes.items() if owner not in taken and vote >= 3]
        if free:
            taken.add(owner := -max(free)[1])
            pairs.append((place, owner))
    return pairs


def _record_marks(candidate: Candidate, place: int) -> set[str]:
    own = (draft for draft in candidate.drafts if draft.worth and draft.group is None)
    return {_start(text, draft.attribute) for draft in own for text in texts(draft.values[place])[:3]} - {""}


def _start(text: str, attribute: str | None) -> str:
    if attribute in ("href", "src"):
        return re.sub(r"^\w*:?//[^/]*", "", text)
    return squeezed(text[: 3 * START])[:START]


def cotypes(dom: Sequence[Draft], json: Sequence[Draft], pairs: Pairs) -> dict[Draft, Cotype]:
    """The best co-type of each of the DOM's drafts that has one."""
    glance = pairs[:: -(-len(pairs) // PAIRS_SEEN) or 1]
    holders: dict[Hashable, list[Draft]] = defaultdict(list)
    for draft in json:
        for _, place in glance:
            for mark in _marks(draft, place, _meant):
                holders[place, mark].append(draft)
    found = {}
    for draft in dom:
        votes = Counter(
            holder
            for ours, theirs in glance
            for holder in dict.fromkeys(
                h for mark in _marks(draft, ours, _readings) for h in holders.get((theirs, mark), ())
            )
        )
        likeliest = sorted(
            votes, key=lambda other: (-votes[other], -other.worth, len(other.json_path), other.source.field)
        )
        rivals = [each for other in likeliest[:4] if (each := _compare(draft, other, pairs))]
        if rivals:
            found[draft] = max(rivals, key=lambda each: (each.agreed, each.json.worth > 0, each.same))
    return found


def _marks(draft: Draft, place: int, read: Callable[[str, str | None], frozenset[Hashable]]) -> list[Hashable]:
    found = texts(draft.values[place])
    whole = [_start(" ".join(found), None)] if len(found) > 1 else []
    return [*whole, *(mark for text in found[:4] for mark in read(text, draft.attribute))]


@lru_cache(maxsize=4096)
def _meant(text: str, attribute: str | None) -> frozenset[Hashable]:
    """What a JSON text stands for."""
    if NUMBER.fullmatch(text):
        return frozenset({abs(Decimal(text))})
    marks: set[Hashable] = {_start(text, attribute)}
    if date := _ISO_DATE.match(text):
        marks.add(date[1])
    elif duration := _DURATION.fullmatch(text):
        marks.add(Decimal(60 * int(duration[1] or 0) + int(duration[2] or 0)))
    return frozenset(marks - {""})


@lru_cache(maxsize=4096)
def _readings(text: str, attribute: str | None) -> frozenset[Hashable]:
    """All that a page's text may stand for."""
    marks: set[Hashable] = {_start(text, attribute)}
    if len(text) <= SHORT and (digits := re.findall(r"\d[\d.,' ]*", text)):
        if len(digits) == 1:
            marks |= numbers(text)
        if moment := find_moment(text, loose=True):
            marks.update(day.isoformat() for day in moment.days.values())
    return frozenset(marks - {""})


def _compare(dom: Draft, json: Draft, pairs: Pairs) -> Cotype | None:
    cells = [(dom.values[ours], json.values[theirs]) for ours, theirs in pairs if dom.values[ours]]
    agreeing = [(ours, theirs) for ours, theirs in cells if _agree(ours, theirs, dom.attribute, json.attribute)]
    told = sum(min(len(text), TELLING + 1) for text in {text for _, theirs in agreeing for text in texts(theirs)})
    if len(agreeing) < MOSTLY * len(cells) or told < TELLING:
        return None
    same = len(agreeing) == len(cells) and all(_letters(ours) == _letters(theirs) for ours, theirs in cells)
    return Cotype(json, len(agreeing) / len(cells), same, sum(bool(theirs) for _, theirs in cells) > len(agreeing))


def _letters(value: Value) -> list[str]:
    return [squeezed(text) for text in texts(value)]


def _agree(dom: Value, json: Value, dom_attribute: str | None, json_attribute: str | None) -> bool:
    ours, theirs = texts(dom), texts(json)
    if (len(ours) > 1) != (len(theirs) > 1):
        ours, theirs = [" ".join(ours)], [" ".join(theirs)]
    meant = {mark for text in theirs for mark in _meant(text, json_attribute)}
    cut_short = ours[0].endswith(("…", "...")) and squeezed(" ".join(theirs)).startswith(squeezed(ours[0]))
    found = sum(not meant.isdisjoint(_readings(text, dom_attribute)) for text in ours)
    # The same start is not enough where the page goes on to say more.
    fits = dom_attribute in ("href", "src") or sum(map(len, ours)) <= 1.3 * sum(map(len, theirs)) + SHORT
    return cut_short or (fits and found >= MOSTLY * max(len(ours), len(theirs)))
