"""How a value stands to what says most of its record: the page's `<title>`, its headline, and the record's links."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from math import log2
from typing import NamedTuple

from untemplate.model.induction import Candidate, Draft
from untemplate.model.page import Page
from untemplate.model.records import texts
from untemplate.model.tree import Node
from untemplate.templates.dom.node_memo import noted
from untemplate.values.patterns import squeezed

RECORDS_SEARCHED = 4  # whose values are sought in their page's title and address
_WORD = re.compile(r"[^\W_]{3,}")


class _Titles(NamedTuple):
    """The letters and digits of each."""

    tab: str
    headline: str
    address: str  # the one that the record calls its own


def echoes(draft: Draft, candidate: Candidate, pages: Sequence[Page]) -> dict[str, float]:
    """Where else the value stands: a page repeats what it is about."""
    found = []
    for at, (number, value) in enumerate(zip(candidate.record_pages, draft.values, strict=False)):
        if value and len(key := squeezed((text := texts(value)[0])[:200])) > 1:
            if candidate.template.is_list:
                nodes = candidate.record_nodes[at] if candidate.record_nodes else []
                tab, headline, address = "", "", "".join(map(_addresses, nodes[:4]))
            else:
                tab, headline, address = _titles(pages[number])
            words = [squeezed(word) for word in _WORD.findall(text[:120])] or [key]
            found.append(
                {
                    "share_of_tab": len(key) / len(tab) if key in tab else 0.0,
                    "opens_tab": tab.startswith(key[:20]),
                    "words_in_tab": sum(word in tab for word in words) / len(words),
                    "share_of_headline": len(key) / len(headline) if key in headline else 0.0,
                    "opens_headline": headline.startswith(key),
                    "in_own_address": len(key) > 3 and key[:20] in address,
                    "words_in_address": 0 if "://" in text else sum(w in address for w in words) / (1 + len(words)),
                    "times_on_page": log2(1 + _count(pages[number], text[:40])) if len(text) > 3 else 0.0,
                }
            )
            if len(found) == RECORDS_SEARCHED:
                break
    return {name: sum(each[name] for each in found) / len(found) for name in found[0]} if found else {}


def record_traits(node: Node, record: Sequence[Node]) -> dict[str, float]:
    """A card links to its own page several times, from its picture and its title, and to other pages once."""
    length = 1 + sum(len(each.text) for each in record)
    traits = {"place": 1 + (_offset(node) - _offset(record[0])) / length}
    inner = node
    while len(inner.children) == 1 and inner.tag != "a":
        inner = inner.children[0]
    link = next((up for up in (inner, *inner.ancestors()) if up.tag == "a"), None)
    if link is not None and (address := link.attr("href")):
        links = Counter(each for top in record[:4] for each in _links(top))
        traits |= {"link_repeats": min(4, links[address]), "first_link": address == next(iter(links), None)}
        traits["share_of_link"] = min(1.0, len(node.text) / max(1, len(link.text)))
    return traits


def headline_traits(node: Node, root: Node) -> dict[str, float]:
    headline = _headline(root)
    if headline is None or node.tag in ("meta", "title"):
        return {}
    distance = _offset(node) - _offset(headline)
    distance -= len(headline.text) if distance >= len(headline.text) else 0
    above = {headline, *headline.ancestors()}
    shared = next((up for up in (node, *node.ancestors()) if up in above), root)
    return {
        "place": log2(2 + abs(distance)),
        "above_headline": distance < 0,
        "block_with_headline": log2(2 + len(shared.text) - len(headline.text)),
    }


def _count(page: Page, text: str) -> int:
    counts: dict[str, int] = page.memo.setdefault(_count, {})
    if text not in counts:
        counts[text] = page.text.count(text)
    return counts[text]


def _titles(page: Page) -> _Titles:
    if _titles not in page.memo:
        tab = " ".join(element.text for element in page.document.select("head > title"))
        own = page.document.select('link[rel="canonical"], meta[property="og:url"]')
        addresses = [page.url * page.url.startswith("http"), *(e.attr("href") or e.attr("content") or "" for e in own)]
        headline = _headline(page.root)
        page.memo[_titles] = _Titles(*map(squeezed, (tab, headline.text if headline else "", " ".join(addresses))))
    found: _Titles = page.memo[_titles]
    return found


@noted
def _links(record: Node) -> list[str]:
    return [address for node in record.walk() if node.tag == "a" and len(address := node.attr("href") or "") > 1]


@noted
def _addresses(record: Node) -> str:
    return squeezed(" ".join(_links(record))[:2000])


@noted
def _headline(root: Node) -> Node | None:
    """The first heading that the page's `<title>` quotes, or else its longest `<h1>`."""
    tags = [node for node in root.walk() if node.tag in ("title", "h1", "h2", "h3") and node.text]
    tab = squeezed(" ".join(node.text for node in tags if node.tag == "title"))
    quoted = [node for node in tags if node.tag != "title" and len(key := squeezed(node.text)) > 3 and key[:25] in tab]
    rivals = [node for node in quoted if node.tag == "h1"] or [node for node in tags if node.tag == "h1"] or quoted
    return max(rivals, key=lambda node: len(node.text), default=None)


@noted
def _offset(place: Node) -> int:
    return _offset(place.parent) + _starts(place.parent)[place.index] if place.parent else 0


@noted
def _starts(parent: Node) -> list[int]:
    starts = [0]
    for child in parent.children:
        starts.append(starts[-1] + len(child.text))
    return starts
