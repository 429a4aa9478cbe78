"""Looks for a place's node where the template doesn't have it, as when a page has a wrapper more or less."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from untemplate.dom.alignment import is_surely
from untemplate.dom.cues import NO_MARKUP
from untemplate.dom.places import Place
from untemplate.model.tree import Node

MAX_LEVELS = 6
MAX_VISITED = 3000
CONVINCING = 2.0  # away from its position, a node must have the place's markup and look like it too


def seek(place: Place, among: Sequence[Node]) -> Iterator[tuple[Place, Node]]:
    """The one node under `among` that is surely the place's, or else those of the places inside it."""
    nodes: list[Node] = []
    level = list(among)
    for _ in range(MAX_LEVELS):
        nodes += level
        level = [child for node in level for child in node.children] if len(nodes) < MAX_VISITED else []
    return _seek(place, nodes) if nodes else iter(())


def _seek(place: Place, nodes: Sequence[Node]) -> Iterator[tuple[Place, Node]]:
    if len(found := _candidates(place, nodes)) == 1:
        yield place, found[0]
        return
    inside = [place.places[number] for number in place.wanted_places]
    items = [each for each in inside if each.loops and each.required]
    holders = {node.parent for each in items for node in _candidates(each, nodes)}
    if len(holders) == 1 and (holder := holders.pop()) is not None:
        yield place, holder
        return
    for each in inside:
        if not each.loops:
            yield from _seek(each, nodes)


def _candidates(place: Place, nodes: Sequence[Node]) -> list[Node]:
    if place.label is None and not place.likeness.marks - NO_MARKUP:
        return []
    least = CONVINCING if place.label is None else 0.0
    return [
        node
        for node in nodes
        if node.tag == place.tag and is_surely(place, node) and place.likeness.score(node) > least
    ]
