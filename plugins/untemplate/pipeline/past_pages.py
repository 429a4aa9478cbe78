"""What earlier crawls tell a fetch: the last published run's pages, and those of an attempt that was cut off."""

from __future__ import annotations

from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from untemplate.engine.reader import PageResult, Reader, unfit
from untemplate.model.fetching import SENT
from untemplate.model.page import Page, PageRef
from untemplate.model.verdict import REJECTED
from untemplate.pipeline.state import State, staging
from untemplate.storage import journal, manifest
from untemplate.storage.archive import Index


class PastPages:
    def __init__(self, state: State, round: str) -> None:
        self.state, self.round = state, round
        self.resumed_from: Counter[str] = Counter()  # pages, by the run that fetched them
        self.known_run: str | None = None  # the run whose records `is_known` went by, once it was asked
        self._began = datetime.now(UTC)
        self._published = manifest.load(state.home, state.spec.name)
        self._last = self._published.last_published()
        self._unpublished: dict[float, dict[str, tuple[str, PageRef]]] = {}

    @cached_property
    def index(self) -> Index | None:
        """The last published run's, unless its pages were pruned."""
        return self.state.archive.index(self._last.id, self.round) if self._last else None

    def page(self, url: str) -> Page | None:
        page = self.state.archive.load(self._refs[url]) if url in self._refs else None
        return None if page is None or page.error or SENT in page.meta else page

    def chain(self, key: str) -> dict[str, Any] | None:
        return self.index.chains.get(key) if self.index else None

    def read(self, page: Page) -> PageResult | None:
        """With the wrapper as it stands, if there is one."""
        return self._reader.read(page) if self._reader else None

    def is_empty(self, page: Page) -> bool | None:
        result = self.read(page)
        return None if result is None else result.verdict.outcome == "empty"

    def is_known(self, page: Page) -> bool:
        """Only the last record counts, since old ones may be pinned to the top of a list."""
        return not self._known.isdisjoint(self._keys(self.read(page))[-1:])

    def resumed(self, key: str, seconds: float) -> Page | None:
        """A page that failed, or that is a wall, is worth asking for again."""
        if seconds not in self._unpublished:
            self._unpublished[seconds] = self._archived_within(timedelta(seconds=seconds))
        if key not in self._unpublished[seconds]:
            return None
        page = self.state.archive.load(self._unpublished[seconds][key][1])
        verdict = unfit(page)
        return None if page.status >= 400 or (verdict and verdict.outcome != "empty") else page

    def note(self, key: str, page: Page) -> None:
        """Counts a page that the fetch has taken, if it is an earlier attempt's."""
        if page.fetched_at < self._began:
            self.resumed_from.update(found[key][0] for found in self._unpublished.values() if key in found)

    def _archived_within(self, age: timedelta) -> dict[str, tuple[str, PageRef]]:
        """By this run's earlier attempts, and by runs that never ended. Pages from before a publication are stale."""
        state = self.state
        since = max([self._began - age, *([self._last.as_of] if self._last else [])])
        unended = [name for name in state.home.names(staging(state.spec.name)) if not self._published.entry(name)]
        found = [
            (at, key, run_id, ref)
            for run_id in {state.id, *unended}
            for key, at, ref in journal.answered(state.archive, run_id, self.round, since)
        ]
        return {key: (run_id, ref) for _, key, run_id, ref in sorted(found, key=lambda each: each[0])}

    @cached_property
    def _refs(self) -> dict[str, PageRef]:
        return {ref.url: ref for ref in self.index.refs} if self.index else {}

    @cached_property
    def _reader(self) -> Reader | None:
        wrapper = self.state.wrapper(self.round)
        return Reader(self.state.spec, wrapper, self.round) if wrapper and wrapper.table(self.round) else None

    @cached_property
    def _known(self) -> set[str]:
        """The records of the last run that left no gap. Stopping at a later run's would leave its gap for good."""
        for run_id in (self._last and self._last.id, self.index and self.index.known_run):
            index = self.state.archive.index(run_id, self.round) if isinstance(run_id, str) else None
            if index and (keys := self._keys_of_whole(index)) is not None:
                self.known_run = str(run_id)
                return keys
        return set()

    def _keys_of_whole(self, index: Index) -> set[str] | None:
        if index.gaps or (index.partial and not index.caught_up):
            return None
        keys: set[str] = set()
        for ref in index.refs:
            result = self.read(self.state.archive.load(ref))
            if result is None or result.verdict.outcome in REJECTED or loses_records(result):
                return None
            keys.update(self._keys(result))
        return keys

    def _keys(self, result: PageResult | None) -> list[str]:
        """By `publish.key`, or else by all values."""
        if result is None or self._reader is None:
            return []
        key, columns = self.state.spec.publish.key, self._reader.table.columns
        names = {column.name for column in columns}
        ids = [column.id for column in columns if column.name in key or not (key and names.issuperset(key))]
        values = ([row.get(column) for column in ids] for row in result.rows.get(self.round, ()))
        return [repr(each) for each in values if any(each)]


def loses_records(result: PageResult) -> bool:
    return any(doubt.loses_records for doubts in result.doubts.values() for doubt in doubts)
