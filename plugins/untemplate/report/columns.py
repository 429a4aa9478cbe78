"""A wrapper's columns in words: what each holds, where it is read, and what a new version did to it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from untemplate.engine.typed_rows import label
from untemplate.model.wrapper import Column, Layout, Table, Wrapper
from untemplate.templates.kinds import kind_of


@dataclass(frozen=True)
class Described:
    name: str
    type: str
    fill: float
    samples: tuple[str, ...]
    named_by: tuple[str, ...]
    place: str | None  # in the newest layout


@dataclass(frozen=True)
class Change:
    table: str
    column: str
    change: str  # "added", "removed", "lost", "moved", "renamed" or "retyped", or several of them; "" for none
    before: str | None
    after: str | None
    evidence: str


def described(table: Table) -> list[Described]:
    return [
        Described(
            label(column),
            type_name(column),
            column.profile.fill,
            column.profile.samples,
            column.evidence,
            place(table.layouts[0], column),
        )
        for column in table.columns
    ]


def type_name(column: Column) -> str:
    return f"list of {column.type.name}" if column.many else column.type.name


def method(table: Table) -> str:
    layout, older = table.layouts[0], len(table.layouts) - 1
    records = "a list on each page" if layout.templates[0].is_list else "one record on each page"
    others = f"; it also reads {older} other layout{'s' * (older > 1)}" if older else ""
    return f"{records}, learned by {layout.inducer}{others}"


def changes(old: Wrapper, new: Wrapper) -> list[Change]:
    """An entry for each column of either version."""
    names = dict.fromkeys(table.name for table in (*new.tables, *old.tables))
    return [change for name in names for change in _changes(name, old.table(name), new.table(name))]


def _changes(name: str, old: Table | None, new: Table | None) -> Iterator[Change]:
    earlier = {column.id: (column, place(old.layouts[0], column)) for column in old.columns} if old else {}
    for column in new.columns if new else ():
        assert new is not None
        was, before = earlier.pop(column.id, (None, None))
        after, source = place(new.layouts[0], column), new.layouts[0].sources.get(column.id)
        found = ["added"] if was is None else ["moved" if after else "lost"] * (before != after)
        if was and label(was) != label(column):
            found.append(f"renamed from {label(was)}")
        if was and type_name(was) != type_name(column):
            found.append(f"retyped from {type_name(was)}")
        yield Change(name, label(column), ", ".join(found), before, after, source.evidence if source else "")
    for column, before in earlier.values():
        yield Change(name, label(column), "removed", before, None, "")


def place(layout: Layout, column: Column) -> str | None:
    """Where the layout reads the column. It looks like CSS, and is a description, not a selector."""
    source = layout.sources.get(column.id)
    if source is None:
        return None
    item = "" if source.item is None else f", text {source.item + 1}"
    cut = ", split" if source.separator else ", a part" if source.pattern else ""
    template = layout.templates[source.template]
    return kind_of(template).describe(template, source.field) + item + cut
