"""What a page says of itself: that it is about one thing, that it is a list, and how long that is."""

from __future__ import annotations

import re
from itertools import pairwise

from untemplate.model.memo import per_page
from untemplate.model.page import Page
from untemplate.page.json.blocks import main_item

_PUBLISHER = re.compile("Business|Organization|Office")  # such an item may be on all of a site's pages
_LIST_TYPE = re.compile(r'"@type"\s*:\s*"(?:ItemList|CollectionPage|SearchResultsPage|OfferCatalog)"')
_RANGE = re.compile(r"(\d{1,5}) ?(?:[-–]|to|through|bis|à|a) ?(\d{1,5})(?![\d.,/-]\d)")
_TOTAL = re.compile(
    r"(\d{1,4}) (?:\w+ )?(?:result|match|hit|item|product|produ[ik]t|document|record|event|job|treffer|ergebnis"
    r"|résultat|risultat|artikel)",
    re.I,
)


@per_page
def stated_counts(page: Page) -> set[int]:
    """The numbers of records that it may be speaking of, as in "21–40 of 312" and "17 results"."""
    text = page.root.text
    numbers = [found.start() for found in re.finditer(r"(?<![\d.,/-])\d", text)]
    ranges = (found for at in numbers if (found := _RANGE.match(text, at)))
    counts = {int(last) - int(first) + 1 for first, last in map(re.Match.groups, ranges) if int(first) % 5 == 1}
    return counts | {int(found[1]) for at in numbers if (found := _TOTAL.match(text, at))}


@per_page
def declares_list(page: Page) -> bool:
    scripts = page.document.select("script[type='application/ld+json']")
    return any(_LIST_TYPE.search(script.text) for script in scripts)


def declares_thing(page: Page) -> bool:
    """In schema.org's terms."""
    item = main_item(page)
    return item is not None and not _PUBLISHER.search(str(item["@type"]))


def hints_at_thing(page: Page) -> bool:
    """In Open Graph's terms, which list pages often use too."""
    declared = [element.attr("content") or "" for element in page.document.select("meta[property='og:type']")]
    return any(kind.lower() not in ("website", "") for kind in declared)


def has_pager(page: Page) -> bool:
    links = [element.text.strip(" \n\t\r\xa0[]") for element in page.document.select("a")]
    numbered = any(
        a.isdecimal() and b.isdecimal() and len(a) < 4 > len(b) and int(a) + 1 == int(b) for a, b in pairwise(links)
    )
    return numbered or bool(page.document.select("link[rel=next], a[rel=next]"))
