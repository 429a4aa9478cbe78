"""Extracts one batch of pages. It stages only rows, and a summary that can be merged with the other batches'."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

import msgspec
import pyarrow as pa

from untemplate.engine import reader
from untemplate.engine.gc_pause import collect_last_page, collector_paused, free
from untemplate.engine.reader import Reader, unfit
from untemplate.engine.table_writer import OWN_COLUMNS, TableWriter
from untemplate.engine.tally import Tally
from untemplate.engine.typed_rows import TEXT_MAP
from untemplate.model.fetching import CHAIN_END, LED_TO
from untemplate.model.page import Page
from untemplate.model.verdict import REJECTED, Outcome, Verdict
from untemplate.model.wrapper import Table, Wrapper
from untemplate.pipeline.state import State
from untemplate.storage.audit import DoubtRow, PageRow


class Summary(msgspec.Struct):
    pages: list[PageRow]
    tally: Tally
    gaps: list[str] = []  # why pages may have been lost
    rows: dict[str, int] = {}  # by table
    filled: dict[str, int] = {}  # by TABLE.COLUMN
    unparsed: dict[str, int] = {}
    doubts: list[DoubtRow] = []


class Extractor:
    """Reads any of a round's batches with the wrapper as it was learned or, `again`, as it was judged."""

    def __init__(self, state: State, round: str, again: bool) -> None:
        self.state, self.round, self.again = state, round, again
        wrapper = state.wrapper(round, "judge" if again else "learn")
        assert wrapper is not None  # learning fails where there are pages and no wrapper
        self.reader = Reader(state.spec, wrapper, round)
        self.tables = tables_of(wrapper, round)
        self.batches = state.batches(round)
        self.meta = _meta_columns(state, round)

    @collector_paused()
    def extract(self, batch: int) -> None:
        summary = Summary([], Tally())
        writers = {table.name: TableWriter(table, self.meta) for table in self.tables}
        for number in self.batches[batch]:
            page = self.state.page(self.round, number)
            result = self.reader.read(page)
            summary.tally.add(number, result)
            count = len(result.rows.get(self.round, ()))
            summary.pages.append(_page_row(self.round, number, page, result.verdict, count, result.layout))
            if _breaks_chain(page, result.verdict):
                summary.gaps.append(f"the chain of pages breaks off at {page.url} ({result.verdict.reason})")
            for name, rows in result.rows.items():
                writers[name].add(number, page, rows)
            for name, doubts in result.doubts.items():
                summary.doubts += [DoubtRow(name, number, page.url, each) for each in doubts]
            free(page)
            del page, result
            collect_last_page()
        name = _name(self.round, batch, self.again)
        self.state.put(f"{name}.rows", {table: writer.finish() for table, writer in writers.items()})
        for table, writer in writers.items():
            summary.rows[table] = writer.count
            summary.filled |= {f"{table}.{column}": count for column, count in writer.converter.filled.items()}
            summary.unparsed |= {f"{table}.{column}": count for column, count in writer.converter.unparsed.items()}
        self.state.put(name, summary)


def tables_of(wrapper: Wrapper, round: str) -> list[Table]:
    return [table for table in wrapper.tables if table.round == round]


def summaries(state: State, round: str, again: bool) -> Iterator[Summary]:
    return (state.need(_name(round, batch, again), Summary) for batch in range(len(state.batches(round))))


def is_extracted_again(state: State, round: str) -> bool:
    return state.judged(round).wrapper is not None


def staged(state: State, round: str, table: str) -> Iterator[pa.RecordBatch]:
    """A judged round's final rows, in page order."""
    again = is_extracted_again(state, round)
    for batch in range(len(state.batches(round))):
        yield from pa.ipc.open_stream(state.need(f"{_name(round, batch, again)}.rows", dict[str, bytes])[table])


def survey(state: State, round: str) -> Iterator[PageRow]:
    """What can be said of the pages when no wrapper could be learned."""
    for number in range(len(state.index(round).refs)):
        page = state.page(round, number)
        yield _page_row(round, number, page, unfit(page) or Verdict("mismatch", "no wrapper could be learned"))


def commonest_rejection(pages: list[PageRow]) -> str:
    return reader.commonest_rejection(
        [(page.url, Verdict(cast("Outcome", page.outcome), page.reason or "")) for page in pages]
    )


def _breaks_chain(page: Page, verdict: Verdict) -> bool:
    """Whether the crawl took a page for its list's last, though it only hides the link to the rest."""
    is_missing = verdict.outcome == "gone" and LED_TO in page.meta
    return CHAIN_END in page.meta and (verdict.outcome in REJECTED or is_missing)


def _page_row(
    round: str, number: int, page: Page, verdict: Verdict, rows: int = 0, layout: int | None = None
) -> PageRow:
    reason = verdict.reason or None
    return PageRow(
        round, number, page.url, verdict.outcome, reason, page.status, rows, layout, len(page.body), page.fetched_at
    )


def _meta_columns(state: State, round: str) -> dict[str, pa.DataType]:
    """The system columns that the fetcher gave. All of the round's pages decide their types, not one batch's."""
    only_maps: dict[str, bool] = {}
    for ref in state.index(round).refs:
        for key, value in ref.meta.items():
            if key.startswith("_") and key not in OWN_COLUMNS:
                only_maps[key] = only_maps.get(key, True) and isinstance(value, dict | None)
    return {key: TEXT_MAP if only_maps[key] else pa.string() for key in sorted(only_maps)}


def _name(round: str, batch: int, again: bool) -> str:
    return f"{round}/{'again' if again else 'extract'}/{batch}"
