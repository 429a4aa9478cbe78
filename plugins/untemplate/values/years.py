"""Settles dates that have no year, or that are relative, by their page and the time of its fetch. Never by today."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from untemplate.model.page import Page
from untemplate.model.value_type import Tense
from untemplate.values import locales
from untemplate.values.dates import month_of
from untemplate.values.relative_dates import Shift

NEAR = timedelta(550)  # a day falls on the same weekday again after five years at the least
GRACE = timedelta(31)  # what is upcoming may have begun, and a page may be a little stale
AT_HAND = timedelta(14)
MIN_RUN = 3  # dates, for their order to show anything
MOST = 0.6

_YEAR = r"(?<![\d#$£€.,/-])(?:19|20)\d\d(?!\d)"
_YEARS = re.compile(rf"({_YEAR})(?: ?[-–/] ?(\d\d|\d{{4}})(?![\d/-]))?")
_SECTION = re.compile(rf"(?:([^\W\d]+)\.?,? (?:de )?)?({_YEAR})(?:[年년](?: ?(\d\d?)[月월])?)?:?")
_STATED = re.compile(r"""["']((?:19|20)\d\d)-(\d\d)-(\d\d)(?=[T "'\\])""")
_COPYRIGHT = re.compile(r"(?:©|&copy;|&#169;|[Cc]opyright)[^<>\d]{0,20}(?:\d{4} ?[-–] ?)?(20\d\d)")


class Unsettled(NamedTuple):
    """A date that needs its page. It has a day of `dates.NO_YEAR`, or else a shift."""

    day: date | None
    clock: time | None
    weekday: int | None
    shift: Shift | None


def settle(
    dates: Sequence[tuple[str, Unsettled]], page: Page, locale: str | None, tense: Tense | None
) -> list[date | datetime | None]:
    """For one column's texts on a page, in order. A shift of hours or less gives an instant."""
    evidence = _Evidence(page, locale)
    yearless = [(text, each.day, each.weekday) for text, each in dates if each.day]
    settled = iter(evidence.days(yearless, tense) if yearless else ())
    return [next(settled) if each.day else evidence.shifted(each.shift) for _, each in dates]


def tense_of(dates: Sequence[Unsettled], page: Page) -> Tense | None:
    """What a list shows by itself: it has relative dates on one side, or it runs in order from the day of the fetch."""
    sides = {each.shift.by > timedelta() for each in dates if each.shift and each.shift.by}
    if len(sides) == 1:
        return "upcoming" if sides.pop() else "past"
    days = [each.day for each in dates if each.day]
    if page.dated and len(set(days)) >= MIN_RUN:
        today = page.fetched_at.date()
        tense: Tense
        for tense in ("upcoming", "past"):
            found = [each for day in days if (each := _beside_today(day, today, tense))]
            if found == sorted(found, reverse=tense == "past") and found and abs(found[0] - today) <= AT_HAND:
                return tense
    return None


class _Evidence:
    def __init__(self, page: Page, locale: str | None) -> None:
        self.page, self.locale = page, locale

    @cached_property
    def now(self) -> datetime | None:
        """By the site's own clock, where its country has one."""
        fetched = self.page.fetched_at
        zone = locales.time_zone(self.locale) if self.locale not in (None, "en") and not fetched.utcoffset() else None
        return (fetched.astimezone(zone) if zone else fetched) if self.page.dated else None

    def shifted(self, shift: Shift | None) -> date | datetime | None:
        if self.now is None or shift is None or shift.by is None:
            return None
        if shift.in_days:
            return self.now.date() + shift.by
        return (self.now.astimezone(UTC) + shift.by).astimezone(self.now.tzinfo)

    def days(self, written: list[tuple[str, date, int | None]], tense: Tense | None) -> list[date | None]:
        days = [day for _, day, _ in written]
        sources = (self._stated(days), self._by_section(written), self._by_title(days))
        found: list[date | None] = []
        for (_, day, weekday), *years in zip(written, *sources, strict=True):
            fitting = (_fitting(day, weekday, each) for each in years)
            only = next((each[0] for each in fitting if len(each) == 1), None)
            # Where the page speaks of other years than the fetch's, it may be an archive.
            is_current = all(self._is_about_now(each) for each in years)
            found.append(only or (self._by_fetch(day, weekday, tense) if is_current else None))
        return found

    def _is_about_now(self, years: set[int]) -> bool:
        return not years or (self.now is not None and any(abs(year - self.now.year) <= 1 for year in years))

    def _by_fetch(self, day: date, weekday: int | None, tense: Tense | None) -> date | None:
        today = self.now and self.now.date()
        if weekday is None:
            return _beside_today(day, today, tense) if today and tense else None
        anchors = {today.year} if today else self._mentioned_years
        fitting = _fitting(day, weekday, {year + step for year in anchors for step in (-1, 0, 1)})
        return fitting[0] if len(fitting) == 1 and (not today or abs(fitting[0] - today) <= NEAR) else None

    @cached_property
    def _full_dates(self) -> set[tuple[int, ...]]:
        return {tuple(map(int, each)) for each in _STATED.findall(self.page.text)}

    @cached_property
    def _mentioned_years(self) -> set[int]:
        years = {year for year, _, _ in self._full_dates} | set(map(int, _COPYRIGHT.findall(self.page.text)))
        return {max(years)} if years else set()

    def _stated(self, days: list[date]) -> list[set[int]]:
        """The years with which attributes or JSON give these days. A few such matches are chance."""
        years: dict[tuple[int, ...], set[int]] = {}
        for year, *day in self._full_dates:
            years.setdefault(tuple(day), set()).add(year)
        found = [years.get((day.month, day.day), set()) for day in days]
        return found if sum(map(bool, found)) >= MOST * len(days) else [set() for _ in days]

    def _by_section(self, written: list[tuple[str, date, int | None]]) -> list[set[int]]:
        """By the last heading above each date that is a year, or the date's own month with a year."""
        headings = (" ".join(each.text.split()) for each in self.page.document.select(_HEADINGS))
        sections = [found for text in headings if (found := _SECTION.fullmatch(text))]
        if not sections:
            return [set() for _ in written]
        shown = self.page.document.root.text
        starts, years = _places([each[0] for each in sections], shown), []
        for (_, day, _), place in zip(written, _places([text for text, _, _ in written], shown), strict=True):
            above = sections[number - 1] if (number := bisect_right(starts, place)) and place < len(shown) else None
            month = above and (
                int(above[3]) if above[3] else month_of(above[1].lower(), self.locale) if above[1] else 0
            )
            years.append({int(above[2])} if above and month in (0, day.month) else set())
        return years

    def _by_title(self, days: list[date]) -> list[set[int]]:
        """By the page's own title, which names a year or a season. A list that turns the year needs the season."""
        titles = " | ".join(each.text for each in self.page.document.select("head > title, h1, caption"))
        if not _YEARS.search(titles) and len(second := self.page.document.select("h2")) == 1:
            titles = second[0].text
        years: set[int] = set()
        for first, last in _YEARS.findall(titles):
            years |= {int(first), int(first[: 4 - len(last)] + last)}
        steps = [(later - earlier).days for earlier, later in pairwise(days)]
        rises = sum(step > 0 for step in steps) >= sum(step < 0 for step in steps)
        turns = [at + 1 for at, step in enumerate(steps) if step and (step > 0) != rises]
        if len(turns) != 1 or abs(steps[turns[0] - 1]) < _TURN_DAYS:
            return [years for _ in days]
        if len(years) == 2 and max(years) - min(years) == 1:
            return [{max(years) if (at >= turns[0]) == rises else min(years)} for at in range(len(days))]
        return [{year + step for year in years for step in (-1, 0, 1)} for _ in days]


_HEADINGS = "h1, h2, h3, h4, h5, h6, caption, summary, dt, th[colspan], td[colspan]"
_TURN_DAYS = 120  # a smaller step back is only a list that is not quite in order


def _places(texts: Sequence[str], shown: str) -> list[int]:
    """Where each text stands, each after the one before it; past the end for one that doesn't."""
    places, at = [], 0
    for text in texts:
        found = shown.find(text, at)
        places.append(len(shown) if found < 0 else found)
        at = at if found < 0 else found + len(text)
    return places


def _fitting(day: date, weekday: int | None, years: set[int]) -> list[date]:
    found = []
    for year in sorted(years):
        try:
            found.append(day.replace(year=year))
        except ValueError:  # February 29
            continue
    return [each for each in found if weekday in (None, each.weekday())]


def around(day: date, other: date) -> list[date]:
    """A day with no year in the other's year, and in those before and after."""
    return _fitting(day, None, {other.year - 1, other.year, other.year + 1})


def _beside_today(day: date, today: date, tense: Tense) -> date | None:
    near = around(day, today)
    if tense == "upcoming":
        return next((each for each in near if each >= today - GRACE), None)
    return next((each for each in reversed(near) if each <= today + timedelta(1)), None)
