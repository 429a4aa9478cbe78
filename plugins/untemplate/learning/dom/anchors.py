"""Decides which of the texts that look like labels are labels, so that the label fixes the column."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import islice, pairwise

from untemplate.learning.headlines import open_headlines
from untemplate.learning.labelled_facts import has_several_facts
from untemplate.learning.vocabulary import vocabulary
from untemplate.model.template import LabelPlace
from untemplate.model.tree import HEADINGS, LINE, TEXT, Node
from untemplate.templates.dom.cues import markup
from untemplate.templates.dom.labels import (
    Label,
    column_label,
    first_texts,
    icon_label,
    is_heading,
    is_linked,
    label_before,
    start_label,
)

Anchor = tuple[LabelPlace, str]

USUAL = 0.3  # the share of parents in which a label must recur
MOSTLY = 0.6
SIDE_BY_SIDE = 1.5  # labels in a parent; many that exclude each other are the openings of texts
MAX_PAIR_TEXT = 400  # a longer node that starts with "Sort by:" is a container, not a label with its value
MAX_PAIR_TEXTS = 4
MAX_FACTS = 20  # rows of a table of facts; a longer one with few recurring first cells is a list
MIN_FACTS = 3
MAX_HEADED_FACTS = 4
MAX_FACT_TEXT = 100
MAX_ICONS = 8
_RUNS_ON = re.compile(r"\d, ")  # "May 2, Doors: 8pm" has a value before its label


def find_anchors(rows: Sequence[Sequence[Node]], classes: Mapping[Node, int]) -> dict[Node, Anchor]:
    """`rows` holds the children of each peer parent."""
    anchors = _by_column(rows)
    if anchors:
        return anchors
    labels = {node: label for row in rows for node in row if (label := start_label(node))}
    seen = Counter(key for row in rows for key in {labels[node].key for node in row if node in labels})
    least = max(2.0, USUAL * len(rows))
    recurring = {node for node, label in labels.items() if seen[label.key] >= least}
    by_class: dict[int, list[Node]] = defaultdict(list)
    for row in rows:
        for node in row:
            by_class[classes[node]].append(node)
    named: set[Node] = set()
    for peers in by_class.values():
        if explicit := _explicit(peers, labels, recurring, seen, len(rows)):
            headed = {node for node in peers if node in recurring and is_heading(labels[node], node)}
            named |= explicit | (headed if len(explicit) > len(headed) else set())
        else:
            named |= _implicit(peers, labels, recurring) if len(rows) > 1 else _known(peers, labels)
    beside = {(node.parent, node.tag) for node in named if labels[node].explicit}
    named |= {
        node
        for node, label in labels.items()
        if (node.parent, node.tag) in beside and label.explicit and label.stands_out and _is_pair(node, label)
    }
    named -= _headlines(named, labels) | _lines_of_facts(rows, named)
    named |= _alternating(rows, labels, recurring)
    known = {labels[node].node: node for node in named if labels[node].alone}
    followers: dict[Node, list[Node]] = defaultdict(list)
    for row in rows:
        for node in row:
            if node not in named and node.text and (before := label_before(node)) and before.node in known:
                followers[known[before.node]].append(node)
    grouping = {classes[node] for node, values in followers.items() if _are_group(values, classes)}
    anchors = {
        node: ("start", labels[node].key) for node in named if classes[node] not in grouping or not labels[node].alone
    }
    anchors |= {
        value: ("before", labels[node].key) for node, values in followers.items() if node in anchors for value in values
    }
    for peers in by_class.values():
        anchors |= _by_icon(peers) if anchors.keys().isdisjoint(peers) else {}
    return anchors


def _by_icon(peers: Sequence[Node]) -> dict[Node, Anchor]:
    """Facts in the same markup that each have an icon of their own, as a home's beds and baths do.

    In a list of amenities each icon always has the same words, and is no label.
    """
    parents = len({node.parent for node in peers})
    if not SIDE_BY_SIDE * parents <= len(peers) <= MAX_ICONS * parents or len(set(map(markup, peers))) > 1:
        return {}
    keys = {node: label.key for node in peers if (label := icon_label(node))}
    seen = Counter(keys.values())
    usual = {node: key for node, key in keys.items() if seen[key] >= max(min(2, parents), USUAL * parents)}
    if len(usual) < MOSTLY * len(peers) or len({(node.parent, key) for node, key in keys.items()}) < len(keys):
        return {}
    varies = len({(key, node.text) for node, key in usual.items()}) > 1.2 * len(set(usual.values()))
    are_numbers = all(node.text[0].isdigit() for node in usual)
    return {node: ("icon", key) for node, key in keys.items()} if varies or are_numbers else {}


def _are_group(values: Sequence[Node], classes: Mapping[Node, int]) -> bool:
    """Whether what follows a heading are records, so that it is a value of theirs and no label."""
    rich = Counter(classes[node] for node in values if node.tag not in ("p", LINE) and len(first_texts(node, 3)) > 2)
    return max(rich.values(), default=0) > 2 or sum(node.tag == "tr" for node in values) > 2


def _by_column(rows: Sequence[Sequence[Node]]) -> dict[Node, Anchor]:
    headed = {cell: label.key for row in rows for cell in row if (label := column_label(cell))}
    counts = Counter(headed.values())
    anchors: dict[Node, Anchor] = {
        cell: ("column", key) for cell, key in headed.items() if counts[key] >= min(USUAL * len(rows), 8)
    }
    # A table that goes on after a break has the headings of its first part.
    by_place = {(len(row), cell.column): anchors[cell] for row in rows for cell in row if cell in anchors}
    bare = [row for row in rows if by_place and all(cell not in headed and cell.tag == "td" for cell in row)]
    return anchors | {c: by_place[len(row), c.column] for row in bare for c in row if (len(row), c.column) in by_place}


def _explicit(
    peers: list[Node], labels: Mapping[Node, Label], recurring: set[Node], seen: Counter[str], parents: int
) -> set[Node]:
    """Labels with a colon or label markup. A title may have a colon too, but it doesn't recur."""
    marked = [node for node in peers if node in labels and labels[node].explicit and _is_pair(node, labels[node])]
    counts = Counter(labels[node].key for node in marked)
    side_by_side = len(marked) >= SIDE_BY_SIDE * len({node.parent for node in marked})
    if marked and len(marked) >= MOSTLY * len(peers):
        again = sum(seen[labels[node].key] > 1 or counts[labels[node].key] > 2 for node in marked)
        if (again >= USUAL * len(marked) and (side_by_side or len(counts) <= 2)) or (
            parents == 1 and (side_by_side or labels[marked[0]].stands_out) and not _are_records(marked, labels)
        ):
            return set(marked)
        if side_by_side and _are_rows_of_two(peers) and not _are_records(marked[:1], labels):
            return set(marked)
    usual = max(3.0, len(peers) / 10)
    return {
        node
        for node in marked
        if not is_linked(labels[node], node)
        and (node in recurring or (side_by_side and counts[labels[node].key] >= usual))
    }


def _lines_of_facts(rows: Sequence[Sequence[Node]], named: Collection[Node]) -> set[Node]:
    """Where its markup alone tells a line with several facts, its first label doesn't, since that may be missing."""
    lines = [node for node in named if has_several_facts(first_texts(node, 1)[0].text)]
    found: set[Node] = set()
    for kind, count in Counter((node.tag, markup(node)) for node in lines).items():
        alike = [[node for node in row if node.tag == kind[0] and markup(node) == kind[1]] for row in rows]
        if max(map(len, alike)) == 1 and 2 * count > sum(map(len, alike)):
            found.update(*alike)
    return found


def _headlines(named: Collection[Node], labels: Mapping[Node, Label]) -> set[Node]:
    by_key: dict[str, list[Node]] = defaultdict(list)
    for node in (each for each in labels if each in named and labels[each].explicit):
        by_key[labels[node].key].append(node)
    return {node for nodes in by_key.values() if open_headlines([it.text for it in nodes], nodes) for node in nodes}


def _is_pair(node: Node, label: Label) -> bool:
    """Whether the node is a label and its value, and not a container whose first text happens to be a label."""
    if _RUNS_ON.search(label.text):
        return False
    if label.alone:
        return not is_linked(label, node) or node.tag == "th"
    while len(node.children) == 1:
        node = node.children[0]
    if node.tag == "tr" and len(node.children) > 2 and ":" not in node.children[0].text:
        return False
    shown = [child for child in node.children if child.text]
    if any((later := start_label(child)) and later.explicit and later.key for child in shown[1:4]) and node.tag != "tr":
        return node.tag == LINE
    opener = shown[0] if shown else None
    own = start_label(opener) if opener else None
    if opener is not None and own is not None and own.alone:
        return not is_linked(label, node) or opener.tag == "th"
    short = len(node.text) <= MAX_PAIR_TEXT and len(node.raw.strip().split("\n")) <= 3
    return (short or node.tag in (LINE, TEXT)) and not any(up.tag == "a" for up in islice(label.node.ancestors(), 3))


def _are_records(marked: list[Node], labels: Mapping[Node, Label]) -> bool:
    """On a single page: whether the terms head records, as in a glossary, and are no labels."""
    return len(marked) > 25 or any(
        is_linked(labels[node], node) or (node.tag == "dt" and not node.text.endswith(":") and _has_several(node))
        for node in marked[:1]
    )


def _has_several(term: Node) -> bool:
    following = term.parent.children[term.index + 1 : term.index + 3] if term.parent else []
    return [node.tag for node in following] == ["dd", "dd"]


def _implicit(peers: list[Node], labels: Mapping[Node, Label], recurring: set[Node]) -> set[Node]:
    """Peers that start with the same few texts on page after page, and go on differently."""
    pairs = [
        node
        for node in peers
        if node in recurring
        and not is_linked(labels[node], node)
        and (
            labels[node].alone
            if node.tag in HEADINGS
            else not labels[node].alone and (is_heading(labels[node], node) or _is_short_pair(node))
        )
    ]
    per_parent = Counter((node.parent, labels[node].key) for node in pairs)
    parents = len({node.parent for node in pairs})
    is_headed = all(is_heading(labels[node], node) and len(node.text) <= MAX_FACT_TEXT for node in pairs)
    # The goods of one shop have different facts, so few of their labels recur.
    are_facts = _are_rows_of_two(peers) or (is_headed and len(peers) <= MAX_HEADED_FACTS * parents)
    share, beside = (USUAL, peers) if are_facts else (MOSTLY, pairs)
    if len(pairs) < max(1, share * len(peers)) or len(beside) < SIDE_BY_SIDE * parents:
        return set()
    values = {(labels[node].key, node.text) for node in pairs}
    varies = len(values) > 1.2 * len({key for key, _ in values}) or pairs[0].tag in HEADINGS
    if not varies or len(per_parent) < 0.9 * len(pairs) or _are_values([labels[node] for node in pairs]):
        return set()
    return {node for node in peers if node in labels and (node in recurring or not labels[node].alone)}


def _known(peers: list[Node], labels: Mapping[Node, Label]) -> set[Node]:
    """A single page can't show that a text recurs, but the vocabulary may know it as the name of a fact."""
    own = {node: labels[node] for node in peers if node in labels and not is_linked(labels[node], node)}
    pairs = {
        node: label
        for node, label in own.items()
        if (node.tag in HEADINGS if label.alone else _is_short_pair(node) and len(node.text) <= MAX_PAIR_TEXT)
    }
    keys = {label.key for label in pairs.values()}
    if not (MIN_FACTS <= len(peers) <= MAX_FACTS and len(keys) == len(pairs) >= MOSTLY * len(peers)):
        return set()
    known = sum(vocabulary().meaning(label.text).is_a_name for label in pairs.values())
    return set(pairs) if known >= max(MIN_FACTS, USUAL * len(peers)) else set()


def _are_rows_of_two(peers: Sequence[Node]) -> bool:
    are_few = len(peers) <= MAX_FACTS * len({node.parent for node in peers})
    return are_few and all(node.tag == "tr" and len(node.children) == 2 for node in peers)


def _are_values(labels: Sequence[Label]) -> bool:
    """Whether their numbers, which a key leaves out, differ between pages. A count in brackets may, in a label."""
    texts = {(label.key, label.text.casefold()) for label in labels if label.text[-1:] != ")"}
    numbered = {key for key, text in texts if any(map(str.isdigit, text))}
    keys = {label.key for label in labels}
    return len(numbered) > MOSTLY * len(keys) and len(texts) >= 2 * len(keys)


def _is_short_pair(node: Node) -> bool:
    if node.tag == "tr":
        return sum(bool(cell.text) for cell in node.children) <= 2
    texts = first_texts(node, MAX_PAIR_TEXTS + 1)
    return len(texts) <= MAX_PAIR_TEXTS and not texts[-1 if len(texts) < 2 else 1].text.startswith((",", ";", "("))


def _alternating(rows: Sequence[Sequence[Node]], labels: Mapping[Node, Label], recurring: set[Node]) -> set[Node]:
    """Siblings that are label, value, label, value, with nothing in the markup to say so."""
    followers: dict[str, list[tuple[Node, str]]] = defaultdict(list)
    for row in rows:
        for node, after in pairwise(row):
            if node in recurring and labels[node].alone and not is_linked(labels[node], node):
                followers[labels[node].key].append((node, after.text))
    found = [
        nodes
        for nodes in followers.values()
        if MOSTLY * len(rows) <= len(nodes) <= len(rows)
        and len({text for _, text in nodes}) > 1
        and len({node.text for node, _ in nodes}) == 1
    ]
    return {node for nodes in found for node, _ in nodes} if len(found) > 1 else set()
