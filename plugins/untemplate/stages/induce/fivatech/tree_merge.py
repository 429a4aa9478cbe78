"""Tree merging: from peer nodes to one element of the pattern tree, with its sets, optional nodes and choices."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from untemplate.learning.dom.anchors import Anchor, find_anchors
from untemplate.learning.dom.elements import Describer
from untemplate.learning.dom.inline_text import running_text
from untemplate.learning.dom.side_parts import SideParts
from untemplate.learning.field_positions import LABEL_REACH
from untemplate.learning.sample import Sample
from untemplate.model.induction import Induction
from untemplate.model.template import Choice, Element, Option, Part
from untemplate.model.tree import INLINE, LINE, TEXT, Node
from untemplate.page.drawn import are_written_alike
from untemplate.stages.induce.fivatech.matrix import Column, align_rows
from untemplate.stages.induce.fivatech.peers import Peers
from untemplate.stages.induce.fivatech.repeats import fold_repeats
from untemplate.stages.induce.fivatech.sets import RICH
from untemplate.stages.induce.fivatech.split_lists import Site, kinds, substituted
from untemplate.stages.induce.fivatech.units import Row, Unit, nodes_of
from untemplate.templates.dom.cues import NO_MARKUP, markup
from untemplate.templates.dom.labels import first_texts
from untemplate.values.patterns import squeezed

_LIST_ITEMS = frozenset({"li", "p", "a", "dd", "span"})
MAX_VALUE = 80  # characters; a longer paragraph is prose, whatever its class
POOLED = 5  # times as many items as instances, since they are of several places
MAX_INSTANCES = 60  # of one place; beyond these only nodes of a new shape are looked at
MINOR_LIST, MINOR_INSTANCES = 0.1, 16  # its share of the sample's data
COPIES = 3  # of a subtree that is the same wherever it stands
LARGE_SAMPLE, FEW_INSTANCES = 50_000, 24  # nodes; a larger sample has so many places that each gets fewer


def merge_pages(task: Induction) -> Element:
    listed = {squeezed(each[0]) for field in task.fields if field.many for each in field.examples if len(each) == 1}
    merger = _Merger(task, listed)
    return merger.gathered(merger.merge([page.root for page in task.pages], _Scope(merger.most)))


class _Scope(NamedTuple):
    """What a place has from those around it."""

    most: int  # instances to look at
    is_in_item: bool = False
    label_reach: int = 0  # the levels for which a label above still speaks


class _Merger:
    def __init__(self, task: Induction, listed: set[str]) -> None:
        self._sample, self._pages, self._is_guided = Sample.of(task), len(task.pages), task.guided
        self.most = FEW_INSTANCES if self._sample.size > LARGE_SAMPLE else MAX_INSTANCES
        self._listed = listed
        self._side_parts = SideParts(task)
        self._peers = Peers()
        self._describer = Describer(task)
        self._sites: list[Site] = []

    def gathered(self, root: Element) -> Element:
        """The tree with one set, merged from all their items, in each place that holds the same kind of record."""
        new: dict[int, Part] = {}
        for group in kinds(self._sites, self._peers, self._sample):
            items = [item for site in group for item in site.items]
            scope = self._in_set([node for item in items for node in item], len(items), _Scope(self.most))
            rows = self._rows(items[:: 1 + len(items) // (POOLED * scope.most)])
            pooled = self._describer.set_of(self._parts(rows, scope), items)
            new |= {id(site.part): pooled for site in group}
        return replace(root, children=substituted(root.children, new)) if new else root

    def merge(self, nodes: Sequence[Node], scope: _Scope, anchor: Anchor | None = None) -> Element:
        if self._side_parts.holds(nodes, scope.is_in_item):
            return self._describer.element(nodes, label=anchor, data=False)
        nodes = self._some(nodes, scope.most)
        scope = scope._replace(label_reach=LABEL_REACH if anchor else scope.label_reach - 1)
        has_markup = nodes[0].tag != LINE and nodes[0].element is not None
        are_copies = len(nodes) > 1 and has_markup and are_written_alike(nodes)
        if are_copies and not scope.is_in_item and scope.label_reach <= 0 and self._side_parts.holds_fixed(nodes):
            return self._describer.element(nodes, data=False)
        if all(map(_is_plain_text, nodes)):
            return self._describer.element(nodes, (), anchor)
        inside = nodes[:COPIES] if are_copies else nodes
        rows = self._rows([node.children for node in inside], nodes[0].tag)
        plain = all(unit.tag == TEXT for row in rows for unit in row)
        children = () if plain else self._parts(rows, scope)
        only = children[0] if len(children) == 1 else None
        if isinstance(only, Element) and only.tag == LINE and not only.children and not only.fields:
            children = ()
        return self._describer.element(nodes, children, anchor)

    def _in_set(self, nodes: Sequence[Node], items: int, outer: _Scope) -> _Scope:
        """A list with little of the data is not the records, and needs fewer of its items looked at."""
        if outer.is_in_item or items <= 2 * self._pages:
            return outer
        is_minor = not self._is_guided and self._sample.share(nodes) < MINOR_LIST
        return outer._replace(most=MINOR_INSTANCES if is_minor else outer.most, is_in_item=True)

    def _some(self, nodes: Sequence[Node], most: int) -> Sequence[Node]:
        step = 1 + len(nodes) // most
        if step == 1:
            return nodes
        firsts = {self._peers.shape(node): node for node in reversed(nodes)}
        novel = set(list(firsts.values())[:most])
        return [node for at, node in enumerate(nodes) if at % step == 0 or node in novel]

    def _rows(self, children: list[list[Node]], parent_tag: str = "") -> list[Row]:
        running: set[Node] = set()
        if parent_tag == LINE or (parent_tag in INLINE and not any(n.tag == LINE for row in children for n in row)):
            running = running_text(children)
            if len(running) == sum(map(len, children)):
                return []
            children = [[n for n in row if n not in running or n.previous not in running] for row in children]
        classes = self._peers.classes([node for row in children for node in row])
        anchors = find_anchors(children, classes)
        apart = {node for row in children for node in _beside_prose(row)}
        in_columns = parent_tag == "tr" and not _is_grid(children, classes)

        def symbol(node: Node) -> Hashable:
            if node in anchors:
                return (node.tag, anchors[node], classes[node] if anchors[node][0] == "before" else None)
            if node in running:
                return TEXT
            if node in apart:
                return (node.tag, markup(node))
            return (node.tag, node.column) if in_columns else classes[node]

        return [
            [Unit(symbol(node), node, TEXT if node in running else node.tag, anchors.get(node)) for node in row]
            for row in children
        ]

    def _parts(self, rows: list[Row], scope: _Scope, settled: frozenset[Hashable] = frozenset()) -> tuple[Part, ...]:
        rows = fold_repeats(rows, settled)
        for symbol in sorted(self._lone_items(rows, settled), key=repr):
            if all(sum(unit.symbol == symbol for unit in row) < 2 for row in rows):
                rows = [
                    [Unit(("set", symbol), u.node, u.tag, None, [[u]]) if u.symbol == symbol else u for u in row]
                    for row in rows
                ]
        columns = align_rows(rows)
        # Neighbours with the same occurrence vector come and go together.
        groups = [
            (present, tuple(self._part(column, scope, settled) for column in same))
            for present, same in groupby(columns, key=lambda column: frozenset(column.units))
        ]
        parts: list[Part] = []
        taken: frozenset[int] = frozenset()
        options: list[Part] = []
        for present, together in groups:
            if len(present) == len(rows):
                parts += [*options, *together]
                taken, options = frozenset(), []
                continue
            if not taken.isdisjoint(present):
                parts += options
                taken, options = frozenset(), []
            taken, options = taken | present, [*options, Option(together)]
            if len(taken) == len(rows):
                parts.append(Choice(tuple(options)))
                taken, options = frozenset(), []
        return (*parts, *options)

    def _lone_items(self, rows: Sequence[Row], settled: frozenset[Hashable]) -> set[Hashable]:
        """A node that is all of a list's example is a set's item, though the sample never shows a second."""
        units = [unit for row in rows for unit in row if self._listed and unit.tag in _LIST_ITEMS and not unit.items]
        return {unit.symbol for unit in units if squeezed(unit.node.text) in self._listed} - settled

    def _part(self, column: Column, scope: _Scope, settled: frozenset[Hashable]) -> Part:
        units = [unit for _, unit in sorted(column.units.items())]
        first = column.first
        nodes = [unit.node for unit in units]
        if first.items:
            assert isinstance(first.symbol, tuple)
            items = [item for unit in units for item in unit.items]
            spans = [nodes_of(item) for item in items]
            scope = self._in_set([node for span in spans for node in span], len(items), scope)
            part: Part = self._describer.set_of(self._parts(items, scope, settled | {first.symbol[1]}), spans)
            site = Site(part, spans)
        elif first.tag == TEXT:
            return self._describer.element(nodes, label=first.anchor, tag=TEXT)
        else:
            part = self.merge(nodes, scope, first.anchor)
            site = Site(part, [[node] for node in nodes])
        parent = first.node.parent
        if parent is not None and parent.tag not in (LINE, "tr") and (first.items or first.anchor is None):
            self._sites.append(site)
        return part


def _is_plain_text(node: Node) -> bool:
    children = node.children
    if len(children) == 1 and children[0].tag == LINE and len(children[0].children) == 1:
        children = children[0].children
    return not children or (len(children) == 1 and children[0].tag == TEXT)


def _is_grid(rows: Sequence[Sequence[Node]], classes: dict[Node, int]) -> bool:
    """Whether the cells of these table rows are records side by side, and not the fields of one."""
    cells = [cell for row in rows for cell in row if cell.text]
    if len(cells) < 2 * len(rows) or len({classes[cell] for cell in cells}) > 1:
        return False
    return min(fmean(len(first_texts(row[at], RICH)) for row in rows if len(row) > at) for at in (0, 1)) > RICH - 1


def _beside_prose(row: Sequence[Node]) -> list[Node]:
    """Short paragraphs with a class of their own, such as a byline or a price, before or after many plain ones."""
    paragraphs = [node for node in row if node.tag == "p"]
    plain = [at for at, node in enumerate(paragraphs) if markup(node) is NO_MARKUP]
    if len(plain) < 3:
        return []
    counts = Counter(map(markup, paragraphs))
    outer = paragraphs[: plain[0]] + paragraphs[plain[-1] + 1 :]
    return [node for node in outer if counts[markup(node)] == 1 and len(node.text) <= MAX_VALUE]
