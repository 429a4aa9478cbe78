"""The text of nodes that stand side by side."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from untemplate.model.hidden_text import is_collapsed_section
from untemplate.model.tags import FORMATTING, INLINE, TEXT

if TYPE_CHECKING:
    from untemplate.model.tree import Node

NO_SPACES = ("", "")
_RUBY = frozenset({"ruby", "rb"})
_WORD_END = re.compile(r"[^\W_]$")


def joined(nodes: list[Node]) -> str:
    pieces: list[str] = []
    previous = TEXT
    left_out = _left_out(nodes) if len(nodes) > 1 else ()
    for node in nodes:
        tag, raw = node.tag, node.raw
        if node in left_out:
            pieces += filter(None, ("".join(node.spaces) if tag in INLINE else "\n",))
            continue
        if tag != TEXT and tag not in INLINE:
            raw += "\n"
        elif node.spaces is not NO_SPACES:
            raw = raw.join(node.spaces)
        if pieces and raw[:1].isalnum() and _stands_apart(previous, tag, pieces[-1], raw):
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
