"""Finds a column again that has moved on some pages, or on all, while the rest of the layout still holds."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from untemplate.engine.layouts import extended, layout_of
from untemplate.engine.reader import Reader
from untemplate.engine.repair import repair
from untemplate.engine.revision import MAX_LAYOUTS, PAGES_COMPARED, Revision, is_sure, listed, recover, rows_of
from untemplate.engine.tally import spread
from untemplate.learning.column_profile import words_of
from untemplate.model.induction import Draft
from untemplate.model.page import Page
from untemplate.model.records import Row, texts
from untemplate.model.wrapper import Column, Layout
from untemplate.values.patterns import squeezed
from untemplate.values.profiles import measure, resemblance

WIDE_TABLE = 20  # of more columns, nearly every page lacks one, and each run would pay for an induction
NEARLY_ALL = 0.8  # of the pages, which must lack such a column for it to be looked for
MAX_LOOKALIKES = 40
ALIKE = 2.0  # the right length and wording, and something of the format
OWN_SHARE = 0.2
MAX_ATTEMPTS = 2  # each is an induction


def rescue(revision: Revision, lacking: Mapping[str, list[int]], passed: list[int]) -> None:
    """Looks for the usual columns that pages lack though they passed. Most such pages just have no such value."""

    def having(ids: Sequence[str]) -> list[Page]:
        numbers = sorted(set(passed).difference(*(lacking[name] for name in ids)))
        return [revision.load(number) for number in spread(numbers, PAGES_COMPARED)]

    wanted: dict[int, list[str]] = {}
    for column in (each for each in revision.table.columns if each.id in lacking):
        numbers = spread(lacking[column.id], PAGES_COMPARED)
        share = len(lacking[column.id]) / len(passed)
        is_minor = not column.definition and len(revision.table.columns) > WIDE_TABLE
        if share <= 2 * (1 - column.profile.fill) or (is_minor and share < NEARLY_ALL):
            continue
        if share <= 0.5 or is_minor or column.id not in revision.table.layouts[0].sources:
            numbers = _promising(revision, column, numbers, partial(having, [column.id]))
        for number in numbers:
            wanted.setdefault(number, []).append(column.id)
    for _ in range(MAX_ATTEMPTS):
        if not wanted:
            return
        lost = max(wanted.values(), key=[*wanted.values()].count)
        numbers = sorted(number for number in wanted if wanted[number] == lost)
        wanted = {number: ids for number, ids in wanted.items() if ids != lost}
        good, before = having(lost), revision.table
        if not good and 2 * len(lost) > len(before.layouts[0].sources):
            repair(revision, numbers, [])  # with most columns gone, the others' places are not to be trusted either
        if revision.table is before:
            _add_sources(revision, lost, numbers, good)


def _promising(revision: Revision, column: Column, numbers: list[int], good: Callable[[], list[Page]]) -> list[int]:
    """The pages worth an induction: they have a value like the column's where good pages have no other value."""
    places = {number: _lookalikes(revision.load(number), column) for number in numbers}
    pages = good() if any(places.values()) else []
    taken: set[str] = set()
    for page, rows in zip(pages, rows_of(revision.read(pages, revision.table)), strict=True):
        own = {text for row in rows for text in texts(row.get(column.id))}
        taken |= {place for place, found in _lookalikes(page, column).items() if not found <= own}
    return [number for number in numbers if places[number].keys() - taken]


def _lookalikes(page: Page, column: Column) -> dict[str, set[str]]:
    """Texts like the column's in elements that have its name, or after its label; by markup or label."""
    named = [f'[{key}*="{word}" i]' for word in words_of(column.name) for key in ("class", "id", "itemprop")]
    elements = page.document.select(", ".join(named)) if named else []
    found = [(f"{each.tag}.{each.attr('class')}", each.text) for each in elements[:MAX_LOOKALIKES]]
    for label in column.profile.labels:
        after = rf"(?i)>\s*+{re.escape(label)}s?\s*+:?(?:\s*+<[^<>]*+>){{0,9}}\s*+([^<]+)"
        found += [(label, text) for text in re.findall(after, page.text)[:MAX_LOOKALIKES]]
    places: dict[str, set[str]] = {}
    for place, raw in found:
        if (text := " ".join(raw.split())) and sum(resemblance(column.profile, measure([text])).values()) >= ALIKE:
            places.setdefault(place, set()).add(text)
    return places


def _is_made_of_others(column_id: str, row: Row) -> bool:
    """Whether the value is another column's, or mostly the other columns' texts put together."""
    own = rest = " ".join(texts(row[column_id]))
    others = (text for name, value in row.items() if name != column_id for text in texts(value))
    for text in sorted(others, key=len, reverse=True):
        rest = rest.replace(text, "", 1)
    return len(squeezed(rest)) <= OWN_SHARE * len(squeezed(own))


def _add_sources(revision: Revision, lost: list[str], numbers: list[int], good: Sequence[Page]) -> None:
    table, pages = revision.table, [revision.load(number) for number in numbers]
    results = revision.read(pages, table)
    candidate = recover(revision, table, pages)
    if candidate is None or (place := results[0].layout) is None:
        return

    def layout_with(drafts: Mapping[str, Draft]) -> Layout:
        template = candidate.template if candidate.template.is_list else next(iter(drafts.values())).template
        more = layout_of(dataclasses.replace(candidate, template=template), drafts)
        return replace(extended(table.layouts[place], more), inducer=more.inducer)

    def holds(column_id: str, draft: Draft) -> bool:
        """It fills the gap with something new, and contradicts no page that has the column."""
        trial = replace(table, layouts=(layout_with({column_id: draft}),))
        rows = [row for rows in rows_of(revision.read(pages, trial)) for row in rows if column_id in row]
        if not rows or all(_is_made_of_others(column_id, row) for row in rows):
            return False
        reader = Reader(revision.spec, revision.wrapper, revision.round)
        return all(
            new.get(column_id) in (None, old.get(column_id))
            for page, olds in zip(good, rows_of(revision.read(good, table)), strict=True)
            for old, new in zip(olds, reader.reading(page, trial, trial.layouts[0]).rows, strict=False)
        )

    drafts = {
        draft.column: draft
        for draft in candidate.drafts
        if draft.column and draft.column in lost and is_sure(candidate, draft.column)
    }
    if not (drafts := {name: draft for name, draft in drafts.items() if holds(name, draft)}):
        return
    layouts = list(table.layouts[: MAX_LAYOUTS - 1])
    layouts.insert(place + bool(good), layout_with(drafts))
    revision.accept(replace(table, layouts=tuple(layouts)), "repaired", numbers)
    names = listed([column.name for column in table.columns if column.id in drafts])
    revision.warnings.append(f"{table.name} was repaired: found {names} in another place on {pages[0].url}")
