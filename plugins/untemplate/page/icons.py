"""The name of the icon with which an element opens, such as "bed" for `<i class="fa fa-bed"></i> 3`."""

from __future__ import annotations

import re

from untemplate.model.flat_tree import Element

MAX_DEPTH = 4
MAX_NAME = 30
_TAGS = frozenset({"i", "span", "svg", "img"})
_IN_CLASS = re.compile(r"(?:^|[-_])(?:icons?|ico|fa|bi|mdi|lucide|glyphicon)[-_]+([a-z][a-z_-]+)", re.IGNORECASE)
_STYLES = frozenset({"fw", "xs", "sm", "lg", "small", "large", "solid", "regular", "light", "left", "outlined"})
_FILE = re.compile(r"([\w-]+)\.svg(?:$|\?)|icons?/([\w-]+)\.")
_AFFIX = re.compile(r"^(?:icons?|ico?|svg)[-_]+|[-_]+icon$", re.IGNORECASE)


def opening_icon(element: Element) -> str:
    """In words. Nothing if a text comes first, or if the icon has no name."""
    for _ in range(MAX_DEPTH):
        first = next((each for each in element.children if isinstance(each, Element) or each.text.strip()), None)
        if not isinstance(first, Element):
            break
        if first.tag in _TAGS and len(name := _name(first)) in range(1, MAX_NAME):
            return " ".join(re.split(r"[-_\s]+", _AFFIX.sub("", name))).strip()
        element = first
    return ""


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
