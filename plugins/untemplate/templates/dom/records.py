"""From a match to records."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, TypeAlias

from untemplate.model.page import Page
from untemplate.model.records import Record, Value
from untemplate.model.template import DomTemplate
from untemplate.model.tree import LINE
from untemplate.page.field_values import value_of
from untemplate.templates.dom.controls import controls
from untemplate.templates.dom.copies import copies
from untemplate.templates.dom.matcher import Item, match
from untemplate.templates.dom.totals import totals

Reason: TypeAlias = Literal["heading", "control", "copy", "total", "sparse"]

MIN_USUAL = 0.45  # an item with less of a record's usual fields is an advert, a pager or a heading
MIN_USUAL_AT_ENDS = 0.6  # where no element bounds a list of lines, the lines around it are easily taken for items


def records(template: DomTemplate, page: Page) -> list[Record]:
    items, reasons = sorted_out(template, page)
    return [item for at, item in enumerate(items) if at not in reasons]


def sorted_out(template: DomTemplate, page: Page) -> tuple[list[Record], dict[int, Reason]]:
    """The page's items, and why some are no records. Accounting asks for those after the page has been read."""
    found = match(template, page)
    key = ("items", id(template))
    if key not in page.memo:
        items = read_items(template.records, found.top, page)
        page.memo[key] = template, (items, left_out(template, items))
    known: tuple[list[Record], dict[int, Reason]] = page.memo[key][1]
    return known


def records_in(template: DomTemplate, top: Item, page: Page) -> list[Record]:
    return only_records(template, read_items(template.records, top, page))


def read_items(set_id: str | None, top: Item, page: Page) -> list[Record]:
    """Every item of a set, with the values of the items around it, such as its group's heading."""
    if set_id is None:
        return [_read(top, page)]
    found = []
    around: dict[Item, Record] = {}
    for way, item in _ways_to(set_id, (top,)):
        record, outer = _read(item, page), _context(way, page, around)
        found.append(Record(outer.values | record.values, record.nodes, outer.origins | record.origins))
    return found


def only_records(template: DomTemplate, items: list[Record]) -> list[Record]:
    """One page's items, less those that are no records."""
    reasons = left_out(template, items)
    return [item for at, item in enumerate(items) if at not in reasons]


def left_out(template: DomTemplate, items: Sequence[Record]) -> dict[int, Reason]:
    """Why each of one page's items that is no record is none, by its place.

    All reasons but "sparse" say what the item is instead. A sparse one only lacks the fields that records have: it may
    be an advert, or a record in a form that the template can't read.
    """
    reasons: dict[int, Reason] = {at: "sparse" for at, item in enumerate(items) if not item.values}
    if not template.usual and not template.headings:
        return reasons
    total = sum(template.usual.values())
    for at, item in enumerate(items):
        loose_end = at in (0, len(items) - 1) and item.nodes[0].tag in (LINE, "p") and len(items) > 2
        filled = sum(weight for name, weight in template.usual.items() if name in item.values)
        if template.headings and " ".join(node.text for node in item.nodes) in template.headings:
            reasons[at] = "heading"
        elif filled < (MIN_USUAL_AT_ENDS if loose_end else MIN_USUAL) * total:
            reasons[at] = "sparse"

    def mark(reason: Reason, find: Callable[[list[Record]], Iterable[int]]) -> None:
        places = [at for at in range(len(items)) if reasons.get(at, "sparse") == "sparse"]
        reasons.update({places[at]: reason for at in find([items[at] for at in places])})

    mark("control", controls)
    mark("copy", lambda rest: copies(rest, template.usual))
    mark("total", totals)
    return reasons


def _ways_to(set_id: str, way: tuple[Item, ...]) -> Iterator[tuple[tuple[Item, ...], Item]]:
    """A set's items inside the way's last, each with those around it."""
    for items in way[-1].sets.values():
        for item in items:
            if item.set_id == set_id:
                yield way, item
            if item.sets:
                yield from _ways_to(set_id, (*way, item))


def _context(way: tuple[Item, ...], page: Page, known: dict[Item, Record]) -> Record:
    if not way:
        return Record({})
    if way[-1] not in known:
        own, outer = _own(way[-1], page), _context(way[:-1], page, known)
        known[way[-1]] = Record(outer.values | own.values, [], outer.origins | own.origins)
    return known[way[-1]]


def _own(item: Item, page: Page) -> Record:
    record = Record({}, item.nodes)
    for field, nodes in item.fields.items():
        if text := value_of(field, nodes, page):
            record.values[field.id] = text
            record.origins[field.id] = nodes
    return record


def _read(item: Item, page: Page) -> Record:
    record = _own(item, page)
    for items in item.sets.values():
        inner = [_read(each, page) for each in items]
        for name in dict.fromkeys(name for each in inner for name in each.values):
            values: list[Value] = [each.values.get(name) for each in inner]
            earlier = record.values.get(name)  # one set may stand in several places
            record.values[name] = [*earlier, *values] if isinstance(earlier, list) else values
            record.origins[name] = record.origins.get(name, []) + [n for e in inner for n in e.origins.get(name, ())]
    return record
