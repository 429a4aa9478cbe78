"""Notices that a sample's records are a table's columns, stand side by side in its rows, or hold their replies."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from statistics import fmean

from untemplate.learning.sample import Sample
from untemplate.model.arrangements import is_post, repeated_headings, rows_of, side_labels
from untemplate.model.induction import Region
from untemplate.model.page import Page
from untemplate.model.template import Arrangement
from untemplate.model.tree import TEXT, Node
from untemplate.templates.dom.cues import jaccard, markup
from untemplate.templates.dom.labels import MAX_LABEL_LENGTH

PAGES_SEEN = 3
MIN_SHARE = 0.35  # of the pages' data; a smaller part is a detail of the records, and stays as it is
MIN_FIELDS = 4
ALONG_ROWS, ALONG_COLUMNS = 0.8, 0.67  # the share of cells of one form that makes a field, and that makes none
SAME_POST = 0.6
MIN_POSTS = 4


def arrangement_in(pages: Sequence[Page], values: Collection[str] = ()) -> Arrangement | None:
    """`values` are known to be data, so a table that has them down its side is not transposed."""
    pages = pages[:PAGES_SEEN]
    found: dict[Arrangement, list[Node]] = defaultdict(list)
    for page in pages:
        for arrangement, nodes in (*_in_tables(page, {value.casefold() for value in values}), *_in_threads(page)):
            found[arrangement] += nodes
    if not found:
        return None
    sample = Sample(pages, [Region(frozenset({page.root})) for page in pages])
    volumes = {each: sum(map(sample.volume, nodes)) for each, nodes in found.items()}
    best = max(volumes, key=volumes.__getitem__)
    of_its_way = sum(volume for each, volume in volumes.items() if each == best or each.way == best.way != "threaded")
    return best if of_its_way >= MIN_SHARE * sample.total else None


def _in_tables(page: Page, values: set[str]) -> Iterator[tuple[Arrangement, list[Node]]]:
    for table in (node for node in page.root.walk() if node.tag == "table") if page.document.select("table") else ():
        headings = repeated_headings(table)
        if headings and len(rows_of(table)) > 2 and all(map(_is_label, headings)):
            yield Arrangement("side_by_side", headings), [table]
        elif _is_transposed(table) and values.isdisjoint(labels := side_labels(table)):
            yield Arrangement("transposed", tuple(filter(None, labels))), [table]


def _is_label(text: str) -> bool:
    return len(text) <= MAX_LABEL_LENGTH and any(map(str.isalpha, text))


def _is_transposed(table: Node) -> bool:
    """Whether each row has a name and values of one form, and the rows differ in that form."""
    rows = [row.children for row in rows_of(table) if len(row.children) > 2]
    if len(rows) < MIN_FIELDS:
        return False
    body = [cells for cells in rows[1:] if len(cells) == len(rows[0])]
    labels = {cells[0].text for cells in body}
    if len(labels) < max(MIN_FIELDS - 1, 0.8 * (len(rows) - 1)) or not all(map(_is_label, labels)):
        return False
    if any(inner.tag == "a" for cells in body[:3] for inner in cells[0].walk()):
        return False
    forms = [[_form(cell.text) for cell in cells[1:]] for cells in body]
    return _agreement(forms) >= ALONG_ROWS and _agreement(list(zip(*forms, strict=True))) <= ALONG_COLUMNS


def _form(text: str) -> str:
    """A number with its unit, or words. Nothing, for a cell that is empty or has a dash."""
    if not any(map(str.isalnum, text)):
        return ""
    return re.sub(r"[-+−]?\d[\d.,\s]*", "9", text)[:6] if re.match(r"\D{0,3}\d", text) else "words"


def _agreement(lines: Sequence[Sequence[str]]) -> float:
    counts = [found for line in lines if (found := Counter(filter(None, line))).total() > 1]
    return fmean([max(found.values()) / found.total() for found in counts] or [0.0])


def _in_threads(page: Page) -> Iterator[tuple[Arrangement, list[Node]]]:
    """Elements of one class that hold others like themselves, after content of their own."""
    nested: dict[tuple[str, ...], list[tuple[Node, Node]]] = defaultdict(list)
    counts: Counter[tuple[str, ...]] = Counter()
    pending: list[tuple[Node, dict[tuple[str, ...], Node]]] = [(page.root, {})]
    while pending:
        node, around = pending.pop()
        if node.tag in ("li", "div", "article", "section"):
            classes = (node.attr("class") or "").split()[:1]
            if classes or node.tag in ("li", "article"):
                counts[marks := (node.tag, *classes)] += 1
                nested[marks] += [(around[marks], node)] if marks in around else []
                around = around | {marks: node}
        pending += [(child, around) for child in node.children if child.tag != TEXT]
    for marks, pairs in nested.items():
        if pairs and counts[marks] >= MIN_POSTS and fmean(_is_reply(*pair, marks) for pair in pairs[:12]) > 0.7:
            inner = {reply for _, reply in pairs}
            posts = (node for node in page.root.walk() if is_post(node, marks))
            yield Arrangement("threaded", marks), [node for node in posts if node not in inner]


def _is_reply(post: Node, reply: Node, marks: Sequence[str]) -> bool:
    parts = [list(_opening(each, marks)) for each in (post, reply)]
    looks = [{node.tag + min(markup(node)) for node in own} for own in parts]
    return all(sum(node.tag == TEXT for node in own) > 1 for own in parts) and jaccard(*looks) >= SAME_POST


def _opening(post: Node, marks: Sequence[str]) -> Iterator[Node]:
    """Its nodes before its first reply."""
    for node in post.walk():
        if node is not post and is_post(node, marks):
            return
        yield node
