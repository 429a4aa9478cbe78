"""Numbers as pages write them. A numeral is read under one decimal mark, and only if it is well formed under it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from untemplate.model.value_type import DecimalMark

MARKS: tuple[DecimalMark, ...] = (".", ",")
MAX_TEXT = 200  # a longer text is prose, whatever number it holds

# A run of digits and separators, taken whole, so that no part of a malformed number passes for a number.
NUMERAL = r"(?<![\d.,])(?:\d++|[.,]\d++)(?:[.,']\d++| \d{3}(?!\d))*+"
FRACTION = "[¼½¾⅐-⅞]"
# Words after a numeral that change its size.
MAGNITUDE = re.compile(
    r" ?(?:[kmb]|bn|mn|mm|mil+|mio|mrd|mln|mld|tys|tsd|lakhs?|crores?|cr|thousand"
    r"|(?:m|b|tr)il+[ijoóõh]\w*|тыс|млн|млрд)\b| ?[万萬千亿億만천억]",
    re.IGNORECASE,
)

_ZEROS = (0x660, 0x6F0, 0x966, 0x9E6, 0xE50, 0xFF10)  # Arabic, Persian, Devanagari, Bengali, Thai, and full width
_PLAIN = str.maketrans(
    dict(zip("\xa0\u2007\u2009\u202f\u3000−–—‑－’，．％＄٫٬：（）～〜", "     -----',.%$.,:()~~", strict=True))
    | {chr(zero + digit): str(digit) for zero in _ZEROS for digit in range(10)}
    | dict.fromkeys("\u200b\u200e\u200f\u061c", "")
)
_WELL_FORMED = {
    ".": re.compile(r"(\d*|(?!0)\d{1,3}([, '])\d{3}(?:\2\d{3})*|(?!0)\d\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?"),
    ",": re.compile(r"(\d*|(?!0)\d{1,3}([. '])\d{3}(?:\2\d{3})*)(?:,(\d+))?"),
}
_NO_SEPARATORS = str.maketrans("", "", "., '")
_SIGNED = re.compile(rf"([-+]?) ?({NUMERAL})")
_PERCENT = re.compile(rf"([-+]?) ?(?:({NUMERAL}) ?%|% ?({NUMERAL}))")
_SCALE = re.compile(r"(?<=\d) out of \d+\b|(?<=[.,]\d) ?/ ?(?:5|10)\b")  # of a rating
# A currency may stand between a minus and its numeral.
_AMONG_WORDS = re.compile(
    rf"(?:(?:^(?=- \S{{0,4}}\d)|(?<![^\s(:$£€¥]))(-)(?: ?[^\s\d.,-]{{1,4}}\.? ?| )??)?({NUMERAL})"
)
_TRAILING_MINUS = re.compile(r"-| ?(?:CR|DR)")
_BRACKETED = re.compile(r"([^\s\d()-]{0,4}) ?\( ?([^\d()+-]{0,5}\d[\d.,' ]*[^\d()]{0,5}?) ?\)( ?[^\s\d()]{0,3})")


class Number(NamedTuple):
    """A number as it is written."""

    sign: str
    numeral: str
    before: str = ""
    after: str = ""

    def value(self, mark: DecimalMark | None) -> Decimal | None:
        value = read_numeral(self.numeral, mark)
        return value.copy_negate() if value and self.sign == "-" else value


def plain(text: str) -> str:
    """The text with ASCII in place of typographic spaces, dashes and separators, and of other scripts' digits."""
    return text.strip() if text.isascii() else text.translate(_PLAIN).strip()


def read_numeral(numeral: str, mark: DecimalMark | None) -> Decimal | None:
    """With no mark, the numeral's value if it has only one."""
    if numeral.isdecimal():
        return Decimal(numeral)
    if mark is None:
        values = {value for each in MARKS if (value := read_numeral(numeral, each)) is not None}
        return values.pop() if len(values) == 1 else None
    if not (match := _WELL_FORMED[mark].fullmatch(numeral)):
        return None
    whole = match[1].translate(_NO_SEPARATORS) or "0"
    return Decimal(f"{whole}.{match[3]}" if match[3] else whole)


def decide_mark(numerals: Sequence[str], whole: bool = False) -> DecimalMark | None:
    """The decimal mark that a column's numerals show, if they agree. `whole` says that they count something."""
    fitting = [[mark for mark in MARKS if _WELL_FORMED[mark].fullmatch(numeral)] for numeral in numerals]
    shown = {marks[0] for marks in fitting if len(marks) == 1}
    if shown:
        return shown.pop() if len(shown) == 1 else None
    # Beside a bare 950, "1,200" is no fraction: a fixed format would write 950,000 and a free one 1,2.
    bare = [numeral for numeral in numerals if numeral.isdecimal()]
    open_ = [numeral for numeral in numerals if re.fullmatch(r"\d{1,3}[.,]\d{3}", numeral)]
    separators = {numeral[-4] for numeral in open_}
    widest = max(map(len, bare), default=0)
    is_grouped = 0 < widest <= 3 and (widest == 3 or any(numeral[-1] == "0" for numeral in open_))
    if len(separators) == 1 and (whole or is_grouped):
        return "." if separators == {","} else ","
    return None


def find_number(text: str, *, percent: bool = False, loose: bool = False) -> Number | None:
    """The number that a text is or, if `loose`, the only one that it holds."""
    if len(text) > MAX_TEXT:
        return None
    text = plain(text)
    if match := (_PERCENT if percent else _SIGNED).fullmatch(text):
        numeral = match[2] or match[3]
        is_code = numeral[0] == "0" and numeral[1:2].isdecimal()
        return None if is_code and not loose else Number(match[1], numeral)
    if not loose:
        return None
    text = _SCALE.sub("", text)
    found = list(_AMONG_WORDS.finditer(text))
    if len(found) != 1 or MAGNITUDE.match(text, found[0].end()):
        return None
    match = found[0]
    before, after = text[: match.start(2)], text[match.end() :]
    if re.search(rf"\d|{FRACTION}", before + after) or (match[2][0] in MARKS and before[-1:].isalpha()):
        return None
    return None if _TRAILING_MINUS.fullmatch(after) else Number(match[1] or "", match[2], before, after)


def unbracketed(text: str) -> str | None:
    """What an accountant's brackets hold, as in "(1,200)", "$(5)" or "(3.5)%"."""
    found = _BRACKETED.fullmatch(plain(text)) if ")" in text else None
    return "".join(found.groups()) if found else None


def with_minus(text: str) -> str:
    inner = unbracketed(text)
    return text if inner is None else f"-{inner}"


def fitted(value: Decimal, digits: int, places: int, loose: bool) -> Decimal | None:
    """The value if a DECIMAL(digits, places) holds it exactly, or, if `loose`, after rounding."""
    if value.adjusted() >= digits - places:
        return None
    exponent = value.as_tuple().exponent
    if isinstance(exponent, int) and exponent >= -places:
        return value
    rounded = Decimal(f"{value:.{places}f}")
    return rounded if rounded == value or (loose and rounded.adjusted() < digits - places) else None
