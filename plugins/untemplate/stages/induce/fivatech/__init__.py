"""FiVaTech (Kayed and Chang; GenDE 4.1.2): merge the sample's trees, level by level, into one pattern tree.

At each level: peer recognition (peers.py), tandem repeat mining (repeats.py), matrix alignment (matrix.py) and
optional nodes (merging.py). It departs from the paper in that labels tell peers apart (dom.anchors), inline markup
within a text is no structure (dom.running), and repeats are folded before the alignment, not after it.
"""

from __future__ import annotations

from untemplate.hookspecs import hookimpl
from untemplate.learning.candidates import tabulate
from untemplate.model.induction import Candidate, Induction
from untemplate.stages.induce.fivatech.tree_merge import merge_pages


@hookimpl
def induce(task: Induction) -> list[Candidate]:
    return tabulate("fivatech", merge_pages(task), task)
