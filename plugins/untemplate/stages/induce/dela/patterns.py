"""C-repeated patterns (DeLa 3.2): find them in a suffix trie, mask one, and look again.

The three pruning rules leave one child at each level of the pattern tree, so the tree is a loop. The first two, which
put inner patterns before outer ones, are worded here from the paper's account of what they discard.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from untemplate.learning.dom.tokens import MAX_TUPLE
from untemplate.stages.induce.dela.alignment import Pattern, Token, generalised, spelled

MAX_PATTERN = 16  # the siblings of one record; it is also the trie's depth, which keeps the trie linear in size
MAX_ITERATIONS = 24  # each masks one pattern, and a row of siblings has few


class Run(NamedTuple):
    """Occurrences of a pattern side by side."""

    row: int
    start: int
    times: int


def masked(rows: Counter[str], plain: frozenset[str]) -> list[Pattern]:
    """The rows, the commonest first, with one occurrence left of each run."""
    patterns = [tuple(map(Token, row)) for row, _ in rows.most_common()]
    spent: set[str] = set()
    for depth in range(MAX_ITERATIONS):
        texts = [spelled(pattern) for pattern in patterns]
        found = {
            pattern: runs
            for pattern, runs in c_repeated(texts).items()
            if pattern not in spent and not (rows.total() > 1 and _is_tuple(pattern, runs, texts, plain))
        }
        if not found:
            break
        chosen = pruned(found, texts)
        turned = _at_boundary(chosen, texts[found[chosen][0].row])
        patterns = [mask(pattern, turned, depth) for pattern in patterns]
        if sum(map(len, patterns)) == sum(map(len, texts)):
            spent.add(chosen)
    return patterns


def c_repeated(rows: Sequence[str]) -> dict[str, list[Run]]:
    """The suffix trie is built a level at a time. A node is its path label and the suffixes that start with it."""
    found: dict[str, list[Run]] = defaultdict(list)
    for number, row in enumerate(rows):
        nodes: dict[str, Sequence[int]] = {"": range(len(row))}
        for length in range(1, min(MAX_PATTERN, len(row) // 2) + 1):
            children: dict[str, list[int]] = defaultdict(list)
            for label, starts in nodes.items():
                for start in starts:
                    if start + length <= len(row):
                        children[label + row[start + length - 1]].append(start)
            nodes = {label: starts for label, starts in children.items() if len(starts) > 1}
            for label, starts in nodes.items():
                if (label + label).find(label, 1) < length:
                    continue  # a shorter pattern, repeated
                suffixes = set(starts)
                for start in starts:
                    # A run that reaches further left is found there, and not once for each of its rotations.
                    if start + length in suffixes and (not start or row[start - 1] != label[-1]):
                        times = 2
                        while start + times * length in suffixes:
                            times += 1
                        found[label].append(Run(number, start, times))
    return found


def pruned(found: dict[str, list[Run]], rows: list[str]) -> str:
    """The one child that the rules leave."""
    seams = {
        (run.row, run.start + turn * len(pattern)): len(pattern)
        for pattern in sorted(found, key=len)
        for run in found[pattern]
        for turn in range(1, run.times)
    }

    def only_at_seams(pattern: str) -> bool:
        size = len(pattern)
        return all(
            run.times == 2 and (seams[run.row, run.start + size] > size or _brackets(pattern, rows[run.row]))
            for run in found[pattern]
        )

    # Rule 1: not a pattern that repeats only where two occurrences of a longer one meet.
    left = [pattern for pattern in found if not only_at_seams(pattern)] or list(found)
    # Rule 2: not a pattern that holds another.
    left = [pattern for pattern in left if not any(other in pattern for other in left if other != pattern)]
    # Rule 3: of the rest, the one that covers most.
    return max(left, key=lambda pattern: len(pattern) * sum(run.times for run in found[pattern]))


def mask(row: Pattern, pattern: str, depth: int) -> Pattern:
    text = spelled(row)
    kept: list[Token] = []
    at = 0
    while at < len(row):
        ends = [at]
        while size := _occurrence(text, ends[-1], pattern):
            ends.append(ends[-1] + size)
        if len(ends) < 3:
            kept.append(row[at])
            at += 1
            continue
        merged = list(generalised(row[start:end] for start, end in pairwise(ends)))
        merged[0] = merged[0]._replace(opens=merged[0].opens | {depth})
        merged[-1] = merged[-1]._replace(closes=merged[-1].closes | {depth})
        kept += merged
        at = ends[-1]
    return tuple(kept)


def _occurrence(text: str, start: int, pattern: str) -> int:
    """The length of the occurrence that starts here: one that needs no insertion at an end, and few in between."""
    head = pattern[0]
    if len(pattern) > 1 and text.startswith(head, start):
        piece = head.join(text[start : start + 2 * len(pattern)].split(head)[: pattern.count(head) + 1])
        for size in range(len(piece), 0, -1):
            complete = piece[size - 1] == pattern[-1] or (size == len(piece) and piece[-1] in pattern)
            if complete and Indel.distance(piece[:size], pattern) <= len(pattern) // 2:
                return size
    return len(pattern) if text.startswith(pattern, start) else 0


def _brackets(pattern: str, row: str) -> bool:
    """Whether the pattern opens and closes each record of the row: alone at its two ends, and else in pairs."""
    pieces = row.split(pattern)
    return len(pieces) % 2 == 1 and not any(pieces[::2]) and all(pieces[1::2])


def _at_boundary(pattern: str, row: str) -> str:
    """The rotation that begins as the row's first record does, though that record lacks a part."""
    start = pattern.index(min(pattern, key=row.index))
    return pattern[start:] + pattern[:start]


def _is_tuple(pattern: str, runs: list[Run], rows: list[str], plain: frozenset[str]) -> bool:
    """Whether a few plain values always stand together, in the same number."""
    times = runs[0].times
    return (
        plain.issuperset(pattern)
        and times <= MAX_TUPLE
        and all(run.times == times for run in runs)
        and sum(row.count(pattern) for row in rows) == times * len(runs)
    )
