"""What a value looks like, whatever stands around it: an amount of money, a date, a name, a code."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from babel.core import Locale, get_global

from untemplate.page.currencies import SHARED_SIGNS, SIGNS, SYMBOL
from untemplate.values.addresses import IMAGE_FILE
from untemplate.values.dates import ENGLISH_MONTH, find_moment

SHORT = 60  # characters; a longer text is more than one formatted value
PROSE = 90
YEARS = range(1900, 2100)
_CURRENCY = "|".join([SYMBOL, *(re.escape(sign) for sign in (*SIGNS, *SHARED_SIGNS) if len(sign) > 1), "[円元원]"])
_MONEY = re.compile(rf"(?<![^\W\d])(?:{_CURRENCY})\.? ?\d|\d[ .,-]{{0,2}}[万億kKM]?(?:{_CURRENCY})(?![a-z])|تومان|KSh")
_STREETS = (
    r"st|street|ave|avenue|rd|road|blvd|boulevard|dr|drive|ln|lane|way|hwy|highway|pkwy|pl|place|sq|square|ct|rue|via"
    r"|calle|rua|av|avenida|ul|ул|вул"
)


def _like(expression: str) -> Callable[[str], object]:
    return re.compile(expression, re.IGNORECASE).fullmatch


def _holds(expression: str) -> Callable[[str], object]:
    return re.compile(expression, re.IGNORECASE).search


def _is_isbn(text: str) -> bool:
    digits = re.sub(r"[- ]", "", text)
    if re.fullmatch(r"[0-9]{9}[0-9X]", digits):
        return sum((10 - at) * "0123456789X".index(digit) for at, digit in enumerate(digits)) % 11 == 0
    return digits.startswith(("978", "979")) and _is_gtin(digits)


def _is_gtin(text: str) -> bool:
    if not re.fullmatch(r"[0-9]{12,14}", text):
        return False
    return sum(int(digit) * (3 if at % 2 else 1) for at, digit in enumerate(reversed(text))) % 10 == 0


_spells_date = _holds(
    rf"\b{ENGLISH_MONTH},? ?\d|\d(st|nd|rd|th)?[ -]?{ENGLISH_MONTH}(?![a-z])"
    r"|\b\d{1,4}([-/.])\d\d?[-/.]\d{2,4}(?![\d.])"
    r"|\d[年月월]|^\d\d?[-/]\d\d \d\d:|\bago\b|^(today|yesterday|tomorrow|heute|gestern|hoy|ayer|oggi|ieri|hier)\b"
    r"|\b(vor|hace|il y a|há|منذ) \d|\d \w+ (fa|geleden|назад|temu|önce)\b|[日時分天]間?前"
)


def _is_date(text: str) -> bool:
    if _spells_date(text):
        return True
    return bool(re.search(r"\d\.? (de )?[^\W\d]{3,}\.? (de )?(19|20)\d\d", text) and find_moment(text, loose=True))


def _is_name(text: str) -> bool:
    words = text.split()
    capitals = sum(not word[0].islower() for word in words)
    return len(words) <= 6 and text[0].isalpha() and 2 * capitals > len(words) and not re.search(r"\d{3}|[:!?]", text)


_is_person = re.compile(
    r"(?:(?:[Bb]y|Dr|Mrs?|Ms|Hon|Judge|Justice)\.? )?[A-ZÀ-ÞА-Я][a-zß-ÿа-я]+(?: (?:[A-Z]\.|de|van|von|la|da))*"
    r"(?: [A-ZÀ-ÞА-Я](?:[^\W\d]|['-])+){1,2}(?:,? (?:Jr|Sr|C?\.?J)\.?)?"
).fullmatch
_is_firm = re.compile(
    r"\b(?i:inc|ltd|llc|llp|plc|gmbh|corp|corporation|company|limited|group|pvt|pty|srl|technologies|solutions)\b"
    r"|\s(AG|SE|KG|BV|NV|AB|SAS?|Oy|Co\.|S\.[ALp]\.(A\.)?|B\.V\.|A/S)(\s|$)|ООО|株式会社|公司"
).search


_is_place = _like(r"(?-i:[^\W\da-z])[^\d,]{2,30}(, ?(?-i:[^\W\da-z])[^\d,]{1,30}){1,3}( \d{5})?|\d{4,5} [^\d]{3,40}")


@cache
def _regions() -> frozenset[str]:
    """Countries, and the cities that time zones are named after."""
    cities = (zone.rpartition("/")[2].replace("_", " ") for zone in get_global("zone_territories"))
    return frozenset(name.casefold() for name in (*Locale("en").territories.values(), *cities, "USA", "UK", "remote"))


_SHORT_LOOKS: dict[str, Callable[[str], object]] = {
    "email": _like(r"(mailto:)?[\w.+-]+@[\w-]+(\.[\w-]+)+(\?.*)?"),
    "website": _like(r"(https?://)?(www\.[\w.-]+|[\w.-]+\.(com|org|net|edu|gov))(/\S{0,15})?"),
    "file": _like(r"[\w-]+\.(html?|pdf|docx?|xlsx?|csv|txt|zip)"),
    "currency": lambda text: text in SIGNS or text in SHARED_SIGNS,
    "name": _is_name,
    "person": lambda text: _is_person(text) and not _is_firm(text),
    "firm": _is_firm,
    "region": lambda text: not _regions().isdisjoint(part.strip().casefold() for part in re.split(r"[,/(]", text)),
    "day": _like(rf"({ENGLISH_MONTH}|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?)[.,]?"),
    "flag": _like(r"true|false|null|none"),
    "term": lambda text: len(text.split()) <= 6 and any(map(str.isalpha, text)),
    "place": _is_place,
}
_LOOKS_WITH_DIGITS: dict[str, Callable[[str], object]] = {
    "isbn": _is_isbn,
    "gtin": _is_gtin,
    "money": _MONEY.search,
    "phone": _like(r"tel:.+|\+\d[\d ().-]{7,}|(1[ .-])?\(?\d{3}\)?[ ./-]*\d{3}[ .-]\d{4}( ?(x|ext).{1,7})?"),
    "time": _holds(r"(?<![\dT:+-])\d\d?(:\d\d|h\d\d| ?[ap]\.?m\b|(\.\d\d)? Uhr)"),
    "duration": _like(r"PT?\d\w+|([\d½.]+ ?(h|hrs?|hours?|std|m|min\w*|s|secs?|seconds?)\.?,? ?)+"),
    "rating": _like(r"\d([.,]\d+)?( ?/ ?| \w+ (of )?)(5|10)(\.0)?( \w+)?|\d(\.\d)? stars?|[★⭐]? ?[0-5][.,]\d ?[★⭐]?"),
    "percent": _like(r"\D{0,8}[\d.,]+ ?%\D{0,6}|[-+]?%\d+"),
    "year": _like(r"\(?(1[89]|20)\d\d\)?\D{0,3}"),
    "area": _holds(r"\d ?([mм] ?[²2]|㎡|平米|平方|sq\.? ?(ft|m)|ft[²2]|square (f|m)|qm|mq|кв|acres?)"),
    "weight": _holds(r"^[\d.,]+ ?(kg|g|lbs?|oz|pounds|ounces)\b"),
    "length": _holds(r"""^[\d.,x× ]+(([ckm]?m|ft|in|inch|inches|mi|miles)\b(?!²)|["'″])"""),
    "bytes": _like(r"[\d.,]+ ?[kmg]i?b(ytes)?"),
    "citation": _like(r"(?-i:\d{1,4}[ -](?:[A-Z][A-Za-z.]{0,9}(?:\dd)?[ -]){1,3}(?:\(\w+\) )?\d{1,6}[A-Z-]{0,2})"),
    "number": _like(r"[-+#]?\d[\d., ]*"),
    "count": _like(r"\D{0,12}?\d{1,3}([., ]?\d{3})*([.,]\d(?= ?[km万]))?(?![\d.,])[^\d$€£%]{0,20}"),
    "code": _like(r"(?-i:[A-Z\d/.,: #-]{4,25})|[\w/.:#-]{4,30}"),
}
_is_address = _holds(
    rf"\d+[a-z]? (\S+ ){{1,4}}({_STREETS})\b|^({_STREETS})\b\.? .*\d"
    r"|(stra(ß|ss)e|str\.|weg|platz|allee|straat|gatan) \d"
    r"|, ?(?-i:[A-Z]{2}),? \d{5}|(^|, )\d{5} (?-i:[A-ZÄÖÜ][a-zäöü])|[都道府県].+[区市町]"
)
_is_parties = _holds(r"\S,? vs?\.? \S|^in (re|the matter)\b")
_is_slug = re.compile(r"[a-z\d]+([-_][a-z\d]+)+").fullmatch
_is_url = _like(r"(https?|file|ftp)://\S+")


@lru_cache(maxsize=16384)
def looks_of(text: str) -> frozenset[str]:
    if _is_url(text):
        found = {"image" if IMAGE_FILE.search(text) else "url"}
        return frozenset(found | ({"website"} if _SHORT_LOOKS["website"](text) else set()))
    found = set()
    # A character of a script without spaces is about two letters.
    length = len(text) + sum(letter > "\u2e80" for letter in text[:PROSE])
    if len(text) <= SHORT:
        found |= {name for name, fits in _SHORT_LOOKS.items() if fits(text)}
        if re.search(r"\d", text):
            found |= {name for name, fits in _LOOKS_WITH_DIGITS.items() if fits(text)}
        if not found & {"money", "isbn"} and _is_date(text):
            found = found - {"count", "number", "code", "name", "place", "citation"} | {"date"}
        if "day" in found:
            found -= {"name", "term"}
        if "money" in found:
            found -= {"count", "code", "name", "term"}
    if length <= 2 * PROSE:
        found |= {name for name, fits in (("address", _is_address), ("parties", _is_parties)) if fits(text)}
        if ";" in text and all(_is_place(each.strip()) for each in text.split(";")):
            found.add("place")
    if length >= PROSE or (length > SHORT / 2 and text.endswith((".", "…", "。", "!"))):
        found.add("prose")
    if 2 < length < 3 * PROSE and 2 * sum(map(str.isalpha, text)) > len(text) and not found & {"email", "day", "flag"}:
        found |= {"title"} if "date" not in found or sum(map(str.isalpha, text)) > 18 else set()
    if 2 < length < 2 * PROSE and re.search(r"[\d½¼¾]", text) and re.search(r"[^\W\d]{2}", text):
        found.add("items")  # such as "2 cups of flour"
    return frozenset(found - {"title", "name"} | {"slug"} if _is_slug(text) and "title" in found else found)


def shares(texts: Sequence[str]) -> dict[str, float]:
    """For each look, the share of the texts that have it."""
    counts = Counter(look for text in texts for look in looks_of(text))
    return {look: count / len(texts) for look, count in sorted(counts.items())}


def counts_up(texts: Sequence[str]) -> bool:
    numbers = [int(match[1]) for text in texts[:100] if (match := re.fullmatch(r"#?(\d{1,4})[.)]?", text))]
    steps = sum(after == before + 1 for before, after in pairwise(numbers))
    return len(numbers) >= 3 and 3 * steps >= 2 * (len(texts[:100]) - 1) and numbers[0] not in YEARS
