"""What speaks for and against each page being about one thing, however long the lists on it are.

The share of the text doesn't decide it, since a player's page is mostly a table of games. What does is how much
varies outside the repeated groups: a title, labelled values, prose. Each feature is from 0 to 1.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice
from math import sqrt
from statistics import fmean

from untemplate.learning import page_marks
from untemplate.learning.field_positions import FieldPlace, field_places
from untemplate.learning.list_features import PRICE
from untemplate.learning.sample import Sample
from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.model.page import Page
from untemplate.model.template import DomTemplate
from untemplate.model.tree import HEADINGS, Node
from untemplate.page.json.blocks import main_item
from untemplate.templates.dom.labels import start_label
from untemplate.values.patterns import squeezed

_RESULTS = re.compile(r"\b(?:search|results?|such\w*|ergebnis\w*|recherche|résultats?|resultados?|risultati)\b", re.I)
_BUY = "[id*=add-to-cart i], [id*=addtocart i], [name*=add-to-cart i], [name=quantity], [name=qty], [itemprop=sku]"
_CONTROLS = "select, input:not([type=hidden])"

ENOUGH_LABELS = 8
FEW_VALUES, ENOUGH_VALUES = 6, 30
CONTROL_TEXT = 200  # characters, of a form's field with its label
LONG_TABLE, WIDE_ROW = 25, 3  # rows and cells
PARAGRAPH = 80  # characters
PAGES_SEEN = 5  # for what each page says by itself


def one_record_features(candidate: Candidate, task: Induction) -> dict[str, float]:
    sample, pages = Sample.of(task), task.pages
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
    single = [draft for draft in shown if not draft.many and 2 * len(draft.texts) > len(pages)]
    single = [draft for draft in single if not _is_in_long_table(draft.nodes[0])]
    scalars = [draft for draft in single if draft.source.field not in holders and not _is_in_control(draft.nodes[0])]
    labelled = {tuple(draft.texts) for draft in scalars if _has_own_label(draft, places[draft.source.field])}
    some = pages[:PAGES_SEEN]
    names = {str((main_item(page) or {}).get("name", page)) for page in some}
    titles = [_titles(page, number, single) for number, page in enumerate(some)]
    varying = {
        "title": fmean(map(bool, titles)),
        "title_is_heading": fmean(any(map(_is_heading, own)) for own in titles),
        "labelled": min(1.0, len(labelled) / ENOUGH_LABELS),
        "scalars": sqrt(min(1.0, sum(sample.volume(n) for d in scalars for n in d.nodes) / (sample.total or 1))),
        "scalar_count": min(1.0, len(scalars) / ENOUGH_VALUES),
    }
    # One page can't show that its title and its values vary, so they count twice only where there are several.
    return (
        varying
        | {f"varying_{name}": value * (len(pages) > 1) for name, value in varying.items()}
        | {
            "page": 1.0,
            "few_scalars": max(0.0, 1 - len(scalars) / FEW_VALUES),
            "several_pages": len(pages) > 1,
            "prose": fmean(_prose(page, sample) for page in some),
            "own_price": any(PRICE.search(d.texts[0][:40]) and sample.near_title(d.nodes[0]) for d in scalars),
            "buy_button": fmean(0 < len(page.document.select(_BUY)) < 5 for page in some),
            "declared_thing": fmean(map(page_marks.declares_thing, some)) * (len(names) > 1 or len(some) == 1),
            "open_graph": fmean(map(page_marks.hints_at_thing, some)),
            "pager": fmean(map(page_marks.has_pager, some)),
            "results_title": fmean(bool(_RESULTS.search(_title(page))) for page in some),
        }
    )


def _is_in_control(node: Node) -> bool:
    """The labels and choices of a search form are no values."""
    near = [each.element for each in (node, *islice(node.ancestors(), 3)) if len(each.text) <= CONTROL_TEXT]
    return any(each is not None and each.select_one(_CONTROLS) is not None for each in near)


def _is_in_long_table(node: Node) -> bool:
    """Such a row is one of a list's, though the template has a place of its own for it."""
    row = next((each for each in (node, *islice(node.ancestors(), 5)) if each.tag == "tr"), None)
    if row is None or row.parent is None or len(row.parent.children) < LONG_TABLE:
        return False
    near = row.parent.children[max(0, row.index - 2) : row.index + 3]
    return 2 * sum(map(_is_row_of_values, near)) > len(near)


def _is_row_of_values(row: Node) -> bool:
    cells = [cell for cell in row.children if squeezed(cell.text)]
    return len(cells) >= WIDE_ROW and not any(cell.tag == "th" or cell.text.endswith(":") for cell in cells)


def _prose(page: Page, sample: Sample) -> float:
    paragraphs = filter(_is_prose, sample.nodes(page, "p"))
    return min(1.0, 2 * sum(map(sample.volume, paragraphs)) / (sample.volume(page.root) or 1))


def _is_prose(node: Node) -> bool:
    """A paragraph among paragraphs. One that opens with a link is more likely a search's result."""
    if len(node.text) <= PARAGRAPH or node.parent is None or not node.children:
        return False
    is_linked = any(inner.tag == "a" for inner in node.children[0].children[:1])
    return not is_linked and sum(each.tag == "p" for each in node.parent.children[:12]) > 2


def _has_own_label(draft: Draft, place: FieldPlace) -> bool:
    if place.labelled:
        return not "".join(place.identity).startswith("column:")
    labels = [start_label(node) for node in draft.nodes[:3]]
    keys = {label.key if label and label.explicit and not label.alone else None for label in labels}
    return len(keys) == 1 and None not in keys


def _title(page: Page) -> str:
    return " ".join(element.text for element in page.document.select("head > title"))


def _titles(page: Page, number: int, drafts: Sequence[Draft]) -> list[Node]:
    """The places of the texts that the page shows once, and that are part of its `<title>`."""
    title = squeezed(_title(page))
    return [
        draft.nodes[0]
        for draft in drafts
        if isinstance(value := draft.values[number] if len(draft.values) > number else None, str)
        and len(value) < 2 * len(title)
        and len(text := squeezed(value)) > 5
        and text in title
    ]


def _is_heading(node: Node) -> bool:
    return any(each.tag in HEADINGS for each in (node, *islice(node.ancestors(), 3)))
