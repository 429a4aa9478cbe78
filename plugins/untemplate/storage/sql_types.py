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
    pa.time64("us"): "TIME",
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


def stored_type(type: pa.DataType, inner: bool = False) -> pa.DataType | None:
    """The type that a table has for such values, if it has any."""
    if pa.types.is_list(type) and not inner:
        if not pa.types.is_struct(type.value_type):
            item = stored_type(type.value_type, inner=True)
            return None if item is None else pa.list_(item)
        members = {member.name: stored_type(member.type, inner=True) for member in type.value_type}
        return None if None in members.values() or "" in members else pa.list_(pa.struct(members))
    if pa.types.is_integer(type):
        return pa.decimal128(38, 0) if type == pa.uint64() else pa.int64()
    if pa.types.is_floating(type):
        return pa.float64()
    if pa.types.is_timestamp(type):
        return INSTANT if type.tz else pa.timestamp("us")
    if pa.types.is_null(type) or pa.types.is_dictionary(type):
        return pa.string()
    return type if type in _SQL or pa.types.is_decimal(type) else None


def _sql_type(type: pa.DataType) -> str:
    if pa.types.is_map(type):
        return f"MAP({_sql_type(type.key_type)}, {_sql_type(type.item_type)})"
    if pa.types.is_list(type):
        return f"{_sql_type(type.value_type)}[]"
    if pa.types.is_decimal(type):
        return f"DECIMAL({type.precision},{type.scale})"
    return _SQL[type]
