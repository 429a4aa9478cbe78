"""What the report says of one site."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle, islice

import untemplate
from untemplate.model.errors import PageError, UntemplateError
from untemplate.model.verdict import REJECTED
from untemplate.model.wrapper import MAIN_TABLE, Table, Wrapper
from untemplate.report import columns
from untemplate.report.origins import reader_for
from untemplate.report.snapshot import snapshot
from untemplate.report.words import counted
from untemplate.spec.site import Spec
from untemplate.storage import audit, manifest, sql
from untemplate.storage.audit import RunResult
from untemplate.storage.home import Home
from untemplate.storage.wrappers import WrapperStore

RUNS_SHOWN = 60
REASONS_SHOWN = 30
ADDRESSES_SHOWN = 5
PICTURED_CHANGES = 3  # the latest; a picture costs a parse, and tens of kilobytes
SAMPLES_TRIED = 4
COLOURS = (
    *("#2563eb", "#e11d48", "#059669", "#d97706", "#7c3aed", "#0891b2", "#c026d3", "#65a30d"),
    *("#92400e", "#475569", "#f472b6", "#0f766e", "#ea580c", "#818cf8", "#a3a300", "#7f1d1d"),
)


@dataclass(frozen=True)
class Sample:
    url: str
    html: str


@dataclass(frozen=True)
class TableView:
    name: str
    method: str
    columns: list[tuple[columns.Described, str]]  # each with its colour
    sample: Sample | None


@dataclass(frozen=True)
class Revision:
    """A wrapper's version beside the one before it."""

    version: int
    reason: str
    waiting: bool
    changes: list[columns.Change]
    before: Sample | None
    after: Sample | None


@dataclass(frozen=True)
class Trouble:
    """The pages of one run that gave no rows for one reason."""

    run: RunResult
    outcome: str
    reason: str
    count: int
    urls: list[str]


@dataclass
class Site:
    name: str
    runs: list[RunResult] = field(default_factory=list)  # oldest first
    tables: list[TableView] = field(default_factory=list)
    revisions: list[Revision] = field(default_factory=list)  # newest first
    troubles: list[Trouble] = field(default_factory=list)
    version: int | None = None
    error: str = ""  # why the site's files can't be read

    @property
    def published(self) -> RunResult | None:
        return next((run for run in reversed(self.runs) if run.status == "ok"), None)

    @property
    def health(self) -> tuple[str, str]:
        """One of "failing", "attention", "idle" and "healthy", and why."""
        if self.error:
            return "failing", self.error
        if not self.runs:
            return "idle", "It has a wrapper, and no run here yet."
        last = self.runs[-1]
        if any(revision.waiting for revision in self.revisions):
            return "failing" if last.status == "failed" else "attention", "A repair waits for your approval."
        if last.status == "failed":
            return "failing", last.reason
        if last.lost_columns:
            return "attention", f"Usually filled, and null in the last run: {', '.join(last.lost_columns)}."
        if rejected := sum(last.pages.get(outcome, 0) for outcome in REJECTED):
            return "attention", f"The last run rejected {counted(rejected, 'page')}."
        change = f"The wrapper was {last.wrapper_change} in the last run." if last.wrapper_change else ""
        return "healthy", change or "No page was rejected."

    @property
    def filled_columns(self) -> list[str]:
        return list(dict.fromkeys(name for run in reversed(self.runs) for name in run.fill_rates))


def gather(spec: Spec, home: Home) -> Site:
    """A site whose files are damaged says so, and costs the others nothing."""
    site, store = Site(spec.name), WrapperStore(home, spec.name)
    try:
        entries = islice(manifest.load(home, spec.name).newest_first(), RUNS_SHOWN)
        site.runs = sorted((audit.result_of(home, spec.name, entry) for entry in entries), key=lambda r: r.started_at)
        site.troubles = _troubles(site, home)
        if wrapper := store.load():
            site.version = wrapper.version
            site.tables = [_table_view(spec, store, wrapper, table) for table in wrapper.tables]
            site.revisions = list(_revisions(spec, store, wrapper))
    except (UntemplateError, OSError) as error:
        site.error = str(error)
    return site


def _troubles(site: Site, home: Home) -> list[Trouble]:
    runs = {run.run_id: run for run in site.runs if Counter(run.pages).total() > run.pages.get("ok", 0)}
    if not runs:
        return []
    query = f"""
        SELECT _run_id, outcome, coalesce(reason, ''), count(*), min_by(url, number, {ADDRESSES_SHOWN})
        FROM {sql.name(site.name)}.{audit.PAGES} WHERE outcome != 'ok' AND list_contains($runs, _run_id)
        GROUP BY 1, 2, 3 ORDER BY list_position($runs, _run_id) DESC, 4 DESC, 2, 3 LIMIT {REASONS_SHOWN}"""
    with untemplate.connect(home.address, sites=[site.name]) as db:
        return [Trouble(runs[run_id], *rest) for run_id, *rest in db.execute(query, {"runs": list(runs)}).fetchall()]


def _colours(table: Table) -> dict[str, str]:
    return dict(zip((column.id for column in table.columns), cycle(COLOURS)))


def _table_view(spec: Spec, store: WrapperStore, wrapper: Wrapper, table: Table) -> TableView:
    colours = _colours(table)
    described = list(zip(columns.described(table), colours.values(), strict=True))
    return TableView(table.name, columns.method(table), described, _sample(spec, store, wrapper, table, colours))


def _sample(spec: Spec, store: WrapperStore, wrapper: Wrapper, table: Table, colours: dict[str, str]) -> Sample | None:
    """Of the pages that this version was learned from, one that fills the most columns."""
    reader = reader_for(spec, wrapper, table.round)
    pages = store.pages(wrapper.version, table.round)
    try:
        readings = [reader.reading(page, table, table.layouts[0]) for page in pages[:SAMPLES_TRIED]]
        best = max(readings, key=lambda reading: len({name for row in reading.rows for name in row}), default=None)
        html = snapshot(best, _colours(table) | colours) if best else None
    except PageError:
        return None
    return Sample(best.page.url, html) if best and html else None


def _revisions(spec: Spec, store: WrapperStore, current: Wrapper) -> Iterator[Revision]:
    candidate = store.candidate()
    newer, versions = candidate or current, store.versions()
    colours = _colours(newer.tables[0])
    for rank, version in enumerate(number for number in reversed(versions) if number < (candidate or current).version):
        older = store.load(version)
        assert older is not None
        changes = columns.changes(older, newer)
        name = next((change.table for change in changes if change.change), MAIN_TABLE)
        before, after = (
            _sample(spec, store, wrapper, table, colours)
            if (table := wrapper.table(name)) and newer.reason == "repaired" and rank < PICTURED_CHANGES
            else None
            for wrapper in (older, newer)
        )
        changed = [change for change in changes if change.change]
        yield Revision(newer.version, newer.reason, newer is candidate, changed, before, after)
        newer = older
