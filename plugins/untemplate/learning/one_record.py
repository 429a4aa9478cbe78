"""The evidence that each page is about one thing, however long the lists on it are.

The share of the text doesn't decide it, since a player's page is mostly a table of games. What does is how much
varies outside the repeated groups: a title, labelled values, prose.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from math import exp
from statistics import fmean

from untemplate.learning.field_positions import FieldPlace, field_places
from untemplate.learning.sample import Sample
from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.model.page import Page
from untemplate.model.template import DomTemplate
from untemplate.model.tree import HEADINGS, Node
from untemplate.page.json.blocks import main_item
from untemplate.values.patterns import squeezed

_PUBLISHER = re.compile("Business|Organization|Office")  # such an item may be on all of a site's pages
_RESULTS = re.compile(r"\b(?:search|results?)\b", re.I)

# Log odds. Any two of the strong signs outweigh all but a list that fills its page.
WEIGHTS = {"title": 1.7, "labelled": 2.2, "scalars": 1.2, "prose": 1.5, "declared": 2.0, "pager": -0.8}
BIAS = -2.2
CEILING = 0.9
SINGLE_PAGE = 0.6  # one page can't show that its title and its values vary
ENOUGH_LABELS = 5
HINT = 0.4  # of a declaration that list pages often make too
PLAIN_TITLE = 0.6  # one that is no heading
RESULTS_TITLE = 0.2  # "Results for tea" varies too, and heads a list
PARAGRAPH = 80  # characters


def one_record_evidence(candidate: Candidate, task: Induction) -> float:
    found = _signs(candidate, task)
    if len(task.pages) > 1 and len({str((main_item(page) or {}).get("name", page)) for page in task.pages}) == 1:
        found["declared"] = 0.0  # the site describes itself
    if len(task.pages) == 1:
        found |= {name: SINGLE_PAGE * found[name] for name in ("title", "labelled", "scalars")}
    return CEILING / (1 + exp(-BIAS - sum(WEIGHTS[name] * value for name, value in found.items())))


def _signs(candidate: Candidate, task: Induction) -> dict[str, float]:
    """Each from 0 to 1."""
    sample = Sample.of(task)
    pages = task.pages
    places = field_places(candidate.template) if isinstance(candidate.template, DomTemplate) else {}
    shown = [
        draft
        for draft in candidate.drafts
        if draft.source.field in places
        and draft.nodes
        and draft.attribute is None
        and draft.whole is None
        and not sample.in_frame(draft.nodes[0])
        and (len(set(draft.texts)) > 1 or len(pages) == 1)
    ]
    holders = {outer for draft in shown for outer in places[draft.source.field].within}
    leaves = [draft for draft in shown if draft.source.field not in holders]
    scalars = [draft for draft in leaves if not draft.many and 2 * len(draft.texts) > len(pages) and draft.worth]
    labelled = {tuple(draft.texts) for draft in scalars if _has_own_label(draft, places[draft.source.field])}
    prose = [node for page in pages for node in page.root.walk() if _is_prose(node)]
    return {
        "title": fmean(_has_title(page, number, shown) for number, page in enumerate(pages)),
        "labelled": min(1.0, len(labelled) / ENOUGH_LABELS),
        "scalars": min(1.0, 2 * sum(sample.volume(n) for d in scalars for n in d.nodes) / (sample.total or 1)),
        "prose": min(1.0, 2 * sum(map(sample.volume, prose)) / (sample.total or 1)),
        "declared": fmean(map(_declares_thing, pages)),
        "pager": fmean(map(_has_pager, pages)),
    }


def _is_prose(node: Node) -> bool:
    """A paragraph among paragraphs. One that opens with a link is more likely a search's result."""
    if node.tag != "p" or len(node.text) <= PARAGRAPH or node.parent is None:
        return False
    is_linked = any(inner.tag == "a" for inner in node.children[0].children[:1])
    return not is_linked and sum(each.tag == "p" for each in node.parent.children[:12]) > 2


def _has_own_label(draft: Draft, place: FieldPlace) -> bool:
    return ":" in draft.prefix or (place.labelled and not "".join(place.identity).startswith("column:"))


def _has_title(page: Page, number: int, drafts: Sequence[Draft]) -> float:
    """Whether a text that the page shows once, and no other page does, is the better part of its `<title>`."""
    title = squeezed(" ".join(element.text for element in page.document.select("head > title")))
    best = 0.0
    for draft in drafts:
        value = draft.values[number] if len(draft.values) > number else None
        if isinstance(value, str) and len(text := squeezed(value)) > 5 and text in title and not draft.prefix:
            heading = any(node.tag in HEADINGS for node in (draft.nodes[0], *list(draft.nodes[0].ancestors())[:3]))
            best = max(best, (1.0 if heading else PLAIN_TITLE) * (RESULTS_TITLE if _RESULTS.search(value) else 1.0))
    return best


def _declares_thing(page: Page) -> float:
    if (item := main_item(page)) is not None:
        return HINT if _PUBLISHER.search(str(item["@type"])) else 1.0
    declared = [element.attr("content") or "" for element in page.document.select("meta[property='og:type']")]
    return HINT if any(kind.lower() not in ("website", "") for kind in declared) else 0.0


def _has_pager(page: Page) -> bool:
    links = [element.text.strip(" \n\t\r\xa0[]") for element in page.document.select("a")]
    numbered = any(
        a.isdecimal() and b.isdecimal() and len(a) < 4 > len(b) and int(a) + 1 == int(b) for a, b in pairwise(links)
    )
    return numbered or bool(page.document.select("link[rel=next], a[rel=next]"))
