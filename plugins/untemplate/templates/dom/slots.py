"""A template compiled for matching: each element's children as a flat row of slots, with the sets as ranges."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from untemplate.model.template import Choice, Element, Field, LabelPlace, Option, Part, Set
from untemplate.templates.dom.cues import MAX_REMEMBERED, NO_MARKUP, Cues, Likeness

# What an alignment pays to pass a slot that the sample always filled. A container is rarely missing, so a changed
# one is still taken for it; a leaf is left empty sooner than filled with a stranger.
MISSING_CONTAINER = 1.5
MISSING_LEAF = 0.3
MIN_FACTS = 3
CONTENT_UNSEEN = 1.0  # about what the content adds to the fit of a node in its own slot


@dataclass(eq=False)
class Loop:
    id: str
    fields: tuple[Field, ...]
    first: int
    last: int = 0


class Slot:
    def __init__(self, element: Element, loops: tuple[Loop, ...] = (), required: bool = True) -> None:
        self.element = element
        self.tag = element.tag
        self.label = element.label
        self.loops = loops  # the sets among its siblings that it stands in, the outermost first
        self.required = required
        self.distinct = False  # no sibling slot has its tag and its markup
        # Which of how many siblings with its label, or else with its tag and markup, if the sample always had them all.
        self.rank: tuple[int, int] | None = None
        self._open: dict[tuple[str, Cues], tuple[list[int], list[tuple[int, float]]]] = {}
        self._headed: dict[tuple[str, Cues], dict[str | None, list[int]]] = {}
        self.shortcuts: Any = None  # see templates.dom.shortcuts
        self.slots: list[Slot] = []
        self._add(element.children, (), True)
        self.wanted: bool = (
            bool(element.fields) or any(loop.fields for loop in loops) or any(slot.wanted for slot in self.slots)
        )
        self.missing_cost = required * (MISSING_CONTAINER if element.children else MISSING_LEAF)

    def _add(self, parts: tuple[Part, ...], loops: tuple[Loop, ...], required: bool) -> None:
        for part in parts:
            if isinstance(part, Set):
                loop = Loop(part.id, part.fields, len(self.slots))
                self._add(part.parts, (*loops, loop), True)
                loop.last = len(self.slots) - 1
            elif isinstance(part, Option | Choice):
                self._add(part.parts, loops, False)
            else:
                self.slots.append(Slot(part, loops, required))

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(self.element.cues)

    @cached_property
    def markup_key(self) -> Hashable:
        """Slots with the same key take the same nodes for their own markup."""
        return self.tag, frozenset(cue for cue in self.element.cues.items() if cue[0][0] == ".")

    @cached_property
    def by_tag(self) -> dict[str, list[int]]:
        """The numbers of the child slots that have each tag."""
        found: dict[str, list[int]] = {}
        for number, slot in enumerate(self.slots):
            found.setdefault(slot.tag, []).append(number)
        for numbers in found.values():
            _tell_apart([self.slots[number] for number in numbers])
        return found

    @cached_property
    def labelled(self) -> dict[tuple[str, LabelPlace, str], list[int]]:
        """The numbers of the child slots that only a node with their label can take."""
        found: dict[tuple[str, LabelPlace, str], list[int]] = {}
        for number, slot in enumerate(self.slots):
            if slot.label is not None and slot.element.label_place != "column":
                found.setdefault((slot.tag, slot.element.label_place, slot.label), []).append(number)
        return found

    @cached_property
    def label_starts(self) -> frozenset[str]:
        """What a node's first word must be for it to have one of those labels."""
        return frozenset(label[:end] for _, _, label in self.labelled for end in range(len(label) + 1))

    @cached_property
    def label_places(self) -> dict[str, list[LabelPlace]]:
        return {tag: sorted({at for other, at, _ in self.labelled if other == tag}) for tag in self.by_tag}

    @cached_property
    def unlabelled(self) -> dict[str, list[int]]:
        taken = {number for numbers in self.labelled.values() for number in numbers}
        return {tag: [number for number in numbers if number not in taken] for tag, numbers in self.by_tag.items()}

    def open_to(self, tag: str, marks: Cues) -> tuple[list[int], list[tuple[int, float]]]:
        """The unlabelled child slots for a node: those where its content must decide, and the others with its fit."""
        known = self._open.get((tag, marks))
        if known is None:
            numbers = self.unlabelled.get(tag, [])
            alike = [n for n in numbers if marks is not NO_MARKUP and self.slots[n].likeness.same_markup(marks)]
            has_id = len(alike) == 1 and any(mark.startswith(".#") for mark in marks)
            numbers = alike or numbers
            slots = [self.slots[number] for number in numbers]
            if any(slot.loops or (slot.wanted and not has_id) for slot in slots):
                known = numbers, []
            else:  # it only keeps the wanted slots in order
                known = [], [(n, CONTENT_UNSEEN + self.slots[n].likeness.markup_score(marks)) for n in numbers]
            if len(self._open) < MAX_REMEMBERED:
                self._open[tag, marks] = known
        return known

    def under_heading(self, tag: str, marks: Cues, heading: str) -> list[int]:
        """Of the slots where a cell's content must decide, those that no other heading claims."""
        known = self._headed.get((tag, marks))
        if known is None:
            known = {}
            for number in self.open_to(tag, marks)[0]:
                known.setdefault(self.slots[number].label, []).append(number)
            if len(self._headed) < MAX_REMEMBERED:
                self._headed[tag, marks] = known
        return sorted([*known.get(None, ()), *known.get(heading, ())])

    @cached_property
    def wanted_slots(self) -> list[int]:
        return [number for number, slot in enumerate(self.slots) if slot.wanted]

    @cached_property
    def sought_slots(self) -> list[int]:
        """Those that are looked for further down when no child takes them."""
        return [number for number in self.wanted_slots if self.slots[number].required and not self.slots[number].loops]

    def is_fact(self, child: Slot) -> bool:
        """Whether it is one of a row of like slots that only their labels tell apart."""
        return child.element.label_place == "start" and child.label is not None and self._facts[child.tag] >= MIN_FACTS

    @cached_property
    def _facts(self) -> Counter[str]:
        return Counter(tag for tag, place, _ in self.labelled if place == "start")

    @cached_property
    def costs_before(self) -> list[float]:
        """For each child slot, the cost of passing all those before it."""
        costs = [0.0]
        for slot in self.slots:
            costs.append(costs[-1] + slot.missing_cost)
        return costs

    @cached_property
    def opening(self) -> str | None:
        """The words that its nodes always start with."""
        return next((cue[1:] for cue, share in self.element.cues.items() if cue[0] == '"' and share == 1), None)

    @cached_property
    def needed_label(self) -> str | None:
        """A label without which a node has nothing for this slot."""
        if self.label is not None:
            return self.label if self.element.label_place == "start" else None
        inside = {self.slots[number].needed_label for number in self.wanted_slots}
        return inside.pop() if len(inside) == 1 and not self.element.fields else None

    @property
    def stands_anywhere(self) -> bool:
        """A label finds its node in any order, unless the order is what divides a set's items."""
        return self.label is not None and all(loop.first == loop.last for loop in self.loops)


def _tell_apart(kin: list[Slot]) -> None:
    """Sets `distinct` and `rank` on sibling slots of one tag."""
    labels = Counter((slot.element.label_place, slot.label) for slot in kin)
    for slot in kin:
        if not slot.wanted:
            continue
        if slot.label is not None:
            slot.rank = (0, 1) if labels[slot.element.label_place, slot.label] == 1 else None
            continue
        marks = slot.likeness.marks
        alike = [other for other in kin if other is slot or slot.likeness.same_markup(other.likeness.marks)]
        outdone = any(marks < other.likeness.marks for other in kin)
        slot.distinct = len(alike) == 1 and not outdone and (len(kin) == 1 or bool(marks - NO_MARKUP))
        if slot.distinct or all(other.required and not other.loops and other.label is None for other in alike):
            slot.rank = (alike.index(slot), len(alike))
