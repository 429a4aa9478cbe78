"""A column's texts on the sample, with all else that bears on its type."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from untemplate.model.memo import per_page
from untemplate.model.page import Page
from untemplate.model.value_type import DateOrder, DecimalMark, Tense
from untemplate.page.language import language_of
from untemplate.values import locales, ranges
from untemplate.values.dates import ORDERS
from untemplate.values.numbers import decide_mark

GLANCE = 30  # a type that finds none of the first texts is not tried on the rest
PAGES_ASKED = 4

T = TypeVar("T")

NUMBER_NAME = re.compile(r"(^|_)(no|nr|num(?!_)|(?<=_)number(?!_of))(_|$)")  # a code, or else a count
CODE_NAME = re.compile(
    r"(^|_)(id|ref|code|zip|zipcode|postcode|postal|plz|cep|isbn\d*|issn|ean|upc|gtin\d*"
    r"|sku|mpn|asin|phone|telephone|tel|fax|mobile|version|model|docket|title|name)(_|$)"
)
PRICE_NAME = re.compile(r"price|cost|msrp|salary|amount|(^|_)fees?(_|$)|preis|prix|precio|prezzo|preço|prijs|cena|цена")
COUNT_NAME = re.compile(
    r"(^|_)(count|population|views|votes|reviews|ratings|followers|downloads|number_of|likes|stars|sold)(_|$)"
)
DURATION_NAME = re.compile(r"dur[aé]|dauer|length|run_?time|running|laufzeit|elapsed|(cook|prep|total|read|lap)\w*time")

# Each is written only under one format.
_PROOFS = {
    ".": re.compile(r"(?<![\d.])\d+\.\d\d(?![.,]?\d)|\d,\d{3}[.,]\d"),
    ",": re.compile(r"(?<![\d,])\d+,\d\d(?![.,]?\d)|\d\.\d{3}[.,]\d"),
    "DMY": re.compile(r"\b(?:1[3-9]|[23]\d)([./-])\d\d?\1\d{4}\b"),
    "MDY": re.compile(r"\b\d\d?([./-])(?:1[3-9]|[23]\d)\1\d{4}\b"),
}
_OTHER = {".": ",", ",": ".", "DMY": "MDY", "MDY": "DMY", "YMD": "DMY"}
_FOR_PROGRAMS = re.compile(r"content|value|data-.*")


@dataclass
class ColumnSample:
    texts: list[str]  # distinct, and with no blanks
    name: str = ""  # in lower case
    attribute: str | None = None  # where the texts were read
    locale: str | None = None  # the spec's
    pages: Sequence[Page] = ()
    tense: Tense | None = None
    declared: bool = False  # the spec gives the type

    @cached_property
    def glance(self) -> list[str]:
        """Those of the first texts that have a digit."""
        return [text for text in self.texts[:GLANCE] if re.search(r"\d", text)]

    @cached_property
    def language(self) -> str | None:
        """The one that most of the pages declare, unless that is none or English, and their words are another's."""
        declared = Counter(page.language for page in self.pages if page.language)
        most = declared.most_common(1)[0][0] if declared else None
        if locales.foreign(most) or not self.pages:
            return most
        return locales.foreign(_written_in(self.pages[0])) or most

    @property
    def words_in(self) -> str | None:
        return self.locale or self.language

    def is_named(self, names: re.Pattern[str]) -> bool:
        return bool(names.search(self.name))

    def found(self, find: Callable[[str], T | None], texts: Sequence[str] | None = None) -> list[T]:
        """What a grammar finds in each text, or else in the ends of the range that the text may be."""
        found: list[T] = []
        for text in self.texts if texts is None else texts:
            if whole := find(text):
                found.append(whole)
            else:
                ends = next(ranges.cuts(text), None) or ranges.bound(text) or ()
                found += [each for end in ends if end and (each := find(end))]
        return found

    def by_page(self) -> Iterator[tuple[Page, list[str]]]:
        """Some of the pages, each with the texts that it holds."""
        for page in self.pages[:PAGES_ASKED]:
            shown = page.document.root.text
            yield page, [text for text in self.texts if text in shown or text in page.text]

    def decimal_mark(self, numerals: Sequence[str], *, whole: bool = False) -> DecimalMark | None:
        """By the numerals, or else the spec's locale, or else the pages' language. `whole` says that they count."""
        if mark := decide_mark(numerals, whole or self.is_named(COUNT_NAME)):
            return mark
        if self.locale:
            return locales.decimal_mark(self.locale)
        open_ = [numeral for numeral in numerals if re.fullmatch(r"\d{1,3}[.,]\d{3}", numeral)]
        mark = locales.decimal_mark(self.language) if self.language and open_ else None
        if mark is None or not self._bears_out(mark):
            return None
        # Many sites leave `lang` at its default, so "595.000" is no fraction on its word alone.
        fractions = [numeral for numeral in open_ if mark in numeral]
        is_round = all(numeral.endswith("0") for numeral in fractions) or self.is_named(PRICE_NAME)
        return None if fractions and is_round else mark

    def date_order(self, possible: Sequence[set[DateOrder | None]]) -> DateOrder | None:
        """`possible` has the orders in which each date can be read."""
        orders = [order for order in ORDERS if all(order in each for each in possible)]
        if len(orders) == 1:
            return orders[0]
        if self.locale:
            return local if (local := locales.date_order(self.locale)) in orders else None
        local = locales.date_order(self.language) if self.language and possible else None
        return local if local in orders and self._bears_out(local) else None

    def _bears_out(self, notation: str) -> bool:
        """Whether the pages' own text agrees with their declared language on this way of writing."""
        if _FOR_PROGRAMS.fullmatch(self.attribute or ""):
            return False
        proofs = sum(map(_proofs, self.pages[:PAGES_ASKED]), Counter[str]())
        return proofs[_OTHER[notation]] <= proofs[notation]


@per_page
def _written_in(page: Page) -> str | None:
    return language_of(page.document.root.text)


@per_page
def _proofs(page: Page) -> Counter[str]:
    return Counter({notation: len(proof.findall(page.document.root.text)) for notation, proof in _PROOFS.items()})
