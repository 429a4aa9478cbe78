"""What a match finds: the nodes of each field, sorted into the items of the template's sets."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from untemplate.model.template import Field
from untemplate.model.tree import Node
from untemplate.templates.dom.slots import Slot


@dataclass(eq=False, slots=True)
class Item:
    """One item of a set, or the page itself. It doesn't know the one around it, so that no collector need free it."""

    set_id: str | None = None
    nodes: list[Node] = field(default_factory=list)
    fields: dict[Field, list[Node]] = field(default_factory=dict)  # several nodes are one running text
    sets: dict[str, list[Item]] = field(default_factory=dict)

    def add_item(self, set_id: str) -> Item:
        item = Item(set_id)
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
    visits: list[Iterable[tuple[Slot, Node]]] = field(default_factory=list)  # a shortcut makes its nodes when asked

    @property
    def placed(self) -> Iterator[tuple[Slot, Node]]:
        """The slots that hold or lead to fields, with their nodes, in the order of the match."""
        return (pair for pairs in self.visits for pair in pairs)
