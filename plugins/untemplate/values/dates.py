"""Dates as they are written: numbers in some order, a month's name, or words that count from now."""

from __future__ import annotations

import re
from datetime import date, datetime, time
from typing import NamedTuple

from untemplate.model.value_type import DateOrder
from untemplate.values import locales
from untemplate.values.clocks import CLOCK, clock_of, ends_later, may_be_either_half, plain_clocks
from untemplate.values.numbers import plain
from untemplate.values.relative_dates import Shift, find_shift

ORDERS: tuple[DateOrder, ...] = ("DMY", "MDY", "YMD")
MAX_TEXT = 100  # a longer text is prose, whatever date it holds
CENTURY_PIVOT = 69  # as in POSIX: 69 is 1969, and 68 is 2068
NO_YEAR = 4  # stands for the year that a date lacks; a leap year, so that it has every day

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ENGLISH = locales.Calendar(
    {name[:length]: number for number, name in enumerate(MONTHS, 1) for length in (3, 4, 9)},
    {name[:length]: number for number, name in enumerate(WEEKDAYS) for length in (3, 4, 5, 9)}
    | {sign: number for signs in ("月火水木金土日", "월화수목금토일") for number, sign in enumerate(signs)},
)
ENGLISH_MONTH = rf"(?:{'|'.join(sorted(_ENGLISH.months, key=len, reverse=True))})\.?"  # in lower case
_CLOCK_LABEL = re.compile(r"[,|•·–-] ?[^\W\d]{3,}: ?$")  # as in "July 20, doors: 8 pm"
_OF_THE_HOUR = frozenset({"at", "à", "a", "um", "uhr", "las", "às", "alle", "ore", "om", "kl", "в", "h", "o", "klo"})
_FILLERS = _OF_THE_HOUR | frozenset(
    {"st", "nd", "rd", "th", "of", "the", "on", "t", "de", "del", "er", "º", "le", "den", "r", "г", "года", "р", "،"}
)
_NUMERIC = re.compile(
    r"(?<![\d./-])(\d{1,4})(?P<separator>[-/]|\. ?)(\d\d?)(?P=separator)(\d{1,4})(?![-/.]?\d)"
    r"|(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]"
)
_NUMERIC_DAY = re.compile(r"(?<![\d./-])(\d\d?)(?:(\.) ?(\d\d?)\.|[-/](\d\d?)| ?[月월] ?(\d\d?) ?[日일])(?![-/.]?\d)")
_ERA = re.compile(r"(令和|平成|昭和|民國) ?(\d{1,3}|元)(?= ?年)")
_VIETNAMESE = re.compile(r"(?:ngày )?\b(\d\d?) (?:tháng|thg) (\d\d?),? (?:năm )?(\d{4})")
_THAI_STOPS = re.compile(r"(?<=[ก-๛])\.(?: ?[พค]\.ศ\.)?|[พค]\.ศ\.")
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911}
_ISLAMIC_YEARS = range(1300, 1500)  # in figures these are Persian or Arabic years far more often than medieval ones
_THAI_YEARS, _THAI_LEAD = range(2400, 2700), 543
_SPAN = re.compile(r"(?<![-\d])\d\d?(?: ?- ?\d|-\s)")  # of days or hours, as in "June 10-12"
_TOKEN = re.compile(r"\d+|[^\s\d.,/|·•@():'-]+")
_NO_DAYS: dict[DateOrder | None, date] = {}


class Moment(NamedTuple):
    """A date as it is written."""

    days: dict[DateOrder | None, date]  # by the order that gives it; under None, where the text leaves no doubt
    clock: time | None
    short_year: bool = False
    weekday: int | None = None  # of a date with no year
    shift: Shift | None = None  # in place of `days`
    half: bool | None = None  # whether the time says am or pm; None if it needs neither

    def day(self, order: DateOrder | None) -> date | None:
        if None in self.days or order is not None:
            return self.days.get(None) or self.days.get(order)
        readings = set(self.days.values())
        return readings.pop() if len(readings) == 1 else None


def find_moment(text: str, locale: str | None = None, *, loose: bool = False, partial: bool = False) -> Moment | None:
    """The date that a text is or, if `loose`, that it holds among other words. A `partial` one needs no year."""
    if not (2 if partial else 6) <= len(text) <= MAX_TEXT:
        return None
    try:
        is_iso = text[4:5] == "-" == text[7:8] and text[5] != "W" and (len(text) == 10 or text[10:14:3] == "T:")
        if is_iso and text.isascii() and "15" <= text[:2] < "24":
            exact = datetime.fromisoformat(text)
            return Moment({None: exact.date()}, exact.timetz() if len(text) > 10 else None)
        text = plain_clocks(plain(text).lower(), locale)
        if not text.isascii():
            text = _ERA.sub(lambda era: str(_ERAS[era[1]] + int(era[2].replace("元", "1"))), text)
            text = _THAI_STOPS.sub("", _VIETNAMESE.sub(r"\3-\2-\1", text))
        if not (match := CLOCK.search(text)):
            return _dated(text, None, locale, loose, partial)
        if ends_later(match):
            return None
        before, after, clock = text[: match.start()], text[match.end() :], clock_of(match)
        moment = _dated(f"{before} {after}", clock, locale, loose, partial)
        if moment is None and (label := _CLOCK_LABEL.search(before)):
            moment = _dated(f"{before[: label.start()]} {after}", clock, locale, loose, partial)
        half = True if match["half"] else False if may_be_either_half(match) else None
        return moment and moment._replace(half=half)
    except (ValueError, OverflowError):  # no such day or hour
        return None


def month_of(word: str, locale: str | None) -> int | None:
    own = locales.calendar(language).months.get(word) if (language := locales.foreign(locale)) else None
    return own or _ENGLISH.months.get(word)


def weekday_of(word: str, locale: str | None) -> int | None:
    own = locales.calendar(language).weekdays.get(word) if (language := locales.foreign(locale)) else None
    return _ENGLISH.weekdays.get(word) if own is None else own


def _dated(text: str, clock: time | None, locale: str | None, loose: bool, partial: bool) -> Moment | None:
    if match := _NUMERIC.search(text):
        return _numeric(match, clock, locale, loose)
    tokens = _TOKEN.findall(text)
    moment = _named(tokens, clock, locale, loose)
    if moment and moment.short_year:
        has_bare_hour = clock is None and not _OF_THE_HOUR.isdisjoint(tokens)
        return None if has_bare_hour or _SPAN.search(text) else moment
    if moment or not partial:
        return moment
    words = [word for word in text.split() if word not in (",", "-", "@") and not (clock and word in _OF_THE_HOUR)]
    if shift := find_shift(text.split(), locale, False) or find_shift(words, locale, loose):
        return Moment(_NO_DAYS, clock, shift=shift)
    return _yearless(text, tokens, clock, locale, loose)


def _numeric(match: re.Match[str], clock: time | None, locale: str | None, loose: bool) -> Moment | None:
    rest = _around(match)
    if any(token.isdecimal() for token in rest) or not (loose or _are_padding(rest, locale)):
        return None
    first, second, third = (part for part in match.groups() if part and part.isdecimal())
    if len(first) == 4:
        return Moment({None: _date(first, int(second), int(third), locale)}, clock) if len(third) <= 2 else None
    is_version = len(third) <= 2 and match["separator"] == "." and len(first + second) < 4
    if len(first) > 2 or (is_version and not loose):
        return None
    readings: dict[DateOrder, tuple[str, str, str]] = {}
    if len(third) in (2, 4):
        readings = {"DMY": (third, second, first), "MDY": (third, first, second)}
    if len(first) == 2 >= len(third) and (len(second + third) == 4 or _puts_year_first(locale)):
        readings["YMD"] = (first, second, third)
    days: dict[DateOrder | None, date] = {}
    for order, (year, month, day) in readings.items():
        try:
            days[order] = _date(year, int(month), int(day), locale)
        except ValueError:
            continue
    return Moment(days, clock, len(third) <= 2) if days else None


def _named(tokens: list[str], clock: time | None, locale: str | None, loose: bool) -> Moment | None:
    numbers = [token for token in tokens if token.isdecimal()]
    if len(numbers) != 2 or (len(tokens) > 9 and not loose):
        return None
    day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    if len(day) > 2 or len(year) not in (2, 4):
        return None
    for word, rest in _beside(tokens, day):
        if int(year) in _ISLAMIC_YEARS and _language(locale) == "fa":
            import jdatetime

            names = jdatetime.date.j_months_fa
            return Moment({None: _date(year, names.index(word) + 1, int(day), locale)}, clock)
        month = month_of(word, locale) or (len(year) == 4 and locales.calendar(None).months.get(word))
        if month and (loose or _are_padding(rest, locale)):
            found = (
                date(int(year), month, int(day)) if 1000 <= int(year) < 1500 else _date(year, month, int(day), locale)
            )
            return Moment({None: found}, clock, len(year) == 2)
    return None


def _yearless(text: str, tokens: list[str], clock: time | None, locale: str | None, loose: bool) -> Moment | None:
    numbers = [token for token in tokens if token.isdecimal()]
    readings: list[tuple[dict[DateOrder | None, tuple[int, int]], list[str]]] = []
    if len(numbers) == 1 and len(numbers[0]) <= 2:
        months = ((month_of(word, locale), rest) for word, rest in _beside(tokens, numbers[0]))
        readings = [({None: (month, int(numbers[0]))}, rest) for month, rest in months if month]
    elif len(numbers) == 2 and (match := _NUMERIC_DAY.search(text)):
        first, second, rest = int(numbers[0]), int(numbers[1]), _around(match)
        if match[2] or match[5]:
            readings = [({None: (second, first) if match[2] else (first, second)}, rest)]
        elif clock or loose or any(weekday_of(word, locale) is not None for word in rest):  # "1/5" is no date
            readings = [({"DMY": (second, first), "MDY": (first, second), "YMD": (first, second)}, rest)]
    for orders, rest in readings:
        named = [weekday_of(word, locale) for word in rest if word not in _FILLERS]
        weekdays = set(named) - {None, locales.ANY_DAY}
        days = {order: date(NO_YEAR, *each) for order, each in orders.items() if len(orders) == 1 or 0 < each[0] <= 12}
        if days and (loose or None not in named):
            return Moment(days, clock, weekday=weekdays.pop() if len(weekdays) == 1 else None)
    return None


def _beside(tokens: list[str], day: str) -> list[tuple[str, list[str]]]:
    """The words next to the day, each with the others. So in "mar. 5 juin" the weekday is not taken for March."""
    tokens = [token for token in tokens if token not in _FILLERS]
    place = tokens.index(day)
    return [
        (tokens[beside], [token for at, token in enumerate(tokens) if at != beside and not token.isdecimal()])
        for beside in (place + 1, place - 1)
        if 0 <= beside < len(tokens) and not tokens[beside].isdecimal()
    ]


def _around(match: re.Match[str]) -> list[str]:
    return _TOKEN.findall(f"{match.string[: match.start()]} {match.string[match.end() :]}")


def _are_padding(words: list[str], locale: str | None) -> bool:
    others = [word for word in words if word not in _FILLERS and weekday_of(word, locale) is None]
    return not others or (len(others) <= 2 and all(word in locales.calendar(None).weekdays for word in others))


def _puts_year_first(locale: str | None) -> bool:
    return (language := locales.foreign(locale)) is not None and locales.date_order(language) == "YMD"


def _language(locale: str | None) -> str:
    return (locale or "").partition("-")[0]


def _date(digits: str, month: int, day: int, locale: str | None) -> date:
    """In the calendar that the year and the language point to."""
    year, language = int(digits), _language(locale)
    if len(digits) == 2 and language not in ("fa", "th"):
        return date(year + (1900 if year >= CENTURY_PIVOT else 2000), month, day)
    if year in _ISLAMIC_YEARS and language == "fa":
        import jdatetime

        converted: date = jdatetime.date(year, month, day).togregorian()
        return converted
    if year in _THAI_YEARS and language == "th":
        return date(year - _THAI_LEAD, month, day)
    if not 1000 <= year < 2400 or year in _ISLAMIC_YEARS:  # a part number, or a year of another calendar
        raise ValueError(digits)
    return date(year, month, day)
