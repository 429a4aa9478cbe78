"""What judging needs to know of a run's pages. It is the same however they were divided into batches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

import msgspec

from untemplate.engine.accounting.account import Account
from untemplate.engine.reader import PageResult, contract_of
from untemplate.model.records import Row, texts
from untemplate.model.verdict import USUAL_FILL, Finding, Harvest, Reading
from untemplate.model.wrapper import Column, Table
from untemplate.spec.table import TableSpec
from untemplate.stages.defaults import plugins

SAMPLE_PAGES = 16
ROWS_A_PAGE = 5
ITEMS_A_CELL = 5


class Tally(msgspec.Struct):
    """Lists hold the numbers of pages, in order."""

    passed: dict[int, list[int]] = {}  # by layout
    mismatched: list[int] = []  # those that a repair might mend
    empty: list[int] = []
    lacking: dict[str, list[int]] = {}  # by the id of a usual column that the page has no value for
    overfull: dict[str, list[int]] = {}  # by the id of a plain column that has several values in one record
    forms: dict[int, dict[str, int]] = {}  # by layout: the new forms of records that could be read, each with a page
    proofs: dict[str, tuple[int, int]] = {}  # by column id: texts that prove its notation, and the other one
    renotated: list[int] = []  # pages with some of the latter
    rows: int = 0
    filled: dict[str, int] = {}  # rows with a value, by column id
    sample: dict[int, list[dict[str, list[str]]]] = {}  # some rows of some pages

    def add(self, number: int, result: PageResult) -> None:
        if result.verdict.outcome == "mismatch" and result.verdict.repairable:
            self.mismatched.append(number)
        elif result.verdict.outcome == "empty":
            self.empty.append(number)
        if result.reading is not None and result.layout is not None:
            self.passed.setdefault(result.layout, []).append(number)
            self._add_rows(number, result.reading, result.account.touched if result.account else set())
            self.filled |= {name: self.filled.get(name, 0) + 1 for name in result.spared}
            if result.account:
                self._add_account(number, result.layout, result.account)

    def merge(self, other: Tally) -> None:
        self.mismatched += other.mismatched
        self.empty += other.empty
        self.rows += other.rows
        for layout, numbers in other.passed.items():
            self.passed.setdefault(layout, []).extend(numbers)
        self.renotated += other.renotated
        self._add_proofs(other.proofs)
        for layout, forms in other.forms.items():
            self._add_forms(layout, forms)
        for own, theirs in ((self.lacking, other.lacking), (self.overfull, other.overfull)):
            for column, numbers in theirs.items():
                own.setdefault(column, []).extend(numbers)
        self.filled = dict(Counter(self.filled) + Counter(other.filled))
        self.sample |= other.sample
        self._trim()

    @property
    def pages_passed(self) -> list[int]:
        return sorted(number for numbers in self.passed.values() for number in numbers)

    def findings(self, keys: TableSpec, table: Table) -> list[Finding]:
        """What the verifiers say of all these rows."""
        rows = (row for number in sorted(self.sample) for row in self.sample[number])
        sample: list[Row] = [{name: [*cell] for name, cell in row.items()} for row in rows]
        harvest = Harvest(table, self.rows, self.filled, sample, contract_of(keys, table))
        return [
            finding
            for verifier in plugins(keys, "verify")
            if verifier.plugin.accepts(table.layouts[0].templates[0].kind)
            for finding in verifier.call("verify_run", harvest=harvest) or ()
        ]

    def _add_account(self, number: int, layout: int, account: Account) -> None:
        self._add_forms(layout, dict.fromkeys(account.new_forms, number))
        self._add_proofs(account.proofs)
        if any(each.other for each in account.proofs.values()):
            self.renotated.append(number)

    def _add_forms(self, layout: int, forms: Mapping[str, int]) -> None:
        for form, number in forms.items():
            known = self.forms.setdefault(layout, {})
            known[form] = min(number, known.get(form, number))

    def _add_proofs(self, proofs: Mapping[str, tuple[int, int]]) -> None:
        for name, (own, other) in proofs.items():
            before = self.proofs.get(name, (0, 0))
            self.proofs[name] = (before[0] + own, before[1] + other)

    def _add_rows(self, number: int, reading: Reading, touched: set[str]) -> None:
        rows = reading.rows
        self.rows += len(rows)
        counts = Counter(name for row in rows for name in row)
        for column in reading.table.columns:
            if column.id not in counts:
                if column.profile.fill >= USUAL_FILL and column.id not in touched:
                    self.lacking.setdefault(column.id, []).append(number)
                continue
            self.filled[column.id] = self.filled.get(column.id, 0) + counts[column.id]
            source = reading.layout.sources[column.id]
            if (
                not (column.many or column.group or column.profile.pieced or column.id in touched)
                and source.item is None
            ):
                values = (record.values.get(source.field) for record in reading.records[source.template])
                if any(type(value) is list and _are_several(texts(value), column) for value in values):
                    self.overfull.setdefault(column.id, []).append(number)
        if len(self.sample) < SAMPLE_PAGES or _lot(number) < max(map(_lot, self.sample)):
            some = rows[:: 1 + (len(rows) - 1) // ROWS_A_PAGE]
            self.sample[number] = [{name: texts(cell)[:ITEMS_A_CELL] for name, cell in row.items()} for row in some]
            self._trim()

    def _trim(self) -> None:
        for number in sorted(self.sample, key=_lot)[SAMPLE_PAGES:]:
            del self.sample[number]


def _are_several(found: list[str], column: Column) -> bool:
    """Not where a value has always been made of pieces, so that all of them together are as long as one."""
    return len(set(found)) > 1 and max(map(len, found)) * len(" ".join(found)) > column.profile.length**2


def _lot(number: int) -> int:
    """A page's place in a fixed shuffle, by Knuth's multiplicative hash."""
    return number * 2654435761 % 2**32


def spread(numbers: list[int], most: int) -> list[int]:
    """At most so many, evenly from the first to the last."""
    if len(numbers) <= most:
        return numbers
    return [numbers[step * (len(numbers) - 1) // max(1, most - 1)] for step in range(most)]
