"""The labels that a node may have: at its own start, in a sibling before it, atop its column, or in an icon."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from untemplate.model.template import Element, LabelPlace
from untemplate.model.tree import HEADINGS, LINE, TEXT, Node, span
from untemplate.page.icons import icon_name
from untemplate.templates.dom.node_memo import noted

MAX_LABEL_LENGTH = 45  # anything longer is a sentence
MAX_PAIR_LENGTH = 2000  # a longer node is a section, whatever it starts with
MAX_GLANCED = 12  # siblings; for more, it is cheaper to find all their labels once
MAX_BESIDE_ICON = 80  # characters
MAX_SEEN = 1000
MAX_TITLE_ROWS = 3  # rows that may stand above a table's headings
LABEL_TAGS = frozenset({"th", "dt", "legend"})  # a <label> as often wraps a list's item, for its checkbox
_WHOLE_LABELS = LABEL_TAGS | HEADINGS
_COLON = re.compile(r":(?:\s|$|(?<=[^\W\d]:)(?!/))|：")
_CODE = re.compile(r"[^\W\d]\d{3}|\d{3}[^\W\d]|\d[^\d()]+\d+[^\d()]+\d|^\W*\d+ \w+,? \d")
_NAMING_NUMBER = re.compile(r"^[A-Z]{2,}[- ]?(\d\d?)\W*$")
_WORD = re.compile(r"[^\W\d_]+")


class Label(NamedTuple):
    key: str  # in a form that case, counts and plurals don't change
    text: str
    explicit: bool  # a colon or the markup says that it is a label
    alone: bool  # it is all of its node's text
    node: Node

    @property
    def stands_out(self) -> bool:
        """Whether it is a text of its own, and not the start of a title that has a colon."""
        return len(self.node.text) <= len(self.text) + 2


@lru_cache(maxsize=8192)
def label_key(text: str) -> str:
    if _CODE.search(text):
        return ""
    words = _WORD.findall(text.casefold().replace("(s)", ""))
    # A number that is part of the name, as in "ISBN-13", tells it from its siblings. A count doesn't.
    return " ".join(words + _NAMING_NUMBER.findall(text)).removesuffix("s")


class LabelWords:
    """The words of the labels that some of a template's elements know. A label may be in several texts."""

    def __init__(self, elements: Iterable[Element]) -> None:
        labels: list[str] = []
        self.has_icons = False  # no text and no skeleton shows those labels
        for each in elements:
            self.has_icons |= each.label_place == "icon"
            labels += [cue[1:] for cue in each.cues if cue[0] in '"<']
            labels += [each.label] if each.label and each.label_place in ("start", "before") else []
        self._words = frozenset(word.removesuffix("s") for label in labels for word in label.split())
        self._seen: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._words)

    def key(self, text: str) -> str:
        """The text's own words if they may be part of such a label, and a sign for where it has a colon."""
        if (known := self._seen.get(text)) is None:
            colon = _COLON.search(own := " ".join(text.split()), 0, MAX_LABEL_LENGTH + 2)
            start = own[: colon.start()] if colon else own
            known = label_key(start) if len(start) <= MAX_LABEL_LENGTH else ""
            known *= self._words.issuperset([word.removesuffix("s") for word in known.split()])
            known += "" if not colon else ":" if colon.end() == len(own) else ": " if start else " :"
            if len(self._seen) < MAX_SEEN and len(own) <= MAX_LABEL_LENGTH:
                self._seen[text] = known
        return known


def label_at(node: Node, place: LabelPlace) -> Label | None:
    if place == "start":
        return start_label(node)
    if place == "icon":
        return icon_label(node)
    return label_before(node) if place == "before" else column_label(node)


def first_texts(node: Node, count: int) -> tuple[Node, ...]:
    """Builds no more of the tree than it takes to find them."""
    if node.tag == TEXT:
        return (node,)
    notes = node.memo = node.memo or {}
    asked, found = notes.get(first_texts, (0, ()))
    if count > asked == len(found):
        found = ()
        for child in node.children:
            found += first_texts(child, count - len(found))
            if len(found) == count:
                break
        notes[first_texts] = (count, found)
    return found[:count]  # type: ignore[no-any-return]


def may_hold(node: Node, key: str) -> bool:
    """A test on the parser's own text, which spares building the node's tree."""
    return node.element is None or all(map(node.element.text.casefold().__contains__, key.split()))


@noted
def first_word(node: Node) -> str:
    """As a label's key has it. It may be only the start of a word, if that is in several elements."""
    found = _WORD.search("".join(node.first_strings(1)))
    return found[0].casefold().removesuffix("s") if found else "-"


def may_open_with(node: Node, keys: Iterable[str]) -> bool:
    """Whether its own label may be one of these. That is known without building its tree."""
    word = first_word(node)
    return any(key.startswith(word) for key in keys)


def may_follow(node: Node, keys: Collection[str]) -> bool:
    """Whether the label before it may be one of these."""
    before = node.parent.children[: node.index] if node.parent else []
    return len(before) > MAX_GLANCED or any(may_open_with(each, keys) for each in before)


@noted
def start_label(node: Node) -> Label | None:
    leaves = first_texts(node, 2)
    if not leaves:
        return None
    text, rest = leaves[0].text, [leaf.text for leaf in leaves[1:]]
    holder = _holder(leaves[0], node, _WHOLE_LABELS) if rest else None
    if holder is not None and 1 < len(own := first_texts(holder, 4)) < 4 and ":" not in text and label_key(text):
        text, rest = holder.text, [leaf.text for leaf in first_texts(node, len(own) + 2)[len(own) :]]
    if colon := _COLON.search(text, 0, MAX_LABEL_LENGTH + 2):
        text, explicit, alone = text[: colon.start()], True, colon.end() == len(text) and not rest
    elif rest and rest[0][0] in ":：":
        explicit, alone = True, len(rest[0]) == 1 and len(first_texts(node, 3)) == 2
    else:
        explicit, alone = _within(leaves[0], node, LABEL_TAGS), not rest
    key = label_key(text) if len(text) <= MAX_LABEL_LENGTH else ""
    return Label(key, text.strip(), explicit, alone, leaves[0]) if key else None


@noted
def icon_label(node: Node) -> Label | None:
    if node.element is None or node.tag == LINE or not 0 < len(node.text) <= MAX_BESIDE_ICON:
        return None
    name = icon_name(node.element)
    return Label(key, name, False, False, node) if (key := label_key(name)) else None


def telling_icon(node: Node) -> Label | None:
    """The node's icon, if a neighbour in the same tag has another."""
    if node.parent is None or (own := icon_label(node)) is None:
        return None
    near = (each for each in node.parent.children[max(0, node.index - 1) : node.index + 2] if each.tag == node.tag)
    return own if any(other and other.key != own.key for other in map(icon_label, near)) else None


def is_heading(label: Label, top: Node) -> bool:
    return _within(label.node, top, HEADINGS)


def is_linked(label: Label, top: Node) -> bool:
    return _within(label.node, top, frozenset("a"))


def _within(leaf: Node, top: Node, tags: frozenset[str]) -> bool:
    return _holder(leaf, top, tags) is not None


def _holder(leaf: Node, top: Node, tags: frozenset[str]) -> Node | None:
    node: Node | None = leaf
    while node is not None and node.tag not in tags and node is not top:
        node = node.parent
    return node if node is not None and node.tag in tags else None


def label_before(node: Node) -> Label | None:
    return _labels_before(node.parent)[node.index] if node.parent else None


@noted
def _labels_before(parent: Node) -> list[Label | None]:
    """An explicit label or a heading holds until the next; any other short text only for the node after it."""
    found: list[Label | None] = []
    holding = last = None
    for child in parent.children:
        is_section = child.element is not None and len(child.element.text) > MAX_PAIR_LENGTH
        own = None if is_section else start_label(child)
        if own and own.explicit and not own.alone and child.tag not in HEADINGS and _heads_section(holding, parent):
            found.append(holding)  # a paragraph that begins "Please note:" is still under its heading
        elif own and (own.explicit or child.tag in HEADINGS):
            found.append(None)
            holding = last = own if own.alone else None
        elif child.tag in HEADINGS or child.tag == "hr":
            found.append(None)
            holding = last = None
        else:
            found.append(holding or last)
            if own or is_section or any(leaf.text.strip(":： ") for leaf in first_texts(child, 2)):
                last = own if own and own.alone else None
    return found


def _heads_section(label: Label | None, parent: Node) -> bool:
    return label is not None and _within(label.node, parent, HEADINGS - {"h1"})


def column_label(cell: Node) -> Label | None:
    group = cell.parent.parent if cell.parent and cell.tag in ("td", "th") else None
    if group is None or group.parent is None:
        return None
    heading_row, labels = table_headings(group.parent)
    if cell.parent is heading_row or (cell.column == 0 and len(cell.parent.children if cell.parent else ()) == 1):
        return None
    return labels.get(cell.column)


@noted
def table_headings(table: Node) -> tuple[Node | None, dict[int, Label]]:
    """The row of a table's column headings, and the heading of each column that has one of its own."""
    rows = [row for group in table.children if group.tag != "caption" for row in group.children[:MAX_TITLE_ROWS]]
    heading_rows = [row for row in rows[: MAX_TITLE_ROWS + 1] if _heads_columns(row)]
    if not heading_rows:
        return None, {}
    labels: dict[int, Label] = {}
    for cell in heading_rows[-1].children:
        key = " ".join(re.findall(r"[^\W_]+", cell.text.casefold()))
        if key and span(cell, "colspan") == 1:
            labels[cell.column] = Label(key, cell.text, True, True, cell)
    keys = [label.key for label in labels.values()]
    return heading_rows[-1], {column: label for column, label in labels.items() if keys.count(label.key) == 1}


def _heads_columns(row: Node) -> bool:
    in_head = row.parent is not None and row.parent.tag == "thead"
    if not in_head and all(cell.tag != "th" for cell in row.children):
        return False
    cells = [cell for cell in row.children if cell.tag == "th" or cell.text]
    return len(cells) > 1 and (in_head or all(cell.tag == "th" for cell in cells))
