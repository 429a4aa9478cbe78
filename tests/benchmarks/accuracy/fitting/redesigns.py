"""Pairs of a site before and after a redesign: real ones, forwards and backwards, and made-up ones of real pages."""

from __future__ import annotations

import random
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from changes import OTHER_TAG, Copy, open_copy
from corpus import Page, Site, read_site
from lxml import html
from systems import text_of

MAX_BYTES = 400_000  # larger pages teach no more, and take long
MIN_CARDS = 8
NAMING = ("class", "id", "itemprop", "data-testid", "data-test", "data-qa")


def redesigns(folder: Path, scratch: Path) -> Iterator[tuple[Site, Site]]:
    if folder.parent.name == "redesign":
        before, after = read_site(folder, "before"), read_site(folder, "after")
        yield from ((before, after), (after, before))
        return
    site, dice = read_site(folder), random.Random(folder.name)
    if site.pages[0].path.stat().st_size > MAX_BYTES:
        return
    if len(site.pages) > 1:
        old = site.pages[: min(dice.choice([1, 2]), len(site.pages) - 1)]
        new = site.pages[len(old) :][: dice.choice([1, 2])]
    elif halves := _halves(site, scratch):
        old, new = halves[:1], halves[1:]
    else:
        return
    seed = dice.random()
    restyled = [_restyled(page, scratch / f"new-{n}.html", seed) for n, page in enumerate(new)]
    yield replace(site, pages=old), replace(site, pages=restyled)


def _halves(site: Site, scratch: Path) -> list[Page]:
    """Two pages of one, which share no record."""
    found = []
    for half in (0, 1):
        page = open_copy(site, site.pages[0])
        if page is None or len(page.cards) < MIN_CARDS:
            return []
        middle = len(page.cards) // 2
        gone = slice(middle) if half else slice(middle, None)
        for card in page.cards[gone]:
            card.drop_tree()
        del page.records[gone]
        found.append(page.save(scratch / f"half-{half}.html"))
    return found


def _restyled(page: Page, target: Path, seed: float) -> Page:
    """Some or all classes become hashes and some tags others, blocks trade places, and the JSON may go."""
    dice = random.Random(seed)
    renamed, retagged, reordered = dice.choice([0.6, 1, 1]), dice.choice([0, 0.5, 1]), dice.choice([0, 0.15])

    def chance(text: str) -> float:
        """The same for the same markup, on all of the site's pages."""
        return random.Random(f"{seed}{text}").random()

    def hashed(name: str) -> str:
        return f"x{zlib.crc32(name.encode()) % 10**6}" if chance(name) < renamed else name

    root = html.document_fromstring(text_of(page.path).encode(), html.HTMLParser(encoding="utf-8"))
    for element in root.xpath("//script | //meta") if dice.random() < 0.5 else root.xpath("//meta[@charset]"):
        element.drop_tree()
    for element in list(root.iterfind("body//*")):
        markup = f"{element.tag}.{element.get('class')}"
        if element.get("class") and chance(f"order{markup}") < reordered and _has_two_blocks(element):
            element.append(element[0])
        if chance(markup) < retagged:
            element.tag = OTHER_TAG.get(element.tag, element.tag)
        for key in filter(element.get, NAMING):
            element.set(key, " ".join(map(hashed, element.get(key).split())))
    root.body[:] = [box := html.Element("section"), *root.body]
    box.extend(root.body[1:])
    return Copy(root, page.records, [], 0).save(target)


def _has_two_blocks(element: html.HtmlElement) -> bool:
    return len(element) == 2 and all(each.tag in ("div", "section") for each in element)
