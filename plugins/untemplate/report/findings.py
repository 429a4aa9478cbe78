"""What needs a user's attention in a site, the cause first, and so the site's health."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Literal

import msgspec

from untemplate.model.verdict import REJECTED
from untemplate.model.wrapper import MAIN_TABLE
from untemplate.report.commands import Command, Commands
from untemplate.report.revisions import Revision, review_commands
from untemplate.report.runs import MAX_MESSAGE, Trouble
from untemplate.report.tables import TableView
from untemplate.report.words import OUTCOME_WORDS, clipped, counted, listed, moment, percent, rejected
from untemplate.storage.audit import DOUBTS, RunResult

Level = Literal["failing", "attention", "note"]
LEVELS: tuple[Level, ...] = ("failing", "attention", "note")
RUNS_FOR_A_HABIT = 5
LATE = 2  # times the longest of the recent pauses between runs
LEAST_PAUSE = timedelta(days=1)  # runs that were tried by hand, minutes apart, are no habit
_RESTATED = re.compile(
    r"pages were rejected; |waits for review|^null in the new design|was repaired for a new design|is doubtful: "
    r"|didn't parse as |in doubt, and null: |a further value: |like (a record was|records were) not read"
    r"|the usual place: |: records are missing: | is null in every row; "
)
_HARMLESS = re.compile(
    r"stays text: | has new columns, | now has several values; |: went on from | of two digits|^images: \d+ found"
)


class Finding(msgspec.Struct, omit_defaults=True):
    level: Level
    text: str
    remedy: str = ""
    commands: list[Command] = []
    tab: str | None = None  # where it can be seen: a table's name, "_runs" or "_changes"
    column: str | None = None  # or "_lists", for the choice of records


def of_site(
    runs: Sequence[RunResult],
    tables: Sequence[TableView],
    revisions: Sequence[Revision],
    troubles: Sequence[Trouble],
    commands: Commands,
    now: datetime,
) -> list[Finding]:
    found = [*_waiting(revisions, runs, commands)]
    if runs:
        published = next((run for run in reversed(runs) if run.status != "failed"), None)
        found += _of_pages(runs[-1], troubles, commands)
        for table in tables if published else ():
            assert published is not None
            found += _doubtful(table)
            found += [*_lost(table, published, revisions), *_doubts(table, published, commands), *_unparsed(table)]
        found += [*_late(runs, commands, now), *_warnings(runs), *_changed(runs[-1], revisions)]
    return sorted(found, key=lambda each: LEVELS.index(each.level))


def sentence(text: str) -> str:
    """A message of the run's, which may begin with a name whose case matters."""
    text = clipped(text, MAX_MESSAGE)
    is_word = re.match(r"(?:a|an|the|no|none|found|more|most|if|set|give|add|let|see|it|its) ", text)
    return (text[0].upper() + text[1:] if is_word else text) + "." * (not text.endswith((".", "…", "?")))


def _name(table: TableView, column: str) -> str:
    return f"`{column}`" if table.name == MAIN_TABLE else f"`{table.name}.{column}`"


def _waiting(revisions: Sequence[Revision], runs: Sequence[RunResult], commands: Commands) -> Iterator[Finding]:
    for each in (each for each in revisions if each.waiting):
        lost = [f"`{change.column}`" for change in each.changes if change.before and not change.after]
        text = "The site changed its design, and a repair waits for your approval."
        level: Level = "failing" if runs and runs[-1].status == "failed" else "attention"
        loss = f" It would lose {listed(lost)}." if lost else ""
        yield Finding(level, text + loss, commands=review_commands(commands), tab="_changes")


def _of_pages(last: RunResult, troubles: Sequence[Trouble], commands: Commands) -> Iterator[Finding]:
    own = [each for each in troubles if each.run == last.run_id]
    worst = next((each for each in own if each.outcome in REJECTED), None)
    cause = ""
    if worst:
        share = f"{worst.count:,} of {counted(sum(last.pages.values()), 'page')}"
        reason = worst.reason.removeprefix("the page is not of the learned design: ")
        cause = f"{share} {'was' if worst.count == 1 else 'were'} {OUTCOME_WORDS[worst.outcome]}: {reason}"
        if others := rejected(last.pages) - worst.count:
            cause += f"; {others:,} more for other reasons"
    explain = [each.command for each in ([worst] if worst else own[:1])]
    if last.status == "failed":
        again = [] if last.pending_review else commands.run("Run it again")
        if cause and re.match(r"\d+ of \d+ .*pages were rejected|none of the \d+ pages", last.reason):
            yield Finding("failing", sentence(cause), f"The run failed: {last.reason}", explain + again, "_runs")
        else:
            yield Finding("failing", sentence(last.reason), "The run failed.", explain + again, "_runs")
    elif cause:
        yield Finding("attention", sentence(cause), "The table lacks the rows of such pages.", explain, "_runs")


def _doubtful(table: TableView) -> Iterator[Finding]:
    if table.is_doubtful:
        what = "A page may not be one record" if table.lists[0].pick == "page" else "The rows may not be the records"
        text = f"{what} in `{table.name}`: learning found that only {percent(table.lists[0].probability)} likely."
        yield Finding("attention", text, "Confirm it, or take another list.", tab=table.name, column="_lists")


def _lost(table: TableView, published: RunResult, revisions: Sequence[Revision]) -> Iterator[Finding]:
    remedy = "If the pages still show it, point at its value. If they don't, drop the column."
    unbound = [column.name for column in table.columns if column.lost]
    losses = {
        change.column: revision
        for revision in reversed(revisions)
        for change in revision.changes
        if change.table == table.name and "lost" in change.change and not revision.waiting
    }
    for version in dict.fromkeys(losses[name].version if name in losses else None for name in unbound):
        names = [name for name in unbound if (losses[name].version if name in losses else None) == version]
        told, it = listed([_name(table, name) for name in names]), "it is" if len(names) == 1 else "they are"
        if version is None:
            text = f"{told} {'was' if len(names) == 1 else 'were'} not found on the pages, so {it} null."
        else:
            when = f" of {at[:10]}" if (at := losses[names[0]].at) else ""
            text = f"The repair{when} lost {told}: {it} null in the site's new design."
        yield Finding("attention", text, remedy, tab=table.name, column=names[0])
    emptied = [c.name for c in table.columns if f"{table.name}.{c.name}" in published.lost_columns and not c.lost]
    if emptied:
        told = listed([_name(table, name) for name in emptied])
        text = f"{told} {'is' if len(emptied) == 1 else 'are'} usually filled, and null in the last published run."
        yield Finding("attention", text, remedy, tab=table.name, column=emptied[0])


def _doubts(table: TableView, published: RunResult, commands: Commands) -> Iterator[Finding]:
    every = [commands.query("List them", DOUBTS, f"_run_id = '{published.run_id}'")]
    if missed := published.doubts.get(table.name):
        first = table.missed[0][0] if table.missed else None
        blocks = f"{counted(missed, 'block')} of `{table.name}` that {'looks' if missed == 1 else 'look'} like a record"
        what = f"{blocks} {'was' if missed == 1 else 'were'} not read"
        what = f"Records of `{table.name}` are missing" if first and first.cause == "count" else what
        text, remedy = (f"{what}: {first.reason}", sentence(first.remedy)) if first else (what, "")
        yield Finding("attention", sentence(text), remedy, every, table.name)
    for at, column in enumerate(table.columns):
        recent = published.doubts.get(f"{table.name}.{column.name}", 0)
        if count := column.doubts or recent:
            doubt = next((row.cells[at].doubt for row in table.rows if row.cells[at].doubt), None)
            what = f"{counted(count, 'value')} of {_name(table, column.name)} {'is' if count == 1 else 'are'} in doubt"
            text, remedy = (f"{what}: {doubt.reason}", sentence(doubt.remedy)) if doubt else (what, "")
            offered = every if recent else [commands.query("List them", DOUBTS)]
            yield Finding("attention", sentence(text), remedy, offered, table.name, column.name)


def _unparsed(table: TableView) -> Iterator[Finding]:
    for at, column in enumerate(table.columns):
        if column.unparsed:
            example = next((row.cells[at].unparsed for row in table.rows if row.cells[at].unparsed), None)
            such = f", {'such as ' * (column.unparsed > 1)}“{clipped(example, 60)}”," if example else ""
            kind, it = column.kind.removeprefix("list of "), "it is" if column.unparsed == 1 else "they are"
            text = f"{counted(column.unparsed, 'text')} of {_name(table, column.name)}{such} can't be read as {kind}"
            remedy = "`_unparsed` keeps the text. To have it in the column, keep the column as text."
            yield Finding("attention", f"{text}, so {it} null.", remedy, tab=table.name, column=column.name)


def _late(runs: Sequence[RunResult], commands: Commands, now: datetime) -> Iterator[Finding]:
    times = [run.started_at for run in runs if not run.replay_of][-2 * RUNS_FOR_A_HABIT :]
    if len(times) >= RUNS_FOR_A_HABIT and times[-1] - times[0] > LEAST_PAUSE:
        pause = max(LEAST_PAUSE, *(later - earlier for earlier, later in pairwise(times)))
        if now - times[-1] > LATE * pause:
            text = f"It has not run for {counted((now - times[-1]).days, 'day')}, since {moment(times[-1])}."
            remedy = f"Before that, it never paused for more than {counted(round(pause / LEAST_PAUSE), 'day')}."
            yield Finding("attention", text, remedy, commands.run("Run it"), "_runs")


def _warnings(runs: Sequence[RunResult]) -> Iterator[Finding]:
    """One that the run before had too is only noted, unless it is about a column's values."""

    def gist(warning: str) -> str:
        return re.sub(r"\d+", "", warning)

    last = runs[-1]
    known = {gist(warning) for run in runs[-2:-1] for warning in run.warnings}
    names = {name for full in last.fill_rates for name in (full, full.partition(".")[2])}
    for warning in last.warnings:
        if not _RESTATED.search(warning):
            is_usual = gist(warning) in known and re.split(r"[: ']", warning)[0] not in names
            yield Finding("note" if is_usual or _HARMLESS.search(warning) else "attention", sentence(warning))


def _changed(last: RunResult, revisions: Sequence[Revision]) -> Iterator[Finding]:
    for each in revisions:
        if each.run == last.run_id and each.reason == "repaired" and not each.waiting and each.changes:
            weak = [f"`{c.column}`" for c in each.changes if c.evidence and c.evidence.strength == "weak"]
            text = "The site changed its design, and the last run repaired the wrapper."
            if weak:
                yield Finding("attention", f"{text} The evidence is weak for {listed(weak)}.", tab="_changes")
            else:
                yield Finding("note", text, tab="_changes")
