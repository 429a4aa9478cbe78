"""SQL over a site's files. Every name and path is quoted, since names come from pages."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from untemplate.engine.formats import StorageError
from untemplate.model.value_type import SUFFIXES
from untemplate.storage.home import Home
from untemplate.storage.manifest import DataFile, Manifest, Schema, folder

if TYPE_CHECKING:
    import pyarrow as pa
    from duckdb import DuckDBPyConnection

ROWS_AT_ONCE = 50_000
Type = str | dict[str, str]


@dataclass(frozen=True)
class Query:
    sql: str
    columns: Schema


def name(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def names(texts: Iterable[str]) -> str:
    return ", ".join(map(name, texts))


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def type_name(type: Type) -> str:
    if isinstance(type, str):
        return type
    return f"STRUCT({', '.join(f'{name(member)} {inner}' for member, inner in type.items())})[]"


def common_type(first: Type, second: Type) -> Type | None:
    """The type that holds both with no conversion, if there is one."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first | second if all(second.get(member, type) == type for member, type in first.items()) else None
    return first if first == second else None


def database(home: Home, path: str = ":memory:") -> DuckDBPyConnection:
    import duckdb

    db = duckdb.connect(path)
    if home.remote:
        db.register_filesystem(home.remote)
    return db


def batches(db: DuckDBPyConnection, query: str) -> Iterator[pa.RecordBatch | pa.Table]:
    """A query's rows, after an empty part that gives their types."""
    import duckdb

    reader = db.sql(query).to_arrow_reader(ROWS_AT_ONCE)
    assert reader is not None
    yield reader.schema.empty_table()
    try:
        yield from reader
    except OSError as error:  # Arrow passes DuckDB's errors on as its own
        raise duckdb.IOException(str(error)) from error


def is_readable(db: DuckDBPyConnection, query: Query) -> bool:
    import duckdb

    try:
        db.execute(f"{query.sql} LIMIT 1").fetchall()
    except duckdb.Error:
        return False
    return True


@contextmanager
def explaining(home: Home, site: str) -> Iterator[None]:
    import duckdb

    try:
        yield
    except duckdb.Error as error:
        raise unreadable(home, site, error) from error


def unreadable(home: Home, site: str, error: Exception) -> StorageError:
    cause = re.sub(r"^[\w ]+ Error: ", "", str(error).partition("\n")[0])
    return StorageError(
        f"a file of {site} in {home.address} can't be read ({cause}); restore it from a backup or, if it holds a "
        "run's rows, make them again with `untemplate replay SPEC RUN_ID`, where RUN_ID is the name of its folder"
    )


def parquet(home: Home, paths: Iterable[str], pattern: str = "") -> str:
    """Reads these files or, with a pattern, the files in these folders."""
    listed = ", ".join(literal(_unglobbed(home.locate(path)) + pattern) for path in paths)
    return f"read_parquet([{listed}], hive_partitioning = false)"


def scan(home: Home, site: str, manifest: Manifest, files: Sequence[DataFile]) -> Query:
    """The files' rows as one table, under the last file's names and types.

    Where the user has changed a column's type, earlier values are not converted: they stand in NAME_old.
    """
    columns: Schema = {}
    present = {learned: own for own, learned in _learned_names(manifest, files[-1]).items()}
    selects = []
    for _, group in groupby(reversed(files), lambda file: (file.schema, file.renamed)):
        alike = list(group)[::-1]
        schema = manifest.schemas[alike[0].schema]
        wanted = {own: present.get(learned) for own, learned in _learned_names(manifest, alike[0]).items()}
        source = parquet(home, [f"{folder(site)}/{file.path}" for file in alike])
        selects.append((source, schema, _place(schema, wanted, columns)))
    columns = dict(sorted(columns.items(), key=lambda column: column[0].startswith("_")))
    query = " UNION ALL ".join(
        f"SELECT {', '.join(_cell(column, type, places, schema) for column, type in columns.items())} FROM {source}"
        for source, schema, places in reversed(selects)
    )
    return Query(query, columns)


def _learned_names(manifest: Manifest, file: DataFile) -> dict[str, str]:
    renamed = {own + end: learned + end for end in (*SUFFIXES, "") for learned, own in file.renamed}
    return {own: renamed.get(own, own) for own in manifest.schemas[file.schema]}


def _place(schema: Schema, wanted: Mapping[str, str | None], columns: Schema) -> dict[str, str]:
    """Adds a file's columns to `columns`, and gives the file's own name for each. Those still present choose first."""
    places: dict[str, str] = {}
    for own in sorted(schema, key=lambda own: wanted[own] is None):
        column, type = wanted[own] or own, schema[own]
        while column in places or (common := common_type(columns.get(column, type), type)) is None:
            column += "_old"
        columns[column], places[column] = common, own
    return places


def _cell(column: str, type: Type, places: Mapping[str, str], schema: Schema) -> str:
    if column not in places:
        return f"NULL::{type_name(type)} AS {name(column)}"
    cast = "" if type_name(schema[places[column]]) == type_name(type) else f"::{type_name(type)}"
    return name(column) if places[column] == column and not cast else f"{name(places[column])}{cast} AS {name(column)}"


def _unglobbed(path: str) -> str:
    return re.sub(r"[*?\[]", r"[\g<0>]", path)
