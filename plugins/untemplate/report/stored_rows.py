"""A published table as a query finds it: its counts, and the rows that tell most about it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from untemplate.report.words import shown
from untemplate.storage import audit, sql, views
from untemplate.storage.home import Home
from untemplate.storage.manifest import Manifest, Schema

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

FIRST_ROWS = 20
FLAWED_ROWS = 15  # with a doubt, and again with a text that didn't parse
MAX_PAGES = 6  # of a table, since each is parsed and copied
FIRST_PAGES = 3

Shown = str | list[str | None] | None
PageKey = tuple[str, int]  # the run, and the page's number in it


@dataclass(frozen=True)
class Field:
    """A stored column, or one member of a list of structs."""

    column: str
    member: str | None
    type: str

    @property
    def label(self) -> str:
        return f"{self.column}.{self.member}" if self.member else self.column

    @property
    def value(self) -> str:
        column = sql.name(self.column)
        if self.member is None:
            return column
        members = f"list_transform({column}, lambda item: struct_extract(item, {sql.literal(self.member)}))"
        return f"flatten({members})" if self.type.endswith("[]") else members

    @property
    def is_filled(self) -> str:
        is_list = self.member is not None or self.type.endswith("[]")
        return f"list_count({self.value}) > 0" if is_list else f"{self.value} IS NOT NULL"

    def of(self, row: dict[str, Any]) -> Shown:
        value = row.get(self.column)
        if self.member is not None and value is not None:
            value = [item and item.get(self.member) for item in value]
        if isinstance(value, list):
            return [None if item is None else shown(item) for item in value]
        return None if value is None else shown(value)


@dataclass(frozen=True)
class Doubted:
    column: str | None
    cause: str
    reason: str
    text: str
    remedy: str
    url: str


@dataclass
class StoredTable:
    fields: list[Field]
    count: int = 0
    filled: dict[str, int] = field(default_factory=dict)  # by label
    distinct: dict[str, int] = field(default_factory=dict)
    unparsed: dict[str, int] = field(default_factory=dict)
    doubted: dict[str, int] = field(default_factory=dict)
    rows: list[dict[str, Any]] = field(default_factory=list)  # with their system columns, and `_doubts`
    pages: list[PageKey] = field(default_factory=list)  # those that are worth a copy
    missed: list[tuple[int, Doubted]] = field(default_factory=list)  # the last run's doubts of records, by page


def fields_of(schema: Schema) -> Iterator[Field]:
    for column, type in schema.items():
        if isinstance(type, dict):
            yield from (Field(column, member, inner) for member, inner in type.items())
        elif not column.startswith("_"):
            yield Field(column, None, type)


def page_key(row: dict[str, Any]) -> PageKey:
    return row["_run_id"], row["_page"]


def read(db: DuckDBPyConnection, home: Home, site: str, manifest: Manifest, name: str) -> StoredTable:
    query = views.current(home, site, manifest, name)
    table = StoredTable(list(fields_of(query.columns)))
    source = f"(SELECT *, NULL AS _doubts FROM ({query.sql}))"
    if files := [part.audit[audit.DOUBTS] for part in manifest.runs if audit.DOUBTS in part.audit]:
        doubts = f"({sql.scan(home, site, manifest, files).sql}) WHERE table_name = {sql.literal(name)}"
        told = "column_name, cause, reason, text, remedy, url"
        source = f"""(
            FROM ({query.sql}) LEFT JOIN (
                SELECT _run_id, page AS _page, position AS _position, list(struct_pack({told})) AS _doubts
                FROM {doubts} AND column_name IS NOT NULL GROUP BY ALL
            ) USING (_run_id, _page, _position))"""
        table.doubted = _tally(db, f"SELECT unnest(_doubts).column_name FROM {source}")
        last = f"SELECT page, {told} FROM {doubts} AND column_name IS NULL AND _run_id = ? ORDER BY page LIMIT 5"
        found = db.execute(last, [manifest.history(name)[-1].id]).fetchall()
        table.missed = [(page, Doubted(*rest)) for page, *rest in found]
    _count(db, source, table)
    _choose(db, source, table, manifest.history(name)[-1].id)
    return table


def _tally(db: DuckDBPyConnection, names: str) -> dict[str, int]:
    return dict(db.execute(f"SELECT name, count(*) FROM ({names}) AS each(name) GROUP BY 1").fetchall())


def _count(db: DuckDBPyConnection, source: str, table: StoredTable) -> None:
    filled = (f"count(*) FILTER ({each.is_filled})" for each in table.fields)
    distinct = (f"count(DISTINCT hash({each.value})) FILTER ({each.is_filled})" for each in table.fields)
    counts = ", ".join(["count(*)", "count(_unparsed)", *filled, *distinct])
    table.count, unparsed, *found = db.execute(f"SELECT {counts} FROM {source}").fetchall()[0]
    labels = [each.label for each in table.fields]
    table.filled = dict(zip(labels, found, strict=False))
    table.distinct = dict(zip(labels, found[len(labels) :], strict=True))
    if unparsed:
        places = f"SELECT regexp_replace(unnest(map_keys(_unparsed)), '\\[\\d+\\]', '', 'g') FROM {source}"
        table.unparsed = _tally(db, places)


def _choose(db: DuckDBPyConnection, source: str, table: StoredTable, last_run: str) -> None:
    """The newest run's first rows, then flawed ones, then one for each column that those leave empty."""
    order = f"ORDER BY _run_id != {sql.literal(last_run)}, _run_id DESC, _page, _position"
    chosen: dict[tuple[PageKey, int], dict[str, Any]] = {}

    def add(where: str, limit: int, most_pages: int) -> None:
        found = db.sql(f"FROM {source} WHERE {where} {order} LIMIT {limit}").to_arrow_table()
        for row in found.to_pylist(maps_as_pydicts="lossy"):
            chosen.setdefault((page_key(row), row["_position"]), row)
            if page_key(row) not in table.pages and len(table.pages) < most_pages:
                table.pages.append(page_key(row))

    add("true", FIRST_ROWS, FIRST_PAGES)
    chosen = {key: row for key, row in chosen.items() if key[0] in table.pages}
    if table.doubted:
        add("_doubts IS NOT NULL", FLAWED_ROWS, MAX_PAGES - 2)
    table.pages += [(last_run, page) for page, _ in table.missed[:1] if (last_run, page) not in table.pages]
    if table.unparsed:
        add("_unparsed IS NOT NULL", FLAWED_ROWS, MAX_PAGES - 1)
    for each in table.fields:
        if table.filled[each.label] and not _is_shown(each, list(chosen.values())):
            add(each.is_filled, 1, MAX_PAGES)
    table.rows = [chosen[key] for key in sorted(chosen, key=lambda key: (key[0][0] != last_run, key))]


def _is_shown(each: Field, rows: Sequence[dict[str, Any]]) -> bool:
    return any(any(value) if isinstance(value := each.of(row), list) else value is not None for row in rows)
