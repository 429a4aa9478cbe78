"""Holds a page's reading against its layout's baseline."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from untemplate.engine.accounting import counts, notation, uncut
from untemplate.engine.accounting.cells import CellCheck
from untemplate.engine.accounting.entries import Entry
from untemplate.engine.accounting.evidence import Expectation
from untemplate.engine.accounting.records import Roll, call_over
from untemplate.engine.accounting.routine import Routine
from untemplate.engine.accounting.scopes import stand_in
from untemplate.learning.vocabulary import Vocabulary
from untemplate.model.baseline import Baseline
from untemplate.model.doubt import Doubt
from untemplate.model.records import Row
from untemplate.model.verdict import Reading
from untemplate.model.wrapper import Layout, Source, Table
from untemplate.templates.kinds import kind_of

MAX_TEXT = 300  # that a doubt keeps of a block


@dataclass
class Account:
    roll: Roll
    doubts: list[Doubt] = field(default_factory=list)
    proofs: dict[str, notation.Proofs] = field(default_factory=dict)  # by column id

    @property
    def entries(self) -> list[Entry]:
        return self.roll.entries

    @property
    def rows(self) -> list[Row]:
        """Less the values in doubt."""
        return [
            {
                name: value
                for name, value in each.row.items()
                if name not in each.doubts or not each.doubts[name].withholds
            }
            if each.doubts
            else each.row
            for each in self.entries
        ]

    @property
    def touched(self) -> set[str]:
        """The ids of the columns in which a value was withheld, or another was taken."""
        return {name for each in self.entries for name in (*each.doubts, *each.settled)}

    @property
    def new_forms(self) -> list[str]:
        """Those of the records that could be read, if the wrapper had the form."""
        return list(dict.fromkeys(form for leftover, form in self.roll.unread if leftover.entry is not None))


def source_key(source: Source) -> str:
    return f"{source.template}.{source.field}" + ("" if source.item is None else f"[{source.item}]")


def expectations_of(
    table: Table, layout: Layout, baseline: Baseline, vocabulary: Callable[[], Vocabulary]
) -> dict[str, Expectation]:
    """For the columns that the baseline has measured as the layout reads them."""
    spots = {
        column.id: (column, source, spot)
        for column in table.columns
        if (source := layout.sources.get(column.id))
        and (spot := baseline.spots.get(column.id))
        and spot.source == source_key(source)
        and spot.places
    }
    taken = {place for _, _, spot in spots.values() for place in spot.places}
    return {name: Expectation(*each, vocabulary, taken) for name, each in spots.items()}


class Accountant:
    """For one layout of one table."""

    def __init__(self, table: Table, layout: Layout, vocabulary: Callable[[], Vocabulary]) -> None:
        self.table, self.layout = table, layout
        self._baseline = layout.baseline or Baseline()
        self.expectations = expectations_of(table, layout, self._baseline, vocabulary)
        self._places = frozenset(self._baseline.list.places) if self._baseline.list else None
        self._routine = None if self._places is None else Routine(self.expectations, self._places)
        self._cut_together = uncut.cut_together(table.columns, layout)
        self._notated = [column for column in table.columns if notation.notation_of(column.type)]

    def account(self, reading: Reading, entries: list[Entry]) -> Account:
        listing, expectations = self._baseline.list, self.expectations
        if self._routine:
            for entry in entries:
                self._routine.mark(entry, reading.page)
        stands = {
            each: {name: stand_in(each, it) for name, it in expectations.items() if name not in each.routine}
            for each in entries
        }
        account = Account(Roll(entries))
        if listing and listing.forms and entries and all(each.nodes for each in entries):
            account.roll = call_over(reading, stands, expectations, listing)
        for name, expected in expectations.items():
            if all(name in each.routine for each in account.entries):
                continue
            found = [stands[each].get(name) if each in stands else stand_in(each, expected) for each in account.entries]
            CellCheck(expected, reading.page, self._places).check(account.entries, found)
        for columns in self._cut_together:
            uncut.check(columns, account.entries)
        account.proofs = {column.id: notation.check(column, account.entries) for column in self._notated}
        account.doubts = [
            replace(doubt, position=position)
            for position, each in enumerate(account.entries, 1)
            for doubt in each.doubts.values()
        ]
        account.doubts += self._of_records(reading, account.roll)
        return account

    def _of_records(self, reading: Reading, roll: Roll) -> Sequence[Doubt]:
        doubts = [
            Doubt(
                "unread",
                f"it is in the new form {form!r}" if each.entry else f"its values can't be told apart, in {form!r}",
                each.root.text[:MAX_TEXT],
            )
            for each, form in roll.unread
        ]
        template = self.layout.templates[0]
        doubts += kind_of(template).doubts(template, reading.page)
        if self._baseline.list and roll.entries:
            doubts += filter(
                None, [counts.shortfall(reading.page, len(roll.entries) + len(doubts), self._baseline.list)]
            )
        return doubts
