"""Shapes a round's typed rows as its spec's `transform` says. Page text only ever passes through as data."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import pyarrow as pa

from untemplate.model.errors import RunError
from untemplate.model.wrapper import MAIN_TABLE
from untemplate.pipeline import batches
from untemplate.pipeline.state import State
from untemplate.spec import expressions, rounds
from untemplate.spec.base import Key
from untemplate.spec.transform import Transform
from untemplate.storage.sql_types import stored_type

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def kept(state: State, round: str) -> Iterator[pa.RecordBatch]:
    """A judged round's own table, as it will be published."""
    wrapper = state.wrapper(round, "judge")
    assert wrapper is not None  # a round with rows has one
    return shaped(state, round, round, wrapper.version)


def shaped(state: State, round: str, table: str, version: int) -> Iterator[pa.RecordBatch]:
    """One of a judged round's tables. A page's further regions have no `transform`."""
    parts = (
        part.append_column("_run_id", pa.repeat(state.id, len(part))).append_column(
            "_wrapper_version", pa.repeat(pa.scalar(version, pa.int32()), len(part))
        )
        for part in batches.staged(state, round, table)
    )
    transform = getattr(rounds.table_spec(state.spec, round), "transform", None)
    if table != round or transform is None or transform == Transform():
        return parts
    return transformed(parts, transform, "transform" if round == MAIN_TABLE else f"{round}: transform")


def transformed(parts: Iterable[pa.RecordBatch], transform: Transform, place: str) -> Iterator[pa.RecordBatch]:
    with expressions.closed_database() as db:
        steps = _steps(db, transform)
        for part in parts:
            for key, expression, needed in steps:
                try:
                    values = _evaluated(db, part, expression, needed)
                    part = _filtered(part, values) if key == ("where",) else _with(part, str(key[1]), values)
                except RunError as error:
                    raise RunError(f"{'.'.join(map(str, (place, *key)))}: {error}") from error
            yield part


def _steps(db: DuckDBPyConnection, transform: Transform) -> list[tuple[Key, str, list[str]]]:
    """`where` comes as soon as its columns are there, so that it spares later expressions the rows that it drops."""
    steps = [(key, text, expressions.columns_in(db, text)) for key, text in expressions.keyed(transform)]
    if transform.where is not None:
        where = steps.pop()
        needed = {name.lower() for name in where[2]}
        steps.insert(max((at + 1 for at, name in enumerate(transform.add) if name in needed), default=0), where)
    return steps


def _evaluated(db: DuckDBPyConnection, part: pa.RecordBatch, expression: str, needed: list[str]) -> pa.Array:
    import duckdb

    for name in needed:
        if name.lower() not in part.schema.names:
            raise RunError(expressions.no_column(name, part.schema.names))
    try:
        found = db.from_arrow(pa.table(part)).select(f"({expression}\n) AS value").to_arrow_table()
    except (duckdb.ConversionException, duckdb.InvalidInputException, duckdb.OutOfRangeException) as error:
        raise RunError(f"{expressions.cause(error)}; TRY(...) around it gives null for such rows") from error
    except duckdb.Error as error:
        raise RunError(expressions.cause(error)) from error
    return found.column(0).combine_chunks()


def _filtered(part: pa.RecordBatch, wanted: pa.Array) -> pa.RecordBatch:
    if not pa.types.is_boolean(wanted.type):
        raise RunError("must be true or false for each row, as `price > 0` and `title IS NOT NULL` are")
    return part.filter(wanted)


def _with(part: pa.RecordBatch, name: str, values: pa.Array) -> pa.RecordBatch:
    type = stored_type(values.type)
    if type is None:
        raise RunError(f"a table can't hold its values ({values.type}); cast them, as with `::VARCHAR`")
    names = part.schema.names
    if name in names:
        return part.set_column(names.index(name), name, values.cast(type))
    return part.add_column(sum(not each.startswith("_") for each in names), name, values.cast(type))
