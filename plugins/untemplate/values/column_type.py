"""What a column type must say of itself. The type NAME is the object `TYPE` of the module `values.types.NAME`."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from untemplate.model.page import Page
from untemplate.model.value_type import TypeName, ValueType
from untemplate.values import ranges
from untemplate.values.ranges import Range
from untemplate.values.sample import ColumnSample

if TYPE_CHECKING:
    import pyarrow as pa

MIN_READ = 0.9  # the share of a column's texts, blanks apart, that its type must read


class Misread(NamedTuple):
    """How many of a sample's texts a type reads, and how many with no digit and with one it doesn't."""

    good: int
    words: int
    figures: int


class OpenFormat(NamedTuple):
    """A format that the sample didn't show."""

    choices: Sequence[ValueType]
    question: str
    remedy: str


class ColumnType(ABC):
    rank = 0  # types are tried from the lowest; 0 is never inferred
    high: str | None = None  # the suffix for the high end, if its values may be ranges
    beside: str | None = None  # the suffix for the second half, if its values are pairs
    among_words = False  # words that all the texts have around their values are passed over

    @abstractmethod
    def stored_as(self, type: ValueType) -> pa.DataType: ...

    @abstractmethod
    def read(self, type: ValueType, text: str) -> Any:
        """None for a text that is not one value in the type's formats."""

    def is_likely(self, sample: ColumnSample) -> bool:
        """A quick look, before the type is fitted."""
        return False

    def fit(self, type: ValueType, sample: ColumnSample) -> ValueType:
        """The type with the formats that the sample shows."""
        return type

    def accepts(self, sample: ColumnSample, count: Misread) -> bool:
        """A text with no digit ("Call for price") is a blank, unless such texts prevail."""
        return count.good >= max(1, count.words) and count.good >= MIN_READ * (count.good + count.figures)

    def read_ends(self, type: ValueType, low: str, high: str) -> Range | None:
        """The ends of a range, each of which may leave out what the other says."""
        ends = Range(*(self.read(type, end) for end in ranges.sharing_magnitude(low, high)))
        return ends if None not in ends and ends.low <= ends.high else None

    def read_span(self, type: ValueType, text: str) -> Range | None:
        """All that a value covers which is coarser than its column, as a month is among days."""
        return None

    def open_format(self, type: ValueType) -> OpenFormat | None:
        return None

    def doubt(self, type: ValueType, sample: ColumnSample) -> str | None:
        """Why values that it reads are not to be had after all."""
        return None

    def remarks(self, type: ValueType, sample: ColumnSample) -> list[str]:
        """What the user should know of how the column is read."""
        return []

    def needs_page(self, type: ValueType) -> bool:
        return False

    def settle(self, type: ValueType, texts: Sequence[str], values: list[Any], page: Page | None) -> list[Any]:
        """A page's values, in order, with those that depend on the page decided, or else None."""
        return values


@cache
def type_named(name: TypeName) -> ColumnType:
    found: ColumnType = import_module(f"untemplate.values.types.{name}").TYPE
    return found


def parser(type: ValueType) -> Callable[[str], Any]:
    """Reads a text by the stored type and formats; one that contradicts them gives None.

    A date that needs its page comes as `years.Unsettled`: see `values_on`.
    """
    kind = type_named(type.name)
    read = partial(_range, kind, type) if type.range else partial(kind.read, type)
    return read if type.pattern is None else partial(_within, re.compile(type.pattern), read)


def values_on(page: Page | None, type: ValueType, texts: Sequence[str]) -> list[Any]:
    """The values of one column's texts on a page, in order."""
    return type_named(type.name).settle(type, texts, list(map(parser(type), texts)), page)


def _within(pattern: re.Pattern[str], read: Callable[[str], Any], text: str) -> Any:
    found = pattern.search(text)
    kept = found and found[min(1, pattern.groups)]
    return read(kept.strip()) if kept else None


def _range(kind: ColumnType, type: ValueType, text: str) -> Range | None:
    for low, high in ranges.cuts(text) if type.loose else ():  # among words, one end could pass for the value
        if ends := kind.read_ends(type, low, high):
            return ends
    bound = ranges.bound(text)
    if bound and (end := kind.read(type, bound.low or bound.high)) is not None:
        return Range(end, None) if bound.low else Range(None, end)
    if (value := kind.read(type, text)) is not None:
        return Range(value, value)
    found = (kind.read_ends(type, low, high) for low, high in ranges.cuts(text))
    return next(filter(None, found), None) or kind.read_span(type, text)
