"""A site's runs, and the pages that gave them no rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from untemplate.report import words
from untemplate.report.commands import Command, Commands
from untemplate.storage import audit, sql
from untemplate.storage.audit import RunResult
from untemplate.storage.home import Home
from untemplate.storage.manifest import Entry, Manifest

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

RUNS_SHOWN = 400  # a year of daily runs, with its replays
RUNS_IN_FULL = 30  # the latest, whose warnings and rejected pages are listed
REASONS_SHOWN = 30
ADDRESSES_SHOWN = 5
MAX_MESSAGE = 2000


class Run(msgspec.Struct, omit_defaults=True):
    id: str
    at: str
    state: str  # "failed", "flawed" or "ok"
    pages: str
    rows: dict[str, int]
    reason: str = ""
    change: str = ""
    doubts: int = 0
    replay: bool = False
    warnings: list[str] = []


class Trouble(msgspec.Struct):
    """The pages of one run that gave no rows for one reason."""

    run: str
    outcome: str
    reason: str
    count: int
    urls: list[str]
    command: Command


def results(db: DuckDBPyConnection, home: Home, site: str, manifest: Manifest) -> list[RunResult]:
    """The latest runs, oldest first."""
    files = [part.audit[audit.RUNS] for part in _latest(manifest, RUNS_SHOWN)]
    if not files:
        return []
    scan = sql.scan(home, site, manifest, files).sql
    query = f"SELECT * EXCLUDE (scores) FROM ({scan}) ORDER BY started_at DESC LIMIT {RUNS_SHOWN}"
    rows = db.sql(query).to_arrow_table().to_pylist(maps_as_pydicts="strict")
    known = ({name: value for name, value in row.items() if value is not None} for row in reversed(rows))
    return [msgspec.convert(row, RunResult) for row in known]


def _latest(manifest: Manifest, count: int) -> list[Entry]:
    """The entries that hold so many runs."""
    parts: list[Entry] = []
    for part in reversed(manifest.runs):
        if count > 0:
            parts.insert(0, part)
        count -= part.count
    return parts


def state(run: RunResult) -> str:
    flaws = (
        run.doubts or run.lost_columns or run.pending_review or any(run.unparsed.values()) or words.rejected(run.pages)
    )
    return "failed" if run.status == "failed" else "flawed" if flaws else "ok"


def listed(runs: Sequence[RunResult]) -> list[Run]:
    return [
        Run(
            run.run_id,
            words.moment(run.started_at),
            state(run),
            ", ".join(f"{run.pages[name]:,} {said}" for name, said in words.OUTCOME_WORDS.items() if name in run.pages),
            run.rows,
            words.clipped(run.reason, MAX_MESSAGE),
            run.wrapper_change or "",
            sum(run.doubts.values()),
            run.replay_of is not None,
            [words.clipped(each, MAX_MESSAGE) for each in run.warnings] if len(runs) - at <= RUNS_IN_FULL else [],
        )
        for at, run in enumerate(runs)
    ]


def fill_history(runs: Sequence[RunResult]) -> dict[str, list[int | None]]:
    """By TABLE.COLUMN, the percentage of each run's rows that had a value."""
    names = dict.fromkeys(name for run in reversed(runs) for name in run.fill_rates)
    return {
        name: [int(words.percent(run.fill_rates[name])[:-1]) if name in run.fill_rates else None for run in runs]
        for name in names
    }


def troubles(
    db: DuckDBPyConnection, manifest: Manifest, runs: Sequence[RunResult], commands: Commands
) -> list[Trouble]:
    ids = [run.run_id for run in runs[-RUNS_IN_FULL:] if run.pages.keys() - {"ok"}]
    if not ids:
        return []
    files = [part.audit[audit.PAGES] for part in manifest.runs if any(manifest.holds(part, each) for each in ids)]
    query = f"""
        SELECT _run_id, outcome, coalesce(reason, ''), count(*), min_by(url, number, {ADDRESSES_SHOWN})
        FROM ({sql.scan(commands.home, commands.site, manifest, files).sql})
        WHERE outcome != 'ok' AND list_contains($runs, _run_id)
        GROUP BY 1, 2, 3 ORDER BY list_position($runs, _run_id) DESC, 4 DESC, 2, 3 LIMIT {REASONS_SHOWN}"""
    return [
        Trouble(run_id, outcome, words.clipped(reason, MAX_MESSAGE), count, urls, commands.explain(urls[0], run_id))
        for run_id, outcome, reason, count, urls in db.execute(query, {"runs": ids}).fetchall()
    ]
