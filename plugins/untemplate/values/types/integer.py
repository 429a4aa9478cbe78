"""Whole numbers."""

from __future__ import annotations

import pyarrow as pa

from untemplate.model.value_type import ValueType
from untemplate.values.column_type import Misread
from untemplate.values.sample import ColumnSample
from untemplate.values.types.decimal import Fractional

MAX_INTEGER = 2**63 - 1
SAFE_DIGITS = 18


class Integer(Fractional):
    rank = 70
    whole = True

    def stored_as(self, type: ValueType) -> pa.DataType:
        return pa.int64()

    def read(self, type: ValueType, text: str) -> int | None:
        if text.isdecimal() and text.isascii() and text[0] != "0" and len(text) <= SAFE_DIGITS:
            return int(text)
        value = self.number(type, text)
        return int(value) if value is not None and abs(value) <= MAX_INTEGER and value == int(value) else None

    def is_likely(self, sample: ColumnSample) -> bool:
        return not self.has_fractions(sample) and super().is_likely(sample)

    def accepts(self, sample: ColumnSample, count: Misread) -> bool:
        """Not "5.0" and "4.0": the next may be "4.5"."""
        if not super().accepts(sample, count) or all(map(str.isdecimal, sample.texts)):
            return super().accepts(sample, count)
        type = self.fit(ValueType("integer"), sample)
        return not any(type.decimal_mark and type.decimal_mark in self.in_full(type, text) for text in sample.texts)


TYPE = Integer()
