"""Remembers how a set's items were matched, so that the next one with the same skeleton needs no alignment.

A node is matched in full unless all that its alignment could depend on has been seen before: its markup, the labels
that the slot knows and, where nodes could take several slots, the formats of their texts.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from untemplate.model.flat_tree import Skeleton, is_larger
from untemplate.model.template import Element, Field, walk
from untemplate.model.tree import Node
from untemplate.templates.dom.alignment import Aligner, Step, align_and_tell
from untemplate.templates.dom.cues import Cues, shape, text_format
from untemplate.templates.dom.items import Item, Match
from untemplate.templates.dom.labels import LabelWords
from untemplate.templates.dom.skeletons import Forms, Place, Places, skeleton_of
from untemplate.templates.dom.slots import Slot

ELEMENTS_A_SLOT = 12  # a skeleton of more costs half as much as the match that it spares
PATIENCE = 60  # so many new nodes, beyond those that known ones have paid for, leave a slot to the slots inside it
SAVING = 3  # a known node saves what so many new ones waste
MAX_CASES = 2000


class Plan(NamedTuple):
    """An item, with places for its nodes."""

    nodes: list[Place]
    fields: list[tuple[Field, list[Place]]]
    items: list[tuple[str, Plan]]


@dataclass
class Case:
    """The plans for one skeleton, by the formats of the contested nodes."""

    contested: list[Place] = field(default_factory=list)
    plans: dict[tuple[Cues, ...], tuple[Plan, list[tuple[Slot, Place]]]] = field(default_factory=dict)


class Shortcuts:
    """Those of one slot."""

    def __init__(self, slot: Slot) -> None:
        self._slot = slot
        self._cases: dict[object, Case] = {}
        self._shapes: dict[object, Cues] = {}
        self._credit = PATIENCE

    def take(self, node: Node, item: Item, found: Match, match: Callable[[Slot, Node, Aligner], Match]) -> bool:
        """Adds the node's fields to the item, unless there is no shortcut. `match` matches a node in full."""
        if (skeleton := self._skeleton(node)) is None:
            return False
        form = self._forms.of(skeleton)
        key = (form, *map(self._words.key, skeleton.texts)) if self._words else form
        case, at = self._cases.get(key), _Places(node, skeleton)
        known = case and case.plans.get(at.formats(case.contested))
        self._credit += SAVING if known else -1
        plan, placed = known or self._learn(key, at, match)
        at.fill(item, plan)
        found.visits.append(_Visits(at, placed))
        return True

    def score(self, node: Node) -> float:
        """How well a node fits the slot. Its skeleton gives its shape, for which two levels of nodes would be built."""
        skeleton, likeness = self._skeleton(node), self._slot.likeness
        if skeleton is None:
            return likeness.score(node)
        known = self._shapes.get(form := self._forms.of(skeleton)) or shape(node)
        if len(self._shapes) < MAX_CASES:
            self._shapes[form] = known
        return likeness.score(node, known)

    def _skeleton(self, node: Node) -> Skeleton | None:
        is_worth_it = self._credit >= 0 and node.element is not None and not is_larger(node.element, self._largest)
        return skeleton_of(node) if is_worth_it and not self._words.has_icons else None

    def _learn(
        self, key: object, at: _Places, match: Callable[[Slot, Node, Aligner], Match]
    ) -> tuple[Plan, list[tuple[Slot, Place]]]:
        contested: list[Node] = []

        def watched(slot: Slot, nodes: list[Node]) -> list[Step]:
            steps, close = align_and_tell(slot, nodes)
            contested.extend(close)
            return steps

        found = match(self._slot, at.top, watched)
        learned = at.plan_of(found.top), [(slot, at.place_of(node)) for slot, node in found.placed]
        case = self._cases.get(key) or Case()
        if more := [place for place in map(at.place_of, contested) if place not in case.contested]:
            case = Case([*case.contested, *more])
        case.plans[at.formats(case.contested)] = learned
        if len(self._cases) < MAX_CASES:
            self._cases[key] = case
        return learned

    @cached_property
    def _largest(self) -> int:
        wanted = [self._slot]
        for slot in wanted:
            wanted += [slot.slots[number] for number in slot.wanted_slots]
        return ELEMENTS_A_SLOT * len(wanted)

    @cached_property
    def _forms(self) -> Forms:
        return Forms({cue for each in walk(self._slot.element) if isinstance(each, Element) for cue in each.cues})

    @cached_property
    def _words(self) -> LabelWords:
        parts = (each for part in self._slot.element.children for each in walk(part))
        return LabelWords(each for each in parts if isinstance(each, Element))


class _Places(Places):
    """Turns an item into a plan, and back."""

    __slots__ = ()

    def formats(self, places: list[Place]) -> tuple[Cues, ...]:
        return tuple([text_format(self.node_at(place)) for place in places])

    def fill(self, item: Item, plan: Plan) -> None:
        for own, places in plan.fields:
            if own not in item.fields:
                item.fields[own] = [*map(self.node_at, places)]
        for set_id, inner in plan.items:
            added = item.add_item(set_id)
            added.nodes += map(self.node_at, inner.nodes)
            self.fill(added, inner)

    def plan_of(self, item: Item) -> Plan:
        return Plan(
            [*map(self.place_of, item.nodes)],
            [(own, [*map(self.place_of, nodes)]) for own, nodes in item.fields.items()],
            [(set_id, self.plan_of(each)) for set_id, items in item.sets.items() for each in items],
        )


@dataclass(slots=True)
class _Visits:
    at: _Places
    placed: list[tuple[Slot, Place]]

    def __iter__(self) -> Iterator[tuple[Slot, Node]]:
        return ((slot, self.at.node_at(place)) for slot, place in self.placed)
