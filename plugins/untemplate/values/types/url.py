"""Web addresses."""

from __future__ import annotations

import re

import pyarrow as pa

from untemplate.model.value_type import ValueType
from untemplate.values.addresses import is_address
from untemplate.values.column_type import MIN_READ, ColumnType, Misread
from untemplate.values.sample import ColumnSample

_ABSOLUTE = re.compile(r"(?:https?|file)://\S+")


class Url(ColumnType):
    rank = 20

    def stored_as(self, type: ValueType) -> pa.DataType:
        return pa.string()

    def read(self, type: ValueType, text: str) -> str | None:
        return text if is_address(text) else None

    def is_likely(self, sample: ColumnSample) -> bool:
        return sample.attribute == "href" or all(map(_ABSOLUTE.fullmatch, sample.texts))

    def accepts(self, sample: ColumnSample, count: Misread) -> bool:
        return count.good >= MIN_READ * len(sample.texts)


TYPE = Url()
