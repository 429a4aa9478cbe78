"""What each version of a wrapper changed, with a page from before and after a repair."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

import msgspec

from untemplate.engine.typed_rows import label
from untemplate.model.records import texts
from untemplate.model.wrapper import MAIN_TABLE, Wrapper
from untemplate.report import columns
from untemplate.report.commands import Command, Commands
from untemplate.report.marks import cell_name
from untemplate.report.reread import Rereader, reread
from untemplate.report.words import clipped, moment
from untemplate.spec.site import Spec
from untemplate.storage.audit import RunResult

VERSIONS_SHOWN = 12
PICTURED_REPAIRS = 2  # the latest; a picture costs a parse, and some kilobytes
SAMPLES_TRIED = 3
RECORDS_SHOWN = 4
MAX_TEXT = 200


class Picture(msgspec.Struct):
    url: str
    html: str | None
    values: dict[str, str]  # by column: the first that the page has
    marks: dict[str, list[str]]


class Change(msgspec.Struct):
    table: str
    column: str
    change: str
    before: str | None
    after: str | None
    evidence: columns.Evidence | None


class Revision(msgspec.Struct):
    """A wrapper's version beside the one before it."""

    version: int
    reason: str
    waiting: bool
    run: str | None  # that made it
    at: str | None
    changes: list[Change]
    table: str  # of the pictures
    before: Picture | None
    after: Picture | None
    commands: list[Command]


def revisions(
    spec: Spec,
    rereader: Rereader,
    versions: Sequence[int],
    candidate: Wrapper | None,
    runs: Sequence[RunResult],
    commands: Commands,
) -> Iterator[Revision]:
    """Newest first."""
    stored = filter(None, map(rereader.wrapper, versions[: -VERSIONS_SHOWN - 2 : -1]))
    wrappers, pictured = [*filter(None, [candidate]), *stored], 0
    for newer, older in pairwise(wrappers):
        changes = [
            Change(each.table, each.column, each.change, each.before, each.after, columns.evidence(each.evidence))
            for each in columns.changes(older, newer)
            if each.change
        ]
        changes.sort(key=lambda each: each.after is not None)
        name = changes[0].table if changes else MAIN_TABLE
        before = after = None
        if newer.reason == "repaired" and changes and pictured < PICTURED_REPAIRS:
            pictured += 1
            before, after = (_picture(spec, rereader, each, name) for each in (older, newer))
        if waiting := newer is candidate:
            run = next((run for run in reversed(runs) if run.pending_review), None)
            offered = review_commands(commands)
        else:
            run = next((run for run in runs if run.wrapper_change and run.wrapper_version == newer.version), None)
            undo = commands.wrappers("Undo it", "rollback", str(older.version))
            offered = [undo] if newer.version == versions[-1] and newer.reason != "edited" else []
        run_id, at = (run.run_id, moment(run.started_at)) if run else (None, None)
        yield Revision(newer.version, newer.reason, waiting, run_id, at, changes, name, before, after, offered)


def review_commands(commands: Commands) -> list[Command]:
    return [
        commands.wrappers("Accept it", "approve"),
        *commands.replay("Then read the pages with it"),
        commands.wrappers("Or discard it", "reject"),
    ]


def _picture(spec: Spec, rereader: Rereader, wrapper: Wrapper, name: str) -> Picture | None:
    """Of the pages that this version was learned from, one that fills the most columns."""
    table = wrapper.table(name)
    if table is None:
        return None
    best, most = None, 0
    for page in rereader.samples(wrapper.version, table.round)[:SAMPLES_TRIED]:
        found = reread(spec, wrapper, table, page)
        if found and (filled := len({name for row in found.account.rows for name in row})) > most:
            best, most = found, filled
        if most >= len(table.layouts[0].sources):
            break
    if best is None:
        return None
    rows = best.account.rows
    first = {
        column.id: position
        for column in table.columns
        if (position := next((at for at, row in enumerate(rows, 1) if column.id in row), None))
    }
    positions = sorted({*range(1, RECORDS_SHOWN + 1), *first.values()})
    html, _ = best.copy(positions)
    shown = [column for column in table.columns if column.id in first]
    return Picture(
        best.page.url,
        html,
        {label(each): clipped(" | ".join(texts(rows[first[each.id] - 1][each.id])), MAX_TEXT) for each in shown},
        {label(each): [cell_name(position, each) for position in positions] for each in shown},
    )
