"""The fetch step: asks the fetchers for a round's pages, and archives those that are not in a file already."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from functools import cache
from typing import IO

from untemplate.model.errors import RunError
from untemplate.model.fetching import FetchJob, Notice, system_columns
from untemplate.model.page import Page, PageRef
from untemplate.model.wrapper import MAIN_TABLE
from untemplate.pipeline import batches, fetchers
from untemplate.pipeline.state import State
from untemplate.storage import manifest
from untemplate.storage.archive import Index, warc_record

WARC_BYTES = 100_000_000  # a file for an object store waits on the local disk until it is whole


def collect(state: State, round: str, variables: Mapping[str, str], report: Callable[[int], None]) -> Index:
    if state.begun.pages_of:
        return _replayed(state, state.begun.pages_of, round)
    index = Index(datetime.now(UTC), [], [], [])
    with closing(_fetched(state, round, variables)) as items, ExitStack() as stack:
        warc: IO[bytes] | None = None
        for item in items:
            if isinstance(item, Notice):
                (index.gaps if item.incomplete else index.warnings).append(item.message)
                index.partial |= item.partial
                continue
            if isinstance(item, Page):
                if warc is None or warc.tell() > WARC_BYTES:
                    stack.close()
                    # A new name for each attempt, so that a retry never rewrites what an index points to.
                    path = (
                        f"{state.archive.root}/{state.id}/{round}-{len(index.refs):07}-{secrets.token_hex(4)}.warc.gz"
                    )
                    warc = stack.enter_context(state.home.writing(path))
                index.refs.append(PageRef(item.url, path, warc.tell(), system_columns(item.meta)))
                warc.write(warc_record(item))
            else:
                index.refs.append(item)
            report(len(index.refs))
    return index


def _fetched(state: State, round: str, variables: Mapping[str, str]) -> Generator[Page | PageRef | Notice]:
    spec = state.spec

    @cache
    def last_refs() -> dict[str, PageRef]:
        published = [entry for entry in manifest.load(state.home, spec.name).runs if entry.status == "ok"]
        return {ref.url: ref for entry in published[-1:] for ref in state.archive.refs(entry.id, round)}

    def earlier(url: str) -> Page | None:
        page = state.archive.load(last_refs()[url]) if url in last_refs() else None
        return None if page is None or page.error else page

    def earlier_pages() -> Iterator[Page]:
        yield from filter(None, map(earlier, last_refs()))

    if round != MAIN_TABLE:
        rows = (row for part in batches.staged(state, MAIN_TABLE, MAIN_TABLE) for row in part.to_pylist())
        yield from fetchers.further_round(spec, round, FetchJob(spec.folder, variables, earlier=earlier), rows)
        return
    is_known = fetchers.known_records(spec, state.wrapper(round), earlier_pages())
    yield from fetchers.main_round(spec, FetchJob(spec.folder, variables, earlier=earlier, is_known=is_known))


def _replayed(state: State, run_id: str, round: str) -> Index:
    index = state.archive.index(run_id, round)
    if index is None:
        raise RunError(f"the run {run_id} has no pages for {round!r}: it didn't fetch them, or they were pruned")
    return index
