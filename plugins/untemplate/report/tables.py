"""A table as the report shows it: stored rows, what is known of each column, and copies of the rows' pages."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import msgspec
from ruamel.yaml import YAML

from untemplate.engine.typed_rows import label
from untemplate.model.record_choice import Contender
from untemplate.model.records import texts
from untemplate.model.value_type import SUFFIXES
from untemplate.model.wrapper import Alternative, Column, Table
from untemplate.report import columns, stored_rows
from untemplate.report.commands import Command, Commands
from untemplate.report.marks import Marks, cell_name
from untemplate.report.reread import Reread, Rereader
from untemplate.report.stored_rows import Doubted, Field, Shown, StoredTable, page_key
from untemplate.report.words import clipped

MAX_TEXT = 300  # of the page's own text for a cell
LEFT_OUT_SHOWN = 40
_COMPANION = re.compile(f"({'|'.join(SUFFIXES)})(_code|_value)*")
NO_COPY = "The report has no copy of this row's page."
NO_PAGE = "This row's page was pruned, or has changed since the run."
NOT_HTML = "This address answers with data, such as JSON, so there is no page to look at."


class Cell(msgspec.Struct, omit_defaults=True):
    value: Shown = None
    text: str | None = None  # as on the page, where that differs
    doubt: Doubted | None = None
    unparsed: str | None = None
    mark: str | None = None  # its name in the page's copy
    lookalike: bool = False
    is_default: bool = False
    differs: bool = False  # the page doesn't give the stored value


class Row(msgspec.Struct):
    url: str
    run: str
    page: int
    position: int
    cells: list[Cell]
    copy: int | None
    note: str  # why it has no copy
    explain: Command


class Copy(msgspec.Struct):
    url: str
    html: str


class ColumnView(msgspec.Struct, omit_defaults=True):
    name: str
    type: str  # in SQL
    filled: int
    distinct: int
    unparsed: int
    doubts: int
    origin: str  # in a sentence
    kind: str = ""  # the wrapper's type; none for a column that the wrapper lacks
    place: str | None = None
    key: str | None = None  # its name under `fields`
    owner: str | None = None  # the column that it comes with, as a currency does
    lost: bool = False
    named_by: tuple[str, ...] = ()
    binding: columns.Evidence | None = None
    group: str | None = None  # the list of structs that it is a member of
    confidence: float | None = None
    runners_up: tuple[Alternative, ...] = ()


class Candidate(msgspec.Struct):
    pick: str | dict[str, str]  # the value of the spec's `records`
    probability: float
    rows: int
    samples: tuple[tuple[str, ...], ...]


class TableView(msgspec.Struct):
    name: str
    count: int
    is_list: bool
    method: str
    columns: list[ColumnView]
    rows: list[Row]
    copies: list[Copy]
    missed: list[tuple[Doubted, int | None]]  # each with its page's copy
    query: Command
    left_out: tuple[Alternative, ...]
    lists: list[Candidate] = []  # the one that was taken, and then the others
    is_doubtful: bool = False


def view(name: str, stored: StoredTable, table: Table | None, rereader: Rereader, commands: Commands) -> TableView:
    """`table` is the wrapper's, in the version that the last published run had."""
    owners = {each.label: _owner(each, stored.fields, table) for each in stored.fields}
    copies: list[Copy] = []
    places: dict[stored_rows.PageKey, int] = {}
    read: dict[stored_rows.PageKey, tuple[Reread | None, Marks]] = {}
    for key in stored.pages:
        rows = [row for row in stored.rows if page_key(row) == key]
        again = rereader.read(name, key, [each for each in stored.fields if owners[each.label]], rows)
        html, marks = again.copy([row["_position"] for row in rows]) if again else (None, Marks())
        read[key] = again, marks
        if again and html:
            places[key] = len(copies)
            copies.append(Copy(again.page.url, html))
    shown = []
    for row in stored.rows:
        key = page_key(row)
        again, marks = read.get(key, (None, Marks()))
        note = "" if key in places else NOT_HTML if again else NO_PAGE if key in read else NO_COPY
        marked = marks.cells
        cells = [_cell(each, owners[each.label], row, again, marked, marks.lookalikes) for each in stored.fields]
        explain = commands.explain(row["_url"], key[0], "Trace its page")
        shown.append(Row(row["_url"], *key, row["_position"], cells, places.get(key), note, explain))
    by_number = {number: place for (_, number), place in reversed(places.items())}
    choice = table.choice if table else None
    return TableView(
        name,
        stored.count,
        table.layouts[0].templates[0].is_list if table else True,
        columns.explained_method(table) if table else "The wrapper that gave these rows is not in the store.",
        [_column(each, owners[each.label], stored, table) for each in stored.fields],
        shown,
        copies,
        [(doubt, by_number.get(number)) for number, doubt in stored.missed],
        commands.query("Query it", name),
        table.left_out[:LEFT_OUT_SHOWN] if table else (),
        [_candidate(each) for each in (choice.taken, *choice.others)] if choice else [],
        bool(choice and choice.doubtful),
    )


def _candidate(contender: Contender) -> Candidate:
    pick = YAML(typ="safe", pure=True).load(contender.pick)
    return Candidate(pick, contender.probability, contender.rows, contender.samples)


def _owner(field: Field, fields: Sequence[Field], table: Table | None) -> Column | None:
    """The wrapper's column that fills a stored one."""
    known = {label(column): column for column in table.columns} if table else {}
    if field.label in known:
        return known[field.label]
    before = next((each.label for each in reversed(fields[: fields.index(field)]) if each.label in known), None)
    return known[before] if before and _COMPANION.fullmatch(field.label.removeprefix(before)) else None


def _column(field: Field, column: Column | None, stored: StoredTable, table: Table | None) -> ColumnView:
    name = field.label
    counts = stored.filled[name], stored.distinct[name], stored.unparsed.get(name, 0), stored.doubted.get(name, 0)
    type = field.type + "[]" * (field.member is not None)
    if column is None or table is None:
        origin = "It is not read from the pages: `transform` computes it, or only earlier runs had it."
        return ColumnView(name, type, *counts, origin if table else "Its wrapper is not in the store.")
    if label(column) != name:
        what = name.removeprefix(f"{label(column)}_").partition("_")[0].replace("max", "high end")
        return ColumnView(name, type, *counts, f"It is the {what} of `{label(column)}`.", what, owner=label(column))
    source = table.layouts[0].sources.get(column.id)
    return ColumnView(
        name,
        type,
        *counts,
        columns.origin(table, column),
        columns.type_name(column),
        columns.place(table.layouts[0], column),
        column.name,
        lost=source is None,
        named_by=tuple(dict.fromkeys(column.evidence)),
        binding=columns.evidence(source.evidence) if source else None,
        group=column.group,
        confidence=column.confidence,
        runners_up=column.runners_up,
    )


def _cell(
    field: Field, column: Column | None, row: dict[str, Any], again: Reread | None, marked: set[str], alike: set[str]
) -> Cell:
    cell = Cell(field.of(row))
    doubts = (each for each in row["_doubts"] or () if each["column_name"] == field.label)
    cell.doubt = next((Doubted(*each.values()) for each in doubts), None)
    unparsed = (row["_unparsed"] or {}).items()
    cell.unparsed = " | ".join(text for at, text in unparsed if re.sub(r"\[\d+\]", "", at) == field.label) or None
    position = row["_position"]
    if column is None or again is None:
        return cell
    own = next((each for each in again.table.columns if each.id == column.id), None)
    if own is None or position > len(again.rows):
        cell.differs = cell.value is not None
        return cell
    # An earlier run's wrapper may have had another name for it.
    as_read = Field(own.name, None, field.type) if own.name != column.name == field.label else field
    text = " | ".join(texts(again.account.entries[position - 1].row.get(own.id)))
    cell.is_default = not text and cell.value is not None and own.type.default is not None
    cell.differs = not cell.is_default and as_read.of(again.rows[position - 1]) != cell.value
    if text and text != (" | ".join(filter(None, cell.value)) if isinstance(cell.value, list) else cell.value):
        cell.text = clipped(text, MAX_TEXT)
    if (name := cell_name(position, own)) in marked:
        cell.mark, cell.lookalike = name, name in alike
    return cell
