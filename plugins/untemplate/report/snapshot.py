"""A copy of a page with each column's values outlined in its colour.

Nothing of the page is trusted. The copy is written afresh from the tree with known tags and attributes only, no
address is kept, and the report shows it in a sandboxed frame under a policy that forbids every load.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from untemplate.engine.typed_rows import label
from untemplate.model.page import Page
from untemplate.model.tree import HEADINGS, HIDDEN, INLINE, MAX_DEPTH
from untemplate.model.verdict import Reading
from untemplate.report.origins import Traced, trace
from untemplate.report.words import clipped

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
RECORDS_SHOWN = 12
CONTEXT = 400  # letters shown between two values; the rest is folded, so that the data is in view
MAX_TEXT = 1500
MAX_STYLES = 40_000
_CELLS = frozenset({"td", "th"})
_BLOCKS = frozenset(
    {"article", "aside", "blockquote", "body", "br", "caption", "center", "dd", "div", "dl", "dt", "figcaption"}
    | {"figure", "footer", "header", "hr", "li", "main", "nav", "ol", "p", "pre", "section", "table", "tbody"}
    | {"tfoot", "thead", "tr", "ul"}
)
_TAGS = INLINE | HEADINGS | _CELLS | _BLOCKS
_SKIPPED = HIDDEN | {"head", "meta", "title", "audio", "video", "frameset", "math"}
_ATTRIBUTES = ("class", "id", "colspan", "rowspan", "width", "height", "align", "valign", "bgcolor", "color", "dir")
# What could load, or could end the <style>, or could spell either with an escape.
_LOADS = re.compile(r"[\\<]|@import|@font-face|(?:url|src|image|image-set)\s*\(", re.IGNORECASE)
# What a page hides until its scripts run.
_HIDES = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0(?![.\d])", re.IGNORECASE)
_PICTURE = (
    "data:image/svg+xml,%3Csvg xmlns=%22http://www.w3.org/2000/svg%22 width=%2228%22 height=%2228%22%3E"
    "%3Crect width=%22100%25%22 height=%22100%25%22 fill=%22%238884%22/%3E%3C/svg%3E"
)
_BASE_STYLE = "body{font:14px/1.7 system-ui,sans-serif;margin:16px}td,th{padding:3px 6px;text-align:left}"
_OWN_STYLE = "html,body{overflow:visible!important}img{max-width:160px;max-height:160px}"


def snapshot(reading: Reading, colours: Mapping[str, str]) -> str | None:
    """`colours` is by column id. Gives None if the page shows none of the values."""
    page = reading.page
    copy = _Copy(page, colours, reading.layout.templates[0].kind == "text")
    for row in trace(reading)[:RECORDS_SHOWN]:
        for value in row:
            copy.mark(value)
    if not copy.marked:
        return None
    styles = _tamed(" ".join(style.text for style in page.document.select("style")))
    return (
        f'<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f"<style>{_BASE_STYLE}</style><style>{styles if len(styles) <= MAX_STYLES else ''}</style>"
        f"<style>{_OWN_STYLE}</style>{copy.written(copy.body, 0)}"
    )


def _tamed(css: str) -> str:
    return _LOADS.sub(lambda found: " none(" if found[0].endswith("(") else " @none ", _HIDES.sub("", css))


def _is_element(node: Any) -> bool:
    return hasattr(node, "tag")


def _spans(text: str, values: Sequence[Traced]) -> dict[tuple[int, int], list[Traced]]:
    """Where the values stand in a text: as whole words and in their order, if they can."""
    spans: dict[tuple[int, int], list[Traced]] = {}
    done = 0
    for value in values:
        words = r"\s+".join(map(re.escape, value.text.split()))
        found = re.compile(rf"(?<![\w.]){words}(?!\w|\.\d)").search(text, done) or re.search(words, text)
        if found:
            spans.setdefault(found.span(), []).append(value)
            done = max(done, found.end())
    return spans


class _Copy:
    def __init__(self, page: Page, colours: Mapping[str, str], is_plain_text: bool) -> None:
        self._is_plain_text = is_plain_text
        self.body = next(iter(page.document.select("body")), page.root.element)
        self._colours = colours
        self._whole: dict[Any, list[Traced]] = {}  # by element
        self._parts: dict[Any, list[Traced]] = {}  # by text node
        self._found: set[tuple[Any, str]] = set()
        self._room = CONTEXT
        self.marked: set[Any] = set()  # the nodes with a mark, and those above them

    def mark(self, value: Traced) -> None:
        holder = value.holder
        node = self._text_node(value)
        if node is not None:
            self._parts.setdefault(node, []).append(value)
        elif holder and holder.element is not None and holder.element.closest("body") is not None:
            node = holder.element
            self._whole.setdefault(node, []).append(value)
        else:
            return
        self.marked.update((node, *node.ancestors))

    def _text_node(self, value: Traced) -> Any:
        """The text that holds the value. If its place is unknown: the next that is nothing else, or one of lines."""
        holder = value.holder
        scope: Any = holder.element if holder else self.body
        for node in scope.descendants:
            if _is_element(node) or node.parent.tag in _SKIPPED or (node, value.column.id) in self._found:
                continue
            text = " ".join(node.text.split())
            if value.text == text:
                self._found.add((node, value.column.id))
                return node
            if value.text in text and (holder or (self._is_plain_text and "\n" in node.text.strip())):
                return node
        return None

    def written(self, node: Any, depth: int) -> str:
        if not _is_element(node):
            return self._text(node)
        if node.tag in _SKIPPED or depth > MAX_DEPTH:
            return ""
        if node in self._whole:
            self._room = MAX_TEXT
        elif node.tag in ("thead", "th") and node.closest("table") in self.marked and len(node.text) < MAX_TEXT:
            self._room = max(self._room, CONTEXT)
        elif node not in self.marked:
            if self._room <= 0 or len(" ".join(node.text.split())) > CONTEXT:
                return "<td></td>" if node.tag in _CELLS else ""
            self._room -= 1
        tag = node.tag if node.tag in _TAGS else "div"
        attributes = {name: value for name in _ATTRIBUTES if (value := node.attr(name))}
        attributes["style"] = _tamed(node.attr("style") or "")
        if node in self._whole:
            attributes |= self._outline(self._whole[node])
        if tag == "img":
            attributes["src"] = _PICTURE
        opening = " ".join([tag, *(f'{name}="{escape(value)}"' for name, value in attributes.items() if value)])
        content = "".join([self.written(child, depth + 1) for child in node.children])
        if node in self._whole:
            self._room = CONTEXT
        return f"<{opening}>" if tag in ("br", "hr", "img") else f"<{opening}>{content}</{tag}>"

    def _text(self, node: Any) -> str:
        text = node.text
        if node not in self._parts:
            shown = clipped(text, MAX_TEXT) if self._room > 0 else ""
            self._room -= len(" ".join(text.split()))
            return escape(shown)
        self._room = CONTEXT
        pieces, done = [], 0
        for (start, end), values in sorted(_spans(text, self._parts[node]).items(), key=lambda span: span[0][::-1]):
            if start >= done:
                outline = " ".join(f'{name}="{escape(value)}"' for name, value in self._outline(values).items())
                pieces.append(
                    f"{escape(clipped(text[done:start], MAX_TEXT))}<span {outline}>{escape(text[start:end])}</span>"
                )
                done = end
        written = "".join(pieces) + escape(clipped(text[done:], CONTEXT))
        return f'<span style="white-space:pre-wrap">{written}</span>' if self._is_plain_text else written

    def _outline(self, values: Sequence[Traced]) -> dict[str, str]:
        """A ring for each column: a link is often a title and an address at once."""
        columns = {value.column.id: label(value.column) for value in values}
        colours = [self._colours[column] for column in columns]
        rings = ",".join(f"0 0 0 {1.5 * number}px {colour}" for number, colour in enumerate(colours, 1))
        style = f"box-shadow:{rings}!important;background:{colours[0]}22!important;border-radius:2px"
        return {"style": style, "title": ", ".join(columns.values())}
