"""Thins a page's long lists, so that the cost of learning follows the template's size and not the number of records.

What stays is each list's start and end, some stretches between, and the items with markup or a form of value that no
earlier one had. Each cut joins two places that look alike, so a record of several siblings stays whole.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, TypeVar

from turbohtml import Element, Text

from untemplate.model.page import Page

T = TypeVar("T")

SAMPLE_ITEMS = 300  # a list with more, over all the sample's pages, is thinned
LEAST_ITEMS = 120  # but not below so many on one page
MAX_LABELS = 1000  # so many plain items may still be the labelled values of one record
PLAIN_ITEM = 4  # elements
LARGE_PAGE = 20_000  # elements; in a page that keeps more, the shorter lists are thinned too
SHORT_LIST = 36
REACH = 6  # the siblings that one record may span
STRETCHES = 6
MAX_FORM = 20  # a longer text is no number, date or code
_PERIODS = (60, 12, 1)  # a cut of a multiple of all short periods keeps in step where siblings look the same
_WORDS = re.compile(r"[^\W\d]+(?:[ ,'’-]+[^\W\d]+)*")
_NINES = str.maketrans("012345678", "9" * 9)


def thinned(page: Page, sample_size: int = 1, examples: Collection[str] = ()) -> Page:
    """The page itself if it has no long list. Items that show one of the `examples` stay."""
    most = max(LEAST_ITEMS, SAMPLE_ITEMS // sample_size)
    if page.document.is_xml or not (_long_lists(page, most) or _is_large(page)):
        return page
    copy, wanted = replace(page, memo={}), {text for each in examples if (text := _plain(each))}
    for limit in (most, SHORT_LIST):
        for holder in _long_lists(copy, limit) if limit == most or _is_large(copy) else ():
            if holder.closest("html") is not None:  # unless it has gone with an outer list's items
                _thin(holder, limit, wanted)
    return copy


def _is_large(page: Page) -> bool:
    return page.text.count("<") > LARGE_PAGE and len(page.document.select("body *")) > LARGE_PAGE


def _long_lists(page: Page, most: int) -> list[Element]:
    last = page.document.select(f"body :nth-child({most + 1}):not(td, th, col, option, svg *)")
    return [each.parent for each in last if isinstance(each.parent, Element)]


def _thin(holder: Element, most: int, examples: set[str]) -> None:
    items = [child for child in holder.children if isinstance(child, Element)]
    looks = list(map(_look, items))
    if len(items) <= MAX_LABELS and all(len(look[-1]) <= PLAIN_ITEM for look in looks):
        return
    marked = {*range(most // 4), *range(0, len(items), len(items) // STRETCHES), len(items) - 1}
    marked.update(_novel(items, looks)[: most // 8], _showing(items, examples))
    # A row that lacks cells is under one that spans rows, and no cut may part them.
    widths = [len(item.select(":scope > *")) for item in items] if holder.select_one("td[rowspan]") else []
    widest = max(widths, default=0)
    for before, after in pairwise(sorted(marked)):
        start = next((at for at in range(before + REACH, after) if not widths or widths[at] == widest), after)
        _remove(items[start], items[_same_place(looks, start, after - REACH)])


def _look(item: Element) -> tuple[str, bool, tuple[str, ...]]:
    inner = tuple([(each.tag + (each.attr("class") or "")).translate(_NINES) for each in item.iter_elements()])
    before_text = isinstance(after := item.next_sibling, Text) and not after.data.isspace()
    return item.tag + (item.attr("class") or "").translate(_NINES), before_text, inner


def _novel(items: Sequence[Element], looks: Sequence[tuple[str, bool, tuple[str, ...]]]) -> list[int]:
    """The items that first show some markup, and then those that first show a form of value in some place."""
    firsts = {look: at for at, look in reversed(list(enumerate(looks)))}
    by_markup = {name: at for (own, _, inner), at in _latest_first(firsts) for name in (own, *inner)}
    forms = {_WORDS.sub("a", "\0".join(items[at].stripped_strings)).translate(_NINES): at for at in _backwards(items)}
    by_form = {
        (place, form): at
        for text, at in _latest_first(forms)
        for place, form in enumerate(text.split("\0"))
        if len(form) <= MAX_FORM and ("9" in form or len(form) == 1)
    }
    found = [*sorted(by_markup.values()), *sorted(by_form.values())]
    return list(dict.fromkeys(at for at in found if at > SHORT_LIST // 4))


def _backwards(items: Sequence[Element]) -> range:
    return range(len(items) - 1, -1, -1)


def _latest_first(places: dict[T, int]) -> list[tuple[T, int]]:
    return sorted(places.items(), key=lambda entry: -entry[1])


def _showing(items: Sequence[Element], examples: set[str]) -> list[int]:
    texts = [_plain(item.text) for item in items] if examples else []
    return [next((at for at, text in enumerate(texts) if example in text), 0) for example in examples]


def _plain(text: str) -> str:
    return "".join(text.casefold().split())


def _same_place(looks: Sequence[Hashable], start: int, limit: int) -> int:
    """The last place up to `limit` at which the list goes on as it does at `start`."""
    for period in _PERIODS:
        for reach in (REACH, 1) if period == 1 else (REACH,):
            last = start + (limit - start) // period * period
            for end in range(last, max(start, last - 20 * period), -period):
                if looks[end : end + reach] == looks[start : start + reach]:
                    return end
    return start


def _remove(first: Element, end: Element) -> None:
    """With the texts between."""
    node: Any = first
    while node is not None and node != end:
        node, gone = node.next_sibling, node
        gone.extract()
