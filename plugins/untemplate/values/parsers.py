"""Reads texts by their column's stored type and formats. A text that contradicts them gives None."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import partial

from untemplate.model.value_type import TypeName, ValueType
from untemplate.values.addresses import is_address
from untemplate.values.dates import find_moment
from untemplate.values.money import RAISED_CENTS, Money, find_price, local_currency
from untemplate.values.numbers import find_number, fitted, read_numeral

# The widths of the warehouse's columns.
MAX_INTEGER = 2**63 - 1
DECIMAL_WIDTH = (38, 9)
MONEY_WIDTH = (18, 4)

TRUTHS = dict.fromkeys(["true", "yes", "y", "ja", "oui", "sí", "sì", "sim", "tak", "да", "是", "✓", "✔", "✅"], True)
TRUTHS |= dict.fromkeys(["false", "no", "n", "nein", "nee", "non", "não", "nie", "нет", "否", "✗", "✘", "❌"], False)
_LOOSE_TRUTHS = TRUTHS | {"1": True, "on": True, "t": True, "0": False, "off": False, "f": False}


def parser(type: ValueType) -> Callable[[str], object | None]:
    """Gives a str, int, Decimal, `Money`, float (15.0 for "15%"), date, datetime or bool."""
    return str if type.name == "text" else partial(_READERS[type.name], type)


def _number(type: ValueType, text: str) -> Decimal | None:
    found = find_number(text, percent=type.name == "percent", loose=type.loose)
    value = read_numeral(found[1], type.decimal_mark) if found else None
    return value.copy_negate() if value and found and found[0] == "-" else value


def _integer(type: ValueType, text: str) -> int | None:
    value = _number(type, text)
    return int(value) if value is not None and abs(value) <= MAX_INTEGER and value == int(value) else None


def _decimal(type: ValueType, text: str) -> Decimal | None:
    value = _number(type, text)
    return None if value is None else fitted(value, *DECIMAL_WIDTH, type.loose)


def _percent(type: ValueType, text: str) -> float | None:
    value = _number(type, text)
    return None if value is None else float(value)


def _money(type: ValueType, text: str) -> Money | None:
    price = find_price(text, loose=type.loose)
    if not price or not (type.loose or price.unit in (None, *type.units)):
        return None
    raised = RAISED_CENTS in price.numeral
    value = read_numeral(price.numeral.replace(RAISED_CENTS, "."), "." if raised else type.decimal_mark)
    if value is None or (amount := fitted(value, *MONEY_WIDTH, type.loose)) is None:
        return None
    return Money(-amount if price.sign else amount, local_currency(price.currency, type.locale) or type.currency)


def _date(type: ValueType, text: str) -> date | None:
    moment = find_moment(text, type.locale, loose=type.loose)
    if moment is None or (moment.clock not in (None, time()) and not type.loose):
        return None
    return moment.day(type.date_order)


def _timestamp(type: ValueType, text: str) -> datetime | None:
    moment = find_moment(text, type.locale, loose=type.loose)
    if moment is None or (moment.clock is None and not type.loose) or not (day := moment.day(type.date_order)):
        return None
    value = datetime.combine(day, moment.clock or time())
    if (value.tzinfo is not None) != type.zoned or value.year in (date.min.year, date.max.year):
        return None
    return value.astimezone(UTC) if type.zoned else value


def _boolean(type: ValueType, text: str) -> bool | None:
    return (_LOOSE_TRUTHS if type.loose else TRUTHS).get(text.strip().rstrip(".\ufe0f").lower())


def _address(type: ValueType, text: str) -> str | None:
    return text if is_address(text) else None


_READERS: dict[TypeName, Callable[[ValueType, str], object | None]] = {
    "integer": _integer,
    "decimal": _decimal,
    "percent": _percent,
    "money": _money,
    "date": _date,
    "timestamp": _timestamp,
    "boolean": _boolean,
    "url": _address,
    "image": _address,
}
