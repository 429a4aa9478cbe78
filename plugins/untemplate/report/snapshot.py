"""A copy of a page, with its values marked.

Nothing of the page is trusted. The copy is written afresh from the tree with known tags and attributes only, none of
which loads or takes the focus, and the report shows it in a sandboxed frame under a policy that forbids every load.

Each text stands in a `<u-t>`, so that it can be pointed at. `data-cells` names the cells whose value an element shows.
"""

from __future__ import annotations

from html import escape
from itertools import pairwise
from typing import Any

from untemplate.model.hidden_text import Visibility
from untemplate.model.page import Page
from untemplate.model.tree import HEADINGS, INLINE, MAX_DEPTH
from untemplate.report import page_styles
from untemplate.report.marks import UNSHOWN, Marks, body_of, is_element
from untemplate.report.words import clipped, squeezed

NEAR = 500  # letters kept after a list's record; the rest is folded, so that the data is in view
AROUND = 4000  # the same where the page is the record, and any of its texts may be a field
IN_RECORD = 3000
MAX_ADDRESS = 400
_CELLS = frozenset({"td", "th"})
_BLOCKS = frozenset(
    {"article", "aside", "blockquote", "body", "br", "caption", "center", "dd", "div", "dl", "dt", "figcaption"}
    | {"figure", "footer", "header", "hr", "li", "main", "nav", "ol", "p", "pre", "section", "table", "tbody"}
    | {"tfoot", "thead", "tr", "ul"}
)
_AS_SPAN = frozenset({"button", "label", "font", "o:p", "spacer", "blink", "nobr", "mark"})
_TAGS = (INLINE | HEADINGS | _CELLS | _BLOCKS) - _AS_SPAN
_ATTRIBUTES = ("colspan", "rowspan", "align", "valign", "dir")
_FOLD = "<u-fold></u-fold>"


def snapshot(page: Page, marks: Marks, is_list: bool, is_plain_text: bool) -> str:
    css = " ".join(style.text for style in page.document.select("style:not([media*=print])"))
    copy = _Copy(page, marks, NEAR if is_list else AROUND, is_plain_text, page_styles.names_in(css))
    body = copy.written(body_of(page), 0)
    return f"<style>{page_styles.sheet(css, copy.names)}</style>{body}"


class _Copy:
    def __init__(self, page: Page, marks: Marks, context: int, is_plain_text: bool, styled: set[str]) -> None:
        self._marks, self._context, self._is_plain_text, self._styled = marks, context, is_plain_text, styled
        self._visibility = Visibility(body_of(page).parent or body_of(page), page.text)
        self._whole = {*marks.elements, *marks.records, *marks.unread}
        self._needed = {each for node in (*self._whole, *marks.spans) for each in (node, *node.ancestors)}
        self._needed.add(body_of(page))
        self._room = context
        self._within = 0  # so many of the open elements are records or values
        self._is_folded = False
        self._kinds: dict[str, int] = {}  # a number for each set of classes, which tells a list's items
        self.names: set[str] = set()  # the classes and ids that it has written

    def written(self, node: Any, depth: int) -> str:
        if not is_element(node):
            return self._text(node) if type(node).__name__ == "Text" else ""
        if node.tag in UNSHOWN or depth > MAX_DEPTH:
            return ""
        if node.tag in ("thead", "th") and node.closest("table") in self._needed and len(node.text) < IN_RECORD:
            self._room = max(self._room, NEAR)
        elif node not in self._needed and (left_out := self._left_out(node)) is not None:
            return "<td></td>" if node.tag in _CELLS else left_out
        tag = node.tag if node.tag in _TAGS else "span" if node.tag in _AS_SPAN else "div"
        if tag in ("br", "hr"):
            return f"<{tag}>"
        is_whole = node in self._whole
        self._within += is_whole
        self._room = max(self._room, IN_RECORD) if is_whole else self._room
        content = "".join([self.written(child, depth + 1) for child in node.children])
        self._within -= is_whole
        self._room = self._context if is_whole and not self._within else self._room
        if tag == "img":
            self._room -= 10
            return f"<u-img{self._attributes(node)}></u-img>"
        if not content.strip() and not is_whole and tag not in _CELLS:
            return content[:1]
        return f"<{tag}{self._attributes(node)}>{content}</{tag}>"

    def _left_out(self, element: Any) -> str | None:
        """What stands in the place of an element with no value in it, if it is not copied."""
        if self._visibility.hides(element):
            return ""
        is_menu = not self._within and element.tag in ("nav", "footer") and len(squeezed(element.text)) > NEAR
        if self._room > 0 and not is_menu:
            return None
        return self._fold() if element.tag != "tr" and element.text.strip() else ""

    def _fold(self) -> str:
        was_folded, self._is_folded = self._is_folded, True
        return "" if was_folded else _FOLD

    def _attributes(self, element: Any) -> str:
        found = {name: element.attr(name) for name in _ATTRIBUTES}
        for name, sign in (("class", "."), ("id", "#")):
            used = [word for word in (element.attr(name) or "").split() if sign + word in self._styled]
            self.names.update(sign + word for word in used)
            found[name] = " ".join(used)
        found["style"] = page_styles.declarations(element.attr("style") or "")
        found["data-cells"] = " ".join(dict.fromkeys(self._marks.elements.get(element, ())))
        if element in self._marks.records:
            found["data-record"] = "first" if self._marks.records[element] else "more"
        if self._within and (classes := element.attr("class")):
            found["data-kind"] = str(self._kinds.setdefault(classes, len(self._kinds)))
        found["data-unread"] = "not read" if element in self._marks.unread else None
        address = element.attr("href" if element.tag == "a" else "src") or ""
        if (self._within or element in self._whole) and len(address) < MAX_ADDRESS and not address.startswith("data:"):
            found["data-address"] = address.strip()
        return "".join(f' {name}="{escape(value)}"' for name, value in found.items() if value)

    def _text(self, node: Any) -> str:
        text, spans = node.text, self._marks.spans.get(node)
        if not text.strip():
            return str(text if self._is_plain_text else text[:1])
        if not spans and self._room <= 0:
            return self._fold()
        self._is_folded = False
        if not spans:
            self._room -= len(squeezed(text))
            return self._pointable(escape(clipped(self._spaced(text), IN_RECORD), quote=False))
        self._room = max(self._room, self._context)
        pieces = []
        for start, end in pairwise(sorted({0, len(text), *(edge for span in spans for edge in span)})):
            cells = [cell for (first, last), names in spans.items() if first <= start and end <= last for cell in names]
            piece = self._spaced(text[start:end])
            if cells:
                pieces.append(f'<u-v data-cells="{escape(" ".join(cells))}">{escape(piece, quote=False)}</u-v>')
            else:
                kept = piece if len(piece) < IN_RECORD else f"{piece[:NEAR]}\n…\n{piece[-NEAR:]}"
                pieces.append(escape(kept, quote=False))
        return self._pointable("".join(pieces))

    def _spaced(self, text: str) -> str:
        if self._is_plain_text:
            return text
        return " " * text[:1].isspace() + squeezed(text) + " " * (text[-1:].isspace() and not text.isspace())

    def _pointable(self, html: str) -> str:
        return f'<u-t style="white-space:pre">{html}</u-t>' if self._is_plain_text else f"<u-t>{html}</u-t>"
