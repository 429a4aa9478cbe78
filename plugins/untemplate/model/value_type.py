"""A column's type, with the formats that were decided for it."""

from __future__ import annotations

from typing import Literal, TypeAlias

from untemplate.model.template import Stored

TypeName: TypeAlias = Literal[
    "text", "integer", "decimal", "money", "percent", "quantity", "date", "timestamp", "time", "duration", "boolean",
    "url", "image",
]  # fmt: skip
DecimalMark: TypeAlias = Literal[".", ","]
DateOrder: TypeAlias = Literal["DMY", "MDY", "YMD"]
Tense: TypeAlias = Literal["upcoming", "past"]

# Of what stands beside a column: the high end of its ranges, and what its numbers count.
SUFFIXES = ("_max", "_end", "_currency", "_unit")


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
    unit: str | None = None  # the column's own, to which other units are converted; for a duration, that of "3:45"
    language: str | None = None  # the pages' own, for their words where the spec has no locale
    range: bool = False  # a value has two ends, and the high one has a column of its own
    scaled: bool = False  # "1.2k" is 1200
    brackets: Literal["minus", "unseen"] | None = None  # what those around a number mean; by default, an aside
    arrows: bool = False  # one that points down is a minus
    places: int | None = None  # the most decimal places in the sample's prices
    half_days: bool = False  # the times say am or pm, so one that doesn't is in doubt
    partial: bool = False  # a date may lack its year, or be relative
    tense: Tense | None = None  # on which side of the fetch a date with no year lies
    format: str | None = None  # the spec's, in the codes of strptime
    pattern: str | None = None  # only its first group is read or, with none, what it matches
    default: str | None = None  # the spec's, for a record that shows no value
