"""What a locale says about numbers, dates and money, from the Unicode CLDR by way of Babel."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, tzinfo
from functools import cache
from itertools import product
from math import inf
from typing import TYPE_CHECKING, Literal, NamedTuple, cast
from zoneinfo import ZoneInfo, available_timezones

from untemplate.model.value_type import DateOrder, DecimalMark

if TYPE_CHECKING:
    from babel import Locale

# The languages whose months are read with no locale set. All of CLDR would take seconds to load.
COMMON_LANGUAGES = "de fr es it pt nl pl ru uk cs sk hu ro bg el tr sv da nb fi id ar he hi".split()  # noqa: SIM905
# Languages whose sites are spread over regions that write numbers or dates differently.
_REGIONS = {"en": ("US", "GB"), "es": ("ES", "MX")}
_COUNTS = (1, 2, 3, 5, 11, 100, 1.5)  # between them, they bring out every plural form
_LENGTHS: tuple[Literal["long", "short", "narrow"], ...] = ("long", "short", "narrow")
ANY_DAY = -1


class Calendar(NamedTuple):
    """Words in lower case, with no full stop."""

    months: dict[str, int]
    weekdays: dict[str, int]  # Monday is 0


@cache
def decimal_mark(locale: str) -> DecimalMark | None:
    """None if the locale names no region, and the language's main regions differ."""
    marks = {_symbol(variant) for variant in _variants(locale)}
    return marks.pop() if len(marks) == 1 else None


@cache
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
    weekdays: dict[str, int] = {}
    for language in [locale] if locale else COMMON_LANGUAGES:
        for variant in _variants(language)[:1]:
            for context in ("format", "stand-alone"):
                for width in ("wide", "abbreviated"):
                    for number, name in variant.months[context][width].items():
                        meanings.setdefault(name.lower().replace(".", ""), set()).add(number)
                    for number, name in variant.days[context][width].items():
                        for word in re.split(r"[-. ]", name.lower()):  # "feira" is part of several days' names
                            weekdays[word] = number if weekdays.get(word, number) == number else ANY_DAY
    return Calendar({word: min(found) for word, found in meanings.items() if len(found) == 1}, weekdays)


def foreign(locale: str | None) -> str | None:
    """The locale, unless it is English, whose words each grammar has without loading anything."""
    return None if locale is None or locale.partition("-")[0] == "en" else locale


@cache
def currency_words(locale: str) -> dict[str, str]:
    """The signs and names, in lower case, of the region's own currency and of the commonest ones, with their codes."""
    from babel.numbers import get_currency_name

    own = currency(_with_region(locale))
    words = {own[1].lower().rstrip("."): own[0]} if own and own[1][0].isalpha() else {}
    for variant in _variants(locale)[:1]:
        for code in ("EUR", "USD", "GBP", *(own or ())[:1]):
            words |= {get_currency_name(code, count, variant).lower(): code for count in _COUNTS}
    return words


@cache
def magnitudes(locale: str) -> dict[str, int]:
    """The power of ten for each word that shortens a number, in lower case."""
    found = {}
    for variant in _variants(locale)[:1]:
        for by_plural in variant.compact_decimal_formats.values():
            for patterns in by_plural.values():
                for size, each in patterns.items():
                    if parts := re.fullmatch(r"(0+)\s?([^\s0;]+)", each.pattern.replace("'.'", "")):
                        found[parts[2].lower()] = len(size) - len(parts[1])
    return found


@cache
def day_periods(locale: str) -> dict[str, str]:
    """Whether each word for a part of the day, in lower case, means "am", "pm" or "night"."""
    halves = {"am": "am", "morning": "am", "pm": "pm", "afternoon": "pm", "evening": "pm", "night": "night"}
    return {
        " ".join(word.lower().split()): halves[period.rstrip("12")]
        for variant in _variants(locale)[:1]
        for width in ("wide", "abbreviated")
        for period, word in variant.day_periods["format"][width].items()
        if period.rstrip("12") in halves
    }


@cache
def unit_words(locale: str, units: tuple[str, ...]) -> dict[str, str]:
    """Which of these CLDR units each word after a number names. Words are in lower case, with no spaces or stops."""
    from babel.units import format_unit

    meanings: dict[str, set[str]] = {}
    for variant in _variants(locale)[:1]:
        for unit, length, count in product(units, _LENGTHS[:2], _COUNTS):
            if word := re.fullmatch(r"[\d.,]+(\D+)", format_unit(count, unit, length, locale=variant)):
                meanings.setdefault(re.sub(r"[\s.]", "", word[1].lower()), set()).add(unit)
    return {word: min(found) for word, found in meanings.items() if len(found) == 1}


@cache
def relative_phrases(locale: str) -> dict[str, tuple[str, int]]:
    """The unit and the direction of phrases such as "vor#tagen". One with no number has its count as the direction."""
    from babel.dates import TIMEDELTA_UNITS, format_timedelta

    found = {}
    for variant in _variants(locale)[:1]:
        for (unit, seconds), length, count, sign in product(TIMEDELTA_UNITS, _LENGTHS, _COUNTS[:-1], (-1, 1)):
            shift = timedelta(seconds=sign * count * seconds)
            phrase = format_timedelta(shift, unit, inf, True, length, variant)
            key = re.sub(r"[\s.]", "", re.sub(r"\d+", "#", phrase.lower()))
            if key[0] not in "+-−":
                found[key] = (unit, sign if "#" in key else sign * int(count))
    return found


@cache
def time_zone(locale: str) -> tzinfo | None:
    """That of the locale's country, if its clocks all agree."""
    from babel.core import get_global

    known = get_global("territory_zones").get(_with_region(locale).partition("-")[2], ())
    zones = [ZoneInfo(name) for name in known if name in _zone_names()]
    return zones[0] if len({zone.utcoffset(datetime(2025, 1, 1)) for zone in zones}) == 1 else None


_zone_names = cache(available_timezones)


def _with_region(locale: str) -> str:
    """With its likeliest region, unless the language is spread over many."""
    from babel.core import get_global

    if "-" in locale or locale in ("en", "es", "pt", "ar", "fr"):
        return locale
    return f"{locale}-{get_global('likely_subtags').get(locale, '').rpartition('_')[2]}".rstrip("-")


@cache
def _variants(locale: str) -> list[Locale]:
    from babel import Locale, UnknownLocaleError

    try:
        return [Locale(locale, region) for region in _REGIONS.get(locale, ())] or [Locale.parse(locale, sep="-")]
    except (UnknownLocaleError, ValueError):
        language, _, region = locale.partition("-")
        return _variants(language) if region else []


def _symbol(locale: Locale) -> DecimalMark:
    return "," if locale.number_symbols["latn"]["decimal"] == "," else "."
