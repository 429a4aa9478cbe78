"""Adds columns for what good pages have begun to show: an unseen part, or several values where there was one.

The old columns are read as before. A template that is learned from the pages with the new part is read beside them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from untemplate.engine.accounting import novelty
from untemplate.engine.induction import propose, task_for
from untemplate.engine.layouts import column_of, extended, free_ids, layout_of
from untemplate.engine.revision import Revision, rows_of
from untemplate.engine.tally import Tally, spread
from untemplate.learning.meaning.study import study_of
from untemplate.learning.meaning.tidy import Columns
from untemplate.learning.sample import Sample
from untemplate.learning.vocabulary import vocabulary
from untemplate.model.induction import Candidate, Draft
from untemplate.model.records import Row, texts
from untemplate.model.tree import LINE, Node
from untemplate.model.verdict import Reading
from untemplate.model.wrapper import Column, Table
from untemplate.stages.defaults import plugins
from untemplate.templates.dom.cues import NO_MARKUP, markup
from untemplate.templates.dom.labels import label_before, start_label
from untemplate.templates.kinds import kind_of
from untemplate.values.profiles import measure, resemblance

PAGES_SEARCHED = 24
BYTES_SEARCHED = 1_500_000
PAGES_LEARNED_FROM = 6
LONGEST_PART = 200  # more text is a new section of the page, not a new field of its record
MAX_TEMPLATES = 5  # each costs every page a match
OPTIONAL_FILL = 0.4  # a part that the first sample lacked is never demanded of a page


def widen(revision: Revision, tally: Tally) -> None:
    for column in revision.table.columns:
        if column.id in tally.overfull and (listed := _list_column(revision.table, column)):
            _read_as_list(revision, column, listed, tally.overfull[column.id][:1])
    if not revision.keys.fields and (grown := _grown(revision, tally)):
        _add_new_parts(revision, grown)


def _grown(revision: Revision, tally: Tally) -> list[int]:
    """Some of the pages that show what their layout's sample didn't, and two that don't, to compare them with."""
    for place, passed in sorted(tally.passed.items()):
        layout = revision.before.layouts[place]
        if not kind_of(template := layout.templates[0]).finds_strays:
            continue
        affordable = BYTES_SEARCHED // len(revision.load(passed[0]).body)
        pages = {n: revision.load(n) for n in spread(sorted(passed), min(PAGES_SEARCHED, max(2, affordable)))}
        found = novelty.grown(pages, template.is_list, layout.baseline.signs if layout.baseline else b"")
        if found:
            return sorted([*spread(found, PAGES_LEARNED_FROM), *[n for n in pages if n not in found][:2]])
    return []


def _list_column(table: Table, column: Column) -> Column | None:
    """The column for all of a plain column's values, unless its name is taken."""
    every, name = (*table.columns, *table.dropped), f"{column.name}_list"
    if any(name in (each.name, each.group, each.learned_as) for each in every):
        return None
    profile = replace(column.profile, fill=min(column.profile.fill, OPTIONAL_FILL))
    return Column(next(free_ids(every)), name, column.type, True, None, profile, (f"all values of {column.name}",))


def _read_as_list(revision: Revision, column: Column, listed: Column, numbers: list[int]) -> None:
    place = _likest(revision, column, numbers[0])
    layouts = tuple(
        replace(each, sources=each.sources | {column.id: replace(source, item=source.item or place), listed.id: source})
        if (source := each.sources.get(column.id))
        else each
        for each in revision.table.layouts
    )
    revision.accept(
        replace(revision.table, columns=(*revision.table.columns, listed), layouts=layouts), "widened", numbers
    )
    revision.warnings.append(f"{column.name} now has several values; it keeps one, and {listed.name} has them all")


def _likest(revision: Revision, column: Column, number: int) -> int:
    """Which of several values a column keeps: the first, unless it is of another kind and the last is not."""
    (result,) = revision.read([revision.load(number)], revision.table)
    source = result.reading and result.reading.layout.sources.get(column.id)
    records = result.reading.records[source.template] if result.reading and source else []
    cells = [found for record in records if source and len(found := texts(record.values.get(source.field))) > 1]
    first, last = (sum(resemblance(column.profile, measure([cell[at] for cell in cells])).values()) for at in (0, -1))
    return -1 if first < 0 < last else 0


def _add_new_parts(revision: Revision, numbers: list[int]) -> None:
    results = dict(
        zip(numbers, revision.read([revision.load(number) for number in numbers], revision.table), strict=True)
    )
    readings = {number: result.reading for number, result in results.items() if result.reading}
    strays = {number: found for number, reading in readings.items() if (found := list(_new_parts(reading)))}
    if not strays or (place := results[min(strays)].layout) is None:
        return
    same = sorted((n for n in readings if results[n].layout == place), key=lambda number: number not in strays)
    numbers, table = sorted(same[:PAGES_LEARNED_FROM]), revision.table
    layout, pages = table.layouts[place], [readings[number].page for number in numbers]
    if len(layout.templates) >= MAX_TEMPLATES:
        revision.warnings.append(
            f"{pages[0].url} shows {strays[min(strays)][0].text[:60]!r}, which no column has; {table.name} was widened "
            "too often to take more, so delete its wrapper to learn it afresh"
        )
        return
    keys = revision.keys.model_copy(update={"records": "list" if layout.templates[0].is_list else "page"})
    task, rows = task_for(keys, pages), [row for number in numbers for row in readings[number].rows]
    fitting = (each for each in propose(keys, task) if len(each.record_pages) == len(rows))
    candidate = next((each for each in fitting if kind_of(each.template).finds_strays), None)
    if candidate is None:
        return
    parts = {node for found in strays.values() for node in found if not Sample.of(task).in_frame(node)}
    drafts: dict[str, Draft] = {}
    fresh: list[Draft] = []
    for draft in _touching(candidate, parts):
        if column := next((each for each in table.columns if _extends(draft, each, rows)), None):
            if listed := _list_column(table, column):
                table, drafts[listed.id] = replace(table, columns=(*table.columns, listed)), draft
        elif all(_is_in(node, parts) for node in draft.nodes):
            fresh.append(draft)
    every = (*table.columns, *table.dropped)
    taken = {name for each in every for name in (each.name, each.group, each.learned_as) if name}
    study = study_of(candidate, task, plugins(keys, "label_assign"))
    names = Columns(study, vocabulary(keys.vocabulary), keys.label_assign is None, taken).names_of(fresh)
    for column_id, draft in zip(free_ids(every), fresh, strict=False):
        column, _ = column_of(revision.spec, column_id, draft, names[draft], pages)
        column = replace(column, profile=replace(column.profile, fill=min(column.profile.fill, OPTIONAL_FILL)))
        table, drafts[column_id] = replace(table, columns=(*table.columns, column)), draft
    wider = extended(layout, layout_of(candidate, drafts))
    table = replace(table, layouts=tuple(wider if each is layout else each for each in table.layouts))
    tried = [row for found in rows_of(revision.read(pages, table)) for row in found]
    if drafts and len(tried) == len(rows) and all(any(name in row for row in tried) for name in drafts):
        revision.accept(table, "widened", numbers)
        added = ", ".join(column.name for column in table.columns if column.id in drafts)
        revision.warnings.append(
            f"{table.name} has new columns, for what {pages[0].url} and the like now show: {added}"
        )


def _new_parts(reading: Reading) -> Iterator[Node]:
    """The unplaced nodes that may be a field: in a list's record or, on a page, beside a value and named."""
    template = reading.layout.templates[0]
    if not kind_of(template).finds_strays:
        return
    values = {node for found in reading.records for each in found for nodes in each.origins.values() for node in nodes}
    holders = {above for node in values for above in node.ancestors()}
    records = {node for record in reading.records[0] for node in record.nodes}
    for node in kind_of(template).strays(template, reading.page):
        if node in values or node in holders or not 0 < len(node.text) <= LONGEST_PART:
            continue
        if _is_in(node, records) if template.is_list else node.parent in holders and _is_named(node):
            yield node


def _is_named(node: Node) -> bool:
    if any(label and label.explicit for label in (start_label(node), label_before(node))):
        return True
    return any(markup(each) is not NO_MARKUP for each in (node.children if node.tag == LINE else [node]))


def _is_in(node: Node, holders: set[Node]) -> bool:
    return not holders.isdisjoint((node, *node.ancestors()))


def _touching(candidate: Candidate, parts: set[Node]) -> Iterator[Draft]:
    """The wanted drafts that have values in the new parts. Members of a list of structs become plain lists."""
    for draft in candidate.drafts:
        if draft.worth and any(_is_in(node, parts) for node in draft.nodes):
            draft.many, draft.group = draft.many or draft.group is not None, None
            yield draft


def _extends(draft: Draft, column: Column, rows: Sequence[Row]) -> bool:
    pairs = [(row[column.id], texts(value)) for row, value in zip(rows, draft.values, strict=True) if column.id in row]
    return draft.many and bool(pairs) and all(old in new for old, new in pairs)
