"""Times of day, by the page's own clock."""

from __future__ import annotations

import re
from datetime import datetime, time
from math import inf
from statistics import median

import pyarrow as pa
from msgspec.structs import replace

from untemplate.model.value_type import ValueType
from untemplate.values import locales
from untemplate.values.clocks import CLOCK, clock_of, may_be_either_half, plain_clocks, sharing_half
from untemplate.values.column_type import ColumnType
from untemplate.values.dates import MAX_TEXT
from untemplate.values.numbers import plain
from untemplate.values.ranges import Range
from untemplate.values.sample import CODE_NAME, DURATION_NAME, ColumnSample

MIN_TIMES = 5  # for their look alone to tell times from lengths or scores

_TIME_NAME = re.compile(
    r"time|(^|_)(starts?|ends?|doors?|opens?|closes?|begin+|kick_?off)(_|$)|depart|arriv|abfahrt|ankunft|zeit|einlass"
    r"|heure|hora|orario|tijd|godzina|время|時[間刻]|时间|시간"
)
_BARE_HOUR = re.compile(r"(?<![\d:])(\d\d?) ?h$")
_DOTTED = re.compile(r"(?:[01]?\d|2[0-3])\.[0-5][05]")
_MIDNIGHT = re.compile(r"(?:12(?::00)? ?)?midnight")
_PADDING = re.compile(r"(?:at|um|à|a las|às|alle|om|в|@)? ?[.]?")
_ONLY_FIGURES = re.compile(r"[\d:h -]+(?:min|hrs?|std\.?)?", re.IGNORECASE)


class Time(ColumnType):
    rank = 60
    high = "_end"
    among_words = True

    def stored_as(self, type: ValueType) -> pa.DataType:
        return pa.time64("us")

    def read(self, type: ValueType, text: str) -> time | None:
        try:
            if type.format:
                return datetime.strptime(plain(text), type.format.replace("%-", "%")).time()
            found = _find(text, type.language, type.loose)
            # Nothing converts a time with no date, so a column keeps to the zone that its sample had.
            if not found or (_zone(found) and _zone(found) not in type.units):
                return None
            return None if type.half_days and may_be_either_half(found) else clock_of(found).replace(tzinfo=None)
        except ValueError:
            return None

    def read_ends(self, type: ValueType, low: str, high: str) -> Range | None:
        low, high = (_plain(end, type.language) for end in (low, high))
        ends = Range(self.read(type, sharing_half(low, high)), self.read(type, high))
        return None if None in ends else ends

    def is_likely(self, sample: ColumnSample) -> bool:
        found = sample.found(lambda text: _find(text, sample.words_in, False), sample.glance)
        if _is_dotted(sample):
            return True
        if not found or sample.is_named(CODE_NAME):
            return False
        if sample.is_named(DURATION_NAME) and not any(each["half"] for each in found):
            return False
        hours = [int(each["hour"]) for each in found]
        if max(hours) > 23:
            return False
        if not all(map(_ONLY_FIGURES.fullmatch, sample.glance)):
            return True  # "pm", "Uhr" and the like say so
        is_padded = all(len(each["hour"]) == 2 for each in found)
        minutes = [int(each["minute"] or 0) for each in found]
        by_day = min(hours) > 4 or (len(hours) >= MIN_TIMES and median(hours) > 8)
        if sample.is_named(_TIME_NAME):
            is_whole_day = max(hours) > 12 or is_padded or bool(locales.foreign(sample.words_in))
            return is_whole_day and (is_padded or by_day)
        # The rounder the minutes, the fewer it takes to show that they are no seconds.
        needed = next((count for step, count in ((15, 2), (5, 3)) if not any(each % step for each in minutes)), 0)
        return by_day and max(hours) > 12 and len(found) >= (needed or (MIN_TIMES if is_padded else inf))

    def fit(self, type: ValueType, sample: ColumnSample) -> ValueType:
        type = replace(type, loose=sample.declared, language=sample.words_in)
        if _is_dotted(sample) and not type.format:
            return replace(type, format="%H.%M")
        found = sample.found(lambda text: _find(text, type.language, type.loose))
        zones = {zone for each in found if (zone := _zone(each))}
        return replace(
            type, half_days=any(each["half"] for each in found), units=tuple(zones) if len(zones) == 1 else ()
        )


def _is_dotted(sample: ColumnSample) -> bool:
    """ "19.30" is a time only under the name of one."""
    is_named = sample.declared or (sample.is_named(_TIME_NAME) and not sample.is_named(DURATION_NAME))
    return is_named and bool(sample.glance) and all(map(_DOTTED.fullmatch, sample.glance))


def _plain(text: str, locale: str | None) -> str:
    return _BARE_HOUR.sub(r"\1:00", plain_clocks(_MIDNIGHT.sub("12 am", plain(text).lower()), locale).strip())


def _find(text: str, locale: str | None, loose: bool) -> re.Match[str] | None:
    text = _plain(text, locale) if len(text) <= MAX_TEXT else ""
    found = list(CLOCK.finditer(text))
    if len(found) != 1 or (found[0]["sign"] == "-" and not found[0]["zone"]):
        return None
    before, after = text[: found[0].start()], text[found[0].end() :]
    if loose:  # an hour before a dash may be the start, and a word after the time may say which half of the day
        is_unclear = re.search(r"\d ?(?:-|to) ?$", before) or re.match(r" ?(?:-|to) ?\d|[ap]\b", after)
        return None if is_unclear else found[0]
    return found[0] if _PADDING.fullmatch(before) and after in ("", ".") else None


def _zone(found: re.Match[str]) -> str:
    return "".join(found[part] or "" for part in ("zone", "sign", "hours", "minutes"))


TYPE = Time()
