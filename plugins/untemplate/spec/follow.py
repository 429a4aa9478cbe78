"""The spec's `follow` key."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from untemplate.spec.base import listed
from untemplate.spec.names import column_name
from untemplate.spec.pagination import Next
from untemplate.spec.table import ColumnName, TableSpec
from untemplate.spec.transform import Transform

MAX_TABLE = 200  # characters; with what is added to it, the name must fit a file's and an Airflow task's


class Follow(TableSpec):
    """Fetch each record's own page, for a further table. `follow: COLUMN` and `follow: true` are short forms."""

    link: ColumnName = "auto"
    """The column with each record's address, in the table above."""
    table: str = Field("details", pattern=r"^[a-z][a-z0-9_]*$")
    """The table for the linked pages."""
    next: Next = None
    """For a linked page that is a list: how to find its next page, as under `http`."""
    key: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()
    """The columns that identify this table's records. Without it, `merge` replaces all the rows of a link at once."""
    only: Literal["all", "changed", "new"] = "all"
    """Which links to fetch: all, those that are new or whose row above has changed, or just the new. The others'
    pages come from the last run, so the table stays whole."""
    max_age: float | None = Field(None, gt=0)
    """With `only`, the days after which a page is fetched again anyway."""
    transform: Transform = Transform()
    """Columns to compute and rows to leave out, before publishing."""
    follow: Follow | None = None
    """A further level: fetch the page of each of this table's records too."""

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, given: Any) -> Any:
        if given is True or given in ("true", "yes"):
            return {}
        return {"link": given} if isinstance(given, str) else given

    @field_validator("table")
    @classmethod
    def _free_name(cls, name: str) -> str:
        if name == "images" or name.partition("_")[0] == "records" or name.endswith(("_flat", "_history")):
            raise ValueError(f"untemplate keeps the name {name!r} for a table of its own; choose another")
        if len(name) > MAX_TABLE:
            raise ValueError(f"has {len(name)} characters, too many for a file's name; use {MAX_TABLE} at most")
        return name

    @field_validator("key")
    @classmethod
    def _names_columns(cls, key: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name if name.startswith("_") else column_name(name) for name in key)

    @field_validator("follow", mode="before")
    @classmethod
    def _may_be_off(cls, written: Any) -> Any:
        return None if written is False or written == "no" else written

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.max_age and self.only == "all":
            raise ValueError("`max_age` needs `only: changed` or `only: new`; without them every page is fetched")
        for below in self.levels()[1:]:
            first, second = sorted([self.table, below.table], key=len)
            # A page's further lists and a table's views are named after it.
            if re.fullmatch(rf"{first}(_\d+|_changes)?", second):
                raise ValueError(f"{second!r} would be the name of two tables; give each level its own `table`")
        return self

    def levels(self) -> list[Follow]:
        """This one, and those below it."""
        return [self, *(self.follow.levels() if self.follow else ())]
