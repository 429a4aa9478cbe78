"""Days with a time: by the page's own clock, or in UTC where the page gives offsets."""

from __future__ import annotations

from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import pyarrow as pa
from msgspec.structs import replace

from untemplate.model.value_type import ValueType
from untemplate.values.column_type import parser
from untemplate.values.dates import Moment
from untemplate.values.ranges import Range
from untemplate.values.types.date import Date, day_of
from untemplate.values.years import Unsettled

INSTANT = pa.timestamp("us", "UTC")
LAST_SECOND = time(23, 59, 59)
LAST_NIGHT_HOUR = 8  # an end before this hour, and before its start, is on the next day


class Timestamp(Date):
    rank = 110

    def stored_as(self, type: ValueType) -> pa.DataType:
        return INSTANT if type.zoned else pa.timestamp("us")

    def value(self, type: ValueType, moment: Moment) -> Any:
        has_time = moment.clock is not None or (moment.shift is not None and not moment.shift.in_days)
        if not (has_time or type.loose) or (type.half_days and moment.half is False):
            return None
        day = day_of(type, moment)
        return day if isinstance(day, Unsettled) else self.joined(type, day, moment.clock)

    def read_span(self, type: ValueType, text: str) -> Range | None:
        """A date with no time is all of its day. Among instants it has no zone, and so no span."""
        days = None if type.zoned else parser(replace(type, name="date", pattern=None))(text)
        if days is None or any(isinstance(end, Unsettled) and end.shift for end in days):
            return None
        low, high = (
            end._replace(clock=clock) if isinstance(end, Unsettled) else self.joined(type, end, clock)
            for end, clock in zip(days, (time(), LAST_SECOND), strict=True)
        )
        return Range(low, high)

    def joined(self, type: ValueType, day: date | None, clock: time | None) -> datetime | None:
        if isinstance(day, datetime):  # so many hours before the fetch
            return day.astimezone(UTC) if type.zoned else day.replace(tzinfo=None)
        value = datetime.combine(day, clock or time()) if day else None
        if not value or (value.tzinfo is not None) != type.zoned or value.year in (date.min.year, date.max.year):
            return None
        return value.astimezone(UTC) if type.zoned else value

    def in_order(self, type: ValueType, ends: Range) -> Range:
        low, high = super().in_order(type, ends)
        is_next_day = isinstance(high, datetime) and timedelta() < low - high < timedelta(1)
        return Range(low, high + timedelta(1) if is_next_day and (type.zoned or high.hour < LAST_NIGHT_HOUR) else high)

    def suits(self, moments: list[Moment]) -> bool:
        return any(each.clock for each in moments)

    def with_clocks(self, type: ValueType, moments: list[Moment]) -> ValueType:
        instants = [each for each in moments if each.shift and not each.shift.in_days]
        zoned = any(each.clock and each.clock.tzinfo for each in moments) or 0 < len(instants) == len(moments)
        return replace(type, zoned=zoned, half_days=any(each.half for each in moments))


TYPE = Timestamp()
