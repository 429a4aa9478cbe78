"""A line with one amount, or with a struck amount and then the present one, gives a price and an old price.

Its markup can't: the present amount stands in another place, or in another tag, when the item is reduced.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from msgspec.structs import replace as replace_stored

from untemplate.learning.text_split import MONEY
from untemplate.model.induction import Draft
from untemplate.model.tree import Node
from untemplate.templates.rows import shaped

MAX_LINE = 60
_AMOUNT = re.compile(MONEY)
_LAST = rf"({MONEY})(?!.*?(?:{MONEY}))"
OLD_PRICE = rf"^\D*?((?>{MONEY})).*?(?:{MONEY})"


def is_struck(node: Node) -> bool:
    return node.tag in ("del", "s", "strike") or "line-through" in (node.attr("style") or "")


def reduced_prices(line: Draft, drafts: Sequence[Draft]) -> list[Draft]:
    """The two columns, if it is such a line. The drafts that have some of each lose their worth."""
    if line.many or line.attribute or line.source.pattern or any(len(node.text) > MAX_LINE for node in line.nodes):
        return []
    reduced = 0
    for node in line.nodes:
        amounts = _AMOUNT.findall(node.text)
        if len(amounts) != 1:
            if len(amounts) != 2 or not any(
                is_struck(it) and _AMOUNT.findall(it.text) == amounts[:1] for it in node.walk()
            ):
                return []
            reduced += 1
    if not 0 < reduced < len(line.nodes):
        return []
    found = [_cut(line, _LAST), _cut(line, OLD_PRICE)]
    inside = {inner for node in line.nodes for inner in node.walk()}
    for draft in drafts:
        is_amount = draft.nodes and draft.nodes[0] in inside and not draft.attribute and _AMOUNT.search(draft.texts[0])
        if is_amount and all(draft.values != each.values for each in found):
            draft.worth = 0.0
    return found


def _cut(line: Draft, pattern: str) -> Draft:
    source = replace_stored(line.source, pattern=pattern)
    values = [shaped(value, source, many=False) for value in line.values]
    return replace(line, source=source, values=values, worth=1.0)
