"""The texts of a page in which lines, and not tags, may set records apart."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from untemplate.model.page import Page
from untemplate.model.tree import HEADINGS, LINE, TEXT, Node

PREFORMATTED = frozenset({"pre", "xmp", "listing", "plaintext"})
MIN_LINES = 2
RULE = re.compile(r"[\s+|:]*[-=_*~─━═][-=_*~+|:\s\u2500-\u257f]{2,}|[\s\u2500-\u257f]{3,}")  # a drawn line
_MARKUP = re.compile(r"<(?:!doctype|html|body|div|pre|table|p|br|ul|span|a|h\d|xmp|title)[\s/>]", re.I)

# A record's first line, and its values by their keys.
Entry: TypeAlias = tuple[int, dict[str, str | list[str]]]


@dataclass(frozen=True, eq=False)
class Block:
    node: Node
    path: tuple[str, ...]
    lines: list[str]

    @property
    def title(self) -> str | None:
        before = self.node.previous
        return before.text if before and before.tag in HEADINGS else None

    def links(self) -> dict[int, str]:
        """The first link of each line that has one."""
        found: dict[int, str] = {}
        line, offset = 0, 0
        opened = None  # a link whose first word is still to come
        # Inside <pre>, the nodes' texts are the lines, piece by piece.
        for node in self.node.walk() if self.path and self.node.tag in PREFORMATTED else ():
            if node.tag == "a" and node.text and (address := node.attr("href")):
                opened = opened or address
            elif node.tag == TEXT:
                for word in node.raw.split():
                    while line < len(self.lines) and (at := self.lines[line].find(word, offset)) < 0:
                        line, offset = line + 1, 0
                    offset = at + len(word)
                    if opened:
                        found.setdefault(line, opened)
                        opened = None
        return found


def blocks(page: Page) -> Iterator[Block]:
    if is_text_file(page):
        yield _file(page)
        return
    pending: list[tuple[Node, tuple[str, ...]]] = [(page.root, (page.root.tag,))]
    while pending:
        node, path = pending.pop()
        if _is_block(node):
            if len((block := _block(node, path)).lines) >= MIN_LINES:
                yield block
        elif node.tag != LINE:
            pending += [(child, (*path, child.tag)) for child in reversed(node.children)]


def blocks_at(page: Page, path: tuple[str, ...]) -> list[Block]:
    if not path:
        return [_file(page)] if is_text_file(page) else []
    nodes = [page.root]
    for tag in path[1:]:
        nodes = [child for node in nodes for child in node.children if child.tag == tag]
    return [_block(node, path) for node in nodes if _is_block(node)]


def is_text_file(page: Page) -> bool:
    """Servers send HTML as plain text too, and the other way round, so the content decides."""
    return not _MARKUP.search(page.text) and not page.text.lstrip().startswith(("{", "[{", "<"))


def is_blank(line: str) -> bool:
    return not line.strip() or bool(RULE.fullmatch(line.strip()))


def _is_block(node: Node) -> bool:
    """Lines with markup inside them are left to the DOM's inducers, which lose none of it."""
    return node.tag in PREFORMATTED or (
        node.tag != LINE
        and all(
            child.tag == "br" or (child.tag == LINE and len(child.children) == 1 and child.children[0].tag == TEXT)
            for child in node.children
        )
    )


def _block(node: Node, path: tuple[str, ...]) -> Block:
    if node.tag in PREFORMATTED or len(node.children) == 1:
        return Block(node, path, _lines(node.raw))
    return Block(node, path, [child.text for child in node.children])


def _file(page: Page) -> Block:
    return Block(page.root, (), _lines(page.text))


def _lines(text: str) -> list[str]:
    return re.split(r"\r\n?|[\n\f]", text.replace("\xa0", " ").strip("\r\n"))
