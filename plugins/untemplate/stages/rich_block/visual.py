"""GenDE's 40% rule (4.1.1) on the boxes that the browser drew, with WEIDJ's blocks and separators (2.1.2).

WEIDJ sees a page as blocks that don't overlap, parted by horizontal or vertical separators of one weight, and each
block as such a page again. Here a separator is an empty band between siblings, and its weight is its width. So cards
that stand together are one block, even where the markup has no element around them.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from untemplate.hookspecs import hookimpl
from untemplate.learning.dom.rich_blocks import Block, Divide, body, regions
from untemplate.model.errors import RunError
from untemplate.model.fetching import BOXES
from untemplate.model.induction import Region
from untemplate.model.page import Page
from untemplate.model.tree import Node

SAME_WEIGHT = 0.7  # a separator this wide, against the widest, looks the same to a reader


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def area(self) -> int:
        return (self.right - self.left) * (self.bottom - self.top)


@hookimpl
def rich_block(pages: Sequence[Page]) -> list[Region]:
    return regions(pages, _divider)


def _divider(page: Page) -> Divide:
    if BOXES not in page.meta:
        raise RunError(f"`visual` needs rendered pages, and {page.url} is none; fetch with `browser`, or use `area`")
    drawn = dict(zip(page.document.select("*"), page.meta[BOXES], strict=False))

    @cache
    def box(node: Node) -> Box | None:
        """An element that only holds floats has no height itself, so it takes its children's extent."""
        x, y, width, height = (drawn.get(node.element) if node.element is not None else None) or (0, 0, 0, 0)
        if width > 0 and height > 0 and x + width > 0 and y + height > 0:
            return Box(x, y, x + width, y + height)
        return _around(map(box, node.children))

    def area(nodes: Iterable[Node]) -> int:
        whole = _around(map(box, nodes))
        return whole.area if whole else 0

    def divide(nodes: list[Node]) -> list[Block]:
        boxes = {node: found for node in nodes if (found := box(node))}
        unseen = [Block([node], 0.0) for node in nodes if node not in boxes]
        return [Block(block, area(block) / page_area) for block in _blocks(boxes)] + unseen

    page_area = area(body(page).children) or 1
    return divide


def _blocks(boxes: dict[Node, Box]) -> list[list[Node]]:
    """Cut at the heaviest separators, which all run one way. Where there is none, each node is a block."""
    cuts = [_separators(boxes, axis) for axis in (0, 1)]
    order, separators = max(cuts, key=lambda cut: max(cut[1].values(), default=-1))
    if not separators:
        return [[node] for node in boxes]
    heaviest = max(separators.values())
    ends = [place for place, weight in separators.items() if weight >= SAME_WEIGHT * heaviest]
    return [order[start:end] for start, end in zip([0, *ends], [*ends, len(order)], strict=True)]


def _separators(boxes: dict[Node, Box], axis: int) -> tuple[list[Node], dict[int, int]]:
    """The nodes along an axis, and the weight of each empty band, by the place of the node after it."""
    order = sorted(boxes, key=lambda node: boxes[node][axis])
    weights, reached = {}, 0
    for place, node in enumerate(order):
        start, end = boxes[node][axis], boxes[node][axis + 2]
        if place and start >= reached:
            weights[place] = start - reached
        reached = max(reached, end)
    return order, weights


def _around(boxes: Iterable[Box | None]) -> Box | None:
    sides = list(zip(*filter(None, boxes), strict=True))
    return Box(min(sides[0]), min(sides[1]), max(sides[2]), max(sides[3])) if sides else None
