"""A column's `default`. It stands only where a record shows no value: never for one that is in doubt or unreadable."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import time

import pyarrow as pa

from untemplate.model.doubt import Doubt
from untemplate.model.records import Row, texts
from untemplate.model.value_type import ValueType
from untemplate.model.wrapper import Column, Layout, Table
from untemplate.values.column_type import type_named

NOT_SHOWN = "not_shown"  # in a row, beside its columns' ids: those that take their default


def default_of(type: ValueType) -> pa.Scalar:
    """Raises `ValueError` unless it is written as the column stores it."""
    assert type.default is not None
    stored = type_named(type.name).stored_as(type)
    return pa.scalar(time.fromisoformat(type.default) if pa.types.is_time(stored) else type.default).cast(stored)


def marked(table: Table, layout: Layout, rows: list[Row], doubts: Sequence[Doubt]) -> list[Row]:
    """A column that the layout has no place for is lost, which is not the same as left out."""
    if not (columns := [column for column in _defaulted(table) if column.id in layout.sources]):
        return rows
    doubted = {(doubt.position, doubt.column) for doubt in doubts}
    return [
        {**row, NOT_SHOWN: [it.id for it in columns if not texts(row.get(it.id)) and (at, it.name) not in doubted]}
        for at, row in enumerate(rows, 1)
    ]


def with_defaults(table: Table, rows: Sequence[Row], arrays: dict[str, pa.Array]) -> dict[str, pa.Array]:
    for column in _defaulted(table):
        import pyarrow.compute as pc

        is_absent = pa.array([column.id in (row.get(NOT_SHOWN) or ()) for row in rows], pa.bool_())
        arrays = arrays | {column.name: pc.if_else(is_absent, default_of(column.type), arrays[column.name])}
    return arrays


def _defaulted(table: Table) -> list[Column]:
    return [column for column in table.columns if column.type.default is not None]
