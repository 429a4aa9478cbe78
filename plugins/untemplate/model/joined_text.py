"""The text of nodes that stand side by side."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

from untemplate.model.hidden_text import is_collapsed_section
from untemplate.model.tags import FORMATTING, INLINE, TEXT

if TYPE_CHECKING:
    from untemplate.model.tree import Node

NO_SPACES = ("", "")
_RUBY = frozenset({"ruby", "rb"})
_WORD_END = re.compile(r"[^\W_]$")
_TWO_DIGITS = re.compile(r"\d\d\b")
_WHOLE = re.compile(r"(?:([^\w\s])\s*)?(?<![\d.,])(?:\d+|\d{1,3}(?:[.,'’\s]\d{3})+)\Z")
_PRICE_CLASS = re.compile(r"price|(?<![a-z])(?:cents?|fraction|decimals?)(?![a-z])", re.IGNORECASE)


def joined(nodes: list[Node]) -> str:
    pieces: list[str] = []
    previous = TEXT
    left_out = _left_out(nodes) if len(nodes) > 1 else ()
    for at, node in enumerate(nodes):
        tag, raw = node.tag, node.raw
        if node in left_out:
            pieces += filter(None, ("".join(node.spaces) if tag in INLINE else "\n",))
            continue
        if tag != TEXT and tag not in INLINE:
            raw += "\n"
        elif node.spaces is not NO_SPACES:
            raw = raw.join(node.spaces)
        if pieces and raw[:1].isalnum():
            splits_number = raw[0].isdigit() and pieces[-1][-1:].isdigit()
            if _stands_apart(previous, tag, pieces[-1], raw) or (splits_number and is_raised_cents(nodes, at)):
                raw = " " + raw
        pieces.append(raw)
        previous = tag
    return "".join(pieces)


def _left_out(nodes: list[Node]) -> list[Node]:
    hidden = [node for node in nodes if node.tag != TEXT and node.raw and node.hidden and node.text]
    if not hidden or not (shown := " ".join(node.text for node in nodes if not node.hidden).strip()):
        return []
    return [node for node in hidden if not is_collapsed_section(node.element, node.text, shown)]


def _stands_apart(previous: str, tag: str, before: str, raw: str) -> bool:
    """Styles set two spans apart, and raised cents from their price, though no space is between them."""
    if tag == "sup":
        return raw[0].isdigit() and before[-1:].isdigit()
    if TEXT in (previous, tag) or not _RUBY.isdisjoint((previous, tag)) or previous in FORMATTING or tag in FORMATTING:
        return False
    return bool(_WORD_END.search(before[-1:]))


def is_raised_cents(row: Sequence[Node], at: int) -> bool:
    """Whether a node is the 97 of `$19<span>97</span>`, which a style sheet raises. Run together, it would be $1997."""
    node = row[at]
    if not _TWO_DIGITS.match(node.raw) or at == 0 or node.tag == row[at - 1].tag == TEXT:
        return False
    whole = _WHOLE.search("".join(map(_spaced, row[max(at - 3, 0) : at]))[-24:] + node.spaces[0])
    rest = node.raw[2:] + node.spaces[1] + "".join(map(_spaced, row[at + 1 : at + 3]))
    if not whole or re.match(r"[.,]?\d", rest):
        return False
    if any(sign and unicodedata.category(sign) == "Sc" for sign in (whole[1], rest.lstrip()[:1])):
        return True
    holders = (node, node.parent, node.parent and node.parent.parent)
    return any(_PRICE_CLASS.search(each.attr("class") or "") for each in holders if each is not None)


def _spaced(node: Node) -> str:
    return node.raw.join(node.spaces)
