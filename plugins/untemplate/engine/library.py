"""The engine as a library: a wrapper that is learned, used and repaired in memory. See docs/library.md."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
from msgspec.structs import replace

from untemplate.engine import formats, judgement, learner, wrapper_codec
from untemplate.engine.atomic_file import replacing
from untemplate.engine.doubt_warnings import doubt_warnings
from untemplate.engine.given_pages import NO_ADDRESS, GivenPage, GivenPages, page_from, pages_from
from untemplate.engine.reader import Reader, commonest_rejection, unfit
from untemplate.engine.table_writer import TableWriter
from untemplate.engine.tally import Tally
from untemplate.engine.typed_rows import unparsed_warnings
from untemplate.model.doubt import Doubt
from untemplate.model.errors import RunError, SpecError
from untemplate.model.page import Page
from untemplate.model.verdict import REJECTED, Outcome, Verdict
from untemplate.model.wrapper import MAIN_TABLE, Table, Wrapper
from untemplate.spec.engine_keys import engine_keys, spec_from
from untemplate.spec.site import Spec

SPEC = "spec"  # in a saved wrapper: the keys that it was learned with


class TableWarning(UserWarning):
    """Something that a run would tell of a table, such as a rejected page."""


@dataclass(frozen=True)
class Extraction:
    """What one page gave."""

    outcome: Outcome
    reason: str = ""  # why it is not "ok"
    warnings: list[str] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)  # typed values by column name
    doubts: list[Doubt] = field(default_factory=list)  # each of those that the warnings sum up


class SiteWrapper:
    """One site's wrapper. No call changes it, so threads can share it, and it can be pickled."""

    __slots__ = ("_reader", "_spec", "_warnings", "_wrapper")

    def __init__(self, spec: Spec, wrapper: Wrapper, told: Sequence[str] = ()) -> None:
        self._spec, self._wrapper, self._warnings = spec, wrapper, tuple(dict.fromkeys(told))
        self._reader = Reader(spec, wrapper)

    def __repr__(self) -> str:
        return f"<wrapper with the columns {', '.join(self.columns)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._encoded(), self._warnings)

    @property
    def columns(self) -> list[str]:
        """The keys of each record, in order."""
        return _data_columns(_finished(TableWriter(self._reader.table, {})))

    @property
    def warnings(self) -> list[str]:
        """What the learning or the repair that made this wrapper had to tell."""
        return list(self._warnings)

    def extract(self, html: GivenPage, url: str | None = None, fetched_at: datetime | None = None) -> Extraction:
        """Verifies and reads one page. A page that doesn't pass raises nothing: see the outcome."""
        page = page_from(html, url, fetched_at)
        result = self._reader.read(page)
        if result.reading is None:
            return Extraction(result.verdict.outcome, result.verdict.reason)
        writer = TableWriter(result.reading.table, {})
        writer.add(0, page, result.rows[MAIN_TABLE])
        rows = _finished(writer)
        doubts = result.doubts.get(MAIN_TABLE, [])
        told = doubt_warnings(MAIN_TABLE, [(page.url, each) for each in doubts])
        told += unparsed_warnings(result.reading.table, writer.converter.unparsed, rows["_unparsed"])
        return Extraction("ok", "", told, rows.select(_data_columns(rows)).to_pylist(), doubts)

    def table(self, pages: GivenPages, name: str = MAIN_TABLE) -> pa.Table:
        """The rows of the pages that pass. Each thing that a run would warn of is a Python warning.

        Raises `RunError` if no page passes, or if the rows fail the verifiers as a whole.
        """
        table = self._table_named(name)
        writer, tally, verdicts = TableWriter(table, {}), Tally(), list[tuple[str, Verdict]]()
        doubts: list[tuple[str, Doubt]] = []
        for number, page in enumerate(pages_from(pages)):
            result = self._reader.read(page)
            tally.add(number, result)
            writer.add(number, page, result.rows.get(name, []))
            verdicts.append((page.url, result.verdict))
            doubts += [(page.url, each) for each in result.doubts.get(name, ())]
        failures, told = judgement.check(self._spec, self._wrapper, tally) if verdicts else ([], [])
        if verdicts and not any(verdict.outcome in ("ok", "empty") for _, verdict in verdicts):
            cause = commonest_rejection(verdicts)
            raise RunError(f"none of the {len(verdicts)} pages has data; {cause}; after a redesign, call `repair`")
        if failures:
            raise RunError("; ".join(failures))
        if rejected := [(url, verdict) for url, verdict in verdicts if verdict.outcome in REJECTED]:
            told.insert(0, f"{len(rejected)} of {len(verdicts)} pages were rejected; {commonest_rejection(rejected)}")
        rows = _finished(writer)
        told += doubt_warnings(name, doubts)
        for message in (*told, *unparsed_warnings(table, writer.converter.unparsed, rows["_unparsed"])):
            warnings.warn(message, TableWarning, stacklevel=2)
        addresses = [None if url.startswith(NO_ADDRESS) else url for url in rows["_url"].to_pylist()]
        rows = rows.set_column(rows.column_names.index("_url"), "_url", pa.array(addresses, pa.string()))
        return rows.drop_columns("_fetched_at")

    def repair(self, pages: GivenPages) -> SiteWrapper:
        """A new wrapper with the same columns, which reads these pages too.

        Raises `RunError` if none of the pages can be read, even after a repair.
        """
        loaded = _some(pages, "repair from")
        tally = Tally()
        for number, page in enumerate(loaded):
            tally.add(number, self._reader.read(page))
        spec = self._spec.model_copy(update={"repair": True})
        found = judgement.judge(spec, self._wrapper, tally, loaded.__getitem__, widens=False)
        if found.wrapper is None and not tally.passed and not tally.empty:
            cause = commonest_rejection([(page.url, self._reader.read(page).verdict) for page in loaded])
            raise RunError("; ".join(found.warnings or [f"no page can be repaired from; {cause}"]))
        return SiteWrapper(self._spec, found.wrapper or self._wrapper, found.warnings)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one JSON file, which `untemplate.load` reads."""
        target = Path(path).expanduser()
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target) as file:
                file.write(self._encoded())
        except OSError as error:
            raise SpecError(f"the wrapper can't be saved as {target}: {error.strerror}; name a file") from error

    def _encoded(self) -> bytes:
        return formats.encode({SPEC: engine_keys(self._spec), **wrapper_codec.to_plain(self._wrapper)}, indent=1)

    def _table_named(self, name: str) -> Table:
        tables = {table.name: table for table in self._wrapper.tables if table.round == MAIN_TABLE}
        if name not in tables:
            raise SpecError(f"the wrapper has no table {name!r}; it has {', '.join(tables)}")
        return tables[name]


def learn(pages: GivenPages, keys: Mapping[str, Any]) -> SiteWrapper:
    """As a first run does, it learns on a sample, and then repairs and widens for the other pages."""
    spec, loaded = spec_from(keys), _some(pages, "learn from")
    sample = learner.sample_for(spec, len(loaded), loaded.__getitem__)
    if not sample:
        cause = commonest_rejection([(page.url, verdict) for page in loaded if (verdict := unfit(page))])
        raise RunError(f"none of the {len(loaded)} pages can be learned from; {cause}")
    learned = learner.learn(spec, list(sample.values()))
    reader, tally = Reader(spec, learned.wrapper), Tally()
    for number, page in enumerate(loaded):
        # A page outside the sample is read as a copy, so that its tree is freed.
        tally.add(number, reader.read(sample.get(number) or page_from(page)))
    found = judgement.judge(spec, learned.wrapper, tally, loaded.__getitem__)
    if found.wrapper is None or found.pending:
        return SiteWrapper(spec, learned.wrapper, [*learned.warnings, *(() if found.pending else found.warnings)])
    return SiteWrapper(spec, replace(found.wrapper, reason="learned"), [*learned.warnings, *found.warnings])


def load_file(path: Path) -> SiteWrapper:
    """A saved wrapper, or a wrapper.json of the store, whose trained files stand beside it."""

    def beside(key: str) -> tuple[bytes | None, str]:
        file = path.parent / Path(key).name
        return file.read_bytes() if file.is_file() else None, str(file)

    try:
        data = path.read_bytes()
    except OSError as error:
        raise SpecError(f"{path} can't be read: {error.strerror}; give a file that `save` wrote") from error
    return _decoded(data, str(path), beside)


def _decoded(data: bytes, place: str, artefact: Any, told: Sequence[str] = ()) -> SiteWrapper:
    wrapper = wrapper_codec.decode(data, place, artefact)
    if wrapper.table() is None:
        raise formats.damaged(place, f"it has no table {MAIN_TABLE!r}")
    return SiteWrapper(spec_from(formats.decode(data, formats.SpecKeys, place).spec), wrapper, told)


def _unpickled(data: bytes, told: Sequence[str]) -> SiteWrapper:
    return _decoded(data, "the pickled wrapper", lambda key: (None, key), told)


def _some(pages: GivenPages, purpose: str) -> list[Page]:
    if loaded := list(pages_from(pages)):
        return loaded
    raise SpecError(f"there are no pages to {purpose}; give a list of HTML texts, paths or (address, html) pairs")


def _finished(writer: TableWriter) -> pa.Table:
    return pa.ipc.open_stream(writer.finish()).read_all()


def _data_columns(rows: pa.Table) -> list[str]:
    return [name for name in rows.column_names if not name.startswith("_")]
