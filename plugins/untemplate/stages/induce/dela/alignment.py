"""Optional attributes and disjunction (DeLa 3.3): patterns are aligned one by one with the commonest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Indel

from untemplate.model.template import Choice, Element, Option, Part, Set

MAX_ALIGNED = 200  # an alignment that has grown so long is of patterns that have nothing in common


class Token(NamedTuple):
    """One token of a pattern, which stands for those that were masked or aligned with it too."""

    letter: str
    opens: frozenset[int] = frozenset()  # the repeats that begin here, by their depth in the pattern tree
    closes: frozenset[int] = frozenset()
    optional: bool = False
    branch: tuple[str, int] | None = None  # a disjunction, and the side of it


Pattern = tuple[Token, ...]


def spelled(pattern: Sequence[Token]) -> str:
    return "".join(token.letter for token in pattern)


def generalised(patterns: Iterable[Pattern]) -> Pattern:
    (merged, _), *others = Counter(patterns).most_common()
    for other, _ in others:
        if len(merged) <= MAX_ALIGNED:
            merged = align(merged, other)
    return merged


def align(first: Pattern, second: Pattern) -> Pattern:
    merged: list[Token] = []
    matched: list[Token] = []
    at = other_at = 0
    for block in Indel.editops(spelled(first), spelled(second)).as_matching_blocks():
        merged += _gap(first[at : block.a], second[other_at : block.b])
        at, other_at = block.a + block.size, block.b + block.size
        matched += first[block.a : at]
        merged += [
            Token(a.letter, a.opens | b.opens, a.closes | b.closes, a.optional or b.optional, a.branch or b.branch)
            for a, b in zip(first[block.a : at], second[block.b : other_at], strict=True)
        ]
    # A pattern that has both sides of a disjunction shows that they are two optional parts.
    sides = Counter(name for name, _ in {token.branch for token in matched if token.branch})
    return tuple(each._replace(branch=None) if each.branch and sides[each.branch[0]] > 1 else each for each in merged)


def _gap(first: Pattern, second: Pattern) -> list[Token]:
    if first and second and not any(token.optional for token in first + second):
        name = spelled(first + second)
        sides = enumerate((first, second))
        return [token._replace(optional=True, branch=(name, side)) for side, tokens in sides for token in tokens]
    return [token._replace(optional=True) for token in first + second]


def expression_of(pattern: Pattern) -> tuple[Part, ...]:
    """Of two repeats that cross, the one that begins first stays."""
    units: list[tuple[Part, Token]] = []
    at = 0
    while at < len(pattern):
        token = pattern[at]
        end, depth = max(((_end(pattern, at, depth), depth) for depth in token.opens), default=(0, 0))
        if not end:
            units.append((Element(token.letter), token))
            at += 1
            continue
        body = (token._replace(opens=token.opens - {depth}), *pattern[at + 1 : end])
        if all(each.optional for each in body):  # it is the repeat that may be absent
            body = tuple(each._replace(optional=False, branch=None) for each in body)
        inner = expression_of(body)
        doubled = len(inner) == 1 and isinstance(inner[0], Set)
        units.append((inner[0] if doubled else Set("", inner), Token(token.letter)))
        at = end
    parts: list[Part] = []
    for name, same in groupby(units, key=lambda unit: unit[1].branch and unit[1].branch[0]):
        if name is None:
            parts += [Option((part,)) if token.optional else part for part, token in same]
        else:
            sides = [Option(tuple(part for part, _ in side)) for _, side in groupby(same, key=lambda u: u[1].branch)]
            parts.append(Choice(tuple(sides)) if len(sides) > 1 else sides[0])
    return tuple(parts)


def _end(pattern: Pattern, start: int, depth: int) -> int:
    """Just past the repeat's last token, or 0 if that lies outside the pattern."""
    end = 0
    for at in range(start, len(pattern)):
        if end and depth in pattern[at].opens:
            break
        if depth in pattern[at].closes:
            end = at + 1
    return end
