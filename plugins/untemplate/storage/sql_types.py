"""The SQL names of Arrow's types, as manifests record them."""

from __future__ import annotations

import pyarrow as pa

from untemplate.engine.typed_rows import INSTANT
from untemplate.storage.manifest import Schema

_SQL = {
    pa.string(): "VARCHAR",
    pa.int32(): "INTEGER",
    pa.int64(): "BIGINT",
    pa.float64(): "DOUBLE",
    pa.date32(): "DATE",
    pa.timestamp("us"): "TIMESTAMP",
    INSTANT: "TIMESTAMPTZ",
    pa.bool_(): "BOOLEAN",
}


def sql_schema(schema: pa.Schema) -> Schema:
    return {
        field.name: {member.name: _sql_type(member.type) for member in field.type.value_type}
        if pa.types.is_list(field.type) and pa.types.is_struct(field.type.value_type)
        else _sql_type(field.type)
        for field in schema
    }


def _sql_type(type: pa.DataType) -> str:
    if pa.types.is_map(type):
        return f"MAP({_sql_type(type.key_type)}, {_sql_type(type.item_type)})"
    if pa.types.is_list(type):
        return f"{_sql_type(type.value_type)}[]"
    if pa.types.is_decimal(type):
        return f"DECIMAL({type.precision},{type.scale})"
    return _SQL[type]
