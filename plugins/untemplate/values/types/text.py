"""Any text, as the page shows it."""

from __future__ import annotations

import pyarrow as pa

from untemplate.model.value_type import ValueType
from untemplate.values.column_type import ColumnType


class Text(ColumnType):
    def stored_as(self, type: ValueType) -> pa.DataType:
        return pa.string()

    def read(self, type: ValueType, text: str) -> str:
        return text


TYPE = Text()
