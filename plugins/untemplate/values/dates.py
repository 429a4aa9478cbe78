"""Dates and times: numbers in a stated order, or a month's name with a day and a year. Nothing is filled in."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta, timezone
from typing import NamedTuple

from untemplate.model.value_type import DateOrder
from untemplate.values import locales
from untemplate.values.numbers import plain

ORDERS: tuple[DateOrder, ...] = ("DMY", "MDY", "YMD")
MAX_TEXT = 100  # a longer text is prose, whatever date it holds
CENTURY_PIVOT = 69  # as in POSIX: 69 is 1969, and 68 is 2068

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_ENGLISH = locales.Calendar(
    {name[:length]: number for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, 9)},
    frozenset(name[:length] for name in _WEEKDAYS.split() for length in (3, 4, 5, 9)),
)
ENGLISH_MONTH = rf"(?:{'|'.join(sorted(_ENGLISH.months, key=len, reverse=True))})\.?"  # in lower case
_OF_THE_HOUR = frozenset({"at", "à", "a", "um", "uhr", "las", "às", "alle", "ore", "om", "kl", "в", "h"})
_FILLERS = _OF_THE_HOUR | frozenset(
    {"st", "nd", "rd", "th", "of", "the", "on", "t", "de", "del", "er", "º", "le", "den", "r", "г", "года"}
)
# Hours from UTC. Abbreviations with several meanings, such as CST, IST and BST, are left out.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3, "jst": 9}
_ZONES |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_TIME = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?)(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?(?![\d:])"
    r"|(?= ?[ap]\.?m\b))(?: ?(?P<half>[ap])\.?m\b\.?)?"
    rf"(?: ?(?P<zone>{'|'.join(_ZONES)})\b)?"
    r"(?: ?(?P<sign>[-+])(?P<hours>\d\d|(?<=[tc][-+])\d)(?::?(?P<minutes>[0-5]\d))?$)?"
)
_NUMERIC = re.compile(
    r"(?<![\d./-])(\d{1,4})(?P<separator>[-/]|\. ?)(\d\d?)(?P=separator)(\d{1,4})(?![-/.]?\d)"
    r"|(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]"
)
_SPAN = re.compile(r"(?<![-\d])\d\d?(?: ?- ?\d|-\s)")  # of days or hours, as in "June 10-12"
_TOKEN = re.compile(r"\d+|[^\s\d.,/|·•@():'-]+")


class Moment(NamedTuple):
    """A date as it is written."""

    days: dict[DateOrder | None, date]  # by the order that gives it; under None, where the text leaves no doubt
    clock: time | None
    short_year: bool

    def day(self, order: DateOrder | None) -> date | None:
        if None in self.days or order is not None:
            return self.days.get(None) or self.days.get(order)
        readings = set(self.days.values())
        return readings.pop() if len(readings) == 1 else None


def find_moment(text: str, locale: str | None = None, *, loose: bool = False) -> Moment | None:
    """The date that a text is or, if `loose`, that it holds among other words."""
    if not 6 <= len(text) <= MAX_TEXT:
        return None
    try:
        if text[4] == "-" == text[7:8] and text[5] != "W" and (len(text) == 10 or text[10:14:3] == "T:"):
            exact = datetime.fromisoformat(text)
            return Moment({None: exact.date()}, exact.timetz() if len(text) > 10 else None, False)
        text = plain(text).lower()
        clock = None
        if match := _TIME.search(text):
            if _ends_later(match):
                return None
            clock, text = _clock(match), f"{text[: match.start()]} {text[match.end() :]}"
        if match := _NUMERIC.search(text):
            return _numeric(match, clock, locale, loose)
        moment = _named(tokens := _TOKEN.findall(text), clock, locale, loose)
        has_bare_hour = clock is None and not _OF_THE_HOUR.isdisjoint(tokens)
        return None if moment and moment.short_year and (has_bare_hour or _SPAN.search(text)) else moment
    except ValueError:  # no such day or hour
        return None


def _ends_later(match: re.Match[str]) -> bool:
    """In "10:00-12:00" the second time is an end, and no offset from UTC. An offset is written more formally."""
    if match["sign"] != "-" or match["second"] or match["zone"] or match.string[: match.start()].endswith("t"):
        return False
    return not re.search(r" -|-\d{4}$", match[0])


def _clock(match: re.Match[str]) -> time:
    hour = int(match["hour"])
    if match["half"] and hour <= 12:
        hour = hour % 12 + (12 if match["half"] == "p" else 0)
    zone = None
    if match["sign"]:
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        zone = timezone(-offset if match["sign"] == "-" else offset)
    elif match["zone"]:
        zone = timezone(timedelta(hours=_ZONES[match["zone"]]))
    microsecond = int((match["fraction"] or "").ljust(6, "0")[:6])
    return time(hour, int(match["minute"] or 0), int(match["second"] or 0), microsecond, zone)


def _numeric(match: re.Match[str], clock: time | None, locale: str | None, loose: bool) -> Moment | None:
    rest = _TOKEN.findall(f"{match.string[: match.start()]} {match.string[match.end() :]}")
    if any(token.isdecimal() for token in rest) or not (loose or _are_padding(rest, locale)):
        return None
    first, second, third = (part for part in match.groups() if part and part.isdecimal())
    if len(first) == 4:
        return Moment({None: date(_year(first), int(second), int(third))}, clock, False) if len(third) <= 2 else None
    is_version = len(third) == 2 and match["separator"] == "." and len(first + second) < 4
    if len(first) > 2 or len(third) not in (2, 4) or (is_version and not loose):
        return None
    readings: dict[DateOrder, tuple[str, str, str]] = {"DMY": (third, second, first), "MDY": (third, first, second)}
    if len(first) == len(second) == len(third):
        readings["YMD"] = (first, second, third)
    days: dict[DateOrder | None, date] = {}
    for order, (year, month, day) in readings.items():
        try:
            days[order] = date(_year(year), int(month), int(day))
        except ValueError:
            continue
    return Moment(days, clock, len(third) == 2) if days else None


def _named(tokens: list[str], clock: time | None, locale: str | None, loose: bool) -> Moment | None:
    numbers = [token for token in tokens if token.isdecimal()]
    if len(numbers) != 2 or (len(tokens) > 9 and not loose):
        return None
    day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    if len(day) > 2 or len(year) not in (2, 4):
        return None
    # The month stands beside the day, so a weekday that is spelled like a month ("mar. 5 juin") is not taken for it.
    tokens = [token for token in tokens if token not in _FILLERS]
    place = tokens.index(day)
    for beside in (place + 1, place - 1):
        if not 0 <= beside < len(tokens) or tokens[beside].isdecimal():
            continue
        word = tokens[beside]
        rest = [token for at, token in enumerate(tokens) if at != beside and not token.isdecimal()]
        month = locales.calendar(locale).months.get(word) if locale else None
        month = month or _ENGLISH.months.get(word) or (len(year) == 4 and locales.calendar(None).months.get(word))
        if month and (loose or _are_padding(rest, locale)):
            return Moment({None: date(_year(year), month, int(day))}, clock, len(year) == 2)
    return None


def _are_padding(words: list[str], locale: str | None) -> bool:
    others = [word for word in words if word not in _FILLERS and word not in _ENGLISH.weekdays]
    return not others or (len(others) <= 2 and locales.calendar(locale).weekdays.issuperset(others))


def _year(digits: str) -> int:
    year = int(digits)
    if len(digits) == 2:
        return year + (1900 if year >= CENTURY_PIVOT else 2000)
    if not 1000 <= year < 2400:  # a part number, or a year of the Thai calendar
        raise ValueError(digits)
    return year
