"""GenDE's data-rich blocks (4.1.1): go down into each block that takes over 40% of the page, and drop the template
blocks beside it. `area` and `visual` differ only in how they divide a page and measure its blocks.

In the paper a template block is one with the same path and content on all pages. A single page has nothing to be
compared with, so there it is whatever stands outside the rich block and its heading, or is mostly links. Unlike in
the paper, a block that looks like its rich neighbour stays: it is a shorter record, not the template.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from untemplate.model.induction import Region
from untemplate.model.page import Page
from untemplate.model.tree import HEADINGS, LINE, Node
from untemplate.page.frame import FRAME_TAGS

RICH_SHARE = 0.4  # the paper's threshold
MENU_LINKS = 0.6  # the share of a menu's text that is in links

_DESCRIBES_ITS_NEIGHBOUR = HEADINGS | {"head", "thead", "caption", "th", "dt", "legend"}


@dataclass(frozen=True)
class Block:
    nodes: list[Node]  # siblings
    share: float  # of the page's area


Divide: TypeAlias = Callable[[list[Node]], list[Block]]  # several siblings, into at least two blocks, or one into one


def regions(pages: Sequence[Page], divider: Callable[[Page], Divide]) -> list[Region]:
    beside = [list(_beside_rich(body(page).children, divider(page))) for page in pages]
    if len({page.root.text for page in pages}) > 1:
        # A short page may have no rich block of its own, so all of each page is searched.
        texts = {node.text for nodes in beside for node in nodes}
        seen = Counter(key for page in pages for key in {_key(n) for n in page.root.walk() if n.text in texts})
        holes = [[node for node in nodes if seen[_key(node)] == len(pages)] for nodes in beside]
    else:
        holes = [_frame(page, nodes) for page, nodes in zip(pages, beside, strict=True)]
    return [Region(frozenset({page.root}), frozenset(found)) for page, found in zip(pages, holes, strict=True)]


def body(page: Page) -> Node:
    return next((child for child in page.root.children if child.tag == "body"), page.root)


def _beside_rich(nodes: list[Node], divide: Divide) -> Iterator[Node]:
    blocks = divide(nodes)
    rich = [block for block in blocks if block.share > RICH_SHARE]
    if not rich:
        return
    looks = {_look(node) for block in rich for node in block.nodes}
    others = [node for block in blocks if block.share <= RICH_SHARE for node in block.nodes]
    yield from (node for node in others if _look(node) not in looks and node.tag not in _DESCRIBES_ITS_NEIGHBOUR)
    for block in rich:
        if len(block.nodes) > 1:
            yield from _beside_rich(block.nodes, divide)
        elif block.nodes[0].tag != LINE:
            yield from _beside_rich(block.nodes[0].children, divide)


def _look(node: Node) -> tuple[object, ...]:
    """Its class or, where it has none, the kinds of its children."""
    name = (node.attr("class") or "").strip().partition(" ")[0]
    return node.tag, name or frozenset(child.tag for child in node.children)


def _key(node: Node) -> tuple[str, ...]:
    images = (inner.attr("src") or "" for inner in node.walk() if inner.tag == "img")
    return node.tag, *(above.tag for above in node.ancestors()), node.text, *images


def _frame(page: Page, beside: list[Node]) -> list[Node]:
    """The template blocks of a page that stands alone."""
    titles = [node for node in page.root.walk() if node.tag == "h1" and _link_share(node) < MENU_LINKS]
    around_titles = [{title, *title.ancestors()} for title in titles]
    outermost = min((node.depth for node in beside), default=0)
    # The page's own content begins where the way to its title leaves the way to the rich block.
    parting = [node.depth for node in beside if all(node.parent in around for around in around_titles)]
    content_depth = max(parting, default=0) if titles else outermost + 1

    def is_frame(node: Node) -> bool:
        if any(node in around for around in around_titles):
            return False
        return node.depth < content_depth or node.tag in FRAME_TAGS or _link_share(node) >= MENU_LINKS

    return list(filter(is_frame, beside))


def _link_share(node: Node) -> float:
    return sum(len(inner.text) for inner in node.walk() if inner.tag == "a") / max(1, len(node.text))
