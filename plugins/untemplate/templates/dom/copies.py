"""Finds the items that print a record a second time: a carousel's clones, and a list's copy for another screen.

Equal values alone don't make a copy, since two records may be equal. The markup or the order must say so too.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from untemplate.model.records import Record
from untemplate.model.tree import HEADINGS, Node

MIN_LOOP = 3  # with fewer slides, equal ends are chance
MAX_RIVALS = 8  # a record is printed a few times at most; more items with one value are just equal
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CLONE = re.compile(r"(?<![a-z])(?:cloned?|duplicated?)(?![a-z])")
_SCREEN = re.compile(
    r"(?<![a-z])(?:mobile|desktop|tablet|(?:smart)?phone|print|pc|sp|narrow|wide|(?:list|grid|map)-?view"
    r"|d-(?:\w\w+-)?none|(?:hidden|visible|hide|show)-(?:for-|on-)?(?:xs|sm|md|lg|xl|small|medium|large)"
    r"|(?:sm|md|lg|xl):(?:hidden|block|flex|grid))(?![a-z])"
)


def copies(items: Sequence[Record], usual: Collection[str]) -> set[int]:
    """The places of the copies among one page's items. `usual` names the fields that most records fill."""
    keys = _keys(items, usual)
    if len(set(keys)) == len(keys):
        return set()
    found = set(_marked(items, keys))
    runs = [list(run) for _, run in groupby(sorted(set(range(len(items))) - found), lambda at: _holder(items[at]))]
    found.update(at for run in runs for at in _loop_ends(items, run))
    return found | set(_repeated_runs(items, [[at for at in run if at not in found] for run in runs]))


def _keys(items: Sequence[Record], usual: Collection[str]) -> list[object]:
    """Each item's value in the field that best tells the items apart."""
    best: list[object] = []
    for name in usual:
        keys: list[object] = [str(item.values[name]) if name in item.values else None for item in items]
        best = max(best, keys, key=lambda each: len(set(each)))
        if len(set(best)) == len(items):
            break
    return [at if key is None else key for at, key in enumerate(best)]


def _marked(items: Sequence[Record], keys: Sequence[object]) -> Iterator[int]:
    """Of two items that say the same, the one that is marked as a clone, or else the poorer of two screens'."""
    alike: dict[object, list[int]] = defaultdict(list)
    for at, key in enumerate(keys):
        alike[key].append(at)
    for places in (places for places in alike.values() if 1 < len(places) <= MAX_RIVALS):
        kept: list[int] = []
        for at in sorted(places, key=lambda at: (_clone_marks(items[at].nodes[0]), -len(_words(items[at])))):
            if any(_is_copy(items[at], items[other]) for other in kept):
                yield at
            else:
                kept.append(at)


def _is_copy(item: Record, original: Record) -> bool:
    if not _words(item) <= _words(original) or not _links(item) <= _links(original):
        return False
    ours, theirs = _own_way(item.nodes[0], original.nodes[0]), _own_way(original.nodes[0], item.nodes[0])
    return _clone_marks(item.nodes[0]) > _clone_marks(original.nodes[0]) or _screens(ours) != _screens(theirs)


def _own_way(node: Node, other: Node) -> list[Node]:
    """The node and those around it, up to where the other's way joins."""
    shared = set(other.ancestors())
    return [each for each in (node, *node.ancestors()) if each not in shared]


def _names(node: Node) -> str:
    return _HUMP.sub("-", f"{node.attr('class') or ''} {node.attr('id') or ''}").lower()


def _is_clone(node: Node) -> bool:
    if node.attr("aria-hidden") == "true" or node.attr("inert") is not None:
        return True
    return bool(_CLONE.search(_names(node))) or any(map(_CLONE.search, node.attribute_names))


def _clone_marks(node: Node) -> tuple[int, int]:
    """A slide that is out of view is hidden as its clone is, so the word counts first."""
    way = (node, *node.ancestors())
    return sum(bool(_CLONE.search(_names(each))) for each in way), sum(map(_is_clone, way))


def _screens(way: Sequence[Node]) -> set[str]:
    """The marks that show these nodes on some screens only."""
    return {mark for node in way for mark in _SCREEN.findall(_names(node))}


def _text(item: Record) -> str:
    return " ".join(node.text for node in item.nodes)


def _words(item: Record) -> set[str]:
    return set(re.findall(r"\w+", _text(item).casefold()))


def _links(item: Record) -> frozenset[str]:
    return frozenset(href for node in item.nodes for inner in node.walk() if (href := inner.attr("href")))


def _holder(item: Record) -> Node | None:
    return item.nodes[0].parent


def _loop_ends(items: Sequence[Record], run: Sequence[int]) -> list[int]:
    """A looping carousel shows its last slides again before the first, and as many of its first after the last."""
    first = items[run[0]].nodes[0]
    if not any(re.search("slide|carousel|swiper|marquee|ticker", _names(n)) for n in (first, *first.ancestors())):
        return []
    said = [_text(items[at]) for at in run]
    slides = len(set(said))
    extra, odd = divmod(len(run) - slides, 2)
    if odd or not 0 < extra <= slides or slides < MIN_LOOP or said[slides:] != said[:-slides]:
        return []
    return [*run[:extra], *run[-extra:]]


def _repeated_runs(items: Sequence[Record], runs: Sequence[Sequence[int]]) -> Iterator[int]:
    """A block that holds the same records as an earlier one, in the same order, and under no heading of its own."""
    seen: dict[object, Record] = {}
    lengths = Counter(map(len, runs))
    for run in (each for each in runs if len(each) > 1 and lengths[len(each)] > 1):
        said = tuple((_text(items[at]), _links(items[at])) for at in run)
        if len(set(said)) > 1 and (first := seen.setdefault(said, items[run[0]])) is not items[run[0]]:
            ours, theirs = items[run[0]].nodes[0], first.nodes[0]
            if _headings(_own_way(ours, theirs)) in ([], _headings(_own_way(theirs, ours))):
                yield from run


def _headings(way: Sequence[Node]) -> list[str]:
    """The texts that stand before the first record in its block, and a heading just before the block."""
    *inside, block = way
    before = [each for node in inside if node.parent for each in node.parent.children[: node.index]]
    before += [block.previous] if block.previous and block.previous.tag in HEADINGS else []
    return [node.text for node in before if node.text]
