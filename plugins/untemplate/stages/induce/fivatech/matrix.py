"""Matrix alignment: the rows of one level are aligned, one after another, into columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain

from untemplate.model.tree import TEXT, Node
from untemplate.stages.induce.fivatech.units import Row, Unit
from untemplate.templates.dom.cues import NO_MARKUP, Likeness, all_cues, markup, shares_of, text_format

SAME_SYMBOL = 1.0
SAME_CELL = 3.0  # in full rows the column decides, since tables kept by hand have classes at random
WIDE_ROW = 16  # cells
CERTAIN = 6.0  # the same label, or the same repeat


class Column:
    """The units that stand in one place, by the number of their row."""

    def __init__(self, first: Unit) -> None:
        self.first = first
        self.units: dict[int, Unit] = {}
        self._symbols: set[Hashable] = set()
        self._counts: Counter[str] = Counter()
        self._uncounted: list[Node] = []  # most columns are never compared with a unit
        self._counted = 0
        self._likeness: Likeness | None = None

    def add(self, row: int, unit: Unit, learn: bool = True) -> None:
        self.units[row] = unit
        if learn:
            self._symbols.add(unit.symbol)
            self._uncounted.append(unit.node)
            self._counted += 1
            if self._counted < 8 or self._counted % 8 == 0:
                self._likeness = None

    def score(self, unit: Unit) -> float:
        first = self.first
        if unit.items or first.items:
            return CERTAIN if unit.symbol == first.symbol else -1.0
        if unit.tag != first.tag or unit.anchor != first.anchor:
            return -1.0
        if self._likeness is None:
            self._counts.update(chain.from_iterable(map(all_cues, self._uncounted)))
            self._uncounted.clear()
            self._likeness = Likeness(shares_of(self._counts, self._counted))
        score = self._likeness.score(unit.node) + SAME_SYMBOL * (unit.symbol in self._symbols)
        if unit.tag == "td" and unit.symbol == first.symbol and _cells(unit) == _cells(first) > 2:
            score += SAME_CELL
        return CERTAIN + max(score, 0.0) if unit.anchor else max(score, 0.1) if unit.tag == TEXT else score


def _cells(unit: Unit) -> int:
    return len(unit.node.parent.children) if unit.node.parent else 0


def align_rows(rows: Sequence[Row]) -> list[Column]:
    if _are_in_step(rows):
        columns = list(map(Column, rows[0]))
        for column, units in zip(columns, zip(*rows, strict=True), strict=True):
            column.units = dict(enumerate(units))
        return columns
    alike: dict[Hashable, list[int]] = {}
    for number, row in enumerate(rows):
        alike.setdefault(_form_of(row), []).append(number)
    columns = []
    lengths = Counter(len(row) for row in rows)
    # Full rows of a common length go first: they show the places that the others partly fill.
    order = sorted(
        alike.values(), key=lambda same: (-len(rows[same[0]]) * lengths[len(rows[same[0]])] ** 0.5, -len(same))
    )
    for same in order:
        columns, taken = _align_row(columns, rows[same[0]])
        for rank, number in enumerate(same):
            for column, unit in zip(taken, rows[number], strict=True):
                column.add(number, unit, learn=rank < 4)
    return _without_moves(columns)


def _form_of(row: Row) -> Hashable:
    """Rows of one form are aligned once. In a wide table the columns decide, or each row would cost its square."""
    if len(row) > WIDE_ROW and row[0].tag in ("td", "th") and len({unit.symbol for unit in row}) == len(row):
        return tuple(unit.symbol for unit in row)
    ambiguous = len({(unit.tag, unit.anchor, markup(unit.node)) for unit in row}) < len(row)
    return tuple((u.symbol, markup(u.node), text_format(u.node) if ambiguous or u.tag[0] == "#" else None) for u in row)


def _are_in_step(rows: Sequence[Row]) -> bool:
    """Whether all rows have the same units, of which none could be taken for another."""
    forms = {tuple([(unit.symbol, unit.tag, unit.anchor, markup(unit.node)) for unit in row]) for row in rows}
    if len(forms) != 1:
        return False
    (form,) = forms
    return len(rows) == 1 or len({unit[1:] for unit in form}) == len(form)


def _align_row(columns: list[Column], row: Row) -> tuple[list[Column], list[Column]]:
    """The columns with new ones for the units that fit none, and each unit's column."""
    totals = [[0.0] * (len(row) + 1) for _ in range(len(columns) + 1)]
    for at in reversed(range(len(columns))):
        column, here, below = columns[at], totals[at], totals[at + 1]
        for place in reversed(range(len(row))):
            here[place] = max(below[place], here[place + 1])
            if row[place].tag == column.first.tag or row[place].items:
                here[place] = max(here[place], below[place + 1] + column.score(row[place]))
    merged, taken = [], []
    at = place = 0
    while place < len(row):
        score = columns[at].score(row[place]) if at < len(columns) else 0.0
        if score > 0 and totals[at][place] == totals[at + 1][place + 1] + score:
            merged.append(columns[at])
            taken.append(columns[at])
            at, place = at + 1, place + 1
            continue
        if at < len(columns) and totals[at][place] == totals[at + 1][place] and totals[at][place] > 0:
            merged.append(columns[at])
            at += 1
        else:
            merged.append(Column(row[place]))
            taken.append(merged[-1])
            place += 1
    return merged + columns[at:], taken


def _without_moves(columns: list[Column]) -> list[Column]:
    """One label, repeat or marked node that stands at different positions in different rows is one column."""
    kept: list[Column] = []
    known: dict[Hashable, list[Column]] = {}
    for column in columns:
        first = column.first
        if first.anchor is None and not first.items and markup(first.node) is NO_MARKUP:
            kept.append(column)
            continue
        identity = (first.tag, first.anchor) if first.anchor else (first.symbol, markup(first.node))
        twins = known.setdefault(first.symbol if first.items else identity, [])
        twin = next((each for each in twins if each.units.keys().isdisjoint(column.units)), None)
        if twin is None:
            twins.append(column)
            kept.append(column)
        elif len(twin.units) >= len(column.units):
            twin.units |= column.units
        else:
            column.units |= twin.units
            kept.remove(twin)
            kept.append(column)
            twins[twins.index(twin)] = column
    return kept
