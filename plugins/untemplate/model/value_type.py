"""A column's type, with the formats that were decided for it."""

from __future__ import annotations

from typing import Literal, TypeAlias

from untemplate.model.template import Stored

TypeName: TypeAlias = Literal[
    "text", "integer", "decimal", "money", "percent", "date", "timestamp", "boolean", "url", "image"
]
DecimalMark: TypeAlias = Literal[".", ","]
DateOrder: TypeAlias = Literal["DMY", "MDY", "YMD"]


class ValueType(Stored, frozen=True):
    """Where a format is None, the sample didn't show it, and only values that can be read one way are read."""

    name: TypeName = "text"
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    locale: str | None = None
    currency: str | None = None  # for amounts that show none
    zoned: bool = False  # a timestamp column whose values give their offset, and are kept in UTC
