"""Drafts that have the same values, however each spells them: a heading and a `<meta>`, "$1,299" and 1299.0."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from untemplate.model.induction import Draft
from untemplate.model.records import texts
from untemplate.values.dates import find_moment
from untemplate.values.patterns import squeezed

RECORDS_STUDIED = 24
TEXTS_STUDIED = 12  # of one record's list
MAX_TEXT = 600
MOSTLY = 0.8
TELLING = 4  # characters of distinct values; fewer agree by chance
MAX_TWINS = 8
_AMOUNT = re.compile(r"\D{0,5}?(\d{1,3}(?:[., ]\d{3})+|\d+)(?:[.,€ ] ?(\d\d?))?(?:[.,]-+)?\D{0,5}")


def studied_records(count: int) -> range:
    return range(0, count, -(-count // RECORDS_STUDIED) or 1)


def cells_of(draft: Draft, records: Sequence[int]) -> list[tuple[str, ...]]:
    return [tuple(text[:MAX_TEXT] for text in texts(draft.values[at])[:TEXTS_STUDIED]) for at in records]


@lru_cache(maxsize=16384)
def amount_of(text: str) -> float | None:
    found = _AMOUNT.fullmatch(text) if len(text) < 30 else None
    return float(f"{re.sub(r'[., ]', '', found[1])}.{found[2] or 0}") if found else None


@lru_cache(maxsize=16384)
def value_key(cell: tuple[str, ...]) -> str:
    text = " ".join(cell)
    if (amount := amount_of(text)) is not None:
        return f"{amount:.2f}".removesuffix(".00")
    if len(text) < 40 and re.search(r"(?<!\d)(19|20)\d\d(?!\d)", text) and (moment := find_moment(text)):
        return min(moment.days.values()).isoformat() if moment.days else text
    return squeezed(text[:MAX_TEXT])


def twins_of(drafts: Sequence[Draft], records: Sequence[int]) -> dict[Draft, list[Draft]]:
    """For each draft that may be data, those that mostly have its value where either has one."""
    keys = {draft: [value_key(cell) if cell else "" for cell in cells_of(draft, records)] for draft in drafts}
    holders: dict[tuple[int, str], list[Draft]] = defaultdict(list)
    for draft, own in keys.items():
        for cell in enumerate(own):
            if cell[1]:
                holders[cell].append(draft)
    filled = {draft: sum(map(bool, own)) for draft, own in keys.items()}
    twins = {}
    for draft, own in keys.items():
        if draft.worth and sum(map(len, set(own))) >= TELLING:
            shared = Counter(other for cell in enumerate(own) for other in holders.get(cell, ())[: 8 * MAX_TWINS])
            twins[draft] = [
                other
                for other, count in shared.most_common(4 * MAX_TWINS)
                if other is not draft and count >= MOSTLY * max(filled[draft], filled[other])
            ][:MAX_TWINS]
    return twins
