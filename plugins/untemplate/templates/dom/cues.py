"""Cues: the evidence that a node belongs in one place of a template.

No cue is an identity. A place remembers how often its nodes showed each, and `Likeness` weighs a new node against
that. A cue's first character is its family:

    .  markup: classes, ids, itemprop     >  shape: tags and classes two levels down     ~  the text's format
    @  alignment, colour and the like     |  a cell's column       "  the first words     <  the label before
    ^  first among its siblings, or not
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from math import sqrt

from untemplate.model.tree import LINE, TEXT, Node
from untemplate.templates.dom.labels import label_before, may_follow, may_open_with, start_label
from untemplate.templates.dom.node_memo import noted
from untemplate.values.patterns import OUTLINED_LENGTH, outline

Cues = frozenset[str]

NO_MARKUP: Cues = frozenset(".")
PLAIN: Cues = frozenset({">" + TEXT})
_OPENS, _FOLLOWS = frozenset({"^first"}), frozenset({"^later"})
_NO_LAYOUT, _NONE = frozenset("@"), frozenset[str]()
_LENGTHS = (12, 40, 110)  # a number, a name, a line, prose
MIN_SHARE = 0.15  # rarer cues belong to one record, not to the place
MAX_SHAPE_CHILDREN = 12  # the first children show a container's shape
NAMING_ATTRIBUTES = ("itemprop", "data-testid", "data-test", "data-qa", "data-label", "property", "headers")
_LAYOUT_ATTRIBUTES = ("align", "color", "size", "colspan", "width", "style")
_STATE = re.compile(r"(?:^|[-_])(?:odd|even|alt|first|last|active|selected|current|clearfix)(?:[-_]?(?:row|child))?$")
_HASH = re.compile(r"[-_]+(?:(?=[^\W_]*\d)[^\W_]{4,}|(?=[a-zA-Z]*[A-Z][a-z]?[A-Z])[a-zA-Z]{5,8})(?=$|[-_])|__[\w-]{5}$")
_NUMBER = re.compile(r"[-_]*\d+")


@lru_cache(maxsize=8192)
def stem(name: str) -> str:
    """A class or id less its build hash and its numbers."""
    return _NUMBER.sub("", _HASH.sub("", name))


@lru_cache(maxsize=8192)
def class_cues(classes: str | None, identifier: str | None) -> Cues:
    names = [name for name in (classes or "").split() if not _STATE.search(name.lower())]
    cues = {"." + name for name in names if not re.search(r"\d{3,}$", name)}
    cues |= {"." + short for name in names if (short := stem(name))}
    if identifier and (short := stem(identifier)):
        cues.add(".#" + short)
    return frozenset(cues) or NO_MARKUP


@noted
def markup(node: Node) -> Cues:
    element = node.element
    if element is None:
        return NO_MARKUP
    names = node.attribute_names
    if not names:
        return NO_MARKUP
    cues = class_cues(element.attr("class"), element.attr("id"))
    for name in names:
        if name in NAMING_ATTRIBUTES or (name == "name" and node.tag == "meta"):
            cues = (cues - NO_MARKUP) | {f".{name}={_NUMBER.sub('', element.attr(name) or '')}"}
    return cues


@noted
def visible_children(node: Node) -> list[Node]:
    """The children with lines opened up, less the elements in the middle of a text, which are part of it."""
    found: list[Node] = []
    for child in node.children[:MAX_SHAPE_CHILDREN]:
        if child.tag == LINE:
            found += visible_children(child)
        elif not amid_text(child):
            found.append(child)
    return found


def amid_text(node: Node) -> bool:
    siblings = node.parent.children if node.parent else []
    if node.tag == TEXT or not 0 < node.index < len(siblings) - 1:
        return False
    before, after = siblings[node.index - 1], siblings[node.index + 1]
    return before.tag == TEXT == after.tag and before.text[-1] != ":" and len(before.text) + len(after.text) > 20


@noted
def shape(node: Node) -> Cues:
    cues = set()
    for child in visible_children(node):
        cues.add(_step(child))
        cues.update(f">{child.tag}{_step(inner)}" for inner in visible_children(child) if inner.tag != TEXT)
    if node.tag == "tr":
        cues.add(f">{len(node.children)} cells")
    return frozenset(cues) or (PLAIN if node.tag == TEXT else frozenset(">"))


def _step(node: Node) -> str:
    cues = markup(node)
    return f">{node.tag}" if cues is NO_MARKUP else f">{node.tag}{min(cues)}"


def layout(node: Node) -> Cues:
    if node.element is None:
        return _NO_LAYOUT
    cues = {f"@{name}={(node.attr(name) or '')[:40]}" for name in node.attribute_names if name in _LAYOUT_ATTRIBUTES}
    return frozenset(cues) or _NO_LAYOUT


def column(node: Node) -> Cues:
    return frozenset({f"|{node.column}"}) if node.tag in ("td", "th") else _NONE


def opening(node: Node) -> Cues:
    return _OPENS if node.index == 0 else _FOLLOWS


@noted
def text_format(node: Node) -> Cues:
    text = " ".join(map(node.tidied, node.first_strings(4)))
    return _format_cues(outline(text[:OUTLINED_LENGTH]), bisect_left(_LENGTHS, len(text)))


@lru_cache(maxsize=4096)
def _format_cues(form: str, length: int) -> Cues:
    kind = "~labelled" if "a:" in form else "~digits" if "9" in form else "~words"
    return frozenset({f"~{form[0]}", f"~{form[:3]}…", f"~{length} long", kind} if form else "~")


def first_words(node: Node) -> Cues:
    label = start_label(node)
    return frozenset({'"' + label.key} if label else ())


def words_before(node: Node) -> Cues:
    label = label_before(node)
    return frozenset({"<" + label.key} if label else ())


# For each family: how to read it, its weight, and the similarity at which it speaks neither for nor against a node.
FAMILIES: dict[str, tuple[Callable[[Node], Cues], float, float]] = {
    ".": (markup, 4.0, 0.4),
    ">": (shape, 4.0, 0.35),
    "@": (layout, 1.0, 0.5),
    "|": (column, 3.0, 0.4),
    "^": (opening, 0.8, 0.5),
    "~": (text_format, 1.5, 0.5),
    '"': (first_words, 2.0, 0.2),
    "<": (words_before, 1.5, 0.2),
}
_WORDS = ('"', "<")
SAME_TAG = 0.3
CERTAIN = 0.9  # the similarity of markup that needs no other evidence
MAX_REMEMBERED = 256
RICH_SHAPE = 6  # a shape of this many cues has its full weight


@noted
def by_family(node: Node) -> tuple[Cues, ...]:
    """All but the labels, which few places ask for."""
    return _with_shape(node, shape(node))


def _with_shape(node: Node, own: Cues) -> tuple[Cues, ...]:
    return markup(node), own, layout(node), column(node), opening(node), text_format(node)  # as in `FAMILIES`


def all_cues(node: Node) -> Iterator[str]:
    return chain(*by_family(node), first_words(node), words_before(node))


def shares(nodes: Sequence[Node]) -> dict[str, float]:
    """What an `Element` remembers of its nodes."""
    return shares_of(Counter(cue for node in nodes for cue in all_cues(node)), len(nodes))


def shares_of(counts: Mapping[str, int], total: int) -> dict[str, float]:
    least = max(MIN_SHARE * total, 2 if total > 2 else 1)
    words_least = max(0.5 * total, min(2, total))  # words that vary are a value, and say nothing about the place
    return {
        cue: round(count / total, 2)
        for cue, count in sorted(counts.items())
        if count >= (words_least if cue[0] in _WORDS else least)
    }


class _Family(dict[Cues, float]):
    """What each set of one family's cues adds to a node's score, worked out when it is first met."""

    def __init__(self, key: str, cues: dict[str, float]) -> None:
        _, weight, self._neutral = FAMILIES[key]
        self._shares = cues
        self._norm = sqrt(sum(share * share for share in cues.values()))
        if key == ">":
            weight *= min(1.0, sum(cues.values()) / RICH_SHAPE)
        elif cues.get(key, 0) == max(cues.values()):
            weight /= 4  # mostly it has none, which says little
        self._weight = weight * max(cues.values())
        self.certain = self._weight * (CERTAIN - self._neutral)

    def __missing__(self, cues: Cues) -> float:
        common = sum([self._shares[cue] for cue in cues if cue in self._shares])
        cosine = round(common / (self._norm * sqrt(len(cues))), 6) if common else 0.0
        gain = self._weight * (cosine - self._neutral)
        if len(self) < MAX_REMEMBERED:
            self[cues] = gain
        return gain


class Likeness:
    """Weighs nodes against the cues of one place. A score above 0 says that the node fits."""

    def __init__(self, cues: Mapping[str, float]) -> None:
        known: dict[str, dict[str, float]] = {}
        for cue, share in cues.items():
            known.setdefault(cue[0], {})[cue] = share
        self._families = [
            (at, _Family(key, known[key])) for at, key in enumerate(FAMILIES) if key in known and key not in _WORDS
        ]
        self._words = [
            (FAMILIES[key][0], _Family(key, known[key]), may_have, [cue[1:] for cue in known[key]])
            for key, may_have in zip(_WORDS, (may_open_with, may_follow), strict=True)
            if key in known
        ]
        self._markup = self._families[0][1] if "." in known else None
        self.marks: Cues = frozenset(cue for cue, share in known.get(".", {}).items() if share > 0.5)

    def score(self, node: Node, known_shape: Cues | None = None) -> float:
        cues = by_family(node) if known_shape is None else _with_shape(node, known_shape)
        total = SAME_TAG
        for at, family in self._families:
            total += family[cues[at]]
        for read, family, may_have, keys in self._words:
            total += family[read(node) if may_have(node, keys) else _NONE]
        return total

    def markup_score(self, cues: Cues) -> float:
        return SAME_TAG + (0.0 if self._markup is None else self._markup[cues])

    def same_markup(self, cues: Cues) -> bool:
        return self._markup is not None and self._markup[cues] >= self._markup.certain


def jaccard(first: Iterable[str], second: Iterable[str]) -> float:
    one, other = frozenset(first), frozenset(second)
    return len(one & other) / len(one | other) if one or other else 1.0
