"""Peer recognition: nodes whose trees match well enough get one symbol."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from untemplate.model.tree import TEXT, Node
from untemplate.templates.dom.cues import NO_MARKUP, Cues, jaccard, markup, visible_children

PEER_SCORE = 0.5  # the paper's threshold
SHAPE_DEPTH = 5  # deeper differences don't decide what a node is
MAX_COMPARED = 4  # shapes of a class that a new shape is compared with
_LIST_ITEMS = frozenset({"li", "dt", "dd"})
_NO_CHILDREN = frozenset[int]()

Shape = tuple[str, Cues, frozenset[int], int]  # tag, markup, the children's shapes, a row's cells


class Peers:
    """Numbers each distinct subtree once, so that no pair of shapes is matched twice."""

    def __init__(self) -> None:
        self._numbers: dict[Shape, int] = {}
        self._shapes: list[Shape] = []
        self._heights: list[int] = []
        self._of_node: dict[Node, int] = {}
        self._cuts: dict[tuple[int, int], int] = {}
        self._scores: dict[tuple[int, int], float] = {}

    def classes(self, nodes: Sequence[Node]) -> dict[Node, int]:
        """A number for each node, which its peers share."""
        shapes = [self.shape(node) for node in nodes]
        if len(set(shapes)) < 2:
            return dict.fromkeys(nodes, 0)
        members: list[list[int]] = []
        classes: dict[int, int] = {}
        for shape, _ in Counter(shapes).most_common():
            scores = [self._class_score(shape, known) for known in members]
            if scores and max(scores) >= PEER_SCORE:
                classes[shape] = scores.index(max(scores))
                members[classes[shape]].append(shape)
            else:
                classes[shape] = len(members)
                members.append([shape])
        return {node: classes[shape] for node, shape in zip(nodes, shapes, strict=True)}

    def shape(self, node: Node) -> int:
        return self._cut(self._whole(node), SHAPE_DEPTH)

    def _whole(self, node: Node) -> int:
        number = self._of_node.get(node)
        if number is None:
            children = frozenset(map(self._whole, visible_children(node))) if node.children else _NO_CHILDREN
            cells = len(node.children) if node.tag == "tr" else 0
            number = self._of_node[node] = self._number((node.tag, markup(node), children, cells))
        return number

    def _cut(self, number: int, depth: int) -> int:
        """The shape less all that lies deeper."""
        if self._heights[number] <= depth:
            return number
        if (number, depth) not in self._cuts:
            tag, marks, children, cells = self._shapes[number]
            kept = frozenset([self._cut(child, depth - 1) for child in children]) if depth else _NO_CHILDREN
            self._cuts[number, depth] = self._number((tag, marks, kept, cells))
        return self._cuts[number, depth]

    def _number(self, shape: Shape) -> int:
        number = self._numbers.setdefault(shape, len(self._shapes))
        if number == len(self._shapes):
            self._shapes.append(shape)
            self._heights.append(1 + max([self._heights[child] for child in shape[2]], default=-1))
        return number

    def _class_score(self, shape: int, members: Sequence[int]) -> float:
        """The commonest member has half the say, so that a class can't drift along a chain of odd ones."""
        if self._shapes[shape][0] != self._shapes[members[0]][0]:
            return 0.0
        scores = [self._peer_score(shape, other) for other in members[:MAX_COMPARED]]
        return (scores[0] + max(scores)) / 2

    def _peer_score(self, first: int, second: int) -> float:
        (tag, marks, children, cells), (other_tag, other_marks, other_children, other_cells) = (
            self._shapes[first],
            self._shapes[second],
        )
        if tag != other_tag or bool(children) != bool(other_children):
            return 0.0
        score = self.tree_matching(first, second)
        alike = marks == other_marks or NO_MARKUP in (marks, other_marks)
        if (tag in _LIST_ITEMS and alike) or min(cells, other_cells) > 2 + abs(cells - other_cells) ** 2:
            return max(score, PEER_SCORE)
        return score

    def tree_matching(self, first: int, second: int) -> float:
        """FiVaTreeMatching: each child scores by its best partner, so that repeats in a subtree cost nothing."""
        if first == second:
            return 1.0
        tag, marks, children, cells = self._shapes[first]
        other_tag, other_marks, other_children, other_cells = self._shapes[second]
        if tag != other_tag:
            return 0.0
        key = (first, second) if first < second else (second, first)
        if key not in self._scores:
            content = self._children_matching(children, other_children)
            if cells != other_cells:
                content *= min(cells, other_cells) / max(cells, other_cells)
            plain = all(self._shapes[child][0] == TEXT for child in children | other_children)
            if marks == other_marks == NO_MARKUP:
                wrappers = len(children) == len(other_children) == 1
                score = content if wrappers else 0.15 + 0.85 * content
            else:
                # The markup is all there is to know of a leaf.
                weight = 0.75 if plain else 0.4
                same = 0.4 if NO_MARKUP in (marks, other_marks) else jaccard(marks, other_marks)
                score = weight * same + (1 - weight) * content
            self._scores[key] = score
        return self._scores[key]

    def _children_matching(self, children: frozenset[int], others: frozenset[int]) -> float:
        if not children or not others:
            return float(children == others)
        total = 2.0 * len(children & others)
        for ones, partners in ((children, others), (others, children)):
            for child in sorted(ones - partners):
                tag = self._shapes[child][0]
                kin = [self.tree_matching(child, other) for other in partners if self._shapes[other][0] == tag]
                total += max(kin, default=0.0)
        return total / (len(children) + len(others))
