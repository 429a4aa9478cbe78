"""Reads a page's records by a selector template."""

from __future__ import annotations

from collections.abc import Iterable

from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.model.selector_template import Selection, SelectorTemplate
from untemplate.model.tree import Node
from untemplate.page.field_values import image_address
from untemplate.templates.selector.matches import Copy, Match, Originals, elements, select, upwards

_ADDRESS_ATTRIBUTES = frozenset({"href", "src", "action", "poster", "data-src", "data-href", "data-original"})
# An element that has no text stands for this attribute.
_VALUE_ATTRIBUTES = {"img": "src", "meta": "content", "link": "href", "input": "value", "iframe": "src"}


def records(template: SelectorTemplate, page: Page) -> list[Record]:
    if template.needs not in page.text:
        return []
    if template.scattered:
        return _scattered(template, page)
    originals = Originals.of(page)
    holders = [page.selector.root] if template.records is None else elements(template.records, page)
    found = {holder: Record({}, originals.nodes(holder) or [originals.nearest(holder)]) for holder in holders}
    own = {name: how for name, how in template.fields.items() if how.scope != "page" or template.records is None}
    for name, how in own.items():
        for holder, matches in _by_holder(how, page, holders):
            _fill(found[holder], name, how, matches, page)
    kept = [record for record in found.values() if record.values or template.keeps_empty or not own]
    shared = Record({})
    for name, how in template.fields.items():
        if name not in own:
            _fill(shared, name, how, select(how, page), page)
    return [Record(each.values | shared.values, each.nodes, each.origins | shared.origins) for each in kept]


def attribute_of(match: Match) -> str | None:
    if match.text is None and match.element is not None and not match.element.text:  # a feed's <link> has one
        return _VALUE_ATTRIBUTES.get(match.element.tag)
    return match.attribute


def text_of(match: Match, page: Page) -> str:
    """The match's value as a reader sees it, with an address made absolute; "" if it has none."""
    text, attribute = match.text, attribute_of(match)
    if text is None:
        node = Originals.of(page).whole(match.element)
        text = image_address(node) if node.tag == "img" else node.attr(attribute) if attribute else node.text
    text = " ".join((text or "").split())
    if text and attribute in _ADDRESS_ATTRIBUTES:
        return "" if text.lower().startswith("javascript:") else page.absolute(text) or ""
    return text


def _by_holder(how: Selection, page: Page, holders: list[Copy]) -> Iterable[tuple[Copy, list[Match]]]:
    if how.scope != "inside":
        return ((holder, select(how, page, holder)) for holder in holders)
    inside: dict[Copy, list[Match]] = {holder: [] for holder in holders}
    for match in select(how, page):
        holder = next((above for above in upwards(match.element) if above in inside), None)
        if holder is not None:
            inside[holder].append(match)
    return inside.items()


def _fill(record: Record, name: str, how: Selection, matches: list[Match], page: Page) -> None:
    found = [(text, match) for match in matches if (text := text_of(match, page))]
    if not found:
        return
    if how.many:
        record.values[name] = [text for text, _ in found]
    else:
        pieces: dict[Copy, list[str]] = {}  # an element's own texts, between its children, make one value
        for text, match in found:
            pieces.setdefault(match.element, []).append(text)
        texts = list(dict.fromkeys(" ".join(each) for each in pieces.values()))
        record.values[name] = texts[0] if len(texts) == 1 else list(texts)
    record.origins[name] = _origins([match for _, match in found], page)


def _origins(matches: list[Match], page: Page) -> list[Node]:
    return [Originals.of(page).nearest(match.element) for match in matches if match.element is not None]


def _scattered(template: SelectorTemplate, page: Page) -> list[Record]:
    found = []
    for name, how in template.fields.items():
        by_element: dict[Copy, list[Match]] = {}
        for match in select(how, page):
            by_element.setdefault(match.element, []).append(match)
        for matches in by_element.values():
            record = Record({}, _origins(matches[:1], page))
            _fill(record, name, how, matches, page)
            if record.values:
                found.append(record)
    return found
