"""Turns a table's rows of page texts into typed Arrow columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

import pyarrow as pa

from untemplate.model.records import Row, Value, texts
from untemplate.model.value_type import ValueType
from untemplate.model.wrapper import Column, Table
from untemplate.values import parser

INSTANT = pa.timestamp("us", "UTC")
TEXT_MAP = pa.map_(pa.string(), pa.string())
_ARROW = {
    "integer": pa.int64(),
    "decimal": pa.decimal128(38, 9),
    "money": pa.decimal128(18, 4),
    "percent": pa.float64(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
    "boolean": pa.bool_(),
}


class Converter:
    """Also counts, by column, the rows with a value and the texts that didn't parse."""

    def __init__(self, table: Table) -> None:
        self.filled: Counter[str] = Counter()
        self.unparsed: Counter[str] = Counter()
        self._parts: dict[str, _Member | list[_Member]] = {}
        for column in table.columns:
            siblings = {other.name for other in table.columns if other.group == column.group}
            member = _Member(column, siblings | {other.group for other in table.columns if other.group})
            if column.group is None:
                self._parts[column.name] = member
            else:
                group = self._parts.setdefault(column.group, [])
                assert isinstance(group, list), f"{column.group} names both a column and a group"
                group.append(member)

    def convert(self, rows: Sequence[Row]) -> dict[str, pa.Array]:
        """The data columns, and then `_unparsed`."""
        unparsed: list[dict[str, str]] = [{} for _ in rows]
        arrays: dict[str, pa.Array] = {}
        for name, part in self._parts.items():
            for member in part if isinstance(part, list) else [part]:
                self.filled[member.label] += sum(1 for row in rows if texts(row.get(member.id)))
            if isinstance(part, list):
                items = [_items(name, part, row, lost) for row, lost in zip(rows, unparsed, strict=True)]
                struct = pa.struct([field for member in part for field in member.fields])
                arrays[name] = pa.array(items, pa.list_(struct))
            elif part.is_plain_text and all(type(row.get(part.id, "")) is str for row in rows):
                arrays[name] = pa.array([row.get(part.id) for row in rows], pa.string())
            else:
                cells = [part.cells(row.get(part.id), name, lost) for row, lost in zip(rows, unparsed, strict=True)]
                for place, field in enumerate(part.fields):
                    arrays[field.name] = pa.array([cell[place] for cell in cells], field.type)
        self.unparsed.update(_without_places(key) for lost in unparsed for key in lost)
        return arrays | {"_unparsed": pa.array([list(lost.items()) or None for lost in unparsed], TEXT_MAP)}


class _Member:
    """A column, with its currency if it is money."""

    def __init__(self, column: Column, taken: set[str]) -> None:
        self.id, self.name, self.many = column.id, column.name, column.many
        self.label = label(column)
        self.is_plain_text = column.type.name == "text" and not column.many
        self.parse = parser(column.type)
        types = {column.name: _arrow_type(column.type)}
        if column.type.name == "money":
            currency = f"{column.name}_currency"
            while currency in taken:
                currency += "_code"
            types[currency] = pa.string()
        self.fields = [pa.field(name, pa.list_(type) if column.many else type) for name, type in types.items()]

    def cells(self, value: Value, place: str, lost: dict[str, str]) -> tuple[Any, ...]:
        found = texts(value)
        if not found:
            return (None,) * len(self.fields)
        if self.many:
            items = (self._parsed(text, f"{place}[{number}]", lost) for number, text in enumerate(found, 1))
            return tuple(map(list, zip(*items, strict=True)))
        if len(found) > 1:  # choosing one would be a guess
            lost[place] = "\n".join(found)
            return (None,) * len(self.fields)
        return self._parsed(found[0], place, lost)

    def _parsed(self, text: str, place: str, lost: dict[str, str]) -> tuple[Any, ...]:
        value: Any = self.parse(text)
        if value is None:
            lost[place] = text
            return (None,) * len(self.fields)
        return (value.amount, value.currency) if len(self.fields) == 2 else (value,)


def unparsed_warnings(table: Table, counts: Mapping[str, int], kept: pa.ChunkedArray | None = None) -> list[str]:
    """`counts` are by column label. With the column `_unparsed`, each warning quotes a text from it."""
    entries = (entry for row in kept.to_pylist() for entry in row or ()) if counts and kept else ()
    examples = {_without_places(key): text for key, text in entries}
    return [
        f"{table.name}.{name}: {counts[name]} of its texts didn't parse as {column.type.name}"
        + (f", such as {examples[name][:60]!r}" if name in examples else "; see _unparsed")
        for column in table.columns
        if counts.get(name := label(column))
    ]


def label(column: Column) -> str:
    return f"{column.group}.{column.name}" if column.group else column.name


def _items(group: str, members: list[_Member], row: Row, lost: dict[str, str]) -> list[tuple[Any, ...]] | None:
    values = (row.get(member.id) or [] for member in members)
    items = zip_longest(*([value] if isinstance(value, str) else value for value in values))
    return [
        tuple(
            cell
            for member, value in zip(members, item, strict=True)
            for cell in member.cells(value, f"{group}[{number}].{member.name}", lost)
        )
        for number, item in enumerate(items, 1)
    ] or None


def _without_places(key: str) -> str:
    return ".".join(part.partition("[")[0] for part in key.split("."))


def _arrow_type(type: ValueType) -> pa.DataType:
    return INSTANT if type.name == "timestamp" and type.zoned else _ARROW.get(type.name, pa.string())
