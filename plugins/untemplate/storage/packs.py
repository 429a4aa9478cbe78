"""Compaction: the small files of consecutive old runs become one for each table, and their entries become one.

Packs are packed in turn, so a manifest and a query have a number of files that grows with the logarithm of the runs.
Like any change, it writes new files and commits a manifest. The files that it frees stay for their readers: see trash.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from itertools import groupby

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from untemplate.engine import formats
from untemplate.storage import ledger
from untemplate.storage import manifest as manifests
from untemplate.storage.audit import RUNS
from untemplate.storage.home import Home
from untemplate.storage.manifest import DataFile, Entry, Manifest
from untemplate.storage.warehouse import Writer

LOOSE_RUNS = 8  # the latest stay as they are, since retries, replays and the next run look at them
RUNS_A_PACK = 16
PACKS_A_PACK = 4
MAX_ROWS = 2_000_000  # files this large are no longer slow to read, and packing them would stall a run


def compact(home: Home, site: str, manifest: Manifest) -> None:
    """Packs what is due in the manifest that was just committed. If another commit comes first, a later run does it."""
    with Writer(home, site, f"data/pack-{secrets.token_hex(6)}", "") as writer:
        before = manifest.paths()
        while stretch := _due(manifest):
            members = [member for part in manifest.runs[stretch] for member in manifest.members(part)]
            manifest.runs[stretch] = [_packed(writer, members)]
        if manifest.paths() != before:
            writer.commit(manifest, before)


def add(writer: Writer, manifest: Manifest, new: Entry) -> None:
    """Adds a run, first taking out of their packs the runs that it replaces or comes between."""
    for pack in [part for part in manifest.runs if part.ledger]:
        if (pack.since or pack.as_of) <= new.as_of <= pack.as_of or manifest.holds(pack, new.id):
            _split(writer, manifest, pack, lambda run: run.id if _meets(run, new) else run.as_of < new.as_of)
    manifest.add(new)
    if (last := manifest.last_replacing()) and last.ledger:  # only its last rows stand
        standing = [run.id for run in manifest.members(last) if run.tables][-1]
        _split(writer, manifest, last, lambda run: run.id == standing)


def forget(writer: Writer, manifest: Manifest, ids: Collection[str]) -> None:
    """Drops these runs, with their rows."""
    parts = []
    for part in manifest.runs:
        left = [run for run in manifest.members(part) if run.id not in ids]
        parts += [part] if len(left) == part.count else [_packed(writer, left)] if left else []
    manifest.runs = parts


def _meets(run: Entry, new: Entry) -> bool:
    return run.id == new.id or run.as_of == new.as_of  # a replay has the time of the run that it repeats


def _split(writer: Writer, manifest: Manifest, pack: Entry, group: Callable[[Entry], Hashable]) -> None:
    at = manifest.runs.index(pack)
    manifest.runs[at : at + 1] = [_packed(writer, list(runs)) for _, runs in groupby(manifest.members(pack), group)]


def _due(manifest: Manifest) -> slice | None:
    """The oldest stretch of entries that should be one."""
    published = [at for at, part in enumerate(manifest.runs) if part.status == "ok"]
    old = manifest.runs[: max(0, min([len(manifest.runs) - LOOSE_RUNS, *published[-1:]]))]
    for start, end in _alike(old, manifest.last_replacing()):
        if end - start > 1 and end < len(old):  # no later run will join it
            return slice(start, end)
        for size, group in groupby(range(start, end), lambda at: _size(old[at])):
            if len(places := list(group)) >= (PACKS_A_PACK if size else RUNS_A_PACK):
                return slice(places[0], places[-1] + 1)
    return None


def _size(part: Entry) -> int:
    """0 for a run, 1 for a pack of runs, 2 for a pack of those, and so on."""
    size = int(part.count > 1)
    while part.count >= RUNS_A_PACK * PACKS_A_PACK**size:
        size += 1
    return size


def _alike(parts: Sequence[Entry], alone: Entry | None) -> Iterator[tuple[int, int]]:
    """The stretches whose files have the same columns and mode, and not too many rows."""
    start, rows = 0, 0
    traits: dict[str, object] = {}
    for at, part in enumerate(parts):
        own: dict[str, object] = {"": part.mode} if part.tables else {}
        own |= {name: (file.schema, file.renamed) for name, file in (part.audit | part.tables).items()}
        size = sum(part.rows.values())
        differs = any(traits.get(name, trait) != trait for name, trait in own.items())
        if at > start and (differs or rows + size > MAX_ROWS or part is alone or parts[at - 1] is alone):
            yield start, at
            start, rows, traits = at, 0, {}
        traits |= own
        rows += size
    yield start, len(parts)


def _packed(writer: Writer, runs: Sequence[Entry]) -> Entry:
    """One entry, with files of its own, for runs that are alike. A single run becomes a plain entry again."""

    def written(files_of: Callable[[Entry], dict[str, DataFile]]) -> dict[str, DataFile]:
        found = {}
        for name in dict.fromkeys(name for run in runs for name in files_of(run)):
            files = {run.id: files_of(run)[name] for run in runs if name in files_of(run)}
            path = writer.write(name, _rows(writer, files, "run_id" if name == RUNS else "_run_id")).path
            found[name] = msgspec.structs.replace(next(iter(files.values())), path=path)
        return found

    audit, tables = written(lambda run: run.audit), written(lambda run: run.tables)
    if len(runs) == 1:
        return msgspec.structs.replace(runs[0], audit=audit, tables=tables)
    rows = [
        {"id": run.id, "as_of": run.as_of, "tables": list(run.tables), "whole": run.whole, "entry": _record(run)}
        for run in runs
    ]
    path = writer.write("ledger", [ledger.table(rows)]).path
    return Entry(
        path,
        manifests.PACKED,
        runs[-1].as_of,
        audit,
        tables,
        next((run.mode for run in runs if run.tables), "replace"),
        wrapper_version=max(run.wrapper_version or 0 for run in runs) or None,
        rows={name: sum(run.rows.get(name, 0) for run in runs) for name in tables},
        ledger=path,
        count=len(runs),
        since=runs[0].as_of,
    )


def _record(run: Entry) -> str:
    """Its files are the pack's, so only their names are kept."""
    nowhere = DataFile("", 0)
    names = {"audit": dict.fromkeys(run.audit, nowhere), "tables": dict.fromkeys(run.tables, nowhere)}
    return msgspec.json.encode(msgspec.structs.replace(run, **names)).decode()


def _rows(writer: Writer, files: dict[str, DataFile], id_column: str) -> Iterator[pa.RecordBatch | pa.Table]:
    """These runs' rows, in order, from files that may hold other runs' too."""
    import pyarrow.compute as pc  # slow to import, and few runs pack

    wanted = pa.array(list(files))
    for path in dict.fromkeys(f"{manifests.folder(writer.site)}/{file.path}" for file in files.values()):
        try:
            with writer.home.open(path) as file:
                parquet = pq.ParquetFile(file)
                yield parquet.schema_arrow.empty_table()
                for part in parquet.iter_batches(use_threads=False):
                    yield part.filter(pc.is_in(part[id_column], wanted))
        except (FileNotFoundError, pa.ArrowInvalid) as error:
            raise formats.damaged(writer.home.locate(path), error) from error
