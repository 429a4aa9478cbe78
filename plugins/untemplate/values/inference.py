"""Decides a column's type and formats from its texts on the sample.

Each type in turn gets the formats that the texts show, with the locale for those that they leave open. It is taken
if its parser then reads the column. What would need a guess stays text, with a warning.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from untemplate.model.value_type import DateOrder, DecimalMark, TypeName, ValueType
from untemplate.values import locales
from untemplate.values.addresses import is_image
from untemplate.values.dates import CENTURY_PIVOT, ORDERS, find_moment
from untemplate.values.money import RAISED_CENTS, find_price, local_currency
from untemplate.values.numbers import MARKS, decide_mark, find_number
from untemplate.values.parsers import parser

MAX_TEXTS = 2000  # distinct texts of a column that are looked at
GLANCE = 30  # a type that finds none of the first texts is not tried on the rest
MIN_READ = 0.9  # the share of a column's texts, blanks apart, that its type must read
CODE_DIGITS = 5  # as many digits in every value make a postcode or an article number
MAX_BARE_DIGITS = 9  # more, with no separator, make a phone number, an ISBN or an id

_BLANK = re.compile(r"[-–—.?/* ]*|n/?a|n\.a\.|none|null|nil|unknown|tb[adc]|not \w+", re.IGNORECASE)
_CODE_NAME = re.compile(
    r"(^|_)(id|no|nr|num|number(?!_of)|ref|code|zip|zipcode|postcode|postal|plz|cep|isbn\d*|issn|ean|upc|gtin\d*|sku"
    r"|mpn|asin|phone|telephone|tel|fax|mobile|version|model|docket|title|name)(_|$)"
)
_PRICE_NAME = re.compile(
    r"price|cost|msrp|salary|amount|(^|_)fees?(_|$)|preis|prix|precio|prezzo|preço|prijs|cena|цена"
)
_MEASURE_NAME = re.compile(r"rating(?!_count)|score|average|weight|height|width|length")
_COUNT_NAME = re.compile(r"(^|_)(count|population|views|votes|reviews|ratings|followers|downloads|number_of)(_|$)")


def infer_type(
    texts: Sequence[str],
    *,
    name: str = "",
    attribute: str | None = None,
    locale: str | None = None,
    forced: TypeName | None = None,
) -> tuple[ValueType, list[str]]:
    """The type, with warnings. `attribute` is where the texts were read, and `forced` is the spec's type."""
    distinct = [text for text in dict.fromkeys(texts) if not _BLANK.fullmatch(text)]
    column = _Column(distinct[:MAX_TEXTS], name, locale)
    if forced:
        return column.forced(forced)
    for type_name in column.likely_types(attribute):
        type = column.fit(type_name)
        if column.is_read_by(parser(type), type_name):
            return type, column.century_warning(type)
        if doubt := column.doubt(type):
            return ValueType(), [f"{column.title} stays text: {doubt}"]
    return ValueType(), []


class _Column:
    def __init__(self, texts: list[str], name: str, locale: str | None) -> None:
        self.texts = texts
        self.name = name.lower()
        self.title = f"the column {name!r}" if name else "a column"
        self.locale = locale

    def forced(self, name: TypeName) -> tuple[ValueType, list[str]]:
        type = self.fit(name, whole=name == "integer")
        # Where the sample's numbers stand alone, a later "Call 555 now" holds no value.
        if name in ("date", "timestamp", "boolean") or len(self.unread(type)) * 2 >= max(1, len(self.texts)):
            type = self.fit(name, loose=name not in ("text", "url", "image"), whole=name == "integer")
        if doubt := self.doubt(type):
            return type, [f"{self.title} has nulls: {doubt}"]
        if self.texts and len(self.unread(type)) == len(self.texts):
            return type, [f"{self.title} is null: no value, such as {self.texts[0][:60]!r}, reads as {name}"]
        return type, self.century_warning(type)

    def likely_types(self, attribute: str | None) -> Iterator[TypeName]:
        texts = self.texts
        if not texts:
            return
        in_source = bool(re.search("src|poster", attribute or ""))
        if in_source or attribute == "href" or all(re.fullmatch(r"(?:https?|file)://\S+", text) for text in texts):
            yield "image" if in_source or all(map(is_image, texts)) else "url"
            return
        if len(texts) <= 6 and (len(texts) > 1 or texts[0].lower() in ("true", "false", "yes", "no")):
            yield "boolean"
        glance = [text for text in texts[:GLANCE] if re.search(r"\d", text)]
        if any(find_number(text, percent=True) for text in glance):
            yield "percent"
        if any(map(find_price, glance)) and self._holds_prices():
            yield "money"
        elif any(map(find_number, glance)) and not self._holds_codes():
            mark = self.fit("decimal").decimal_mark
            is_measure = _PRICE_NAME.search(self.name) or _MEASURE_NAME.search(self.name)
            has_fraction = any(each in text for text in texts for each in ([mark] if mark else MARKS))
            yield "decimal" if is_measure or has_fraction else "integer"
        if any(find_moment(text, self.locale) for text in glance):
            yield "date"
            yield "timestamp"

    def fit(self, name: TypeName, loose: bool = False, whole: bool = False) -> ValueType:
        """The type with the formats that the texts show. `whole` says that its numbers have no fractions."""
        if name == "money":
            prices = [price for text in self.texts if (price := find_price(text, loose=loose))]
            currencies = {local_currency(price.currency, self.locale) for price in prices} - {None}
            mark = self._mark([price.numeral for price in prices if RAISED_CENTS not in price.numeral])
            currency = currencies.pop() if len(currencies) == 1 else None
            units = tuple(sorted({unit for price in prices if (unit := price.unit)}))
            return ValueType(name, mark, locale=self.locale, currency=currency, loose=loose, units=units)
        if name in ("integer", "decimal", "percent"):
            found = (find_number(text, percent=name == "percent", loose=loose) for text in self.texts)
            return ValueType(name, self._mark([number[1] for number in found if number], whole), loose=loose)
        if name in ("date", "timestamp"):
            moments = [moment for text in self.texts if (moment := find_moment(text, self.locale, loose=loose))]
            zoned = name == "timestamp" and any(moment.clock and moment.clock.tzinfo for moment in moments)
            order = self._order([set(moment.days) for moment in moments if None not in moment.days])
            return ValueType(name, date_order=order, locale=self.locale, zoned=zoned, loose=loose)
        return ValueType(name, loose=loose)

    def _mark(self, numerals: list[str], whole: bool = False) -> DecimalMark | None:
        local = locales.decimal_mark(self.locale) if self.locale else None
        return decide_mark(numerals, whole or bool(_COUNT_NAME.search(self.name))) or local

    def _order(self, possible: list[set[DateOrder | None]]) -> DateOrder | None:
        orders = [order for order in ORDERS if all(order in each for each in possible)]
        if len(orders) == 1:
            return orders[0]
        local = locales.date_order(self.locale) if self.locale else None
        return local if local in orders else None

    def unread(self, type: ValueType) -> list[str]:
        read = parser(type)
        return [text for text in self.texts if read(text) is None]

    def is_read_by(self, read: Callable[[str], object | None], name: TypeName) -> bool:
        """Among prices and dates, a text with no digit ("Call for price") is a blank, unless such texts prevail."""
        kinds = Counter((read(text) is not None, bool(re.search(r"\d", text))) for text in self.texts)
        good, words, figures = kinds[True, True] + kinds[True, False], kinds[False, False], kinds[False, True]
        if name == "boolean" or (name in ("integer", "decimal") and figures):
            return not words + figures  # "12a" beside "12" shows that these are no quantities
        if name in ("money", "percent", "date", "timestamp") or _PRICE_NAME.search(self.name):
            return good >= max(1, words) and good >= MIN_READ * (good + figures)
        return good >= MIN_READ * len(self.texts)

    def doubt(self, type: ValueType) -> str | None:
        """Why texts that some format would read are not read."""
        if type.name in ("date", "timestamp") and type.date_order is None:
            formats = [replace(type, date_order=order) for order in ORDERS]
            question, locales_ = "which number is the day", "en-GB or en-US"
        elif type.name in ("integer", "decimal", "money", "percent") and type.decimal_mark is None:
            formats = [replace(type, decimal_mark=mark) for mark in MARKS]
            question, locales_ = "which mark is the decimal one", "en-US or de-DE"
        else:
            return None
        readers = [parser(each) for each in formats]
        open_ = [text for text in self.unread(type) if any(read(text) is not None for read in readers)]
        if not open_:
            return None
        return f"its values don't show {question} in {open_[0]!r}; set `locale` in the spec, such as {locales_}"

    def century_warning(self, type: ValueType) -> list[str]:
        moments = (find_moment(text, self.locale, loose=type.loose) for text in self.texts)
        if type.name in ("date", "timestamp") and any(moment and moment.short_year for moment in moments):
            return [f"{self.title} has years of two digits, read as 19{CENTURY_PIVOT} to 20{CENTURY_PIVOT - 1}"]
        return []

    def _holds_prices(self) -> bool:
        """Whether the texts are prices, not sentences that mention one, and are all for the same unit."""
        prices = [price for text in self.texts if (price := find_price(text))]
        is_named = bool(_PRICE_NAME.search(self.name))
        if not any(price.currency or (is_named and RAISED_CENTS in price.numeral) for price in prices):
            return False
        if len({price.unit for price in prices} - {None}) > 1:
            return False
        bare = sum(not price.rest for price in prices)
        return bare * 2 >= len(prices) or (is_named and all(len(price.rest.split()) <= 4 for price in prices))

    def _holds_codes(self) -> bool:
        if _CODE_NAME.search(self.name):
            return True
        if _PRICE_NAME.search(self.name) or _COUNT_NAME.search(self.name):
            return False
        digits = [re.sub(r"[ +]", "", text) for text in self.texts if re.fullmatch(r"\+?[\d ]+", text)]
        widths = set(map(len, digits))
        if max(widths, default=0) > MAX_BARE_DIGITS:
            return True
        same_width = len(digits) == len(self.texts) and len(widths) == 1 and min(widths) >= CODE_DIGITS
        return same_width and not all(number.endswith("00") for number in digits)
