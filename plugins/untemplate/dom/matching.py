"""Matches a page with a DOM template, visiting only the nodes on the way to its fields."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from untemplate.dom.alignment import Step, align
from untemplate.dom.places import Loop, Place
from untemplate.dom.seeking import seek
from untemplate.model.memo import per_template
from untemplate.model.page import Page
from untemplate.model.template import DomTemplate, Element, Field
from untemplate.model.tree import TEXT, Node

Aligner = Callable[[Place, list[Node]], list[Step]]


@dataclass(eq=False, slots=True)
class Item:
    """One item of a set, or the page itself."""

    set_id: str | None = None
    parent: Item | None = None
    nodes: list[Node] = field(default_factory=list)
    fields: dict[Field, list[Node]] = field(default_factory=dict)  # several nodes are one running text
    sets: dict[str, list[Item]] = field(default_factory=dict)

    def add_item(self, set_id: str) -> Item:
        item = Item(set_id, self)
        self.sets.setdefault(set_id, []).append(item)
        return item

    def descendants(self) -> Iterator[Item]:
        for items in self.sets.values():
            for item in items:
                yield item
                yield from item.descendants()


@dataclass(eq=False)
class Match:
    top: Item
    placed: list[tuple[Element, Node]] = field(default_factory=list)  # the elements that hold or lead to fields

    def strays(self) -> list[Node]:
        """The nodes that have no place in the template, though their parents have."""
        return [stray for element, node in self.placed if element.children for stray in _unplaced(Place(element), node)]


def match(template: DomTemplate, page: Page) -> Match:
    """Made once for each page and template, and shared by the verifiers and the extractor."""
    key = ("match", id(template.root))
    if key not in page.memo:
        page.memo[key] = (
            template.root,
            match_by(template, page, align),
        )  # holding the root keeps its id from being used again
    known: Match = page.memo[key][1]
    return known


def match_by(template: DomTemplate, page: Page, aligner: Aligner) -> Match:
    found = Match(Item(nodes=[page.root]))
    _visit(_compiled(template), page.root, found.top, found, aligner)
    return found


@per_template
def _compiled(template: DomTemplate) -> Place:
    return Place(template.root)


def _visit(place: Place, node: Node, item: Item, found: Match, aligner: Aligner) -> None:
    found.placed.append((place.element, node))
    for own in place.element.fields:
        if own not in item.fields:
            item.fields[own] = [node]
        elif place.tag == TEXT:
            item.fields[own].append(node)
    if not place.wanted_places:
        return
    steps = aligner(place, node.children)
    for child, child_place, child_item in _in_items(place, steps, item):
        if child_place.wanted:
            _visit(child_place, child, child_item, found, aligner)
    filled = {number for _, number, _ in steps}
    for number in place.wanted_places:
        lost = place.places[number]
        if number not in filled and lost.required and not lost.loops:
            # An id is sure enough to look inside siblings too, where an unclosed tag may have put the node.
            wanted = {child for child, at, _ in steps if place.places[at].wanted}
            has_id = any(mark.startswith(".#") for mark in lost.likeness.marks)
            among = [child for child in node.children if child not in wanted] if has_id else _unplaced(place, node)
            for moved, where in seek(lost, among):
                _visit(moved, where, item, found, aligner)


def _unplaced(place: Place, node: Node) -> list[Node]:
    known = {step[0] for step in align(place, node.children, thorough=True)}
    return [child for child in node.children if child not in known]


def _in_items(parent: Place, steps: list[Step], outer: Item) -> Iterator[tuple[Node, Place, Item]]:
    """Each aligned node with its place, and the item that it belongs to."""
    opened: list[tuple[Loop, Item]] = []
    for node, number, again in steps:
        place = parent.places[number]
        if not place.loops:
            opened = []
            yield node, place, outer
            continue
        kept = 0
        while kept < min(len(opened), len(place.loops)) and opened[kept][0] is place.loops[kept] is not again:
            kept += 1
        del opened[kept:]
        for loop in place.loops[kept:]:
            item = (opened[-1][1] if opened else outer).add_item(loop.id)
            item.fields = dict.fromkeys(loop.fields, item.nodes)
            opened.append((loop, item))
        for _, item in opened:
            item.nodes.append(node)
        yield node, place, opened[-1][1]
