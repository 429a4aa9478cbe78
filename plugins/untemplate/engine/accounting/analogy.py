"""Reads a block that no template knows, by lining its texts up with those of the page's well-read records."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from untemplate.engine.accounting.entries import Entry
from untemplate.engine.accounting.evidence import Expectation
from untemplate.engine.accounting.lookalikes import expression
from untemplate.engine.accounting.places import has_text, holder_of, is_within, marks, narrowed, signature
from untemplate.model.records import Value, texts
from untemplate.model.tree import TEXT, Node
from untemplate.templates.rows import shaped
from untemplate.values.patterns import outline

MAX_LEAVES = 120
MAX_MODELS = 12  # each of another build
WEAK_PAIR = 0.25  # two leaves that are less alike stay unpaired
FULL_PAIR = 0.8  # alike in all but their markup and their words
EMPTY_LEAF = 0.4  # the weight of an image or an icon, beside a text
SAME_BUILD = 0.7
UNSURE = -0.3  # a text that is only roughly in place needs other evidence too

ValueAt = Callable[[Expectation, list[Node]], "str | None"]


class Leaf(NamedTuple):
    """A text, or an element with no content. `step` counts the levels up and then down from the leaf before."""

    node: Node
    step: tuple[int, int]
    form: str
    is_link: bool
    tag: str
    marks: frozenset[str]


def leaves_of(roots: Sequence[Node]) -> list[Leaf]:
    found: list[Leaf] = []
    before: list[Node] = []

    def visit(node: Node, way: list[Node]) -> None:
        way = [*way, node] if node.element is not None else way
        if node.children:
            for child in node.children:
                if len(found) <= MAX_LEAVES:
                    visit(child, way)
        elif node.tag != "br" and (node.tag != TEXT or node.text):
            shared = sum(one is other for one, other in zip(way, before, strict=False))
            near = frozenset(mark for each in way[1:][-2:] for mark in marks(each))
            is_link, tag = any(each.tag == "a" for each in way), way[-1].tag if way else ""
            found.append(Leaf(node, (len(before) - shared, len(way) - shared), outline(node.text), is_link, tag, near))
            before[:] = way

    for root in roots:
        visit(root, [])
    return found


def _alike(one: Leaf, other: Leaf) -> float:
    if (one.node.tag == TEXT) != (other.node.tag == TEXT):
        return 0.0
    score = 0.1 + 0.15 * (one.step[0] == other.step[0]) + 0.2 * (one.step[1] == other.step[1])
    score += 0.1 * (one.is_link == other.is_link) + 0.1 * (one.tag == other.tag)
    if one.marks and other.marks:
        score += 0.4 * len(one.marks & other.marks) / len(one.marks | other.marks)
    if one.node.tag != TEXT:
        return score + 0.2 * (one.tag == other.tag)
    ours, theirs = one.node.text, other.node.text
    if ours == theirs:
        return score + 0.5
    lengths = min(len(ours), len(theirs)) / max(len(ours), len(theirs))
    if "9" in one.form and one.form == other.form:
        return score + 0.35
    is_figure = [form.count("9") > form.count("a") for form in (one.form, other.form)]
    return score + (0.1 + 0.2 * lengths if is_figure[0] == is_figure[1] else -0.15)


def _weight(leaf: Leaf) -> float:
    return 1.0 if leaf.node.tag == TEXT else EMPTY_LEAF


def paired(ours: Sequence[Leaf], theirs: Sequence[Leaf]) -> tuple[dict[int, int], float]:
    """The best pairing that keeps both orders, and the share of all the leaves that it accounts for."""
    gains = [[(_alike(one, other) - WEAK_PAIR) * _weight(one) for other in theirs] for one in ours]
    best = [[0.0] * (len(theirs) + 1)]
    for row in gains:
        above, line = best[-1], [0.0]
        for at, gain in enumerate(row):
            line.append(max(line[-1], above[at + 1], above[at] + gain))
        best.append(line)
    pairs: dict[int, int] = {}
    at, to, covered = len(ours), len(theirs), 0.0
    while at and to:
        if best[at][to] == best[at - 1][to]:
            at -= 1
        elif best[at][to] == best[at][to - 1]:
            to -= 1
        else:
            at, to = at - 1, to - 1
            pairs[at] = to
            covered += 2 * _weight(ours[at]) * min(1.0, _alike(ours[at], theirs[to]) / FULL_PAIR)
    return pairs, covered / (sum(map(_weight, (*ours, *theirs))) or 1.0)


class Model:
    """A record that was read well."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.leaves = leaves_of(entry.nodes)

    def places_under(self, node: Node) -> list[int]:
        return [at for at, leaf in enumerate(self.leaves) if is_within(leaf.node, (node,))]


def models_among(entries: Sequence[Entry]) -> list[Model]:
    """Records of different builds, which between them have every column."""
    some = [
        *entries[:: 1 + len(entries) // (4 * MAX_MODELS)],
        *{frozenset(each.row): each for each in entries}.values(),
    ]
    builds = {(frozenset(each.entry.row), tuple(leaf.step for leaf in each.leaves)): each for each in map(Model, some)}
    firsts = {columns: model for (columns, _), model in builds.items()}
    return list(dict.fromkeys([*firsts.values(), *builds.values()]))[:MAX_MODELS]


@dataclass
class _Pairing:
    model: Model
    pairs: dict[int, int]
    likeness: float


class Analogy:
    """One block, beside the models."""

    def __init__(self, block: Node, models: Sequence[Model]) -> None:
        self.block, self._models = block, models
        self.leaves = leaves_of([block])

    @cached_property
    def _pairings(self) -> list[_Pairing]:
        found = (_Pairing(each, *paired(each.leaves, self.leaves)) for each in self._models)
        return sorted(found, key=lambda each: -each.likeness)

    @property
    def likeness(self) -> float:
        return self._pairings[0].likeness

    def entry(self, expectations: Mapping[str, Expectation], value_at: ValueAt) -> Entry:
        """Each column is read as in the likest model that has it, unless a liker one has another use for the text."""
        entry = Entry({}, [self.block], {}, copied={})
        claimed: set[int] = set()
        for pairing in self._pairings:
            for name, expected in expectations.items():
                if name not in entry.row and name in pairing.model.entry.row:
                    self._copy(entry, expected, pairing, claimed, value_at)
            claimed.update(to for at, to in pairing.pairs.items() if self._is_sure(pairing, at))
        return entry

    def _copy(self, entry: Entry, expected: Expectation, pairing: _Pairing, claimed: set[int], read: ValueAt) -> None:
        column, model = expected.column, pairing.model
        origins, values = model.entry.origins.get(column.id, []), texts(model.entry.row[column.id])
        if not origins or not is_within(origins[0], model.entry.nodes):
            return
        is_items = not expected.is_plain and expected.source.separator is None
        narrow = narrowed(origins, values[0]) if expected.spot.shown and expected.is_plain else None
        for own in [origins[:1]] if is_items else [origins, *([[narrow]] if narrow else [])]:
            if is_items or _value(expected, read(expected, own)) == model.entry.row[column.id]:
                break
        else:
            return
        places = [at for node in own for at in model.places_under(node) if at in pairing.pairs]
        if not places or pairing.pairs[places[0]] in claimed:
            return
        nodes = list(dict.fromkeys(found for node in own if (found := self._counterpart(node, pairing))))
        is_sure = self._is_sure(pairing, places[0])
        if is_items:
            nodes = self._with_its_likes(nodes[0], len(origins) > 1 or column.many)
            raw = [read(expected, [node]) for node in nodes]
            value = shaped(list(raw), expected.source, column.many, column.group is not None)
        else:
            value = _value(expected, read(expected, nodes))
        fits = not expected.spot.formats or expression(expected.spot.formats).search(" ".join(n.text for n in nodes))
        if value and (is_sure or fits or not expected.spot.shown) and entry.copied is not None:
            entry.row[column.id], entry.origins[column.id] = value, nodes
            entry.copied[column.id] = 1.0 if is_sure else 0.0 if expected.spot.formats else UNSURE

    def _is_sure(self, pairing: _Pairing, at: int) -> bool:
        ours, theirs = pairing.model.leaves[at], self.leaves[pairing.pairs[at]]
        is_in_step = ours.step == theirs.step or not ours.marks.isdisjoint(theirs.marks)
        return pairing.likeness >= SAME_BUILD and (is_in_step or _alike(ours, theirs) >= FULL_PAIR - 0.1)

    def _counterpart(self, node: Node, pairing: _Pairing) -> Node | None:
        """The block's node that holds what this one does, and no text that is another's."""
        model, inside = pairing.model, pairing.model.places_under(node)
        found = [self.leaves[pairing.pairs[at]].node for at in inside if at in pairing.pairs]
        if not found:
            return None
        foreign = [self.leaves[to].node for at, to in pairing.pairs.items() if at not in inside]
        first = model.leaves[next(at for at in inside if at in pairing.pairs)].node
        levels, top = _levels(first, node), found[0]
        while top is not self.block and (parent := top.parent) is not None:
            if any(each.tag == TEXT and is_within(each, (parent,)) for each in foreign):
                break
            is_high_enough = _levels(found[0], top) >= levels and (top.tag == "#line") >= (node.tag == "#line")
            if node.tag == TEXT or (is_high_enough and all(is_within(each, (top,)) for each in found)):
                break
            top = parent
        if node.tag == "a" and top.tag != "a":
            return next((each for each in (*found[0].ancestors(), *top.walk()) if each.tag == "a"), top)
        return top

    def _with_its_likes(self, node: Node, several: bool) -> list[Node]:
        """The items of a list inside the record: the nodes that have this one's way down from the block."""

        def way(each: Node) -> list[str]:
            above = [each]
            while above[-1] is not self.block and (holder := holder_of(above[-1])):
                above.append(holder)
            return [each.tag, *map(signature, above)]

        wanted = way(node)
        alike = (each for each in self.block.walk() if each.tag == node.tag and way(each) == wanted)
        return [each for each in alike if has_text(each) == has_text(node)] if several else [node]


def _levels(leaf: Node, top: Node) -> int:
    """How many elements there are from a leaf up to a node that holds it."""
    count, node = 0, leaf
    while node is not top and node.parent is not None:
        node = node.parent
        count += node.element is not None
    return count


def _value(expected: Expectation, raw: str | None) -> Value:
    return shaped(raw, expected.whole_source, expected.column.many, expected.column.group is not None)
