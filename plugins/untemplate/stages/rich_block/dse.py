"""Data-rich section extraction (DeLa 3.1): what stands at the same place on other pages too is the site's frame.

DeLa compares two pages and discards every identical subtree. Here all the sample's pages vote, and a small subtree
stays, since it may be a label, or a value that a few pages happen to share.
"""

from __future__ import annotations

from collections.abc import Sequence

from untemplate.hookspecs import hookimpl
from untemplate.model.induction import Region
from untemplate.model.page import Page
from untemplate.model.tree import Node

MIN_PAGE_SHARE = 0.7
MIN_LINKS = 4  # a menu has more, a labelled value fewer
MIN_TEXT = 250
MIN_LEFT = 0.02  # with less of the text left, the pages show the same data, and comparing them says nothing


@hookimpl
def rich_block(pages: Sequence[Page]) -> list[Region]:
    holes: list[set[Node]] = [set() for _ in pages]
    least = max(2.0, MIN_PAGE_SHARE * len(pages))
    _compare([(number, page.root) for number, page in enumerate(pages)], least, holes)
    whole = sum(len(page.root.text) for page in pages)
    if whole - sum(len(node.text) for found in holes for node in found) <= MIN_LEFT * whole:
        holes = [set() for _ in pages]
    return [Region(frozenset({page.root}), frozenset(found)) for page, found in zip(pages, holes, strict=True)]


def _compare(nodes: list[tuple[int, Node]], least: float, holes: list[set[Node]]) -> None:
    """`nodes` all have one path of tags. Each comes with its page's number."""
    by_text: dict[str, list[tuple[int, Node]]] = {}
    for entry in nodes:
        by_text.setdefault(entry[1].text, []).append(entry)
    by_tag: dict[str, list[tuple[int, Node]]] = {}
    for same in by_text.values():
        if len({number for number, _ in same}) >= least:
            if _is_frame(same[0][1]):
                for number, node in same:
                    holes[number].add(node)
            continue
        for number, node in same:
            for child in node.children:
                by_tag.setdefault(child.tag, []).append((number, child))
    for children in by_tag.values():
        if len(children) >= least:
            _compare(children, least, holes)


def _is_frame(node: Node) -> bool:
    return len(node.text) >= MIN_TEXT or sum(inner.tag == "a" for inner in node.walk()) >= MIN_LINKS
