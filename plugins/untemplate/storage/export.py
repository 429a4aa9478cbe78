"""Writes a query's rows as CSV, JSON Lines or one Parquet file."""

from __future__ import annotations

import csv
import io
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from decimal import Decimal
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal

import msgspec

from untemplate.engine.atomic_file import replacing
from untemplate.model.errors import SpecError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

Format = Literal["csv", "jsonl", "parquet"]

ROWS_AT_ONCE = 10_000
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?[0-9]+([.,][0-9]+)*")
_json = msgspec.json.Encoder(decimal_format="number", enc_hook=str)


def export(db: DuckDBPyConnection, query: str, target: Path | None, format: Format) -> int:
    """To a file, which appears only once it is whole, or else to standard output. Gives the number of rows."""
    found = db.sql(query)
    if found is None:
        raise SpecError("that statement gives no rows to export")
    rows = found.select("*")  # which makes doubled column names distinct
    with nullcontext(sys.stdout.buffer) if target is None else replacing(target) as file:
        if format == "parquet":
            return _write_parquet(rows, file)
        db.execute(query)
        parts = iter(lambda: db.fetchmany(ROWS_AT_ONCE), [])
        return (_write_csv if format == "csv" else _write_jsonl)(rows.columns, parts, file)


def csv_cell(value: Any) -> str:
    """A text that a spreadsheet would run as a formula gets a leading apostrophe. Lists and structs are JSON."""
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
    if isinstance(value, list | tuple | dict | bool):
        return _json.encode(value).decode()
    return "" if value is None else f"{value:f}" if isinstance(value, Decimal) else str(value)


def _write_csv(columns: list[str], parts: Iterator[list[Any]], file: IO[bytes]) -> int:
    def write(lines: list[Any]) -> int:
        text = io.StringIO()
        csv.writer(text).writerows(map(csv_cell, line) for line in lines)
        file.write(text.getvalue().encode())
        return len(lines)

    write([columns])
    return sum(map(write, parts))


def _write_jsonl(columns: list[str], parts: Iterator[list[Any]], file: IO[bytes]) -> int:
    count = 0
    for part in parts:
        file.write(_json.encode_lines(dict(zip(columns, row, strict=True)) for row in part))
        count += len(part)
    return count


def _write_parquet(rows: DuckDBPyRelation, file: IO[bytes]) -> int:
    import pyarrow.parquet as pq

    count, reader = 0, rows.to_arrow_reader(10 * ROWS_AT_ONCE)
    assert reader is not None
    with pq.ParquetWriter(file, reader.schema, compression="zstd") as parquet:
        for part in reader:
            parquet.write_batch(part)
            count += len(part)
    return count
