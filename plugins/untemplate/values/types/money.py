"""Amounts of money, each with its currency beside it."""

from __future__ import annotations

import re

import pyarrow as pa
from msgspec.structs import replace

from untemplate.model.value_type import DecimalMark, ValueType
from untemplate.page.currencies import SHARED_SIGNS, THOUSANDTHS
from untemplate.values import locales, ranges
from untemplate.values.money import RAISED_CENTS, Money, Price, find_price, local_currency
from untemplate.values.numbers import decide_mark, fitted, read_numeral
from untemplate.values.ranges import Range
from untemplate.values.sample import PRICE_NAME, ColumnSample
from untemplate.values.types.decimal import Numeric

WIDTH = (18, 4)
MAX_OTHER_WORDS = 4  # in a column that is named as prices

_OPEN = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_POUNDS = re.compile(r"(?<=\d )[Pp]ounds?(?: sterling)?\b")
_ROUND = re.compile(r"[1-9]\d\d?[.,]\d00")


class Amount(Numeric):
    rank = 50
    beside = "_currency"

    def stored_as(self, type: ValueType) -> pa.DataType:
        return pa.decimal128(*WIDTH)

    def read(self, type: ValueType, text: str) -> Money | None:
        price = self._find(type, text)
        return price and self._money(type, price)

    def read_ends(self, type: ValueType, low: str, high: str) -> Range | None:
        low, high = ranges.sharing_magnitude(low, high)
        first, last = (self._find(replace(type, loose=True), end) for end in (low, high))
        if not first or not last or not (first.currency or last.currency or type.loose):
            return None
        # In "$5 - 12 pack" and "Set of 2 - $18" the other number is no amount.
        if (not first.currency and first.rest and not type.loose) or (
            not last.currency and last.rest and not last.unit
        ):
            return None
        signs = {first.currency, last.currency} - {None}
        codes = signs - set(SHARED_SIGNS) or signs
        if len(codes) > 1 or len({first.unit, last.unit} - {None}) > 1:
            return None
        shared = {"currency": next(iter(codes), None), "rest": last.rest if last.unit else first.rest}
        ends = Range(*(self._money(type, each._replace(**shared)) for each in (first, last)))  # type: ignore[arg-type]
        return ends if None not in ends and ends.low.amount <= ends.high.amount else None

    def is_likely(self, sample: ColumnSample) -> bool:
        """Whether the texts are prices, not sentences that mention one, and are all for the same unit."""
        trial = ValueType(brackets="minus", scaled=True, language=sample.words_in, currency=_spelled(sample))
        is_named = sample.is_named(PRICE_NAME)
        prices = sample.found(lambda text: self._find(trial, text), sample.glance)
        if not any(price.currency or (is_named and RAISED_CENTS in price.numeral) for price in prices):
            return False
        prices = sample.found(lambda text: self._find(trial, text))
        if len({price.unit or price.is_for_one_piece for price in prices} - {False}) > 1:
            return False
        bare = sum(not price.rest for price in prices)
        wordings = {price.rest.lower() for price in prices}
        is_fixed = len(wordings) <= 2 < len(prices) - 1 and not any(re.search(r"\d", each) for each in wordings)
        is_short = all(len(each.split()) <= MAX_OTHER_WORDS for each in wordings)
        return bare * 2 >= len(prices) or ((is_named or is_fixed) and is_short)

    def fit(self, type: ValueType, sample: ColumnSample) -> ValueType:
        type = replace(self.with_signs(type, sample), locale=sample.locale, scaled=True, language=sample.language)
        type = replace(type, currency=_spelled(sample))
        prices = sample.found(lambda text: self._find(type, text))
        currencies = {local_currency(price.currency, sample.locale) for price in prices} - {None}
        mark = self._mark([price.numeral for price in prices if RAISED_CENTS not in price.numeral], currencies, sample)
        places = (len(price.numeral.rpartition(mark)[2]) for price in prices if mark and mark in price.numeral)
        return replace(
            type,
            decimal_mark=mark,
            places=max(places, default=0) if prices and currencies.isdisjoint(THOUSANDTHS) else None,
            currency=currencies.pop() if len(currencies) == 1 else None,
            units=tuple(sorted({unit for price in prices if (unit := price.unit)})),
        )

    def _mark(self, numerals: list[str], currencies: set[str | None], sample: ColumnSample) -> DecimalMark | None:
        separators = {found[1] for numeral in numerals if (found := _OPEN.fullmatch(numeral))}
        if currencies and currencies <= THOUSANDTHS and len(separators) == 1 and not sample.locale:
            local = locales.decimal_mark(sample.language) if sample.language else None
            return decide_mark(numerals) or (local if local in separators else None)
        # No price in a currency with cents has "319.000" for 319.
        is_round = any(_ROUND.fullmatch(numeral) for numeral in numerals) and currencies.isdisjoint(THOUSANDTHS)
        mark = sample.decimal_mark(numerals, whole=is_round and bool(currencies) and not sample.locale)
        # The pages' language alone never makes "1.299 €" a fraction.
        return None if mark in separators and not sample.locale and not decide_mark(numerals) else mark

    def _find(self, type: ValueType, text: str) -> Price | None:
        locale = type.locale or type.language if type.scaled else None  # format 1 knew no words of a locale
        text = _POUNDS.sub("£", text) if type.currency == "GBP" and "ound" in text else text
        return find_price(self.in_full(type, text), loose=type.loose, locale=locale)

    def _money(self, type: ValueType, price: Price) -> Money | None:
        if not (price.unit in (None, *type.units) or (type.loose and not type.scaled)):
            return None
        raised = RAISED_CENTS in price.numeral
        value = read_numeral(price.numeral.replace(RAISED_CENTS, "."), "." if raised else type.decimal_mark)
        if value is None or (amount := fitted(value, *WIDTH, type.loose)) is None:
            return None
        # After "$12.34", "$30.238" is likelier to be thirty thousand in another format than to have tenths of a cent.
        if type.places is not None and type.places < 3 and _OPEN.fullmatch(price.numeral) and amount < 1000:
            return None
        return Money(-amount if price.sign else amount, local_currency(price.currency, type.locale) or type.currency)


def _spelled(sample: ColumnSample) -> str | None:
    """Pounds are a weight, unless the column is known to hold prices."""
    is_price = sample.declared or sample.is_named(PRICE_NAME)
    return "GBP" if is_price and any(map(_POUNDS.search, sample.glance)) else None


TYPE = Amount()
