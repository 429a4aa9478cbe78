"""The fast path for pages that are one record: each column's value is found by the trail that an earlier page left.

A trail is an XPath to the smallest element around a value, with guards: the element's skeleton, the words before it,
its like siblings, the numbers near it that could be rivals, and the value's own format. It is laid only where the full
path took a value with nothing to weigh. A column whose guards were not all seen before takes the full path.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from untemplate.engine.accounting.cells import CellCheck
from untemplate.engine.accounting.entries import Entry
from untemplate.engine.accounting.evidence import Expectation
from untemplate.engine.accounting.lookalikes import may_be_in
from untemplate.engine.accounting.places import NEIGHBOURS, is_short_text, is_within, vicinity
from untemplate.engine.accounting.scopes import stand_in
from untemplate.engine.accounting.text_kinds import TextKinds, kind_of_cell, may_be_number
from untemplate.model.flat_tree import Element, Skeleton, XPath, elements_under, flattened, is_larger, string_before
from untemplate.model.loose_nodes import node_below
from untemplate.model.page import Page
from untemplate.model.records import Record, Value, texts
from untemplate.model.tree import Node
from untemplate.model.verdict import Reading
from untemplate.model.wrapper import Layout, Template
from untemplate.templates.dom.element_paths import path_to
from untemplate.templates.dom.labels import LABEL_TAGS, LabelWords, column_label
from untemplate.templates.dom.skeletons import Place, Places, is_own, mark_of
from untemplate.templates.kinds import kind_of
from untemplate.templates.rows import shaped

MAX_ELEMENTS = 80
MAX_TRAILS = 12  # of one column
MAX_SIGHTS = 500
MAX_COLUMNS = 12  # of more, some are new or absent on nearly every page
PATIENCE = 24  # where pages take the full path so much more often than not, all do


class Cell(NamedTuple):
    value: Value  # the field's
    nodes: list[Node]


@dataclass
class Sight:
    """Where the value is, when the guards find what they once found."""

    places: list[Place]
    is_list: bool  # each node has a value of its own
    kinds: set[object] = field(default_factory=set)  # of the cell


@dataclass
class Trail:
    path: XPath
    depth: int
    reach: int  # the levels on which a number's neighbours count
    sights: dict[object, Sight] = field(default_factory=dict)
    passed: set[object] = field(default_factory=set)  # the numbers near it that have been no rivals

    def end(self, page: Page) -> Element | None:
        """None unless it leads to just one element."""
        found = page.root.element and self.path(page.root.element)
        return found[0] if isinstance(found, list) and len(found) == 1 and isinstance(found[0], Element) else None


class ColumnTrails:
    def __init__(self, expected: Expectation, template: Template, words: LabelWords) -> None:
        self.expected, self._template, self._words = expected, template, words
        self._kind, self._kinds = kind_of(template), TextKinds([expected.spot])
        self._trails: dict[tuple[str, int], Trail] = {}

    def follow(self, page: Page) -> Cell | None:
        for trail in tuple(self._trails.values()):
            if (top := trail.end(page)) is not None and not is_larger(top, MAX_ELEMENTS):
                skeleton = flattened(top, mark_of)
                sight = trail.sights.get(self._guards(top, skeleton))
                if sight and (not trail.reach or self._rivals(top, trail.reach) <= trail.passed):
                    at = Places(node_below(page.root, top, trail.depth), skeleton)
                    cell = self._cell([at.node_at(place) for place in sight.places], sight.is_list, page)
                    if cell.value and self._kind_of(cell) in sight.kinds:
                        return cell
        return None

    def lay(self, entry: Entry, cell: Cell, page: Page) -> None:
        stand, is_list = stand_in(entry, self.expected), isinstance(cell.value, list)
        if stand is None or texts(self._cell(cell.nodes, is_list, page).value) != texts(cell.value):
            return
        top = stand.chain[-1]
        if any(column_label(each) for _, each in zip(range(3), (top, *top.ancestors()), strict=False)):
            return  # its heading is out of sight
        while top.parent is not None and not (is_own(top) and all(is_within(each, [top]) for each in cell.nodes)):
            top = top.parent
        element = top.element
        if element is None or is_larger(element, MAX_ELEMENTS) or not (path := path_to(element, self._words)):
            return
        if not CellCheck(self.expected, page, None).is_routine(entry):
            return
        reach = self._reach(element, list(vicinity(stand.chain[-1], entry.nodes)))
        trail = self._trails.get((path, reach)) or Trail(XPath(path), top.depth, reach)
        if trail.end(page) is element and len(trail.sights) < MAX_SIGHTS:
            skeleton = flattened(element, mark_of)
            sight = Sight([*map(Places(top, skeleton).place_of, cell.nodes)], is_list)
            known = trail.sights.setdefault(self._guards(element, skeleton), sight)
            if known.places == sight.places:
                known.kinds.add(self._kind_of(cell))
                trail.passed |= self._rivals(element, reach) if len(trail.passed) < MAX_SIGHTS else set()
            if len(self._trails) < MAX_TRAILS:
                self._trails[path, reach] = trail

    def _reach(self, top: Element, near: Sequence[Node]) -> int:
        if not (self.expected.spot.formats and self.expected.spot.shown):
            return 0
        highest = next(
            each.element for each in min(near, key=lambda each: each.depth).ancestors() if each.element is not None
        )
        above = list(top.ancestors)
        return max(1, above.index(highest) + 1) if highest in above else 1

    def _guards(self, top: Element, skeleton: Skeleton) -> object:
        kinds, mark = self._kinds, mark_of(top)
        before, after = _siblings(top)
        is_label = bool(before) and before[-1].tag in LABEL_TAGS
        has_twin = any(each.tag == top.tag and mark_of(each) == mark for each in (*before, *after))
        is_followed = top.tag == "dd" and bool(after) and after[0].tag == "dd"  # by a second value of its term
        siblings = has_twin, is_followed, is_label, len(before) + len(after) if self.expected.spot.items else 0
        words = string_before(top).strip()
        labels = map(self._words.key, (words, *skeleton.texts))
        return mark, kinds.of_skeleton(top, skeleton), siblings, kinds.of_text(words, is_label), *labels

    def _rivals(self, top: Element, reach: int) -> set[object]:
        """What may hold a number in the column's format, each with its count among its like."""
        found: list[object] = []
        kinds, formats = self._kinds, self.expected.spot.formats
        for level, parent in zip(range(reach), top.ancestors, strict=False):
            own = (each.text.strip() for each in parent.children if not isinstance(each, Element))
            found += [(level, kind) for text in own if text and may_be_number(kind := kinds.of_text(text, False))]
            for each in chain(*_siblings(top)):
                if not is_larger(each, MAX_ELEMENTS) and may_be_in(each, formats) and is_short_text(each.text):
                    skeleton = flattened(each, mark_of)
                    if any(may_be_number(kinds.of_text(text, False)) for text in skeleton.texts):
                        found.append((level, mark_of(each), kinds.of_skeleton(each, skeleton)))
            top = parent if isinstance(parent, Element) else top
        return {(rival, number) for rival, count in Counter(found).items() for number in range(count)}

    def _cell(self, nodes: list[Node], is_list: bool, page: Page) -> Cell:
        read, template, name = self._kind.value_at, self._template, self.expected.source.field
        return Cell(
            [read(template, name, [it], page) for it in nodes] if is_list else read(template, name, nodes, page), nodes
        )

    def _kind_of(self, cell: Cell) -> object:
        expected = self.expected
        value = shaped(cell.value, expected.source, expected.column.many)
        return bool(value), kind_of_cell(cell.nodes[0], value, expected.spot)


def _siblings(element: Element) -> tuple[list[Element], list[Element]]:
    """The near ones before it and after it. A line may have several, so they are more than its neighbours."""
    siblings = elements_under(element.parent) if isinstance(element.parent, Element) else [element]
    at = siblings.index(element)
    return siblings[max(0, at - 2 * NEIGHBOURS) : at], siblings[at + 1 : at + 2 * NEIGHBOURS + 1]


class Trails:
    """Those of one layout."""

    def __init__(self, layout: Layout, expectations: Mapping[str, Expectation]) -> None:
        self._layout = layout
        self.templates = {at for at, each in enumerate(layout.templates) if kind_of(each).by_markup}
        words = {at: kind_of(layout.templates[at]).label_words(layout.templates[at]) for at in self.templates}
        self._needed = {name for name, source in layout.sources.items() if source.template in self.templates}
        self._columns = {
            name: ColumnTrails(each, layout.templates[each.source.template], words[each.source.template])
            for name, each in expectations.items()
            if name in self._needed and each.column.group is None
        }
        has_icons = any(each.has_icons for each in words.values())
        self._credit = PATIENCE if len(self._needed) == len(self._columns) and not has_icons else -1

    def follow(self, page: Page) -> dict[str, Cell]:
        """By column id."""
        found = ((name, each.follow(page)) for name, each in self._columns.items() if self._credit >= 0)
        return {name: cell for name, cell in found if cell}

    def records(self, cells: Mapping[str, Cell], page: Page) -> dict[int, list[Record]]:
        """By the template's place. There are none unless every column was found."""
        if cells.keys() != self._needed:
            return {}
        records = {at: Record({}, [page.root]) for at in self.templates}
        for name, cell in cells.items():
            source = self._layout.sources[name]
            records[source.template].values[source.field] = cell.value
            records[source.template].origins[source.field] = cell.nodes
        return {at: [record] for at, record in records.items()}

    def learn(self, reading: Reading, entry: Entry) -> None:
        """From a page that passed."""
        if self._credit < 0:
            return
        self._credit += 1 if entry.routine == self._needed else -1
        for name in (self._needed & entry.row.keys()).difference(entry.routine, entry.settled, entry.doubts):
            source = self._layout.sources[name]
            record = reading.records[source.template][0]
            if nodes := record.origins.get(source.field):
                self._columns[name].lay(entry, Cell(record.values[source.field], nodes), reading.page)
