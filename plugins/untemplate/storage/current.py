"""`current/TABLE/*.parquet`: each table's rows at a path that never changes, for engines that read no manifest.

A normal run changes one file of a table, in one step. It replaces the only one or, under `append`, the last.
"""

from __future__ import annotations

import re
import shutil
from contextlib import suppress

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from untemplate.storage import manifest as manifests
from untemplate.storage import sql, views
from untemplate.storage.home import Home
from untemplate.storage.manifest import Manifest, Mark
from untemplate.storage.warehouse import write_parquet

FULL_BYTES = 4_000_000  # the last file is written again by each run that appends, until it is this large
MARK = b"untemplate"  # in a file's metadata: how far the table had come
_PART = re.compile(r"[0-9]{6}\.parquet")


def refresh(home: Home, site: str) -> None:
    """Safe to repeat. If another run commits meanwhile, either may have written last, so all is written again."""
    anew, number = False, None
    while (manifest := manifests.load(home, site)).number != number:
        for table in manifest.table_names():
            _refresh(home, site, manifest, table, anew)
        anew, number = True, manifest.number


def _refresh(home: Home, site: str, manifest: Manifest, table: str, anew: bool) -> None:
    folder = manifests.current_folder(site, table)
    parts = [f"{folder}/{name}" for name in home.names(folder) if _PART.fullmatch(name)]
    mark, files = manifest.mark(), manifest.current(table)
    is_whole = bool(parts) and parts[-1] == _part(folder, len(parts) - 1)
    if mark and is_whole and not anew and _extended(home, site, manifest, table, parts):
        return
    for path in reversed(parts):  # in this order, a reader sees the table as it once was, and no row twice
        if path != _part(folder, 0):
            home.remove(path)
    if len(files) == 1 and not mark:
        with home.open(f"{manifests.folder(site)}/{files[0].path}") as source, home.writing(_part(folder, 0)) as copy:
            shutil.copyfileobj(source, copy)
    else:
        _write(home, site, _part(folder, 0), views.current(home, site, manifest, table).sql, mark)


def _extended(home: Home, site: str, manifest: Manifest, table: str, parts: list[str]) -> bool:
    """Adds the rows that the files lack, if that is all that has happened to the table."""
    reached, size = None, 0
    with suppress(FileNotFoundError, pa.ArrowInvalid, KeyError), home.open(parts[-1]) as file:
        reached = msgspec.json.decode((pq.read_metadata(file).metadata or {})[MARK], type=Mark)
        size = file.seek(0, 2)
    files = manifest.added_since(reached, table)
    if files:
        query = views.added(home, site, manifest, table, files).sql
        if size < FULL_BYTES:
            query = f"FROM {sql.parquet(home, [parts[-1]])} UNION ALL BY NAME {query}"
        target = parts[-1] if size < FULL_BYTES else _part(parts[-1].rpartition("/")[0], len(parts))
        _write(home, site, target, query, manifest.mark())
    return files is not None


def _write(home: Home, site: str, path: str, query: str, mark: Mark | None) -> None:
    # The database closes first, since Windows can't replace a file that is open.
    with home.writing(path) as file, sql.database(home) as db, sql.explaining(home, site):
        db.execute("SET TimeZone = 'UTC'")
        write_parquet(file, sql.batches(db, query), {MARK: msgspec.json.encode(mark)} if mark else None)


def _part(folder: str, number: int) -> str:
    return f"{folder}/{number:06}.parquet"
