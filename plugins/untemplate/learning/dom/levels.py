"""Grows a DOM template from the top of the pages down, given a method that finds the expression of one level.

An expression is a row of template parts whose elements have letters for tags. Its automaton says which nodes each
letter stands for, and their children are the next level.
"""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from untemplate.learning.candidates import tabulate
from untemplate.learning.dom.anchors import Anchor
from untemplate.learning.dom.elements import Describer
from untemplate.learning.dom.side_parts import SideParts
from untemplate.learning.dom.tokens import Level, Speller
from untemplate.learning.sample import Sample
from untemplate.learning.table_score import score_of
from untemplate.model.induction import Candidate, Induction
from untemplate.model.template import Element, Option, Part, Set, walk
from untemplate.model.tree import LINE, TEXT, Node
from untemplate.templates.dom.automaton import Automaton

Expression = tuple[Part, ...]
# From each distinct row and its count, and the letters that stand for a single value.
Method = Callable[[Counter[str], frozenset[str]], Expression]

MAX_INSTANCES = 60  # of one place, evenly spread
MAX_PLACES = 300  # a longer expression has found no pattern, and would make the automaton slow
MAX_NODES = 40_000  # of one sample; what lies deeper stays one text
MISSING = 0.3  # against the 1 that a token earns in its place
SURELY_ONE_RECORD = 0.6  # these methods look for repeats, and have nothing to add to such a page
SURELY_THE_LIST = 0.9  # no site of the corpus gets a better list from a challenger of so likely a one
ALWAYS_TRIED = 0.6  # a list with half of this share of the data is always rated


def candidates(inducer: str, method: Method, task: Induction) -> list[Candidate]:
    """After another inducer, only lists are proposed, and only those that hold enough data to win."""
    grower, roots = _Grower(method, task), [page.root for page in task.pages]
    if not task.earlier:
        return tabulate(inducer, grower.grow(roots), task)
    best = task.earlier[0]
    if task.records == "page" or (not best.template.is_list and best.score >= SURELY_ONE_RECORD):
        return []
    if best.score >= SURELY_THE_LIST and not task.guided:
        return []
    share = min(best.score * best.score_parts.get("coverage", 1.0), ALWAYS_TRIED) / 2
    root = grower.grow(roots, 0.0 if task.guided else share * Sample.of(task).total)
    found = tabulate(inducer, root, dataclasses.replace(task, records="list"), challenger=1.0)
    for each in found:
        if each.score_parts and any(each.record_nodes == other.record_nodes for other in task.earlier):
            each.score_parts["same_records"] = 1.0  # it has only its columns to offer
            each.score = score_of(each.score_parts)
    return [each for each in found if best.score < SURELY_THE_LIST or not _is_part_of(each, best)]


def _is_part_of(candidate: Candidate, whole: Candidate) -> bool:
    """Examples from the first records would fit it as well as they fit the whole list, and the others would be lost."""
    own, theirs = (set(map(tuple, each.record_nodes)) for each in (candidate, whole))
    return bool(own) and own < theirs and candidate.score < whole.score


def letters(parts: Sequence[Part]) -> list[str]:
    return [found.tag for part in parts for found in walk(part) if isinstance(found, Element)]


class _Grower:
    def __init__(self, method: Method, task: Induction) -> None:
        self._method = method
        self._side_parts, self._pages = SideParts(task), len(task.pages)
        self._volume = Sample.of(task).volume
        self._describer = Describer(task)
        self._speller = Speller()
        self._nodes_left = MAX_NODES

    def grow(self, nodes: Sequence[Node], least: float = 0.0, label: Anchor | None = None) -> Element:
        """Nodes with less than `least` of the sample's data are not looked into."""
        is_poor = least and sum(map(self._volume, nodes)) < least
        if is_poor or self._side_parts.holds(nodes, len(nodes) > 2 * self._pages):
            return self._describer.element(nodes, label=label, data=False)
        step = 1 + len(nodes) // MAX_INSTANCES
        nodes = nodes[::step]
        children: Expression = ()
        if self._nodes_left > 0 and not all(map(_is_text, nodes)):
            level = self._speller.spell(nodes)
            self._nodes_left -= sum(map(len, level.rows))
            if not level.running.issuperset("".join(level.rows)):
                expression = _gathered(self._method(Counter(level.rows), level.plain), level.plain)
                if len(letters(expression)) <= MAX_PLACES:
                    children = self._described(expression, level, _instances(expression, level), least / step, True)
        return self._describer.element(nodes, children, label)

    def _described(
        self, parts: Expression, level: Level, instances: list[list[Node]], least: float, top: bool = False
    ) -> Expression:
        described: list[Part] = []
        for part in parts:
            size = len(letters([part]))
            own, instances = instances[:size], instances[size:]
            if not any(own):
                continue
            if isinstance(part, Set):
                whole = sum(self._volume(node) for nodes in own for node in nodes) >= least
                inner = self._described(part.parts, level, own, 0.0 if whole else least)
                described.append(Set(self._describer.set_id(), inner))
            elif not isinstance(part, Element):
                described.append(replace(part, parts=self._described(part.parts, level, own, least)))
            else:
                label = level.labels.get(part.tag)
                if part.tag in level.running:
                    element = self._describer.element(own[0], label=label, tag=TEXT)
                else:
                    element = self.grow(own[0], least, label)
                described.append(Option((element,)) if top and len(own[0]) < len(level.rows) else element)
        return tuple(described)


def _is_text(node: Node) -> bool:
    children = node.children
    if len(children) == 1 and children[0].tag == LINE:
        children = children[0].children
    return all(child.tag == TEXT for child in children)


def _gathered(expression: Expression, plain: frozenset[str]) -> Expression:
    """A record's pattern is matched wherever it occurs (DeLa 4.1), so a list that an advert cuts in two is one set."""
    owners: dict[str, Part] = {}
    for part in sorted(expression, key=lambda part: -len(letters([part]))):
        own = letters([part])
        if isinstance(part, Set) and not plain.issuperset(own) and owners.keys().isdisjoint(own):
            owners |= dict.fromkeys(own, part)
    return tuple(
        part
        for part in expression
        if any(owners.get(letter, part) is part for letter in letters([part])) or plain.issuperset(letters([part]))
    )


def _instances(expression: Expression, level: Level) -> list[list[Node]]:
    """The nodes that each of the expression's letters stands for."""
    places = letters(expression)
    choices: dict[str, list[tuple[int, float]]] = {}
    for number, letter in enumerate(places):
        choices.setdefault(letter, []).append((number, 1.0))
    automaton = Automaton(expression, [MISSING] * len(places))
    parses = {row: automaton.run(choices.get(letter, ()) for letter in row) for row in set(level.rows)}
    found: list[list[Node]] = [[] for _ in places]
    for row, nodes in zip(level.rows, level.nodes, strict=True):
        for move in parses[row]:
            found[move.slot].append(nodes[move.token])
    return found
