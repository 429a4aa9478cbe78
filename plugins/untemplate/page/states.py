"""What form controls and icons show: a box's text, the chosen option, and yes or no."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from untemplate.model.tree import LINE, Node

YES, NO = "yes", "no"
MAX_LABEL = 40

_NOT_SHOWN = frozenset({"hidden", "password", "submit", "button", "reset", "image", "file", "search"})
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ICON_WORDS = dict.fromkeys(["check", "checkmark", "checked", "tick", "yes", "true", "ok", "done", "included"], YES)
_ICON_WORDS |= dict.fromkeys(
    ["cross", "xmark", "x", "times", "close", "no", "false", "unchecked", "cancel", "ban", "remove", "excluded"], NO
)
_ICON_WORDS |= {"available": YES, "supported": YES, "unavailable": NO, "unsupported": NO, "minus": NO}
_SIGNS = dict.fromkeys("✓✔✅☑🗸", YES) | dict.fromkeys("✗✘❌✕✖❎☐", NO)
_LIGATURE = re.compile(r"(?:check|done|close|cancel)(?:_circle)?")
_SPACING = re.compile(r"\S*(?:gap|space|overflow|translate|scale|inset|divide|border)-x\S*|\bno-\w+")
_FLAG = re.compile(r"(?i)flag|countr|\bfi-no\b")


def shown_states(node: Node) -> list[str | None]:
    """For each control or icon that is the node's own child, what it shows. A set of radio buttons is one."""
    element = node.element
    if element is None or node.tag == LINE:
        return []
    found: list[str | None] = []
    groups: set[str] = set()
    for child in element.select(
        ":scope > :is(input, select, textarea, meter, progress), :scope > label > input[type=radio i]"
    ):
        kind = (child.attr("type") or "").lower() if child.tag == "input" else child.tag
        if kind == "radio":
            if (name := child.attr("name") or "") not in groups and node.tag != "label":
                groups.add(name)
                found.append(_chosen(element, name))
        elif kind not in _NOT_SHOWN:
            found.append(_control(child, kind))
    return found


def icon_meaning(node: Node) -> str | None:
    """Yes or no by the name of the node's one icon, or else the words that the icon is labelled with."""
    element = node.element
    if element is None or node.tag == LINE:
        return None
    if checked := element.attr("aria-checked"):
        return {"true": YES, "false": NO}.get(checked)
    if meaning := _SIGNS.get(node.text.rstrip("\ufe0f")):
        return meaning
    icons = [each for each in element.select(":scope > :is(svg, i, img, span)") if _is_icon(each)]
    if not icons and _is_icon(element):
        icons = [element]
    if len(icons) != 1:
        return None
    parts = [icons[0], *icons[0].select("svg, use, i, img, title")[:4]]
    labels = (each.text if each.tag == "title" else _label(each) for each in parts)
    label = next((text for each in labels if (text := " ".join(each.split()))), "")
    unnamed = label if 0 < len(label) <= MAX_LABEL and icons[0].tag != "img" else None
    meaning = _yes_or_no(label, " ".join(map(_names, parts)))
    return unnamed if unnamed and meaning == NO and shows_flag(node) else meaning or unnamed


def shows_flag(node: Node) -> bool:
    """In a flag's name, "no" is Norway."""
    return node.element is not None and bool(_FLAG.search(node.element.html))


@lru_cache(maxsize=4096)
def _yes_or_no(label: str, classes: str) -> str | None:
    for names in (label, classes):
        words = re.findall(r"[^\W\d_]+", _SPACING.sub("", _HUMP.sub("-", names).lower()))
        meanings = {_ICON_WORDS[word] for word in words if word in _ICON_WORDS}
        if len(meanings) == 1 and (names is not label or len(words) <= 2):
            return NO if "not" in words and meanings == {YES} else meanings.pop()
    return None


def _is_icon(element: Any) -> bool:
    text = element.text.strip()
    return element.tag == "svg" or not text or bool(_LIGATURE.fullmatch(text) and element.attr("class"))


def _label(element: Any) -> str:
    return element.attr("aria-label") or element.attr("alt") or element.attr("title") or ""


def _names(element: Any) -> str:
    source = element.attr("src") or element.attr("href") or element.attr("xlink:href") or ""
    picture = re.split("[/#]", source.partition("?")[0])[-1]
    ligature = "" if element.tag in ("svg", "title") else element.text
    return f"{element.attr('class') or ''} {picture * (len(picture) < 30)} {element.attr('data-icon') or ''} {ligature}"


def _control(control: Any, kind: str) -> str | None:
    if kind == "checkbox":
        return YES if "checked" in control.attrs else NO
    if kind == "select":
        chosen = control.select("option[selected]")
        if "multiple" not in control.attrs:
            chosen = chosen[-1:] or control.select("option:not([disabled])")[:1]
        # An option with an empty value only asks for a choice.
        text = ", ".join(each.attr("label") or each.text for each in chosen if each.attr("value") != "")
    else:
        text = control.text if kind == "textarea" else control.attr("value") or ""
    return " ".join(text.split()) or None


def _chosen(holder: Any, name: str) -> str | None:
    buttons = [each for each in holder.select("input[type=radio i]") if (each.attr("name") or "") == name]
    if len(buttons) == 1:
        return YES if "checked" in buttons[0].attrs else NO
    chosen = next((each for each in reversed(buttons) if "checked" in each.attrs), None)
    if chosen is None:
        return None
    labels = [each for each in holder.select("label[for]") if each.attr("for") == chosen.attr("id")]
    label = chosen.closest("label") or next(iter(labels), None) or chosen.next_sibling
    return " ".join(label.text.split() if label is not None else ()) or chosen.attr("value")
