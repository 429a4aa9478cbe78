"""A pack's ledger: a Parquet file with a row for each of its runs, which the manifest no longer lists one by one."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from untemplate.engine import formats
from untemplate.storage.home import Home

if TYPE_CHECKING:
    import pyarrow as pa


def table(rows: list[dict[str, Any]]) -> pa.Table:
    """`entry` has all of a run's record, as JSON. The other columns repeat what queries need of it."""
    import pyarrow as pa

    names = pa.list_(pa.string())
    types = {"id": pa.string(), "as_of": pa.timestamp("us", "UTC"), "tables": names, "whole": names}
    schema = pa.schema({"place": pa.int32(), **types, "entry": pa.string()})
    return pa.Table.from_pylist([{"place": place, **row} for place, row in enumerate(rows)], schema)


def column(home: Home, path: str, name: str) -> list[str]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with home.open(path) as file:
            values: list[str] = pq.ParquetFile(file).read([name], use_threads=False)[name].to_pylist()
    except (FileNotFoundError, pa.ArrowInvalid) as error:
        raise formats.damaged(home.locate(path), error) from error
    return values


@lru_cache(maxsize=64)
def ids(home: Home, path: str) -> frozenset[str]:
    """Each step asks whether its run is published, and a ledger never changes."""
    return frozenset(column(home, path, "id"))
