"""How a value stands on its page: its markup, its label, and whether it is struck out."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from untemplate.learning.labelled_facts import facts_on
from untemplate.model.tree import HEADINGS, LINE, TEXT, Node
from untemplate.templates.dom.cues import NO_MARKUP, Cues, markup, stem
from untemplate.templates.dom.labels import LABEL_TAGS, MAX_LABEL_LENGTH, column_label, telling_icon
from untemplate.templates.dom.node_memo import noted

NEIGHBOURS = 4  # siblings on either side
LEVELS = 2  # above a value, whose other children are its neighbours
MAX_NEIGHBOUR = 400  # characters as written; a longer sibling is another part of the page
MAX_LEAD_WORDS = 3
STRUCK = frozenset({"del", "s", "strike"})
_FONT = re.compile(r"font-(?:weight|size)\s*:\s*[\w.%]+")
_DIGITS = re.compile(r"\d+")
_NAMING = ("class", "id", "itemprop", "data-testid", "data-test", "data-qa", "data-label")


class Stand(NamedTuple):
    """A value's node, and what is said of it without a look at its meaning."""

    node: Node
    chain: list[Node]  # the nodes that hold just its text, the innermost first
    place: str
    label: str  # the words before it or above its column
    explicit: bool  # a colon or the markup says that these are a label


@noted
def marks(node: Node) -> tuple[str, ...]:
    """Its classes, id and the like, less their numbers and build hashes. With none, the font that its style sets."""
    cues = markup(node)
    if cues is NO_MARKUP and (style := node.attr("style")):
        return tuple(sorted("." + "".join(each.split()) for each in _FONT.findall(style.lower())))
    return _stems(cues)


@lru_cache(maxsize=8192)
def _stems(cues: Cues) -> tuple[str, ...]:
    return () if cues is NO_MARKUP else tuple(sorted({short for cue in cues if len(short := stem(cue)) > 1}))


def signature(node: Node) -> str:
    return "" if node.element is None else node.element.tag + "".join(marks(node))


def short_signature(node: Node) -> str:
    """With the first class alone, since the later ones often tell of one record."""
    element = node.element
    return node.tag if element is None else _short_signature(element.tag, element.attr("class"))


@lru_cache(maxsize=8192)
def _short_signature(tag: str, classes: str | None) -> str:
    return tag + "".join(f".{stem(each)}" for each in (classes or "").split()[:1])


def holder_of(node: Node) -> Node | None:
    """The element around a node. A line is none."""
    parent = node.parent
    return parent.parent if parent is not None and parent.tag == LINE else parent


def elements_in(node: Node) -> list[Node]:
    """The children, with lines opened up."""
    return [inner for child in node.children for inner in (child.children if child.tag == LINE else (child,))]


def siblings_like(node: Node) -> list[Node]:
    """With the node itself."""
    if node.parent is None or node.element is None:
        return []
    name = signature(node)
    near = node.parent.children[max(0, node.index - NEIGHBOURS) : node.index + NEIGHBOURS + 1]
    return [each for each in near if each.tag == node.tag and signature(each) == name]


def is_second_value(twin: Node, first: Node) -> bool:
    """Bare markup says so only of headings, of a term's values, and of links into one folder, as two authors' are."""
    if marks(first) or first.tag in HEADINGS or first.tag == "dd":
        return True
    own, other = ((each.attr("href") or "").rstrip("/").rpartition("/")[0] for each in (first, twin))
    return bool(own) and own == other


def has_text(node: Node) -> bool:
    return bool(node.first_strings(1))


def is_within(node: Node, roots: Collection[Node]) -> bool:
    at: Node | None = node
    while at is not None and at not in roots:
        at = at.parent
    return at is not None


def narrowed(nodes: Sequence[Node], value: str) -> Node | None:
    """The smallest node that shows all of a value. None if the value is not in the nodes' text."""
    node = next((each for each in nodes if value in each.text), None)
    if node is None and (parent := nodes[0].parent) is not None and all(each.parent is parent for each in nodes):
        node = parent if len(nodes) > 1 and value in parent.text else None
    while node is not None and (inner := next((each for each in node.children if value in each.text), None)):
        node = inner
    if node is None and len(nodes) == 1 and _DIGITS.search(own := nodes[0].text) and own in value:
        return nodes[0]  # an amount, with its currency from beside it
    return node


def stand_of(node: Node, roots: Collection[Node], value: str = "") -> Stand:
    """`roots` are the record's own nodes, which say nothing of any one of its values."""
    chain = _chain(node, roots)
    label, explicit = _label(chain, roots, value)
    place = " ".join([name for each in reversed(chain) if (name := signature(each))])
    if not place and (holder := holder_of(chain[-1])):
        place = "in " + (signature(holder) if holder not in roots else "the record")
    if chain[-1].tag in ("td", "th") and not explicit:
        place += f" |{chain[-1].column}"
    return Stand(node, chain, f"{place} [{label}]" if explicit else place, label, explicit)


def _chain(node: Node, roots: Collection[Node]) -> list[Node]:
    while len(inside := [each for each in node.children[:NEIGHBOURS] if has_text(each)]) == 1:
        if len(node.children) > NEIGHBOURS:
            break
        node = inside[0]
    chain = [node]
    while node not in roots and (parent := node.parent) is not None and parent not in roots and parent.depth > 1:
        if len(parent.children) > 1 and (
            node.tag in ("td", "th") or any(each is not node and has_text(each) for each in parent.children)
        ):
            break
        chain.append(node := parent)
    return chain


def _label(chain: list[Node], roots: Collection[Node], value: str) -> tuple[str, bool]:
    top = chain[-1]
    opens_with_colon = top.tag == TEXT and top.text[:1] in (":", "：")  # as in "<b>Model</b>: X1"
    if opens_with_colon and top not in roots and (name := text_before(top)) is not None:
        return plain_label(name.text), True
    if value and (lead := _lead(chain[0].text, value)) and len(lead) <= MAX_LABEL_LENGTH:
        return plain_label(lead), lead[-1] in ":："
    if top not in roots and top.text[:1].isdigit() and (icon := telling_icon(top)):
        return icon.key, False
    before = None if top in roots else text_before(_first_of_term(top))
    if before is not None and before.text[-1:] in (":", "：") and len(before.text) > 1:
        return plain_label(before.text), True
    for node in (top, top.parent, top.parent and top.parent.parent):
        if node is not None and node.tag in ("td", "th") and (heading := column_label(node)):
            return plain_label(heading.text), True
    return ("", False) if before is None else (plain_label(before.text), before.tag in LABEL_TAGS)


def _first_of_term(node: Node) -> Node:
    """A term may have several values, and is the label of each."""
    first = node
    for _ in range(NEIGHBOURS if node.tag == "dd" else 0):
        if (before := first.previous) is not None and signature(before) == signature(node):
            first = before
    return first


def _lead(text: str, value: str) -> str:
    """What stands before a value in its text. In "Beds: 3 | Baths: 2", each fact has a label of its own."""
    if value not in text:
        return ""
    if facts := facts_on(text):
        own = [fact.removesuffix(value).strip() for fact in facts if fact.endswith(value)]
        own = [each for each in own if each.endswith((":", "："))]
        return own[0] if len(own) == 1 else ""
    return text.partition(value)[0].strip()


def text_before(node: Node) -> Node | None:
    """The sibling with the last words before a node, if they are few."""
    before = node.previous
    for _ in range(NEIGHBOURS):
        if before is None or (before.element is not None and len(before.element.text) > MAX_NEIGHBOUR):
            break
        if before.text.strip(":： "):
            return before if len(before.text) <= MAX_LABEL_LENGTH else None
        before = before.previous
    return None


@lru_cache(maxsize=4096)
def plain_label(label: str) -> str:
    return _DIGITS.sub("9", label.casefold()).strip(":： ")


def wording(stand: Stand, roots: Collection[Node]) -> tuple[list[str], list[str]]:
    """The classes and the words that speak of this value alone: its own, and those of a box with it and its label."""
    nodes, words = list(stand.chain), [stand.label] * stand.explicit
    while (parent := nodes[-1].parent) is not None and parent not in roots and nodes[-1] not in roots:
        if parent.depth <= 1 or len(parent.children) > NEIGHBOURS:
            break
        rest = [each for each in parent.children if each is not nodes[-1] and has_text(each)]
        if not all(map(_is_caption, rest)) or len(words) + len(rest) > 2:
            break
        words += [each.text for each in rest]
        nodes.append(parent)
    names = (name for node in nodes if node not in roots for key in _NAMING for name in (node.attr(key) or "").split())
    return list(dict.fromkeys(names)), words


def _is_caption(node: Node) -> bool:
    if node.element is not None and len(node.element.text) > MAX_NEIGHBOUR:
        return False
    text = node.text
    if len(text) > MAX_LABEL_LENGTH or len(text.split()) > MAX_LEAD_WORDS or _DIGITS.search(text):
        return False
    # A link or a heading is a value itself, and so is an element whose class doesn't call it a label.
    inner = [each for each in node.walk() if each.element is not None]
    is_marked = any(marks(each) and "label" not in signature(each) for each in inner)
    return not any(each.tag == "a" or each.tag in HEADINGS for each in inner) and (text[-1:] == ":" or not is_marked)


def is_struck(stand: Stand) -> bool:
    above = [each for _, each in zip(range(LEVELS), stand.chain[-1].ancestors(), strict=False)]
    return any(
        each.tag in STRUCK or "line-through" in f"{each.attr('style')} {each.attr('class')}"
        for each in (*stand.chain, *above)
        if each.element is not None
    )


def vicinity(node: Node, roots: Collection[Node]) -> Iterator[Node]:
    """The node, and its short neighbours on a few levels."""
    yield node
    levels = 0
    while levels < LEVELS and node not in roots and (parent := node.parent) is not None:
        for each in parent.children[max(0, node.index - NEIGHBOURS) : node.index + NEIGHBOURS + 1]:
            if each is not node and is_short(each):
                yield each
        levels += parent.tag != LINE and len(parent.children) > 1
        node = parent


def is_short(node: Node) -> bool:
    if node.element is None:
        return node.tag == TEXT or len(node.children) <= 2 * NEIGHBOURS
    return is_short_text(node.element.text)


def is_short_text(written: str) -> bool:
    return len(written) <= MAX_NEIGHBOUR or (len(written) < 9 * MAX_NEIGHBOUR and len(written.split()) < 40)


def text_leaves(node: Node) -> Iterator[Node]:
    return (each for each in node.walk() if each.tag == TEXT and each.text)
