"""Puts records one after another where a page has them otherwise, so that a template finds them as it finds any list.

Only the reader's tree changes. The browser's, which selectors see, stays as it is.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from untemplate.model.page import Page
from untemplate.model.template import Arrangement
from untemplate.model.tree import Node, span


def arrange(page: Page, arrangement: Arrangement) -> None:
    """Changes the page's tree, once."""
    done = page.memo.setdefault(Arrangement, [])
    if arrangement not in done:
        done.append(arrangement)
        _WAYS[arrangement.way](page.root, arrangement.marks)


def arrangement_of(page: Page) -> Arrangement | None:
    done: list[Arrangement] = page.memo.get(Arrangement, [])
    return done[-1] if done else None


def rows_of(table: Node) -> list[Node]:
    return [row for group in table.children for row in group.children if row.tag == "tr" and row.children]


def side_labels(table: Node) -> list[str]:
    return [row.children[0].text.casefold() for row in rows_of(table) if len(row.children) > 1]


def repeated_headings(table: Node) -> tuple[str, ...]:
    """The headings that its first row has several times over, if it has nothing else."""
    first = next((row for row in rows_of(table) if len(row.children) > 1), None)
    headings = [cell.text.casefold() for cell in first.children if cell.text] if first else []
    once = list(dict.fromkeys(headings))
    return tuple(once) if 1 < len(once) < len(headings) and headings == once * (len(headings) // len(once)) else ()


def is_post(node: Node, marks: Sequence[str]) -> bool:
    tag, *classes = marks
    return node.tag == tag and set(classes) <= set((node.attr("class") or "").split())


def _tables(root: Node) -> list[Node]:
    return [node for node in root.walk() if node.tag == "table"]


def _transpose(root: Node, labels: Sequence[str]) -> None:
    for table in _tables(root):
        if 2 * len(set(labels).intersection(side_labels(table))) <= len(labels):
            continue
        rows = [row.children for row in rows_of(table) if len(row.children) > 1]
        width = max(cells[-1].column for cells in rows)
        columns = [[_cell_at(cells, column) for cells in rows] for column in range(1, width + 1)]
        _fill_table(table, [cells[0] for cells in rows], columns)


def _unfold(root: Node, headings: Sequence[str]) -> None:
    for table in _tables(root):
        own = repeated_headings(table)
        if 2 * len(set(headings).intersection(own)) <= len(headings):
            continue
        first, *rows = [row.children for row in rows_of(table)][_title_rows(table) :]
        named = [cell for cell in first if cell.text]
        groups = [named[at : at + len(own)] for at in range(0, len(named), len(own))]
        records: list[list[Node | None]] = []
        for cells in rows:
            is_banner = len(cells) == 1 and span(cells[0], "colspan") > 1
            records += [[cells[0]]] if is_banner else [[_cell_at(cells, h.column) for h in each] for each in groups]
        _fill_table(table, groups[0], [cells for cells in records if any(cell and cell.text for cell in cells)])


def _title_rows(table: Node) -> int:
    return next(at for at, row in enumerate(rows_of(table)) if len(row.children) > 1)


def _cell_at(cells: Sequence[Node], column: int) -> Node | None:
    return next((cell for cell in cells if cell.column <= column < cell.column + span(cell, "colspan")), None)


def _fill_table(table: Node, headings: Sequence[Node], records: Sequence[Sequence[Node | None]]) -> None:
    def row(tag: str, cells: Sequence[Node | None]) -> Node:
        copies = [Node(tag, cell.element) if cell else Node(tag, children=[]) for cell in cells]
        for column, copy in enumerate(copies):
            copy.column = column
        return Node("tr", children=copies)

    head, body = Node("thead", children=[row("th", headings)]), Node("tbody", children=[row("td", r) for r in records])
    _fill(table, [*(child for child in table.children if child.tag == "caption"), head, body])


def _flatten(node: Node, marks: Sequence[str]) -> None:
    """Each reply follows what it answers."""
    if any(is_post(child, marks) for child in node.children):
        _fill(node, [post for child in node.children for post in _thread(child, marks)])
    for child in node.children:
        if not is_post(child, marks):
            _flatten(child, marks)


def _thread(node: Node, marks: Sequence[str]) -> Iterator[Node]:
    if not is_post(node, marks):
        yield node
        return
    replies: list[Node] = []
    yield _without_replies(node, marks, replies)
    for reply in replies:
        yield from _thread(reply, marks)


def _without_replies(node: Node, marks: Sequence[str], replies: list[Node]) -> Node:
    before, kept = len(replies), []
    for child in node.children:
        if is_post(child, marks):
            replies.append(child)
        elif (rest := _without_replies(child, marks, replies)) is child or rest.children:
            kept.append(rest)
    return node if len(replies) == before else Node(node.tag, node.element, kept)


def _fill(parent: Node, children: list[Node]) -> None:
    parent.children[:], parent.memo = children, None
    parent._adopt(children)


_WAYS: dict[str, Callable[[Node, Sequence[str]], None]] = {
    "transposed": _transpose,
    "side_by_side": _unfold,
    "threaded": _flatten,
}
