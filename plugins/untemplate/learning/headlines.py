"""Tells the start of a headline, as in "Dune: Part Two", from a label before a value."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile
from statistics import fmean
from typing import NamedTuple

from untemplate.learning.vocabulary import vocabulary
from untemplate.model.tree import HEADINGS, Node
from untemplate.templates.dom.labels import start_label
from untemplate.templates.dom.node_memo import noted

ENOUGH_HEADLINES = 5  # a start that so many pages' headlines share is the site's own, as "Job:" may be
WORDY = 0.15  # the share of digits
_OPENING = re.compile(r"([^:：]+)[:：]\s*\S+")


class _Titles(NamedTuple):
    headings: str
    title: str
    body: str


def open_headlines(texts: Sequence[str], nodes: Sequence[Node]) -> bool:
    """Whether what these texts have before their colon is part of a headline. `nodes` are where they stand."""
    opening, label = _OPENING.match(texts[0]), start_label(nodes[0]) if nodes else None
    if not opening or not nodes or (label and label.explicit and label.stands_out):
        return False
    if len(set(texts)) < ENOUGH_HEADLINES:
        page = _titles([nodes[0], *nodes[0].ancestors()][-1])
        if opening[0] in page.headings or (opening[0] in page.title and opening[0] in page.body):
            return True
    rests = "".join(text[opening.end(1) :] for text in texts)
    is_wordy = fmean(map(str.isdigit, rests)) < WORDY
    if not (is_wordy and label and _heads_record(label.node)):
        return False
    said, is_linked = vocabulary().meaning(opening[1]), any(node.tag == "a" for node in label.node.ancestors())
    return not said.is_a_name or (is_linked and "title" not in said.concepts)


def _heads_record(leaf: Node) -> bool:
    """A search for "Star Trek" finds titles that all start alike. Several headings side by side may be facts."""
    holders = takewhile(lambda node: node.text == leaf.text, leaf.ancestors())
    heading = next((node for node in holders if node.tag in HEADINGS and node.tag != "h1"), None)
    if heading is None or heading.parent is None:
        return False
    alike = [each for each in heading.parent.children if each.tag == heading.tag]
    return len({label.key for each in alike if (label := start_label(each)) and label.explicit}) == 1


@noted
def _titles(root: Node) -> _Titles:
    named = [node for node in root.walk() if node.tag in ("h1", "title")]
    headings, title = ("\n".join(node.text for node in named if node.tag == tag) for tag in ("h1", "title"))
    return _Titles(headings, title, root.children[-1].text)
