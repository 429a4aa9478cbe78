"""Weighs the texts that compete for a cell, and gives the cell to a clear winner."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from untemplate.engine.accounting.entries import Entry
from untemplate.engine.accounting.evidence import Expectation, Weight
from untemplate.engine.accounting.lookalikes import Lookalike, magnitude
from untemplate.engine.accounting.places import Stand, stand_of
from untemplate.model.tree import Node
from untemplate.page.drawn import amount
from untemplate.templates.rows import shaped

LEAD = 1.5  # by which the best of several texts must beat the next
LOWER = 1.5  # a reduced price is the lower one
ANALOGY = 3.0  # for standing where the value does in a record of the same build
MAX_TAIL_WORDS = 2
_DIGIT = re.compile(r"\d")


@dataclass
class Rival:
    stand: Stand
    value: str
    weight: Weight
    is_taken: bool = False  # it is the one that the template took


class Contest:
    """For one column on one page. A subclass finds the rivals."""

    def __init__(self, expected: Expectation) -> None:
        self._expected = expected
        self._column, self._spot = expected.column, expected.spot
        self._odd = False  # some of the page's records still stand as the sample's did
        self._looked = False  # at what some text says, and not only at markup and formats

    def _cut(self, text: str) -> str | None:
        value = shaped(text, self._expected.whole_source, many=False)
        return value if isinstance(value, str) else None

    def _said(self, found: Lookalike, with_tail: bool = True) -> list[str]:
        """The words beside a number in its text. Those after it count if they are few: "$5 delivery"."""
        is_brief = with_tail and len(found.tail.split()) <= MAX_TAIL_WORDS and "+" not in found.tail
        return [each for each in (found.lead, found.tail * is_brief) if each]

    def _weigh(self, entry: Entry, stand: Stand, value: str, said: Collection[str] = (), taken: bool = True) -> Weight:
        is_copied, self._looked = entry.copied is not None, True
        weight = self._expected.weigh(stand, value, entry.nodes, said, self._odd and not is_copied)
        if entry.copied is not None and taken:
            weight = replace(weight, score=weight.score + ANALOGY * entry.copied.get(self._column.id, 0.0))
        return weight

    def _rival(self, entry: Entry, found: Lookalike) -> Rival | None:
        value = self._cut(found.text) or found.text
        stand = stand_of(found.node, entry.nodes, found.text)
        return Rival(stand, value, self._weigh(entry, stand, value, self._said(found), taken=False))

    def _choose(self, entry: Entry, rivals: list[Rival]) -> None:
        for each in (each for each in rivals if each.weight.is_current):
            is_lower = all(magnitude(each.value) <= magnitude(other.value) for other in rivals if other.is_taken)
            each.weight.score += LOWER if is_lower and not each.is_taken else 0.0
        best, *rest = sorted(rivals, key=lambda each: -each.weight.score)
        close = [each for each in rest if each.value != best.value and best.weight.score - each.weight.score < LEAD]
        taken = next((each for each in rivals if each.is_taken), None)
        if best.weight.score < 0:
            shown = taken or best
            entry.doubt(self._column, *(shown.weight.objection or ("markup", "its markup is new")), shown.value)
        elif close and close[0].weight.score >= 0:
            both = f"{best.value} | {close[0].value}"
            entry.doubt(self._column, "rival", f"{close[0].stand.place!r} beside it fits as well", both)
        elif not best.is_taken and best.value != entry.row.get(self._column.id):
            self._settle(entry, best.value, best.stand.node)

    def _take(self, entry: Entry, node: Node | None) -> bool:
        if value := node and self._cut(node.text):
            self._settle(entry, value, node)
        return bool(value)

    def _settle(self, entry: Entry, value: str, node: Node | None = None) -> None:
        old, nodes = entry.row.get(self._column.id), entry.origins.get(self._column.id, [])
        if node is not None and value == node.text:
            value = amount(node)
        if isinstance(old, str) and len(nodes) == 1 and (own := nodes[0].text) and own in old:
            sign = old.replace(own, "").strip()  # a currency from beside it; cents there are the other amount's
            value = value if sign in value or _DIGIT.search(sign) else old.replace(own, value)
        entry.row[self._column.id] = value
        entry.settled.add(self._column.id)
        if node is not None:
            entry.origins[self._column.id] = [node]
