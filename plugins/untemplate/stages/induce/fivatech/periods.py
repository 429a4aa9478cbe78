"""Finds the runs of peers that are records of several nodes each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import islice
from statistics import fmean

from untemplate.model.tree import HEADINGS, Node
from untemplate.stages.induce.fivatech.runs import (
    MAX_COMPARED,
    fit_to,
    occurrences,
)
from untemplate.stages.induce.fivatech.units import Row
from untemplate.templates.dom.cues import NO_MARKUP, Cues, jaccard, markup, shape, text_format
from untemplate.templates.dom.labels import first_texts

PERIOD_SHOWS = 0.22  # how much more alike peers a period apart are than nearer ones
SAME_LIKENESS = 0.05  # a multiple of the period is as good as the period, but for noise
IN_STEP = 0.2  # for being the step that is due
MAX_PERIOD = 6


def split_by_period(rows: list[Row], symbol: Hashable) -> bool:
    """Peers that differ in step, as a record's title row and its detail row do, get a symbol for each step."""
    runs = [nodes for nodes in occurrences(rows, symbol) if len(nodes) >= 4][:MAX_COMPARED]
    looks = [[shape(node) | text_format(node) for node in nodes[: 2 * MAX_COMPARED]] for nodes in runs]
    alike = {
        lag: fmean(scores)
        for lag in range(1, MAX_PERIOD + 1)
        if len(scores := [jaccard(a, b) for run in looks for a, b in zip(run, run[lag:], strict=False)]) > lag + 1
    }
    if not alike or (isinstance(symbol, tuple) and symbol[0] == "step"):
        return False
    period = next(lag for lag in alike if alike[lag] >= max(alike.values()) - SAME_LIKENESS)
    if period == 1 or alike[period] - max(alike[lag] for lag in range(1, period)) < PERIOD_SHOWS:
        return False
    if _open_alike(max(runs, key=len)[: 2 * MAX_COMPARED]):
        return False
    longest = max(looks, key=len)
    models = [Counter(cue for look in longest[step::period] for cue in look) for step in range(period)]
    for row in rows:
        step = -1
        for unit in row:
            if unit.symbol == symbol:
                look, expected = shape(unit.node) | text_format(unit.node), (step + 1) % period
                fits = [fit_to(look, model) + IN_STEP * (at == expected) for at, model in enumerate(models)]
                step = fits.index(max(fits))
                unit.symbol = ("step", symbol, step)
    return True


def _open_alike(nodes: Sequence[Node]) -> bool:
    """Whether each starts with the same heading, link or marked text, and so is a record, in step by chance."""
    ways = {_way_in(node) for node in nodes}
    way = ways.pop()
    return not ways and any(tag in HEADINGS or tag == "a" or marks is not NO_MARKUP for tag, marks in way[:-1])


def _way_in(node: Node) -> tuple[tuple[str, Cues], ...]:
    """From its first text up to itself."""
    way = [above for text in first_texts(node, 1) for above in islice(text.ancestors(), text.depth - node.depth)]
    return tuple((above.tag, markup(above)) for above in way)
