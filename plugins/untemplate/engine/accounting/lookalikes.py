"""Finds the texts around a value that have its column's format, such as the other amounts beside a price."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from untemplate.model.flat_tree import Element
from untemplate.model.tree import LINE, TEXT, Node
from untemplate.page.currencies import SYMBOL
from untemplate.values.profiles import digit_share

MAX_LENGTH = 80  # a longer text is prose, in which a number may be anything
MAX_FORMATS = 8
MAX_FIXED_WORDS = 3  # more words than these are the names of months, or free text
NUMERIC = 0.2  # the share of digits
NUMERIC_AMONG_WORDS = 0.3  # a date has more, and an address less
MOSTLY = 0.8
_NUMBER = r"\d(?:[.,'’]?\d|\s\d{3}(?!\d))*"
NUMERAL = re.compile(_NUMBER)
_PART = re.compile(rf"({_NUMBER})|([^\W\d_]+)|({SYMBOL})|\s+")
_DIGIT = re.compile(r"\d")
_LETTERS = re.compile(r"[^\W\d_]+")
# What stands for a number, a word and a currency sign in a format. Other words stand as they are, in capitals.
# They give nothing back, or a long run of digits or letters could be divided among them in countless ways.
_EXPRESSIONS = {"9": f"(?>{_NUMBER})", "a": r"[^\W\d_]++", "¤": SYMBOL, " ": r"\s?"}


class Lookalike(NamedTuple):
    node: Node
    text: str
    lead: str = ""  # the words before it in the node's text
    tail: str = ""


def formats_of(values: Sequence[str], holders: Sequence[str]) -> tuple[str, ...]:
    """Of a column of amounts, dates or codes: the formats of its values, and of the texts that they are cut from."""
    pairs = [(value, text) for value, text in zip(values, holders, strict=True) if digit_share(value) >= NUMERIC]
    if len(pairs) < MOSTLY * len(values) or not pairs:
        return ()
    whole = [text for _, text in pairs if len(text) <= MAX_LENGTH]
    is_bare = all(NUMERAL.fullmatch(value) for value, _ in pairs)
    found = whole if whole and is_bare else [*whole, *(value for value, _ in pairs if len(value) <= MAX_LENGTH)]
    fixed = len({word.casefold() for text in found for word in _LETTERS.findall(text)}) <= MAX_FIXED_WORDS
    if not fixed and fmean(digit_share(value) for value, _ in pairs) < NUMERIC_AMONG_WORDS:
        return ()
    counts = Counter(_format(text, fixed) for text in found).most_common(MAX_FORMATS)
    return tuple(sorted(form for form, _ in counts)) if sum(n for _, n in counts) >= MOSTLY * len(found) else ()


def _format(text: str, fixed: bool) -> str:
    def part(found: re.Match[str]) -> str:
        return "9" if found[1] else "¤" if found[3] else " " if not found[2] else found[2].upper() if fixed else "a"

    return _PART.sub(part, text)


@lru_cache(maxsize=512)
def expression(formats: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = sorted((each.replace("¤9", "¤ 9").replace("9¤", "9 ¤") for each in formats), key=len, reverse=True)
    each = ("".join(_EXPRESSIONS.get(sign) or re.escape(sign) for sign in form) for form in longest_first)
    return re.compile(rf"(?<![\d.,])(?:{'|'.join(each)})(?![.,]?\d)", re.IGNORECASE)


@lru_cache(maxsize=512)
def _telltale(formats: tuple[str, ...]) -> re.Pattern[str]:
    """Something that each text in these formats has: a currency sign, a fixed word or sign, or else a digit."""
    fixed = [max(re.split("[9a ¤]", form), key=len) for form in formats]
    parts = (SYMBOL if "¤" in form else re.escape(own) or r"\d" for form, own in zip(formats, fixed, strict=True))
    return re.compile("|".join(sorted(set(parts))), re.IGNORECASE)


def may_be_in(element: Element, formats: tuple[str, ...]) -> bool:
    """A look at the parser's own texts, which spares most of a value's neighbours the building of their nodes."""
    if not _DIGIT.search(written := element.text):
        return False
    if formats == ("9",):
        return any(not _LETTERS.search(text) and _DIGIT.search(text) for text in element.strings)
    return bool(_telltale(formats).search(written))


def lookalikes(nodes: Iterable[Node], formats: tuple[str, ...]) -> list[Lookalike]:
    """In page order."""
    return [found for node in nodes for found in _within(node, formats)]


def numbers_in(node: Node) -> list[Lookalike]:
    """In any format, with the words beside them."""
    return _in_text(node, expression(("9",)), whole_only=False)


def _within(node: Node, formats: tuple[str, ...]) -> list[Lookalike]:
    if node.element is not None and node.tag != LINE and not may_be_in(node.element, formats):
        return []
    pattern, whole_only = expression(formats), "9" in formats
    if node.tag == TEXT:
        return _in_text(node, pattern, whole_only) if len(node.text) <= MAX_LENGTH else []
    found = [each for child in node.children for each in _within(child, formats) if not child.hidden or node.hidden]
    if len(found) == 1 and found[0].node.text == node.text:
        return found
    if len(found) > 1 and all(re.search(SYMBOL, each.text) for each in found):
        return found  # a former price and the new one, though the sample had both in one cell
    # An amount is often in pieces: the sign, the whole and the cents.
    if len(node.text) <= MAX_LENGTH and pattern.fullmatch(node.text):
        return [Lookalike(node, node.text)]
    if not found and len(node.text) <= MAX_LENGTH and not whole_only:
        return _in_text(node, pattern, whole_only)
    return found


def _in_text(node: Node, pattern: re.Pattern[str], whole_only: bool) -> list[Lookalike]:
    text = node.text
    if not (matches := list(pattern.finditer(text))):
        return []
    if whole_only:
        return [Lookalike(node, text) for each in matches if each[0] == text]
    starts = [0, *(each.end() for each in matches)]
    return [
        Lookalike(node, each[0], text[start : each.start()].strip(), text[each.end() :].strip() * (each is matches[-1]))
        for start, each in zip(starts, matches, strict=False)
    ]


def magnitude(text: str) -> float:
    """Enough to tell the lower of two amounts that are written alike."""
    found = NUMERAL.search(text)
    whole, cents = re.fullmatch(r"(.*?)(?:[.,](\d\d?))?", found[0] if found else "0").groups()  # type: ignore[union-attr]
    return float(f"{re.sub(r'[^0-9]', '', whole) or 0}.{cents if cents and cents.isascii() else 0}")
