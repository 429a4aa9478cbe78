"""Days. Timestamps build on this type."""

from __future__ import annotations

import calendar
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from typing import Any

import pyarrow as pa
from msgspec.structs import replace

from untemplate.model.page import Page
from untemplate.model.value_type import ValueType
from untemplate.values import years
from untemplate.values.clocks import CLOCK, plain_clocks, sharing_half
from untemplate.values.column_type import MIN_READ, ColumnType, OpenFormat, parser
from untemplate.values.dates import CENTURY_PIVOT, MONTHS, NO_YEAR, ORDERS, Moment, find_moment, month_of
from untemplate.values.numbers import plain
from untemplate.values.ranges import Range, cuts
from untemplate.values.sample import GLANCE, ColumnSample
from untemplate.values.years import Unsettled

_BARE_DAY = re.compile(r"(?:[^\W\d]+\.?,? )?\d\d?(?:\.|st|nd|rd|th|er)?")
_FIRST_DAY = re.compile(r"(?:[^\W\d]+\.?,? )?(?<!\d)\d\d?(?!\d)(?:\.|st|nd|rd|th)?")
_DAY_AND_YEAR = re.compile(r"(\d\d?)(?:st|nd|rd|th|[日일])?(?:,? (\d{4}))?")
# By name alone, since "2023-11" and "03/2024" may be a season or a file's number.
_MONTH = re.compile(r"[^\W\d_]{3,}\.?,? (?:del? )?\d{4}(?: г\.)?|\d{4} ?[年년] ?\d\d? ?(?P<sign>[月월])")


class Date(ColumnType):
    rank = 100
    high = "_end"
    among_words = True

    def stored_as(self, type: ValueType) -> pa.DataType:
        return pa.date32()

    def read(self, type: ValueType, text: str) -> Any:
        moment = _find(type, text)
        return moment and self.value(type, moment)

    def value(self, type: ValueType, moment: Moment) -> Any:
        if moment.clock not in (None, time()) and not type.loose and not moment.shift:
            return None
        return day_of(type, moment)

    def read_ends(self, type: ValueType, low: str, high: str) -> Range | None:
        for first, last in _completed(type, low, high):
            ends = Range(self.value(type, first), self.value(type, last))
            if None in ends or first.shift or last.shift:
                continue
            if isinstance(ends.low, Unsettled) and isinstance(ends.high, date):
                ends = Range(self.joined(type, _last_before(ends.low.day, _date(ends.high)), ends.low.clock), ends.high)
            ends = self.in_order(type, ends)
            if ends.low and ends.high and (isinstance(ends.low, Unsettled) or ends.low <= ends.high):
                return ends
        return None

    def read_span(self, type: ValueType, text: str) -> Range | None:
        first = None if type.format else _first_of_month(text, type.locale or type.language)
        return Range(first, first.replace(day=calendar.monthrange(first.year, first.month)[1])) if first else None

    def in_order(self, type: ValueType, ends: Range) -> Range:
        """With the year of the start for an end that has none."""
        if isinstance(ends.high, Unsettled) and isinstance(ends.low, date):
            return Range(ends.low, self.joined(type, _first_after(ends.high.day, _date(ends.low)), ends.high.clock))
        return ends

    def joined(self, type: ValueType, day: date | None, clock: time | None) -> Any:
        return day and _date(day)

    def is_likely(self, sample: ColumnSample) -> bool:
        trial = ValueType(language=sample.words_in, partial=True)
        texts = [text for text in sample.texts[:GLANCE] if len(text) < 12] if not sample.glance else sample.glance
        moments = [] if all(map(str.isdecimal, texts)) else _moments(trial, sample, texts)
        if moments:
            return self.suits(moments)
        return self.suits(
            [Moment({None: day}, None) for text in texts if (day := _first_of_month(text, sample.words_in))]
        )

    def suits(self, moments: list[Moment]) -> bool:
        return any(each.clock in (None, time()) for each in moments)

    def fit(self, type: ValueType, sample: ColumnSample) -> ValueType:
        type = replace(type, locale=sample.locale, language=sample.language, loose=sample.declared, partial=True)
        moments = _moments(type, sample, sample.texts)
        order = sample.date_order([set(each.days) for each in moments if each.days and None not in each.days])
        type = self.with_clocks(replace(type, date_order=order, tense=sample.tense), moments)
        if not any(each.shift or min(each.days.values()).year == NO_YEAR for each in moments):
            return replace(type, partial=sample.declared)
        read = parser(replace(type, range=True))
        shown = {
            years.tense_of(
                [low for text in texts if (ends := read(text)) and isinstance(low := ends.low, Unsettled)], page
            )
            for page, texts in (sample.by_page() if type.tense is None else ())
        } - {None}
        return replace(type, tense=shown.pop()) if len(shown) == 1 else type

    def with_clocks(self, type: ValueType, moments: list[Moment]) -> ValueType:
        return type

    def open_format(self, type: ValueType) -> OpenFormat | None:
        if type.date_order:
            return None
        choices = [replace(type, date_order=order) for order in ORDERS]
        return OpenFormat(choices, "which number is the day", "set `locale` in the spec, such as en-GB or en-US")

    def doubt(self, type: ValueType, sample: ColumnSample) -> str | None:
        read, total, lacking = parser(type), 0, []
        pages: list[tuple[Page | None, list[str]]] = list(sample.by_page()) if type.partial else []
        for page, texts in pages if any(texts for _, texts in pages) else [(None, sample.texts * type.partial)]:
            values = list(map(read, texts))
            total += sum(value is not None for value in values)
            for text, value, settled in zip(texts, values, self.settle(type, texts, values, page), strict=True):
                low = _low(value)
                is_vague = isinstance(low, Unsettled) and low.shift and low.shift.by is None
                if value is not None and settled is None and not (is_vague and page and page.dated):
                    lacking.append((text, low, page))
        if len(lacking) <= (1 - MIN_READ) * total:
            return None
        text, low, page = lacking[0]
        if low.shift or page is None or not page.dated:
            lack = "counts from the time of the fetch" if low.shift else "has no year that its page settles"
            return f"{text!r} {lack}, and a saved page doesn't say when it was fetched"
        return f"{text!r} has no year that its page settles; set `dates: upcoming` or `dates: past` in the spec"

    def remarks(self, type: ValueType, sample: ColumnSample) -> list[str]:
        moments = sample.found(lambda text: _find(type, text))
        told = []
        if any(each.short_year for each in moments):
            told.append(f"has years of two digits, read as 19{CENTURY_PIVOT} to 20{CENTURY_PIVOT - 1}")
        # Publishing systems declare American English by default.
        is_open = all(each.days.keys() != {"MDY"} for each in moments)
        if type.date_order == "MDY" and is_open and not sample.locale:
            told.append(
                f"is read with the month first, as its pages declare {sample.language}; `locale` overrules that"
            )
        return told

    def needs_page(self, type: ValueType) -> bool:
        return type.partial

    def settle(self, type: ValueType, texts: Sequence[str], values: list[Any], page: Page | None) -> list[Any]:
        places = [at for at, value in enumerate(values) if isinstance(_low(value), Unsettled)]
        dates = [(texts[at], _low(values[at])) for at in places]
        locale = type.locale or type.language
        days = years.settle(dates, page, locale, type.tense) if page and places else [None] * len(places)
        settled = list(values)
        for at, (_, low), day in zip(places, dates, days, strict=True):
            settled[at] = value = self.joined(type, day, low.clock)
            if value is not None and isinstance(ends := values[at], Range):
                if None in ends or ends.low is ends.high:
                    settled[at] = Range(ends.low and value, ends.high and value)
                else:
                    settled[at] = self.in_order(type, Range(value, ends.high))
        return settled


def _find(type: ValueType, text: str) -> Moment | None:
    locale = type.locale or type.language
    if type.format:
        return _by_format(type.format, text, locale)
    return find_moment(text, locale, loose=type.loose, partial=type.partial)


def _first_of_month(text: str, locale: str | None) -> date | None:
    if not (month := _MONTH.fullmatch(text := plain(text))):
        return None
    whole = f"{text}1{'日' if month['sign'] == '月' else '일'}" if month["sign"] else f"1 {text}"
    moment = find_moment(whole, locale)
    return moment and moment.day(None)


def _moments(type: ValueType, sample: ColumnSample, texts: Sequence[str]) -> list[Moment]:
    """In "Aug 23, 2025 4-6pm" neither end is a date by itself."""
    found: list[Moment] = []
    for text in texts:
        joined = (end for cut in cuts(text) for ends in _completed(type, *cut) for end in ends)
        found += sample.found(lambda each: _find(type, each), [text]) or joined
    return found


def _by_format(format: str, text: str, locale: str | None) -> Moment | None:
    text, format = plain(text), format.replace("%-", "%")
    if re.search("%[bB]", format):  # strptime knows only English
        length = None if "%B" in format else 3
        text = re.sub(
            r"[^\W\d_]+",
            lambda word: MONTHS[n - 1][:length] if (n := month_of(word[0].lower(), locale)) else word[0],
            text,
        )
    if not re.search("%[yYG]", format):
        text, format = f"{text} {NO_YEAR:04}", f"{format} %Y"
    try:
        found = datetime.strptime(text, format)
    except (ValueError, re.error):
        return None
    return Moment({None: found.date()}, found.timetz() if re.search("%[HI]", format) else None)


def day_of(type: ValueType, moment: Moment) -> date | Unsettled | None:
    if moment.shift:
        return Unsettled(None, moment.clock, None, moment.shift)
    day = moment.day(type.date_order)
    return Unsettled(day, moment.clock, moment.weekday, None) if day and day.year == NO_YEAR else day


def _completed(type: ValueType, low: str, high: str) -> Iterator[tuple[Moment, Moment]]:
    """The ends, where one may lack the day, the month or the year that the other has."""
    type, locale = replace(type, partial=True), type.locale or type.language
    low, high = (plain_clocks(end.lower(), locale).strip() for end in (low, high))
    pairs = [(low, high)]
    if CLOCK.fullmatch(high):
        low = sharing_half(low, high)
        pairs = [(low, CLOCK.sub(high, low, count=1))] if CLOCK.search(low) else []
    elif (end := _DAY_AND_YEAR.fullmatch(high)) and (
        start := re.search(r"(?<![\d:])\d\d?(?=(?:[a-z]{2}|[日일])?$)", low)
    ):
        pairs = [(low, f"{low[: start.start()]}{end[1]}{low[start.end() :]} {end[2] or ''}")]
    elif _BARE_DAY.fullmatch(low) and not _find(type, low):
        pairs = [(_FIRST_DAY.sub(low, high, count=1), high)]
    for pair in pairs:
        first, last = (_find(type, end) for end in pair)
        if first and last:
            zone = last.clock.tzinfo if last.clock else None
            yield (
                first._replace(clock=first.clock.replace(tzinfo=first.clock.tzinfo or zone)) if first.clock else first,
                last,
            )


def _low(value: Any) -> Any:
    return (value.low or value.high) if isinstance(value, Range) else value


def _date(value: date) -> date:
    return value.date() if isinstance(value, datetime) else value


def _last_before(day: date | None, limit: date) -> date | None:
    return next((each for each in reversed(years.around(day, limit)) if each <= limit), None) if day else None


def _first_after(day: date | None, limit: date) -> date | None:
    return next((each for each in years.around(day, limit) if each >= limit), None) if day else None


TYPE = Date()
