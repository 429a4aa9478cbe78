"""Reads the pages of stored rows again, with the wrapper that gave the rows, to find where their values stand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import Any

import pyarrow as pa

from untemplate.engine.accounting.account import Account
from untemplate.engine.table_writer import TableWriter
from untemplate.model.errors import UntemplateError
from untemplate.model.page import Page
from untemplate.model.wrapper import Layout, Table, Wrapper
from untemplate.page.json.blocks import is_json
from untemplate.report import marks
from untemplate.report.origins import reader_for
from untemplate.report.snapshot import snapshot
from untemplate.report.stored_rows import Field, PageKey
from untemplate.spec.site import Spec
from untemplate.storage.archive import Archive
from untemplate.storage.manifest import Manifest
from untemplate.storage.wrappers import WrapperStore
from untemplate.templates.kinds import kind_of

UNREAD_SHOWN = 5


@dataclass(frozen=True)
class Reread:
    page: Page
    table: Table
    layout: Layout
    account: Account
    rows: list[dict[str, Any]]  # typed, as a run would store them

    def agreement(self, fields: Sequence[Field], stored: Sequence[dict[str, Any]]) -> int:
        pairs = ((row, self.rows[row["_position"] - 1]) for row in stored if row["_position"] <= len(self.rows))
        return sum(each.of(row) == each.of(own) for row, own in pairs for each in fields)

    def gives_most(self, fields: Sequence[Field], stored: Sequence[dict[str, Any]]) -> bool:
        """Of the stored values. Not all, since `transform` may replace a column."""
        values = [(each, row) for row in stored for each in fields if each.of(row) is not None]
        return 2 * sum(self.agreement([each], [row]) for each, row in values) >= len(values)

    def copy(self, positions: Sequence[int]) -> tuple[str | None, marks.Marks]:
        """None for an answer that is data, with nothing to look at."""
        template = self.layout.templates[0]
        if is_json(self.page):
            return None, marks.Marks()
        found = marks.find(self.page, self.table.columns, self.layout, self.account.entries, positions)
        found.unread = {each.root.element for each, _ in self.account.roll.unread[:UNREAD_SHOWN] if each.root.element}
        return snapshot(self.page, found, template.is_list, kind_of(template).in_lines), found


def reread(spec: Spec, wrapper: Wrapper, table: Table, page: Page) -> Reread | None:
    try:
        result = reader_for(spec, wrapper, table.round).read_table(page, table)
    except UntemplateError:
        return None
    if result.reading is None or result.account is None:
        return None
    writer = TableWriter(table, {})
    writer.add(0, page, result.reading.rows)
    rows = pa.ipc.open_stream(writer.finish()).read_all().to_pylist(maps_as_pydicts="lossy")
    return Reread(result.reading.page, table, result.reading.layout, result.account, rows)


class Rereader:
    def __init__(self, spec: Spec, store: WrapperStore, manifest: Manifest) -> None:
        self._spec, self._manifest = spec, manifest
        self._archive = Archive(store.home, store.site)
        self.wrapper = cache(store.load)
        self.samples = cache(store.pages)
        self._refs = cache(self._archive.refs)

    def read(self, name: str, key: PageKey, fields: Sequence[Field], stored: Sequence[dict[str, Any]]) -> Reread | None:
        """A saved page may have been overwritten since, so the wrapper's own copy is tried too."""
        run = self._manifest.entry(key[0])
        try:
            wrapper = self.wrapper(run.wrapper_version) if run and run.wrapper_version else None
        except UntemplateError:  # the site's findings say so, and the rows are still worth showing
            return None
        table = wrapper.table(name) if wrapper else None
        if run is None or wrapper is None or table is None:
            return None
        found: list[Reread] = []
        for page in self._pages(run.pages_of or run.id, key[1], wrapper, table, stored[0]["_url"] if stored else None):
            fetched_at: datetime = stored[0]["_fetched_at"] if stored else page.fetched_at
            if each := reread(self._spec, wrapper, table, replace(page, fetched_at=fetched_at, memo={})):
                found.append(each)
                if each.agreement(fields, stored) == len(fields) * len(stored):
                    break
        best = max(found, key=lambda each: each.agreement(fields, stored), default=None)
        return best if best and best.gives_most(fields, stored) else None

    def _pages(self, run_id: str, number: int, wrapper: Wrapper, table: Table, url: str | None) -> Iterator[Page]:
        refs = self._refs(run_id, table.round)
        if number < len(refs) and not (page := self._archive.load(refs[number])).error:
            yield page
        yield from (page for page in self.samples(wrapper.version, table.round) if page.url == url)
