"""Follows each of a page's values back to the node that shows it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from untemplate.engine.accounting.entries import Entry
from untemplate.engine.reader import Reader
from untemplate.model.records import texts
from untemplate.model.tree import Node
from untemplate.model.verdict import Reading
from untemplate.model.wrapper import Column, Wrapper
from untemplate.spec import rounds
from untemplate.spec.follow import Follow
from untemplate.spec.site import Spec
from untemplate.templates.rows import bind, joined


@dataclass(frozen=True)
class Traced:
    column: Column
    text: str
    node: Node | None  # None where the template doesn't tell, as in JSON

    @property
    def holder(self) -> Node | None:
        """The nearest element: a node may be a text or a line."""
        above = (self.node, *self.node.ancestors()) if self.node else ()
        return next((node for node in above if node.element is not None), None)


def reader_for(spec: Spec, wrapper: Wrapper, round: str) -> Reader:
    """Also for a round that the spec lacks, as it does when a site is known only by its name."""
    if round not in rounds.names(spec):
        spec = spec.model_copy(update={"follow": Follow.model_construct(table=round)})
    return Reader(spec, wrapper, round)


def trace(reading: Reading) -> list[list[Traced]]:
    """For each row, its values."""
    layout, first = reading.layout, reading.records[0]
    others = zip(layout.templates[1:], reading.records[1:], strict=True)
    beside = [first, *(joined(first, records, template.is_list) for template, records in others)]
    traced = []
    for number, row in enumerate(bind(reading.table, layout, reading.records)):
        values: list[Traced] = []
        for column in (column for column in reading.table.columns if column.id in row):
            source = layout.sources[column.id]
            nodes = beside[source.template][number].origins.get(source.field, [])
            values += _values(column, texts(row[column.id]), nodes)
        if values:
            traced.append(values)
    return traced


def values_of(entry: Entry, columns: Sequence[Column]) -> list[Traced]:
    """With those that were withheld."""
    return [
        value
        for column in columns
        for value in _values(column, texts(entry.row.get(column.id)), entry.origins.get(column.id, []))
    ]


def _values(column: Column, found: list[str], nodes: list[Node]) -> list[Traced]:
    if len(nodes) == len(found):
        return [Traced(column, text, node) for text, node in zip(found, nodes, strict=True)]
    whole = nodes[0].parent if len(nodes) > 1 else next(iter(nodes), None)
    return [Traced(column, text, next((node for node in nodes if text in node.text), whole)) for text in found]
