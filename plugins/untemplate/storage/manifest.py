"""The manifest: all that a site has published. Creating the next numbered one, only if it is absent, is the commit."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import replace

from untemplate.engine import formats
from untemplate.model.errors import SpecError
from untemplate.model.wrapper import MAIN_TABLE
from untemplate.storage import ledger
from untemplate.storage.home import Home

ROOT = "warehouse"
KEPT_MANIFESTS = 20  # only the last is read; the others make a writer that fell behind collide, and not commit
PACKED = "packed"  # the status of a pack
_NAME = re.compile(r"[0-9]{8}\.json")

Schema = dict[str, str | dict[str, str]]  # each column's DuckDB type; for a list of structs, each member's
Renamed = tuple[tuple[str, str], ...]  # for each column that the spec renames, its name as learned and as stored


class DataFile(msgspec.Struct, frozen=True, omit_defaults=True):
    path: str  # under the site's folder
    schema: int  # its place in `Manifest.schemas`
    renamed: Renamed = ()


class Entry(msgspec.Struct, omit_defaults=True):
    """One run or, with a `ledger`, a pack of consecutive runs that share their files."""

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
    ledger: str | None = None
    count: int = 1  # of runs
    since: datetime | None = None  # a pack's first `as_of`
    unrepaired: list[str] = []  # digests of the odd pages for which a repair has been tried in vain


class Mark(msgspec.Struct, frozen=True):
    """How far a table that is appended to had come, for those who keep a copy of it."""

    epoch: str
    as_of: datetime


class Manifest(msgspec.Struct):
    number: int = 0
    tables: dict[str, list[str]] = {}  # the files of each table as it stands, for any reader
    merged: dict[str, DataFile] = {}  # under `merge`, the one file of each table
    key: tuple[str, ...] = ()
    runs: list[Entry] = []  # by `as_of`
    schemas: list[Schema] = []
    sightings: dict[str, DataFile] = {}  # under `merge`, when each key was first seen, retired ones too
    keys: dict[str, tuple[str, ...]] = {}  # of followed tables that have their own
    retires: bool = False
    epoch: str = ""  # the last run that did more to the tables than add rows at their ends
    origin: Any = msgspec.UNSET  # the home and the site, to read ledgers; not stored

    def entry(self, run_id: str) -> Entry | None:
        for part in reversed(self.runs):
            if self.holds(part, run_id):
                return next(run for run in self.members(part) if run.id == run_id)
        return None

    def holds(self, part: Entry, run_id: str) -> bool:
        if part.ledger is None:
            return part.id == run_id
        home, site = self.origin
        return run_id in ledger.ids(home, f"{folder(site)}/{part.ledger}")

    def members(self, part: Entry) -> list[Entry]:
        """The runs of an entry. Those of a pack name its files, in which `_run_id` tells their rows apart."""
        if part.ledger is None:
            return [part]
        home, site = self.origin
        runs = [_ENTRY.decode(text) for text in ledger.column(home, f"{folder(site)}/{part.ledger}", "entry")]
        for run in runs:
            run.audit = {name: part.audit[name] for name in run.audit}
            run.tables = {name: part.tables[name] for name in run.tables}
        return runs

    def newest_first(self) -> Iterator[Entry]:
        """Every run. A pack is opened only when it is reached."""
        return (run for part in reversed(self.runs) for run in reversed(self.members(part)))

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
        last = self.last_replacing()
        return [entry for entry in self.runs[self.runs.index(last) if last else 0 :] if table in entry.tables]

    def last_replacing(self) -> Entry | None:
        return next((entry for entry in reversed(self.runs) if entry.tables and entry.mode == "replace"), None)

    def last_published(self) -> Entry | None:
        return next((entry for entry in reversed(self.runs) if entry.tables), None)

    def mark(self) -> Mark | None:
        last = self.last_published()
        return Mark(self.epoch, last.as_of) if last and last.mode == "append" and not self.merged else None

    def added_since(self, mark: Mark | None, table: str) -> list[DataFile] | None:
        """The files of just the rows that came after the mark, or None if a copy must begin again."""
        now = self.mark()
        if mark is None or now is None or mark.epoch != now.epoch or mark.as_of > now.as_of:
            return None
        later = [entry for entry in self.standing(table) if entry.as_of > mark.as_of]
        if any(entry.since and entry.since <= mark.as_of for entry in later):
            return None
        return [entry.tables[table] for entry in later]

    def current(self, table: str) -> list[DataFile]:
        if table in self.merged:
            return [self.merged[table]]
        return [entry.tables[table] for entry in self.standing(table)]

    def key_of(self, table: str) -> tuple[str, ...]:
        return self.key if table == MAIN_TABLE else self.keys.get(table, ())

    def table_names(self) -> list[str]:
        return list(dict.fromkeys(name for entry in self.runs for name in entry.tables))

    def paths(self) -> set[str]:
        """Of all the files that it names."""
        groups = [self.merged, self.sightings, *(files for entry in self.runs for files in (entry.audit, entry.tables))]
        ledgers = {entry.ledger for entry in self.runs if entry.ledger}
        return ledgers | {file.path for files in groups for file in files.values()}


_ENTRY = msgspec.json.Decoder(Entry)


def folder(site: str) -> str:
    return f"{ROOT}/{site}"


def current_folder(site: str, table: str) -> str:
    return f"{folder(site)}/current/{table}"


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
            remedy = "restore it from a backup, or delete it to go back to the run before"
            manifest = formats.decode(data, Manifest, home.locate(_path(site, number)), remedy)
            manifest.origin = home, site
            return manifest
    return Manifest(origin=(home, site))


def commit(home: Home, site: str, manifest: Manifest) -> bool:
    """Commits a manifest that was loaded and changed. False: another came first, so load and change it again."""
    manifest.number += 1
    current = {table: manifest.current(table) for table in manifest.table_names()}
    manifest.tables = {table: [file.path for file in files] for table, files in current.items() if files}
    if _last(home, site) >= manifest.number:
        return False
    try:
        home.write(_path(site, manifest.number), formats.encode(replace(manifest, origin=msgspec.UNSET)), new=True)
    except FileExistsError:
        return False
    if manifest.number > KEPT_MANIFESTS:
        home.remove(_path(site, manifest.number - KEPT_MANIFESTS))
    return True


def _last(home: Home, site: str) -> int:
    return max((int(name[:8]) for name in home.names(f"{folder(site)}/manifests") if _NAME.fullmatch(name)), default=0)


def _path(site: str, number: int) -> str:
    return f"{folder(site)}/manifests/{number:08}.json"
