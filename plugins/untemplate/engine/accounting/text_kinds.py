"""What accounting could make of a text or a cell, without its data. Cells of one kind are accounted for alike."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import repeat

from untemplate.engine.accounting.lookalikes import MAX_LENGTH, expression
from untemplate.engine.accounting.places import plain_label
from untemplate.model.baseline import Spot
from untemplate.model.flat_tree import Element, Skeleton
from untemplate.model.records import Value
from untemplate.model.tree import Node
from untemplate.templates.dom.labels import LABEL_TAGS, MAX_LABEL_LENGTH

MAX_REMEMBERED = 1024
SIGN = 3  # characters; so short a text may be a piece of an amount
NUMBER = "\0"  # stands for a text in a column's format
_LABELS = ", ".join(sorted(LABEL_TAGS))
_DIGITS = re.compile(r"\d+")


class TextKinds:
    """For some columns."""

    def __init__(self, spots: Iterable[Spot]) -> None:
        known = list(spots)
        self._labels = {label for spot in known for label in spot.labels}
        self._numbers = [expression(formats) for formats in {spot.formats for spot in known if spot.shown} if formats]
        self.of_text = lru_cache(MAX_REMEMBERED)(self._of_text)

    def of_skeleton(self, top: Element, skeleton: Skeleton) -> tuple[object, ...]:
        has_labels = top.tag in LABEL_TAGS or top.select_one(_LABELS) is not None
        return (top.tag, skeleton.form, *map(self.of_text, skeleton.texts, repeat(has_labels)))

    def _of_text(self, text: str, may_be_label: bool) -> str:
        """As it is, but for its digits, if it may be a label or a rival."""
        if len(text) > 2 * MAX_LENGTH:
            return ""
        form = _DIGITS.sub("9", text)
        if len(text) <= SIGN or text[-1:] in ":：" or (may_be_label and len(text) <= MAX_LABEL_LENGTH):
            return form
        if self._labels and plain_label(" ".join(text.split())) in self._labels:
            return form
        found = [each.sub(NUMBER, text) for each in self._numbers] if "9" in form else []
        return _DIGITS.sub("9", "|".join([each if NUMBER in each else "" for each in found])).rstrip("|")


def may_be_number(kind: str) -> bool:
    """Or a piece of one."""
    return NUMBER in kind or 0 < len(kind) <= SIGN


def kind_of_cell(node: Node, value: Value, spot: Spot) -> object:
    """A number's own format, or the words before a text that is cut from a longer one."""
    text = value if isinstance(value, str) else ""
    if not spot.shown:
        return None
    if spot.formats:
        return tuple(_DIGITS.sub("9", expression(spot.formats).sub(NUMBER, each)) for each in (node.text, text))
    return None if node.text == text or not text else node.text.partition(text)[0][: MAX_LABEL_LENGTH + 1]
