"""Templates of the kind "selector": the spec's own CSS and XPath."""

from __future__ import annotations

from collections.abc import Collection
from typing import ClassVar, Literal

from msgspec.structs import replace

from untemplate.model.template import Stored


class Selection(Stored, frozen=True):
    """A selector's scope is what it is run on. With "record", that is each record. With "inside", it is the page,
    and each record gets the matches inside it. With "page", every record gets all of the page's matches."""

    language: Literal["css", "xpath"]
    expression: str
    scope: Literal["record", "inside", "page"] = "page"
    many: bool = False  # otherwise, matches that repeat a text count once


class SelectorTemplate(Stored, frozen=True, tag="selector", dict=True):
    kind: ClassVar[str] = "selector"

    fields: dict[str, Selection]
    records: Selection | None = None  # with none, the page is the record
    scattered: bool = False  # each match is a record by itself
    keeps_empty: bool = False  # other templates fill its records too, so one with no value here still counts
    needs: str = ""  # a page whose markup lacks this has no record, and need not be copied for the selectors

    @property
    def is_list(self) -> bool:
        return self.records is not None or self.scattered

    def keeping(self, fields: Collection[str]) -> SelectorTemplate:
        return replace(self, fields={name: how for name, how in self.fields.items() if name in fields})
