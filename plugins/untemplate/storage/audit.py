"""The audit tables: a row of `_runs` for each run, of `_pages` for each page, and of `_doubts` for each doubt."""

from __future__ import annotations

import json
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from untemplate.engine import formats
from untemplate.model.doubt import Doubt
from untemplate.storage import manifest
from untemplate.storage.home import Home

if TYPE_CHECKING:
    import pyarrow as pa

RUNS = "_runs"
PAGES = "_pages"
DOUBTS = "_doubts"
DOUBT_COLUMNS = {
    **dict.fromkeys(("_run_id", "table_name", "column_name", "url"), "VARCHAR"),
    **dict.fromkeys(("page", "position"), "INTEGER"),
    **dict.fromkeys(("cause", "reason", "text", "remedy"), "VARCHAR"),
}


class RunResult(msgspec.Struct, frozen=True, kw_only=True):
    """What a run did. Columns are named TABLE.COLUMN."""

    site: str
    run_id: str
    status: Literal["ok", "failed", "unloaded"]  # the last is published, and not in `publish.to`
    reason: str = ""  # why it failed
    started_at: datetime
    finished_at: datetime
    pages: dict[str, int] = {}  # by outcome
    rows: dict[str, int] = {}  # published, by table
    complete: bool = False  # the fetch lost no page and didn't stop early, and no record was left unread
    wrapper_version: int | None = None
    wrapper_change: str | None = None  # "learned", "edited", "widened" or "repaired", if this run stored the version
    pending_review: bool = False
    lost_columns: list[str] = []  # usually filled, and empty in this run
    warnings: list[str] = []
    fill_rates: dict[str, float] = {}
    unparsed: dict[str, int] = {}
    scores: list[dict[str, Any]] = []  # of the inducers' candidates, if this run learned
    replay_of: str | None = None
    doubts: dict[str, int] = {}  # of cells by column, and of records by table
    filtered: dict[str, int] = {}  # the rows that `transform.where` left out, by table
    loaded: dict[str, int] = {}  # the rows of each table in `publish.to`; a load comes after `_runs` is written


class PageRow(msgspec.Struct, array_like=True):
    round: str
    number: int
    url: str
    outcome: str
    reason: str | None
    status: int
    rows: int
    layout: int | None
    bytes: int
    fetched_at: datetime


class DoubtRow(msgspec.Struct, array_like=True):
    table: str
    page: int
    url: str
    doubt: Doubt


def run_table(result: RunResult) -> pa.Table:
    import pyarrow as pa

    text, instant = pa.string(), pa.timestamp("us", "UTC")
    types = {
        **{name: text for name in RunResult.__struct_fields__ if name != "loaded"},
        **dict.fromkeys(("started_at", "finished_at"), instant),
        **dict.fromkeys(("pages", "rows", "unparsed", "doubts", "filtered"), pa.map_(text, pa.int64())),
        **dict.fromkeys(("complete", "pending_review"), pa.bool_()),
        **dict.fromkeys(("lost_columns", "warnings"), pa.list_(text)),
        "wrapper_version": pa.int32(),
        "fill_rates": pa.map_(text, pa.float64()),
    }
    row = msgspec.structs.asdict(result) | {"scores": msgspec.json.encode(result.scores).decode()}
    return pa.Table.from_pylist([row], pa.schema(types))


def page_table(run_id: str, pages: Sequence[PageRow]) -> pa.Table:
    import pyarrow as pa

    types = {
        **dict.fromkeys(("_run_id", *PageRow.__struct_fields__), pa.string()),
        **dict.fromkeys(("number", "status", "rows", "layout", "bytes"), pa.int32()),
        "fetched_at": pa.timestamp("us", "UTC"),
    }
    columns = {name: [getattr(page, name) for page in pages] for name in PageRow.__struct_fields__}
    return pa.Table.from_pydict({"_run_id": [run_id] * len(pages), **columns}, pa.schema(types))


def doubt_table(run_id: str, doubts: Sequence[DoubtRow]) -> pa.Table:
    import pyarrow as pa

    rows = [
        (run_id, each.table, it.column, each.url, each.page, it.position, it.cause, it.reason, it.text, it.remedy)
        for each in doubts
        for it in [each.doubt]
    ]
    schema = pa.schema({name: pa.int32() if type == "INTEGER" else pa.string() for name, type in DOUBT_COLUMNS.items()})
    return pa.Table.from_pylist([dict(zip(DOUBT_COLUMNS, row, strict=True)) for row in rows], schema)


def result_of(home: Home, site: str, entry: manifest.Entry) -> RunResult:
    import pyarrow as pa
    import pyarrow.parquet as pq

    path = f"{manifest.folder(site)}/{entry.audit[RUNS].path}"
    try:
        with home.open(path) as file:
            runs = pq.ParquetFile(file).read(use_threads=False)
    except (FileNotFoundError, pa.ArrowInvalid) as error:
        raise formats.damaged(home.locate(path), error) from error
    (row,) = runs.slice(runs["run_id"].to_pylist().index(entry.id), 1).to_pylist(maps_as_pydicts="strict")
    return msgspec.convert(row | {"scores": json.loads(row["scores"])}, RunResult)
