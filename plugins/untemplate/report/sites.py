"""What the report says of one site."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING

import msgspec

from untemplate.model.errors import UntemplateError
from untemplate.report import findings, revisions, runs, spec_keys, stored_rows, tables
from untemplate.report.commands import Command, Commands
from untemplate.report.findings import Finding
from untemplate.report.reread import Rereader
from untemplate.report.revisions import Revision
from untemplate.report.runs import Run, Trouble
from untemplate.report.tables import TableView
from untemplate.report.words import counted, listed, moment
from untemplate.spec.site import Spec
from untemplate.storage import manifest as manifests
from untemplate.storage import sql
from untemplate.storage.audit import RunResult
from untemplate.storage.home import Home
from untemplate.storage.wrappers import WrapperStore

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

STATES = {"failing": "failing", "attention": "to look at", "idle": "not run", "healthy": "healthy"}  # the worst first


class Site(msgspec.Struct):
    name: str
    state: str = "idle"
    standing: str = ""  # what a query gets now
    findings: list[Finding] = []
    tables: list[TableView] = []
    keys: dict[str, spec_keys.Keys] = {}  # by table
    runs: list[Run] = []  # oldest first
    run_count: int = 0
    fills: dict[str, list[int | None]] = {}
    troubles: list[Trouble] = []
    revisions: list[Revision] = []  # newest first
    version: int | None = None
    spec_file: str | None = None
    apply: list[Command] = []  # a corrected spec
    opening: dict[str, object] = {}  # the keys that a new spec needs, for a site that has none


def gather(given: Spec, home: Home, db: DuckDBPyConnection, now: datetime) -> Site:
    """A damaged file costs only the part of the report that needs it."""
    site, store, damage = Site(given.name), WrapperStore(home, given.name), list[str]()

    @contextmanager
    def noting_damage() -> Iterator[None]:
        try:
            with sql.explaining(home, site.name):
                yield
        except (UntemplateError, OSError) as error:
            damage.append(str(error))

    commands = Commands.of(given, home)
    spec = spec_keys.resolved(given, store, commands)
    site.spec_file, site.opening, site.apply = commands.spec_file, commands.opening, commands.apply()
    manifest, results = manifests.Manifest(), list[RunResult]()
    with noting_damage():
        manifest = manifests.load(home, site.name)
        site.run_count = sum(part.count for part in manifest.runs)
        results = runs.results(db, home, site.name, manifest)
        site.runs, site.fills = runs.listed(results), runs.fill_history(results)
        site.troubles = runs.troubles(db, manifest, results, commands)
    rereader = Rereader(spec, store, manifest)
    with noting_damage():
        versions = store.versions()
        site.version = max(versions, default=None)
        site.revisions = list(revisions.revisions(spec, rereader, versions, store.candidate(), results, commands))
    last = manifest.last_published()
    wrapper = None
    with noting_damage():
        wrapper = rereader.wrapper(last.wrapper_version) if last and last.wrapper_version else None
    for name in filter(manifest.current, manifest.table_names()):
        with noting_damage():
            table = wrapper.table(name) if wrapper else None
            stored = stored_rows.read(db, home, site.name, manifest, name)
            site.tables.append(tables.view(name, stored, table, rereader, commands))
            site.keys[name] = spec_keys.keys_of(spec, table)
    site.findings = [Finding("failing", findings.sentence(text)) for text in dict.fromkeys(damage)]
    site.findings += findings.of_site(results, site.tables, site.revisions, site.troubles, commands, now)
    if not site.run_count and not site.findings:
        text = "It has a wrapper, and has not run in this home yet." if site.version else "It has not run yet."
        site.findings.append(Finding("note", text, commands=commands.run("Run it")))
    levels = {finding.level for finding in site.findings}
    site.state = next((each for each in STATES if each in levels), "healthy" if site.run_count else "idle")
    site.standing = _standing(site.tables, results, last, bool(damage))
    return site


def _standing(
    shown: Sequence[TableView], results: Sequence[RunResult], last: manifests.Entry | None, is_damaged: bool
) -> str:
    if not shown:
        return "Its tables can't be read." if is_damaged else "No table has been published."
    counts = [f"{table.count:,} in `{table.name}`" for table in shown]
    rows = counted(sum(table.count for table in shown), "row") + f" ({listed(counts)})" * (len(shown) > 1)
    fetched = f", fetched {moment(last.as_of)}" if last else ""
    if results and results[-1].status == "failed":
        return f"Queries still get the last good table: {rows}{fetched}."
    return f"{rows}{fetched}."
