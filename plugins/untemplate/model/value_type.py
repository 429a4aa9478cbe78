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
    """Where a format is None, the sample left it open, and only values that have a single reading are read."""

    name: TypeName = "text"
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    locale: str | None = None  # for the names of months, and for signs that several currencies share
    currency: str | None = None  # for amounts that show none
    zoned: bool = False  # the timestamps give their offset, and are kept in UTC
    loose: bool = False  # the spec set the type, so the value may stand among words, and is rounded to fit
    units: tuple[str, ...] = ()  # what the sample's prices were for; one for anything else is not comparable
