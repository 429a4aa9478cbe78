"""A row together with the place on the page where each of its cells stands."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from untemplate.model.doubt import Cause, Doubt
from untemplate.model.records import Record, Row, texts
from untemplate.model.tree import Node
from untemplate.model.wrapper import Column, Layout
from untemplate.templates.rows import beside


@dataclass(eq=False, slots=True)
class Entry:
    row: Row
    nodes: list[Node]  # the record's own; none where it was read from JSON or from plain text
    origins: dict[str, list[Node]]  # by column id
    doubts: dict[str, Doubt] = field(default_factory=dict)  # by column id
    settled: set[str] = field(default_factory=set)  # the columns whose value is not the one that the template took
    routine: frozenset[str] = frozenset()  # the columns that need no check; see `accounting.routine`
    spare: list[Node] | None = None  # of a wide record: the parts that hold no value, once they are asked for
    copied: dict[str, float] | None = None  # if it was read by analogy: how surely each cell's place was found

    def doubt(self, column: Column, cause: Cause, reason: str, text: str | None = None) -> None:
        name = f"{column.group}.{column.name}" if column.group else column.name
        text = " | ".join(texts(self.row.get(column.id))) if text is None else text
        self.doubts[column.id] = Doubt(cause, reason, text, name)

    @property
    def text(self) -> str:
        return " ".join(node.text for node in self.nodes)


def entries_of(layout: Layout, records: Sequence[list[Record]], rows: Sequence[Row]) -> list[Entry]:
    """`rows` has one for each of the first template's records."""
    added, sources = beside(layout, records), layout.sources.items()
    return [
        Entry(
            row, own.nodes, {name: nodes for name, it in sources if (nodes := each[it.template].origins.get(it.field))}
        )
        for row, own, each in zip(rows, records[0], zip(*added, strict=True), strict=True)
    ]
