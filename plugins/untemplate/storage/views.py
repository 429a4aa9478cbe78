"""The views over the published files. They name the files of one manifest, so a later publish never disturbs them."""

from __future__ import annotations

import logging
import os
import secrets
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from untemplate.engine.atomic_file import PARTIAL
from untemplate.engine.formats import StorageError
from untemplate.model.errors import SpecError
from untemplate.model.value_type import SUFFIXES
from untemplate.model.wrapper import MAIN_TABLE
from untemplate.storage import keyed_history, sql
from untemplate.storage import manifest as manifests
from untemplate.storage.audit import DOUBT_COLUMNS, DOUBTS, PAGES, RUNS
from untemplate.storage.home import Home
from untemplate.storage.manifest import DataFile, Manifest, Schema
from untemplate.storage.sql import Query, name

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

ALL_SITES = "all_records"
_USUAL_VIEWS = (*(MAIN_TABLE + end for end in ("", "_flat", "_history", "_changes")), RUNS, PAGES, DOUBTS)

log = logging.getLogger("untemplate")


def connect(
    home: Home, sites: Collection[str] | None = None, path: str = ":memory:", lasting: bool = False
) -> DuckDBPyConnection:
    """A view that a damaged file keeps from being made says so when it is queried, and costs no other view."""
    import duckdb

    db = sql.database(home, path)
    try:
        for site, view, statement in _statements(home, sites, lasting):
            try:
                db.execute(statement)
            except duckdb.Error as error:
                failure = sql.unreadable(home, site, error)
                log.warning("%s.%s: %s", site, view, failure)
                db.execute(_failing(site, view, str(failure)))
    except BaseException:
        db.close()
        raise
    return db


def script(home: Home, sites: Collection[str] | None = None, lasting: bool = False) -> str:
    """The SQL that creates the views, for any DuckDB. If `lasting`, the tables' own views follow later runs."""
    return "".join(f"{statement};\n" for _, _, statement in _statements(home, sites, lasting))


def _statements(home: Home, sites: Collection[str] | None, lasting: bool) -> Iterator[tuple[str, str, str]]:
    known = manifests.sites(home) if sites is None else [sites] if isinstance(sites, str) else sites
    main_tables: dict[str, Schema] = {}
    failure = None
    for site in known:
        yield site, "", f"CREATE SCHEMA IF NOT EXISTS {name(site)}"
        try:
            manifest = manifests.require(home, site)
        except StorageError as error:
            if sites is not None or len(known) == 1:
                raise
            log.warning("%s", failure := error)
            yield from ((site, view, _failing(site, view, str(error))) for view in _USUAL_VIEWS)
            continue
        for view, query in of_site(home, site, manifest, lasting).items():
            yield site, view, f"CREATE OR REPLACE VIEW {name(site)}.{name(view)} AS {query.sql}"
            if view == MAIN_TABLE:
                main_tables[site] = query.columns
    if failure:  # to leave a site out would give wrong totals in silence
        yield "main", ALL_SITES, _failing("main", ALL_SITES, str(failure))
    elif main_tables:
        yield "main", ALL_SITES, f"CREATE OR REPLACE VIEW main.{ALL_SITES} AS {_all_sites(main_tables)}"


def _failing(site: str, view: str, reason: str) -> str:
    """DuckDB makes no view that fails, so its macro fails only afterwards: before any column's name is looked up."""
    macro = f"{name(site)}.{name(f'_unreadable_{view}')}"
    return (
        f"CREATE OR REPLACE MACRO {macro}(reason) AS TABLE SELECT NULL AS unreadable; "
        f"CREATE OR REPLACE VIEW {name(site)}.{name(view)} AS FROM {macro}({sql.literal(reason)}); "
        f"CREATE OR REPLACE MACRO {macro}(reason) AS TABLE FROM query(error(reason))"
    )


def write_database(home: Home, path: str | os.PathLike[str], sites: Collection[str] | None = None) -> None:
    """A DuckDB file with the views and no rows, for a BI tool."""
    # The file's name becomes its catalog's, and DuckDB can't tell a catalog from a schema of the same name.
    target = Path(path)
    if target.name.partition(".")[0].lower() in (site.lower() for site in manifests.sites(home)):
        raise SpecError(f"DuckDB would confuse the file {target.name} with the site of that name; choose another")
    partial = target.with_name(f"views_{secrets.token_hex(4)}{PARTIAL}")
    try:
        connect(home, sites, str(partial), lasting=True).close()
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def of_site(home: Home, site: str, manifest: Manifest, lasting: bool = False) -> dict[str, Query]:
    tables = manifest.table_names()
    found: dict[str, Query] = {}
    for table in tables:
        history, rows = _history(home, site, manifest, table), current(home, site, manifest, table)
        if lasting and home.names(folder := manifests.current_folder(site, table)):
            rows = Query(f"SELECT * FROM {sql.parquet(home, [folder], '/*.parquet')}", rows.columns)
        derived = {f"{table}_history": history, f"{table}_flat": _flat(rows)}
        if (key := manifest.key_of(table)) and set(key) <= set(history.columns):
            runs = keyed_history.runs(home, site, manifest.history(table), table)
            derived[f"{table}_changes"] = keyed_history.changes(history, runs, key)
        found |= {table: rows} | {view: query for view, query in derived.items() if view not in tables}
    for table in (RUNS, PAGES, DOUBTS):
        if files := [entry.audit[table] for entry in manifest.runs if table in entry.audit]:
            found[table] = sql.scan(home, site, manifest, files)
    cells = ", ".join(f"NULL::{type} AS {name(column)}" for column, type in DOUBT_COLUMNS.items())
    found.setdefault(DOUBTS, Query(f"SELECT {cells} LIMIT 0", {**DOUBT_COLUMNS}))
    return found


def current(home: Home, site: str, manifest: Manifest, table: str) -> Query:
    if files := manifest.current(table):
        return sql.scan(home, site, manifest, files)
    history = _history(home, site, manifest, table)
    return Query(f"SELECT * FROM ({history.sql}) LIMIT 0", history.columns)


def added(home: Home, site: str, manifest: Manifest, table: str, files: Sequence[DataFile]) -> Query:
    """The rows of a table's last files, with all of its columns."""
    rows, columns = sql.scan(home, site, manifest, files), current(home, site, manifest, table).columns
    cells = (
        f"{name(column) if column in rows.columns else 'NULL'}::{sql.type_name(type)} AS {name(column)}"
        for column, type in columns.items()
    )
    return Query(f"SELECT {', '.join(cells)} FROM ({rows.sql})", columns)


def _history(home: Home, site: str, manifest: Manifest, table: str) -> Query:
    return sql.scan(home, site, manifest, [entry.tables[table] for entry in manifest.history(table)])


def _flat(query: Query) -> Query:
    """DeLa's table: a list adds a row for each of its items, and a record's lists multiply. No list loses a row."""
    for column, type in query.columns.items():
        if isinstance(type, dict):
            query = _spread(_unnested(query, [column]), column, type)
    while lists := [column for column, type in query.columns.items() if str(type).endswith("[]")]:
        query = _unnested(query, [lists[0] + end for end in ("", *SUFFIXES) if lists[0] + end in lists])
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
