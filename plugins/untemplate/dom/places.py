"""A template compiled for matching: each element's children as a flat row of places, with the sets as ranges."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from untemplate.dom.cues import MAX_REMEMBERED, NO_MARKUP, Cues, Likeness
from untemplate.model.template import Choice, Element, Field, LabelPlace, Option, Part, Set

# What an alignment pays to pass a place that the sample always filled. A container is rarely missing, so a changed
# one is still taken for it; a leaf is left empty sooner than filled with a stranger.
MISSING_CONTAINER = 1.5
MISSING_LEAF = 0.3
CONTENT_UNSEEN = 1.0  # about what the content adds to the fit of a node in its own place


@dataclass(eq=False)
class Loop:
    id: str
    fields: tuple[Field, ...]
    first: int
    last: int = 0


class Place:
    def __init__(self, element: Element, loops: tuple[Loop, ...] = (), required: bool = True) -> None:
        self.element = element
        self.tag = element.tag
        self.label = element.label
        self.loops = loops  # the sets among its siblings that it stands in, the outermost first
        self.required = required
        self.distinct = False  # no sibling place has its tag and its markup
        # Which of how many siblings with its label, or else with its tag and markup, if the sample always had them all.
        self.rank: tuple[int, int] | None = None
        self._open: dict[tuple[str, Cues], tuple[list[int], list[tuple[int, float]]]] = {}
        self.places: list[Place] = []
        self._add(element.children, (), True)
        self.wanted: bool = (
            bool(element.fields) or any(loop.fields for loop in loops) or any(place.wanted for place in self.places)
        )
        self.missing_cost = required * (MISSING_CONTAINER if element.children else MISSING_LEAF)

    def _add(self, parts: tuple[Part, ...], loops: tuple[Loop, ...], required: bool) -> None:
        for part in parts:
            if isinstance(part, Set):
                loop = Loop(part.id, part.fields, len(self.places))
                self._add(part.parts, (*loops, loop), True)
                loop.last = len(self.places) - 1
            elif isinstance(part, Option | Choice):
                self._add(part.parts, loops, False)
            else:
                self.places.append(Place(part, loops, required))

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(self.element.cues)

    @cached_property
    def by_tag(self) -> dict[str, list[int]]:
        """The numbers of the child places that have each tag."""
        found: dict[str, list[int]] = {}
        for number, place in enumerate(self.places):
            found.setdefault(place.tag, []).append(number)
        for numbers in found.values():
            _tell_apart([self.places[number] for number in numbers])
        return found

    @cached_property
    def labelled(self) -> dict[tuple[str, LabelPlace, str], list[int]]:
        """The numbers of the child places that only a node with their label can take."""
        found: dict[tuple[str, LabelPlace, str], list[int]] = {}
        for number, place in enumerate(self.places):
            if place.label is not None and place.element.label_place != "column":
                found.setdefault((place.tag, place.element.label_place, place.label), []).append(number)
        return found

    @cached_property
    def label_places(self) -> dict[str, list[LabelPlace]]:
        return {tag: sorted({at for other, at, _ in self.labelled if other == tag}) for tag in self.by_tag}

    @cached_property
    def unlabelled(self) -> dict[str, list[int]]:
        taken = {number for numbers in self.labelled.values() for number in numbers}
        return {tag: [number for number in numbers if number not in taken] for tag, numbers in self.by_tag.items()}

    def open_to(self, tag: str, marks: Cues) -> tuple[list[int], list[tuple[int, float]]]:
        """The unlabelled child places for a node: those where its content must decide, and the others with its fit."""
        known = self._open.get((tag, marks))
        if known is None:
            numbers = self.unlabelled.get(tag, [])
            alike = [n for n in numbers if marks is not NO_MARKUP and self.places[n].likeness.same_markup(marks)]
            has_id = len(alike) == 1 and any(mark.startswith(".#") for mark in marks)
            numbers = alike or numbers
            places = [self.places[number] for number in numbers]
            if any(place.loops or (place.wanted and not has_id) for place in places):
                known = numbers, []
            else:  # it only keeps the wanted places in order
                known = [], [(n, CONTENT_UNSEEN + self.places[n].likeness.markup_score(marks)) for n in numbers]
            if len(self._open) < MAX_REMEMBERED:
                self._open[tag, marks] = known
        return known

    @cached_property
    def wanted_places(self) -> list[int]:
        return [number for number, place in enumerate(self.places) if place.wanted]

    @cached_property
    def costs_before(self) -> list[float]:
        """For each child place, the cost of passing all those before it."""
        costs = [0.0]
        for place in self.places:
            costs.append(costs[-1] + place.missing_cost)
        return costs

    @cached_property
    def opening(self) -> str | None:
        """The words that its nodes always start with."""
        return next((cue[1:] for cue, share in self.element.cues.items() if cue[0] == '"' and share == 1), None)

    @cached_property
    def needed_label(self) -> str | None:
        """A label without which a node has nothing for this place."""
        if self.label is not None:
            return self.label if self.element.label_place == "start" else None
        inside = {self.places[number].needed_label for number in self.wanted_places}
        return inside.pop() if len(inside) == 1 and not self.element.fields else None

    @property
    def stands_anywhere(self) -> bool:
        """A label finds its node in any order, unless the order is what divides a set's items."""
        return self.label is not None and all(loop.first == loop.last for loop in self.loops)


def _tell_apart(kin: list[Place]) -> None:
    """Sets `distinct` and `rank` on sibling places of one tag."""
    labels = Counter((place.element.label_place, place.label) for place in kin)
    for place in kin:
        if not place.wanted:
            continue
        if place.label is not None:
            place.rank = (0, 1) if labels[place.element.label_place, place.label] == 1 else None
            continue
        marks = place.likeness.marks
        alike = [other for other in kin if other is place or place.likeness.same_markup(other.likeness.marks)]
        outdone = any(marks < other.likeness.marks for other in kin)
        place.distinct = len(alike) == 1 and not outdone and (len(kin) == 1 or bool(marks - NO_MARKUP))
        if place.distinct or all(other.required and not other.loops and other.label is None for other in alike):
            place.rank = (alike.index(place), len(alike))
