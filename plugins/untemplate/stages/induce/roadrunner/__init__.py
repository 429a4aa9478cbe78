"""RoadRunner: one page is the wrapper, and each mismatch with a further page generalises it.

A string mismatch makes a field: a text is fixed only while all pages agree on it. A tag mismatch makes an iterator
where a square repeats, and else an optional (matching.py). It departs from the paper in that it takes one level of
the pages at a time (tokens/), folds a page's own squares first, since lists of equal length never mismatch, and
searches best first within a budget of steps, in place of unbounded backtracking.
"""

from __future__ import annotations

from collections import Counter

from untemplate.hookspecs import hookimpl
from untemplate.learning.dom.levels import Expression, candidates
from untemplate.model.induction import Candidate, Induction
from untemplate.stages.induce.roadrunner.mismatches import Matcher


@hookimpl
def induce(task: Induction) -> list[Candidate]:
    return candidates("roadrunner", generate_wrapper, task)


def generate_wrapper(rows: Counter[str], plain: frozenset[str] = frozenset()) -> Expression:
    """A row that the budget doesn't reach leaves the wrapper as it is."""
    matcher = Matcher()
    # With one row, no mismatch will tell a short list from a tuple.
    wrapper, *samples = (matcher.fold(row, plain if rows.total() > 1 else frozenset()) for row, _ in rows.most_common())
    for sample in samples:
        wrapper = matcher.match(wrapper, sample) or wrapper
    return wrapper
