"""Small changes that sites make from one day to the next, made to real pages, each with the truth after it."""

from __future__ import annotations

import copy
import hashlib
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from corpus import Page, Record, Site
from lxml import html
from lxml.html import HtmlElement
from metric import by_value, words
from systems import text_of

SALE_CLASSES = [("old-price", "special-price"), ("was", "now"), ("price-before", "price-after"), ("rrp", "offer")]
STAND_INS = ["shipping", "deposit", "delivery-fee", "saving", "instalment"]
TEASERS = ["Recently viewed", "You may also like", "Popular this week", "Featured"]
OTHER_TAG = {"div": "section", "span": "small", "p": "div", "article": "div", "h2": "h3", "h3": "h4", "h4": "h5"}


@cache
def key(text: str) -> str:
    return "".join(words(text))


@cache
def texts(root: HtmlElement) -> list[tuple[str, HtmlElement]]:
    found = [text for text in root.xpath(".//text()[not(parent::style)]") if key(str(text))]
    return [(key(str(t)), t.getparent().getparent() if t.is_tail else t.getparent()) for t in found]


def holders(root: HtmlElement, value: str) -> list[HtmlElement]:
    """The innermost elements whose whole text is the value."""
    wanted, found = key(value), []
    for part, element in texts(root):
        if wanted.startswith(part):
            while element is not None and len(key(str(element.text_content()))) < len(wanted):
                element = element.getparent()
            if element is not None and key(str(element.text_content())) == wanted and element not in found:
                found.append(element)
    return found


@dataclass
class Copy:
    """A page that can be changed, with its truth. `cards` has each record's element, and `pick` varies the wording."""

    root: HtmlElement
    records: list[Record]
    cards: list[HtmlElement]
    pick: int

    def third(self) -> list[tuple[HtmlElement, Record]]:
        return list(zip(self.cards, self.records, strict=False))[1::3] or [(self.cards[0], self.records[0])]

    def prices(self) -> list[tuple[HtmlElement, Record, list[HtmlElement]]]:
        """A third of the cards, each with its record and the elements that show its price."""
        shown = [(card, r, holders(card, r["price"][0])) for card, r in self.third() if r.get("price")]
        return [each for each in shown if each[2] and all(e.tag not in ("td", "th") for e in each[2])]

    def siblings(self) -> bool:
        return len(self.cards) >= 6 and len({card.getparent() for card in self.cards}) == 1

    def save(self, target: Path) -> Page:
        target.write_bytes(b"\xef\xbb\xbf<!DOCTYPE html>" + html.tostring(self.root, encoding="utf-8"))
        return Page(target, self.records)


def open_copy(site: Site, page: Page) -> Copy | None:
    """None where the records can't be told from the page. Scripts go, since a change would leave their JSON stale."""
    root = html.document_fromstring(text_of(page.path).encode(), html.HTMLParser(encoding="utf-8"))
    for element in root.xpath("//script | //meta"):
        element.drop_tree()
    records, pick = copy.deepcopy(page.records), hashlib.sha256(site.name.encode()).digest()[0]
    if not site.is_list:
        return Copy(root, records, [root.body], pick)
    for name in sorted(site.fields, key=lambda name: name != "title"):
        found = [holders(root.body, r[name][0]) if r.get(name) else [] for r in records[:200]]
        if (
            len(records) <= 200
            and all(len(each) == 1 for each in found)
            and len({e[0] for e in found}) == len(found) > 3
        ):
            above = [[each[0], *each[0].iterancestors()] for each in found]
            under = Counter(element for line in above for element in line)
            cards = [[element for element in line if under[element] == 1 or element is line[0]][-1] for line in above]
            if all(
                key(v) in key(str(c.text_content()))
                for c, r in zip(cards, records, strict=False)
                for vs in r.values()
                for v in vs
            ):
                return Copy(root, records, cards, pick)
    return None


def same(page: Copy) -> bool:
    """No change of design: the first record has gone to the end."""
    if page.siblings():
        page.cards[-1].addnext(page.cards[0])
    return True


def wrapped(page: Copy) -> bool:
    """A third of the records are inside one more element."""
    if len(page.cards) < 4 or page.cards[0].tag in ("tr", "li"):
        return False
    for card, _ in page.third():
        card.addprevious(box := html.Element("div", {"class": "promoted"}))
        box.append(card)
    return True


def second_list(page: Copy, heading: str) -> HtmlElement | None:
    first = page.cards[0].getparent()
    if not page.siblings() or first.tag in ("body", "tbody", "table"):
        return None
    title = html.Element("h2")
    title.text = heading
    first.addnext(second := html.Element(first.tag, {k: v for k, v in first.items() if k == "class"}))
    first.addnext(title)
    return second


def split(page: Copy) -> bool:
    """A heading parts the list into two containers."""
    if (second := second_list(page, "More results")) is not None:
        second.extend(page.cards[len(page.cards) * 2 // 3 :])
    return second is not None


def teaser(page: Copy) -> bool:
    """A box before the list repeats three of its records, in the same markup."""
    if (box := second_list(page, TEASERS[page.pick % len(TEASERS)])) is not None:
        box.extend(copy.deepcopy(card) for card in page.cards[-3:])
        for element in (box.getprevious(), box):
            page.cards[0].getparent().addprevious(element)
    return box is not None


def restyled(page: Copy) -> bool:
    """A third of the records are in a new design, with other tags and classes."""
    for card, _ in page.third() if len(page.cards) >= 6 else []:
        for element in card.iter("*"):
            element.tag = OTHER_TAG.get(element.tag, element.tag)
            if element.get("class"):
                element.set("class", "n" + hashlib.sha256(element.get("class").encode()).hexdigest()[:5])
    return len(page.cards) >= 6


def other_amount(element: HtmlElement, name: str) -> HtmlElement:
    twin = html.Element(element.tag, {"class": name})
    twin.text = re.sub(r"\d", lambda digit: "9" if digit[0] != "9" else "19", element.text_content().strip(), count=1)
    return twin


def sale(page: Copy) -> bool:
    """Some prices are reduced, and the old price stands before the new."""
    old, new = SALE_CLASSES[page.pick % len(SALE_CLASSES)]
    for element in (shown := [element for _, _, elements in page.prices() for element in elements]):
        element.addprevious(other_amount(element, old))
        element.set("class", new)
    return bool(shown)


def stand_in(page: Copy) -> bool:
    """Some records have no price, and show another amount where it stood."""
    for card, record, elements in (prices := page.prices()):
        for element in elements:
            element.getparent().replace(element, other_amount(element, STAND_INS[page.pick % len(STAND_INS)]))
        numbers = re.findall(r"\d[\d.,]*\d|\d", " ".join(card.xpath(".//text()[not(parent::style)] | .//@content")))
        if by_value(record["price"][0]) in set(map(by_value, numbers)):
            return False  # the price still stands somewhere
        record["price"] = []
    return bool(prices)


CHANGES: list[Callable[[Copy], bool]] = [sale, stand_in, wrapped, split, teaser, restyled]
