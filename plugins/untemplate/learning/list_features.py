"""What speaks for and against a list being the page's records. Each feature is from 0 to 1."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, pairwise
from math import log, sqrt
from statistics import fmean, median
from typing import TypeVar

from untemplate.learning.field_positions import field_places
from untemplate.learning.page_marks import declares_list, stated_counts
from untemplate.learning.sample import Sample, text_volume
from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.model.page import Page
from untemplate.model.template import DomTemplate
from untemplate.model.tree import HEADINGS, LINE, Node
from untemplate.page import frame
from untemplate.templates.dom.cues import markup
from untemplate.templates.dom.labels import column_label, first_texts, start_label

T = TypeVar("T")

GLANCE = 12  # the records whose nodes are looked into
LONG_LIST, WIDE_TABLE, LONG_RECORD = 40, 12, 600  # records, columns and characters; more of each says no more
LEAST_COVERAGE = 0.005
SOME_ELSE = 0.25  # of a page's data; with less beside it, a carousel is what the page is for
CHANCE_COVERAGE = 0.2  # a smaller list may have the stated number of items by chance
_RECORD_WORDS = frame.any_word("results?|products?|listings?|search|hits?|events?|jobs?|offers?|posts?|articles?")
_CAROUSEL_WORDS = frame.any_word("carousel|slider?|slides|swiper|slick|owl|splide|glide")
_ASIDE_WORDS = frame.any_word(
    "teasers?|promo|banner|widget|popular|trending|featured|suggestions?|recent"
    "|filter|refine(?:ment)?s?|tabs?|faq|accordion|seo|links"
)
_FACET = re.compile(r"\D{1,40}[\s(\[]\d[\d,.]*[)\]]?")
PRICE = re.compile(r"[$€£¥₹₽₩] ?\d|\d ?(?:[$€£₽円원]|zł|Kč|kr\b|EUR|USD|CHF)")
_DATE = re.compile(r"\b(?:19|20)\d\d\b|\d[./-]\d\d?[./-]\d|\d:\d\d")


def list_features(candidate: Candidate, task: Induction) -> dict[str, float]:
    """Empty for a list in which nothing varies."""
    columns = own_values(candidate)
    volumes = [sum(map(text_volume, set(draft.texts))) for draft in columns]
    if not any(volumes):
        return {}
    sample, count = Sample.of(task), len(candidate.record_pages)
    sizes = [sum(map(sample.volume, nodes)) for nodes in candidate.record_nodes if nodes]
    per_page = count / len(_runs(candidate))
    counts = Counter(candidate.record_pages)
    found = {
        "list": 1.0,
        **coverage(sum(sizes or volumes) / (sample.total or 1)),
        "repetition": _log_share(per_page, LONG_LIST),
        "few_records": min(1.0, max(0.0, (5 - per_page) / 3)),
        "stated_count": fmean(_is_stated(own, task.pages[page]) for page, own in counts.items()),
        "declared_list": fmean(map(declares_list, task.pages)),
    }
    found |= _of_columns(columns, volumes, count) | _of_texts(candidate, columns)
    found["stated_count"] *= min(1.0, found["coverage"] / CHANCE_COVERAGE)
    found["cells"] = (found["repetition"] * found["width"]) ** 2 * (1 - found["one_column"])
    if len(sizes) == count and any(sizes):
        found["lopsided"] = (max(sizes) - median(sizes)) / sum(sizes)
        found |= _of_bounds(candidate.record_nodes, sum(sizes), sample)
        found |= _of_nodes(_spread(candidate.record_nodes), sample)
    return found


def _is_stated(count: int, page: Page) -> bool:
    return count > 2 and count in stated_counts(page)


def coverage(share: float) -> dict[str, float]:
    """For a list that holds this share of the sample's data."""
    share = min(1.0, share)
    return {"coverage": share, "log_coverage": 1 - log(max(share, LEAST_COVERAGE)) / log(LEAST_COVERAGE)}


def _of_columns(columns: Sequence[Draft], volumes: Sequence[float], count: int) -> dict[str, float]:
    fills = [sum(map(bool, draft.values)) / count for draft in columns]
    width = sum(fill / (1 + draft.many) for fill, draft in zip(fills, columns, strict=True))
    usual = [draft for fill, draft in zip(fills, columns, strict=True) if fill > 0.5]
    own = [fmean(bool(draft.values[at]) for draft in usual) for at in range(count)] if usual else [0.0]
    return {
        "width": _log_share(width, WIDE_TABLE),
        "one_column": min(1.0, max(0.0, 2 - width)),
        "fill": fmean(fills, volumes),
        "poorest_record": min(own),
        "nested": fmean([1 - sum(map(bool, draft.values)) / len(draft.texts) for draft in columns], volumes),
        "headed": any(draft.heading or any(map(_is_under_heading, draft.nodes[:1])) for draft in columns),
        "numbered": any(map(_counts_up, columns)),
    }


def _of_texts(candidate: Candidate, columns: Sequence[Draft]) -> dict[str, float]:
    said = [
        " ".join(str(draft.values[at]) for draft in columns if draft.values[at])
        for at in range(len(candidate.record_pages))
    ]
    some = _spread(said)
    return {
        "length": _log_share(median(map(len, some)), LONG_RECORD),
        "distinct": len(set(said)) / len(said),
        "priced": _share(PRICE.search, some),
        "dated": _share(_DATE.search, some),
    }


def _of_nodes(records: Sequence[Sequence[Node]], sample: Sample) -> dict[str, float]:
    firsts = [next((node for node in nodes if node.text), nodes[0]) for nodes in records]
    inside = [[inner for node in nodes for inner in islice(node.walk(), 150)] for nodes in records]
    wholes = [" ".join(node.text for node in nodes) for nodes in records]
    links = [[node for node in nodes if node.tag == "a"] for nodes in inside]
    linked = [sum(len(link.text) for link in own) / max(1, len(text)) for own, text in zip(links, wholes, strict=True)]
    addresses = Counter(address for own in links for address in {link.attr("href") for link in own})
    around = [firsts[len(firsts) // 2], *firsts[len(firsts) // 2].ancestors()]
    slides = [at for at, node in enumerate(around[:-2][:5]) if frame.is_named(node, _CAROUSEL_WORDS)]
    elsewhere = 1 - sample.volume(around[0].parent or around[0]) / (sample.volume(around[-1]) or 1)
    return {
        "in_frame": _share(sample.in_frame, firsts),
        "in_main": any(node.tag == "main" or node.attr("role") == "main" for node in around),
        "record_words": any(frame.is_named(node, _RECORD_WORDS) for node in around[:3]),
        "aside_words": any(frame.is_named(node, _ASIDE_WORDS, frame.SIDE_BOX_WORDS) for node in around[:-2][:5]),
        "own_links": fmean(any(addresses[link.attr("href")] == 1 for link in own) for own in links),
        "only_links": fmean(
            share > 0.9 and len(first_texts(n, 3)) < 3 for share, n in zip(linked, firsts, strict=True)
        ),
        "late": _share_before(firsts[0], sample),
        "carousel": max((0.6 ** max(0, at - 1) for at in slides), default=0.0) * min(1.0, elsewhere / SOME_ELSE),
        "titled": fmean(any(node.tag in HEADINGS for node in nodes) for nodes in inside),
        "pictured": fmean(any(node.tag == "img" for node in nodes) for nodes in inside),
        "facets": fmean(
            _has_checkbox(first) or (bool(_FACET.fullmatch(text)) and (bool(own) or text[-1] in ")]"))
            for text, first, own in zip(wholes, firsts, links, strict=True)
        ),
        "labels": _share(lambda node: (label := start_label(node)) and label.explicit, firsts),
        "paragraphs": fmean(len(nodes) == 1 and nodes[0].tag in ("p", LINE) for nodes in records),
    }


def _of_bounds(records: Sequence[Sequence[Node]], volume: float, sample: Sample) -> dict[str, float]:
    """The signs that it has an item too many, or has lost one."""
    looks = [
        {inner.tag for node in nodes for inner in islice(node.walk(), 60)}
        for nodes in (records[0], records[-1], *_spread(records))
    ]
    usual = {tag for tag, count in Counter(tag for look in looks for tag in look).items() if 2 * count > len(looks)}
    covered = {node for nodes in records for node in nodes}
    kinds = {(node.parent, _kind(node)) for node in covered if node.text}
    beside = [n for up in {up for up, _ in kinds} if up for n in up.children if n not in covered]
    beside = [node for node in beside if (node.parent, _kind(node)) in kinds]
    return {
        "odd_record": max(len(usual - look) for look in looks) / max(1, len(usual)),
        "left_between": min(1.0, sum(map(sample.volume, beside)) * len(records) / volume),
    }


def _kind(node: Node) -> tuple[object, ...]:
    return node.tag, markup(node), tuple(child.tag for child in node.children[:2])


def _spread(things: Sequence[T]) -> Sequence[T]:
    return things[:: -(-len(things) // GLANCE)]


def _share(holds: Callable[[T], object], things: Iterable[T]) -> float:
    return fmean(bool(holds(each)) for each in things)


def _share_before(node: Node, sample: Sample) -> float:
    """How much of its page's data stands before it."""
    way = [node, *node.ancestors()]
    before = sum(sample.volume(other) for each in way if each.parent for other in each.parent.children[: each.index])
    return before / (sample.volume(way[-1]) or 1)


def _log_share(count: float, most: float) -> float:
    return sqrt(min(1.0, log(max(1.0, count)) / log(most)))


def _has_checkbox(node: Node) -> bool:
    """Under a column's heading it is a value, or selects its row."""
    if node.tag == "tr" and any(map(column_label, node.children)):
        return False
    boxes = "input[type=checkbox], input[type=radio]"
    return len(node.text) < 60 and node.element is not None and node.element.select_one(boxes) is not None


def _counts_up(draft: Draft) -> bool:
    numbers = [int(found[1]) for text in draft.texts[:GLANCE] if (found := re.match(r"\W?(\d{1,4})(?!\d)", text))]
    return not draft.many and len(numbers) > 2 and fmean(a + 1 == b for a, b in pairwise(numbers)) > 0.8


def _is_under_heading(node: Node) -> bool:
    return any(column_label(cell) for cell in (node, *islice(node.ancestors(), 3)))


def _runs(candidate: Candidate) -> set[object]:
    """The places in which the records repeat: their pages, or for mere lines and words, the blocks around them."""
    first = next((nodes[0] for nodes in candidate.record_nodes if nodes), None)
    is_word = first is not None and first.parent is not None and first.parent.tag == LINE
    is_line = first is not None and first.tag == LINE and all(len(nodes) == 1 for nodes in candidate.record_nodes[:20])
    if is_word or is_line:
        return {nodes[0].parent for nodes in candidate.record_nodes}
    return set(candidate.record_pages)


def own_values(candidate: Candidate) -> list[Draft]:
    """The varying texts that are neither made of others nor cut from them."""
    drafts = [d for d in candidate.drafts if d.attribute is None and d.whole is None and len(set(d.texts)) > 1]
    if not isinstance(candidate.template, DomTemplate):
        return [draft for draft in drafts if draft.worth]
    places = field_places(candidate.template)
    drafts = [draft for draft in drafts if draft.source.field in places]
    holders = {outer for draft in drafts for outer in places[draft.source.field].within}
    own = [draft for draft in drafts if candidate.template.records in places[draft.source.field].sets]
    return list({tuple(d.texts): d for d in own if d.source.field not in holders}.values())
