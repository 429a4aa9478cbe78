"""Whether a table's first line names its columns."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

MOSTLY = 0.8  # of a table's lines or cells; the rest may be notes and totals
MAX_HEADING_WORDS = 5  # more make a sentence
_WORD = re.compile(r"[^\W\d_]")
# A heading stands out from its column in one of these.
_TRAITS: tuple[Callable[[str], bool], ...] = (
    lambda text: any(map(str.isdigit, text)),
    lambda text: text.isupper(),
    lambda text: text[0].islower(),
    lambda text: "@" in text,
)


def are_headings(first: Sequence[str], rows: Sequence[Sequence[str]], set_apart: bool, customary: bool = False) -> bool:
    """`set_apart`: a rule is drawn under the line, or other pages begin with it too.

    `customary`: the format has headings as a rule, so it takes evidence against them.
    """
    named = [cell for cell in first if cell]
    words = sum(bool(_WORD.search(cell)) for cell in named)
    if len(named) < 2 or not words:
        return False
    if set_apart:
        return True
    if len(rows) + customary < 2 or any(len(cell.split()) > MAX_HEADING_WORDS for cell in named):
        return False
    odd = alike = 0
    for heading, *cells in zip(first, *rows[:200], strict=True):
        cells = [cell for cell in cells if cell]
        if heading and cells:
            odd += any(sum(trait(cell) != trait(heading) for cell in cells) >= MOSTLY * len(cells) for trait in _TRAITS)
            alike += heading in cells or not _WORD.search(heading)
    return odd > alike or (customary and not alike and not any(map(str.isdigit, "".join(named))))


def keys_of(headings: Sequence[str]) -> tuple[str, ...]:
    """A column with no heading of its own goes by its number."""
    return tuple(
        heading if heading and heading not in headings[:at] else str(at + 1) for at, heading in enumerate(headings)
    )


def mostly_known(found: Sequence[str], known: Sequence[str]) -> bool:
    return 2 * len(set(found) & set(known)) > len(known)
