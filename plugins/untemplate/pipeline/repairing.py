"""Gives a table a further layout for pages that its layouts don't read, and tries it before it is accepted."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from msgspec.structs import replace

from untemplate.drafting.clustering import by_template
from untemplate.drafting.profiling import profile_of, shows_names
from untemplate.model.errors import PageError, PluginError, RunError
from untemplate.model.induction import Candidate, Draft
from untemplate.model.page import Page
from untemplate.model.records import Row, texts
from untemplate.model.verdict import USUAL_FILL
from untemplate.model.wrapper import Layout, Table, Wrapper
from untemplate.pipeline.assembling import extended, fitted, layout_of
from untemplate.pipeline.inducing import propose, task_for
from untemplate.pipeline.reading import PageResult, Reader
from untemplate.pipeline.rounds import table_spec
from untemplate.pipeline.stages import FOR_REPAIR
from untemplate.pipeline.tally import spread
from untemplate.spec.site import Spec
from untemplate.values.profiles import blended

SUSPECTS_READ = 24
PAGES_LEARNED_FROM = 10
PAGES_COMPARED = 4  # of those that passed, to see that a change leaves them alone
MAX_ATTEMPTS = 4  # each is an induction
MAX_LAYOUTS = 8
MOST_COLUMNS = 0.7  # for a few odd pages among good ones to count as a design of their own
SURE = 7.0  # a column's score that takes a label, a name or known values


@dataclass
class Workshop:
    """A wrapper under repair, with the pages that it has learned from and what there is to tell."""

    spec: Spec
    wrapper: Wrapper
    round: str
    load: Callable[[int], Page]
    sample: set[int] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.keys = table_spec(self.spec, self.round)
        self.load = cache(self.load)

    @property
    def table(self) -> Table:
        table = self.wrapper.table(self.round)
        assert table is not None
        return table

    def read(self, pages: Sequence[Page], table: Table, files: Mapping[str, bytes] = {}) -> list[PageResult]:
        reader = Reader(self.spec, replace(self.wrapper, artefacts={**self.wrapper.artefacts, **files}), self.round)
        return [reader.read_table(page, table) for page in pages]

    def accept(self, table: Table, reason: str, numbers: Sequence[int], files: Mapping[str, bytes] = {}) -> None:
        tables = tuple(table if each.name == table.name else each for each in self.wrapper.tables)
        used = {key for each in tables for layout in each.layouts for key in layout.artefacts.values()}
        artefacts = {key: data for key, data in {**self.wrapper.artefacts, **files}.items() if key in used}
        reason = self.wrapper.reason if self.sample else reason
        self.wrapper = replace(self.wrapper, tables=tables, reason=reason, artefacts=artefacts)
        self.sample.update(numbers)


def repair(shop: Workshop, suspects: list[int], trusted: list[int]) -> None:
    """`trusted` are the pages that were read well. Each design among the `suspects` gets a layout."""
    pending = {shop.load(number): number for number in spread(suspects, SUSPECTS_READ)}
    good = [shop.load(number) for number in spread(trusted, PAGES_COMPARED)]
    alone = False
    for _ in range(MAX_ATTEMPTS):
        if not pending:
            return
        cluster = [*pending][:1] if alone else by_template([*pending])[0]
        numbers = spread([pending[page] for page in cluster], PAGES_LEARNED_FROM)
        is_odd = len(cluster) / min(len(suspects), SUSPECTS_READ) * len(suspects) < len(trusted)
        before = shop.table
        objection = _add_layout(shop, before, numbers, good, is_odd)
        if objection is None:
            layouts = tuple(each for each in shop.table.layouts if all(each is not old for old in before.layouts))
            results = shop.read([*pending], replace(shop.table, layouts=layouts))
            pending = {page: pending[page] for page, result in zip(pending, results, strict=True) if not result.reading}
            for further in shop.wrapper.tables:
                if further.round == shop.round != further.name and not is_odd:
                    _repair_further(shop, further, numbers, good)
        elif len(cluster) == 2:  # too few to be sorted, so one may be a stray
            alone = True
        else:
            shop.warnings.append(f"no repair was made for {cluster[0].url}: {objection}")
            pending = {page: number for page, number in pending.items() if page not in cluster}


def _repair_further(shop: Workshop, table: Table, numbers: list[int], good: Sequence[Page]) -> None:
    if any(result.reading for result in shop.read([shop.load(number) for number in numbers], table)):
        return
    if objection := _add_layout(shop, table, numbers, good, is_odd=True):
        shop.warnings.append(f"the table {table.name} has no rows in the new design: {objection}")


def _add_layout(shop: Workshop, table: Table, numbers: list[int], good: Sequence[Page], is_odd: bool) -> str | None:
    """Gives the objection, if there is one."""
    pages = [shop.load(number) for number in numbers]
    candidate = _recover(shop, table, pages)
    if candidate is None:
        return "none of the columns was found"
    drafts = {draft.column: draft for draft in candidate.drafts if draft.column}
    known = [column for column in table.columns if any(column.id in each.sources for each in table.layouts[:1])]
    lost = [column for column in known if column.id not in drafts]
    if not _is_enough(candidate, table, is_odd):
        return f"too few columns were found with confidence; not {_listed([column.name for column in lost])}"
    layout, files = fitted(shop.keys, layout_of(candidate, drafts), pages)
    results = shop.read(pages, replace(table, layouts=(layout,)), files)
    failed = [result.verdict.reason for result in results if not result.reading]
    if 2 * len(failed) > len(pages):
        return f"the new layout failed its trial: {failed[0]}"
    repaired = replace(table, layouts=(layout, *table.layouts[: MAX_LAYOUTS - 1]))
    if is_odd or _rows(shop.read(good, repaired, files)) != _rows(shop.read(good, table)):
        repaired = replace(table, layouts=(*repaired.layouts[1:], layout))
    if not is_odd:
        repaired = _with_profiles(repaired, drafts, pages)
    shop.accept(repaired, "repaired", numbers, files)
    shop.warnings.append(f"{table.name} was repaired for a new design, that of {pages[0].url}")
    if lost:
        shop.warnings.append(f"null in the new design, as not found with confidence: {_listed([c.name for c in lost])}")
    shop.warnings += candidate.warnings
    return None


def _is_enough(candidate: Candidate, table: Table, is_odd: bool) -> bool:
    """Any page has a heading and some text, so a few columns don't show that it holds the table's records."""
    usual = [each for each in table.columns if each.profile.fill >= 0.5 and each.id in table.layouts[0].sources]
    scores = [candidate.score_parts[each.id] for each in usual or table.columns if each.id in candidate.score_parts]
    share = len(scores) / len(usual or table.columns)
    if is_odd:
        return share >= MOST_COLUMNS
    return share > 0.5 or sum(score >= SURE for score in scores) >= min(5, len(usual) / 3)


def rescue(shop: Workshop, lacking: Mapping[str, list[int]], passed: list[int]) -> None:
    """Looks for the usual columns that pages lack though they passed. Most such pages just have no such value."""
    columns = [each for each in shop.table.columns if each.id in lacking and each.profile.fill >= USUAL_FILL]
    wanted: dict[int, list[str]] = {}
    for column in columns:
        is_lost = 2 * len(lacking[column.id]) > len(passed) and column.id in shop.table.layouts[0].sources
        for number in spread(lacking[column.id], PAGES_COMPARED):
            if is_lost or shows_names(shop.load(number), column):
                wanted.setdefault(number, []).append(column.id)
    for _ in range(MAX_ATTEMPTS // 2):
        if not wanted:
            return
        lost = max(wanted.values(), key=[*wanted.values()].count)
        numbers = sorted(number for number in wanted if wanted[number] == lost)
        wanted = {number: ids for number, ids in wanted.items() if ids != lost}
        whole = sorted(set(passed).difference(*(lacking[name] for name in lost)))
        _add_sources(shop, lost, numbers, [shop.load(number) for number in spread(whole, PAGES_COMPARED)])


def _add_sources(shop: Workshop, lost: list[str], numbers: list[int], good: Sequence[Page]) -> None:
    table, pages = shop.table, [shop.load(number) for number in numbers]
    results = shop.read(pages, table)
    candidate = _recover(shop, table, pages)
    if candidate is None or (place := results[0].layout) is None:
        return

    def layout_with(drafts: Mapping[str, Draft]) -> Layout:
        template = candidate.template if candidate.template.is_list else next(iter(drafts.values())).template
        more = layout_of(dataclasses.replace(candidate, template=template), drafts)
        return replace(extended(table.layouts[place], more), inducer=more.inducer)

    def holds(column_id: str, draft: Draft) -> bool:
        """It fills the gap with something new, and contradicts no page that has the column."""
        trial = replace(table, layouts=(layout_with({column_id: draft}),))
        rows = [row for rows in _rows(shop.read(pages, trial)) for row in rows if column_id in row]
        if not rows or all([*map(texts, row.values())].count(texts(row[column_id])) > 1 for row in rows):
            return False
        reader = Reader(shop.spec, shop.wrapper, shop.round)
        return all(
            new.get(column_id) in (None, old.get(column_id))
            for page, olds in zip(good, _rows(shop.read(good, table)), strict=True)
            for old, new in zip(olds, reader.reading(page, trial, trial.layouts[0]).rows, strict=False)
        )

    drafts = {
        draft.column: draft
        for draft in candidate.drafts
        if draft.column and draft.column in lost and candidate.score_parts[draft.column] >= SURE
    }
    if not (drafts := {name: draft for name, draft in drafts.items() if holds(name, draft)}):
        return
    layouts = list(table.layouts[: MAX_LAYOUTS - 1])
    layouts.insert(place + bool(good), layout_with(drafts))
    shop.accept(replace(table, layouts=tuple(layouts)), "repaired", numbers)
    names = _listed([column.name for column in table.columns if column.id in drafts])
    shop.warnings.append(f"{table.name} was repaired: found {names} in another place on {pages[0].url}")


def _recover(shop: Workshop, table: Table, pages: Sequence[Page]) -> Candidate | None:
    """With the spec's plugins or, where those were tied to the old design, with the defaults."""
    records = "list" if table.layouts[0].templates[0].is_list else "page"
    own = shop.keys.model_copy(update={"records": records})
    defaults = own.model_copy(update={"induce": None, "rich_block": None})
    for keys in (own, defaults)[: 1 + (own != defaults)]:
        try:
            candidates = propose(keys, dataclasses.replace(task_for(keys, pages), previous=table), FOR_REPAIR)
        except PluginError:
            raise
        except (RunError, PageError):
            continue
        if found := [each for each in candidates if any(draft.column for draft in each.drafts)]:
            return found[0]
    return None


def _with_profiles(table: Table, drafts: Mapping[str, Draft], pages: Sequence[Page]) -> Table:
    columns = (
        replace(each, profile=blended(each.profile, profile_of(drafts[each.id], pages))) if each.id in drafts else each
        for each in table.columns
    )
    return replace(table, columns=tuple(columns))


def _rows(results: Sequence[PageResult]) -> list[list[Row]]:
    return [result.reading.rows if result.reading else [] for result in results]


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:12]) + (f" and {len(names) - 12} more" if len(names) > 12 else "")
