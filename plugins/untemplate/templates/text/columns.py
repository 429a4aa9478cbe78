"""Fixed-width columns: the gutters are the positions that are blank in every line of the table."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby, takewhile
from unicodedata import east_asian_width

from untemplate.model.errors import PageError
from untemplate.model.text_template import Columns
from untemplate.templates.text.blocks import Entry, is_blank
from untemplate.templates.text.headings import are_headings, keys_of, mostly_known

STRAY_LINES = 0.1  # so many may run across a gutter, such as a note between the rows
MAX_HEADING_LINES = 3  # the names, and then perhaps their units
MIN_UNHEADED = 3  # fewer lines may line up by chance
MIN_FITTING = 0.6  # of a text's lines, where no heading vouches for it
_WORD = re.compile(r"\S+")
_GAP = re.compile(r"(?<=\S) {2,}(?=\S)")
_FILLER = "\0"  # the second half of a wide character

Span = tuple[int, int]


def discover(lines: Sequence[str], recurring: Collection[str]) -> Columns | None:
    lines = _aligned(lines)
    runs = [[at for at, _ in run] for filled, run in groupby(enumerate(lines), lambda e: bool(e[1].strip())) if filled]
    gapped = [[at for at in run if _is_gapped(lines[at])] for run in runs]
    top = next((run[0] for run in gapped if len(run) > 1), next((run[0] for run in gapped if run), None))
    if top is None:
        return None
    # A title may stand right above the headings, with fewer gaps than they have.
    upper = takewhile(lambda at: _is_gapped(lines[at]), range(top, min(len(lines), top + MAX_HEADING_LINES)))
    for at in sorted(upper, key=lambda at: -len(_GAP.findall(lines[at]))):
        body, spans = _laid_out(lines, at, ())
        first, rows = _cells(lines[at], spans), [row for line in body if (row := _cells(lines[line], spans))]
        if first and rows and are_headings(first, rows, _rule_after(lines, at) is not None or lines[at] in recurring):
            return Columns(keys_of(first))
    filled = [line for line in lines[top:] if not is_blank(line)]
    spans = _padded_apart(_spans(filled), filled)
    return Columns(spans=tuple(spans)) if len(spans) > 1 and sum(map(_is_gapped, filled)) >= MIN_UNHEADED else None


def read(shape: Columns, lines: Sequence[str]) -> list[Entry]:
    lines = _aligned(lines)
    if shape.headings:
        top = next((at for at, line in enumerate(lines) if _is_heading(line, shape.headings)), None)
        if top is None:
            return []
        body, spans = _laid_out(lines, top, shape.headings)
        keys = keys_of(_cells(lines[top], spans) or ())
        if len(keys) != len(spans):
            return []
    else:
        body, spans = [at for at, line in enumerate(lines) if not is_blank(line)], list(shape.spans)
        keys = keys_of([""] * len(spans))
    rows = {at: cells for at in body if (cells := _cells(lines[at], spans)) and _is_row(lines[at], cells)}
    if not rows or (not shape.headings and len(rows) < MIN_FITTING * len(body)):
        return []
    for at in body:
        touches = at - 1 in rows or at + 1 in rows
        if at not in rows and touches and 2 * len(_GAP.findall(lines[at])) >= len(spans) - 1:
            rows[at] = _overflowing(lines[at], len(spans))
    return [(at, {key: cell for key, cell in zip(keys, rows[at], strict=True) if cell}) for at in sorted(rows)]


def _laid_out(lines: Sequence[str], top: int, known: Sequence[str]) -> tuple[list[int], list[Span]]:
    """The lines and the columns under a line of headings."""
    body = _body(lines, top)
    return body, _under_headings(lines[top], _spans([lines[top], *(lines[at] for at in body)]), lines, body, known)


def _aligned(lines: Sequence[str]) -> list[str]:
    """With one character for each position that a terminal shows."""
    wide = [
        line if line.isascii() else "".join(c + _FILLER * (east_asian_width(c) in "WF") for c in line) for line in lines
    ]
    return [line.expandtabs() for line in wide]


def _is_gapped(line: str) -> bool:
    return bool(_GAP.search(line)) and not is_blank(line)


def _is_heading(line: str, known: Sequence[str]) -> bool:
    text = f" {_shown(line)} "
    return mostly_known([heading for heading in known if f" {heading} " in text], known)


def _rule_after(lines: Sequence[str], top: int) -> int | None:
    """The rule that ends the headings. One under a line with digits may be the rule above a total."""
    for at in range(top + 1, min(len(lines) - 1, top + 1 + MAX_HEADING_LINES)):
        if lines[at].strip() and is_blank(lines[at]):
            return at
        if re.search(r"(?<![^\W\d])\d", lines[at]):
            break
    return None


def _body(lines: Sequence[str], top: int) -> list[int]:
    """The lines under the headings, which a long report shows again on each sheet."""
    start = _rule_after(lines, top) or top
    again = {_shown(line) for line in lines[top : start + 1]}
    return [at for at in range(start + 1, len(lines)) if not is_blank(lines[at]) and _shown(lines[at]) not in again]


def _spans(lines: Sequence[str]) -> list[Span]:
    """First roughly, to tell the table's lines from strays, and then exactly. The first line always counts."""
    padded = [line for line in lines[1:] if _GAP.search(line)]
    rough = _occupied([lines[0], *padded], int(STRAY_LINES * len(padded)), lines[0])
    return _occupied([line for line in lines if (cells := _cells(line, rough)) and _is_row(line, cells)], 0, lines[0])


def _occupied(lines: Sequence[str], strays: int, first: str) -> list[Span]:
    words = Counter(word.span() for line in lines for word in _WORD.finditer(line))
    counts = [0] * max(map(len, [first, *lines]))
    for (start, end), count in words.items():
        counts[start:end] = [known + count for known in counts[start:end]]
    marks = "".join("x" if count > strays or first[at : at + 1].strip() else " " for at, count in enumerate(counts))
    return [word.span() for word in _WORD.finditer(marks)]


def _under_headings(
    heading: str, spans: list[Span], lines: Sequence[str], body: Sequence[int], known: Sequence[str]
) -> list[Span]:
    """A span with no heading is part of its nearer neighbour. So is a heading's second word with nothing under it."""

    def is_one_heading(left: Span, right: Span) -> bool:
        both = heading[left[0] : right[1]].strip()
        if known or _GAP.search(both):
            return any(f" {_shown(both)} " in f" {name} " for name in known)
        return not all(any(lines[at][start:end].strip() for at in body) for start, end in (left, right))

    spans = list(spans)
    while len(spans) > 1:
        named = [bool(heading[start:end].strip()) for start, end in spans]
        gutters = [
            (spans[at + 1][0] - spans[at][1], at)
            for at in range(len(spans) - 1)
            if (is_one_heading(spans[at], spans[at + 1]) if named[at] and named[at + 1] else at or named[0])
        ]
        if not gutters:
            break
        at = min(gutters)[1]
        spans[at : at + 2] = [(spans[at][0], spans[at + 1][1])]
    return spans


def _padded_apart(spans: list[Span], lines: Sequence[str]) -> list[Span]:
    """With no headings, a gutter that is never wider than one space is a space between words."""
    kept = spans[:1]
    for start, end in spans[1:]:
        if any(line[start:end].strip() and "  " in line[start - 2 : start + 1] for line in lines):
            kept.append((start, end))
        else:
            kept[-1] = (kept[-1][0], end)
    return kept


def _cells(line: str, spans: Sequence[Span]) -> list[str] | None:
    """None if a word runs from one column into the next."""
    cells: list[list[str]] = [[] for _ in spans]
    column, last_end = 0, -2
    for word in _WORD.finditer(line):
        start, end = word.span()
        first = bisect_right(spans, start, key=lambda span: span[1])  # the first column that ends after its start
        if first + 1 < len(spans) and spans[first + 1][0] < end:
            return None
        if first < len(spans) and spans[first][0] < end:
            column = first
        elif start > last_end + 1:  # in a gutter, and not the next word of a text
            nearer_left = first == len(spans) or (first > 0 and start - spans[first - 1][1] <= spans[first][0] - end)
            column = first - nearer_left
        cells[column].append(word[0])
        last_end = end
    return [" ".join(words).replace(_FILLER, "") for words in cells]


def _is_row(line: str, cells: Sequence[str]) -> bool:
    filled = sum(map(bool, cells))
    return filled > 1 and (filled == len(cells) or bool(_GAP.search(line)))


def _overflowing(line: str, width: int) -> list[str]:
    """A value too long for its column has pushed the others to the right."""
    cells = [_shown(cell) for cell in _GAP.split(line)]
    cells = cells if len(cells) == width else _shown(line).split()
    if len(cells) != width:
        raise PageError(f"the line {_shown(line)[:60]!r} doesn't keep to the table's {width} columns")
    return cells


def _shown(text: str) -> str:
    return " ".join(text.replace(_FILLER, "").split())
