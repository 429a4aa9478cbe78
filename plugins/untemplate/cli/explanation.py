"""Why a page passes or fails, and where its values stand."""

from __future__ import annotations

from dataclasses import dataclass, field

import untemplate
from untemplate import values
from untemplate.cli import terminal
from untemplate.cli.column_choices import why_named
from untemplate.cli.terminal import inert, say
from untemplate.engine.reader import unfit
from untemplate.engine.typed_rows import label
from untemplate.model.errors import SpecError
from untemplate.model.page import Page, PageRef
from untemplate.model.verdict import Reading, Verdict
from untemplate.model.wrapper import MAIN_TABLE
from untemplate.pipeline import spec_source
from untemplate.report import columns
from untemplate.report.origins import Traced, reader_for, trace
from untemplate.report.words import clipped, counted
from untemplate.spec.site import Spec
from untemplate.storage import audit, manifest, sql
from untemplate.storage.archive import Archive
from untemplate.storage.home import Home
from untemplate.storage.wrappers import WrapperStore

TEXT_LENGTH = 70


@dataclass(frozen=True)
class Recorded:
    """What a run made of the page."""

    run_id: str
    round: str
    number: int
    url: str
    outcome: str
    reason: str


@dataclass(frozen=True)
class Check:
    layout: int
    verifier: str
    outcome: str
    reason: str


@dataclass(frozen=True)
class Origin:
    column: str
    text: str
    parsed: bool
    place: str | None  # as the wrapper knows it
    css: str | None  # of the element on this page


@dataclass
class Explanation:
    url: str
    recorded: Recorded | None
    verdict: Verdict
    version: int | None = None
    checks: list[Check] = field(default_factory=list)
    row_count: int = 0
    rows: list[list[Origin]] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)  # why each column has its name


def explain(spec: Spec, home: Home, given: str, run_id: str | None, rows: int) -> Explanation:
    page, recorded = _find(spec.name, home, given, run_id)
    store, entry = WrapperStore(home, spec.name), manifest.load(home, spec.name).entry(run_id or "")
    wrapper = store.load(entry.wrapper_version if entry else None)
    round = recorded.round if recorded else MAIN_TABLE
    if wrapper is None or (table := wrapper.table(round)) is None:
        return Explanation(page.url, recorded, unfit(page) or Verdict("mismatch", "the site has no wrapper yet"))
    reader = reader_for(spec, wrapper, round)
    result = reader.read(page)
    found = Explanation(page.url, recorded, result.verdict, wrapper.version)
    found.names = {label(each): why_named(each) for each in table.columns if each.evidence}
    if result.verdict.outcome != "error" and not unfit(page):
        attempts = reader.explain(page)
        found.checks = [
            Check(attempt.layout, name, verdict.outcome, verdict.reason)
            for attempt in attempts
            for name, verdict in attempt.verdicts.items()
        ]
        nearest = max(attempts, key=lambda each: (each.layout == result.layout, sum(map(len, each.reading.rows))))
        traced = trace(nearest.reading)
        found.row_count = len(traced)
        found.rows = [[_origin(nearest.reading, value) for value in row] for row in traced[:rows]]
    return found


def _origin(reading: Reading, value: Traced) -> Origin:
    element = value.holder.element if value.holder else None
    return Origin(
        label(value.column),
        value.text,
        values.parser(value.column.type)(value.text) is not None,
        columns.place(reading.layout, value.column),
        None if element is None else element.css_path(),
    )


def _find(site: str, home: Home, given: str, run_id: str | None) -> tuple[Page, Recorded | None]:
    archive, path = Archive(home, site), spec_source.local_path(given)
    is_file = path.is_file()
    recorded = _recorded(site, home, path.as_uri() if is_file else given, run_id)
    if is_file and not (run_id and recorded):
        return archive.load(PageRef(path.as_uri(), str(path))), recorded
    if recorded is None:
        runs = f"the run {run_id}" if run_id else "any run"
        raise SpecError(f"{given} is no file, and no page of {runs} of {site}; {site}._pages lists their addresses")
    entry = manifest.load(home, site).entry(recorded.run_id)
    refs = archive.refs((entry and entry.pages_of) or recorded.run_id, recorded.round)
    if recorded.number >= len(refs):
        raise SpecError(f"the pages of the run {recorded.run_id} were pruned; save the page, and give its file")
    return archive.load(refs[recorded.number]), recorded


def _recorded(site: str, home: Home, address: str, run_id: str | None) -> Recorded | None:
    """The latest page with this address, or else the only one whose address ends so."""
    runs = [entry.id for entry in manifest.load(home, site).newest_first() if run_id in (None, entry.id)][::-1]
    if not runs:
        return None
    query = f"""
        SELECT DISTINCT ON (url) _run_id, round, number, url, outcome, coalesce(reason, '')
        FROM {sql.name(site)}.{audit.PAGES} WHERE list_contains($runs, _run_id) AND ends_with(url, $address)
        ORDER BY url != $address, list_position($runs, _run_id) DESC, number LIMIT 4"""
    with untemplate.connect(home.address, sites=[site]) as db:
        found = [Recorded(*row) for row in db.execute(query, {"runs": runs, "address": address}).fetchall()]
    found = [each for each in found if each.run_id == found[0].run_id]
    if len(found) > 1 and found[0].url != address:
        raise SpecError("\n  ".join([f"several pages end in {address}; give more of one:", *(e.url for e in found)]))
    return found[0] if found else None


def tell(found: Explanation) -> None:
    verdict, passed = found.verdict, found.verdict.outcome == "ok"
    say(inert(found.url), "strong")
    wrapper = f" with wrapper version {found.version}" if found.version else ""
    why = counted(found.row_count, "row") if passed else inert(verdict.reason)
    say(f"{verdict.outcome}{wrapper}: {why}", "good" if passed else "bad")
    if (then := found.recorded) and (then.outcome, then.reason) != (verdict.outcome, verdict.reason):
        say(inert(f"The run {then.run_id} recorded {then.outcome}{': ' * bool(then.reason)}{then.reason}"), "warn")
    if found.checks:
        say()
        checks = ((str(each.layout), each.verifier, each.outcome, each.reason) for each in found.checks)
        terminal.grid(("layout", "verifier", "says", "because"), checks, fit=False)
    for number, row in enumerate(found.rows, 1):
        say(f"\nRow {number} of {found.row_count}" + ("" if passed else ", had the page passed"), "strong")
        lines = (
            (each.column, clipped(each.text, TEXT_LENGTH) + " (doesn't parse)" * (not each.parsed), each.place or "")
            for each in row
        )
        terminal.grid(("column", "text", "read from"), lines)
    if found.rows and found.names:
        say()
        terminal.grid(("column", "has its name from"), found.names.items())
