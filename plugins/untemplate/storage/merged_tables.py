"""Keeps each table's one file under `merge`. On a normal day it reads only the last merge and the new run."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from untemplate.storage import keyed_history, sql
from untemplate.storage.manifest import DataFile, Entry, Manifest
from untemplate.storage.sql import Query
from untemplate.storage.warehouse import Writer

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def merge(writer: Writer, manifest: Manifest, following: Entry | None) -> None:
    """`following` is the new run, if it comes after all that the last merge had, with the same key and rules."""
    import duckdb

    merged, sightings = manifest.merged, manifest.sightings
    manifest.merged, manifest.sightings = {}, {}
    with sql.database(writer.home) as db:
        db.execute("SET TimeZone = 'UTC'")
        for name in filter(manifest.standing, manifest.table_names()):
            table = _Table(writer, db, manifest, name)
            if following and name in sightings and table.keeps_its_columns(following):
                with suppress(duckdb.Error):  # a file of the last merge is damaged, and history can stand in
                    table.extend(following, merged[name], sightings[name])
            if name not in manifest.merged:
                with sql.explaining(writer.home, writer.site):
                    table.rebuild([known[name] for known in (merged, sightings) if name in known])


class _Table:
    def __init__(self, writer: Writer, db: DuckDBPyConnection, manifest: Manifest, name: str) -> None:
        self.writer, self.db, self.manifest, self.name = writer, db, manifest, name
        self.files = [entry.tables[name] for entry in manifest.history(name)]
        self.key = keyed_history.key_of(name, manifest, manifest.schemas[self.files[-1].schema])

    def keeps_its_columns(self, run: Entry) -> bool:
        return self.name not in run.tables or len({(file.schema, file.renamed) for file in self.files[-2:]}) == 1

    def extend(self, run: Entry, merged: DataFile, sightings: DataFile) -> None:
        if self.name in run.tables:
            new = self._scan(run.tables[self.name])
            sightings = self._write("seen", keyed_history.sightings(new, [self._scan(sightings)], self.key))
            whole = self.name in run.whole
            query = keyed_history.extended(
                new, self._scan(merged), self._scan(sightings), self.key, whole, self.manifest.retires
            )
            merged = self._write("merged", query)
        self.manifest.merged[self.name], self.manifest.sightings[self.name] = merged, sightings

    def rebuild(self, earlier: list[DataFile]) -> None:
        """From history, so that the order in which runs commit doesn't matter. `earlier` remembers pruned runs."""
        home, site = self.writer.home, self.writer.site
        history = self._scan(*self.files)
        remembered = [query for query in map(self._scan, earlier) if sql.is_readable(self.db, query)]
        sightings = self._write("seen", keyed_history.sightings(history, remembered, self.key))
        runs = keyed_history.runs(home, site, self.manifest.standing(self.name), self.name)
        query = keyed_history.merged(history, runs, self._scan(sightings), self.key, self.manifest.retires)
        self.manifest.merged[self.name], self.manifest.sightings[self.name] = self._write("merged", query), sightings

    def _scan(self, *files: DataFile) -> Query:
        return sql.scan(self.writer.home, self.writer.site, self.manifest, files)

    def _write(self, kind: str, query: Query) -> DataFile:
        written = self.writer.write(f"{self.name}-{kind}", sql.batches(self.db, query.sql))
        return self.manifest.file(written.path, written.schema, self.files[-1].renamed)
