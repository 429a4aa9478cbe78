"""From a layout's records to rows: each column takes its field's value, cut and shaped as its source says."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from untemplate.model.records import Record, Row, Value, texts
from untemplate.model.wrapper import Layout, Source, Table


def bind(table: Table, layout: Layout, records: Sequence[list[Record]]) -> list[Row]:
    """The rows of one page, from the records of each of the layout's templates."""
    added = beside(layout, records)
    rows: list[Row] = [{} for _ in records[0]]
    for column in table.columns:
        if source := layout.sources.get(column.id):
            # "12" and "345" are not the number 12345: a typed column keeps them apart, and so fails to parse them.
            apart = column.type.name != "text" and source.pattern is None and source.item is None and not column.group
            for row, record in zip(rows, added[source.template], strict=True):
                found = record.values.get(source.field)
                several = apart and isinstance(found, list) and len(texts(found)) > 1
                value = shaped(found, source, column.many or several, column.group is not None)
                if value:
                    row[column.id] = value
    return rows


def beside(layout: Layout, records: Sequence[list[Record]]) -> list[list[Record]]:
    """For each template, what it has for each of the first template's records."""
    further = zip(layout.templates[1:], records[1:], strict=True)
    return [records[0], *(joined(records[0], others, template.is_list) for template, others in further)]


def joined(records: list[Record], others: list[Record], others_are_list: bool) -> list[Record]:
    """For each record, what a further template adds: the page's own values, or those that stand inside it."""
    if not others_are_list:
        return [others[0] if others else Record({})] * len(records)
    if len(records) == len(others) and not any(record.nodes for record in (*records, *others)):
        return others  # the same list of a page's JSON, read twice
    places = {node: place for place, record in enumerate(records) for node in record.nodes}
    added = [Record({}) for _ in records]
    for other in others:
        first = other.nodes[:1]
        owner = next((places[up] for node in first for up in (node, *node.ancestors()) if up in places), None)
        if owner is not None:
            for field, value in other.values.items():
                added[owner].values[field] = [*texts(added[owner].values.get(field)), *texts(value)]
                added[owner].origins.setdefault(field, []).extend(other.origins.get(field, ()))
    return added


def shaped(value: Value, source: Source, many: bool, grouped: bool = False) -> Value:
    """A field's value as a column holds it. Several texts in a plain column are joined, so that none is lost."""
    if value is None:
        return None
    if grouped:
        items = [shaped(item, source, many) for item in (value if isinstance(value, list) else [value])]
        return items if any(items) else None
    found = texts(value)
    if source.item is not None:
        found = found[source.item :][:1]
    if not many and len(found) > 1:
        found = [" ".join(found)]
    if source.pattern is not None:
        found = [cut for text in found if (cut := cut_text(source.pattern, text))]
    if source.separator is not None:
        found = [piece for text in found for cut in re.split(source.separator, text) if (piece := cut.strip())]
    if not found:
        return None
    return list(found) if many else " ".join(found)


@lru_cache(maxsize=4096)
def compiled(pattern: str) -> re.Pattern[str]:
    """Learning tries the same patterns on each candidate, and more of them than `re` remembers."""
    return re.compile(pattern)


def cut_text(pattern: str, text: str) -> str | None:
    match = compiled(pattern).search(text)
    return (match[1] or "").strip() or None if match else None
