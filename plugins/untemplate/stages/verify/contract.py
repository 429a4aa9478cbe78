"""Holds pages and runs to what the spec demands: required fields, types, ranges, patterns and row counts."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from untemplate.hookspecs import hookimpl
from untemplate.model.records import texts
from untemplate.model.value_type import ValueType
from untemplate.model.verdict import Finding, Harvest, Reading, Terms, Verdict
from untemplate.model.wrapper import Column
from untemplate.values import Money, parser

ENOUGH_VALUES = 3  # different ones, for a page to show that a column is wrong and not one of its values


@hookimpl
def verify(reading: Reading) -> Verdict | None:
    for column in reading.table.columns if reading.contract.columns and reading.rows else ():
        if terms := reading.contract.columns.get(column.id):
            cells = [texts(row.get(column.id)) for row in reading.rows]
            if verdict := _judge(column, terms, cells):
                return verdict
    return None


@hookimpl
def verify_run(harvest: Harvest) -> list[Finding]:
    contract, gave = harvest.contract, f"the run gave {harvest.rows} rows for {harvest.table.name}"
    if contract.min_rows is not None and harvest.rows < contract.min_rows:
        return [Finding(f"{gave}, fewer than rows.min ({contract.min_rows})", fails=True)]
    if contract.max_rows is not None and harvest.rows > contract.max_rows:
        return [Finding(f"{gave}, more than rows.max ({contract.max_rows})", fails=True)]
    return []


def _judge(column: Column, terms: Terms, cells: list[list[str]]) -> Verdict | None:
    key, read = f"fields.{column.name}", parser(column.type)
    if terms.required and (absent := [number for number, cell in enumerate(cells, 1) if not cell]):
        reason = f"{key} is required, and record {absent[0]} of {len(cells)} has no value"
        return Verdict("mismatch", reason, repairable=len(absent) == len(cells))
    distinct = list(dict.fromkeys(text for cell in cells for text in cell))
    is_wrong_column = len(distinct) >= ENOUGH_VALUES
    if terms.typed and is_wrong_column and all(read(text) is None for text in distinct):
        return Verdict("mismatch", f"{key}: no value, such as {distinct[0][:60]!r}, reads as {column.type.name}")
    if terms == Terms(typed=terms.typed):
        return None
    breaches = [f"{key}: {text[:60]!r} {why}" for text in distinct if (why := _breach(column, terms, read, text))]
    if breaches:
        return Verdict("mismatch", breaches[0], repairable=is_wrong_column and len(breaches) == len(distinct))
    return None


def _breach(column: Column, terms: Terms, read: Callable[[str], object | None], text: str) -> str | None:
    if terms.pattern is not None and not re.fullmatch(terms.pattern, text):
        return f"doesn't match the pattern {terms.pattern!r}"
    value = read(text)
    if value is None:
        return f"doesn't read as {column.type.name}, and a value is required" if terms.required else None
    bound = terms.max if terms.min is None else terms.min
    if bound is None:
        return None
    comparable = _comparable(value, isinstance(bound, date))
    if comparable is None:
        return f"is no {'date' if isinstance(bound, date) else 'number'}, so `min` and `max` can't hold; set `type`"
    if terms.min is not None and comparable < terms.min:
        return f"is below min ({terms.min})"
    return f"is above max ({terms.max})" if terms.max is not None and comparable > terms.max else None


def _comparable(value: object, as_date: bool) -> Any:
    if isinstance(value, str):  # a column that was left as text
        value = parser(ValueType("date" if as_date else "decimal", loose=True))(value)
    if as_date:
        return value.date() if isinstance(value, datetime) else value if isinstance(value, date) else None
    if isinstance(value, Money):
        return value.amount
    return Decimal(str(value)) if type(value) in (int, float, Decimal) else None
