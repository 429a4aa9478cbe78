"""What a run did, a look at its table, and what to do next."""

from __future__ import annotations

import sys

import untemplate
from untemplate.cli import terminal
from untemplate.cli.terminal import command, inert, say
from untemplate.model.verdict import REJECTED
from untemplate.model.wrapper import MAIN_TABLE
from untemplate.pipeline.spec_source import quoted
from untemplate.report.words import counted, outcomes, shown
from untemplate.storage import sql
from untemplate.storage.audit import DOUBTS, RunResult

PREVIEW_ROWS = 5
READABLE_WIDTH = 18  # with less room than this for each column, the preview turns on its side


def preview(site: str, home: str | None) -> None:
    with untemplate.connect(home, sites=[site]) as db:
        found = db.sql(f"SELECT COLUMNS('^[^_]') FROM {sql.name(site)}.{MAIN_TABLE} LIMIT {PREVIEW_ROWS}")
        header, rows = found.columns, [list(map(shown, row)) for row in found.fetchall()]
    say()
    if len(header) * READABLE_WIDTH <= terminal.width() or not rows:
        terminal.grid(header, rows, fit=True)
    else:
        rows = rows[: max(1, terminal.width() // (2 * READABLE_WIDTH))]
        numbers = [f"row {number}" for number in range(1, len(rows) + 1)]
        terminal.grid(["column", *numbers], zip(header, *rows, strict=True), fit=True)
    say()


def outcome(result: RunResult) -> None:
    seconds = (result.finished_at - result.started_at).total_seconds()
    if result.status != "failed":
        rows = counted(sum(result.rows.values()), "row")
        say(
            f"{result.site}: published {rows} from {counted(sum(result.pages.values()), 'page')}, {seconds:.1f} s",
            "good",
        )
    else:
        terminal.log(f"{result.site}: failed: {inert(result.reason)}", "bad")
        say("  Nothing was published. Any earlier tables stay as they were.")
    if result.pages.keys() - {"ok"}:
        _fact("pages", outcomes(result.pages))
    if len(result.rows) > 1:
        _fact("tables", tables(result.rows))
    if result.loaded:
        _fact("loaded", tables(result.loaded))
    if result.filtered:
        left_out = ", ".join(f"{counted(count, 'row')} of {table}" for table, count in result.filtered.items())
        _fact("filtered", f"{left_out}, by transform.where")
    if result.wrapper_version:
        change = f"{result.wrapper_change} in this run" if result.wrapper_change else "unchanged"
        _fact("wrapper", f"version {result.wrapper_version}, {change}")
    caveats(result)
    if result.status == "unloaded":
        terminal.log(f"{result.site}: {inert(result.reason)}", "bad")


def of_all(results: dict[str, RunResult], home: str | None, seconds: float) -> None:
    """A line for each spec's run, and then all that there is to say of those that need attention."""
    rows = [
        (
            result.site,
            result.status,
            f"{sum(result.rows.values()):,}",
            f"{sum(result.pages.values()):,}",
            f"{(result.finished_at - result.started_at).total_seconds():.1f}",
            result.wrapper_change or "",
        )
        for result in results.values()
    ]
    terminal.grid(("site", "status", "rows", "pages", "seconds", "wrapper"), rows, (2, 3, 4))
    for path, result in results.items():
        if result.status != "ok" or result.warnings or result.lost_columns or result.pending_review:
            say(f"\n{result.site}:", "strong")
            for line in result.reason.split("\n") if result.reason else ():
                _fact(result.status, line, "bad")
            caveats(result)
            _remedies(result, home, path)
    good = sum(result.status == "ok" for result in results.values())
    say(f"\n{good} of {counted(len(results), 'site')} ok, {seconds:.1f} s", "good" if good == len(results) else "bad")


def tables(rows: dict[str, int]) -> str:
    return ", ".join(f"{table} ({counted(count, 'row')})" for table, count in rows.items())


def caveats(result: RunResult) -> None:
    if result.pending_review:
        _fact("review", "a repaired wrapper waits for your approval", "warn")
    if result.lost_columns:
        _fact("lost", f"{', '.join(result.lost_columns)}: usually filled, and null in this run", "warn")
    for warning in result.warnings:
        _fact("warning", warning, "warn")


def next_steps(result: RunResult, home: str | None, source: str) -> None:
    _remedies(result, home, source)
    if result.wrapper_change in ("learned", "edited"):
        suggest("Its columns", command("show", result.site, home=home))
    if result.status == "ok" and (result.wrapper_change or sys.stdout.isatty()):  # a daily log needs no DuckDB for it
        suggest("Query it", command("sql", f"SELECT * FROM {quoted(result.site)}.{MAIN_TABLE}", home=home))


def _remedies(result: RunResult, home: str | None, source: str) -> None:
    site = result.site
    if result.status == "unloaded":
        suggest("Load again", command("load", source, home=home))
    if result.pending_review or result.wrapper_change in ("repaired", "widened"):
        suggest("What moved", command("wrappers", "diff", site, home=home))
    if result.pending_review:
        suggest("Accept it", command("wrappers", "approve", site, home=home))
    if result.wrapper_version and (REJECTED & result.pages.keys() or result.lost_columns):
        suggest("See why", command("report", site, home=home))
    if result.doubts:
        query = f"SELECT * FROM {quoted(site)}.{DOUBTS} WHERE _run_id = '{result.run_id}'"
        suggest("Its doubts", command("sql", query, home=home))


def suggest(purpose: str, line: str) -> None:
    say(f"{purpose + ':':<14}{line}")


def _fact(label: str, text: str, style: str | None = None) -> None:
    say(f"  {label:<12}{inert(text)}", style)
