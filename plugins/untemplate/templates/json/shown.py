"""Whether a page shows a value of its JSON. It looks at the text between the tags, so it needs no tree."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from untemplate.model.memo import per_page
from untemplate.model.page import Page
from untemplate.page.json.scripts import cut
from untemplate.values.money import find_price
from untemplate.values.patterns import squeezed

NUMBER = re.compile(r"-?\d{1,18}(?:\.\d{1,18})?")
LOOKS = 6  # at a value's first places in the markup, before the slower search of the whole text
QUICK_LOOKS = 40  # values; for more, taking the tags out once costs less than searching the markup for each
GLANCE = 60  # letters of a text; pages cut long ones short
_TAG = re.compile(r"""<[a-zA-Z/!](?:[^<>"']++|"[^"]*+"|'[^']*+'|["'])*+>?""")
_STRUCK = re.compile(r"<(del|s|strike)[\s>].{0,400}?</\1>", re.I | re.S)
_STRIKES = re.compile(r"<(?:del|s|strike)[\s>](?!.*</(?:del|s|strike)>)", re.I | re.S)
_JOINED_BEFORE, _JOINED = re.compile(r"(?:[\w#]|\d[.,])$"), re.compile(r"\w|[.,]\d")
_NUMERAL = re.compile(r"\d++(?:(?:[.,'’]|\s*+[.,]?\s*+(?=\d{2,3}(?!\d)))\d++){0,6}")


def numbers(text: str) -> set[Decimal]:
    """Each number that the text may mean, in any locale. "19 99" is also 19.99, with raised cents."""
    found = set()
    for numeral in set(_NUMERAL.findall(text)):
        words = [groups for word in numeral.split() if (groups := re.findall(r"\d+", word))]
        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1):
                first, *rest = [group for word in words[start:end] for group in word]
                if all(len(group) == 3 for group in rest):
                    found.add(Decimal(first + "".join(rest)))
                if rest and all(len(group) == 3 for group in rest[:-1]):
                    found.add(Decimal(f"{first}{''.join(rest[:-1])}.{rest[-1]}"))
    return found


def _text(markup: str) -> str:
    return " ".join(html.unescape(_TAG.sub(" ", markup)).split())


class Shown:
    def __init__(self, markup: str) -> None:
        self._markup = markup
        self._asked = 0

    @staticmethod
    @per_page
    def on(page: Page) -> Shown:
        return Shown(cut(page).markup)

    @cached_property
    def text(self) -> str:
        return _text(self._markup)

    @cached_property
    def _prices(self) -> set[Decimal] | None:
        """The numbers that are not struck out; None if the page shows no price."""
        text = _text(_STRUCK.sub(" ", self._markup))
        around = (text[max(0, found.start() - 4) : found.end() + 4] for found in _NUMERAL.finditer(text))
        prices = (find_price(piece, loose=True) for piece in around)
        return numbers(text) if any(price and price.currency for price in prices) else None

    def denies_price(self, amounts: Sequence[str]) -> bool:
        """Whether it shows prices, and none of these. A price of nothing is shown in words."""
        if any(map(self._stands_plainly, amounts)):
            return False
        meant = {
            number
            for amount in amounts
            for number in ({Decimal(amount)} if NUMBER.fullmatch(amount) else numbers(amount))
        }
        return any(meant) and self._prices is not None and meant.isdisjoint(self._prices)

    @cached_property
    def letters(self) -> str:
        return squeezed(self.text)

    @cached_property
    def numbers(self) -> set[Decimal]:
        return numbers(self.text)

    def _stands_plainly(self, value: str) -> bool:
        """The quick look that settles most values: it is there as it is, between tags, and not struck out."""
        markup, at = self._markup, -1
        for _ in range(LOOKS):
            if not value or (at := markup.find(value, at + 1)) < 0:
                break
            opening, end = markup.rfind("<", 0, at), at + len(value)
            is_text = markup.rfind(">", 0, at) > opening and not _STRIKES.search(markup, max(0, at - 200), at)
            if is_text and not _JOINED_BEFORE.search(markup, max(0, at - 2), at) and not _JOINED.match(markup, end):
                return True
        return False

    def __contains__(self, value: str) -> bool:
        self._asked += 1
        if self._asked <= QUICK_LOOKS and self._stands_plainly(value):
            return True
        if NUMBER.fullmatch(value):
            return abs(Decimal(value)) in self.numbers
        letters = squeezed(value[: 2 * GLANCE])[:GLANCE]
        return letters in self.letters if letters else self._stands_plainly(value)
