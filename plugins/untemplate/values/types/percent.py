"""Shares in percent: "15%" is 15."""

from __future__ import annotations

import pyarrow as pa

from untemplate.model.value_type import ValueType
from untemplate.values.column_type import ColumnType, Misread
from untemplate.values.ranges import Range
from untemplate.values.sample import ColumnSample
from untemplate.values.types.decimal import Fractional


class Percent(Fractional):
    rank = 40
    percent = True

    def stored_as(self, type: ValueType) -> pa.DataType:
        return pa.float64()

    def read(self, type: ValueType, text: str) -> float | None:
        value = None if type.unit == "%" and "%" not in text else self.number(type, text)
        return None if value is None else float(value)

    def read_ends(self, type: ValueType, low: str, high: str) -> Range | None:
        return super().read_ends(type, low if "%" in low else f"{low}%", high)

    def is_likely(self, sample: ColumnSample) -> bool:
        trial = ValueType(brackets="minus", arrows=True)
        marked = [text for text in sample.glance if "%" in text or "％" in text]
        return bool(sample.found(lambda text: self._find(trial, text), marked))

    def accepts(self, sample: ColumnSample, count: Misread) -> bool:
        return ColumnType.accepts(self, sample, count)


TYPE = Percent()
