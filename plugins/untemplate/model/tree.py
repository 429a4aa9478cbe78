"""The page as a reader sees it: a tree of blocks and lines, built lazily over the browser's own tree.

A block's children are blocks and `#line`s, the runs of inline content between blocks and `<br>`s (CSS calls them
anonymous boxes). A line's children are `#text` and inline elements. An empty line is a `br`. Scripts, styles and
form controls are left out, and a cell that spans rows stands in each of them. A hidden element is in the tree and has
its own text, but that text doesn't join the shown text around it.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from typing import Any

import turbohtml
from turbohtml import Element, Text

from untemplate.model import deferred, xml_tree
from untemplate.model.addresses import resolve
from untemplate.model.errors import PageError
from untemplate.model.flat_tree import first_strings
from untemplate.model.hidden_text import INVISIBLE, Visibility, is_blank
from untemplate.model.joined_text import NO_SPACES, joined
from untemplate.model.tags import FORMATTING, HEADINGS, HIDDEN, INLINE, LINE, TEXT

__all__ = [
    "FORMATTING", "HEADINGS", "HIDDEN", "INLINE", "LINE", "MAX_DEPTH", "MAX_SPANNING_TEXT", "MIN_PARAGRAPHS", "TEXT",
    "Document", "Node", "joined", "span",
]  # fmt: skip

MAX_DEPTH = 200  # real pages stay under 60, and the code that walks trees is recursive
MIN_PARAGRAPHS = 3
MAX_MARK = 30  # characters of a footnote's mark or a sort key
MAX_SPANNING_TEXT = 300  # a longer cell spans rows for the layout's sake, and is no row's value

# Learning takes several calls for each level of a page.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 15 * MAX_DEPTH))

_ROW_GROUPS = frozenset({"thead", "tbody", "tfoot"})


class Node:
    """An element, a line or a text. Nodes compare by identity."""

    __slots__ = (
        "_children", "_early", "_hidden", "_raw", "_text", "_visibility",
        "column", "depth", "element", "index", "memo", "parent", "spaces", "tag",
    )  # fmt: skip

    def __init__(
        self, tag: str, element: Element | None = None, children: list[Node] | None = None, raw: str | None = None
    ) -> None:
        self.tag = tag
        self.element = element
        self.parent: Node | None = None
        self.index = 0
        self.depth = 0
        self.column = 0  # of a table's cell
        self.spaces = NO_SPACES  # the white space before and after it that is in no text
        self.memo: Any = None  # what templates.dom.cues has worked out about this node
        self._raw = raw
        self._text: str | None = None
        self._children = children
        self._hidden: bool | None = None
        self._visibility: Visibility | None = None
        self._early: dict[Element | None, Node] | None = None  # its page's nodes that were made before their parents

    def __repr__(self) -> str:
        return f"<{self.tag} {self.attr('class') or ''} {self.text[:40]!r}>"

    def attr(self, name: str) -> str | None:
        return None if self.element is None else self.element.attr(name)

    @property
    def attribute_names(self) -> Iterable[str]:
        return () if self.element is None else self.element.attrs

    @property
    def children(self) -> list[Node]:
        if self._children is None:
            self._children = [] if self.element is None else _children_of(self, self.element)
            self._adopt(self._children)
        return self._children

    @property
    def text(self) -> str:
        """The visible text, with white space collapsed."""
        if self._text is None:
            is_unbuilt = self._raw is None and self._children is None and self.tag not in ("td", "th")
            only = self.first_strings(2) if is_unbuilt else None
            self._text = self.tidied("".join(only) if only is not None and len(only) < 2 else self.raw)
        return self._text

    def first_strings(self, count: int) -> list[str]:
        """Its first text nodes as they are written. It builds no nodes."""
        if self.tag == TEXT:
            return [self.raw]
        if self._children is None:
            return [] if self.element is None else first_strings(self.element, count, [])
        found: list[str] = []
        for child in self._children:
            found += child.first_strings(count - len(found))
            if len(found) >= count:
                break
        return found

    @property
    def hidden(self) -> bool:
        """Whether its own markup, or that of all its content, hides it or makes it a footnote's mark."""
        if self._hidden is None:
            visibility, element = self._visibility, self.element
            if visibility is None or self.tag == TEXT:
                self._hidden = False
            elif element is not None and visibility.hides(element):
                self._hidden = True
            elif element is not None and self.tag in ("sup", "a") and len(self.raw) < MAX_MARK:
                self._hidden = visibility.is_note_mark(element, self.text) or self._holds_only_hidden()
            else:
                self._hidden = self._holds_only_hidden()
        return self._hidden

    def _holds_only_hidden(self) -> bool:
        if not self.raw or not self._children:
            return False
        for child in self._children:
            if not child.hidden and child.raw and not is_blank(child.raw):
                return False
        return not is_blank(self.raw)

    def tidied(self, raw: str) -> str:
        """A text of its page with white space collapsed, and with no soft hyphens or marks of footnotes."""
        visibility = self._visibility
        text = " ".join((raw if visibility is None or raw.isascii() else INVISIBLE.sub("", raw)).split())
        return visibility.without_marks(text) if "[" in text and visibility else text

    @property
    def raw(self) -> str:
        """The visible text with its own white space, and a line break after each line."""
        if self._raw is None:
            element = self.element
            if not self._children and element is not None and next(element.iter_elements(), None) is None:
                self._raw = element.text
            else:
                self._raw = joined(self.children)
                if self.tag in ("td", "th") and len(self._raw) < MAX_MARK and self._holds_only_hidden():
                    self._raw, self._text = "", None  # the key by which an empty cell sorts
        return self._raw

    @property
    def previous(self) -> Node | None:
        return self.parent.children[self.index - 1] if self.parent and self.index else None

    def ancestors(self) -> Iterator[Node]:
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    def walk(self) -> Iterator[Node]:
        """This node and its descendants, in page order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    def _adopt(self, children: list[Node]) -> None:
        depth, early = _deeper(self.depth), self._early
        for index, child in enumerate(children):
            if early and child.tag != LINE and (twin := early.pop(child.element, None)):
                twin.column, twin.spaces, twin._children = child.column, child.spaces, twin._children or child._children
                child = children[index] = twin
            child.parent, child.index, child.depth = self, index, depth
            child._visibility, child._early = self._visibility, early
            if child._children:
                child._adopt(child._children)


class Document:
    """A parsed page. `as_written` leaves out no hidden text, moves nothing, and takes XML for HTML."""

    def __init__(self, html: str, *, as_written: bool = False) -> None:
        self._xml = None if as_written else xml_tree.parse(html, MAX_DEPTH - 3)
        if self._xml is None:
            parsed = turbohtml.parse(html, positions=False, scripting=True, allow_declarative_shadow_roots=as_written)
            assert parsed.root is not None  # the HTML algorithm always makes one
            self._html = parsed.root
        else:
            self._html = xml_tree.as_html(self._xml)
        if not as_written and self._xml is None:
            deferred.put_in_place(self._html)
        self.root = Node("html", self._html)
        self.root._early = {}
        self.root._visibility = None if as_written else Visibility(self._html, html)

    @property
    def is_xml(self) -> bool:
        return self._xml is not None

    def base_url(self, url: str) -> str:
        if self._xml is not None:
            written = self._xml.attributes.get("xml:base")
        else:
            written = next((each.attr("href") for each in self._html.select("base[href]")), None)
        return (written and resolve(written.strip(), url)) or url

    def select(self, css: str) -> list[Element]:
        """The browser's own elements, hidden ones too, with `tag`, `text` and `attr()`."""
        return (self._html.parent or self._html).select(css)

    def to_lxml(self) -> Any:
        from turbohtml import etree

        return xml_tree.as_lxml(self._xml) if self._xml else etree.to_lxml(etree.ElementView(self._html))


def _deeper(depth: int) -> int:
    if depth >= MAX_DEPTH:
        raise PageError(f"the page nests more than {MAX_DEPTH} elements deep")
    return depth + 1


def _children_of(node: Node, element: Element) -> list[Node]:
    if node.tag in INLINE and _content(element) == "inline":
        return _trimmed(_inline_pieces(element, node.depth)[0])
    flow = _Flow()
    flow.add(element, node.depth)
    flow.end_line()
    if node.tag in _ROW_GROUPS and element.select_one(":scope > tr > [rowspan]") is not None:
        _spread_cells(flow.blocks)
    elif node.tag == "tr":
        _number_cells(flow.blocks, {})
    elif flow.paragraphs >= MIN_PARAGRAPHS:
        return _as_paragraphs(flow.blocks)
    return flow.blocks


def _as_paragraphs(blocks: list[Node]) -> list[Node]:
    """Where `<p>` serves as a divider, the first item has none of its own; and an indented item is one still."""
    blocks = [inner for block in blocks for inner in (block.children if _is_indent(block) else (block,))]
    first = next(at for at, block in enumerate(blocks) if block.tag == "p")
    if not first or blocks[first - 1].tag != LINE:
        return blocks
    form = [child.tag for child in blocks[first].children]
    start = first - len(form)
    if len(form) < 2 or start < 0 or [block.tag for block in blocks[start:first]] != form:
        return blocks
    return [*blocks[:start], Node("p", children=blocks[start:first]), *blocks[first:]]


def _is_indent(block: Node) -> bool:
    return block.tag == "blockquote" and not block.attribute_names and [child.tag for child in block.children] == ["p"]


def _content(element: Element) -> str:
    """What an inline element holds: only "inline" content, "breaks" too, or "blocks"."""
    found = "inline"
    for inner in element.iter_elements():
        tag = inner.tag
        if tag == "br":
            found = "breaks"
        elif tag not in INLINE and tag not in HIDDEN and tag != "meta" and inner.closest("svg, select") is None:
            return "blocks"
    return found


class _Flow:
    """Sorts a block's content into blocks and lines."""

    def __init__(self) -> None:
        self.blocks: list[Node] = []
        self.run: list[Node] = []
        self.paragraphs = 0

    def add(self, element: Element, depth: int) -> None:
        for child in element.children:
            if type(child) is Text:
                data = child.data
                if self.run or not data.isspace():
                    _add_text(self.run, data)
            elif type(child) is Element and (tag := child.tag) not in HIDDEN:
                self._add_element(child, tag, depth)

    def _add_element(self, element: Element, tag: str, depth: int) -> None:
        content = _content(element) if tag in INLINE else "blocks"
        if tag == "br":
            self._break()
        elif content == "inline":
            self.run.append(Node(tag, element))
        elif content == "breaks":
            for number, piece in enumerate(_inline_pieces(element, depth)):
                if number:
                    self._break()
                self.run += _fragment(element, piece)
        elif tag in FORMATTING:
            self.add(element, _deeper(depth))
        else:
            if self.run:
                self.end_line()
            self.blocks.append(Node(tag, element))
            self.paragraphs += tag == "p"

    def _break(self) -> None:
        if not self.end_line() and self.blocks and self.blocks[-1].tag != "br":
            self.blocks.append(Node("br", raw=""))

    def end_line(self) -> bool:
        run, self.run = self.run, []
        children = _trimmed(run)
        if not children:
            return False
        style = None
        while len(children) == 1 and _only_styles(children[0]) and children[0].children:
            style, children = children[0].element, children[0].children
        self.blocks.append(Node(LINE, style, children))
        return True


def _only_styles(node: Node) -> bool:
    """Such an element around a whole line comes and goes in pages written by hand, so the line takes its place."""
    return node.tag in ("font", "nobr") or (node.tag == "span" and set(node.attribute_names) <= {"style"})


def _add_text(run: list[Node], data: str) -> None:
    if run and run[-1].tag == TEXT:
        data = run.pop().raw + data
    run.append(Node(TEXT, raw=data))


def _trimmed(run: list[Node]) -> list[Node]:
    """The run less its texts of white space alone, which the elements beside them keep."""
    if len(run) == 1:
        return [] if run[0].tag == TEXT and is_blank(run[0].raw) else run
    kept: list[Node] = []
    space = ""
    for node in run:
        if node.tag == TEXT and is_blank(node.raw):
            space = node.raw
            continue
        if space:
            node.spaces, space = (space, ""), ""
        kept.append(node)
    if space and kept:
        kept[-1].spaces = (kept[-1].spaces[0], space)
    return kept


def _inline_pieces(element: Element, depth: int) -> list[list[Node]]:
    """An inline element's content, cut at each `<br>`."""
    pieces: list[list[Node]] = [[]]
    for child in element.children:
        if type(child) is Text:
            _add_text(pieces[-1], child.data)
        elif type(child) is Element and (tag := child.tag) not in HIDDEN:
            if tag == "br":
                pieces.append([])
            elif _content(child) == "breaks":
                first, *others = _inline_pieces(child, _deeper(depth))
                pieces[-1] += _fragment(child, first)
                pieces += [_fragment(child, piece) for piece in others]
            else:
                pieces[-1].append(Node(tag, child))
    return pieces


def _fragment(element: Element, piece: list[Node]) -> list[Node]:
    children = _trimmed(piece)
    return [Node(element.tag, element, children)] if children else []


def span(cell: Node, attribute: str) -> int:
    value = (cell.attr(attribute) or "").strip()
    return max(1, int(value)) if value.isdecimal() and len(value) < 4 else 1


def _number_cells(cells: list[Node], taken: dict[int, int]) -> None:
    """`taken` gives the width of each cell that reaches down from an earlier row."""
    column = 0
    for cell in cells:
        while column in taken:
            column += taken[column]
        cell.column = column
        column += span(cell, "colspan")


def _spread_cells(rows: list[Node]) -> None:
    spanning: list[tuple[Node, int]] = []
    for number, row in enumerate(rows):
        spanning = [(cell, last) for cell, last in spanning if last >= number]
        own = row.children
        _number_cells(own, {cell.column: span(cell, "colspan") for cell, _ in spanning})
        copies = []
        for cell, _ in spanning:
            if 0 < len(cell.text) <= MAX_SPANNING_TEXT:
                copies.append(Node(cell.tag, cell.element))
                copies[-1].column = cell.column
        spanning += [(cell, number + span(cell, "rowspan") - 1) for cell in own]
        row._children = sorted(own + copies, key=lambda cell: cell.column)
        row._adopt(row._children)
