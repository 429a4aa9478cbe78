"""Finds the rows that name a list's columns, where the markup doesn't say so."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, takewhile
from statistics import fmean

from untemplate.model.records import Record, texts
from untemplate.model.tree import TEXT, Node
from untemplate.templates.dom.labels import table_headings

MAX_HEADING = 40  # characters
MAX_COMPARED = 50
MOST = 0.8
_DIGIT = re.compile(r"\d")
_NO_NUMBER = re.compile(r"\W*(?:n/?a|tb[acd]|none|nil|free|unknown|sold out|closed|pending|cancell?ed)?\W*", re.I)


def heading_rows(found: Sequence[tuple[int, Record]], names: Sequence[str]) -> list[Record]:
    """`found` has each item with its page's number, and `names` the fields that most items fill."""
    pages = [[record for _, record in own] for _, own in groupby(found, key=lambda entry: entry[0])]
    rest = [record for records in pages for record in records[1:]][:MAX_COMPARED]
    if len(rest) < 2 or len(names) < 2:
        return []
    usual = _Usual(rest, names)
    openings = Counter(_text(records[0]) for records in pages)
    firsts = [records[0] for records in pages if usual.heads(records[0], openings[_text(records[0])] > 1)]
    return firsts + [records[-1] for records in pages if len(records) > 2 and _repeats_headings(records[-1])]


class _Usual:
    """What the list's other rows are like."""

    def __init__(self, rows: Sequence[Record], names: Sequence[str]) -> None:
        self._names = names
        cells = {name: [_cell(row, name) for row in rows] for name in names}
        self._with_digits = [name for name in names if fmean(bool(_DIGIT.search(c)) for c in cells[name]) >= MOST]
        self._numbers = [name for name in self._with_digits if fmean(map(_is_number, cells[name])) >= MOST]
        self._linked = fmean(map(_has_link, rows)) >= 0.9
        self._bold = fmean(map(_is_bold, rows)) > 1 - MOST

    def heads(self, row: Record, recurs: bool) -> bool:
        """A heading has words where the others have digits, or no link. So may a record, so one sign may not do."""
        cells = [_cell(row, name) for name in self._names]
        if any(len(cell) > MAX_HEADING or _DIGIT.search(cell) for cell in cells):
            return False
        worded = [name for name in self._with_digits if not _NO_NUMBER.fullmatch(_cell(row, name))]
        unlinked = self._linked and not _has_link(row)
        bold = _is_bold(row) and not self._bold
        signs = len(worded) + unlinked + bold + (recurs and bool(worded or unlinked))
        if (headings := _table_headings(row.nodes[0])) is not None and headings is not row.nodes[0]:
            return _repeats_headings(row) or (signs > 2 and (bold or recurs))
        if row.nodes[0].tag != "tr":
            return signs > 1 and (bold or unlinked or not _has_link(row))
        # A table with no headings is rarer than a first record that differs.
        return signs > 1 or bold or unlinked or any(name in self._numbers for name in worded) or _are_names(cells)


def _are_names(cells: Sequence[str]) -> bool:
    return any(cell.casefold() in ("name", "title", "date", "description") for cell in cells)


def _repeats_headings(row: Record) -> bool:
    """Whether it says again what the first row of its table says, as the foot of a long table may."""
    node = row.nodes[0]
    if node.tag != "tr" or node.parent is None or _DIGIT.search(node.text) or not node.text:
        return False
    above = [_table_headings(node), *(node.parent.children[:2] if _is_bold(row) else ())]
    return any(each is not None and each is not node and each.text == node.text for each in above)


def _table_headings(row: Node) -> Node | None:
    table = row.parent.parent if row.tag == "tr" and row.parent else None
    return table_headings(table)[0] if table else None


def _text(row: Record) -> str:
    return " ".join(node.text for node in row.nodes)


def _cell(row: Record, name: str) -> str:
    return " ".join(texts(row.values.get(name)))


def _is_number(text: str) -> bool:
    """Or a date or a code, but not "Ward 3"."""
    return sum(map(str.isdigit, text)) > 1 or text[:1].isdigit() or sum(map(str.isalpha, text)) < 2


def _has_link(row: Record) -> bool:
    return any(inner.tag == "a" for node in row.nodes for inner in node.walk())


def _is_bold(row: Record) -> bool:
    def is_bold(leaf: Node, top: Node) -> bool:
        return any(up.tag in ("b", "strong", "th") for up in takewhile(lambda up: up is not top, leaf.ancestors()))

    leaves = [(leaf, node) for node in row.nodes for leaf in node.walk() if leaf.tag == TEXT]
    return len(leaves) > 1 and all(is_bold(*each) for each in leaves)
