"""Tells the text that a reader doesn't take for part of a value: what is hidden, and the marks of footnotes."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache

from turbohtml import Element

MIN_SECTION_WORDS = 7  # hidden text of this length is more to read; a sort key or a label is shorter
MIN_SECTION_LENGTH = 60

INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]")  # hints for breaking lines
_BLANK = re.compile(r"[\s\xad\u200b\u2060\ufeff]*")
_HIDING_STYLE = re.compile(r"(?<![-\w])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_SETS_VISIBILITY = re.compile(r"(?<![-\w])(?:display|visibility)\s*:", re.IGNORECASE)
_OUT_OF_SIGHT = re.compile(r"(?<![-\w])(?:font-size\s*:\s*0(?![.\d])|(?:left|top)\s*:\s*-\d{4})", re.IGNORECASE)
_HIDING_CLASS = re.compile(
    r"(?:(?:is|u|js|ng|a|ui|tw|uk|w3)-)?(?:hidden|hide|invisible)|d-none|display-?none|sort-?key"
    r"|(?:[\w-]*[-_])?(?:sr-only|visually[-_]?hidden|screen-?reader(?:-text|-only)?|show-for-sr|off-?screen)"
    r"|material-(?:icons|symbols)(?:-\w+)*",  # a font that draws the word as a picture
    re.IGNORECASE,
)
# The page is read as on a wide screen.
_WIDE_SCREEN_CLASS = re.compile(r"(?:sm|md|lg|xl):(hidden|block|inline|flex|grid|table).*|d-(?:sm|md|lg|xl)-(\w+).*")
_COLLAPSED = re.compile(r"more|(?<![a-z])(?:rest|tabs?|pane|full)(?![a-z])|collaps|expand|accordion|spoiler", re.I)
_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_LONE_CLASS = re.compile(r"(?:span|div|p)?\.([\w-]+)")
_CLASS = re.compile(r"\.([\w-]+)")
_DISPLAY = re.compile(r"(?<![-\w])display\s*:\s*([\w-]+)")
_SIGNS = re.compile(r"[*†‡§¶]+|(?:\[[^\]\[]{1,25}\])+")
_MARK = re.compile(r"\(?(?:\d{1,3}|[a-z])\)?")
POWER_BASE = re.compile(r"(?:(?<![^\W\d])(?:[kcdm]?m|[кс]?м|ft|in|yd|mi)|(?<![\d.,])10)$", re.IGNORECASE)
_GLUED_MARKS = re.compile(r"(?<=[^\s\]])(?:\[(?:\d{1,3}|[a-z])\])+(?!\w)")


class Visibility:
    """What one page hides. Its style sheets and its notes are looked at when first needed."""

    def __init__(self, root: Element, html: str) -> None:
        self._root, self._html = root, html
        self._notes: dict[str, bool] = {}

    def hides(self, element: Element) -> bool:
        if element.attr("hidden") is not None:
            return True
        if style := element.attr("style"):
            # An element inside may set its own size again, and a slider moves its slides out of sight.
            if _OUT_OF_SIGHT.search(style) and element.select_one("*") is None:
                return True
            if _SETS_VISIBILITY.search(style):
                return bool(_HIDING_STYLE.search(style))
        classes = element.attr("class")
        return classes is not None and _classes_hide(classes, self._hiding_classes)

    def is_note_mark(self, element: Element, text: str) -> bool:
        """Whether a `<sup>`, or a link, refers to a note. Raised cents, powers and ordinals don't."""
        link = element if element.tag == "a" else element.select_one("a")
        to_note = link is not None and (link.attr("href") or "").startswith("#")
        if element.tag == "a":
            return to_note and bool(_SIGNS.fullmatch(text) or (_MARK.fullmatch(text) and element.select_one("sup")))
        if _SIGNS.fullmatch(text):
            return True
        if not all(_MARK.fullmatch(mark.strip()) for mark in text.split(",")):
            return False
        before = element.previous_sibling
        if to_note or before is None:
            return to_note
        is_cents = len(text) == 2 and text.isdecimal()
        is_power = text in ("2", "3") and bool(POWER_BASE.search(before.text[-12:]))
        return not is_cents and not is_power and text.split(",")[0].strip("()") in self._raised_notes

    def without_marks(self, text: str) -> str:
        """Less the marks such as "[1]" that are typed onto a word, if the page has their notes."""

        def kept(marks: re.Match[str]) -> str:
            first = marks[0][: marks[0].index("]") + 1]
            if first not in self._notes:
                self._notes[first] = bool(
                    re.search(rf">\s*{re.escape(first)}(?:</\w+>)?:?\s+[\w<]|\. {re.escape(first)} ", self._html)
                )
            return "" if self._notes[first] else marks[0]

        return _GLUED_MARKS.sub(kept, text)

    @cached_property
    def _hiding_classes(self) -> frozenset[str]:
        return _hidden_by_sheet("\n".join(sheet.text for sheet in self._root.select("style:not([media*=print])")))

    @cached_property
    def _raised_notes(self) -> frozenset[str]:
        """The raised marks that open a note."""
        found = set()
        for mark in self._root.select("sup"):
            before, after = mark.previous_sibling, mark.next_sibling
            opens = before is None or not before.text.strip() or before.text.endswith(". ")
            if opens and after is not None and re.match(r"\s*[^\W\d]", after.text):
                found.add(mark.text.strip("() "))
        return frozenset(found)


def is_blank(text: str) -> bool:
    return text.isspace() if text.isascii() else bool(_BLANK.fullmatch(text))


def is_for_screen_readers(element: Element | None) -> bool:
    return element is not None and bool(re.search("sr-only|for-sr|visually|reader|screen", element.attr("class") or ""))


def is_collapsed_section(element: Element | None, text: str, shown: str) -> bool:
    """Whether hidden text is more to read, a click away, and no second copy of the shown text beside it."""
    opening = shown.rstrip(".… ")[:40]
    if text in shown or (len(opening) > 10 and text.startswith(opening)):
        return False
    if element is not None:
        names = f"{element.attr('class') or ''} {element.attr('id') or ''}"
        if _COLLAPSED.search(names) or element.attr("role") == "tabpanel" or element.attr("hidden") == "until-found":
            return True
        if is_for_screen_readers(element) or "tooltip" in names:
            return False
    return len(text) >= MIN_SECTION_LENGTH or text.count(" ") >= MIN_SECTION_WORDS - 1


@lru_cache(maxsize=8192)
def _classes_hide(classes: str, by_sheet: frozenset[str]) -> bool:
    names = classes.split()
    if wide := [found for name in names if (found := _WIDE_SCREEN_CLASS.fullmatch(name))]:
        return (wide[-1][1] or wide[-1][2]) in ("hidden", "none")
    return any(name in by_sheet or _HIDING_CLASS.fullmatch(name) for name in names)


@lru_cache(maxsize=8)
def _hidden_by_sheet(css: str) -> frozenset[str]:
    """The classes that a plain rule hides, and that no other rule shows."""
    if "none" not in css:
        return frozenset()
    hidden: set[str] = set()
    shown: set[str] = set()
    depth = 0
    for rule in _COMMENT.sub("", css).split("}"):
        *opened, body = rule.split("{")
        depth += len(opened)
        if opened and "display" in body and (display := _DISPLAY.findall(body)):
            selectors = [each.strip() for each in opened[-1].rpartition(";")[2].split(",")]
            if display[-1] != "none":
                shown.update(name for each in selectors for name in _CLASS.findall(each.rpartition(" ")[2]))
            elif depth == 1:
                hidden.update(found[1] for each in selectors if (found := _LONE_CLASS.fullmatch(each)))
        depth = max(0, depth - 1)
    return frozenset(hidden - shown)
