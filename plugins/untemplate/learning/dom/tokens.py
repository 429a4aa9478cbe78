"""Spells rows of sibling nodes as strings, with one letter for each balanced run of tokens.

A pattern may not cross a pair of tags (DeLa 3.2), so the search for patterns loses nothing by taking one level of
the page at a time. Two nodes get one letter when their own token sequences align with few insertions (DeLa 3.3).
Unlike in the papers, a tag's token carries its class, and a label or a table's column tells equal tags apart.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from rapidfuzz.distance import Indel

from untemplate.learning.dom.anchors import Anchor, find_anchors
from untemplate.learning.dom.inline_text import running_text
from untemplate.model.tree import INLINE, LINE, TEXT, Node
from untemplate.templates.dom.cues import markup, visible_children
from untemplate.templates.dom.labels import first_texts

MAX_INSERTED = 0.45  # the share of two sequences' tokens that only one of them has; DeLa allows about half
TOKEN_DEPTH = 4  # deeper differences don't decide what a node is
MAX_TOKENS = 80  # the first tokens show what a node is, and comparing takes their square
MAX_PLAIN_TEXTS = 1  # a node with more may be a record
MAX_TUPLE = 4  # as many plain nodes side by side, the same number each time, are fields; more are a list
_FIRST_LETTER = 0x10000


@dataclass(frozen=True)
class Level:
    """The children of the nodes that share one place."""

    nodes: list[list[Node]]
    rows: list[str]
    plain: frozenset[str]  # the letters that stand for a single value
    running: frozenset[str]  # those that stand for a text, with the inline markup in it
    labels: dict[str, Anchor]


class Speller:
    def __init__(self) -> None:
        self._tokens: dict[tuple[Node, int], tuple[str, ...]] = {}

    def spell(self, parents: Sequence[Node]) -> Level:
        children = [parent.children for parent in parents]
        running: set[Node] = set()
        if parents[0].tag == LINE or parents[0].tag in INLINE:
            running = running_text(children)
            children = [[n for n in row if n not in running or n.previous not in running] for row in children]
        kinds = self._kinds(children)
        anchors = find_anchors(children, kinds)
        letters: dict[Hashable, str] = {}
        firsts: dict[str, Node] = {}

        def letter(node: Node) -> str:
            key: Hashable = TEXT if node in running else (node.column if node.tag in ("td", "th") else kinds[node])
            key = (TEXT if node in running else node.tag, anchors.get(node, key))
            found = letters.setdefault(key, chr(_FIRST_LETTER + len(letters)))
            firsts.setdefault(found, node)
            return found

        rows = ["".join(map(letter, row)) for row in children]
        return Level(
            children,
            rows,
            frozenset(key for key, node in firsts.items() if len(first_texts(node, 2)) <= MAX_PLAIN_TEXTS),
            frozenset(key for key, node in firsts.items() if node in running),
            {key: anchors[node] for key, node in firsts.items() if node in anchors},
        )

    def tokens(self, node: Node, depth: int = TOKEN_DEPTH) -> tuple[str, ...]:
        """The node's start tag, content and end tag, with the repeats among its children masked."""
        if node.tag == TEXT:
            return (TEXT,)
        found = self._tokens.get((node, depth))
        if found is None:
            name = node.tag + min(markup(node))
            inner = dict.fromkeys(self.tokens(child, depth - 1) for child in visible_children(node)) if depth else ()
            found = self._tokens[node, depth] = (name, *islice(chain.from_iterable(inner), MAX_TOKENS), "/" + name)
        return found

    def _kinds(self, rows: Sequence[Sequence[Node]]) -> dict[Node, int]:
        """Each sequence is compared with the commonest ones, not with every other."""
        by_tag: dict[str, list[Node]] = defaultdict(list)
        for node in chain.from_iterable(rows):
            by_tag[node.tag].append(node)
        kinds: dict[Node, int] = {}
        for nodes in by_tag.values():
            first = len(kinds)
            if len({node.parent for node in nodes}) == len(nodes) and len({min(markup(n)) for n in nodes}) == 1:
                kinds |= dict.fromkeys(nodes, first)
                continue
            chosen: list[tuple[str, ...]] = []
            numbers: dict[tuple[str, ...], int] = {}
            for tokens, _ in Counter(map(self.tokens, nodes)).most_common():
                distances = [Indel.normalized_distance(tokens, other) for other in chosen[:MAX_TOKENS]]
                if min(distances, default=1.0) <= MAX_INSERTED:
                    numbers[tokens] = distances.index(min(distances))
                else:
                    numbers[tokens] = len(chosen)
                    chosen.append(tokens)
            kinds |= {node: first + numbers[self.tokens(node)] for node in nodes}
        return kinds
