"""RoadRunner's matching of a wrapper with a sample, both as union-free expressions."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from math import inf

from msgspec.structs import replace

from untemplate.learning.dom.levels import Expression
from untemplate.learning.dom.tokens import MAX_TUPLE
from untemplate.model.template import Element, Option, Part, Set

MAX_STEPS = 4000  # for all the rows of one level
MAX_SQUARE = 16  # the siblings of one record
# An iterator is tried before an optional.
ITERATOR = 0.1
OPTIONAL = 1.0

# What a way out of a mismatch costs, the wrapper so far, and the parts that it uses up on each side.
Solution = tuple[float, Expression, int, int]


class Matcher:
    def __init__(self) -> None:
        self._steps_left = MAX_STEPS

    def match(self, wrapper: Expression, sample: Expression, most: float = inf) -> Expression | None:
        """The cheapest expression that covers both, if it costs at most `most` and the steps suffice to find it."""
        if wrapper == sample:
            return wrapper
        order = count()
        pending: list[tuple[float, int, int, int, Expression]] = [(0.0, 0, 0, 0, ())]
        seen = set()
        while pending and self._steps_left > 0:
            cost, _, at, sample_at, done = heappop(pending)
            if (at, sample_at) == (len(wrapper), len(sample)):
                return done
            if (at, sample_at) not in seen:
                seen.add((at, sample_at))
                self._steps_left -= 1
                ahead = wrapper[at : at + MAX_SQUARE], sample[sample_at : sample_at + MAX_SQUARE]
                for more, longer, used, sample_used in self._solutions(done, *ahead):
                    if cost + more <= most:
                        heappush(pending, (cost + more, next(order), at + used, sample_at + sample_used, longer))
        return None

    def fold(self, row: str, plain: frozenset[str]) -> Expression:
        """The row with its own squares as iterators, the shortest first. A few `plain` values await a mismatch."""
        parts: Expression = tuple(map(Element, row))
        size = 1
        while size <= min(MAX_SQUARE, len(parts) - 1):
            folded = self._folded(parts, size, plain)
            size = 1 if len(folded) < len(parts) and size > 1 else size + 1
            parts = folded
        return parts

    def _solutions(self, done: Expression, wrapper: Expression, sample: Expression) -> Iterator[Solution]:
        if wrapper and sample and (joint := self._joint(wrapper[0], sample[0])):
            yield 0.0, (*done, joint), 1, 1
        for cost, longer, used, other_used in self._mismatches(done, wrapper, sample):
            yield cost, longer, used, other_used
        for cost, longer, used, other_used in self._mismatches(done, sample, wrapper):
            yield cost, longer, other_used, used

    def _mismatches(self, done: Expression, own: Expression, other: Expression) -> Iterator[Solution]:
        """The ways in which `own` may have more here than `other`."""
        if not own:
            return
        first = own[0]
        if isinstance(first, Set) and (square := self._square(first.parts, other)):
            yield ITERATOR, (*done, Set("", square[0])), 1, square[1]
        if done and isinstance(done[-1], Set) and (square := self._square(done[-1].parts, own)):
            yield ITERATOR, (*done[:-1], Set("", square[0])), square[1], 0
        # A candidate square ends in the last token that matched, and is compared with what stands before it.
        for size in range(1, min(len(own), len(done)) + 1):
            if _last(own[size - 1]) == _last(done[-1]) and (body := _same(done[-size:], own[:size])):
                yield ITERATOR, _with_iterator(done[:-size], body), size, 0
        if isinstance(first, Element):
            yield OPTIONAL, (*done, Option((first,))), 1, 0
        else:
            yield OPTIONAL / 2, (*done, first), 1, 0

    def _joint(self, first: Part, second: Part) -> Part | None:
        if isinstance(first, Set) and isinstance(second, Set):
            square = self._square(first.parts, second.parts)
            return Set("", square[0]) if square and square[1] == len(second.parts) else None
        return _same_part(first, second)

    def _square(self, body: Expression, parts: Expression) -> tuple[Expression, int] | None:
        """If the parts begin with one more item of an iterator: its body, generalised, and the item's length.

        Mismatches inside the square are solved as any others are.
        """
        if same := _same(body, parts[: len(body)]):
            return same, len(body)
        if len(body) < 2 or not parts or _first(parts[0]) != _first(body[0]):
            return None
        ends = {_last(part) for part in body}
        sizes = []
        for size, part in enumerate(parts[: 2 * len(body)], 1):
            if size > 1 and _first(part) == _first(body[0]):
                break
            sizes += [size] if _last(part) in ends else []
        found = self.match(body, parts[: sizes[-1]], OPTIONAL * len(body) / 2) if sizes else None
        return (found, sizes[-1]) if found else None

    def _folded(self, parts: Expression, size: int, plain: frozenset[str]) -> Expression:
        folded: list[Part] = []
        at = 0
        while at < len(parts):
            body, end, times = parts[at : at + size], at + size, 1
            while end < len(parts) and (square := self._square(body, parts[end : end + 2 * len(body)])):
                if times == 1 and _last(parts[end + square[1] - 1]) != _last(body[-1]):
                    break
                body, end, times = square[0], end + square[1], times + 1
            if times == 1:
                folded.append(parts[at])
                end = at + 1
            elif times <= MAX_TUPLE and all(isinstance(part, Element) and part.tag in plain for part in parts[at:end]):
                folded += parts[at:end]
            else:
                folded += _with_iterator((), body)
            at = end
        return tuple(folded)


def _with_iterator(done: Expression, body: Expression) -> Expression:
    """The iterator takes in the items that matched before the mismatch."""
    while wider := _same(done[-len(body) :], body):
        done, body = done[: -len(body)], wider
    return (*done, body[0] if len(body) == 1 and isinstance(body[0], Set) else Set("", body))


def _same(first: Expression, second: Expression) -> Expression | None:
    if len(first) != len(second):
        return None
    joint = []
    for one, other in zip(first, second, strict=True):
        if (part := _same_part(one, other)) is None:
            return None
        joint.append(part)
    return tuple(joint)


def _same_part(first: Part, second: Part) -> Part | None:
    """The more general of two parts that differ at most in what repeats or is optional."""
    if isinstance(first, Element):
        return _same_part(second, first) if not isinstance(second, Element) else first if first == second else None
    if isinstance(second, Set) and not isinstance(first, Set):
        first, second = second, first
    inner = _same(first.parts, (second,) if isinstance(second, Element) else second.parts)
    return replace(first, parts=inner) if inner else None


def _first(part: Part) -> str:
    return part.tag if isinstance(part, Element) else _first(part.parts[0])


def _last(part: Part) -> str:
    return part.tag if isinstance(part, Element) else _last(part.parts[-1])
