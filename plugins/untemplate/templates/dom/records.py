"""From a match to records."""

from __future__ import annotations

from untemplate.model.page import Page
from untemplate.model.records import Record, Value
from untemplate.model.template import DomTemplate
from untemplate.model.tree import LINE
from untemplate.page.field_values import value_of
from untemplate.templates.dom.matcher import Item, match

MIN_USUAL = 0.45  # an item with less of a record's usual fields is an advert, a pager or a heading
MIN_USUAL_AT_ENDS = 0.6  # where no element bounds a list of lines, the lines around it are easily taken for items


def records(template: DomTemplate, page: Page) -> list[Record]:
    return records_in(template, match(template, page).top, page)


def records_in(template: DomTemplate, top: Item, page: Page) -> list[Record]:
    return only_records(template, read_items(template.records, top, page))


def read_items(set_id: str | None, top: Item, page: Page) -> list[Record]:
    """Every item of a set, with the values of the items around it, such as its group's heading."""
    if set_id is None:
        return [_read(top, page)]
    found = []
    around: dict[Item | None, Record] = {None: Record({})}
    for item in top.descendants():
        if item.set_id == set_id:
            record, outer = _read(item, page), _context(item.parent, page, around)
            found.append(Record(outer.values | record.values, record.nodes, outer.origins | record.origins))
    return found


def only_records(template: DomTemplate, items: list[Record]) -> list[Record]:
    """One page's items, less the adverts, pagers and headings among them."""
    if not template.usual and not template.headings:
        return [item for item in items if item.values]
    total = sum(template.usual.values())
    kept = []
    for number, item in enumerate(items):
        if template.headings and " ".join(node.text for node in item.nodes) in template.headings:
            continue
        loose_end = number in (0, len(items) - 1) and item.nodes[0].tag in (LINE, "p") and len(items) > 2
        filled = sum(weight for name, weight in template.usual.items() if name in item.values)
        if item.values and filled >= (MIN_USUAL_AT_ENDS if loose_end else MIN_USUAL) * total:
            kept.append(item)
    return kept


def _context(item: Item | None, page: Page, known: dict[Item | None, Record]) -> Record:
    if item is not None and item not in known:
        own, outer = _own(item, page), _context(item.parent, page, known)
        known[item] = Record(outer.values | own.values, [], outer.origins | own.origins)
    return known[item]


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
