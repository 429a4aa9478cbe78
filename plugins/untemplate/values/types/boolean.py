"""Yes and no."""

from __future__ import annotations

import pyarrow as pa
from msgspec.structs import replace

from untemplate.model.value_type import ValueType
from untemplate.values.column_type import ColumnType, Misread
from untemplate.values.sample import ColumnSample

MAX_SPELLINGS = 6

TRUTHS = dict.fromkeys(["true", "yes", "y", "ja", "oui", "sí", "sì", "sim", "tak", "да", "是", "✓", "✔", "✅"], True)
TRUTHS |= dict.fromkeys(["false", "no", "n", "nein", "nee", "non", "não", "nie", "нет", "否", "✗", "✘", "❌"], False)
_LOOSE_TRUTHS = TRUTHS | {"1": True, "on": True, "t": True, "0": False, "off": False, "f": False}


class Boolean(ColumnType):
    rank = 30

    def stored_as(self, type: ValueType) -> pa.DataType:
        return pa.bool_()

    def read(self, type: ValueType, text: str) -> bool | None:
        return (_LOOSE_TRUTHS if type.loose else TRUTHS).get(text.strip().rstrip(".\ufe0f").lower())

    def is_likely(self, sample: ColumnSample) -> bool:
        first, *others = sample.texts
        return len(others) < MAX_SPELLINGS and (bool(others) or first.lower() in ("true", "false", "yes", "no"))

    def fit(self, type: ValueType, sample: ColumnSample) -> ValueType:
        return replace(type, loose=sample.declared)

    def accepts(self, sample: ColumnSample, count: Misread) -> bool:
        return not count.words + count.figures


TYPE = Boolean()
