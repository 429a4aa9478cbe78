"""Nodes that are made straight from the parser's elements, so that the tree around them need not be built.

To its user such a node is like any other. It takes its place in the tree when that part is built, or when it is asked
for its parent.
"""

from __future__ import annotations

from typing import Any

from turbohtml import Element

from untemplate.model.joined_text import NO_SPACES
from untemplate.model.tree import LINE, Node

_PLACE = frozenset({"parent", "index", "column", "spaces"})


class _LooseNode(Node):
    __slots__ = ("_above",)

    def __init__(self, element: Element, above: Node, depth: int) -> None:
        self.tag, self.element, self.depth, self._above = element.tag, element, depth, above
        self.memo = self._raw = self._text = self._children = self._hidden = None
        self._visibility, self._early = above._visibility, above._early

    def __getattr__(self, name: str) -> Any:
        """Python calls this only for a slot that is not set."""
        if name not in _PLACE or self.element is None:
            raise AttributeError(name)
        node = self._above
        self.parent, self.index, self.column, self.spaces = node, 0, 0, NO_SPACES
        for step in _way(node, self.element):
            node = _child_for(node, step) or node
        return getattr(self, name)


def node_below(above: Node, element: Element, levels: int) -> Node:
    """The node of an element that has one of its own, so many levels below."""
    early, depth = above._early, above.depth + levels
    assert early is not None
    for step in _way(above, element):
        above = early.get(step, above) if above._children is None else _child_for(above, step) or above
    if above.element is not element:
        above = early[element] = _LooseNode(element, above, depth)
    return above


def _way(above: Node, element: Element) -> list[Element]:
    way, top = [element], above.element
    while isinstance(parent := way[-1].parent, Element) and parent is not top:
        way.append(parent)
    return way[::-1]


def _child_for(node: Node, element: Element) -> Node | None:
    for child in node.children:
        for each in child.children if child.tag == LINE else (child,):
            if each.element is element:
                return each
    return None
