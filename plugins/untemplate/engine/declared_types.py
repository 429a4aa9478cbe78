"""Gives columns the types, formats, patterns and defaults that the spec now declares."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from msgspec.structs import replace

from untemplate.engine.defaults import default_of
from untemplate.engine.layouts import type_of
from untemplate.engine.reader import Reader
from untemplate.engine.table_learner import TableLearner
from untemplate.model.errors import RunError
from untemplate.model.records import Row, texts
from untemplate.model.value_type import ValueType
from untemplate.model.wrapper import Column, Table, Wrapper
from untemplate.spec.column import ColumnSpec
from untemplate.spec.mistakes import nearest
from untemplate.spec.table import TableSpec


def settings(keys: TableSpec, round: str) -> dict[str, str]:
    """For `Wrapper.settings`. A type alone is written as in format 1, whose wrappers are therefore still current."""
    declared = {name: keys.declared(name) for name in (*keys.fields, *keys.columns)}
    return {
        f"{round}.type.{name}": repr((it.type, it.format, it.pattern)) if it.format or it.pattern else it.type or ""
        for name, it in declared.items()
    }


def retyped(learner: TableLearner, table: Table, previous: Wrapper, every: bool) -> Table:
    """Decides those types anew for which the spec says other things than it did when `previous` was learned."""
    keys, now = learner.keys, settings(learner.keys, learner.round)
    # New columns were typed by their fields' `type` alone.
    before = {f"{learner.round}.type.{name}": field.type or "" for name, field in keys.fields.items()}
    stored = previous.table(learner.round)
    kept = {each.id: each for each in (*stored.columns, *stored.dropped)} if stored else {}

    @cache
    def rows() -> list[Row]:
        reader = Reader(learner.spec, Wrapper((table,), artefacts=previous.artefacts), learner.round)
        return [row for page in learner.pages for row in reader.reading(page, table, table.layouts[0]).rows]

    def said(settings: Mapping[str, str], column: Column) -> list[str]:
        return [text for name in _names(column) if (text := settings.get(f"{learner.round}.type.{name}"))]

    columns = []
    for column in table.columns:
        given, old = keys.declared(*_names(column)), kept.get(column.id)
        is_kept = old is not None and old.type == column.type
        was = said(previous.settings, old) if old and is_kept else said(before, column)
        type = column.type
        if (every and is_kept) or said(now, column) != was:
            type = _decided(learner, table, column, given, rows)
        columns.append(replace(column, type=_with_default(column, type, given.default)))
    known = [name for column in (*table.columns, *table.dropped) for name in _names(column)]
    shown = [column.name for column in table.columns]
    learner.warnings += [
        f"`columns` names {name!r}, which is no column; {nearest(name, shown)}the columns are {', '.join(shown)}"
        for name in keys.columns
        if name not in known
    ]
    return replace(table, columns=tuple(columns))


def _names(column: Column) -> list[str]:
    return [*filter(None, [column.learned_as]), column.name]


def _decided(
    learner: TableLearner, table: Table, column: Column, given: ColumnSpec, rows: Callable[[], Sequence[Row]]
) -> ValueType:
    values = [text for row in rows() for text in texts(row.get(column.id))] or list(column.profile.samples)
    source = table.layouts[0].sources.get(column.id)
    template = table.layouts[0].templates[source.template if source else 0]
    attribute = "src" if column.type.name == "image" else None
    type, warnings = type_of(
        learner.spec,
        values,
        column.name,
        attribute,
        given.type,
        template,
        learner.pages,
        format=given.format,
        pattern=given.pattern,
    )
    outdated = tuple(f"the column {name!r} " for name in _names(column))
    learner.warnings[:] = [each for each in learner.warnings if not each.startswith(outdated)] + warnings
    return type


def _with_default(column: Column, type: ValueType, default: str | None) -> ValueType:
    type = replace(type, default=default)
    if default is not None:
        if column.many or column.group:
            raise RunError(f"the column {column.name!r} is a list, or is in one, so it can't have a `default`")
        try:
            default_of(type)
        except ValueError as error:
            raise RunError(
                f"the `default` of {column.name!r}, {default!r}, is no {type.name} value; "
                "write it as the table stores it, as in 9.90, false or 2024-03-25, or set `type`"
            ) from error
    return type
