"""How a page ends, and what a verifier is shown."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from untemplate.model.page import Page
from untemplate.model.records import Record, Row
from untemplate.model.wrapper import Layout, Table

Outcome: TypeAlias = Literal["ok", "empty", "gone", "blocked", "error", "mismatch"]
REJECTED: frozenset[Outcome] = frozenset({"blocked", "error", "mismatch"})


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome = "ok"
    reason: str = ""


@dataclass(frozen=True)
class Reading:
    """A page as one layout reads it."""

    page: Page
    table: Table
    layout: Layout
    records: list[list[Record]]  # for each of the layout's templates
    rows: list[Row]
    artefacts: Mapping[str, bytes]  # the layout's, by the names that `fit` hooks gave them
