"""Finds a column again that has moved on some pages, or on all, while the rest of the layout still holds."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from untemplate.drafting.profiling import may_show
from untemplate.model.induction import Draft
from untemplate.model.page import Page
from untemplate.model.records import texts
from untemplate.model.verdict import USUAL_FILL
from untemplate.model.wrapper import Layout
from untemplate.pipeline.assembling import extended, layout_of
from untemplate.pipeline.reading import Reader
from untemplate.pipeline.tally import spread
from untemplate.pipeline.workshop import MAX_LAYOUTS, PAGES_COMPARED, SURE, Workshop, listed, recover, rows_of

MAX_ATTEMPTS = 2  # each is an induction


def rescue(shop: Workshop, lacking: Mapping[str, list[int]], passed: list[int]) -> None:
    """Looks for the usual columns that pages lack though they passed. Most such pages just have no such value."""
    columns = [each for each in shop.table.columns if each.id in lacking and each.profile.fill >= USUAL_FILL]
    wanted: dict[int, list[str]] = {}
    for column in columns:
        is_lost = 2 * len(lacking[column.id]) > len(passed) and column.id in shop.table.layouts[0].sources
        for number in spread(lacking[column.id], PAGES_COMPARED):
            if is_lost or may_show(shop.load(number), column):
                wanted.setdefault(number, []).append(column.id)
    for _ in range(MAX_ATTEMPTS):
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
    candidate = recover(shop, table, pages)
    if candidate is None or (place := results[0].layout) is None:
        return

    def layout_with(drafts: Mapping[str, Draft]) -> Layout:
        template = candidate.template if candidate.template.is_list else next(iter(drafts.values())).template
        more = layout_of(dataclasses.replace(candidate, template=template), drafts)
        return replace(extended(table.layouts[place], more), inducer=more.inducer)

    def holds(column_id: str, draft: Draft) -> bool:
        """It fills the gap with something new, and contradicts no page that has the column."""
        trial = replace(table, layouts=(layout_with({column_id: draft}),))
        rows = [row for rows in rows_of(shop.read(pages, trial)) for row in rows if column_id in row]
        if not rows or all([*map(texts, row.values())].count(texts(row[column_id])) > 1 for row in rows):
            return False
        reader = Reader(shop.spec, shop.wrapper, shop.round)
        return all(
            new.get(column_id) in (None, old.get(column_id))
            for page, olds in zip(good, rows_of(shop.read(good, table)), strict=True)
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
    names = listed([column.name for column in table.columns if column.id in drafts])
    shop.warnings.append(f"{table.name} was repaired: found {names} in another place on {pages[0].url}")
