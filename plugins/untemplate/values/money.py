"""Amounts of money: the one numeral of a text that stands beside a currency."""

from __future__ import annotations

import re
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from untemplate.page.currencies import CODES, SHARED_SIGNS, SIGNS
from untemplate.values import locales
from untemplate.values.numbers import FRACTION, MAGNITUDE, MAX_TEXT, NUMERAL, plain

RAISED_CENTS = "^"  # stands in a `Price`'s numeral where the page raised the cents and wrote no decimal mark


class Money(NamedTuple):
    amount: Decimal
    currency: str | None  # an ISO 4217 code, or the page's sign if several currencies share it


class Price(NamedTuple):
    """A price as it is written."""

    sign: str
    numeral: str
    currency: str | None
    rest: str = ""  # the words around it

    @property
    def unit(self) -> str | None:
        """What its words say that it is for, such as "hr" or "month"; "off" if it is a saving, and no price."""
        if not self.rest:
            return None
        if _SAVING.search(self.rest):
            return "off"
        found = _UNIT.search(self.rest.lower())
        return found[1] if found and found[1] not in _ONE_PIECE else None

    @property
    def is_for_one_piece(self) -> bool:
        return not _ONE_PIECE.isdisjoint(re.findall(r"\w+", self.rest.lower()))


# Where these stand before a numeral, a comma in it is never a decimal mark.
_COMMA_GROUPS = frozenset({"$", "US$", "£", "¥", "￥", "₹", "₩"})


def _any_of(signs: list[str]) -> str:
    return "|".join(map(re.escape, sorted(signs, key=len, reverse=True)))


_ALL = [*SIGNS, *SHARED_SIGNS]
# These may be the start of some other word.
_WORDS = [sign for sign in _ALL if sign[0].isalpha() and ord(sign[0]) < 0x500 and sign not in ("zł", "Kč")]
CURRENCY = (
    rf"(?<![^\W\d])(?:(?:{_any_of(CODES.split())}|US|AU|CA|NZ) ?\$|(?:{_any_of(_WORDS)})(?![^\W\d]))"
    rf"|{_any_of([sign for sign in _ALL if sign not in _WORDS])}"
)
_PRICE = re.compile(
    rf"(?:(?P<minus>^- ?|-)|^\+ ?)?(?:(?P<before>{CURRENCY})(?:(?<=[^\W\d])\.)? ?(?P<inner>-)?)?"
    rf"(?P<numeral>{NUMERAL})(?:[.,:]-+(?!\d))?"
    rf"(?:[.,]? (?P<cents>\d\d)(?= ?(?:{CURRENCY})|[ *]*$| ?/? ?(?:each|ea)\b))?"
    rf"(?: ?(?P<after>{CURRENCY})(?:(?<=€)(?P<late_cents> ?\d\d$)|(?! ?\d)))?"
)
# With no currency: cents, a share, or a minus before a sign that is not known.
_NO_PRICE = re.compile(rf"\d ?(?:[¢%]|(?:p|c|ct|cents?|pence|gr|коп)\b)|(?<!\w)-[^\s\d]{{1,4}} ?\d|{FRACTION}")
_UNIT = re.compile(r"(?:/|\bper |\ban? ) ?(\w+)")
_ONE_PIECE = frozenset({"each", "ea", "item", "piece", "pc", "unit"})
_SAVING = re.compile(r"\b(?:off|save)\b", re.IGNORECASE)
_GLUED_LETTER = re.compile(r"[A-Zt]\b")  # it may be a magnitude that is not known
_RANGE_ENDS = re.compile(r"\d ?(?:-|to|bis|à|a|~) ?$")
_RANGE_STARTS = re.compile(r" ?(?:-|to|bis|à|~) ?\d")


def find_price(text: str, *, loose: bool = False, locale: str | None = None) -> Price | None:
    """None for a text with several prices, a range, or an amount such as "$1.2M". A locale adds its own words."""
    if len(text) > MAX_TEXT:
        return None
    text = plain(text)
    found = list(_PRICE.finditer(text))
    priced = [match for match in found if match["before"] or match["after"]]
    if not priced and len(found) == 1:
        if found[0][0] != text and locale and (price := _in_local_words(text, locale)):
            return price
        if found[0][0] == text or (loose and not _NO_PRICE.search(text)):
            priced = found
    if len(priced) != 1:
        return None
    match = priced[0]
    before, after = text[: match.start()], text[match.end() :]
    if before or after:
        in_brackets = (before, after) == ("(", ")")  # an accountant's minus, or an aside
        unclear_dash = (match["minus"] and before[-1:].isalnum()) or after == "-"
        is_second = match["before"] and match["before"] == match["after"]  # in "10 € 5 €" the first sign is not its own
        if in_brackets or unclear_dash or is_second or match["late_cents"] or MAGNITUDE.match(after):
            return None
        if not match["after"] and _GLUED_LETTER.match(after):
            return None
        if _RANGE_ENDS.search(before) or _RANGE_STARTS.match(after) or re.match(r" ?\d\d\b(?! \w{3})", after):
            return None
    numeral = match["numeral"]
    if cents := match["cents"] or match["late_cents"]:
        if not re.fullmatch(r"\d+|\d{1,3}(?:[., ']\d{3})+", numeral):
            return None
        numeral = f"{re.sub(r'[^0-9]', '', numeral)}{RAISED_CENTS}{cents.strip()}"
    elif match["before"] in _COMMA_GROUPS and re.fullmatch(r"[1-9]\d{0,2},\d{3}", numeral):
        numeral += ".00"
    signs = [_code(sign) for sign in (match["before"], match["after"]) if sign]
    currency = max(signs, key=lambda sign: sign in SIGNS, default=None)  # in "$5 CAD" the code tells more
    return Price("-" if match["minus"] or match["inner"] else "", numeral, currency, f"{before} {after}".strip(" .*"))


def _in_local_words(text: str, locale: str) -> Price | None:
    words = locales.currency_words(locale)
    found = _beside_numeral(tuple(words)).search(text) if words else None
    if found is None or (code := words.get(found[0].lower())) is None:
        return None
    price = find_price(f"{text[: found.start()]}€{text[found.end() :].removeprefix('.')}")
    return price and price._replace(currency=code)


@cache
def _beside_numeral(words: tuple[str, ...]) -> re.Pattern[str]:
    any_ = _any_of(list(words))
    return re.compile(rf"(?<![^\W\d])(?:{any_})(?=\.? ?-?\d)|(?:(?<=\d)|(?<=\d ))(?:{any_})(?!\w)", re.IGNORECASE)


def local_currency(sign: str | None, locale: str | None) -> str | None:
    """The code for a shared sign such as "$", if it is the sign of the locale's own currency."""
    if sign in SHARED_SIGNS and locale and (own := locales.currency(locale)):
        spelling = {"￥": "¥", "元": "¥"}
        if spelling.get(sign, sign).lower() == spelling.get(own[1], own[1]).lower().rstrip("."):
            return own[0]
    return sign


def _code(sign: str) -> str:
    sign = sign.replace(" ", "")
    return SIGNS.get(sign) or SIGNS.get(sign.removesuffix("$")) or sign
