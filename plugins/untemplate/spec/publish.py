"""The spec's `publish` key."""

from typing import Literal

from pydantic import Field

from untemplate.spec.base import SpecModel


class Publish(SpecModel):
    mode: Literal["replace", "append", "merge"] = "replace"
    """What a run's rows do to the table."""
    key: tuple[str, ...] = ()
    """The columns that identify a record, for `merge`."""
    max_rejected: float = Field(0.2, ge=0, le=1)
    """The run fails when a greater share of its pages is blocked, an error or a mismatch."""
    allow_partial: bool = False
    """Let an incomplete crawl replace the table."""
