"""The manifest: all that a site has published. Creating the next numbered one, only if it is absent, is the commit."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime

import msgspec

from untemplate.engine import formats
from untemplate.model.errors import SpecError
from untemplate.storage.home import Home

ROOT = "warehouse"
KEPT_MANIFESTS = 20  # only the last is read; the others make a writer that fell behind collide, and not commit
_NAME = re.compile(r"[0-9]{8}\.json")

Schema = dict[str, str | dict[str, str]]  # each column's DuckDB type; for a list of structs, each member's
Renamed = tuple[tuple[str, str], ...]  # for each column that the spec renames, its name as learned and as stored


class DataFile(msgspec.Struct, frozen=True, omit_defaults=True):
    path: str  # under the site's folder
    schema: int  # its place in `Manifest.schemas`
    renamed: Renamed = ()


class Entry(msgspec.Struct, omit_defaults=True):
    """One run."""

    id: str
    status: str
    as_of: datetime  # when its pages were fetched
    audit: dict[str, DataFile]  # its rows of `_runs` and `_pages`
    tables: dict[str, DataFile] = {}
    mode: str = "replace"
    whole: list[str] = []  # the tables with no page missing or rejected, so that an absent record is really gone
    wrapper_version: int | None = None
    pages_of: str | None = None  # the run that a replay took its pages from
    rows: dict[str, int] = {}  # read, by table, with those that a transform left out


class Manifest(msgspec.Struct):
    number: int = 0
    tables: dict[str, list[str]] = {}  # the files of each table as it stands, for any reader
    merged: dict[str, DataFile] = {}  # under `merge`, the one file of each table
    key: tuple[str, ...] = ()
    runs: list[Entry] = []  # by `as_of`
    schemas: list[Schema] = []

    def entry(self, run_id: str) -> Entry | None:
        return next((entry for entry in self.runs if entry.id == run_id), None)

    def add(self, new: Entry) -> None:
        """A retry replaces its run's record, and a replay takes over the rows of the run that it repeats."""
        self.runs = [entry for entry in self.runs if entry.id != new.id]
        for entry in self.runs:
            if new.tables and new.pages_of and new.pages_of in (entry.id, entry.pages_of):
                entry.tables = {}
        self.runs = sorted([*self.runs, new], key=lambda entry: entry.as_of)

    def file(self, path: str, schema: Schema, renamed: Renamed = ()) -> DataFile:
        known, columns = [list(other.items()) for other in self.schemas], list(schema.items())
        if columns not in known:
            known.append(columns)
            self.schemas.append(schema)
        return DataFile(path, known.index(columns), renamed)

    def next_version(self, latest: int | None) -> int:
        """A wrapper number that no published row carries, even if the store was deleted to learn afresh."""
        return max([latest or 0, *(entry.wrapper_version or 0 for entry in self.runs)]) + 1

    def history(self, table: str) -> list[Entry]:
        return [entry for entry in self.runs if table in entry.tables]

    def standing(self, table: str) -> list[Entry]:
        """The runs whose rows can be in the table now: the last that replaced everything, and those since."""
        replacing = (number for number, entry in enumerate(self.runs) if entry.tables and entry.mode == "replace")
        return [entry for entry in self.runs[max(replacing, default=0) :] if table in entry.tables]

    def current(self, table: str) -> list[DataFile]:
        if table in self.merged:
            return [self.merged[table]]
        return [entry.tables[table] for entry in self.standing(table)]

    def table_names(self) -> list[str]:
        return list(dict.fromkeys(name for entry in self.runs for name in entry.tables))

    def files(self) -> Iterator[DataFile]:
        yield from self.merged.values()
        for entry in self.runs:
            yield from (*entry.audit.values(), *entry.tables.values())


def folder(site: str) -> str:
    return f"{ROOT}/{site}"


def require(home: Home, site: str) -> Manifest:
    manifest = load(home, site)
    if not manifest.number:
        raise SpecError(f"{home.address} has no site {site!r}; it has: {', '.join(sites(home)) or 'none'}")
    return manifest


def sites(home: Home) -> list[str]:
    return [site for site in home.names(ROOT) if _last(home, site)]


def load(home: Home, site: str) -> Manifest:
    while number := _last(home, site):
        if (data := home.read(_path(site, number))) is not None:
            return formats.decode(data, Manifest, home.locate(_path(site, number)))
    return Manifest()


def commit(home: Home, site: str, manifest: Manifest) -> bool:
    """Commits a manifest that was loaded and changed. False: another came first, so load and change it again."""
    manifest.number += 1
    current = {table: manifest.current(table) for table in manifest.table_names()}
    manifest.tables = {table: [file.path for file in files] for table, files in current.items() if files}
    if _last(home, site) >= manifest.number:
        return False
    try:
        home.write(_path(site, manifest.number), formats.encode(manifest), new=True)
    except FileExistsError:
        return False
    if manifest.number > KEPT_MANIFESTS:
        home.remove(_path(site, manifest.number - KEPT_MANIFESTS))
    return True


def _last(home: Home, site: str) -> int:
    return max((int(name[:8]) for name in home.names(f"{folder(site)}/manifests") if _NAME.fullmatch(name)), default=0)


def _path(site: str, number: int) -> str:
    return f"{folder(site)}/manifests/{number:08}.json"
