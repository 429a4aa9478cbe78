"""Finds where on a page each value of some rows stands: in a stretch of a text node, or on an element."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from untemplate.engine.accounting.entries import Entry
from untemplate.model.page import Page
from untemplate.model.tree import HIDDEN
from untemplate.model.wrapper import Column, Layout
from untemplate.report.origins import Traced, values_of
from untemplate.report.words import squeezed
from untemplate.templates.kinds import kind_of

UNSHOWN = HIDDEN | {"head", "meta", "title", "audio", "video", "frameset", "math"}

Span = tuple[int, int]


@dataclass
class Marks:
    """A cell is named POSITION:COLUMN_ID. Nodes are the browser's own."""

    elements: dict[Any, list[str]] = field(default_factory=dict)
    spans: dict[Any, dict[Span, list[str]]] = field(default_factory=dict)
    records: dict[Any, bool] = field(default_factory=dict)  # whether a record begins with it
    unread: set[Any] = field(default_factory=set)
    lookalikes: set[str] = field(default_factory=set)  # the cells that are read elsewhere, and were found by their text

    @property
    def cells(self) -> set[str]:
        lists = [*self.elements.values(), *(cells for spans in self.spans.values() for cells in spans.values())]
        return {cell for cells in lists for cell in cells}


def cell_name(position: int, column: Column) -> str:
    return f"{position}:{column.id}"


def is_element(node: Any) -> bool:
    return hasattr(node, "tag")


def body_of(page: Page) -> Any:
    return next(iter(page.document.select("body")), page.root.element)


def find(
    page: Page, columns: Sequence[Column], layout: Layout, entries: Sequence[Entry], positions: Collection[int]
) -> Marks:
    finder, in_lines = _Finder(page), kind_of(layout.templates[0]).in_lines
    for position, entry in enumerate(entries[: max(positions, default=0)], 1):
        if position not in positions and not in_lines:
            continue
        values = values_of(entry, columns)
        if in_lines:
            finder.in_lines(values, position if position in positions else None)
            continue
        own = [node.element for node in entry.nodes if node.element and layout.templates[0].is_list]
        finder.marks.records |= {element: element is own[0] for element in own}
        for value in values:
            if value.holder:
                finder.in_element(value, cell_name(position, value.column))
        finder.by_text([value for value in values if not value.holder], position)
    return finder.marks


def _texts(element: Any) -> Iterator[Any]:
    pending = [element]
    while pending:
        node = pending.pop()
        if is_element(node):
            pending += [] if node.tag in UNSHOWN else reversed(list(node.children))
        elif type(node).__name__ == "Text":
            yield node


def _words(text: str) -> str:
    return r"\s+".join(map(re.escape, text.split()))


def _whole_words(text: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.]){_words(text)}(?!\w|\.\d)")


class _Finder:
    def __init__(self, page: Page) -> None:
        self.marks = Marks()
        self._body = body_of(page)
        self._taken: set[tuple[Any, Span, str]] = set()  # with the column's id
        self._cursor = 0, 0

    @cached_property
    def _nodes(self) -> list[Any]:
        return list(_texts(self._body))

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, node in enumerate(self._nodes):
            places.setdefault(squeezed(node.text), []).append(place)
        return places

    def in_element(self, value: Traced, cell: str) -> None:
        """A value that is in no one text of its element spans several, or is an attribute."""
        element: Any = value.holder and value.holder.element
        if element.closest("body") is None:
            return
        nodes = [node for node in _texts(element) if value.text in squeezed(node.text)]
        nodes.sort(key=lambda node: squeezed(node.text) != value.text)
        for pattern in (_whole_words(value.text), re.compile(_words(value.text))) if nodes else ():
            found = [(node, match.span()) for node in nodes for match in pattern.finditer(node.text)]
            if found:
                free = (each for each in found if (*each, value.column.id) not in self._taken)
                self._add(*next(free, found[0]), value, cell)
                return
        shown = next(each for each in (element, *element.ancestors) if each.tag not in UNSHOWN)
        if shown.tag != "body":
            self.marks.elements.setdefault(shown, []).append(cell)

    def by_text(self, values: Sequence[Traced], position: int) -> None:
        """Values with no known place, as from JSON: each at the equal text nearest to the row's most telling one."""
        shown = [value for value in values if value.text in self._places]
        if not shown:
            return
        telling = min(shown, key=lambda value: (len(self._places[value.text]), -len(value.text)))
        anchor = self._places[telling.text][0]
        for value in shown:
            node = self._nodes[min(self._places[value.text], key=lambda place: abs(place - anchor))]
            self._add(node, (0, len(node.text)), value, cell_name(position, value.column))
            self.marks.lookalikes.add(cell_name(position, value.column))

    def in_lines(self, values: Sequence[Traced], position: int | None) -> None:
        """Records of plain text follow each other, so each begins where the last one ended."""
        start = end = self._cursor
        for value in values:
            found = self._after(end, value.text) or self._after(start, value.text)
            if found:
                place, span = found
                end = max(end, (place, span[1]))
                if position is not None:
                    self._add(self._nodes[place], span, value, cell_name(position, value.column))
        self._cursor = end

    def _after(self, cursor: tuple[int, int], text: str) -> tuple[int, Span] | None:
        pattern, (first, offset) = _whole_words(text), cursor
        for place in range(first, len(self._nodes)):
            if match := pattern.search(self._nodes[place].text, offset if place == first else 0):
                return place, match.span()
        return None

    def _add(self, node: Any, span: Span, value: Traced, cell: str) -> None:
        self._taken.add((node, span, value.column.id))
        self.marks.spans.setdefault(node, {}).setdefault(span, []).append(cell)
