"""Makes a destination's tables equal to a site's. It is safe to repeat, and whatever went wrong before, it mends.

Each load replaces a table whole. Only under `append` does it add just the new rows, if the destination has exactly
the rows that the last load left there.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from untemplate.engine import formats
from untemplate.loading import target as targets
from untemplate.loading.address import Connector, address_of
from untemplate.loading.target import Rows, Target
from untemplate.model.errors import RunError, SpecError, UntemplateError
from untemplate.spec.destination import Destination
from untemplate.spec.mistakes import nearest
from untemplate.spec.names import MAX_NAME
from untemplate.spec.site import Spec
from untemplate.storage import manifest as manifests
from untemplate.storage import sql, views
from untemplate.storage.home import Home
from untemplate.storage.manifest import Manifest, Mark

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

ATTEMPTS = 3
_TIME = re.compile(r"\bTIME\b(?! ZONE)")
_NESTED = ("list", "array", "struct", "map")


class LoadError(RunError):
    """The tables are published, and the destination may lack them. Loading again loses and doubles nothing."""


class _Copy(msgspec.Struct):
    mark: Mark | None
    rows: int


class _Note(msgspec.Struct):
    tables: dict[str, _Copy] = {}  # as the last load left them


class _View(NamedTuple):
    name: str
    query: str
    rows: int


def load(spec: Spec, home: Home, variables: Mapping[str, str], connector: Connector | None = None) -> dict[str, int]:
    """Gives the rows that each table now has, by DATASET.TABLE."""
    if (to := spec.publish.to) is None:
        raise SpecError(f"{spec.name} has no `publish.to`; add one, such as `publish: {{to: postgresql://...}}`")
    if manifests.load(home, spec.name).last_published() is None:
        raise SpecError(f"{spec.name} has no tables in {home.address}; run it first, or give its home")
    dataset = to.dataset or spec.name.replace("-", "_")
    address = None
    try:
        address = address_of(to, spec.folder, variables, connector)
        note = f"{manifests.folder(spec.name)}/loads/{to.destination}-{dataset}-{address.digest}.json"
        with targets.opened(to.destination, address, dataset, spec.name) as target, sql.database(home) as db:
            db.execute("SET TimeZone = 'UTC'")
            counts = _Load(home, spec.name, to, target, db, note).run()
    except Exception as error:
        cause = str(error) if isinstance(error, UntemplateError) else targets.cause(error)
        if isinstance(error, ImportError):
            cause = f"a package is missing: {to.install}"
        elif address and address.url is None and cause.startswith("Missing"):  # dlt's settings lack it too
            cause = "its address is unknown; give publish.to a `url` (only Airflow reads a `connection`)"
        raise LoadError(
            f"the load into {to.destination} failed: {address.masked(cause) if address else cause}"
        ) from None
    return {f"{dataset}.{table}": count for table, count in counts.items()}


class _Load:
    def __init__(self, home: Home, site: str, to: Destination, target: Target, db: DuckDBPyConnection, note: str):
        self.home, self.site, self.to, self.target, self.db, self.note = home, site, to, target, db, note

    def run(self) -> dict[str, int]:
        copies: dict[str, _Copy] = {}
        with suppress(formats.StorageError):  # without it, all is loaded again
            copies = formats.decode(self.home.read(self.note) or b"", _Note, self.note).tables
        for _ in range(ATTEMPTS):
            manifest = manifests.load(self.home, self.site)
            wanted = dict(self._views(manifest))
            changes = [self._change(manifest, table, view, copies.get(table)) for table, view in wanted.items()]
            if any(changes):
                self.home.remove(self.note)  # if this load dies, the next must trust nothing
                self.target.write(list(filter(None, changes)))
            counts = {table: view.rows for table, view in wanted.items()}
            # Another load may have been at work too, or a run has published and its load ended before this one.
            is_latest = manifests.load(self.home, self.site).last_published() == manifest.last_published()
            if (found := {table: self.target.count(table) for table in wanted}) == counts and is_latest:
                copies = {table: _Copy(manifest.mark(), rows) for table, rows in counts.items()}
                self.home.write(self.note, formats.encode(_Note(copies)))
                return counts
            copies = {}
        raise RunError(f"its tables have {found} rows, not {counts}; does something else write to them?")

    def _views(self, manifest: Manifest) -> Iterator[tuple[str, _View]]:
        known = views.of_site(self.home, self.site, manifest)
        # Sites that share a dataset must not share its tables.
        prefix = "" if self.to.dataset in (None, self.site.replace("-", "_")) else f"{self.site.replace('-', '_')}_"
        for view, table in (self.to.tables or dict.fromkeys(manifest.table_names())).items():
            if view not in known:
                raise RunError(
                    f"publish.to.tables: there is no {view!r}; {nearest(view, known)}there are {', '.join(known)}"
                )
            with sql.explaining(self.home, self.site):
                ((rows,),) = self.db.execute(f"SELECT count(*) FROM ({known[view].sql})").fetchall()
            yield table or _shortened(prefix + view), _View(view, known[view].sql, rows)

    def _change(self, manifest: Manifest, table: str, view: _View, copy: _Copy | None) -> Rows | None:
        if copy and view.name in manifest.table_names():
            files = manifest.added_since(copy.mark, view.name)
            if files is not None and self.target.count(table) == copy.rows:
                if not files:
                    return None
                return self._rows(table, views.added(self.home, self.site, manifest, view.name, files).sql, True)
        return self._rows(table, view.query, False)

    def _rows(self, table: str, query: str, appends: bool) -> Rows:
        found, cells, as_json = self.db.sql(query), [], []
        for column, type in zip(found.columns, found.types, strict=True):
            cell, name = sql.name(column), _shortened(column)
            # Databases refuse a NUL in a text, which a page's JSON can hold. It becomes U+FFFD, as in a browser.
            if type.id in _NESTED and not self.target.keeps_lists:
                cell = rf"replace(replace(to_json({cell})::VARCHAR, '\\', '\u005c'), '\u0000', '\ufffd')"
                as_json.append(name)
            elif type.id == "varchar" and not self.target.keeps_lists:
                cell = f"replace({cell}, chr(0), chr(65533))"
            elif self.target.keeps_lists and _TIME.search(str(type)):  # Delta Lake has no time of day
                cell = f"{cell}::{_TIME.sub('VARCHAR', str(type))}"
            cells.append(f"{cell} AS {sql.name(name)}")
        query = f"SELECT {', '.join(cells)} FROM ({query})"
        schema = self.db.sql(query).limit(0).to_arrow_table().schema
        # Each table has a cursor of its own, since dlt reads them in turns.
        cursor = self.db.cursor().execute("SET TimeZone = 'UTC'")
        return Rows(table, sql.batches(cursor, query), schema, as_json, appends)


def _shortened(name: str) -> str:
    """PostgreSQL cuts a name at 63 bytes, and two that begin alike would become one."""
    if len(data := name.encode()) <= MAX_NAME:
        return name
    return f"{data[: MAX_NAME - 7].decode(errors='ignore')}_{hashlib.sha256(data).hexdigest()[:6]}"
