"""What stands in and around a list beside its records, and the headings over its parts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from untemplate.engine.accounting.places import elements_in, has_text, holder_of, short_signature
from untemplate.model.page import Page
from untemplate.model.tree import HEADINGS, Node
from untemplate.page.frame import FRAME_TAGS, MASTHEAD
from untemplate.templates.dom.node_memo import noted

LEVELS = 2  # above the list's holders, that have more than the way to them
MAX_HEADING = 80
FRAME = FRAME_TAGS | {MASTHEAD, "form", "thead", "tfoot", "caption"}
# Headings over records that belong to another list than the page's.
_TEASER = re.compile(
    r"recently (?:viewed|seen|visited)|(?:may|might) (?:also )?(?:like|enjoy|be interest)"
    r"|also (?:like|view|bought|read)"
    r"|\b(?:related|similar|recommend|suggest|inspired by|more (?:like|from)|browsing history|frequently bought)"
    r"|zuletzt (?:an)?gesehen|ähnliche|empf[eo]hl|auch (?:gefallen|interessier)|récemment|similaires|aimerez"
    r"|recomend|relacionad|recientemente|te (?:puede|podría)|consigliat|correlat|potrebbe|onlangs bekeken|aanbevolen"
    r"|vergelijkbare|polecan|podobne|ostatnio ogl|похожие|рекоменд|вы (?:недавно )?смотрели"
    r"|おすすめ|最近(?:見|チェック)|関連|推荐|相关|最近浏览|추천|최근 본",
    re.IGNORECASE,
)
_ADVERT = re.compile(
    r"(?<![a-z])(?:ads?|advert\w*|adslot|banner|promo\w*|newsletter|signup|cta|werbung|anzeige)(?![a-z])"
)


def form_of(root: Node) -> str:
    holder = holder_of(root)
    return f"{short_signature(holder) if holder else ''} > {short_signature(root)}"


def blocks_around(roots: Sequence[Node]) -> Iterator[tuple[Node, bool]]:
    """The nodes with text that stand among the records or near them, each with whether it is among them."""
    holders = list(dict.fromkeys(filter(None, map(holder_of, roots))))
    covered = {*roots, *holders, *(above for holder in holders for above in holder.ancestors())}
    shared = [each for each in holders[0].ancestors() if all(each in it.ancestors() for it in holders[-1:])]
    inner = [each for each in covered.difference(roots, holders) if shared and each.depth > shared[0].depth]
    outer = [each for each in shared if sum(map(has_text, each.children[:20])) > 1][: LEVELS + (len(holders) > 1)]
    for parent in dict.fromkeys([*holders, *sorted(inner, key=order_of), *outer]):
        for child in elements_in(parent) if parent.element is not None else ():
            if child not in covered and child.element is not None and child.tag not in FRAME and has_text(child):
                yield child, parent in holders


def outline_of(block: Node) -> str:
    """Enough of a block's markup to know it again, without a walk through it."""
    assert block.element is not None
    inside = block.element.select(":scope > *")
    names = Counter(f"{each.tag}.{(each.attr('class') or '').split()[:1]}" for each in inside[:20])
    commonest = re.sub(r"[\[\]'\d]", "", names.most_common(1)[0][0]).rstrip(".") if names else ""
    return f"{form_of(block)} > {commonest}"


def nodes_matching(page: Page, css: str, known: Sequence[Node]) -> list[Node]:
    """The nodes that match, less those in or around the known ones. Only their branches of the tree are built."""
    elements = {node.element for node in known}
    found = []
    for element in (each for each in page.document.select(css) if each not in elements):
        way = [element, *element.ancestors]
        node = None if elements.intersection(way) else page.root
        for step in reversed(way[: way.index(page.root.element)] if page.root.element in way else []):
            node = node and _by_element(node).get(step, node)
        if node is not None and node.element == element and has_text(node):
            found.append(node)
    around = {above for node in known for above in node.ancestors()} if found else set()
    return [node for node in found if node not in around]


@noted
def _by_element(parent: Node) -> dict[object, Node]:
    return {each.element: each for each in reversed(elements_in(parent))}


def heading_of(first: Node, roots: Collection[Node]) -> str:
    """The heading over the part of a list that begins with this record. Another record ends the search."""
    around = {above for root in roots if root is not first for above in root.ancestors()} - set(first.ancestors())
    node = first
    for _ in range(2 * LEVELS + 1):
        for before in reversed(node.parent.children[max(0, node.index - 3) : node.index] if node.parent else []):
            if before in roots or before in around:
                return ""
            if before.element is None or len(before.element.text.strip()) <= 4 * MAX_HEADING:
                headings = [each for each in before.walk() if each.tag in HEADINGS or "title" in short_signature(each)]
                if headings and 0 < len(headings[-1].text) <= MAX_HEADING:
                    return headings[-1].text
        if node.parent is None:
            break
        node = node.parent
    return ""


def is_teasers_heading(heading: str) -> bool:
    return bool(_TEASER.search(heading))


def is_advert(block: Node) -> bool:
    inside = [block, *elements_in(block)[:2]]
    return any(_ADVERT.search(f"{each.attr('class') or ''} {each.attr('id') or ''}".lower()) for each in inside)


def in_frame(node: Node) -> bool:
    return any(each.tag in FRAME - {"form"} for each in (node, *node.ancestors()))


def order_of(node: Node) -> list[int]:
    return [each.index for each in reversed([node, *node.ancestors()])]
