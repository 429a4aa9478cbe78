"""Delimited lines: one character cuts nearly every line into the same number of cells."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence

from untemplate.model.errors import PageError
from untemplate.model.text_template import Delimited
from untemplate.templates.text.blocks import Entry, is_blank
from untemplate.templates.text.headings import MOSTLY, are_headings, keys_of, mostly_known

_REMARK = re.compile(r"\s*(?:#|//|\(?\d+ (?:rows?|records?)\b)")


def discover(lines: Sequence[str], recurring: Collection[str], delimiter: str) -> Delimited | None:
    split = [(at, cells) for at, cells in _split(lines, delimiter) if len(cells) > 1]
    width = max(widths := Counter(len(cells) for _, cells in split), key=widths.__getitem__, default=0)
    if widths[width] < max(2, MOSTLY * len(split)):
        return None
    (top, first), *rest = [(at, cells) for at, cells in split if len(cells) == width]
    rows = [cells for _, cells in rest]
    if sum(map(any, zip(*rows, strict=True))) < 2:
        return None
    ruled = bool(lines[top + 1].strip()) and is_blank(lines[top + 1])
    if are_headings(first, rows, ruled or lines[top] in recurring, customary=f"{delimiter} " not in lines[top]):
        return Delimited(delimiter, keys_of(first))
    # With no headings, a comma and a space are prose, and a comma within digits is a number's.
    prose = delimiter == "," and (width == 2 or all(", " in lines[at] for at, _ in rest))
    return None if prose or len(rows) < 2 else Delimited(delimiter, width=width)


def read(shape: Delimited, lines: Sequence[str]) -> list[Entry]:
    split = _split(lines, shape.delimiter)
    keys = keys_of([""] * shape.width)
    if shape.headings:
        top = next((n for n, (_, cells) in enumerate(split) if mostly_known(keys_of(cells), shape.headings)), None)
        if top is None:
            return []
        keys, split = keys_of(split[top][1]), [entry for entry in split[top + 1 :] if entry[1] != split[top][1]]
    fitting = {at for at, cells in split if len(cells) == len(keys)}
    if not shape.headings and 2 * len(fitting) < len(split):
        return []
    for at, cells in split:
        if at not in fitting and len(cells) > max(1, len(keys) / 2) and (at - 1 in fitting or at + 1 in fitting):
            raise PageError(f"the line {lines[at][:60]!r} has {len(cells)} cells, and the table has {len(keys)}")
    return [
        (at, {k: cell for k, cell in zip(keys, cells, strict=True) if cell}) for at, cells in split if at in fitting
    ]


def passed_over(shape: Delimited, lines: Sequence[str]) -> list[str]:
    """The lines among the records, or just after the last, that have too few cells to be read."""
    split = dict(_split(lines, shape.delimiter))
    if len(set(map(len, split.values()))) < 2 or not (read_lines := [at for at, _ in read(shape, lines)]):
        return []
    width, last = len(split[read_lines[0]]), read_lines[-1] + 1
    short = (at for at, cells in split.items() if read_lines[0] < at <= last and len(cells) != width)
    return [lines[at].strip() for at in short if not _REMARK.match(lines[at])]


def _split(lines: Sequence[str], delimiter: str) -> list[tuple[int, list[str]]]:
    """Quotes are CSV's, unless they don't pair up as CSV's do."""
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    found, start = [], 0
    try:
        for cells in reader:
            found.append((start, cells))
            start = reader.line_num
    except csv.Error:
        found = [(at, line.split(delimiter)) for at, line in enumerate(lines)]
    return [(at, [" ".join(cell.split()) for cell in cells]) for at, cells in found if not is_blank(lines[at])]
