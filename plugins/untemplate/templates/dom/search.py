"""Looks for a slot's node where the template doesn't have it, as when a page has a wrapper more or less."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from untemplate.model.tree import Node
from untemplate.templates.dom.alignment import is_surely
from untemplate.templates.dom.cues import NO_MARKUP
from untemplate.templates.dom.labels import may_hold
from untemplate.templates.dom.slots import Slot

MAX_LEVELS = 6
MAX_VISITED = 3000
CONVINCING = 2.0  # away from its position, a node must have the slot's markup and look like it too


def seek(slot: Slot, among: Sequence[Node]) -> Iterator[tuple[Slot, Node]]:
    """The one node under `among` that is surely the slot's, or else those of the slots inside it."""
    nodes = _below(among)
    return _seek(slot, nodes) if nodes else iter(())


def seek_fact(slot: Slot, among: Sequence[Node]) -> Iterator[tuple[Slot, Node]]:
    """By its label alone, since what is inside it looks like the inside of any other fact."""
    holders = [each for each in among if each.tag != slot.tag and may_hold(each, slot.label or "")]
    if len(found := _candidates(slot, _below(holders))) == 1:
        yield slot, found[0]


def _below(among: Sequence[Node]) -> list[Node]:
    nodes: list[Node] = []
    level = list(among)
    for _ in range(MAX_LEVELS):
        nodes += level
        level = [child for node in level for child in node.children] if len(nodes) < MAX_VISITED else []
    return nodes


def _seek(slot: Slot, nodes: Sequence[Node]) -> Iterator[tuple[Slot, Node]]:
    if len(found := _candidates(slot, nodes)) == 1:
        yield slot, found[0]
        return
    inside = [slot.slots[number] for number in slot.wanted_slots]
    items = [each for each in inside if each.loops and each.required]
    holders = {node.parent for each in items for node in _candidates(each, nodes)}
    if len(holders) == 1 and (holder := holders.pop()) is not None:
        yield slot, holder
        return
    for each in inside:
        if not each.loops:
            yield from _seek(each, nodes)


def _candidates(slot: Slot, nodes: Sequence[Node]) -> list[Node]:
    if slot.label is None and not slot.likeness.marks - NO_MARKUP:
        return []
    least = CONVINCING if slot.label is None else 0.0
    return [
        node for node in nodes if node.tag == slot.tag and is_surely(slot, node) and slot.likeness.score(node) > least
    ]
