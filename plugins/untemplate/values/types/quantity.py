"""Sizes: a number, with its unit beside it."""

from __future__ import annotations

import re
from collections import Counter
from decimal import Decimal

import pyarrow as pa
from msgspec.structs import replace

from untemplate.model.value_type import ValueType
from untemplate.values import magnitudes
from untemplate.values.numbers import fitted, plain
from untemplate.values.ranges import Range
from untemplate.values.sample import CODE_NAME, ColumnSample
from untemplate.values.types.decimal import WIDTH, Numeric
from untemplate.values.units import (
    MEASURE,
    UNITS,
    Measure,
    Quantity,
    Unit,
    converted,
    find_measures,
    leading_unit,
    unit_of,
)

_ROUGHLY = re.compile(
    r"(?:ca?\.|ca|circa|approx\.?|approximately|about|around|etwa|env\.|environ|aprox\.?|ok\.|около|[~≈±約约약]) ?",
    re.I,
)
_ASIDES = re.compile(r"(?: ?\([^()]*\))+$")
_FEET_AND_INCHES = re.compile(r"^(\d)['′] ?(\d|1[01])(?:\"|''|[″”])?$")
_YEAR = re.compile(r"(?:19|20)\d\d ?(?:[^\x00-\x7f]\.?|yr|year)")  # as in "2024年" and "2024 г."

Parts = list[tuple[Measure, Unit]]


class Size(Numeric):
    rank = 90
    beside = "_unit"
    among_words = True

    def stored_as(self, type: ValueType) -> pa.DataType:
        return pa.decimal128(*WIDTH)

    def read(self, type: ValueType, text: str) -> Quantity | None:
        text = plain(text)
        sign = -1 if text.startswith("-") else 1
        parts = _parts(text.lstrip("-+"), type.language, type.loose)
        if not parts or (value := _sum(parts, type)) is None:
            return None
        unit, own = parts[-1][1], UNITS.get(type.unit or "")
        if own and (exact := converted(value, unit, own)) is not None:
            value, unit = exact, own
        elif own and unit.symbol not in type.units and unit.measure != own.measure:
            return None
        kept = fitted(sign * value, *WIDTH, type.loose)
        return None if kept is None else Quantity(kept, unit.symbol)

    def read_ends(self, type: ValueType, low: str, high: str) -> Range | None:
        if low[-1].isdigit() and not _parts(low, type.language, False) and (last := MEASURE.search(high)):
            low = f"{low} {last[2]}"
        first, second = self.read(type, low), self.read(type, high)
        is_range = first and second and first.unit == second.unit and first.value <= second.value
        return Range(first, second) if is_range else None

    def is_likely(self, sample: ColumnSample) -> bool:
        if sample.is_named(CODE_NAME) or all(map(_YEAR.fullmatch, sample.glance)):
            return False
        found = sample.found(lambda text: _parts(text, sample.words_in, False), sample.glance)
        return any(parts[-1][1].measure != "time" for parts in found)

    def fit(self, type: ValueType, sample: ColumnSample) -> ValueType:
        found = sample.found(lambda text: _parts(plain(text).lstrip("-+"), sample.words_in, type.loose))
        seen = Counter(parts[-1][1] for parts in found)
        own = seen.most_common(1)[0][0] if seen else None
        if own and any(each.scale == own.scale and converted(Decimal(1), each, own) is None for each in seen):
            own = min(
                (each for each in seen if each.scale == own.scale), key=lambda each: each.size
            )  # inches, not feet
        return replace(
            type,
            decimal_mark=sample.decimal_mark([measure.numeral for parts in found for measure, _ in parts]),
            unit=own.symbol if own else None,
            units=tuple(sorted(each.symbol for each in seen if each != own)),
            language=sample.words_in,
        )


def _parts(text: str, locale: str | None, loose: bool) -> Parts:
    """Several, as in "5 ft 11 in", go from the largest unit down."""
    text = _FEET_AND_INCHES.sub(r"\1 ft \2 in", _ASIDES.sub("", plain(text)))
    text = text[rough.end() :] if (rough := _ROUGHLY.match(text)) else text
    for written in (text, magnitudes.written_out(text, None, locale)):
        measures = find_measures(written)
        parts = [(each, unit) for each in measures if (unit := unit_of(each.word, locale))]
        if parts and len(parts) == len(measures):
            sizes = [unit.size for _, unit in parts]
            return parts if sizes == sorted(set(sizes), reverse=True) else []
    found = (
        [(each, unit) for each in MEASURE.finditer(text) if (unit := leading_unit(each[2], locale))] if loose else []
    )
    # Neither end of a range, no side of "20 x 30 cm", and no negative number gives the size.
    if len(found) != 1 or re.search(r"[-\d/]\s?[x×*]? ?$|\d (?:to|bis|a|à) $", text[: found[0][0].start()]):
        return []
    return [(Measure(found[0][0][1], ""), found[0][1])]


def _sum(parts: Parts, type: ValueType) -> Decimal | None:
    total = Decimal(0)
    for measure, unit in parts:
        value = measure.value(type.decimal_mark)
        if value is None or (value := converted(value, unit, parts[-1][1])) is None:
            return None
        total += value
    return total


TYPE = Size()
