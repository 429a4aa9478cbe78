"""What a locale says about numbers, dates and money, from the Unicode CLDR by way of Babel."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, cast

from untemplate.model.value_type import DateOrder, DecimalMark

if TYPE_CHECKING:
    from babel import Locale

# The languages whose months are read with no locale set. All of CLDR would take seconds to load.
COMMON_LANGUAGES = "de fr es it pt nl pl ru uk cs sk hu ro bg el tr sv da nb fi id ar he hi".split()  # noqa: SIM905
# Languages whose sites are spread over regions that write numbers or dates differently.
_REGIONS = {"en": ("US", "GB"), "es": ("ES", "MX")}


class Calendar(NamedTuple):
    """Words in lower case, with no full stop."""

    months: dict[str, int]
    weekdays: frozenset[str]


def decimal_mark(locale: str) -> DecimalMark | None:
    """None if the locale names no region, and the language's main regions differ."""
    marks = {_symbol(variant) for variant in _variants(locale)}
    return marks.pop() if len(marks) == 1 else None


def date_order(locale: str) -> DateOrder | None:
    orders = {re.sub(r"[^dMy]|(.)\1+", r"\1", variant.date_formats["short"].pattern) for variant in _variants(locale)}
    order = orders.pop().upper() if len(orders) == 1 else None
    return cast(DateOrder, order) if order in ("DMY", "MDY", "YMD") else None


@cache
def currency(locale: str) -> tuple[str, str] | None:
    """The code of the region's currency, and its sign there."""
    from babel.numbers import get_currency_symbol, get_territory_currencies

    codes = get_territory_currencies(region) if (region := locale.partition("-")[2]) else []
    variants = _variants(locale)
    return (codes[0], get_currency_symbol(codes[0], variants[0])) if codes and variants else None


@cache
def calendar(locale: str | None) -> Calendar:
    """With no locale: the words of the common languages, less those on which they disagree."""
    meanings: dict[str, set[int]] = {}
    weekdays: set[str] = set()
    for language in [locale] if locale else COMMON_LANGUAGES:
        for variant in _variants(language)[:1]:
            for context in ("format", "stand-alone"):
                for width in ("wide", "abbreviated"):
                    for number, name in variant.months[context][width].items():
                        meanings.setdefault(name.lower().rstrip("."), set()).add(number)
                    for name in variant.days[context][width].values():
                        weekdays.update(re.split(r"[-. ]", name.lower()))
    return Calendar({word: min(found) for word, found in meanings.items() if len(found) == 1}, frozenset(weekdays))


def _variants(locale: str) -> list[Locale]:
    from babel import Locale, UnknownLocaleError

    try:
        return [Locale(locale, region) for region in _REGIONS.get(locale, ())] or [Locale.parse(locale, sep="-")]
    except (UnknownLocaleError, ValueError):
        language, _, region = locale.partition("-")
        return _variants(language) if region else []


def _symbol(locale: Locale) -> DecimalMark:
    return "," if locale.number_symbols["latn"]["decimal"] == "," else "."
