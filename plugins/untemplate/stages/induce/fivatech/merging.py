"""Tree merging: from peer nodes to one element of the pattern tree, with its sets, optional nodes and choices."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import groupby
from statistics import fmean

from untemplate.dom.describing import Describer
from untemplate.dom.labels import first_texts
from untemplate.model.induction import Induction
from untemplate.model.template import Choice, Element, Option, Part, Set
from untemplate.model.tree import INLINE, LINE, TEXT, Node
from untemplate.stages.induce.fivatech.anchors import Anchor, find_anchors
from untemplate.stages.induce.fivatech.matrix import Column, align_rows
from untemplate.stages.induce.fivatech.peers import Peers
from untemplate.stages.induce.fivatech.repeats import RICH, fold_repeats
from untemplate.stages.induce.fivatech.running import running_text
from untemplate.stages.induce.fivatech.units import Row, Unit

MAX_INSTANCES = 150  # of one place; beyond these only nodes of a new shape are looked at


def merge_pages(task: Induction) -> Element:
    holes = frozenset() if task.guided else frozenset().union(*(region.holes for region in task.regions))
    return _Merger(holes, task.guided).merge([page.root for page in task.pages])


class _Merger:
    def __init__(self, holes: frozenset[Node], every_attribute: bool) -> None:
        self._holes = holes
        self._peers = Peers()
        self._describer = Describer(every_attribute)

    def merge(self, nodes: Sequence[Node], anchor: Anchor | None = None) -> Element:
        if sum(node in self._holes for node in nodes) > 0.9 * len(nodes):
            return self._describer.element(nodes, label=anchor, data=False)
        nodes = self._some(nodes)
        rows = self._rows(nodes)
        plain = all(unit.tag == TEXT for row in rows for unit in row)
        children = () if plain else self._parts(rows)
        only = children[0] if len(children) == 1 else None
        if isinstance(only, Element) and only.tag == LINE and not only.children and not only.fields:
            children = ()
        return self._describer.element(nodes, children, anchor)

    def _some(self, nodes: Sequence[Node]) -> Sequence[Node]:
        step = 1 + len(nodes) // MAX_INSTANCES
        if step == 1:
            return nodes
        firsts = {self._peers.shape(node): node for node in reversed(nodes)}
        novel = set(list(firsts.values())[:MAX_INSTANCES])
        return [node for at, node in enumerate(nodes) if at % step == 0 or node in novel]

    def _rows(self, parents: Sequence[Node]) -> list[Row]:
        children = [parent.children for parent in parents]
        running: set[Node] = set()
        if parents[0].tag == LINE or parents[0].tag in INLINE:
            running = running_text(children)
            if len(running) == sum(map(len, children)):
                return []
            children = [[n for n in row if n not in running or n.previous not in running] for row in children]
        classes = self._peers.classes([node for row in children for node in row])
        anchors = find_anchors(children, classes)
        in_columns = parents[0].tag == "tr" and not _is_grid(children, classes)

        def symbol(node: Node) -> Hashable:
            if node in anchors:
                return (node.tag, anchors[node])
            if node in running:
                return TEXT
            return (node.tag, node.column) if in_columns else classes[node]

        return [
            [Unit(symbol(node), node, TEXT if node in running else node.tag, anchors.get(node)) for node in row]
            for row in children
        ]

    def _parts(self, rows: list[Row], settled: frozenset[Hashable] = frozenset()) -> tuple[Part, ...]:
        columns = align_rows(fold_repeats(rows, settled))
        # Neighbours with the same occurrence vector come and go together.
        groups = [
            (present, tuple(self._part(column, settled) for column in same))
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

    def _part(self, column: Column, settled: frozenset[Hashable]) -> Part:
        units = [unit for _, unit in sorted(column.units.items())]
        first = column.first
        if first.items:
            assert isinstance(first.symbol, tuple)
            items = [item for unit in units for item in unit.items]
            return Set(self._describer.set_id(), self._parts(items, settled | {first.symbol[1]}))
        nodes = [unit.node for unit in units]
        if first.tag == TEXT:
            return self._describer.element(nodes, label=first.anchor, tag=TEXT)
        return self.merge(nodes, first.anchor)


def _is_grid(rows: Sequence[Sequence[Node]], classes: dict[Node, int]) -> bool:
    """Whether the cells of these table rows are records side by side, and not the fields of one."""
    cells = [cell for row in rows for cell in row if cell.text]
    if len(cells) < 2 * len(rows) or len({classes[cell] for cell in cells}) > 1:
        return False
    return min(fmean(len(first_texts(row[at], RICH)) for row in rows if len(row) > at) for at in (0, 1)) > RICH - 1
