"""Lengths of time, in seconds."""

from __future__ import annotations

import re

import pyarrow as pa
from msgspec.structs import replace

from untemplate.model.value_type import ValueType
from untemplate.values.column_type import OpenFormat
from untemplate.values.numbers import plain
from untemplate.values.ranges import Range
from untemplate.values.sample import CODE_NAME, DURATION_NAME, ColumnSample
from untemplate.values.types.decimal import Numeric
from untemplate.values.units import MEASURE, Measure, find_measures, unit_of

_SECONDS = {"ms": 0.001, "s": 1, "min": 60, "h": 3600, "d": 86400, "wk": 604800}
_LETTERS = {"m": "min", "w": "wk", "t": "d", "j": "d", "分": "min", "分钟": "min", "秒": "s", "時間": "h", "小时": "h"}
_NUMBER = r"(\d{1,9}(?:\.\d{1,9})?)"
_ISO = re.compile(rf"P(?:0Y)?(?:0M)?(?:{_NUMBER}W)?(?:{_NUMBER}D)?(?:T(?:{_NUMBER}H)?(?:{_NUMBER}M)?(?:{_NUMBER}S)?)?")
_COLONS = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d))?(\.\d{1,6})?(?: ?(h|hrs?|mins?|std)\b\.?)?", re.IGNORECASE)
_BARE_MINUTES = re.compile(r"(\d{1,3} ?h ?[0-5]\d)$")  # as in "1h30"
_LIKE_A_TIME = re.compile(r"(?:0?[6-9]|1\d|2[0-3]) ?h ?(?:[0-5][05])?")
_ROUGHLY = re.compile(r"^(?:ca\.?|approx\.?|about|around|etwa|environ|~|約) ?", re.IGNORECASE)
_DECADE = re.compile(r"(?:19|20)?\d0s")
MIN_MINUTES = 4  # "4:12" is too long for a film's hours, and flights are timed in fives


class Duration(Numeric):
    rank = 65
    among_words = True

    def stored_as(self, type: ValueType) -> pa.DataType:
        return pa.float64()

    def read(self, type: ValueType, text: str) -> float | None:
        text = _ROUGHLY.sub("", plain(text))
        if (iso := _ISO.fullmatch(text)) and iso.lastindex:
            sizes = (_SECONDS[unit] for unit in ("wk", "d", "h", "min", "s"))
            return sum(float(count or 0) * size for count, size in zip(iso.groups(), sizes, strict=True))
        if colons := _COLONS.fullmatch(text):
            return _by_colons(colons, type.unit)
        parts = _parts(text, type.language, type.loose)
        counts = [measure.value(type.decimal_mark) for measure, _ in parts]
        if not parts or None in counts:
            return None
        return round(sum(float(count or 0) * _SECONDS[unit] for count, (_, unit) in zip(counts, parts, strict=True)), 6)

    def read_ends(self, type: ValueType, low: str, high: str) -> Range | None:
        if re.fullmatch(r"[\d.,]+", low) and (last := MEASURE.match(high)):
            low = f"{low} {last[2]}"
        first, second = self.read(type, low), self.read(type, high)
        return Range(first, second) if first is not None and second is not None and first <= second else None

    def is_likely(self, sample: ColumnSample) -> bool:
        texts = sample.glance
        if not texts or sample.is_named(CODE_NAME) or all(map(_DECADE.fullmatch, texts)):
            return False
        colons = list(filter(None, map(_COLONS.fullmatch, texts)))
        is_named = sample.is_named(DURATION_NAME)
        if any(map(_ISO.fullmatch, texts)) and any("T" in text for text in texts):
            return True
        if colons:
            return (
                is_named
                or any(int(each[1]) > 24 or each[4] or each[5] for each in colons)
                or _are_mixed(colons)
                or _are_results(colons)
            )
        if all(map(_LIKE_A_TIME.fullmatch, texts)):
            return is_named
        found = sample.found(lambda text: _parts(text, sample.words_in, False), texts)
        # By itself "5m" may be metres, and days are a quantity.
        sure = (
            unit in ("h", "min", "s", "ms") and measure.word.lower() != "m" for each in found for measure, unit in each
        )
        return any(sure) or ("time" in sample.name and any(each[-1][1] == "min" for each in found))

    def fit(self, type: ValueType, sample: ColumnSample) -> ValueType:
        found = sample.found(lambda text: _parts(text, sample.words_in, type.loose))
        mark = sample.decimal_mark([measure.numeral for parts in found for measure, _ in parts])
        return replace(type, decimal_mark=mark, unit=_last_unit(type.format, sample.texts), language=sample.words_in)

    def open_format(self, type: ValueType) -> OpenFormat | None:
        if type.unit:
            return None
        remedy = 'give it `type: duration` with the `format` "%H:%M" or "%M:%S"'
        return OpenFormat([replace(type, unit="s")], "whether the first number is hours or minutes", remedy)


def _last_unit(format: str | None, texts: list[str]) -> str | None:
    """That of the second number in "3:45"."""
    if format:
        return "s" if "%S" in format else "min"
    colons = list(filter(None, map(_COLONS.fullmatch, texts)))
    short = [each for each in colons if not each[3]]
    in_fives = all(int(each[2]) % 5 == 0 for each in short)
    is_long = any(int(each[1]) >= MIN_MINUTES for each in short)
    return "s" if _are_mixed(colons) or any(each[4] for each in short) or (is_long and not in_fives) else None


def _are_results(colons: list[re.Match[str]]) -> bool:
    """A clock that shows seconds writes 02:03:59, or adds am."""
    return all(each[3] and len(each[1]) == 1 for each in colons)


def _are_mixed(colons: list[re.Match[str]]) -> bool:
    return len({bool(each[3]) for each in colons}) == 2


def _by_colons(found: re.Match[str], last_unit: str | None) -> float | None:
    first, second, third, fraction, word = found.groups()
    if third:
        return int(first) * 3600 + int(second) * 60 + float(third + (fraction or ""))
    unit = ("s" if word[0] in "mM" else "min") if word else "s" if fraction else last_unit
    return (int(first) * 60 + float(second + (fraction or ""))) * _SECONDS[unit] if unit else None


def _parts(text: str, locale: str | None, loose: bool) -> list[tuple[Measure, str]]:
    """From the largest unit down."""
    text = _BARE_MINUTES.sub(r"\1min", text)
    if loose and (first := re.search(r"\d", text)) and not text[: first.start()].endswith("-"):
        text = text[first.start() :]
    parts = []
    for measure in find_measures(text):
        word = measure.word.split()[0] if loose and not re.search(r"\bago\b|-", measure.word) else measure.word
        known = unit_of(word, locale)
        parts.append((measure, _LETTERS.get(word.strip().lower()) or (known.symbol if known else "")))
    sizes = [_SECONDS.get(unit, 0) for _, unit in parts]
    return parts if all(sizes) and sizes == sorted(set(sizes), reverse=True) else []


TYPE = Duration()
