"""What is new inside a value's element: a badge in a title, or the old price between a sign and the new price."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable

from untemplate.engine.accounting.entries import Entry
from untemplate.engine.accounting.evidence import Expectation
from untemplate.engine.accounting.lookalikes import expression
from untemplate.engine.accounting.places import Stand, elements_in, has_text, marks, signature
from untemplate.model.baseline import Spot
from untemplate.model.tree import HEADINGS, INLINE, TEXT, Node, joined
from untemplate.values.profiles import STRAY_DIGITS

MAX_BADGE = 40
MAX_PIECES = 12
MAX_CONTROL_WORDS = 3
_BARS = "|•·"
_DIGIT = re.compile(r"\d")
_BADGE = re.compile(
    r"(?i)badge|ribbon|sticker|pill|chip|flag|flash|promo|sponsor|(?<![a-z])(?:new|tag|label|hot|sale)(?![a-z])"
)
_SLOGAN = re.compile(
    r"(?i)\W*(?:new(?: listing| in)?|neu|nouveau|nuevo|nuovo|nieuw|novo|nowość|новинка|hot|sale|best ?seller|featured"
    r"|sponsored|promoted|ad|anzeige|exclusive|top|updated|sold(?: out)?|-\d+ ?%)\W*"
)
_SEARCHED = re.compile(r"(?i)^(?:mark|em|i|b|strong)\b|hi(?:gh)?li(?:gh)?t|match|keyword|search|term|\.h(?:l|it)\b")


def ends_of(stand: Stand) -> list[Node]:
    """The elements with which a text begins or ends."""
    inside = [each for each in elements_in(stand.chain[0]) if has_text(each)]
    return [each for each in (inside[0], inside[-1]) if each.tag != TEXT] if len(inside) > 1 else []


def pieces_of(stand: Stand) -> list[Node]:
    """The elements inside a value's own that have a number, the outer ones first."""
    inside = (each for child in stand.chain[0].children for each in child.walk() if each.element is not None)
    return [each for each in inside if not each.hidden and _DIGIT.search(each.text)][:MAX_PIECES]


def text_without(node: Node, left_out: Collection[Node]) -> str:
    return node.tidied(_without(node, left_out))


def _without(node: Node, left_out: Collection[Node]) -> str:
    if not any(each in left_out for each in node.walk()):
        return node.raw
    kept = [each for each in node.children if each not in left_out]
    if all(_without(each, left_out) == each.raw for each in kept):
        return joined(kept)
    return " ".join(_without(each, left_out) for each in kept)


def strip_badges(column_id: str, spot: Spot, cells: Iterable[tuple[Entry, Stand | None]]) -> bool:
    """A badge is told by its class or its words, or by standing in several records though nobody searched for it.

    Says whether any value has a new element at an end.
    """
    found = [
        (entry, stand, ends)
        for entry, stand in cells
        if stand is not None and stand.chain[0].children and stand.node.text == entry.row[column_id]
        if (ends := [each for each in ends_of(stand) if _is_new(each, spot)])
    ]
    counts = Counter(each.text for _, _, ends in found for each in ends if spot.unique and _stands_apart(each))
    for entry, stand, ends in found:
        badges = [each for each in ends if _is_badge(each) or counts[each.text] > 1]
        if badges and (text := text_without(stand.chain[0], badges).strip(f"{_BARS} ")):
            entry.row[column_id] = text
            entry.settled.add(column_id)
    return bool(found)


def strip_appendage(expected: Expectation, entry: Entry, stand: Stand) -> bool:
    """Leaves out a new element after a value, if that is no part of it. Says whether any new element stands there."""
    spot, value = expected.spot, entry.row[expected.column.id]
    end = next(reversed(ends_of(stand)), None) if spot.inner is not None else None
    if end is None or not isinstance(value, str) or not (_is_new(end, spot) and value.endswith(end.text)):
        return False
    if spot.formats and (_DIGIT.search(end.text) or expression(spot.formats).fullmatch(value)):
        return False
    before = value.removesuffix(end.text).rstrip()
    if (rest := before.rstrip(f"{_BARS} ")) and _is_appendage(expected, end, after_bar=rest != before):
        entry.row[expected.column.id] = rest
        entry.settled.add(expected.column.id)
    return True


def _is_appendage(expected: Expectation, end: Node, after_bar: bool) -> bool:
    """A button, a link such as "Buy now", or a rating after a name. A link after a name and a bar may be a name."""
    if end.tag == "button" or (end.tag == "a" and after_bar and expected.spot.formats):
        return True
    if end.tag == "a" and len(end.text.split()) <= MAX_CONTROL_WORDS and expected.tells_to_act(end.text):
        return True
    has_no_numbers = expected.column.profile.digits < STRAY_DIGITS
    return has_no_numbers and bool(_DIGIT.search(end.text)) and expected.is_another_value(end)


def _is_new(end: Node, spot: Spot) -> bool:
    return signature(end) not in (spot.inner or ()) and len(end.text) <= MAX_BADGE and not end.hidden


def _is_badge(end: Node) -> bool:
    is_own = _stands_apart(end) and (bool(marks(end)) or end.tag not in ("a", *HEADINGS))
    return bool(_BADGE.search(signature(end))) or (is_own and bool(_SLOGAN.fullmatch(end.text)))


def _stands_apart(end: Node) -> bool:
    return end.tag not in INLINE or not _SEARCHED.search(signature(end))
