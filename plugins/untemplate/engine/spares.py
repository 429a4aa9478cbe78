"""Reads a value that a one-record page lacks in its usual place from another place that had it on the sample."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from untemplate.engine.accounting.account import Account
from untemplate.model.doubt import Doubt
from untemplate.model.page import Page
from untemplate.model.profile import Profile
from untemplate.model.records import Row, Value, texts
from untemplate.model.wrapper import SPARE, Column, Layout, Table
from untemplate.values.profiles import measure, resemblance

NUMERIC = 0.25  # the share of digits
LONGER = 8  # times


@dataclass(frozen=True)
class Spare:
    column: Column
    table: Table  # of that column alone, with the spare place as its layout

    @classmethod
    def of(cls, column: Column, layout: Layout) -> Spare:
        return cls(column, Table(SPARE, (replace(column, id=SPARE),), (layout,)))

    @property
    def place(self) -> str:
        return self.table.layouts[0].sources[SPARE].evidence


class Spares:
    def __init__(self, table: Table, account: Callable[[Page, Table], Account]) -> None:
        self._account = account
        self._spares = [
            Spare.of(column, each)
            for column in table.columns
            for layout in table.layouts
            if column.id in layout.sources
            for each in layout.sources[column.id].spares
        ]

    def fill(self, page: Page, row: Row, doubts: Sequence[Doubt]) -> tuple[Row, list[Doubt]]:
        """The values that were found, and the doubts with them. Of two rivals, a spare place settles which it is."""
        found: Row = {}
        left = list(doubts)
        for spare in self._spares:
            column = spare.column
            if column.id in row or column.id in found:
                continue
            doubt = next((each for each in left if each.column == column.name), None)
            for value in self._read(page, spare) if doubt is None or doubt.cause == "rival" else ():
                text = " | ".join(texts(value))
                if doubt is None:
                    left.append(Doubt("spare", f"it was read from {spare.place}", text, column.name, 1))
                elif text in doubt.text.split(" | "):
                    left.remove(doubt)
                else:
                    continue
                found[column.id] = value
        return found, left

    def _read(self, page: Page, spare: Spare) -> Iterator[Value]:
        account, column = self._account(page, spare.table), spare.column
        for entry in (each for each in account.entries if SPARE in each.row and not account.doubts):
            is_one = column.many or column.profile.pieced or len({it.text for it in entry.origins.get(SPARE, ())}) < 2
            if is_one and _is_like(column.profile, entry.row[SPARE]):
                yield entry.row[SPARE]


def _is_like(profile: Profile, value: Value) -> bool:
    """A box that held a price may now say "Sold out". Of a name, a few samples tell only that it is no essay."""
    own = measure([value])
    if profile.digits >= NUMERIC:
        return sum(resemblance(profile, own).values()) > 0
    return own.length <= LONGER * profile.length
