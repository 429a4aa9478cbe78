"""Cuts a repeat into items, where the first and the last come out whole."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise

from untemplate.stages.induce.fivatech.runs import (
    MAX_COMPARED,
    MEMBER_SHARE,
    chunks_between,
    fit_to,
    gaps_between,
    look_of,
)
from untemplate.stages.induce.fivatech.units import Row, Unit

AFTER_RULE = 0.5  # for a cut just after a rule or an empty line
PACER_FIRST = 0.1  # with no other evidence, an item starts with its richest node


def fold(rows: list[Row], pacer: Hashable, inner: Hashable) -> list[Row]:
    gaps = gaps_between(rows, pacer)
    presence = Counter(symbol for gap in gaps for symbol in {unit.symbol for unit in gap})
    members = {symbol for symbol, count in presence.items() if count >= MEMBER_SHARE * len(gaps)}
    typical = Counter(tuple(unit.symbol for unit in gap if unit.symbol in members) for gap in gaps).most_common(1)[0][0]
    looks: dict[int, Counter[str]] = defaultdict(Counter)
    for gap in gaps[: 2 * MAX_COMPARED]:
        kept = [unit for unit in gap if unit.symbol in members]
        if tuple(unit.symbol for unit in kept) == typical:
            for at, unit in enumerate(kept):
                looks[at].update(look_of(unit.node))
    cut = _best_cut(rows, pacer, typical, looks, gaps)
    limits: Counter[Hashable] = Counter()
    for gap in gaps:
        limits |= Counter(unit.symbol for unit in gap if presence[unit.symbol] >= min(2, len(gaps)))
    limits.subtract(typical[cut:])
    return [_fold_row(row, pacer, typical, cut, limits) or _fold_unpaced(row, pacer, inner) for row in rows]


def _fold_unpaced(row: Row, pacer: Hashable, inner: Hashable) -> Row:
    """A run that has no heading of its own is one group."""
    found = [at for at, unit in enumerate(row) if unit.symbol == inner]
    if len(found) < 2:
        return row
    first = row[found[0]]
    group = Unit(("set", pacer), first.node, first.tag, None, [row[found[0] : found[-1] + 1]])
    return [*row[: found[0]], group, *row[found[-1] + 1 :]]


def _best_cut(
    rows: Sequence[Row], pacer: Hashable, typical: tuple[Hashable, ...], looks: dict[int, Counter[str]], gaps: list[Row]
) -> int:
    """How many of the units between two pacers end an item; the others begin the next."""
    votes = [0.0] * (len(typical) + 1)
    holding = [chunks for row in rows if len(chunks := chunks_between(row, pacer)) > 1]
    for chunks in holding:
        for cut in range(len(votes)):
            tail = zip(range(cut), chunks[-1], strict=False)
            head = zip(range(len(typical) - 1, cut - 1, -1), reversed(chunks[0]), strict=False)
            fits = [fit_to(look_of(unit.node), looks[at]) for at, unit in (*tail, *head) if unit.symbol == typical[at]]
            votes[cut] += sum(fits) / len(holding)
    blank = {unit.symbol for gap in gaps for unit in gap} - {u.symbol for gap in gaps for u in gap if u.node.text}
    for cut in range(len(votes)):
        votes[cut] += PACER_FIRST * (cut == len(typical)) + AFTER_RULE * (cut > 0 and typical[cut - 1] in blank)
    return votes.index(max(votes))


def _fold_row(row: Row, pacer: Hashable, typical: tuple[Hashable, ...], cut: int, limits: Counter[Hashable]) -> Row:
    paces = [at for at, unit in enumerate(row) if unit.symbol == pacer]
    if not paces:
        return []
    starts = []
    for floor, at in pairwise([-1, *paces]):
        for symbol in reversed(typical[cut:]):
            if at - 1 > floor and row[at - 1].symbol == symbol:
                at -= 1
        starts.append(at)
    end, left = paces[-1] + 1, limits.copy()
    while end < len(row) and (left[row[end].symbol] > 0 or limits[row[end].symbol] > 2):
        left[row[end].symbol] -= 1
        end += 1
    if not row[paces[0]].node.text and starts[0] == paces[0]:
        # A rule divides items, so one more may stand before the first rule.
        start = paces[0]
        while start and paces[0] - start < len(typical) and row[start - 1].symbol in typical:
            start -= 1
        starts = [start, *starts] if start < paces[0] else starts
    items = [row[start:stop] for start, stop in pairwise([*starts, end])]
    first = row[paces[0]]
    return [*row[: starts[0]], Unit(("set", pacer), first.node, first.tag, None, items), *row[end:]]
