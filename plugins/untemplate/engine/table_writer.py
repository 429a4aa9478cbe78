"""Gathers pages' rows as one Arrow stream, typed, and with the system columns that say where each came from."""

from __future__ import annotations

import io
import json
from typing import Any

import pyarrow as pa

from untemplate.engine.typed_rows import INSTANT, TEXT_MAP, Converter
from untemplate.model.page import Page
from untemplate.model.records import Row
from untemplate.model.wrapper import Table

ROWS_AT_ONCE = 5000  # rows wait as Python objects until there are this many
OWN_COLUMNS = ("_url", "_page", "_position", "_fetched_at", "_unparsed", "_run_id", "_wrapper_version")


class TableWriter:
    """`meta` has the types of the system columns that a fetcher gave."""

    def __init__(self, table: Table, meta: dict[str, pa.DataType]) -> None:
        self.converter = Converter(table)
        self.count = 0
        self._types = {"_url": pa.string(), "_page": pa.int32(), "_fetched_at": INSTANT, **meta}
        self._meta = meta
        self._rows: list[Row] = []
        self._origins: list[tuple[Any, ...]] = []
        self._positions: list[int] = []
        self._buffer = io.BytesIO()
        self._stream: Any = None

    def add(self, number: int, page: Page, rows: list[Row]) -> None:
        meta = (_meta_cell(page.meta.get(key), type) for key, type in self._meta.items())
        self._rows += self.converter.on_page(rows, page)
        self._origins += [(page.url, number, page.fetched_at, *meta)] * len(rows)
        self._positions += range(1, len(rows) + 1)
        self.count += len(rows)
        if len(self._rows) >= ROWS_AT_ONCE:
            self._flush()

    def finish(self) -> bytes:
        if self._rows or self._stream is None:
            self._flush()
        self._stream.close()
        return self._buffer.getvalue()

    def _flush(self) -> None:
        arrays = self.converter.convert(self._rows)
        system = {"_unparsed": arrays.pop("_unparsed"), "_position": pa.array(self._positions, pa.int32())}
        for place, (name, type) in enumerate(self._types.items()):
            system[name] = pa.array([origin[place] for origin in self._origins], type)
        order = [name for name in (*OWN_COLUMNS, *self._meta) if name in system]
        part = pa.RecordBatch.from_pydict(arrays | {name: system[name] for name in order})
        self._stream = self._stream or pa.ipc.new_stream(self._buffer, part.schema)
        self._stream.write_batch(part)
        self._rows, self._origins, self._positions = [], [], []


def _meta_cell(value: Any, type: pa.DataType) -> Any:
    if isinstance(value, dict) and type == TEXT_MAP:
        return [(key, _meta_cell(inner, pa.string())) for key, inner in value.items()]
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
