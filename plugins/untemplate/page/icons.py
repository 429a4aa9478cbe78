"""The name of the icon beside an element's text, such as "bed" for `<i class="fa fa-bed"></i> 3`."""

from __future__ import annotations

import re
from zlib import crc32

from untemplate.model.flat_tree import Element

DRAWING = "drawing"
MAX_DEPTH = 4
MAX_NAME = 30
_TAGS = frozenset({"i", "span", "svg", "img"})
_IN_CLASS = re.compile(r"(?:^|[-_])(?:icons?|ico|fa|bi|mdi|lucide|glyphicon)[-_]+([a-z][a-z_-]+)", re.IGNORECASE)
_STYLES = frozenset({"fw", "xs", "sm", "lg", "small", "large", "solid", "regular", "light", "left", "outlined"})
_NUMBER = re.compile(r"\d[\d.,\s]*[kKM]?")
_AS_LETTERS = str.maketrans("0123456789", "abcdefghij")
_FILE = re.compile(r"([\w-]+)\.svg(?:$|\?)|icons?/([\w-]+)\.")
_AFFIX = re.compile(r"^(?:icons?|ico?|svg)[-_]+|[-_]+icon$", re.IGNORECASE)


def icon_name(element: Element) -> str:
    """In words. A bare number may have a tooltip in place of an icon, or its icon after it."""
    if not _NUMBER.fullmatch(element.text.strip()):
        name = _outermost(element, 0)
    else:
        tooltip = re.sub(r"[\d.,]", "", element.attr("aria-label") or element.attr("title") or "").strip()
        name = tooltip if 0 < len(tooltip) < MAX_NAME else _outermost(element, 0) or _outermost(element, -1)
    return " ".join(re.split(r"[-_\s]+", _AFFIX.sub("", name))).strip()


def _outermost(element: Element, end: int) -> str:
    for _ in range(MAX_DEPTH):
        inside = [each for each in element.children if isinstance(each, Element) or each.text.strip()]
        if not inside or not isinstance(outer := inside[end], Element):
            break
        if outer.tag in _TAGS and 0 < len(name := _name(outer) or _drawing(outer)) < MAX_NAME:
            return name
        element = outer
    return ""


def _drawing(icon: Element) -> str:
    """One with no name is told from others by its outline, whose checksum is written in letters, as a label is."""
    path = icon.select_one("path[d]") if icon.tag == "svg" else None
    return "" if path is None else f"{DRAWING} {crc32((path.attr('d') or '').encode())}".translate(_AS_LETTERS)


def _name(icon: Element) -> str:
    if icon.tag == "img":
        found = _FILE.search(icon.attr("src") or "")
        return (found[1] or found[2]) if found else ""
    classes = icon.attr("class") or ""
    if icon.tag == "svg":
        if use := icon.select_one("use"):
            return (use.attr("href") or use.attr("xlink:href") or "").rpartition("#")[2]
    elif text := icon.text.strip():
        return text if "material-" in classes else ""  # that font draws the word as a picture
    names = [found[1] for each in classes.split() if (found := _IN_CLASS.search(each)) and found[1] not in _STYLES]
    return icon.attr("data-icon") or next(reversed(names), "") or icon.attr("aria-label") or icon.attr("title") or ""
