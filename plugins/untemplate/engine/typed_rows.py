"""Turns a table's rows of page texts into typed Arrow columns."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from types import NoneType
from typing import Any

import pyarrow as pa

from untemplate.engine.defaults import with_defaults
from untemplate.model.page import Page
from untemplate.model.records import Row, Value, texts
from untemplate.model.wrapper import Column, Table
from untemplate.page.masked_emails import is_masked, may_be_masked
from untemplate.values import parser, values_on
from untemplate.values.column_type import type_named

INSTANT = pa.timestamp("us", "UTC")
TEXT_MAP = pa.map_(pa.string(), pa.string())


class _Settled(str):
    """A text with the value that it has on its own page."""

    value: Any


class Converter:
    """Also counts, by column, the rows with a value and the texts that didn't parse."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self.filled: Counter[str] = Counter()
        self.unparsed: Counter[str] = Counter()
        self._parts: dict[str, _Member | list[_Member]] = {}
        self._by_page = [column for column in table.columns if type_named(column.type.name).needs_page(column.type)]
        for column in table.columns:
            siblings = {other.name for other in table.columns if other.group == column.group}
            member = _Member(column, siblings | {other.group for other in table.columns if other.group})
            if column.group is None:
                self._parts[column.name] = member
            else:
                group = self._parts.setdefault(column.group, [])
                assert isinstance(group, list), f"{column.group} names both a column and a group"
                group.append(member)

    def on_page(self, rows: list[Row], page: Page) -> list[Row]:
        """One page's rows, ready to be converted when the page is gone. Without this, a date with no year is null."""
        rows = [dict(row) for row in rows] if self._by_page else rows
        for column in self._by_page:
            values = iter(values_on(page, column.type, [text for row in rows for text in texts(row.get(column.id))]))
            for row in rows:
                if column.id in row:
                    row[column.id] = _settled(row[column.id], values)
        return rows

    def convert(self, rows: Sequence[Row]) -> dict[str, pa.Array]:
        """The data columns, and then `_unparsed`."""
        unparsed: defaultdict[int, dict[str, str]] = defaultdict(dict)  # by row
        arrays: dict[str, pa.Array] = {}
        for name, part in self._parts.items():
            if isinstance(part, list):
                arrays[name] = self._group(name, part, rows, unparsed)
            else:
                columns = part.columns([row.get(part.id) for row in rows], unparsed, self.filled)
                arrays |= {
                    each.name: pa.array(cells, each.type) for each, cells in zip(part.fields, columns, strict=True)
                }
        self.unparsed.update(_without_places(key) for lost in unparsed.values() for key in lost)
        kept = [list(unparsed[at].items()) or None if at in unparsed else None for at in range(len(rows))]
        return with_defaults(self._table, rows, arrays) | {"_unparsed": pa.array(kept, TEXT_MAP)}

    def _group(
        self, name: str, members: list[_Member], rows: Sequence[Row], unparsed: defaultdict[int, dict[str, str]]
    ) -> pa.Array:
        lists = []
        for at, row in enumerate(rows):
            values = (row.get(member.id) or [] for member in members)
            items = [
                [
                    member.cells(value, f"{name}[{number}].{member.name}", unparsed[at])
                    for member, value in zip(members, item, strict=True)
                ]
                for number, item in enumerate(
                    zip_longest(*([each] if isinstance(each, str) else each for each in values)), 1
                )
            ]
            self.filled.update(
                member.label for place, member in enumerate(members) if any(_is_filled(item[place]) for item in items)
            )
            lists.append([tuple(chain(*item)) for item in items] or None)
        return pa.array(lists, pa.list_(pa.struct([field for member in members for field in member.fields])))


class _Member:
    """A column, with those that its type puts beside it: the high end of its ranges, and its currency or unit."""

    def __init__(self, column: Column, taken: set[str]) -> None:
        self.id, self.name, self.many = column.id, column.name, column.many
        self.label = label(column)
        self._type, self._kind = column.type, type_named(column.type.name)
        self._parse = parser(column.type)
        self._is_plain_text = column.type.name == "text" and column.type.pattern is None
        self._known: dict[str, tuple[Any, ...] | None] = {}
        stored = self._kind.stored_as(column.type)
        types = {column.name: stored}
        for suffix, type in ((column.type.range and self._kind.high, stored), (self._kind.beside, pa.string())):
            if suffix:
                name = column.name + suffix
                while name in taken:
                    name += "_code" if type == pa.string() else "_value"
                types[name] = type
        self.fields = [pa.field(name, pa.list_(type) if column.many else type) for name, type in types.items()]
        self._nulls = (None,) * len(self.fields)

    def columns(
        self, values: list[Any], unparsed: defaultdict[int, dict[str, str]], filled: Counter[str]
    ) -> list[Sequence[Any]]:
        """The cells of each of its fields. Each distinct text is parsed once."""
        self._known.clear()
        if not self.many and set(map(type, values)) <= {str, NoneType}:
            distinct = set(values) - {None, ""}
            if self._is_plain_text and not may_be_masked("".join(distinct)):
                filled[self.label] += len(values) - values.count(None)
                return [values]
            known = {text: self._cells_of(text) for text in distinct}
            cells = [known.get(text) or self._nulls for text in values]
            for at, text in enumerate(values) if None in known.values() else ():
                if text and known[text] is None:
                    unparsed[at][self.name] = text
            filled[self.label] += len(cells) - cells.count(self._nulls)
        else:
            cells = [self.cells(value, self.name, unparsed[at]) for at, value in enumerate(values)]
            filled[self.label] += sum(map(_is_filled, cells))
        return list(zip(*cells, strict=True)) or [()] * len(self.fields)

    def cells(self, value: Value, place: str, lost: dict[str, str]) -> tuple[Any, ...]:
        found = texts(value)
        if not found:
            return self._nulls
        if self.many:
            items = (self._parsed(text, f"{place}[{number}]", lost) for number, text in enumerate(found, 1))
            return tuple(map(list, zip(*items, strict=True)))
        if len(found) > 1:  # choosing one would be a guess
            lost[place] = "\n".join(found)
            return self._nulls
        return self._parsed(found[0], place, lost)

    def _parsed(self, text: str, place: str, lost: dict[str, str]) -> tuple[Any, ...]:
        if isinstance(text, _Settled):
            cells = self._spread(text.value)
        elif text in self._known:
            cells = self._known[text]
        else:
            cells = self._known[text] = self._cells_of(text)
        if cells is None:
            lost[place] = str(text)
        return cells or self._nulls

    def _cells_of(self, text: str) -> tuple[Any, ...] | None:
        value = None if is_masked(text) else self._parse(text)
        if self._kind.needs_page(self._type):
            (value,) = self._kind.settle(self._type, [text], [value], None)
        return self._spread(value)

    def _spread(self, value: Any) -> tuple[Any, ...] | None:
        if value is None:
            return None
        ends = value if self._type.range else (value,)
        if not self._kind.beside:
            return tuple(ends)
        return (*(end and end[0] for end in ends), next(end[1] for end in ends if end))


def _settled(cell: Value, values: Iterator[Any]) -> Value:
    if isinstance(cell, str):
        text = _Settled(cell)
        text.value = next(values)
        return text
    return cell and [_settled(item, values) for item in cell]


def _is_filled(cells: tuple[Any, ...]) -> bool:
    return any(each is not None for cell in cells for each in (cell if isinstance(cell, list) else (cell,)))


def unparsed_warnings(table: Table, counts: Mapping[str, int], kept: pa.ChunkedArray | None = None) -> list[str]:
    """`counts` are by column label. With the column `_unparsed`, each warning quotes a text from it."""
    entries = (entry for row in kept.to_pylist() for entry in row or ()) if counts and kept else ()
    examples = {_without_places(key): text for key, text in entries}
    told = []
    for column in table.columns:
        if count := counts.get(name := label(column)):
            example = examples.get(name)
            fault = f"didn't parse as {column.type.name}" if column.type.name != "text" else "didn't fit its pattern"
            if is_masked(example) if example else column.type.name == "text" and not column.type.pattern:
                fault = "are e-mail addresses that the site masks"
            told.append(
                f"{table.name}.{name}: {count} of its texts {fault}"
                + (f", such as {example[:60]!r}" if example else "; see _unparsed")
            )
    return told


def label(column: Column) -> str:
    return f"{column.group}.{column.name}" if column.group else column.name


def _without_places(key: str) -> str:
    return ".".join(part.partition("[")[0] for part in key.split("."))
