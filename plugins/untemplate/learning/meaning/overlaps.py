"""Drafts whose texts hold those of others, as a line holds its price, or that are versions of one text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from untemplate.values.patterns import squeezed

NEAR = 14  # places; a text's parts follow it in the page's order
RECORDS_COMPARED = 6
MOSTLY = 0.8
MAX_REST = 0.15  # of a text's letters
MAX_FIXED_RESTS = 2  # such as "by" and "by and"
MIN_VERSION = 12  # letters; shorter texts are inside one another by chance
OPENING = 50  # letters

Cells: TypeAlias = Sequence[tuple[str, ...]]


class Rest(NamedTuple):
    share: float  # of the letters and digits
    is_fixed: bool


def parts_of(table: Mapping[int, Cells]) -> dict[int, list[int]]:
    """By place."""
    joined = {at: [" ".join(cell) for cell in cells] for at, cells in table.items()}
    filled = {at: [n for n, text in enumerate(own) if text][:RECORDS_COMPARED] for at, own in joined.items()}
    found: dict[int, list[int]] = {}
    for at, records in filled.items():
        inner = table[at]
        for other in range(at - NEAR, at + NEAR):
            if (outer := joined.get(other)) and any(len(outer[n]) > len(joined[at][n]) > 0 for n in records[:2]):
                held = [n for n in records if all(text in outer[n] for text in inner[n])]
                is_cut = any(len(outer[n]) > len(joined[at][n]) > (len(outer[n]) > 20) for n in held)
                if is_cut and len(held) >= MOSTLY * len(records):
                    found.setdefault(other, []).append(at)
    return found


def rest_of(whole: Cells, parts: Sequence[Cells]) -> Rest:
    """What the parts leave of the whole."""
    rests, length = [], 0
    for at, cell in enumerate(whole):
        if rest := " ".join(cell):
            length += len(squeezed(rest))
            for text in sorted((text for part in parts for text in part[at]), key=len, reverse=True):
                rest = rest.replace(text, " ", 1)
            rests.append(frozenset(filter(None, map(squeezed, rest.split()))))
    is_fixed = len(set(rests) - {frozenset()}) <= min(MAX_FIXED_RESTS, len(rests) // 3)
    return Rest(sum(len(word) for rest in rests for word in rest) / max(1, length), is_fixed)


def adds_nothing(whole: Cells, parts: Sequence[Cells]) -> bool:
    """Whether the parts leave little of the whole, or only the same few words."""
    rest = rest_of(whole, parts)
    return bool(parts) and (rest.is_fixed or rest.share <= MAX_REST)


def is_version(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether most of our squeezed texts are theirs, cut short or with a little added."""
    pairs = [sorted(pair, key=len) for pair in zip(ours, theirs, strict=True) if pair[0]]
    alike = (
        len(short) >= MIN_VERSION
        and (
            (short in long and 2 * len(short) > len(long))
            or (len(short) >= OPENING and long.startswith(short[:OPENING]))
        )
        for short, long in pairs
    )
    return 3 * sum(alike) >= 2 * len(pairs) > 0


def shared_start(texts: Sequence[str]) -> str:
    first, last = min(texts), max(texts)
    return first[: next((at for at, letter in enumerate(first) if letter != last[at]), len(first))]
