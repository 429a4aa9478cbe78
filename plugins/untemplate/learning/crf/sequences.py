"""Cuts a page into short sequences of observations, one for each item of a set (GenDE 4.2.3.1).

A set inside an item is one observation there, the paper's virtual set node. An observation may take any label whose
path is its own. Unlike in the paper, the tree match, and not the path alone, says which leaves are data.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from untemplate.model.memo import per_template
from untemplate.model.template import DomTemplate, Element, Part, Set, has_fields
from untemplate.model.tree import Node
from untemplate.templates.dom.cues import Likeness
from untemplate.templates.dom.matcher import Item

PAGE = "page"  # stands for the set id of the page itself


@dataclass(eq=False)
class Label:
    """A basic type, which is a leaf with fields, or a virtual set node, which has no `chain`."""

    name: str  # its first field's id, or the set's
    chain: tuple[Element, ...] = ()  # from the item's top down to the leaf
    candidates: list[Label] = field(default_factory=list)  # those with its path, itself among them
    twins: list[Label] = field(default_factory=list)  # those of them whose classes and table columns are its own too

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(self.chain[-1].cues)


Observation = tuple[Label, list[Node]]  # with the label that the tree match gave it


@per_template
def labels_of(template: DomTemplate) -> dict[str, list[Label]]:
    """Each set's labels, in the template's order."""
    return _labels(template.root)


def items_in(top: Item) -> Iterator[tuple[str, Item]]:
    for item in (top, *top.descendants()):
        yield item.set_id or PAGE, item


def observations(item: Item, labels: list[Label]) -> list[Observation]:
    found: list[Observation] = []
    for label in labels:
        if not label.chain:
            found += [(label, [])] if label.name in item.sets else []
        elif nodes := item.fields.get(label.chain[-1].fields[0]):
            found.append((label, nodes))
    return found


def relabelled(item: Item, labels: dict[Item, list[tuple[Observation, Label]]]) -> Item:
    """A copy of the match, in which these observations have these labels. The elements around a leaf go with it."""
    copy = Item(item.set_id, item.nodes, dict(item.fields))
    copy.sets = {name: [relabelled(each, labels) for each in items] for name, items in item.sets.items()}
    for (old, _), _ in labels.get(item, ()):
        for own in (own for element in old.chain for own in element.fields):
            copy.fields.pop(own, None)
    for (_, nodes), new in labels.get(item, ()):
        for element in reversed(new.chain):
            for own in element.fields:
                copy.fields.setdefault(own, nodes)
            nodes = [nodes[0].parent or nodes[0]]
    return copy


def _labels(root: Element) -> dict[str, list[Label]]:
    found: dict[str, dict[str, Label]] = {PAGE: {}}

    def visit(part: Part, set_id: str, chain: tuple[Element, ...]) -> None:
        if isinstance(part, Set):
            found[set_id].setdefault(part.id, Label(part.id))
            found.setdefault(part.id, {})
            set_id, chain = part.id, ()
        elif isinstance(part, Element):
            chain = (*chain, part)
        inner = [each for each in (part.children if isinstance(part, Element) else part.parts) if has_fields(each)]
        if isinstance(part, Element) and part.fields and not inner:
            found[set_id].setdefault(part.fields[0].id, Label(part.fields[0].id, chain))
        for each in inner:
            visit(each, set_id, chain)

    visit(root, PAGE, ())
    for labels in found.values():
        by_path: dict[Hashable, list[Label]] = defaultdict(list)
        by_markup: dict[Hashable, list[Label]] = defaultdict(list)
        for label in labels.values():
            path = tuple((element.tag, element.label) for element in label.chain) or label.name
            marks = tuple(
                frozenset(c for c, share in e.cues.items() if c[0] in ".|" and share > 0.5) for e in label.chain
            )
            label.candidates, label.twins = by_path[path], by_markup[path, marks]
            label.candidates.append(label)
            label.twins.append(label)
    return {set_id: list(labels.values()) for set_id, labels in found.items()}
