"""Tandem repeat mining: finds the sets among siblings, and where each of their items begins.

The paper folds exact repeats. Real records lack parts and have adverts between them, so here one symbol that
occurs once in each item paces the repeat, and the cut falls where the first and the last item come out whole.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise
from statistics import fmean

from untemplate.model.tree import Node
from untemplate.stages.induce.fivatech.item_bounds import fold
from untemplate.stages.induce.fivatech.periods import split_by_period
from untemplate.stages.induce.fivatech.runs import (
    LONG_RUN,
    MAX_COMPARED,
    MOST,
    chunks_between,
    is_substantial,
    occurrences,
)
from untemplate.stages.induce.fivatech.sets import brackets, is_set, swallows, varies_by_position
from untemplate.stages.induce.fivatech.units import Row
from untemplate.templates.dom.cues import shape
from untemplate.templates.dom.labels import first_texts

AS_FREQUENT = 0.85  # two symbols this close in number both occur once in each item
OPENS_RUN = 0.7  # of a symbol's occurrences are followed by the inner symbol, if it heads runs of it


def fold_repeats(rows: list[Row], settled: frozenset[Hashable] = frozenset()) -> list[Row]:
    """Replaces each repeat with one unit. Symbols in `settled` pace an enclosing repeat already."""
    if all(len({unit.symbol for unit in row}) == len(row) for row in rows):
        return rows
    tried = set(settled)
    while True:
        weights: Counter[Hashable] = Counter()
        for row in rows:
            counts = Counter(unit.symbol for unit in row if is_substantial(unit) and unit.symbol not in tried)
            weights.update({symbol: count for symbol, count in counts.items() if count > 1})
        if not weights:
            return rows
        # Of symbols that are about as frequent, the richest is the least likely to occur outside the repeat too.
        most = max(weights.values())
        frequent = [symbol for symbol, weight in weights.items() if weight >= AS_FREQUENT * most]
        symbol = max(frequent, key=lambda each: (_richness(rows, each), weights[each]))
        if split_by_period(rows, symbol):
            tried.add(symbol)
            continue
        pacer = _enclosing(rows, symbol, tried) or symbol
        tried.add(pacer)
        if is_set(rows, pacer) and not swallows(rows, pacer) and (pacer != symbol or not brackets(rows, pacer)):
            rows = fold(rows, pacer, symbol)


def _richness(rows: Sequence[Row], symbol: Hashable) -> float:
    nodes = [node for nodes in occurrences(rows, symbol) for node in nodes][:MAX_COMPARED]
    return fmean((len(shape(node)) + (">a" in shape(node))) * bool(node.text) for node in nodes)


def _enclosing(rows: Sequence[Row], inner: Hashable, tried: set[Hashable]) -> Hashable | None:
    """A rarer symbol that opens each run of `inner`: a title before its lines, a heading before its records."""
    inner_count = sum(unit.symbol == inner for row in rows for unit in row)
    counts = Counter(unit.symbol for row in rows for unit in row if not unit.items and unit.symbol not in tried)
    for symbol, count in counts.most_common():
        if count > AS_FREQUENT * inner_count:
            continue
        pairs = ([unit for unit in row if unit.symbol in (symbol, inner)] for row in rows)
        both = [row for row in pairs if len({unit.symbol for unit in row}) == 2]
        openers = [unit for row in both for unit in row if unit.symbol == symbol]
        followed = sum(a.symbol == symbol and b.symbol == inner for row in both for a, b in pairwise(row))
        if len(openers) <= len(both) or followed < max(2, OPENS_RUN * len(openers)):
            continue
        if not any(unit.node.text for unit in openers):
            if _divides_lines(both, symbol):
                return symbol
        elif len({unit.node.text for unit in openers}) > 1 and _opens(both, symbol):
            return symbol
    return None


def _opens(rows: Sequence[Row], symbol: Hashable) -> bool:
    """Whether the runs start with the symbol. A line or two before the first may belong to the page instead."""
    starts = [next(at for at, unit in enumerate(row) if unit.symbol == symbol) for row in rows]
    if sum(start == 0 for start in starts) >= MOST * len(rows):
        return True
    openers = [unit.node for row in rows for unit in row if unit.symbol == symbol]
    others = [unit.node for row in rows for unit in row if unit.symbol != symbol]
    return _links(openers) > MOST and _links(others) < 0.5 and len(openers) >= 3 * len(rows)


def _links(nodes: Sequence[Node]) -> float:
    return fmean(any(inner.tag == "a" for inner in node.walk()) for node in nodes[:MAX_COMPARED])


def _divides_lines(rows: Sequence[Row], rule: Hashable) -> bool:
    """Whether a rule or an empty line stands after every few plain lines, which then are one item's."""
    sizes = [len(chunk) for row in rows for chunk in chunks_between(row, rule) if chunk]
    lines = [unit.node for row in rows for unit in row if unit.symbol != rule][:MAX_COMPARED]
    usual = Counter(sizes).most_common(2)
    return (
        len(sizes) >= 3 * len(rows)
        and 1 < usual[0][0] <= LONG_RUN
        and sum(count for _, count in usual) >= OPENS_RUN * len(sizes)
        and varies_by_position([[unit.node for unit in chunk] for row in rows for chunk in chunks_between(row, rule)])
        and fmean(len(first_texts(line, 6)) for line in lines) < 6
    )
