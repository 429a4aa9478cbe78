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
_BEFORE_ANOTHER = rf"^\D*?((?>{MONEY})).*?(?:{MONEY})"
_AFTER_ITS_WORD = rf")[\s:.]*({MONEY})"


def is_struck(node: Node) -> bool:
    return node.tag in ("del", "s", "strike") or "line-through" in (node.attr("style") or "")


def reduced_prices(line: Draft, drafts: Sequence[Draft]) -> list[Draft]:
    """The two columns, if it is such a line. The drafts that have some of each lose their worth."""
    if line.many or line.attribute or line.source.pattern or any(len(node.text) > MAX_LINE for node in line.nodes):
        return []
    words = []
    for node in line.nodes:
        if len(amounts := list(_AMOUNT.finditer(node.text))) != 1:
            if len(amounts) != 2 or (word := _word_for_former(node, amounts)) is None:
                return []
            words.append(word)
    if not 0 < len(words) < len(line.nodes) or (any(words) and not all(words)):
        return []
    found = [replace(cut_from(line, pattern), worth=1.0) for pattern in _patterns(words)]
    inside = {inner for node in line.nodes for inner in node.walk()}
    for draft in drafts:
        is_amount = draft.nodes and draft.nodes[0] in inside and not draft.attribute and _AMOUNT.search(draft.texts[0])
        if is_amount and all(draft.values != each.values for each in found):
            draft.worth = 0.0
    return found


def gives_former_price(pattern: str | None) -> bool:
    return pattern is not None and (pattern == _BEFORE_ANOTHER or pattern.endswith(_AFTER_ITS_WORD))


def _word_for_former(line: Node, amounts: Sequence[re.Match[str]]) -> str | None:
    """Such as "was", before one of its two amounts. It is empty if the first is struck out."""
    if any(is_struck(each) and _AMOUNT.findall(each.text) == [amounts[0][0]] for each in line.walk()):
        return ""
    leads = line.text[: amounts[0].start()], line.text[amounts[0].end() : amounts[1].start()]
    former = [lead.strip(" ,;:.(-") for lead in leads if "former" in vocabulary().meaning(lead).qualifiers]
    return former[0] if len(former) == 1 and not line.text[amounts[1].end() :].strip(" ).") else None


def _patterns(words: Sequence[str]) -> tuple[str, str]:
    """For the price and the old price."""
    if not any(words):
        return _LAST, _BEFORE_ANOTHER
    word = "|".join(map(re.escape, sorted(set(words))))
    return rf"^(?:\W*(?i:{word})[\s:.]*(?>{MONEY}))?+\D*?({MONEY})", rf"(?<![^\W\d])(?i:{word}{_AFTER_ITS_WORD}"
