"""Spares a list's records the checks that one just like them has passed with nothing to weigh."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from untemplate.engine.accounting.cells import CellCheck
from untemplate.engine.accounting.entries import Entry
from untemplate.engine.accounting.evidence import Expectation
from untemplate.engine.accounting.text_kinds import TextKinds, kind_of_cell
from untemplate.model.page import Page
from untemplate.templates.dom.skeletons import element_around, skeleton_of

MAX_KNOWN = 5000
PATIENCE = 200  # after so many new records, beyond those that known ones have paid for, each is simply checked
SAVING = 3  # a known record saves what so many new ones waste


class Routine:
    """Records are alike if they have one skeleton, their cells stand in the same places, and their labels and the
    formats of their numbers are the same."""

    def __init__(self, expectations: Mapping[str, Expectation], places: Collection[str]) -> None:
        self._expectations, self._places = expectations, places
        self._kinds = TextKinds((each.spot for each in expectations.values()), places)
        self._known: dict[object, frozenset[str]] = {}
        self._credit = PATIENCE

    def mark(self, entry: Entry, page: Page) -> None:
        if self._credit < 0 or (key := self._key(entry)) is None:
            return
        known = self._known.get(key)
        self._credit += -1 if known is None else SAVING
        if known is None:
            checks = {name: CellCheck(each, page, self._places) for name, each in self._expectations.items()}
            known = frozenset(name for name, check in checks.items() if check.is_routine(entry))
            if len(self._known) < MAX_KNOWN:
                self._known[key] = known
        entry.routine = known

    def _key(self, entry: Entry) -> tuple[object, ...] | None:
        key: list[object] = []
        elements: list[object] = []
        for node in entry.nodes:
            if node.element is None or (skeleton := skeleton_of(node)) is None:
                return None
            key += self._kinds.of_skeleton(node.element, skeleton)
            elements += (node.element, *skeleton.elements)
        for name, expected in self._expectations.items():
            nodes, value = entry.origins.get(name), entry.row.get(name)
            if nodes and value:
                first, path = element_around(nodes[0])
                key += (name, len(nodes), path, elements.index(first.element) if first.element in elements else None)
                key.append(kind_of_cell(nodes[0], value, expected.spot))
        return tuple(key) if entry.nodes else None
