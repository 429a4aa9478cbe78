"""The fetch step: asks the fetchers for a round's pages, and archives those that are not in a file already."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

from untemplate.model.errors import RunError
from untemplate.model.fetching import CHAIN, REQUEST, FetchJob, Notice
from untemplate.model.page import Page, PageRef
from untemplate.model.wrapper import MAIN_TABLE
from untemplate.pipeline import fetchers, transform
from untemplate.pipeline.levels import Level
from untemplate.pipeline.past_pages import PastPages
from untemplate.pipeline.state import State
from untemplate.spec import rounds
from untemplate.spec.follow import Follow
from untemplate.storage.archive import Index
from untemplate.storage.journal import Journal


def collect(state: State, round: str, variables: Mapping[str, str], report: Callable[[int], None]) -> Index:
    if state.begun.pages_of:
        return _replayed(state, state.begun.pages_of, round)
    index, past = Index(datetime.now(UTC), []), PastPages(state, round)
    with (
        closing(_fetched(past, index, variables)) as items,
        closing(Journal(state.archive, state.id, round)) as journal,
    ):
        for item in items:
            if isinstance(item, Notice):
                _add_notice(index, item)
                continue
            if isinstance(item, Page):
                past.note(item.meta.get(REQUEST, ""), item)
            if chain := item.meta.get(CHAIN):
                index.chains[chain["key"]] = chain
            index.refs.append(journal.add(item) if isinstance(item, Page) else item)
            report(len(index.refs))
    index.known_run = past.known_run
    for run_id, count in past.resumed_from.items():
        source = "an earlier attempt" if run_id == state.id else f"the run {run_id}, which never ended"
        index.warnings.append(f"{round}: went on from {count} of the pages archived by {source}")
    return index


def _add_notice(index: Index, notice: Notice) -> None:
    (index.gaps if notice.incomplete else index.warnings).append(notice.message)
    if notice.partial:
        index.partial, index.caught_up = True, notice.caught_up and (index.caught_up or not index.partial)


def _fetched(past: PastPages, index: Index, variables: Mapping[str, str]) -> Generator[Page | PageRef | Notice]:
    state, round, spec = past.state, past.round, past.state.spec
    job = FetchJob(
        spec.folder, variables, None, past.page, earlier_chain=past.chain, is_empty=past.is_empty, resumed=past.resumed
    )
    if round == MAIN_TABLE:
        adds_up = spec.publish.mode != "replace"
        yield from fetchers.main_round(spec, replace(job, is_known=past.is_known if adds_up else None))
        return
    rows = (row for part in transform.kept(state, rounds.parent(spec, round)) for row in part.to_pylist())
    if isinstance(follow := rounds.table_spec(spec, round), Follow):
        level = Level(follow, past, rows)
        yield from level.pages(job)
        index.links = level.digests
    else:
        yield from fetchers.downloads(spec, round, job, rows)


def _replayed(state: State, run_id: str, round: str) -> Index:
    index = state.archive.index(run_id, round)
    if index is None:
        raise RunError(f"the run {run_id} has no pages for {round!r}: it didn't fetch them, or they were pruned")
    return index
