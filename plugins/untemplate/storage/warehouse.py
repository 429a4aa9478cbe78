"""Writes a run's Parquet files. No reader knows of them before the commit, and those left out of it are removed."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import IO, NamedTuple, Self
from urllib.parse import quote

import pyarrow as pa
import pyarrow.parquet as pq

from untemplate.model.errors import RunError, UntemplateError
from untemplate.storage import keyed_history, sql, trash
from untemplate.storage import manifest as manifests
from untemplate.storage.home import Home
from untemplate.storage.manifest import Manifest, Schema
from untemplate.storage.sql_types import sql_schema

ROW_GROUP_BYTES = 16_000_000  # held in memory at once, and large enough to scan and compress well
OF_THE_RUN = ("_run_id", "_fetched_at", "_wrapper_version", "_unparsed")


class Written(NamedTuple):
    path: str
    schema: Schema
    rows: int


class Writer:
    def __init__(self, home: Home, site: str, folder: str, token: str) -> None:
        self.home, self.site, self.folder, self.token = home, site, folder, token
        self._paths: list[str] = []
        self._committed: Manifest | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if not self._paths:
            return
        with suppress(OSError, UntemplateError):
            # An interrupted commit may have gone through, which only the stored manifest can tell.
            published = self._committed or manifests.load(self.home, self.site)
            for path in set(self._paths) - published.paths():
                self.home.remove(f"{manifests.folder(self.site)}/{path}")

    def write(self, table: str, parts: Iterable[pa.RecordBatch | pa.Table]) -> Written:
        """There must be a part, even if it has no rows."""
        stem = quote(table, safe="").replace("%", "")[:80].lstrip("._")  # Spark passes over names that begin with "_"
        path = f"{self.folder}/{stem}-{self.token}{len(self._paths)}.parquet"
        self._paths.append(path)
        with self.home.writing(f"{manifests.folder(self.site)}/{path}") as file:
            schema, rows = write_parquet(file, parts)
        return Written(path, sql_schema(schema), rows)

    def key_warnings(self, written: Written, key: Sequence[str], place: str = "publish.key") -> list[str]:
        if not key:
            return []
        if unknown := [column for column in key if column not in written.schema or column in OF_THE_RUN]:
            columns = ", ".join(column for column in written.schema if not column.startswith("_"))
            raise RunError(f"{place}: no column {unknown[0]!r} can identify a record; choose from {columns}, _url")
        alone = Manifest()
        with sql.database(self.home) as db:
            return keyed_history.key_warnings(
                db, sql.scan(self.home, self.site, alone, [alone.file(*written[:2])]), key
            )

    def commit(self, manifest: Manifest, before: Collection[str] = ()) -> bool:
        """`before` has the paths that the manifest named when it was loaded. Those now freed go to the trash."""
        freed = set(before) - manifest.paths()
        note = freed and trash.put(self.home, self.site, freed)
        if manifests.commit(self.home, self.site, manifest):
            self._committed = manifest
        elif note:
            self.home.remove(note)
        return self._committed is not None


def write_parquet(
    file: IO[bytes], parts: Iterable[pa.RecordBatch | pa.Table], metadata: Mapping[bytes, bytes] | None = None
) -> tuple[pa.Schema, int]:
    """Gives the first part's schema, and the number of rows."""
    parts = iter(parts)
    first = next(parts)
    with pq.ParquetWriter(file, first.schema, compression="zstd", store_schema=False) as parquet:
        waiting, size, rows = [], 0, 0
        for part in chain([first], parts):
            waiting.append(pa.table(part))
            size += part.get_total_buffer_size()
            rows += len(part)
            if size > ROW_GROUP_BYTES:
                parquet.write_table(pa.concat_tables(waiting))
                waiting, size = [], 0
        if waiting:
            parquet.write_table(pa.concat_tables(waiting))
        if metadata:
            parquet.add_key_value_metadata(metadata)
    return first.schema, rows
