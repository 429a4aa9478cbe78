"""Numbers with fractions. The other numeric types build on this one."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from decimal import Decimal
from typing import Any

import pyarrow as pa
from msgspec.structs import replace

from untemplate.model.value_type import ValueType
from untemplate.values import magnitudes, ranges, units
from untemplate.values.column_type import MIN_READ, ColumnType, Misread, OpenFormat
from untemplate.values.money import find_price
from untemplate.values.numbers import MARKS, Number, find_number, fitted, plain, unbracketed, with_minus
from untemplate.values.ranges import Range
from untemplate.values.sample import CODE_NAME, COUNT_NAME, NUMBER_NAME, PRICE_NAME, ColumnSample

WIDTH = (38, 9)
CODE_DIGITS = 5  # as many digits in every value make a postcode or an article number
MAX_BARE_DIGITS = 9  # more, with no separator, make a phone number, an ISBN or an id

_MEASURE_NAME = re.compile(r"rating(?!_count|s)|score|average|weight|height|width|length")
_DASHED_CODE = re.compile(r"\d{4,}-\d+|\d+-\d{4,}")
_ARROW = re.compile(r"(?:(?P<down>[▼▽↓🔻])|[▲△↑🔺]) ?[-−+]?")
_MIXED_NUMBER = re.compile(r"(\d{0,9}) ?([¼½¾⅛⅜⅝⅞])")
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th)")


class Numeric(ColumnType):
    """What all numeric types share: a decimal mark, brackets for a minus, shortened numbers and ranges."""

    high: str | None = "_max"

    def open_format(self, type: ValueType) -> OpenFormat | None:
        if type.decimal_mark:
            return None
        choices = [replace(type, decimal_mark=mark) for mark in MARKS]
        return OpenFormat(choices, "which mark is the decimal one", "set `locale` in the spec, such as en-US or de-DE")

    def in_full(self, type: ValueType, text: str) -> str:
        """The text with a minus for its brackets, and with all its digits."""
        if type.arrows and (arrow := _ARROW.match(text)):
            text = "-" * bool(arrow["down"]) + text[arrow.end() :]
        if type.brackets and ")" in text and unbracketed(text):
            text = with_minus(text) if type.brackets == "minus" else ""
        return magnitudes.written_out(text, type.decimal_mark, type.locale or type.language) if type.scaled else text

    def with_signs(self, type: ValueType, sample: ColumnSample) -> ValueType:
        """Brackets around some of the numbers are an accountant's minus, and around all of them an aside."""
        type = replace(type, arrows=_has_arrows(sample))
        bracketed = [bool(unbracketed(text)) for text in sample.texts if re.search(r"\d", text)]
        if any(bracketed) and not all(bracketed) and not any(plain(text).startswith("-") for text in sample.texts):
            return replace(type, brackets="minus")
        return replace(type, brackets="unseen") if type.loose and not (bracketed and all(bracketed)) else type


class Fractional(Numeric):
    rank = 80
    whole = False
    percent = False

    def stored_as(self, type: ValueType) -> pa.DataType:
        return pa.decimal128(*WIDTH)

    def read(self, type: ValueType, text: str) -> Any:
        value = self.number(type, text)
        return None if value is None else fitted(value, *WIDTH, type.loose)

    def number(self, type: ValueType, text: str) -> Decimal | None:
        if not text.isascii() and not self.percent and (mixed := _MIXED_NUMBER.fullmatch(text)):
            return int(mixed[1] or 0) + Decimal(unicodedata.numeric(mixed[2]))
        found = self._find(type, text)
        value = found.value(type.decimal_mark) if found else None
        if found is None or value is None or type.unit is None or not (found.before or found.after):
            return value
        # The column has no place for a unit, so 2 kg among grams is 2000, and €5 among dollars is nothing.
        own = _unit_in(found, type.locale or type.language)
        if own in units.UNITS and type.unit in units.UNITS:
            return units.converted(value, units.UNITS[own], units.UNITS[type.unit])
        return value if own == type.unit or (own is None and not re.match(r" ?\w", found.after)) else None

    def read_ends(self, type: ValueType, low: str, high: str) -> Range | None:
        ends = (self._find(type, end) for end in ranges.sharing_magnitude(low, high))
        first, last = ends
        if not first or not last or len(first.after.split()) > 1 or len(last.before.split()) > 1:
            return None
        low, high = ranges.sharing_magnitude(low, high)
        found = Range(self.read(type, low if first.after else low + last.after), self.read(type, high))
        return found if None not in found and found.low < found.high else None

    def is_likely(self, sample: ColumnSample) -> bool:
        if not sample.glance or _holds_codes(sample):
            return False
        trial = ValueType(scaled=_is_scaled(sample), brackets="minus", arrows=True, language=sample.words_in)
        return bool(sample.found(lambda text: self._find(trial, text), sample.glance))

    def fit(self, type: ValueType, sample: ColumnSample) -> ValueType:
        scaled = not self.percent and (_is_scaled(sample) or sample.is_named(COUNT_NAME))
        type = replace(self.with_signs(type, sample), scaled=scaled, language=sample.words_in if scaled else None)
        found = sample.found(lambda text: self._find(type, text))
        shortened = [each["numeral"] or "" for text in sample.texts * scaled for each in _shortened(text, sample)]
        numerals = [each.numeral for each in found] + [each for each in shortened if not each.isdecimal()]
        type = replace(type, decimal_mark=sample.decimal_mark(numerals, whole=self.whole and sample.declared))
        written = Counter(_unit_in(each, sample.words_in) for each in found if type.loose)
        if written and 2 * written[None] < len(found):
            del written[None]
            return replace(type, unit=written.most_common(1)[0][0], language=sample.words_in)
        return type

    def accepts(self, sample: ColumnSample, count: Misread) -> bool:
        if count.figures:  # "12a" beside "12" shows that these are no quantities
            return False
        return (
            super().accepts(sample, count)
            if sample.is_named(PRICE_NAME)
            else count.good >= MIN_READ * len(sample.texts)
        )

    def has_fractions(self, sample: ColumnSample) -> bool:
        return sample.is_named(PRICE_NAME) or sample.is_named(_MEASURE_NAME)

    def _find(self, type: ValueType, text: str) -> Number | None:
        if self.whole and (ordinal := _ORDINAL.fullmatch(text)):
            text = ordinal[1]
        return find_number(self.in_full(type, text), percent=self.percent, loose=type.loose)


def _has_arrows(sample: ColumnSample) -> bool:
    """Both must be there: in Japanese accounts, a lone "▲" is the minus."""
    return len({bool(arrow["down"]) for arrow in map(_ARROW.match, sample.texts) if arrow}) == 2


def _unit_in(number: Number, locale: str | None) -> str | None:
    if unit := units.leading_unit(number.after, locale):
        return unit.symbol
    if number.after.lstrip().startswith("%"):
        return "%"
    price = find_price(f"{number.before}1{number.after}")
    return price.currency if price else None


def _shortened(text: str, sample: ColumnSample) -> list[re.Match[str]]:
    found = magnitudes.SHORTENED.finditer(plain(text)) if not text.isdecimal() and len(text) < 60 else ()
    return [each for each in found if each["word"] is None or magnitudes.power_of(each, sample.words_in)]


def _is_scaled(sample: ColumnSample) -> bool:
    """One letter after whole numbers may be something else: "4K" screens, flat "12B", "5m" of cable."""
    found = [each for text in sample.texts for each in _shortened(text, sample)[:1]]
    words = {each["word"] or "" for each in found}
    if words in (set(), {"m"}):
        return False
    if any(len(word) != 1 for word in words) or any(not each["numeral"].isdecimal() for each in found):
        return True
    return (
        sample.declared or sample.is_named(COUNT_NAME) or (len(found) < len(sample.texts) and bool(words & {"k", "K"}))
    )


def _holds_codes(sample: ColumnSample) -> bool:
    if sample.is_named(CODE_NAME) or any(map(_DASHED_CODE.fullmatch, sample.glance)):
        return True
    if sample.is_named(NUMBER_NAME) and any(re.search(r"\d{4}|\d[-/]\d|\d\.\d+\.", text) for text in sample.texts):
        return True
    if sample.is_named(PRICE_NAME) or sample.is_named(COUNT_NAME):
        return False
    digits = [re.sub(r"[ +]", "", text) for text in sample.texts if re.fullmatch(r"\+?[\d ]+", text)]
    widths = set(map(len, digits))
    if max(widths, default=0) > MAX_BARE_DIGITS:
        return True
    same_width = len(digits) == len(sample.texts) and len(widths) == 1 and min(widths) >= CODE_DIGITS
    return same_width and not all(number.endswith("00") for number in digits)


TYPE = Fractional()
