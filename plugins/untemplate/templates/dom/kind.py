"""The kind "dom": a tree of elements that mirrors the page's."""

from __future__ import annotations

from untemplate.model.memo import per_template
from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.model.template import DomTemplate as Template
from untemplate.model.template import Element, Field, Set, walk
from untemplate.model.tree import Node
from untemplate.page.field_values import value_of
from untemplate.templates.dom import matcher
from untemplate.templates.dom.description import describe
from untemplate.templates.dom.labels import LabelWords
from untemplate.templates.dom.matcher import items_among, match
from untemplate.templates.dom.records import only_records, read_items, sorted_out
from untemplate.templates.dom.records import records as read

__all__ = ["Template", "describe", "dismissed", "label_words", "read", "read_among", "strays", "value_at"]


def strays(template: Template, page: Page) -> list[Node]:
    return matcher.strays(match(template, page))


def read_among(template: Template, page: Page, nodes: list[Node]) -> list[Record]:
    return only_records(template, read_items(template.records, items_among(template, nodes), page))


def dismissed(template: Template, page: Page) -> list[Node]:
    items, reasons = sorted_out(template, page)
    return [node for at, why in reasons.items() if why != "sparse" for node in items[at].nodes]


def label_words(template: Template) -> LabelWords:
    return LabelWords(each for each in walk(template.root) if isinstance(each, Element))


def value_at(template: Template, field: str, nodes: list[Node], page: Page) -> str | None:
    return value_of(_fields(template)[field], nodes, page)


@per_template
def _fields(template: Template) -> dict[str, Field]:
    return {each.id: each for part in walk(template.root) if isinstance(part, Element | Set) for each in part.fields}
