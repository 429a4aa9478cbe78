"""The symbols of one level, which repeat mining folds and the matrix aligns."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field

from untemplate.learning.dom.anchors import Anchor
from untemplate.model.tree import Node


@dataclass(eq=False)
class Unit:
    """A child node, or a folded repeat, which has `items` and the node that it starts with."""

    symbol: Hashable
    node: Node
    tag: str
    anchor: Anchor | None = None
    items: list[list[Unit]] = field(default_factory=list)


Row = list[Unit]


def nodes_of(row: Row) -> list[Node]:
    """The row's nodes with its repeats unfolded."""
    return [node for unit in row for node in ([n for item in unit.items for n in nodes_of(item)] or [unit.node])]
