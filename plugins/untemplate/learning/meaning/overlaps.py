"""Drafts whose texts hold those of others, as a line holds its price and its badge."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from untemplate.learning.meaning.facts import Facts
from untemplate.values.patterns import squeezed

NEAR = 14  # places; a text's parts follow it in the page's order
RECORDS_COMPARED = 10
MAX_REST = 0.15  # of a text's letters
MAX_FIXED_RESTS = 2  # such as "by" and "by and"


def parts_of(table: Mapping[int, Facts]) -> dict[int, list[int]]:
    """By place."""
    cells = {
        at: [" ".join(cell) for cell in facts.evidence.cells[:RECORDS_COMPARED]]
        for at, facts in table.items()
        if not facts.looks.keys() & {"url", "image"}
    }
    return {
        at: [other for other in range(at - NEAR, at + NEAR) if other in cells and _holds(own, table[other])]
        for at, own in cells.items()
    }


def _holds(outer: list[str], inner: Facts) -> bool:
    pairs = [(whole, part) for whole, part in zip(outer, inner.evidence.cells, strict=False) if part]
    held = [(whole, part) for whole, part in pairs if all(text in whole for text in part)]
    is_more = any(len(whole) > len(" ".join(part)) for whole, part in held)
    return is_more and len(held) >= 0.8 * len(pairs) and any(len(part[0]) > 1 for _, part in held)


def adds_nothing(whole: Facts, parts: Iterable[Facts]) -> bool:
    """Whether the parts leave little of the whole, or only the same few words."""
    parts, rests, length = list(parts), [], 0
    for at, cell in enumerate(whole.evidence.cells):
        if rest := " ".join(cell):
            length += len(squeezed(rest))
            for text in sorted((text for part in parts for text in part.evidence.cells[at]), key=len, reverse=True):
                rest = rest.replace(text, " ", 1)
            rests.append(frozenset(filter(None, map(squeezed, rest.split()))))
    is_fixed = len(set(rests) - {frozenset()}) <= min(MAX_FIXED_RESTS, len(rests) // 3)
    return bool(parts) and (is_fixed or sum(len(word) for rest in rests for word in rest) <= MAX_REST * length)
