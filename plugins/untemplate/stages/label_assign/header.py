"""Names a column after its table heading (DeLa's second heuristic) or, beyond the paper, after the label before its
values or the heading of their section. The less of the labelled part a column is, the less the label says about it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, takewhile

from untemplate.hookspecs import hookimpl
from untemplate.learning.headlines import open_headlines
from untemplate.learning.surroundings import Hint, Holder, agreed, climbs, record_tops, to_name
from untemplate.learning.vocabulary import vocabulary
from untemplate.model.induction import Candidate, Induction, Proposal
from untemplate.model.tree import HEADINGS, Node, span
from untemplate.page.icons import DRAWING
from untemplate.templates.dom.labels import (
    MAX_LABEL_LENGTH,
    Label,
    column_label,
    label_before,
    start_label,
    telling_icon,
)
from untemplate.templates.dom.node_memo import noted

COLUMN_HEADING = 1.0
EXPLICIT_LABEL = 0.95  # a colon, <th>, <dt> or <label>
SECTION_HEADING = 0.8  # it names all that is under it, of which the value is a part
PLAIN_LABEL = 0.65  # any fixed short text
LABEL_AFTER = 0.45  # as in "120 | followers"; it may be the next value's
FARTHER = 0.5  # what is left of a label's score when a nearer one stands between
SUBHEADING = 0.25  # a heading names what is under it, hardly the next heading
MAX_LABEL_WORDS = 6  # more make a sentence
SIBLINGS_SEARCHED = 20  # a heading further up is about something else
HEADING_ROWS = 4  # a title and some filters may stand above the headings


@hookimpl
def label_assign(candidate: Candidate, task: Induction) -> list[Proposal]:
    tops = record_tops(candidate)
    labels = _Labels(candidate, task)
    proposals = [
        Proposal(draft, _tidied(draft.heading), COLUMN_HEADING, f"the heading {draft.heading!r}")
        for draft in candidate.drafts
        if draft.heading
    ]
    for draft in to_name(candidate):
        found = agreed(draft, map(labels.around, climbs(draft, tops)))
        proposals += [proposal for proposal in found if proposal.name != _tidied(draft.heading)]
    return proposals


class _Labels:
    def __init__(self, candidate: Candidate, task: Induction) -> None:
        self.records = {node for nodes in candidate.record_nodes for node in nodes}
        self.values = {node for draft in candidate.drafts if len(set(draft.texts)) > 1 for node in draft.nodes}
        self.is_alone = len(candidate.record_pages) == 1
        self.vocabulary = vocabulary(task.vocabulary)
        pages = [] if candidate.template.is_list or len(task.pages) < 2 else task.pages
        self.recurs = cache(lambda text: not pages or sum(text in page.root.text for page in pages) > 1)

    def around(self, climb: list[Holder]) -> Iterator[Hint]:
        reach = 1.0
        for holder in climb:
            found = [*self._over(holder), *self._at_start(holder, climb[0].node), *self._beside(holder)]
            found += self._of_icon(holder)
            found = [hint for hint in found if len(hint.words.split()) <= MAX_LABEL_WORDS]
            yield from (hint._replace(score=hint.score * reach) for hint in found)
            if any(hint.score > LABEL_AFTER for hint in found):
                reach *= FARTHER

    def _over(self, holder: Holder) -> Iterator[Hint]:
        if holder.node.tag in ("td", "th") and (heading := _column_heading(holder.node, self.records)):
            # Whatever else its cell holds, a value is under its heading.
            yield Hint(_tidied(heading), COLUMN_HEADING * (0.4 + 0.6 * holder.share()), f"the heading {heading!r}")

    def _at_start(self, holder: Holder, value: Node) -> Iterator[Hint]:
        label = start_label(holder.node) if holder.height else None
        if label and label.text not in value.text and not open_headlines([label.node.text], [label.node]):
            yield from self._hint(label, holder.share(label.text))

    def _of_icon(self, holder: Holder) -> Iterator[Hint]:
        """An icon's name is a picture's, such as "calendar", so it is taken for a known name or for a bare number."""
        icon = telling_icon(holder.node)
        if icon is None or holder.share() <= 0.9 or icon.text.startswith(DRAWING):
            return
        if holder.node.text.isdigit() or self.vocabulary.meaning(icon.text).is_a_name:
            yield Hint(icon.text, PLAIN_LABEL, f"the icon {icon.text!r}")

    def _beside(self, holder: Holder) -> Iterator[Hint]:
        node = holder.node
        if node in self.records or node.parent is None:
            return
        siblings = node.parent.children
        for label in {each.node: each for each in (label_before(node), self._heading_before(node)) if each}.values():
            place = next(above.index for above in (label.node, *label.node.ancestors()) if above.parent is node.parent)
            if node.index - place <= SIBLINGS_SEARCHED:
                share = holder.share(among=siblings[place + 1 : node.index + 1])
                yield from self._hint(label, share * (SUBHEADING if node.tag in HEADINGS and not label.explicit else 1))
        if len(siblings) == 2 and not node.index and len(node.text) < 20 and holder.share() > 0.9:
            after = start_label(siblings[1])
            if after and after.alone and not after.explicit:
                yield from (hint._replace(score=min(hint.score, LABEL_AFTER)) for hint in self._hint(after, 1))

    def _heading_before(self, node: Node) -> Label | None:
        """The nearest fixed heading among the siblings before, perhaps in a bar with some buttons."""
        assert node.parent is not None
        for sibling in reversed(node.parent.children[max(0, node.index - SIBLINGS_SEARCHED) : node.index]):
            if (label := _heading_in(sibling)) and self._is_fixed(label):
                return label
        return None

    def _hint(self, label: Label, share: float) -> Iterator[Hint]:
        tags = {node.tag for node in (label.node, *list(label.node.ancestors())[:3])}
        if label.explicit:
            score = EXPLICIT_LABEL
        elif tags & {"a", "button", "h1"}:
            return
        elif tags & HEADINGS:
            score = SECTION_HEADING
        else:  # one record can't show that a text is fixed
            score = PLAIN_LABEL if not self.is_alone or self.vocabulary.meaning(label.text).is_a_name else 0
        if score and self._is_fixed(label):
            yield Hint(_tidied(label.text), score * share**0.5, f"the label {label.text!r}")

    def _is_fixed(self, label: Label) -> bool:
        """A text that varies, or that only one of several pages has, is a value."""
        if label.explicit and not re.search(r"\d", label.text):
            return True
        own = takewhile(lambda node: node.text == label.node.text, (label.node, *label.node.ancestors()))
        words = _tidied(label.text)
        # "12 Comments" may head a section, but "2 beds" is a fact like the one after it.
        near = (label.node, *islice(label.node.ancestors(), 3))
        is_fact = label.text[:1].isdigit() and HEADINGS.isdisjoint(node.tag for node in near)
        if is_fact or (words == label.text and not self.values.isdisjoint(own)):
            return False
        return self.recurs(words) and not re.search(r"\d{3}", words) and len(words) > 1 + words.isascii()


def _tidied(label: str) -> str:
    """The label less a count or an aside: "Reviews (12)", "Ingredients for 4", "Date (newest first)"."""
    return re.sub(r"\(\s*(\d|\S+\s)[^)]*\)|^\d+\s|\s(for|für|pour|para) \d.*", "", label).strip() or label


@noted
def _heading_in(node: Node) -> Label | None:
    if len(node.text) > 200:
        return None
    heading = next((inner for inner in node.walk() if inner.tag in HEADINGS and inner.text), None)
    return None if heading is None else Label("", heading.text, False, True, heading)


def _column_heading(cell: Node, records: set[Node]) -> str | None:
    if label := column_label(cell):
        return label.text
    row = cell.parent
    if row is None or row.parent is None or row not in records:
        return None
    # Headings in plain cells: the last row of words before the records that has as many cells as they have.
    for above in reversed(_rows_of_words(row.parent)):
        is_above = above not in records and (above.parent is not row.parent or above.index < row.index)
        if is_above and len(above.children) == len(row.children):
            return next((each.text for each in above.children if each.column == cell.column), None)
    return None


@noted
def _rows_of_words(group: Node) -> list[Node]:
    groups = group.parent.children[: group.index + 1] if group.parent else [group]
    return [
        row
        for each in groups[:HEADING_ROWS]
        for row in each.children[:HEADING_ROWS]
        if all(len(cell.text) <= MAX_LABEL_LENGTH and not re.search(r"\d|:$", cell.text) for cell in row.children)
        and sum(bool(cell.text) and span(cell, "colspan") == 1 for cell in row.children) > 1
    ]
