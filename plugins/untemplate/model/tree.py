"""The page as a reader sees it: a tree of blocks and lines, built lazily over the browser's own tree.

A block's children are blocks and `#line`s, the runs of inline content between blocks and `<br>`s (CSS calls them
anonymous boxes). A line's children are `#text` and inline elements. An empty line is a `br`. Scripts, styles and
form controls are left out, and a cell that spans rows stands in each of them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

import turbohtml
from turbohtml import Element, Text

from untemplate.model.errors import PageError

LINE = "#line"
TEXT = "#text"
MAX_DEPTH = 200  # real pages stay under 60, and the code that walks trees is recursive
MIN_PARAGRAPHS = 3
MAX_SPANNING_TEXT = 300  # a longer cell spans rows for the layout's sake, and is no row's value

HIDDEN = frozenset(
    {"script", "style", "template", "noscript", "svg", "iframe", "select", "textarea", "input", "link", "base", "wbr"}
    | {"map", "object", "embed", "canvas", "datalist", "colgroup", "noframes", "noembed", "rp", "rt", "source"}
)
FORMATTING = frozenset({"b", "big", "em", "font", "i", "mark", "nobr", "s", "small", "strike", "strong", "tt", "u"})
INLINE = FORMATTING | frozenset(
    {"a", "abbr", "acronym", "bdi", "bdo", "button", "cite", "code", "data", "del", "dfn", "img", "ins", "kbd"}
    | {"label", "picture", "q", "ruby", "samp", "span", "sub", "sup", "time", "var", "spacer", "blink", "o:p"}
)
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_ROW_GROUPS = frozenset({"thead", "tbody", "tfoot"})
_NO_SPACES = ("", "")
_WORD_END = re.compile(r"[^\W_]$")


class Node:
    """An element, a line or a text. Nodes compare by identity."""

    __slots__ = ("_children", "_raw", "_text", "column", "depth", "element", "index", "memo", "parent", "spaces", "tag")

    def __init__(
        self, tag: str, element: Element | None = None, children: list[Node] | None = None, raw: str | None = None
    ) -> None:
        self.tag = tag
        self.element = element
        self.parent: Node | None = None
        self.index = 0
        self.depth = 0
        self.column = 0  # of a table's cell
        self.spaces = _NO_SPACES  # the white space before and after it that is in no text
        self.memo: Any = None  # what templates.dom.cues has worked out about this node
        self._raw = raw
        self._text: str | None = None
        self._children = children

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
            self._text = " ".join(self.raw.split())
        return self._text

    @property
    def raw(self) -> str:
        """The visible text with its own white space, and a line break after each line."""
        if self._raw is None:
            element = self.element
            if self._children is None and element is not None and next(element.iter_elements(), None) is None:
                self._raw = element.text
            else:
                self._raw = joined(self.children)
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
        depth = _deeper(self.depth)
        for index, child in enumerate(children):
            child.parent, child.index, child.depth = self, index, depth
            if child._children:
                child._adopt(child._children)


class Document:
    """A parsed page."""

    def __init__(self, html: str) -> None:
        self._document = turbohtml.parse(html, positions=False, scripting=True)
        assert self._document.root is not None  # the HTML algorithm always makes one
        self._html = self._document.root
        self.root = Node("html", self._html)

    def base_url(self, url: str) -> str:
        return self._document.base_url(url)

    def select(self, css: str) -> list[Element]:
        """The browser's own elements, hidden ones too, with `tag`, `text` and `attr()`."""
        return self._document.select(css)

    def to_lxml(self) -> Any:
        from turbohtml import etree

        return etree.to_lxml(etree.ElementView(self._html))


def joined(nodes: list[Node]) -> str:
    pieces: list[str] = []
    previous = TEXT
    for node in nodes:
        tag, raw = node.tag, node.raw
        if tag != TEXT and tag not in INLINE:
            raw += "\n"
        elif node.spaces is not _NO_SPACES:
            raw = raw.join(node.spaces)
        if pieces and raw[:1].isalnum() and _stands_apart(previous, tag, pieces[-1], raw):
            raw = " " + raw
        pieces.append(raw)
        previous = tag
    return "".join(pieces)


def _stands_apart(previous: str, tag: str, before: str, raw: str) -> bool:
    """Styles set two spans apart, and raised cents from their price, though no space is between them."""
    if tag == "sup":
        return raw[0].isdigit() and before[-1:].isdigit()
    if TEXT in (previous, tag) or previous in FORMATTING or tag in FORMATTING:
        return False
    return bool(_WORD_END.search(before[-1:]))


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
        return [] if run[0].tag == TEXT and run[0].raw.isspace() else run
    kept: list[Node] = []
    space = ""
    for node in run:
        if node.tag == TEXT and node.raw.isspace():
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
