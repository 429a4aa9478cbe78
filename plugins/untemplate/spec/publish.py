"""The spec's `publish` key."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from untemplate.spec.base import SpecModel, listed
from untemplate.spec.destination import Destination


class Publish(SpecModel):
    mode: Literal["replace", "append", "merge"] = "replace"
    """What a run's rows do to the table."""
    key: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()
    """The columns that identify a record: needed for `merge`, and in any mode it gives the view `records_changes`."""
    missing: Literal["keep", "retire"] = "keep"
    """Under `merge`, whether a record that the site no longer shows stays in the table. History keeps it either way."""
    max_rejected: float = Field(0.2, ge=0, le=1)
    """The run fails when a greater share of its pages is blocked, an error or a mismatch."""
    max_doubts: int | None = Field(None, ge=0)
    """The run fails when more cells and blocks than this are in doubt. By default it only warns of them."""
    allow_partial: bool = False
    """Publish even though the crawl broke off and pages were lost."""
    to: Destination | None = None
    """A database or a Delta Lake to load the tables into after each run."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.mode == "merge" and not self.key:
            raise ValueError("`mode: merge` needs the columns that identify a record, such as `key: [sku]`")
        if self.missing == "retire" and self.mode != "merge":
            raise ValueError("`missing: retire` needs `mode: merge`")
        return self
