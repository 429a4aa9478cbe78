"""DeLa's wrapper generator (Wang and Lochovsky, section 3): a regular expression from C-repeated patterns.

A suffix trie gives the patterns that repeat side by side, the pruned pattern tree nests them (patterns.py), and
string alignment adds optional parts and disjunctions (alignment.py). It departs from the paper in that it takes one
level of all the sample's pages at a time (tokens/), and keeps the whole page's expression, not only its deepest
pattern: the common score picks the records.
"""

from __future__ import annotations

from collections import Counter

from untemplate.hookspecs import hookimpl
from untemplate.learning.dom.levels import Expression, candidates
from untemplate.model.induction import Candidate, Induction
from untemplate.stages.induce.dela.alignment import expression_of, generalised
from untemplate.stages.induce.dela.patterns import masked


@hookimpl
def induce(task: Induction) -> list[Candidate]:
    return candidates("dela", generate_wrapper, task)


def generate_wrapper(rows: Counter[str], plain: frozenset[str] = frozenset()) -> Expression:
    return expression_of(generalised(masked(rows, plain)))
