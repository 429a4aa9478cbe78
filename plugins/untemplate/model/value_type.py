"""A column's type, with the formats that were decided for it."""

from __future__ import annotations

from typing import Literal, TypeAlias

from untemplate.model.template import Stored

TypeName: TypeAlias = Literal[
    "text", "integer", "decimal", "money", "percent", "date", "timestamp", "boolean", "url", "image"
]


class ValueType(Stored, frozen=True):
    name: TypeName = "text"
