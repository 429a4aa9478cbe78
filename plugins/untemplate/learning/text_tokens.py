"""The tokens by which texts are cut. Prices, dates, times and addresses are single tokens, so nothing cuts them up."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from msgspec.structs import replace as replace_stored

from untemplate.model.induction import Draft
from untemplate.model.wrapper import Source
from untemplate.page.currencies import SHARED_SIGNS, SIGNS, SYMBOL
from untemplate.templates.rows import shaped

SHARED = 0.85  # of the values, for a token to be a delimiter
MAX_STUDIED = 120

MONTH = r"[^\W\d_]{3,9}\.?"
DATE = (
    rf"\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{2,4}}|{MONTH} \d{{1,2}}(?:st|nd|rd|th)?, ?\d{{4}}"
    rf"|\d{{1,2}}\.? {MONTH},? (?:19|20)\d\d"
)
FIRST_DAY = (
    rf"(?:{MONTH} \d\d?(?:st|nd|rd|th)?|(?<![:.])\d\d?\.?(?: {MONTH})?)"
    rf"(?: ?[-–—~←-⇿] ?| (?:to|bis|au|al) )(?:{MONTH},? )??"
)
_LETTERS = "|".join(re.escape(sign) for sign in (*SIGNS, *SHARED_SIGNS) if sign[0].isalpha() and not sign.islower())
_WORDS = "|".join(re.escape(sign) for sign in (*SIGNS, *SHARED_SIGNS) if sign[0].isalpha())
_NUMERAL = r"(?:\d{1,3}(?: \d{3})+(?![.,]?\d{3})(?:[.,]\d+)?|\d(?:[\d.,]*\d)?)(?:[kKM]\b|[万億만])?"
_AMOUNT = (
    rf"(?:[A-Z]{{0,3}}{SYMBOL} ?|\b(?:{_LETTERS}|kr)\.? ?){_NUMERAL}"
    rf"|{_NUMERAL} ?(?:€\d\d\b|{SYMBOL}(?! ?\d)|(?:{_WORDS})\b)"
)
MONEY = rf"(?:{_NUMERAL} ?[-–] ?(?=\d))?(?:{_AMOUNT})(?: ?[-–] ?(?:{_AMOUNT})|[-–]{_NUMERAL})?"
SIZE = rf"{_NUMERAL} ?(?:[kcm]?m[²³]|m2|м²|qm|ft²|sq\.? ?(?:ft|m)|km|kg)(?![\w/])"
_HALF = r" ?[AaPp]\.? ?[Mm]\b\.?"
TIME = rf"\d\d?(?::\d\d(?::\d\d)?(?:{_HALF})?|(?:\.\d\d)?{_HALF})(?: [A-Z]{{1,3}}T\b| UTC)?"
PHONE = r"\(\d{3}\) ?\d{3}-\d{4}"
_TOKEN = re.compile(
    rf"(?<![\w)])[-–−+]{SYMBOL}?\d(?:[\d.,]*\d)?|(?:https?://|www\.)\S*[^\s,;.)]|[\w.+-]+@[\w.-]+\w|(?:{DATE})\b"
    rf"|{PHONE}|(?=[\dA-Zk]|{SYMBOL})(?:{MONEY}|{SIZE}|{TIME})"
    r"|[^\W\d_]{2,}:(?!/)|[^\W_]+(?:(?:[-'’./&_]|(?<=\d)[,:](?=\d))[^\W_]+)*|\S"
)
STRONG = frozenset("|•·›»")
MARKS = STRONG | frozenset(",;:()[]-–—/>")


@lru_cache(maxsize=2 * MAX_STUDIED)
def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


def studied(draft: Draft) -> list[str]:
    distinct = list(dict.fromkeys(draft.texts))
    return distinct[:: 1 + len(distinct) // MAX_STUDIED]


def cut_from(draft: Draft, pattern: str) -> Draft:
    step = Source(draft.source.field, pattern=pattern)
    values = [shaped(value, step, draft.many) for value in draft.values]
    return replace(draft, source=replace_stored(draft.source, pattern=pattern), values=values)


def literal_of(tokens: Sequence[str]) -> str:
    """An expression for a delimiter, which doesn't match inside a word or a number."""
    parts = []
    for token in tokens:
        escaped = re.escape(token)
        if token[0].isalnum():
            # "1 review" has the delimiter of "2 reviews".
            escaped = rf"\b{escaped}" + "?" * (len(token) > 3 and token[-1] == "s") + r"\b" * token[-1].isalnum()
        elif token in "-–":
            escaped = rf"(?:(?<!\w){escaped}(?!{SYMBOL}?\d)|{escaped}(?!\w|{SYMBOL}))"
        elif token == "/":
            escaped = r"(?:(?<!\w)/|/(?!\w))"
        elif token in ",:":
            escaped = rf"(?:(?<!\d){escaped}|{escaped}(?!\d))"
        parts.append(escaped)
    return r"\s*".join(parts)


def spelled(tokens: Sequence[str]) -> str:
    return re.sub(r" ([:,;.)])", r"\1", " ".join(tokens))
