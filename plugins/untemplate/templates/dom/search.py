"""Looks for a slot's node where the template doesn't have it, as when a page has a wrapper more or less."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from untemplate.model.tree import Node
from untemplate.templates.dom.alignment import is_surely
from untemplate.templates.dom.cues import NO_MARKUP, Cues, markup
from untemplate.templates.dom.labels import may_hold
from untemplate.templates.dom.slots import Slot

MAX_LEVELS = 6
MAX_VISITED = 3000
CONVINCING = 2.0  # away from its position, a node must have the slot's markup and look like it too


class Search:
    """Among some nodes and those under them, which are sorted once for all the slots that ask."""

    def __init__(self, among: Sequence[Node]) -> None:
        self._by_tag: dict[str, dict[Cues, list[Node]]] = {}
        level, count = list(among), 0
        for depth in range(1, MAX_LEVELS + 1):
            for node in level:
                self._by_tag.setdefault(node.tag, {}).setdefault(markup(node), []).append(node)
            count += len(level)
            goes_on = count < MAX_VISITED and depth < MAX_LEVELS
            level = [child for node in level for child in node.children] if goes_on else []

    def seek(self, slot: Slot) -> Iterator[tuple[Slot, Node]]:
        """The one node that is surely the slot's, or else those of the slots inside it."""
        if not self._by_tag:
            return
        if len(found := self.candidates(slot)) == 1:
            yield slot, found[0]
            return
        inside = [slot.slots[number] for number in slot.wanted_slots]
        items = [each for each in inside if each.loops and each.required]
        holders = {node.parent for each in items for node in self.candidates(each)}
        if len(holders) == 1 and (holder := holders.pop()) is not None:
            yield slot, holder
            return
        for each in inside:
            if not each.loops:
                yield from self.seek(each)

    def candidates(self, slot: Slot) -> list[Node]:
        kin, likeness = self._by_tag.get(slot.tag, {}), slot.likeness
        if slot.label is not None:
            labelled = (node for nodes in kin.values() for node in nodes if is_surely(slot, node))
            return [node for node in labelled if likeness.score(node) > 0]
        if not kin or not likeness.marks - NO_MARKUP:
            return []
        alike = (nodes for marks, nodes in kin.items() if marks is not NO_MARKUP and likeness.same_markup(marks))
        return [node for nodes in alike for node in nodes if likeness.score(node) > CONVINCING]


class FactSearch:
    """By a label alone, since what is inside a fact looks like the inside of any other."""

    def __init__(self, among: Sequence[Node]) -> None:
        self._among = among
        self._inside: dict[tuple[Node, ...], Search] = {}  # most facts that have moved are in the same holders

    def seek(self, slot: Slot) -> Iterator[tuple[Slot, Node]]:
        holders = tuple(each for each in self._among if each.tag != slot.tag and may_hold(each, slot.label or ""))
        if holders not in self._inside:
            self._inside[holders] = Search(holders)
        if len(found := self._inside[holders].candidates(slot)) == 1:
            yield slot, found[0]
