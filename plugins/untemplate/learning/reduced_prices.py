"""A line with one amount, or with a former amount and the present one, gives a price and an old price.

Its markup can't: the present amount stands in another place, or in another tag, when the item is reduced.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from untemplate.learning.text_tokens import MONEY, cut_from
from untemplate.learning.vocabulary import vocabulary
from untemplate.model.induction import Draft
from untemplate.model.tree import Node

MAX_LINE = 60
_AMOUNT = re.compile(MONEY)
_LAST = rf"({MONEY})(?!.*?(?:{MONEY}))"
OLD_PRICE = rf"^\D*?((?>{MONEY})).*?(?:{MONEY})"
_FIRST = rf"^\D*?({MONEY})"
OLD_PRICE_AFTER = rf"^\D*?(?>{MONEY}).*?({MONEY})"


def is_struck(node: Node) -> bool:
    return node.tag in ("del", "s", "strike") or "line-through" in (node.attr("style") or "")


def reduced_prices(line: Draft, drafts: Sequence[Draft]) -> list[Draft]:
    """The two columns, if it is such a line. The drafts that have some of each lose their worth."""
    if line.many or line.attribute or line.source.pattern or any(len(node.text) > MAX_LINE for node in line.nodes):
        return []
    places = []
    for node in line.nodes:
        if len(amounts := list(_AMOUNT.finditer(node.text))) != 1:
            places.append(_place_of_former(node, amounts) if len(amounts) == 2 else None)
            if places[-1] is None:
                return []
    if len(set(places)) != 1 or len(places) == len(line.nodes):
        return []
    patterns = (_FIRST, OLD_PRICE_AFTER) if places[0] else (_LAST, OLD_PRICE)
    found = [replace(cut_from(line, pattern), worth=1.0) for pattern in patterns]
    inside = {inner for node in line.nodes for inner in node.walk()}
    for draft in drafts:
        is_amount = draft.nodes and draft.nodes[0] in inside and not draft.attribute and _AMOUNT.search(draft.texts[0])
        if is_amount and all(draft.values != each.values for each in found):
            draft.worth = 0.0
    return found


def _place_of_former(line: Node, amounts: Sequence[re.Match[str]]) -> int | None:
    """Which of its two amounts is struck out, or follows a word such as "was"."""
    if any(is_struck(each) and _AMOUNT.findall(each.text) == [amounts[0][0]] for each in line.walk()):
        return 0
    leads = line.text[: amounts[0].start()], line.text[amounts[0].end() : amounts[1].start()]
    former = ["former" in vocabulary().meaning(lead).qualifiers for lead in leads]
    return former.index(True) if sum(former) == 1 and not line.text[amounts[1].end() :].strip(" ).") else None
