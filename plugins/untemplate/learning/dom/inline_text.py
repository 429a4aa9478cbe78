"""Tells the inline elements that are structure from those that are part of a running text."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from untemplate.model.tree import FORMATTING, TEXT, Node
from untemplate.templates.dom.cues import Cues, amid_text, markup

REGULAR = 0.7  # the share of lines that must have an element at the same place
AMID_WORDS = 0.25
PROSE_LENGTH = 120  # in longer lines, an element amid text is part of it however few lines there are


def running_text(lines: Sequence[Sequence[Node]]) -> set[Node]:
    """The texts, and the elements that come and go among them, such as highlights and links in a paragraph."""
    texts = Counter(node.text for line in lines for node in line if node.tag == TEXT)
    varying = {
        node
        for line in lines
        for node in line
        if node.tag == TEXT and texts[node.text] < max(2, len(lines) / 4) and _has_words(node.text)
    }
    by_kind: dict[tuple[str, Cues], list[Node]] = defaultdict(list)
    for line in lines:
        for node in line:
            if node.tag != TEXT and node.text:
                by_kind[node.tag, markup(node)].append(node)
    running = {node for line in lines for node in line if node.tag == TEXT}
    for nodes in by_kind.values():
        if sum(_amid_words(node, varying) for node in nodes) >= max(2, AMID_WORDS * len(nodes)) and nodes[0].tag != "a":
            running.update(nodes)
            continue
        if nodes[0].tag in FORMATTING and _wanders(nodes):
            running.update(nodes)
            continue
        leading = [node for node in nodes if node.index == 0]
        if len(leading) >= REGULAR * len(lines):
            nodes = [node for node in nodes if node.index]
        touching = [node for node in nodes if _touches(node, varying)]
        usual_count = max(Counter(Counter(node.parent for node in nodes).values()).values(), default=0)
        ends = sum(node.parent is not None and node is node.parent.children[-1] for node in nodes)
        trailing_mark = nodes and nodes[0].tag not in FORMATTING and ends >= 0.9 * len(nodes) > 1
        if len(touching) > 0.5 * len(nodes) and usual_count < REGULAR * len(lines) and not trailing_mark:
            running.update(nodes)
        else:
            running.update(n for n in touching if n.parent and len(n.parent.text) > PROSE_LENGTH and amid_text(n))
    return running


def _wanders(nodes: Sequence[Node]) -> bool:
    """Whether it opens one text, ends another and stands amid a third, as only a highlight does."""
    ends = Counter((node.index == 0, node is node.parent.children[-1]) for node in nodes if node.parent)
    places = [(True, False), (False, True), (False, False)]
    is_once = len({node.parent for node in nodes}) == len(nodes)
    return is_once and all(ends[each] >= AMID_WORDS * len(nodes) for each in places)


def _amid_words(node: Node, varying: set[Node]) -> bool:
    """Whether a sentence runs through the node."""
    near = node.parent.children[node.index - 1 : node.index + 2] if node.parent and node.index else []
    return len(near) == 3 and near[0] in varying and near[2] in varying and near[0].text[-1] != ":"


def _has_words(text: str) -> bool:
    return any(character.isalpha() for character in text)


def _touches(node: Node, varying: set[Node]) -> bool:
    siblings = node.parent.children if node.parent else []
    before = siblings[node.index - 1] if node.index else None
    if before in varying and before is not None and before.text[-1] != ":":
        return True
    return node.index + 1 < len(siblings) and siblings[node.index + 1] in varying and node.text[-1] != ":"
