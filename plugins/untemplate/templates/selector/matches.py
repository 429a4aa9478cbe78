"""Runs a selector on `page.selector`'s copy of the tree, and leads each match back to the page's own nodes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from untemplate.model.errors import PageError
from untemplate.model.memo import per_page
from untemplate.model.page import Page
from untemplate.model.selector_template import Selection
from untemplate.model.tree import LINE, Node

Copy: TypeAlias = Any  # an lxml element


class Match(NamedTuple):
    """An element, or a text or an attribute of one. What an XPath function returns has no element."""

    element: Copy | None
    text: str | None = None
    attribute: str | None = None


def select(selection: Selection, page: Page, within: Copy | None = None) -> list[Match]:
    from lxml import etree

    try:
        found = _compiled(selection.language, selection.expression)(page.selector.root if within is None else within)
    except etree.XPathError as error:
        raise PageError(f"the selector {selection.expression!r} can't be run: {error}") from error
    return [_match(each) for each in (found if isinstance(found, list) else [found])]


def elements(selection: Selection, page: Page) -> list[Copy]:
    return [match.element for match in select(selection, page) if match.text is None]


def upwards(element: Copy | None) -> Iterator[Copy]:
    """The element and its ancestors."""
    while element is not None:
        yield element
        element = element.getparent()


@lru_cache(maxsize=512)
def _compiled(language: str, expression: str) -> Any:
    """parsel's own methods would give bare strings, which no longer know their element."""
    from lxml import etree
    from parsel import Selector, css2xpath

    namespaces = Selector("", type="html").namespaces
    return etree.XPath(css2xpath(expression) if language == "css" else expression, namespaces=namespaces)


def _match(found: Any) -> Match:
    if isinstance(found, bool):
        return Match(None, str(found).lower())
    if isinstance(found, float):
        return Match(None, "" if found != found else str(found).removesuffix(".0"))
    if isinstance(found, tuple):  # a namespace
        return Match(None, found[1])
    if not isinstance(found, str):
        return Match(found)
    holder = found.getparent() if hasattr(found, "getparent") else None
    if holder is not None and getattr(found, "is_tail", False):
        holder = holder.getparent()
    return Match(holder, str(found), getattr(found, "attrname", None))


class Originals:
    """From the copy's elements to the page's nodes. Only the branches that are asked for are built."""

    def __init__(self, page: Page) -> None:
        self._elements: dict[Copy, Any] = {page.selector.root: page.root.element}
        self._nodes: dict[Any, list[Node]] = {page.root.element: [page.root]}
        self._opened: set[Copy] = set()

    @staticmethod
    @per_page
    def of(page: Page) -> Originals:
        return Originals(page)

    def nodes(self, copy: Copy) -> list[Node]:
        """Several for an element that a `<br>` cuts or that spans rows; none for one that a reader doesn't see."""
        return self._nodes.get(self._element(copy), [])

    def nearest(self, copy: Copy) -> Node:
        return next(found[0] for above in upwards(copy) if (found := self.nodes(above)))

    def whole(self, copy: Copy) -> Node:
        """One node with all of the element's content, whether or not it is in the page's tree."""
        found = self.nodes(copy)
        return found[0] if len(found) == 1 else Node(self._element(copy).tag, self._element(copy))

    def _element(self, copy: Copy) -> Any:
        if copy not in self._elements:
            for above in reversed(list(upwards(copy.getparent()))):
                if above not in self._opened:
                    self._open(above)
        return self._elements[copy]

    def _open(self, copy: Copy) -> None:
        self._opened.add(copy)
        element = self._elements[copy]
        self._elements.update(zip(copy, element.select(":scope > *"), strict=False))
        for node in self._nodes.get(element, ()):
            for child in node.children:
                for inner in child.children if child.tag == LINE else (child,):
                    if inner.element is not None:
                        self._nodes.setdefault(inner.element, []).append(inner)
