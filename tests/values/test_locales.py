"""What Babel prints in a locale is read back, given only the language that the page declares."""

from datetime import date, time, timedelta
from decimal import Decimal

import pytest
from babel import Locale
from babel.dates import format_date, format_time, format_timedelta
from babel.numbers import format_compact_decimal, format_currency, format_decimal, format_percent
from babel.units import format_unit
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.values.columns import MONDAY, typed

LOCALES = "en-US en-GB en-IN de-DE de-CH fr-FR es-ES es-MX it-IT pt-BR nl-NL pl-PL cs-CZ sv-SE tr-TR ru-RU ja-JP ko-KR"
pytestmark = pytest.mark.parametrize("lang", LOCALES.split())
QUICK = settings(derandomize=True, max_examples=3, deadline=None, database=None)


def column(values):
    return st.lists(values, min_size=6, max_size=6, unique=True)


def read_back(values, write, lang, **keys):
    return typed([write(value, Locale.parse(lang, sep="-")) for value in values], lang=lang, **keys)[1]


@QUICK
@given(cents=column(st.integers(-(10**6), 10**9)))
def test_numbers_amounts_and_percents(lang, cents):
    numbers = [Decimal(each) / 100 for each in (*cents, 123456)]
    assert read_back(numbers, lambda n, at: format_decimal(n, locale=at), lang) == numbers
    for style in ("standard", "accounting"):
        amounts = read_back(numbers, lambda n, at, s=style: format_currency(n, "EUR", locale=at, format_type=s), lang)
        assert amounts == [(each, "EUR") for each in numbers]
    shares = [each % 200 - 50 for each in cents]
    assert read_back(shares, lambda n, at: format_percent(Decimal(n) / 100, locale=at), lang) == shares


@QUICK
@given(counts=column(st.tuples(st.integers(11, 99), st.integers(2, 7)).map(lambda n: n[0] * 10 ** n[1])))
def test_shortened_counts(lang, counts):
    write = lambda n, at: format_compact_decimal(n, fraction_digits=1, locale=at)  # noqa: E731
    assert read_back(counts, write, lang, name="views") == counts


@QUICK
@given(tenths=column(st.integers(1, 10**5)), length=st.sampled_from(["long", "short"]))
def test_sizes(lang, tenths, length):
    sizes = [Decimal(each) / 10 for each in (*tenths, 15)]
    for unit, symbol in (("area-square-meter", "m²"), ("mass-kilogram", "kg"), ("length-kilometer", "km")):
        found = read_back(sizes, lambda n, at, u=unit: format_unit(n, u, length, locale=at), lang)
        assert found == [(each, symbol) for each in sizes]


@QUICK
@given(days=column(st.dates(date(1990, 1, 1), date(2040, 1, 1))))
def test_dates(lang, days):
    for length in ("short", "medium", "long", "full"):
        assert read_back(days, lambda day, at, n=length: format_date(day, n, at), lang) == days


@QUICK
@given(times=column(st.builds(time, st.integers(0, 23), st.integers(0, 59))))
def test_times(lang, times):
    times = [*times, time(19, 30)]
    found = read_back(times, lambda each, at: format_time(each, "short", locale=at), lang, forced="time")
    assert found == times


@QUICK
@given(counts=column(st.integers(1, 50)))
def test_durations_and_relative_dates(lang, counts):
    minutes = read_back(counts, lambda n, at: format_unit(n, "duration-minute", locale=at), lang)
    assert minutes == [60 * each for each in counts]
    ago = read_back(counts, lambda n, at: format_timedelta(timedelta(-n), "day", 999, True, locale=at), lang)
    assert ago == [MONDAY.date() - timedelta(each) for each in counts]
