"""Something on a page that the wrapper could not account for. See docs/verification.md."""

from __future__ import annotations

from typing import Literal, TypeAlias

import msgspec

Cause: TypeAlias = Literal["markup", "label", "unit", "format", "rival", "second", "spare", "unread", "count"]

_TEACH = "if the value is right, give it as an example of the field"
REMEDIES: dict[Cause, str] = {
    "markup": _TEACH,
    "label": _TEACH,
    "unit": "add a field for the new unit, with an example",
    "format": _TEACH,
    "rival": "give the right one as an example of the field, or give the field a selector",
    "second": "set `many: true` on the field to keep them all",
    "spare": "see that the value is right; if such pages have none, give the field a selector",
    "unread": "let the wrapper be repaired, or give these values as examples of the fields",
    "count": "see whether a script adds records, and fetch with `browser` if so",
}


class Doubt(msgspec.Struct, frozen=True, array_like=True):
    """Of one cell or, with no column, of the page's records."""

    cause: Cause
    reason: str
    text: str  # what the page has there
    column: str | None = None  # its name; GROUP.NAME in a list of structs
    position: int | None = None  # the record's place on the page, from 1

    @property
    def remedy(self) -> str:
        return REMEDIES[self.cause]

    @property
    def loses_records(self) -> bool:
        return self.column is None

    @property
    def withholds(self) -> bool:
        """Whether the cell is null because of it. A cell with a second value keeps its first."""
        return self.column is not None and self.cause not in ("second", "spare")
