"""What accounting could make of a text or a cell, without its data. Cells of one kind are accounted for alike."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from untemplate.engine.accounting.lookalikes import MAX_LENGTH, NUMERAL, expression
from untemplate.engine.accounting.places import plain_label
from untemplate.model.baseline import Spot
from untemplate.model.flat_tree import Element, Skeleton
from untemplate.model.records import Value
from untemplate.model.tree import Node
from untemplate.templates.dom.labels import LABEL_TAGS, MAX_LABEL_LENGTH
from untemplate.templates.dom.skeletons import Forms

MAX_REMEMBERED = 1024
MAX_STRINGS = 40
SIGN = 3  # characters; so short a text may be a piece of an amount
NUMBER = "\0"  # stands for a text in a column's format
_DIGITS = re.compile(r"\d+")
_WORDS = re.compile(r"[^\W\d_][^\0]*[^\W\d_]|[^\W\d_]")  # with all that is between them
_LABELLED = re.compile(rf"[:：]\s*{NUMBER}")


class TextKinds:
    """For some columns."""

    def __init__(self, spots: Iterable[Spot], places: Iterable[str] = ()) -> None:
        """`places` are all those inside a list's records."""
        known = list(spots)
        self._forms = Forms([*places, *(name for it in known for name in (*it.places, *it.others, *(it.inner or ())))])
        self._labels = {label for spot in known for label in spot.labels}
        self._formats = sorted({spot.formats for spot in known if spot.shown and spot.formats})
        self._units = {word for formats in self._formats for each in formats for word in re.split(r"[\W\da]", each)}
        self.of_text = lru_cache(MAX_REMEMBERED)(self._of_text)

    def of_skeleton(self, top: Element, skeleton: Skeleton) -> tuple[object, ...]:
        labels = {text for each in top.iter_elements(LABEL_TAGS, include_self=True) for text in each.stripped_strings}
        kinds = map(self.of_text, skeleton.texts, map(labels.__contains__, skeleton.texts))
        return (top.tag, self._forms.of(skeleton), *kinds)

    def _of_text(self, text: str, may_be_label: bool) -> str:
        """A label as it is, but for its digits. Of any other text, just what may make it a rival or a piece of one."""
        if len(text := " ".join(text.split())) > MAX_LENGTH:
            return ""
        is_short = len(text) <= MAX_LABEL_LENGTH
        if text[-1:] in ":：" or (is_short and (may_be_label or (self._labels and plain_label(text) in self._labels))):
            return _DIGITS.sub("9", text)
        if _DIGITS.search(text):
            if found := "|".join([_around_numbers(text, formats) for formats in self._formats]).rstrip("|"):
                return found
            text = NUMERAL.sub("9", text)
        return text if len(text) <= SIGN and self._units.issuperset(_WORDS.findall(text.upper())) else ""


def _around_numbers(text: str, formats: tuple[str, ...]) -> str:
    """Nothing if it has none in these formats. Its words count only where a colon may make them a label."""
    marked = expression(formats).sub(NUMBER, text)
    if NUMBER not in marked or ("9" in formats and _WORDS.search(marked)):  # a bare number among words is no rival
        return ""
    return _DIGITS.sub("9", marked if _LABELLED.search(marked) else _WORDS.sub("a", marked))


def may_be_number(kind: str) -> bool:
    """Or a piece of one."""
    return NUMBER in kind or 0 < len(kind) <= SIGN


def kind_of_cell(node: Node, value: Value, spot: Spot) -> object:
    """Which of its node's texts a value is in, a number's own format, and the words beside it if they are a label."""
    text = value if isinstance(value, str) else ""
    if not spot.shown or (not spot.formats and text in ("", node.text)):
        return None
    strings = map(node.tidied, node.first_strings(MAX_STRINGS) if text not in ("", node.text) else ())
    at, holder = next(((at, each) for at, each in enumerate(strings) if text in each), (None, node.text))
    if not spot.formats:
        lead = holder.partition(text)[0].strip()[: MAX_LABEL_LENGTH + 1]
        return at, lead if spot.labels or lead.endswith((":", "：")) else 0 < len(lead) <= MAX_LABEL_LENGTH
    marked = [expression(spot.formats).sub(NUMBER, each) for each in dict.fromkeys((holder, text))]
    has_label = spot.labels or _LABELLED.search(marked[0])
    return at, *[_DIGITS.sub("9", each if has_label else _WORDS.sub("a", each)) for each in marked]
