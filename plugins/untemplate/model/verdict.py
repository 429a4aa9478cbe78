"""How a page ends, and what a verifier is shown."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Literal, TypeAlias

from untemplate.model.page import Page
from untemplate.model.records import Record, Row
from untemplate.model.tree import Node
from untemplate.model.wrapper import Column, Layout, Table

Outcome: TypeAlias = Literal["ok", "empty", "gone", "blocked", "error", "mismatch"]
REJECTED: frozenset[Outcome] = frozenset({"blocked", "error", "mismatch"})
USUAL_FILL = 0.9  # a column that so many records had is expected on every page
ALWAYS_FILLED = 0.98


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome = "ok"
    reason: str = ""
    repairable: bool = True  # False where a mismatch is the data's fault, so that no other template would mend it


@dataclass(frozen=True)
class Terms:
    """What the spec demands of one column."""

    required: bool = False
    typed: bool = False
    min: Decimal | date | None = None
    max: Decimal | date | None = None
    pattern: str | None = None


@dataclass(frozen=True)
class Contract:
    """What the spec demands of a table."""

    columns: Mapping[str, Terms] = field(default_factory=dict)  # by column id
    min_rows: int | None = None
    max_rows: int | None = None


@dataclass(frozen=True)
class Reading:
    """A page as one layout reads it."""

    page: Page
    table: Table
    layout: Layout
    records: list[list[Record]]  # for each of the layout's templates
    rows: list[Row]
    artefacts: Mapping[str, bytes]  # the layout's, by the names that `fit` hooks gave them
    contract: Contract = Contract()
    set_aside: frozenset[Node] = (
        frozenset()
    )  # records in another design than the layout's, which don't speak for the page

    @cached_property
    def usual(self) -> list[Column]:
        """The columns that the layout finds, and that nearly every record had."""
        sources = self.layout.sources
        return [each for each in self.table.columns if each.profile.fill >= USUAL_FILL and each.id in sources]

    @cached_property
    def lacking(self) -> list[Column]:
        """The usual columns that no row has."""
        return [column for column in self.usual if not any(column.id in row for row in self.rows)]


@dataclass(frozen=True)
class Harvest:
    """A run's rows of one table, from the pages that passed."""

    table: Table
    rows: int
    filled: Mapping[str, int]  # rows with a value, by column id
    sample: list[Row]  # from all over the run
    contract: Contract = Contract()


@dataclass(frozen=True)
class Finding:
    """What a verifier says of a whole run."""

    message: str
    fails: bool = False  # the run fails, unless a repair mends it
    columns: tuple[str, ...] = ()  # the ids of those whose values seem to stand elsewhere now
