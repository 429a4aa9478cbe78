"""Sorts a sample's pages by template, so that stray pages don't spoil the one that is learned."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import sqrt

from untemplate.model.page import Page
from untemplate.model.tree import INLINE, LINE, TEXT, Node
from untemplate.templates.dom.cues import Cues, markup, stem

MIN_PAGES = 3  # of two pages that differ, neither is the stray
SAME_TEMPLATE = 0.4  # the share of each page's own texts that stand in places which the other page has too
PATH_LENGTH = 3


def by_template(pages: Sequence[Page]) -> list[list[Page]]:
    """Clusters of pages in their order, the largest first."""
    if len(pages) < MIN_PAGES:
        return [list(pages)]
    key = (by_template, *(page.root for page in pages))
    if key not in pages[0].memo:
        pages[0].memo[key] = _clusters(pages)
    return [list(cluster) for cluster in pages[0].memo[key]]


def _clusters(pages: Sequence[Page]) -> list[list[Page]]:
    placed = [_texts_by_place(page) for page in pages]
    seen = Counter(text for places in placed for text in {text for texts in places.values() for text in texts})
    # The site's frame is the same around every template, so only the texts that differ count.
    weights = [
        {place: sqrt(own) for place, texts in places.items() if (own := sum(seen[t] < len(pages) for t in texts))}
        for places in placed
    ]

    def fits(one: int, other: int) -> bool:
        shared = sum(weight for place, weight in weights[one].items() if place in placed[other])
        return shared >= SAME_TEMPLATE * sum(weights[one].values())

    clusters: list[list[int]] = []
    for number in range(len(pages)):
        near = [found for found in clusters if any(fits(number, other) and fits(other, number) for other in found)]
        clusters = [found for found in clusters if found not in near]
        clusters.append(sorted([number, *(other for found in near for other in found)]))
    clusters.sort(key=lambda found: (-len(found), -sum(sum(weights[number].values()) for number in found), found))
    return [[pages[number] for number in found] for found in clusters]


def _texts_by_place(page: Page) -> dict[tuple[str, ...], list[str]]:
    """A place is the tags and first classes of the nearest blocks around a text."""
    places: dict[tuple[str, ...], list[str]] = {}
    stack: list[tuple[Node, tuple[str, ...]]] = [(page.root, ())]
    while stack:
        node, path = stack.pop()
        if node.tag == TEXT:
            places.setdefault(path, []).append(node.text)
            continue
        if node.tag != LINE and node.tag not in INLINE:
            path = (*path[1 - PATH_LENGTH :], node.tag + _first_class(markup(node)))
        for child in node.children:
            stack.append((child, path))
    return places


@lru_cache(maxsize=4096)
def _first_class(marks: Cues) -> str:
    return min(map(stem, marks))
