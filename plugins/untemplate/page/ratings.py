"""Ratings that are drawn: in a label, a class, a bar's width or a row of icons. Each reader gives a plain numeral."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal

from untemplate.model.tree import LINE, Node

STARS = 5  # what a full bar stands for, unless its icons say otherwise
MIN_ICONS, MAX_ICONS = 3, 10
MAX_PARTS = 60  # elements in one rating

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_RATING = r"(?<![a-z])(?:(?:all)?stars?|ratings?|rated?|score|sterne?|estrellas?|etoiles?|bubbles?)"
_RATING_WORD = re.compile(rf"{_RATING}(?![a-z])|rating")
_STAR_WORD = re.compile(
    r"\bstars?\b|\brat(?:ed|ing)\b|\bstern|\bbewert|étoile|estre[l]+a|\bstell[ae]|\bsterren|gwiazd|зв[её]зд|рейтинг|"
    r"yıldız|stjärn|stjern|hvězd|星|별점|bubbles",
    re.IGNORECASE,
)
_LABELS = ("aria-label", "title", "alt", "data-tooltip", "data-original-title")
_NUMBERS = ("data-rating", "data-score", "data-stars", "data-rate", "data-average", "data-value", "aria-valuenow")
_NUMERAL = r"(?<![\d.,])\d\d?(?:[.,]\d{1,3})?(?![.,]?\d)"
_OUT_OF = re.compile(rf"({_NUMERAL})(?: \w+)? ?(?:/|out of|of|von|sur|de|su|van|uit|av|af|na|z|из) ?(?:5|10)(?!\d)")
_OF_SCALE = re.compile(rf"(?:5|10)\D{{1,6}}(?:のうち|中|중|üzerinden) ?({_NUMERAL})")
_COUNT_WORD = re.compile(r"\d ?(?:reviews?|ratings|votes?|bewertungen|avis|opini)", re.IGNORECASE)
_SPELLED = {word: str(number) for number, word in enumerate(("zero", "one", "two", "three", "four", "five"))}
_IN_NAME = re.compile(
    rf"{_RATING}(?:[-_]+(?:small|medium|mini|large|value|is))?[-_]*(\d{{1,3}}|{'|'.join(_SPELLED)})"
    r"(?:[-_.]([05])|[-_]?(half))?(?![a-z\d])(?![-_]\d)"
    r"|(?<![a-z\d.])(?<!\d[-_])(\d\d?)(?:[-_.]([05]))?[-_]?stars?(?![a-z])"
)
_WIDTH = re.compile(r"(?<![-\w])width\s*:\s*(\d+(?:\.\d+)?)\s*%")
_VARIABLE = re.compile(r"--(?:rating|stars?|score)(?:-value)?\s*:\s*(\d+(?:\.\d+)?)\s*(?:;|$)")
_HALF = frozenset({"half", "halb", "semi"})
_UNLIT = frozenset(
    {"empty", "off", "o", "outline", "outlined", "far", "regular", "border", "inactive", "blank", "gray", "grey"}
    | {"unfilled", "unchecked", "muted", "disabled", "none", "leer", "void"}
)
_LIT = frozenset(
    {"full", "filled", "fill", "on", "active", "checked", "selected", "solid", "fas", "lit", "gold", "yellow"}
    | {"warning", "orange", "amber", "voll", "rated"}
)
_GLYPHS = {"★": 1.0, "⭐": 1.0, "☆": 0.0, "✩": 0.0, "½": 0.5, "⯪": 0.5}

Unmarked = Literal["lit", "unlit"]


def may_be_rating(node: Node) -> bool:
    """A cheap test, to pass before any reader is tried."""
    element = node.element
    if element is None or node.tag == LINE:
        return node.text[:1] in _GLYPHS
    if len(node.raw) > MAX_PARTS * 2:
        return False
    if _is_named(element) or any(map(_STAR_WORD.search, filter(None, map(element.attr, _LABELS[:3])))):
        return True
    first = element.select_one(":scope > *")
    return (first is not None and (_is_named(first) or _is_golden(first))) or node.text[:1] in _GLYPHS


def in_label(node: Node) -> str | None:
    for part in _parts(node):
        for name in _NUMBERS:
            if re.fullmatch(r"\d\d?(?:\.\d+)?", number := part.attr(name) or "") and not _is_one_of_row(part):
                return _plain(float(number))
        if found := _VARIABLE.search(part.attr("style") or ""):
            return _plain(float(found[1]))
        for label in filter(None, map(part.attr, _LABELS)):
            if (number := _stated(label)) and not _is_one_of_row(part):
                return _plain(float(number.replace(",", ".")))
    return None


def in_class(node: Node, full: int = STARS) -> str | None:
    """`full` is the number that stands for five stars: 50 where "stars-45" is four and a half."""
    for part in _parts(node):
        names = _names(part)
        if _is_one_of_row(part):
            return None
        if found := _IN_NAME.search(names):
            whole, tenths = found[1] or found[4], found[2] or found[5] or ("5" if found[3] else "0")
            value = float(f"{_SPELLED.get(whole, whole)}.{tenths}")
            if full == STARS:
                return _plain(value) if value <= MAX_ICONS else None
            return _plain(value * STARS / full) if value <= full else None
        if _RATING_WORD.search(names) and (spelled := [_SPELLED[each] for each in names.split() if each in _SPELLED]):
            return spelled[0]
    return None


def in_width(node: Node) -> str | None:
    bars = [(part, found) for part in _parts(node) if (found := _WIDTH.search(part.attr("style") or ""))]
    if len(bars) != 1 or float(bars[0][1][1]) > 100:
        return None
    bar, share = bars[0]
    icons = len(bar.select(":scope > *")) or sum(map(bar.text.count, _GLYPHS))
    return _plain(float(share[1]) / 100 * (icons if MIN_ICONS <= icons <= MAX_ICONS else STARS))


def in_icons(node: Node, unmarked: Unmarked) -> str | None:
    """`unmarked` says what an icon is that is marked neither way: sites mark either the lit or the unlit ones."""
    states = icon_states(node)
    return _plain(sum((unmarked == "lit") if each is None else each for each in states)) if states else None


def icon_states(node: Node) -> list[float | None]:
    if (element := node.element) is None:
        return _glyph_states(node.text)
    if element.select_one("[style*=width]:not(svg, img, i)") is not None:
        return []
    while len(icons := element.select(":scope > *")) == 1 and icons[0].tag != "svg" and icons[0].select_one("*"):
        element = icons[0]
    if not icons:
        return _glyph_states(element.text)
    icons = [each for each in icons if each.tag == "svg" or re.fullmatch(r"\W?|star\w*", each.text.strip())]
    if not 0 < len(icons) <= MAX_ICONS or len({each.tag for each in icons}) > 1:
        return []
    names = [" ".join(map(_names, (icon, *icon.select("*")[:3]))) + f" {icon.text}".lower() for icon in icons]
    are_stars = all(re.search("star|★|☆", each) for each in names) or (len(icons) == STARS and _is_golden(icons[0]))
    if not are_stars and not (_is_named(element) and len(icons) >= MIN_ICONS):
        return []
    return [_state(each) for each in names]


def _glyph_states(text: str) -> list[float | None]:
    glyphs = "".join(text.replace("\ufe0f", "").split())
    return [_GLYPHS[each] for each in glyphs] if len(glyphs) <= MAX_ICONS and set(glyphs) <= set(_GLYPHS) else []


def _state(names: str) -> float | None:
    words = set(re.findall("[a-z]+", names))
    if words & _HALF:
        return 0.5
    return 0.0 if words & _UNLIT or "☆" in names else 1.0 if words & _LIT else None


def _stated(label: str) -> str | None:
    if found := _OF_SCALE.search(label) or _OUT_OF.search(label):
        return found[1]
    numerals = re.findall(_NUMERAL, label)
    is_plain = len(numerals) == 1 and _STAR_WORD.search(label) and not _COUNT_WORD.search(label)
    return numerals[0] if is_plain and float(numerals[0].replace(",", ".")) <= MAX_ICONS else None


def _parts(node: Node) -> Iterator[Any]:
    if node.element is not None:
        yield node.element
        yield from node.element.select("*")[:MAX_PARTS]


def _is_one_of_row(element: Any) -> bool:
    """The icons of a row may be numbered from 1 to 5, whatever the rating."""
    others = [each for each in element.parent.select(":scope > *")[:MAX_ICONS] if each.tag == element.tag]
    form = re.sub(r"\d", "", _names(element)).split()[:1]
    return sum(re.sub(r"\d", "", _names(each)).split()[:1] == form for each in others) >= MIN_ICONS and bool(form)


def _names(element: Any) -> str:
    """Its classes, and the name of the picture or the symbol that it shows."""
    source = element.attr("src") or element.attr("xlink:href") or (element.tag == "use" and element.attr("href")) or ""
    fill = "empty" if element.tag == "svg" and element.attr("fill") == "none" and element.attr("stroke") else ""
    return _spelled_out(element.attr("class") or "", source, element.attr("data-icon") or "", fill)


@lru_cache(maxsize=4096)
def _spelled_out(classes: str, source: str, icon: str, fill: str) -> str:
    picture = re.sub(r"\.[a-z]+$", "", re.split("[/#]", source.partition("?")[0])[-1][:60])
    return _HUMP.sub("-", f"{classes} {picture} {icon} {fill}").lower()


@lru_cache(maxsize=4096)
def _has_rating_word(names: str) -> bool:
    return bool(_RATING_WORD.search(names))


def _is_named(element: Any) -> bool:
    return _has_rating_word(_names(element)) or any(map(element.attr, _NUMBERS[:3]))


def _is_golden(icon: Any) -> bool:
    """Where classes give only colours, five drawings that begin in yellow are stars."""
    return icon.tag == "svg" and bool(re.search("yellow|amber|gold", icon.attr("class") or ""))


def _plain(value: float) -> str:
    return f"{round(value, 2):g}"
