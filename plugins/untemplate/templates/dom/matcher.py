"""Matches a page with a DOM template, visiting only the nodes on the way to its fields."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from untemplate.model.arrangements import arrange, arrangement_of
from untemplate.model.memo import per_template
from untemplate.model.page import Page
from untemplate.model.template import DomTemplate
from untemplate.model.tree import TEXT, Node
from untemplate.templates.dom.alignment import Aligner, Step, align
from untemplate.templates.dom.items import Item, Match
from untemplate.templates.dom.search import FactSearch, Search
from untemplate.templates.dom.shortcuts import Shortcuts
from untemplate.templates.dom.slots import Loop, Slot

__all__ = ["Aligner", "Item", "Match", "items_among", "match", "match_by", "strays"]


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
    if template.arrangement is not None:
        arrange(page, template.arrangement)
    if arrangement_of(page) is not None:
        aligner = partial(aligner)  # the tree is no longer the parser's, by which `align` alone is remembered
    if aligner is align and (holder := _holder_of_records(template)) is not None:
        for slot in holder.slots:
            _shortcuts(slot)  # before the first page's records are aligned, since it may be the only page
    found = Match(Item(nodes=[page.root]))
    _visit(_compiled(template), page.root, found.top, found, aligner)
    return found


def strays(found: Match) -> list[Node]:
    """The nodes that have no slot in the template, though their parents have."""
    return [stray for slot, node in found.placed if slot.slots for stray in _unplaced(slot, node)]


def items_among(template: DomTemplate, nodes: list[Node]) -> Item:
    """Matches siblings that stand anywhere on a page as if they stood where the template has its records."""
    found = Match(Item())
    if (holder := _holder_of_records(template)) is not None:
        for child, slot, item in _in_items(holder, align(holder, nodes, thorough=True), found.top):
            if slot.wanted:
                _visit(slot, child, item, found, align)
    return found.top


@per_template
def _holder_of_records(template: DomTemplate) -> Slot | None:
    pending = [_compiled(template)] if template.records else []
    for slot in pending:
        if any(loop.id == template.records for each in slot.slots for loop in each.loops):
            return slot
        pending += slot.slots
    return None


@per_template
def _compiled(template: DomTemplate) -> Slot:
    return Slot(template.root)


def _shortcuts(slot: Slot) -> Shortcuts | None:
    if slot.shortcuts is None and slot.loops and slot.wanted_slots:
        slot.shortcuts = Shortcuts(slot)
    known: Shortcuts | None = slot.shortcuts
    return known


def _in_full(slot: Slot, node: Node, aligner: Aligner) -> Match:
    found = Match(Item())
    _visit(slot, node, found.top, found, aligner)
    return found


def _visit(slot: Slot, node: Node, item: Item, found: Match, aligner: Aligner) -> None:
    if slot.loops and aligner is align and (known := _shortcuts(slot)) and known.take(node, item, found, _in_full):
        return
    found.visits.append(((slot, node),))
    for own in slot.element.fields:
        if own not in item.fields:
            item.fields[own] = [node]
        elif slot.tag == TEXT:
            item.fields[own].append(node)
    if not slot.wanted_slots:
        return
    steps = aligner(slot, node.children)
    for child, child_slot, child_item in _in_items(slot, steps, item):
        if child_slot.wanted:
            _visit(child_slot, child, child_item, found, aligner)
    filled = {number for _, number, _ in steps}
    if lost := [slot.slots[number] for number in slot.sought_slots if number not in filled]:
        for moved, where in _sought(slot, node, steps, lost):
            _visit(moved, where, item, found, aligner)


def _sought(slot: Slot, node: Node, steps: list[Step], lost: list[Slot]) -> Iterator[tuple[Slot, Node]]:
    """The nodes further down for the slots that none of the children took."""
    wanted = {child for child, at, _ in steps if slot.slots[at].wanted}
    others = [child for child in node.children if child not in wanted]
    anywhere = unplaced = facts = None
    for each in lost:
        # An id is sure enough to look inside siblings too, where an unclosed tag may have put the node.
        if any(mark.startswith(".#") for mark in each.likeness.marks):
            anywhere = anywhere or Search(others)
            yield from anywhere.seek(each)
        elif slot.is_fact(each):
            facts = facts or FactSearch(others)
            yield from facts.seek(each)
        else:
            unplaced = unplaced or Search(_unplaced(slot, node) if others else [])
            yield from unplaced.seek(each)


def _unplaced(slot: Slot, node: Node) -> list[Node]:
    known = {step[0] for step in align(slot, node.children, thorough=True)}
    return [child for child in node.children if child not in known]


def _in_items(parent: Slot, steps: list[Step], outer: Item) -> Iterator[tuple[Node, Slot, Item]]:
    """Each aligned node with its slot, and the item that it belongs to."""
    opened: list[tuple[Loop, Item]] = []
    for node, number, again in steps:
        slot = parent.slots[number]
        if not slot.loops:
            opened = []
            yield node, slot, outer
            continue
        kept = 0
        while kept < min(len(opened), len(slot.loops)) and opened[kept][0] is slot.loops[kept] is not again:
            kept += 1
        del opened[kept:]
        for loop in slot.loops[kept:]:
            item = (opened[-1][1] if opened else outer).add_item(loop.id)
            item.fields = dict.fromkeys(loop.fields, item.nodes)
            opened.append((loop, item))
        for _, item in opened:
            item.nodes.append(node)
        yield node, slot, opened[-1][1]
