"""GenDE's 40% rule (4.1.1) with no browser: a block's area is estimated from its text and its images."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from untemplate.hookspecs import hookimpl
from untemplate.learning.dom.rich_blocks import Block, Divide, body, regions
from untemplate.model.induction import Region
from untemplate.model.page import Page
from untemplate.model.tree import TEXT, Node

CHARACTER = 8 * 20  # square pixels, at a usual font size and line height
IMAGE_SIDE = 120  # where the markup gives none: a thumbnail's
MAX_IMAGE_SIDE = 1000  # a larger one is scaled down to fit
MENU_SHOWN = 0.2  # most of a menu is folded away until one points at it

_HIDDEN = re.compile(r"display\s*:\s*none")


@hookimpl
def rich_block(pages: Sequence[Page]) -> list[Region]:
    return regions(pages, _divider)


def _divider(page: Page) -> Divide:
    @cache
    def area(node: Node) -> float:
        if node.tag == TEXT:
            return CHARACTER * len(node.text)
        if node.attr("hidden") is not None or _HIDDEN.search(node.attr("style") or ""):
            return 0
        if node.tag == "img":
            return _side(node, "width") * _side(node, "height")
        is_menu = node.tag == "nav" or node.attr("role") in ("navigation", "menu")
        return sum(map(area, node.children)) * (MENU_SHOWN if is_menu else 1)

    whole = area(body(page)) or 1
    return lambda nodes: [Block([node], area(node) / whole) for node in nodes]


def _side(image: Node, attribute: str) -> int:
    given = re.fullmatch(r"\s*([0-9]{1,5})(?:px)?\s*", image.attr(attribute) or "")
    return min(int(given[1]), MAX_IMAGE_SIDE) if given else IMAGE_SIDE
