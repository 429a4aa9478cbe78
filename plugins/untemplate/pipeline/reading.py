"""Reads one page with a wrapper: its outcome, and its rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from untemplate.drafting.binding import bind
from untemplate.model.errors import PageError
from untemplate.model.page import Page
from untemplate.model.records import Record, Row
from untemplate.model.verdict import Reading, Verdict
from untemplate.model.wrapper import MAIN_TABLE, Layout, Table, Template, Wrapper
from untemplate.pipeline.rounds import table_spec
from untemplate.pipeline.stages import plugins
from untemplate.spec.site import Spec

OK = Verdict()


@dataclass(frozen=True)
class PageResult:
    verdict: Verdict
    rows: dict[str, list[Row]] = field(default_factory=dict)  # by table; none unless the page is ok
    layout: int | None = None  # its place in the round's table


@dataclass(frozen=True)
class Attempt:
    """One layout's reading of a page, with what each verifier says of it."""

    layout: int
    reading: Reading
    verdicts: dict[str, Verdict]


class Reader:
    def __init__(self, spec: Spec, wrapper: Wrapper, round: str = MAIN_TABLE) -> None:
        keys = table_spec(spec, round)
        self._wrapper = wrapper
        self._extractors = plugins(keys, "extract")
        self._verifiers = plugins(keys, "verify")
        table = wrapper.table(round)
        assert table is not None
        self.table = table
        self._further = [each for each in wrapper.tables if each.round == round and each is not table]

    def read(self, page: Page) -> PageResult:
        if verdict := unfit(page):
            return PageResult(verdict)
        try:
            return self._read(page)
        except PageError as error:
            return PageResult(Verdict("error", str(error)))

    def explain(self, page: Page) -> list[Attempt]:
        """What each layout makes of the page. It may raise `PageError`."""
        readings = [self.reading(page, self.table, layout) for layout in self.table.layouts]
        return [Attempt(number, each, dict(self._verdicts(each))) for number, each in enumerate(readings)]

    def reading(self, page: Page, table: Table, layout: Layout) -> Reading:
        artefacts = {name: self._wrapper.artefacts[key] for name, key in layout.artefacts.items()}
        records = [self._records(template, page, artefacts) for template in layout.templates]
        rows = [row for row in bind(table, layout, records) if row]
        return Reading(page, table, layout, records, rows, artefacts)

    def _read(self, page: Page) -> PageResult:
        objections = []
        for number, layout in enumerate(self.table.layouts):
            reading = self.reading(page, self.table, layout)
            verdict = next((each for _, each in self._verdicts(reading) if each.outcome != "ok"), OK)
            if verdict.outcome == "ok" and reading.rows:
                rows = {each.name: self.reading(page, each, each.layouts[0]).rows for each in self._further}
                return PageResult(OK, {self.table.name: reading.rows} | rows, number)
            objections.append(verdict if verdict.outcome != "ok" else Verdict("mismatch", "no record was found"))
        return PageResult(objections[0])

    def _records(self, template: Template, page: Page, artefacts: Mapping[str, bytes]) -> list[Record]:
        for extractor in self._extractors:
            if extractor.plugin.accepts(template.kind):
                found: list[Record] | None = extractor.call(
                    "extract", template=template, page=page, artefacts=artefacts
                )
                if found is not None:
                    return found
        return []

    def _verdicts(self, reading: Reading) -> Iterator[tuple[str, Verdict]]:
        for verifier in self._verifiers:
            if any(verifier.plugin.accepts(template.kind) for template in reading.layout.templates):
                yield verifier.name, verifier.call("verify", reading=reading) or OK


def unfit(page: Page) -> Verdict | None:
    """Why a page can't hold data, whatever the wrapper."""
    if page.error:
        return Verdict("error", page.error)
    if page.status in (404, 410):
        return Verdict("gone", f"status {page.status}")
    if page.status in (401, 403, 407, 429, 451):
        return Verdict("blocked", f"status {page.status}")
    if page.status >= 400:
        return Verdict("error", f"status {page.status}")
    return None
