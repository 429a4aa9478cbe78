"""Reads one page with a wrapper: its outcome, and its rows. A good page costs only the way to its fields."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from untemplate.engine import defaults
from untemplate.engine.accounting import endings
from untemplate.engine.accounting.account import Account, Accountant
from untemplate.engine.accounting.entries import Entry, entries_of
from untemplate.engine.spares import Spares
from untemplate.engine.trails import MAX_COLUMNS, Trails
from untemplate.learning.vocabulary import vocabulary
from untemplate.model.doubt import Doubt
from untemplate.model.errors import PageError
from untemplate.model.fetching import REFUSED
from untemplate.model.page import Page
from untemplate.model.records import Record, Row, texts
from untemplate.model.verdict import USUAL_FILL, Contract, Reading, Terms, Verdict
from untemplate.model.wrapper import MAIN_TABLE, Layout, Table, Template, Wrapper
from untemplate.page import notices
from untemplate.spec.rounds import table_spec
from untemplate.spec.site import Spec
from untemplate.spec.table import TableSpec
from untemplate.stages.defaults import plugins
from untemplate.templates.kinds import kind_of
from untemplate.templates.rows import bind

OK = Verdict()
FEW_VALUES = 2  # a notice's heading and its text can fill so many columns
MANY_VALUES = 12  # with the site's frame around it, it fills no more than these
_IMAGES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF", b"BM", b"II*\0", b"MM\0*", b"\0\0\0", b"\0\0\1\0")
_ARCHIVES = (b"%PDF-", b"PK\3\4", b"\x1f\x8b")


@dataclass(frozen=True)
class PageResult:
    verdict: Verdict
    rows: dict[str, list[Row]] = field(default_factory=dict)  # by table; none unless the page is ok
    layout: int | None = None  # its place in the round's table
    reading: Reading | None = None  # by that layout
    doubts: dict[str, list[Doubt]] = field(default_factory=dict)  # by table
    account: Account | None = None  # of that reading
    spared: tuple[str, ...] = ()  # the ids of the columns that the reading lacks, and the rows have from a spare place


@dataclass(frozen=True)
class Attempt:
    """One layout's reading of a page, with what each verifier says of it."""

    layout: int
    reading: Reading
    verdicts: dict[str, Verdict]


class Reader:
    def __init__(self, spec: Spec, wrapper: Wrapper, round: str = MAIN_TABLE) -> None:
        keys, table = table_spec(spec, round), wrapper.table(round)
        assert table is not None
        self.table = table
        self._wrapper = wrapper
        self._contract = contract_of(keys, table)
        self._extractors = plugins(keys, "extract")
        self._verifiers = plugins(keys, "verify")
        self._further = [each for each in wrapper.tables if each.round == round and each is not table]
        self._accountants: dict[tuple[int, int], Accountant] = {}
        self.vocabulary = partial(vocabulary, keys.vocabulary)
        self._trails = self._trails_of(table.layouts[0])
        self._spares = Spares(table, lambda page, own: self._accounted(page, own, own.layouts[0])[1])

    def read(self, page: Page) -> PageResult:
        if verdict := _failed(page):
            return PageResult(verdict)
        if reason := endings.why_cut(page, [layout.baseline for layout in self.table.layouts]):
            return PageResult(Verdict("error", reason))
        try:
            result = self.read_table(page, self.table, self._trails)
            if result.reading is None or _is_doubtful(result.reading):
                result = self._reconsidered(page, result)
            if result.reading is not None:
                result = self._with_spares(result, result.reading)
                for table in self._further:
                    further = self.read_table(page, table)
                    result.rows.update(further.rows)
                    result.doubts.update(further.doubts)
        except PageError as error:
            return PageResult(Verdict("error", str(error)))
        return result

    def read_table(self, page: Page, table: Table, trails: Trails | None = None) -> PageResult:
        """By the first layout that passes with its usual columns and no doubt, or else by the one that fills most."""
        passed: list[PageResult] = []
        objections: list[tuple[Verdict, Reading]] = []
        for number, layout in enumerate(table.layouts):
            reading, account = self._accounted(page, table, layout, None if number else trails)
            verdict = next((each for _, each in self._verdicts(reading, account) if each.outcome != "ok"), OK)
            if verdict is not OK or not reading.rows:
                objections.append((Verdict("mismatch", "no record was found") if verdict is OK else verdict, reading))
                continue
            if trails and not number:
                trails.learn(reading, account.entries[0])
            doubts = {table.name: account.doubts} if account.doubts else {}
            reading = replace(reading, rows=account.rows) if doubts else reading
            rows = defaults.marked(table, layout, reading.rows, account.doubts)
            passed.append(PageResult(OK, {table.name: rows}, number, reading, doubts, account))
            if number + 1 < len(table.layouts) and not doubts and _has_all_usual(reading):
                break
        if passed:
            return passed[0] if len(passed) == 1 else max(passed, key=lambda each: _filled(each.rows[table.name]))
        return PageResult(max(objections, key=lambda each: (_filled(each[1].rows), each[0].outcome != "mismatch"))[0])

    def explain(self, page: Page) -> list[Attempt]:
        """What each layout makes of the page. It may raise `PageError`."""
        found = [self._accounted(page, self.table, layout) for layout in self.table.layouts]
        return [Attempt(number, each[0], dict(self._verdicts(*each))) for number, each in enumerate(found)]

    def reading(self, page: Page, table: Table, layout: Layout) -> Reading:
        """As the layout's templates read the page, with nothing settled or withheld."""
        return self.entries(page, table, layout)[0]

    def _with_spares(self, result: PageResult, reading: Reading) -> PageResult:
        name, (row, *others) = self.table.name, reading.rows
        if others or len(row) == len(self.table.columns):
            return result
        found, doubts = self._spares.fill(reading.page, row, result.doubts.get(name, ()))
        if not found:
            return result
        rows = defaults.marked(self.table, reading.layout, [row | found], doubts)
        return replace(result, rows={name: rows}, doubts={name: doubts} if doubts else {}, spared=tuple(found))

    def _trails_of(self, layout: Layout) -> Trails | None:
        if layout.artefacts or layout.baseline is None or any(each.is_list for each in layout.templates):
            return None
        if sum(kind_of(layout.templates[each.template]).by_markup for each in layout.sources.values()) > MAX_COLUMNS:
            return None
        trails = Trails(layout, self._accountant(self.table, layout).expectations)
        kinds = {layout.templates[at].kind for at in trails.templates}
        asked = [each.plugin for each in self._extractors if any(map(each.plugin.accepts, kinds))]
        return trails if kinds and all(each.by_markup for each in asked) else None

    def _accountant(self, table: Table, layout: Layout) -> Accountant:
        key = id(table), id(layout)  # the accountant holds both, so their ids stay theirs
        if key not in self._accountants:
            self._accountants[key] = Accountant(table, layout, self.vocabulary)
        return self._accountants[key]

    def entries(
        self, page: Page, table: Table, layout: Layout, trails: Trails | None = None
    ) -> tuple[Reading, list[Entry]]:
        page = page.as_written if layout.as_written else page
        artefacts = {name: self._wrapper.artefacts[key] for name, key in layout.artefacts.items()}
        cells = trails.follow(page) if trails else {}
        known = trails.records(cells, page) if trails else {}
        records = [known.get(at) or self._records(each, page, artefacts) for at, each in enumerate(layout.templates)]
        if not records[0] and not layout.templates[0].is_list:
            records[0] = [Record({})]  # the page is the record, whichever templates find its values
        entries = [each for each in entries_of(layout, records, bind(table, layout, records)) if each.row]
        for entry in entries if cells else ():
            entry.routine = frozenset(name for name, cell in cells.items() if entry.origins.get(name) == cell.nodes)
        contract = self._contract if table.name == self.table.name else Contract()
        return Reading(page, table, layout, records, [each.row for each in entries], artefacts, contract), entries

    def _accounted(
        self, page: Page, table: Table, layout: Layout, trails: Trails | None = None
    ) -> tuple[Reading, Account]:
        """The verifiers are shown the values in doubt too, since many of them are a sign of a new design."""
        reading, entries = self.entries(page, table, layout, trails)
        account = self._accountant(table, layout).account(reading, entries)
        rows = [each.row for each in account.entries]
        return replace(reading, rows=rows, set_aside=frozenset(account.roll.set_aside)), account

    def _reconsidered(self, page: Page, result: PageResult) -> PageResult:
        """A page that doesn't fit may be no data page at all."""
        template = self.table.layouts[0].templates[0]
        if _is_binary(page):
            return PageResult(Verdict("error", "the file is no text, so it is no web page"))
        if not result.verdict.repairable:
            return result
        verdict = notices.notice(page, mismatched=result.reading is None)
        if verdict and verdict.outcome == "empty" and not template.is_list:
            verdict = Verdict("gone", verdict.reason) if result.reading is None else None
        if verdict is None and result.reading is None:
            if kind_of(template).fits_any_page:
                verdict = Verdict("empty", f"the page has no {template.kind}s")
            elif template.is_list and not any(each.reading.rows for each in self.explain(page)):
                verdict = notices.no_results(page)
        return PageResult(verdict) if verdict else result

    def _records(self, template: Template, page: Page, artefacts: Mapping[str, bytes]) -> list[Record]:
        for each in self._extractors:
            if each.plugin.accepts(template.kind):
                found: list[Record] | None = each.call("extract", template=template, page=page, artefacts=artefacts)
                if found is not None:
                    return found
        return kind_of(template).read(template, page)

    def _verdicts(self, reading: Reading, account: Account) -> Iterator[tuple[str, Verdict]]:
        layout, entries = reading.layout, account.entries
        is_known = not layout.templates[0].is_list and any(each.routine >= layout.sources.keys() for each in entries)
        for verifier in (each for each in self._verifiers if not (is_known and each.plugin.by_markup)):
            if any(verifier.plugin.accepts(template.kind) for template in reading.layout.templates):
                yield verifier.name, verifier.call("verify", reading=reading) or OK
        if account.doubts and (verdict := _too_doubtful(reading, account)):
            yield "accounting", verdict


def unfit(page: Page) -> Verdict | None:
    """Why a page holds no data, whatever the wrapper. Such a page is never learned from."""
    if verdict := _failed(page):
        return verdict
    if reason := endings.why_cut(page, ()):
        return Verdict("error", reason)
    if _is_binary(page):
        return None if page.body.startswith(_IMAGES) else Verdict("error", "the file is no text, so it is no web page")
    try:
        return notices.notice(page)
    except PageError as error:
        return Verdict("error", str(error))


def commonest_rejection(verdicts: Sequence[tuple[str, Verdict]]) -> str:
    """The commonest of these pages' verdicts, with the first address that has it."""
    (outcome, reason), count = Counter((each.outcome, each.reason) for _, each in verdicts).most_common(1)[0]
    example = next(url for url, each in verdicts if (each.outcome, each.reason) == (outcome, reason))
    return f"{outcome}: {reason} ({example}{f' and {count - 1} more' if count > 1 else ''})"


def contract_of(keys: TableSpec, table: Table) -> Contract:
    terms = {
        column.id: Terms(given.required, given.type is not None, given.min, given.max, given.pattern)
        for column in table.columns
        if (given := keys.fields.get(column.name))
    }
    return Contract({name: each for name, each in terms.items() if each != Terms()}, keys.rows.min, keys.rows.max)


def _too_doubtful(reading: Reading, account: Account) -> Verdict | None:
    """A page on which most columns are in doubt is of another design, and a required value can't be withheld."""
    withheld = [(name, doubt) for each in account.entries for name, doubt in each.doubts.items() if doubt.withholds]
    kept = {name for row in account.rows for name in row}
    lost = {name: doubt for name, doubt in withheld if name not in kept and doubt.cause != "format"}
    if len(lost) > len(kept):
        doubt = next(iter(lost.values()))
        return Verdict("mismatch", f"most columns are in doubt, such as {doubt.column}: {doubt.reason}")
    for name, doubt in withheld:
        if reading.contract.columns.get(name, Terms()).required:
            reason = f"fields.{doubt.column} is required, and {doubt.text[:60]!r} is in doubt: {doubt.reason}"
            return Verdict("mismatch", reason, repairable=name in lost)
    return None


def _failed(page: Page) -> Verdict | None:
    if page.error:
        return Verdict("error", page.error)
    if refused := page.meta.get(REFUSED):
        return Verdict("blocked", refused)
    if page.status < 400:
        return None
    if page.status in (404, 410):
        return Verdict("gone", f"status {page.status}")
    if page.status in (401, 403, 407, 429, 451):
        return Verdict("blocked", f"status {page.status}; the site refuses these requests, or so many of them")
    return Verdict("error", f"status {page.status}")


def _is_binary(page: Page) -> bool:
    head = page.body[:512]
    return head.startswith(_ARCHIVES) or (head.count(0) > 3 and b"<\0" not in head and b"<html" not in head.lower())


def _is_doubtful(reading: Reading) -> bool:
    """Whether a reading that passed may yet be of a notice whose lines stand where the values did."""
    if len(reading.rows) > 1 or kind_of(reading.layout.templates[0]).fits_any_page:
        return False
    (row,) = reading.rows
    lacking = len(reading.lacking)
    if lacking and 2 * lacking >= len(reading.usual):
        return True
    if len(row) > (MANY_VALUES if lacking else FEW_VALUES):
        return False
    return any(notices.may_be_notice(text) for value in row.values() for text in texts(value)[:1])


def _has_all_usual(reading: Reading) -> bool:
    usual = (column.id for column in reading.table.columns if column.profile.fill >= USUAL_FILL)
    return all(any(name in row for row in reading.rows) for name in usual)


def _filled(rows: list[Row]) -> int:
    return sum(map(len, rows))
