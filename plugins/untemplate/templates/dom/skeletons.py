"""A node's skeleton: all the markup inside it by which it is matched and accounted for, and none of its data."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from untemplate.model.flat_tree import Element, Skeleton, flattened, is_larger
from untemplate.model.loose_nodes import node_below
from untemplate.model.tree import INLINE, LINE, Node
from untemplate.templates.dom.cues import NAMING_ATTRIBUTES, class_cues
from untemplate.templates.dom.labels import table_headings
from untemplate.templates.dom.node_memo import noted

MAX_ELEMENTS = 400
MAX_MARKS = 2048
_AS_WRITTEN = ("colspan", "rowspan", "align", "color", "size", "hidden")
_TELLING = frozenset({"class", "id", "style", *NAMING_ATTRIBUTES, *_AS_WRITTEN})
_BESIDE_CLASS = (_TELLING - {"class"}) | {"name"}
_TELLING_STYLE = re.compile(r"font-(?:weight|size)\s*:\s*[\w.%]+|line-through|none|hidden|-\d{4}", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_OWN_NAME = re.compile(r"(?<= )(\.#|\.(?=\S*\d))\S+")  # an id, or a class with a digit
_ROW_GROUPS = ("thead", "tbody", "tfoot")
_SPANS_ROWS = "[rowspan]:not([rowspan='1'])"


@noted
def skeleton_of(node: Node) -> Skeleton | None:
    """None for a large node, and for one whose children are not simply those of its element."""
    element = node.element
    if element is None or not is_own(node) or node.tag in _ROW_GROUPS or is_larger(element, MAX_ELEMENTS):
        return None
    group = node.parent if node.tag == "tr" else None
    if _spans_rows(group or node):
        return None
    found = flattened(element, mark_of)
    if group is None or group.parent is None:
        return found
    heading_row, headings = _headings(group.parent)
    return found._replace(form=(*found.form, "" if node is heading_row else headings))


def is_own(node: Node) -> bool:
    """Whether the node is all of its element. A line is not, and nor is each piece of a link that has a `<br>`."""
    if node.element is None or node.tag == LINE:
        return False
    return node.tag not in INLINE or node.element.select_one("br") is None


def element_around(node: Node, top: Node | None = None) -> tuple[Node, tuple[int, ...]]:
    """The nearest node that is all of an element, and the children that lead from there to this one."""
    path: tuple[int, ...] = ()
    while node is not top and not is_own(node) and node.parent is not None:
        node, path = node.parent, (node.index, *path)
    return node, path


@noted
def _spans_rows(node: Node) -> bool:
    return node.element is None or node.element.select_one(_SPANS_ROWS) is not None


@noted
def _headings(table: Node) -> tuple[Node | None, str]:
    row, labels = table_headings(table)
    return row, repr([(column, label.text) for column, label in labels.items()])


def mark_of(element: Element) -> str:
    attributes = element.attrs
    if _BESIDE_CLASS.isdisjoint(attributes):  # as most are
        return _plain_mark(element.tag, element.attr("class"), bool(attributes))
    names = _telling(*attributes)
    return _mark(element.tag, names, *map(element.attr, names))


@lru_cache(maxsize=8192)
def _plain_mark(tag: str, classes: str | None, has_attributes: bool) -> str:
    return _mark(tag, ("class",), classes) if has_attributes else tag


@lru_cache(maxsize=1024)
def _telling(*names: str) -> tuple[str, ...]:
    """An element that has only other attributes is told from one that has none, by a name that it lacks."""
    return (*(name for name in names if name in _TELLING), *(["name"] if set(names) - _TELLING else []))


@lru_cache(maxsize=8192)
def _mark(tag: str, names: tuple[str, ...], *values: str | None) -> str:
    attributes = {name: value or "" for name, value in zip(names, values, strict=True)}
    cues = sorted(class_cues(attributes.pop("class", None), attributes.pop("id", None)))
    if "style" in attributes:
        attributes["style"] = "".join(_TELLING_STYLE.findall(attributes["style"]))
    if "name" in attributes and tag != "meta":
        attributes["name"] = ""
    rest = (f"{name}={_DIGITS.sub('', it) if name in NAMING_ATTRIBUTES else it}" for name, it in attributes.items())
    return " ".join((tag, *cues, *rest))


class Forms:
    """Many sites give each record an id or a class of its own. Of those that are not `known`, only the place counts."""

    def __init__(self, known: Iterable[str]) -> None:
        self._known = " ".join(known)
        self._masked = lru_cache(MAX_MARKS)(self._mask)

    def of(self, skeleton: Skeleton) -> tuple[str | None, ...]:
        return tuple(map(self._masked, skeleton.form))

    def _mask(self, mark: str | None) -> str | None:
        return mark and _OWN_NAME.sub(lambda name: name[0] if name[0] in self._known else f"{name[1]}?", mark)


class Place(NamedTuple):
    """Of a node in a skeleton: an element's number and depth, or -1 for the top, and the children on from there."""

    element: int
    levels: int
    path: tuple[int, ...]


class Places:
    """Turns the nodes inside one node into places, and back."""

    __slots__ = ("_elements", "top")

    def __init__(self, top: Node, skeleton: Skeleton) -> None:
        self.top, self._elements = top, skeleton.elements

    def node_at(self, place: Place) -> Node:
        number, levels, path = place
        node = self.top if number < 0 else node_below(self.top, self._elements[number], levels)
        for index in path:
            node = node.children[index]
        return node

    def place_of(self, node: Node) -> Place:
        node, path = element_around(node, self.top)
        if node is self.top or node.element is None:
            return Place(-1, 0, path)
        return Place(self._elements.index(node.element), node.depth - self.top.depth, path)
