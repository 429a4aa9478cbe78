"""Ranges: two values with a dash or a word between them, or one with a word that makes it a bound."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from untemplate.values.numbers import MAX_TEXT, NUMERAL, plain

MAX_CUTS = 5

_BETWEEN = re.compile(
    r" ?[-~至] ?| (?:to|till?|until|through|thru|and|bis|und|à|au|a|al|y|et|até|tot|do|до|по) "
    r"| ?[←-⇿] ?(?=[^\W\d]{3,9}[.,]* |\d\d?\.? [^\W\d]{3,9}\.? \d{4})",  # between amounts, an arrow is a change
    re.IGNORECASE,
)
_FROM = (
    r"from|starting (?:at|from)|between|von|vom|ab|zwischen|(?:à|a) partir de|dès|desde|entre|del?|du|dal?|vanaf|van"
)
_FROM += r"|od|от|с|min(?:\.|imum)?|at least"
_UP_TO = r"up to|upto|until|max(?:\.|imum)?|bis(?: zu)?|jusqu'(?:à|au)|hasta|até|fino a|tot|do|до"
_LOW = re.compile(rf"(?:{_FROM}) (.+)|(.*\d[^\s\d]{{0,3}}) ?[+~]( .*|)", re.IGNORECASE)
_HIGH = re.compile(rf"(?:\D* )??(?:{_UP_TO}) (.+)", re.IGNORECASE)
BOUND = re.compile(
    rf"\b(?:{_FROM}|{_UP_TO}|under|over|less|more|than|als|unter|über|moins|plus)(?!\w)|[<>≤≥最최]", re.I
)
_FIGURE = re.compile(r"\d|\b(?:noon|midnight)\b", re.IGNORECASE)
_OPENING = re.compile(rf"(?:{_FROM}) ", re.IGNORECASE)
_BARE_END = re.compile(rf"{NUMERAL}$")
_MAGNITUDE = re.compile(rf"({NUMERAL})( ?(?:[km]|mio|million|lakhs?|lacs?|тыс|млн|mil|tys)\b\.?| ?[万萬만])", re.I)


class Range(NamedTuple):
    """An end is None where the range is open. A single value is both ends."""

    low: Any
    high: Any


def cuts(text: str) -> Iterator[tuple[str, str]]:
    """Each way to cut a text into two ends that both have a digit, or name an hour."""
    text = plain(text) if len(text) <= MAX_TEXT else ""
    if opening := _OPENING.match(text):
        text = text[opening.end() :]
    for between in list(_BETWEEN.finditer(text))[:MAX_CUTS]:
        low, high = text[: between.start()], text[between.end() :]
        if _FIGURE.search(low) and _FIGURE.search(high):
            yield low, high


def bound(text: str) -> Range | None:
    """The text of the one end of "from $5", "500+" or "up to $9"."""
    text = plain(text) if len(text) <= MAX_TEXT else ""
    if found := _LOW.fullmatch(text):
        return Range(found[1] or found[2] + found[3], None)
    return Range(None, found[1]) if (found := _HIGH.fullmatch(text)) else None


def sharing_magnitude(low: str, high: str) -> tuple[str, str]:
    """In "50-70k" both ends are thousands, and in "900-1.2k" only one is."""
    bare, shortened = _BARE_END.search(low), _MAGNITUDE.search(high)
    if bare and shortened and _size(bare[0]) <= _size(shortened[1]):
        return low + shortened[2], high
    return low, high


def _size(numeral: str) -> int:
    return int(re.sub(r"\D", "", re.sub(r"[.,]\d\d?$", "", numeral)) or 0)
