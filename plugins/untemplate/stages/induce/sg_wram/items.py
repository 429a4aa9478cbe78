"""The items that a column may be recovered as: drafts as they are, and cut or split to the column's shape."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from msgspec.structs import replace as replace_stored
from rapidfuzz import fuzz

from untemplate.learning.column_profile import BYLINE, own_names, with_surroundings
from untemplate.learning.text_tokens import DATE, MONEY
from untemplate.model.induction import Draft
from untemplate.model.page import Page
from untemplate.model.profile import Profile
from untemplate.model.records import Value, texts
from untemplate.model.tree import Node
from untemplate.model.wrapper import Column, Source, Table
from untemplate.templates.dom.labels import start_label
from untemplate.templates.rows import shaped
from untemplate.values.patterns import squeezed
from untemplate.values.profiles import format_of, measure, value_key

MAX_COMPARED = 60  # records, spread over the pages
MAX_PLACES = 5  # so few like siblings may be several fields, and no list
REWORDED = 60  # percent of the characters
STEADY_FORMAT = 0.8
WORDY = 0.1  # the share of digits
MAX_CUT_LENGTH = 200  # in a longer text, something of the right format may be anything
# A text less the parts with digits, such as numbers and dates, that stand before or after its words.
_LESS_CODES = (r"^(?:[^,|\d]{0,12}\d[^,|]{0,20}[,|]\s*+)++(\D.*)$", r"^(\D+?)\s*(?:[,|(]|\s[-–]\s)[^,|\d]{0,12}\d.*$")


@dataclass(eq=False)
class Item:
    draft: Draft  # with some of its records
    full: Draft  # the same, uncut, with all
    pages: Sequence[Page]
    whole: Item | None = None  # the item that it is cut from
    step: Source | None = None  # the cut
    cut: str = ""  # its kind, which is a feature

    @cached_property
    def measured(self) -> Profile:
        """The profile's cheaper part."""
        return measure(self.draft.values)

    @cached_property
    def profile(self) -> Profile:
        profile = with_surroundings(self.measured, self.draft, self.pages)
        if self.whole is None or self.draft.nodes is not self.whole.draft.nodes:
            return profile
        outer = self.whole.profile
        return replace_stored(profile, names=outer.names | profile.names, labels=profile.labels or outer.labels)

    @cached_property
    def own_names(self) -> dict[str, float]:
        return own_names(self.draft, self.profile)

    @cached_property
    def is_label(self) -> bool:
        nodes = self.draft.nodes[:3] if self.draft.attribute is None and self.draft.source.pattern is None else []
        labels = (start_label(node.parent or node) if node.index == 0 else start_label(node) for node in nodes)
        return bool(nodes) and all(
            label and label.explicit and squeezed(label.text) == squeezed(node.text)
            for label, node in zip(labels, nodes, strict=True)
        )

    @cached_property
    def first_texts(self) -> tuple[str, ...]:
        return tuple(self.draft.texts[:MAX_PLACES])

    @cached_property
    def keys(self) -> set[str]:
        return set(map(value_key, self.draft.texts))

    @cached_property
    def cells(self) -> list[list[str]]:
        return [[squeezed(text) for text in texts(value)] for value in self.draft.values]

    @cached_property
    def wholes(self) -> list[str]:
        return ["".join(cell) for cell in self.cells]

    def all_values(self) -> list[Value]:
        step = self.step
        return self.full.values if step is None else [shaped(each, step, self.draft.many) for each in self.full.values]

    def repeats(self, other: Item) -> bool:
        """Whether they have the same values, where both have any."""
        pairs = [one == two for one, two in zip(self.wholes, other.wholes, strict=True) if one and two]
        return bool(pairs) and 10 * sum(pairs) >= 9 * len(pairs)

    def overlaps(self, other: Item) -> bool:
        """Whether they are one thing on the page, with more or less around it."""
        pairs = [
            one in two or two in one or 2 * len({*ones} & {*twos}) >= min(len(ones), len(twos)) or _reworded(one, two)
            for one, two, ones, twos in zip(self.wholes, other.wholes, self.cells, other.cells, strict=True)
            if one and two
        ]
        return bool(pairs) and 10 * sum(pairs) >= 8 * len(pairs)


def _reworded(one: str, other: str) -> bool:
    """As a headline is for search engines."""
    return min(len(one), len(other)) > 30 and fuzz.ratio(one[:200], other[:200]) >= REWORDED


class Shapes:
    """Makes each cut of each draft once, however many columns ask for it."""

    def __init__(self, drafts: Sequence[Draft], pages: Sequence[Page]) -> None:
        every = (
            Item(replace(draft, values=draft.values[:: 1 + len(draft.values) // MAX_COMPARED]), draft, pages)
            for draft in drafts
        )
        self.items = [item for item in every if any(item.wholes)]
        self._cuts: dict[tuple[Item, Source], Item | None] = {}

    def for_column(self, column: Column, table: Table) -> Iterator[Item]:
        steps = list(_steps(column, table))
        is_list = column.many or column.group is not None
        for item in self.items:
            yield item
            draft = item.draft
            if draft.many and not is_list and draft.source.item is None and not draft.source.separator:
                for place in range(round(item.measured.size) if item.measured.size <= MAX_PLACES else 1):
                    yield from self._cut(item, Source("", item=place), _item_kind(item, place), False)
            if draft.source.pattern is None and item.measured.length <= MAX_CUT_LENGTH * (5 if is_list else 1):
                for step, kind in steps:
                    if not (step.separator and draft.many):
                        yield from self._cut(item, step, kind, draft.many or step.separator is not None)

    def _cut(self, item: Item, step: Source, kind: str, many: bool) -> list[Item]:
        if (item, step) not in self._cuts:
            draft = item.draft
            values = [shaped(value, step, many) for value in draft.values]
            source = replace_stored(
                draft.source,
                item=draft.source.item if step.item is None else step.item,
                pattern=step.pattern or draft.source.pattern,
                separator=step.separator or draft.source.separator,
            )
            nodes = draft.nodes if step.item is None else _of_one_item(draft, step.item)
            cut = replace(draft, source=source, values=values, many=many, nodes=nodes)
            is_new = cut.texts != draft.texts and 2 * sum(map(bool, values)) > sum(map(bool, draft.values))
            self._cuts[item, step] = Item(cut, item.full, item.pages, item, step, kind) if is_new else None
        return [found] if (found := self._cuts[item, step]) else []


def _item_kind(item: Item, place: int) -> str:
    """Siblings that all differ in format are fields that lack markup, and to take one of them is no cut of a list."""
    first = next(filter(None, map(texts, item.draft.values)))
    kinds = {format_of(text) if re.search(r"\d", text) else "" for text in first}
    return "" if len(kinds) == len(first) > 2 else "later_item" if place else "first_item"


def _of_one_item(draft: Draft, place: int) -> list[Node]:
    wanted = {text for value in draft.values for text in texts(value)[place:][:1]}
    return [node for node in draft.nodes if node.text in wanted]


def _steps(column: Column, table: Table) -> Iterator[tuple[Source, str]]:
    """The cuts worth trying for a column, each with its kind."""
    for layout in table.layouts:
        if (old := layout.sources.get(column.id)) and (old.pattern or old.separator):
            yield Source("", pattern=old.pattern, separator=old.separator), "old_cut"
    if column.many:
        yield from ((Source("", separator=mark), "split") for mark in (",", r"[;|•·]"))
    elif column.profile.attribute is None:
        if not any(re.match(BYLINE, text) for text in column.profile.samples):
            yield Source("", pattern=BYLINE), "byline"
        if column.profile.digits < WORDY:
            yield from ((Source("", pattern=each), "new_cut") for each in _LESS_CODES)
        if expression := _format_of(column.profile):
            yield Source("", pattern=rf"(?<![\w.,/-])({expression})(?![.,/-]?\w)"), "new_cut"


def _format_of(profile: Profile) -> str | None:
    """An expression for the values of a column of codes, dates or prices."""
    if not all(re.search(r"\d", text) for text in profile.samples):
        return None
    for known in (DATE, MONEY):
        if all(re.fullmatch(known, text) for text in profile.samples):
            return known
    shapes = [re.sub(r"\d+|\D+", _generalised, text) for text in profile.samples]
    usual = max(shapes, key=shapes.count, default=None)
    return usual if usual and usual != r"\d+" and shapes.count(usual) >= STEADY_FORMAT * len(shapes) else None


def _generalised(run: re.Match[str]) -> str:
    return r"\d+" if run[0].isdecimal() else re.escape(run[0])
