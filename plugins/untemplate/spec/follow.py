"""The spec's `follow` key."""

from typing import Any

from pydantic import Field, field_validator, model_validator

from untemplate.spec.table import ColumnName, TableSpec


class Follow(TableSpec):
    """Fetch each record's own page, for a second table. `follow: COLUMN` and `follow: true` are short forms."""

    link: ColumnName = "auto"
    """The column with each record's address."""
    table: str = Field("details", pattern=r"^[a-z][a-z0-9_]*$")
    """The table for the linked pages."""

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
        return name
