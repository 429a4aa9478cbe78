"""Finds the blocks that look like a list's records and were not read, and reads those that can be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from untemplate.engine.accounting import surroundings
from untemplate.engine.accounting.analogy import SAME_BUILD, Analogy, Model, models_among
from untemplate.engine.accounting.entries import Entry, entries_of
from untemplate.engine.accounting.evidence import Expectation
from untemplate.engine.accounting.lookalikes import expression, lookalikes
from untemplate.engine.accounting.places import Stand, elements_in, has_text, is_within, marks, short_signature
from untemplate.engine.accounting.scopes import stand_in
from untemplate.model.baseline import ListBaseline
from untemplate.model.records import Record, texts
from untemplate.model.template import Field
from untemplate.model.tree import TEXT, Node
from untemplate.model.verdict import Reading
from untemplate.page.field_values import value_of
from untemplate.templates.kinds import kind_of
from untemplate.templates.rows import bind
from untemplate.values.profiles import measure, resemblance

OFTEN_FILLED = 0.7
LIKE_IN_LIST = 0.45  # the share of a block's and a record's leaves that pair up
LIKE_BESIDE_LIST = 0.8
PLAIN_LIKENESS = 0.75  # needed where the records have no number by which to know one
RICH_RECORD = 4  # leaves; a smaller block is built like a record by chance
MOST_COLUMNS = 0.6
NEARLY_ALL_COLUMNS = 0.8  # needed of a block that is built in another way
SIZES = (0.34, 2.5)  # of a block's leaves to a record's
LEAST_RESEMBLANCE = -2.5
MAX_DEPTH = 7
MAX_TRIED = 400  # blocks outside the list, on one page

Stands = Mapping[str, "Stand | None"]


@dataclass
class Leftover:
    root: Node
    is_among: bool  # it stands in the list, and not beside it
    entry: Entry | None = None  # None if it can't be read
    is_whole: bool = False  # it has all the columns that tell a record

    @property
    def form(self) -> str:
        return surroundings.form_of(self.root)


def is_familiar(entry: Entry, stands: Stands, expectations: Mapping[str, Expectation]) -> bool:
    """Whether at least half of its own cells stand as the sample's did."""
    known = total = len(entry.routine & entry.origins.keys())
    for name, stand in stands.items():
        spot = expectations[name].spot
        if stand is not None and stand.place in spot.places:
            known, total = known + 1, total + 1
        elif stand is not None and is_within(stand.node, entry.nodes):
            known += any(mark in spot.marks for node in stand.chain for mark in marks(node))
            total += 1
    return 2 * known >= total


class Search:
    """On one page, with its well-read records as the models."""

    def __init__(self, reading: Reading, good: Sequence[Entry], expectations: Mapping[str, Expectation]) -> None:
        self._reading, self._good, self._expectations = reading, good, expectations
        self._kind = kind_of(reading.layout.templates[0])
        self._tried = 0

    @cached_property
    def _models(self) -> list[Model]:
        return models_among(self._good)

    @cached_property
    def _usual(self) -> list[Expectation]:
        """The columns that tell a record: most have them, and they are each record's own."""

        def is_own(name: str) -> bool:
            some = self._good[:: 1 + len(self._good) // 20]
            own = (any(is_within(node, each.nodes) for node in each.origins.get(name, ())[:1]) for each in some)
            return sum(own) >= OFTEN_FILLED * len(some)

        return [each for name, each in self._expectations.items() if is_own(name)]

    @cached_property
    def _numbers(self) -> list[Expectation]:
        return [each for each in self._usual if each.spot.formats and each.spot.shown]

    def leftovers(self, roots: Sequence[Node], baseline: ListBaseline) -> list[Leftover]:
        """`roots` are the nodes of all that was read."""
        page = self._reading.page
        around = [(block, among, surroundings.outline_of(block)) for block, among in surroundings.blocks_around(roots)]
        counts = Counter(outline for _, _, outline in around)
        new = [(block, among) for block, among, outline in around if counts[outline] > baseline.around.get(outline, 0)]
        alike = surroundings.nodes_matching(page, baseline.selector, roots) if baseline.selector else []
        if not (new or alike) or not self._usual:
            return []
        dismissed = set(self._kind.dismissed(self._reading.layout.templates[0], page))
        among = {block for block, is_among, _ in around if is_among}
        found: list[Leftover] = []
        for node in alike if len(self._good[0].nodes) == 1 else ():
            if not is_within(node, dismissed) and not is_within(node, [each.root for each in found[-1:]]):
                found += self._in_same_markup(node, is_within(node, among))
        covered = dismissed | {each.root for each in found}
        holding = {above for each in found for above in each.root.ancestors()}
        for block, is_among in new:
            found += self._within(block, is_among, covered, holding, MAX_DEPTH)
        for each in found:
            each.is_whole = each.entry is not None and all(self._fits(each.entry, usual) for usual in self._usual)
        return found

    def _in_same_markup(self, node: Node, is_among: bool) -> Iterator[Leftover]:
        if entries := self._by_template([node]):
            yield Leftover(node, is_among, entries[0])
        elif leftover := self.like_a_record(node, is_among):
            yield leftover
        elif is_among and not (node.hidden or surroundings.is_advert(node)):
            analogy = self._analogy(node)
            # Where records have two or three values, one that lacks some has little left.
            is_rest = len(self._usual) < RICH_RECORD
            is_rest &= any(lookalikes([node], it.spot.formats) for it in self._numbers)
            if (len(analogy.leaves) > 1 or is_rest) and not self._is_heading_row(analogy):
                yield Leftover(node, is_among)

    def _within(self, block: Node, among: bool, covered: set[Node], holding: set[Node], depth: int) -> list[Leftover]:
        if block in covered or block.element is None or not depth or (self._tried > MAX_TRIED and not among):
            return []
        children = [each for each in elements_in(block) if each.element is not None and has_text(each)]
        if len(self._good[0].nodes) > 1 and (entries := self._by_template(block.children)):
            return [Leftover(each.nodes[0], among, each) for each in entries]
        if block.hidden:  # a "more" section has several records, and a script's blank has one
            inner = [each for child in children for each in self._within(child, among, covered, holding, depth - 1)]
            return inner if len(inner) > 1 else []
        own = None if block in holding else self.like_a_record(block, among)
        is_wrapper = own is not None and len(children) == 1 and not self._is_like_root(block)
        if own is not None and not is_wrapper and self._analogy(block).likeness >= LIKE_BESIDE_LIST:
            return [own]
        inner = [each for child in children for each in self._within(child, among, covered, holding, depth - 1)]
        if own is None or len(inner) > 1:
            return inner
        is_better = inner and self._analogy(inner[0].root).likeness > self._analogy(block).likeness
        return inner if inner and (is_better or self._is_like_root(inner[0].root)) else [own]

    def _is_like_root(self, node: Node) -> bool:
        return short_signature(node) == short_signature(self._good[0].nodes[0])

    def _analogy(self, block: Node) -> Analogy:
        notes = block.memo = block.memo or {}
        if self not in notes:
            notes[self] = Analogy(block, self._models)
        found: Analogy = notes[self]
        return found

    def like_a_record(self, block: Node, is_among: bool) -> Leftover | None:
        analogy, sizes = self._analogy(block), [len(each.leaves) for each in self._models]
        if not SIZES[0] * min(sizes) <= len(analogy.leaves) <= SIZES[1] * max(sizes):
            return None
        if block.hidden or self._is_heading_row(analogy) or (not is_among and surroundings.in_frame(block)):
            return None
        numbers = self._numbers
        shown = sum(bool(lookalikes([block], each.spot.formats)) for each in numbers)
        is_rich = min(sizes) >= RICH_RECORD
        if not (shown or is_rich or is_among) or (numbers and not shown and not is_among):
            return None
        self._tried += 1
        if self._is_like_root(block) and (entries := self._by_template([block])):
            return Leftover(block, is_among, entries[0])
        least = LIKE_BESIDE_LIST if not is_among else LIKE_IN_LIST if shown else PLAIN_LIKENESS
        has_the_values = is_among and bool(numbers) and shown == len(numbers) and len(analogy.leaves) > shown
        if analogy.likeness < least and not has_the_values:
            return None
        is_unlike = analogy.likeness < SAME_BUILD
        if is_unlike and surroundings.is_advert(block):
            return None
        entry = analogy.entry(self._expectations, self._value_at)
        fitting = sum(self._fits(entry, each) for each in self._usual)
        if fitting < (NEARLY_ALL_COLUMNS if is_unlike else MOST_COLUMNS) * len(self._usual):
            is_alike = analogy.likeness >= PLAIN_LIKENESS and is_rich
            if is_among and is_alike and any(self._fits(entry, each) for each in self._usual):
                return Leftover(block, is_among, entry)
            is_whole = has_the_values and len(analogy.leaves) >= MOST_COLUMNS * min(sizes)
            return Leftover(block, is_among) if is_whole and not surroundings.is_advert(block) else None
        for joined in self._bound([Record({}, [block])], [block]):
            entry.row = joined.row | entry.row
            entry.origins = joined.origins | entry.origins
        return Leftover(block, is_among, entry)

    def _is_heading_row(self, analogy: Analogy) -> bool:
        cells = [each for each in analogy.leaves if each.node.tag == TEXT]
        labels = {label for each in self._expectations.values() for label in each.spot.labels}
        is_headings = analogy.block.tag == "tr" and all(cell.tag == "th" for cell in analogy.block.children)
        return is_headings or (len(cells) > 1 and all(each.node.text.casefold() in labels for each in cells))

    def _fits(self, entry: Entry, expected: Expectation) -> bool:
        found = texts(entry.row.get(expected.column.id))
        if not found or not expected.spot.shown:
            return bool(found)
        if expected.spot.formats:
            return any(expression(expected.spot.formats).search(n.text) for n in entry.origins[expected.column.id])
        return sum(resemblance(expected.column.profile, measure([found[0]])).values()) >= LEAST_RESEMBLANCE

    def _by_template(self, nodes: list[Node]) -> list[Entry]:
        """The records that the layout itself reads from these siblings, where they stand as the sample's did."""
        found = self._kind.read_among(self._reading.layout.templates[0], self._reading.page, nodes)
        return [
            each
            for each in (self._bound(found, nodes) if found else ())
            if sum(self._fits(each, usual) for usual in self._usual) >= len(self._usual) / 2
            and is_familiar(
                each, {name: stand_in(each, it) for name, it in self._expectations.items()}, self._expectations
            )
        ]

    def _bound(self, found: list[Record], nodes: list[Node]) -> list[Entry]:
        reading = self._reading
        further = [
            [*kind_of(template).read_among(template, reading.page, nodes), *(each for each in known if each.nodes)]
            if template.is_list
            else known
            for template, known in zip(reading.layout.templates[1:], reading.records[1:], strict=True)
        ]
        return entries_of(reading.layout, [found, *further], bind(reading.table, reading.layout, [found, *further]))

    def _value_at(self, expected: Expectation, nodes: list[Node]) -> str | None:
        template = self._reading.layout.templates[expected.source.template]
        if not nodes:
            return None
        if nodes[0].tag != TEXT and (
            found := kind_of(template).value_at(template, expected.source.field, nodes, self._reading.page)
        ):
            return found
        attribute = None if expected.spot.shown else expected.column.profile.attribute
        return value_of(Field("", attribute), nodes, self._reading.page) if expected.spot.shown or attribute else None
