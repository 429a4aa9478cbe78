"""The views over the published files. They name the files of one manifest, so a later publish never disturbs them."""

from __future__ import annotations

import os
import secrets
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from untemplate.engine.atomic_file import PARTIAL
from untemplate.engine.formats import StorageError
from untemplate.model.errors import SpecError
from untemplate.model.wrapper import MAIN_TABLE
from untemplate.storage import keyed_history, sql
from untemplate.storage import manifest as manifests
from untemplate.storage.audit import DOUBT_COLUMNS, DOUBTS, PAGES, RUNS
from untemplate.storage.home import Home
from untemplate.storage.manifest import Manifest, Schema
from untemplate.storage.sql import Query, name

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

ALL_SITES = "all_records"


def connect(home: Home, sites: Collection[str] | None = None, path: str = ":memory:") -> DuckDBPyConnection:
    import duckdb

    statements = script(home, sites)
    db = sql.database(home, path)
    try:
        db.execute(statements)
    except duckdb.Error as error:
        db.close()
        cause = str(error).partition("\n")[0]
        raise StorageError(f"the warehouse in {home.address} can't be opened: {cause}") from error
    return db


def script(home: Home, sites: Collection[str] | None = None) -> str:
    """The SQL that creates the views, for any DuckDB."""
    known = manifests.sites(home) if sites is None else [sites] if isinstance(sites, str) else sites
    statements: list[str] = []
    main_tables: dict[str, Schema] = {}
    for site in known:
        manifest = manifests.require(home, site)
        statements.append(f"CREATE SCHEMA IF NOT EXISTS {name(site)}")
        for view, query in _views(home, site, manifest):
            statements.append(f"CREATE OR REPLACE VIEW {name(site)}.{name(view)} AS {query.sql}")
            if view == MAIN_TABLE:
                main_tables[site] = query.columns
    if main_tables:
        statements.append(f"CREATE OR REPLACE VIEW main.{ALL_SITES} AS {_all_sites(main_tables)}")
    return "".join(f"{statement};\n" for statement in statements)


def write_database(home: Home, path: str | os.PathLike[str], sites: Collection[str] | None = None) -> None:
    """A DuckDB file with the views and no rows, for a BI tool. It shows the tables as they stand now."""
    # The file's name becomes its catalog's, and DuckDB can't tell a catalog from a schema of the same name.
    target = Path(path)
    if target.name.partition(".")[0].lower() in (site.lower() for site in manifests.sites(home)):
        raise SpecError(f"DuckDB would confuse the file {target.name} with the site of that name; choose another")
    partial = target.with_name(f"views_{secrets.token_hex(4)}{PARTIAL}")
    try:
        connect(home, sites, str(partial)).close()
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _views(home: Home, site: str, manifest: Manifest) -> Iterator[tuple[str, Query]]:
    tables = manifest.table_names()
    for table in tables:
        history = sql.scan(home, site, manifest, [entry.tables[table] for entry in manifest.history(table)])
        if files := manifest.current(table):
            current = sql.scan(home, site, manifest, files)
        else:
            current = Query(f"SELECT * FROM ({history.sql}) LIMIT 0", history.columns)
        derived = {f"{table}_history": history, f"{table}_flat": _flat(current)}
        if table == MAIN_TABLE and manifest.key and set(manifest.key) <= set(history.columns):
            derived[f"{table}_changes"] = keyed_history.changes(history, manifest)
        yield table, current
        yield from ((view, query) for view, query in derived.items() if view not in tables)
    for table in (RUNS, PAGES):
        yield table, sql.scan(home, site, manifest, [entry.audit[table] for entry in manifest.runs])
    if files := [entry.audit[DOUBTS] for entry in manifest.runs if DOUBTS in entry.audit]:
        yield DOUBTS, sql.scan(home, site, manifest, files)
    else:
        cells = ", ".join(f"NULL::{type} AS {name(column)}" for column, type in DOUBT_COLUMNS.items())
        yield DOUBTS, Query(f"SELECT {cells} LIMIT 0", {**DOUBT_COLUMNS})


def _flat(query: Query) -> Query:
    """DeLa's table: a list adds a row for each of its items, and a record's lists multiply. No list loses a row."""
    for column, type in query.columns.items():
        if isinstance(type, dict):
            query = _spread(_unnested(query, [column]), column, type)
    while lists := [column for column, type in query.columns.items() if str(type).endswith("[]")]:
        query = _unnested(query, [column for column in lists if column in (lists[0], f"{lists[0]}_currency")])
    return query


def _unnested(query: Query, together: list[str]) -> Query:
    cells = (f"unnest(if(len({column}) > 0, {column}, [NULL])) AS {column}" for column in map(name, together))
    items = {column: str(query.columns[column]).removesuffix("[]") for column in together}
    return Query(f"SELECT * REPLACE ({', '.join(cells)}) FROM ({query.sql})", query.columns | items)


def _spread(query: Query, group: str, members: Mapping[str, str]) -> Query:
    cells: list[str] = []
    columns: Schema = {}
    for column, type in query.columns.items():
        if column != group:
            cells.append(name(column))
            columns[column] = type
            continue
        for member, inner in members.items():
            flat = f"{group}_{member}"
            while flat in query.columns:
                flat += "_item"
            cells.append(f"struct_extract({name(group)}, {sql.literal(member)}) AS {name(flat)}")
            columns[flat] = inner
    return Query(f"SELECT {', '.join(cells)} FROM ({query.sql})", columns)


def _all_sites(tables: Mapping[str, Schema]) -> str:
    """A column whose type differs between sites is text, since any conversion could be wrong for one of them."""
    types: dict[str, sql.Type | None] = {}
    for columns in tables.values():
        for column, type in columns.items():
            known = types.get(column, type)
            types[column] = known and sql.common_type(known, type)
    selects = []
    for site, columns in tables.items():
        cells = (f"{name(column)}::{sql.type_name(types[column] or 'VARCHAR')} AS {name(column)}" for column in columns)
        selects.append(f"SELECT {sql.literal(site)} AS _site, {', '.join(cells)} FROM {name(site)}.{MAIN_TABLE}")
    # A balanced tree of unions, since DuckDB limits how deep a query nests.
    while len(selects) > 1:
        selects = [f"({' UNION ALL BY NAME '.join(selects[at : at + 2])})" for at in range(0, len(selects), 2)]
    return f"SELECT * FROM ({selects[0]})"
