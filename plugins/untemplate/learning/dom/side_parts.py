"""Which large parts of the pages give no column, so that an inducer need not look into them.

Menus and footers are most of a large page's places, and each place costs every later step of learning.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from untemplate.learning.sample import Sample
from untemplate.model.induction import Induction
from untemplate.model.tree import Node

LARGE, LARGE_IN_ITEM, HUGE = 12, 40, 150  # elements
LARGE_ON_ONE_PAGE = 25
SEVERAL_PAGES = 4
FEW_PAGES = 5  # so few may share a value by chance
CROWDED = 2000  # nodes of a page; among so many, such a value needs a label all the same
LITTLE_DATA = 0.03  # of the sample's; a list that only bears a frame's name has more
LITTLE_OF_A_PAGE = 0.15
MOST_DATA = 0.5
MOSTLY_LINKS, ONLY_LINKS = 0.5, 0.9  # of a part's text
FEW_LABELS = 3
LONGEST_SEARCHED = 20_000  # characters
_NEVER_PASSED = frozenset({"html", "head", "body"})
BREADCRUMBS = "[class*=breadcrumb i], [id*=breadcrumb i], [aria-label*=breadcrumb i], [itemtype*=breadcrumb i]"
_LABEL_END = re.compile(r"[^\W\d] ?[:：](?!/)")


class SideParts:
    """With examples, or a text that names the records, the data may be anywhere, and no part is passed."""

    def __init__(self, task: Induction) -> None:
        self._sample, self._pages = Sample.of(task), len(task.pages)
        self._holes = frozenset() if task.guided else frozenset().union(*(region.holes for region in task.regions))
        self._passes = not (task.guided or task.record_text or task.record_selector)

    def holds(self, nodes: Sequence[Node], is_in_item: bool) -> bool:
        """Whether the nodes of one place are such a part. `is_in_item` says that a page has the place many times."""
        if sum(node in self._holes for node in nodes) > 0.9 * len(nodes):
            return True
        if not self._passes or nodes[0].tag in _NEVER_PASSED:
            return False
        if all(map(self._sample.in_frame, nodes)):
            return self._is_menu(nodes, LARGE_IN_ITEM if is_in_item else LARGE)
        return len(nodes) == 1 and self._pages >= SEVERAL_PAGES and not is_in_item and self._is_one_off(nodes[0])

    def holds_fixed(self, nodes: Sequence[Node]) -> bool:
        """For a place that is the same on every page that has it: whether nothing says that it may be a value."""
        node, element = nodes[0], nodes[0].element
        if not self._passes or not 1 < len(nodes) <= self._pages or element is None:
            return False
        if self._pages <= FEW_PAGES and self._sample.size < CROWDED * self._pages:
            return False
        if self._sample.holds_title(node) or self._sample.near_title(node) or _LABEL_END.search(node.text):
            return False
        if element.closest(f"head, [itemprop], {BREADCRUMBS}") or node.tag in ("html", "body", "meta", "th", "dt"):
            return False
        return element.select_one(f"th, dt, meta, [itemprop], {BREADCRUMBS}") is None

    def _is_menu(self, nodes: Sequence[Node], large: int) -> bool:
        fullest = max(nodes, key=lambda node: len(node.text))
        element = fullest.element
        if element is None or (size := len(element.select("*"))) < large:
            return False
        if element.select_one(f"h1, {BREADCRUMBS}") or element.closest(BREADCRUMBS):
            return False
        links = sum(len("".join(link.text.split())) for link in element.select("a"))
        linked = links / max(1, len(fullest.text) - fullest.text.count(" "))
        if self._sample.share(nodes) >= (MOST_DATA if linked > ONLY_LINKS and size > HUGE else LITTLE_DATA):
            return False
        is_fixed = len(nodes) > 2 and all(node.text == fullest.text for node in nodes)
        return is_fixed or (not _has_labels(fullest) and (linked > MOSTLY_LINKS or size > HUGE)) or linked > ONLY_LINKS

    def _is_one_off(self, node: Node) -> bool:
        """A section that only one page has, such as an offer. Labelled values may be other pages' in another place."""
        if node.element is None or len(node.element.select("*")) < LARGE_ON_ONE_PAGE:
            return False
        if self._sample.holds_title(node) or self._sample.near_title(node) or _has_labels(node):
            return False
        return self._sample.share([node]) * self._pages < LITTLE_OF_A_PAGE


def _has_labels(node: Node) -> bool:
    assert node.element is not None
    marked = node.element.select("th, dt, [itemprop]")
    return len(marked) + len(_LABEL_END.findall(node.text, 0, LONGEST_SEARCHED)) >= FEW_LABELS
