"""Tells a text that is one value from one that holds several side by side."""

from __future__ import annotations

import re
from functools import lru_cache

from untemplate.model.value_type import ValueType
from untemplate.values.column_type import parser
from untemplate.values.dates import find_moment
from untemplate.values.money import CURRENCY
from untemplate.values.numbers import plain
from untemplate.values.ranges import Range

MAX_TEXT = 40

_TYPES = [ValueType("time", range=True), ValueType("date", range=True, partial=True, date_order="DMY")]
_TYPES += [ValueType(name, ".", range=True) for name in ("quantity", "duration")]
_AROUND_AMOUNTS = re.compile(rf"{CURRENCY}|\bto\b|[-\d.,' kKM万億]")
_RELATIVE = re.compile(
    r"(?:vor|il y a|hace|há|منذ) \d+ \w+|\d+ \w+ (?:fa|temu|назад|geleden|önce|sedan)", re.IGNORECASE
)


@lru_cache(maxsize=4096)
def is_one_value(text: str) -> bool:
    """Whether it is an amount, a size, a time, a duration or a day, or a range of them, and nothing else."""
    if len(text) > MAX_TEXT or not re.search(r"\d", text):
        return False
    if (moment := find_moment(text)) and moment.clock and moment.clock.tzinfo:
        return True  # apart from its zone, its day and its time would be another moment's
    text = re.sub(r"(?<=\d)[.,](?=\d)", "", plain(text))  # whichever mark is the decimal one
    if _RELATIVE.fullmatch(text):
        return True
    if not _AROUND_AMOUNTS.sub("", text):
        amounts: Range | None = parser(ValueType("money", ".", range=True, scaled=True))(text)
        return amounts is not None and (amounts.low or amounts.high).currency is not None
    return "(" not in text and any(parser(type)(text) for type in _TYPES)
