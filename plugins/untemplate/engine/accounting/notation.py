"""Notices that a column is now written with day and month, or point and comma, the other way round.

A value that has one reading proves the change. Those that have two are then in doubt.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from untemplate.engine.accounting.entries import Entry
from untemplate.model.records import texts
from untemplate.model.value_type import ValueType
from untemplate.model.wrapper import Column

_OVER_12, _UP_TO_12, _YEAR = r"(?:1[3-9]|2\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"[./-]\s?\d{2,4}(?![\d./-])"
_PROOFS = {
    "DMY": re.compile(rf"(?<![\d./-]){_OVER_12}[./-]\s?{_UP_TO_12}{_YEAR}"),
    "MDY": re.compile(rf"(?<![\d./-]){_UP_TO_12}[./-]\s?{_OVER_12}{_YEAR}"),
    ".": re.compile(r"(?<![\d.])\d+\.\d\d?(?![.,]?\d)|\d,\d{3}[.,]\d"),
    ",": re.compile(r"(?<![\d,])\d+,\d\d?(?![.,]?\d)|\d\.\d{3}[.,]\d"),
}
_OTHER = {"DMY": "MDY", "MDY": "DMY", ".": ",", ",": "."}
_TWO_DATES = re.compile(rf"(?<![\d./-])0?({_UP_TO_12})[./-]\s?(?!0?\1[./-]){_UP_TO_12}{_YEAR}")
_TWO_NUMBERS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?![.,]?\d)")
WORDING = {"DMY": "the day first", "MDY": "the month first", ".": "a decimal point", ",": "a decimal comma"}


class Proofs(NamedTuple):
    """How many texts can be read only in the column's notation, and only in the other."""

    own: int
    other: int


def notation_of(type: ValueType) -> str | None:
    found = type.date_order or type.decimal_mark
    return found if found in _OTHER and type.name != "text" else None


def other_notation(type: ValueType) -> ValueType:
    if type.date_order:
        return replace(type, date_order=_OTHER[type.date_order])
    return replace(type, decimal_mark=_OTHER[type.decimal_mark or "."])


def proofs(type: ValueType, found: Iterable[str]) -> Proofs:
    own, text = notation_of(type), "\n".join(found)
    return Proofs(*(len(_PROOFS[each].findall(text)) for each in (own, _OTHER[own]))) if own else Proofs(0, 0)


def check(column: Column, entries: Sequence[Entry]) -> Proofs:
    cells = [" ".join(texts(each.row.get(column.id))) for each in entries]
    found, own = proofs(column.type, cells), notation_of(column.type)
    if own and (found.other > 1 or found.other > found.own):
        reason = f"it can be read in two ways, and others on the page now have {WORDING[_OTHER[own]]}"
        for entry, cell in zip(entries, cells, strict=True):
            if (_TWO_DATES if column.type.date_order else _TWO_NUMBERS).search(cell):
                entry.doubt(column, "format", reason)
    return found
