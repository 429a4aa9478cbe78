"""One score for every candidate: the share of the sample's data that it explains, as a table of pure columns."""

from __future__ import annotations

from collections import Counter
from itertools import islice
from math import prod
from statistics import fmean

from untemplate.learning.field_positions import field_places
from untemplate.learning.one_record import one_record_evidence
from untemplate.learning.sample import Sample, text_volume
from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.model.template import DomTemplate
from untemplate.model.tree import LINE, Node
from untemplate.templates.dom.labels import column_label
from untemplate.values.patterns import outline

COVERAGE_POWER = 0.75  # even the main list leaves much of a page uncovered
HEADED_TABLE = 1.3  # column headings say that it is data, though its cells are short
WIDTH = (0.25, 0.6)  # a list of one column is mostly a menu or the paragraphs of a text
REPETITION = (0.15, 0.35)  # two or three alike blocks are mostly layout
LINK_WIDTH, LIST_WIDTH = 0.4, 0.5  # what a link and a list column count for, against a plain column
NESTING_COST = 0.7  # of having all the data in list columns: then the records are the inner set's
LEAST_PURITY, FILL_WEIGHT = 0.25, 0.65  # half-empty columns are the sign of unlike things taken for records


def rate(candidate: Candidate, task: Induction) -> Candidate:
    """Sets the score, which is the product of its parts, each from 0 to 1."""
    if candidate.template.is_list:
        parts = _list_parts(candidate, task)
    else:
        parts = {"one_record": one_record_evidence(candidate, task)}
    candidate.score_parts = {name: round(part, 3) for name, part in parts.items()}
    candidate.score = round(prod(parts.values()), 4)
    return candidate


def _list_parts(candidate: Candidate, task: Induction) -> dict[str, float]:
    sample = Sample.of(task)
    columns = _own_values(candidate)
    volumes = [sum(map(text_volume, set(draft.texts))) for draft in columns]
    if not any(volumes):
        return {"coverage": 0.0}
    covered = sum(sample.volume(node) for nodes in candidate.record_nodes for node in nodes)
    if not any(candidate.record_nodes):
        covered = sum(volumes)
    total = len(candidate.record_pages)
    fills = [sum(map(bool, draft.values)) / total for draft in columns]
    has_link = any(draft.attribute == "href" and draft.worth for draft in candidate.drafts)
    width = (
        sum(fill * (LIST_WIDTH if draft.many else 1) for fill, draft in zip(fills, columns, strict=True))
        + LINK_WIDTH * has_link
    )
    per_page = total / len(_runs(candidate))
    nested = sum(volume * _nesting(draft) for volume, draft in zip(volumes, columns, strict=True)) / sum(volumes)
    headed = any(draft.heading or (draft.nodes and _is_under_heading(draft.nodes[0])) for draft in columns)
    share = covered / sample.total * (HEADED_TABLE if headed else 1.0) if sample.total else 0.0
    purities = [
        LEAST_PURITY + FILL_WEIGHT * fill + (1 - LEAST_PURITY - FILL_WEIGHT) * _homogeneity(draft)
        for fill, draft in zip(fills, columns, strict=True)
    ]
    return {
        "coverage": min(1.0, share) ** COVERAGE_POWER,
        "width": _saturating(width, *WIDTH),
        "repetition": _saturating(per_page, *REPETITION),
        "flatness": 1.0 - NESTING_COST * nested,
        "purity": fmean(purities, volumes),
    }


def _saturating(count: float, of_one: float, closing: float) -> float:
    """`of_one` for a count of one; each further one closes this share of the gap to 1."""
    return float(1.0 - (1.0 - of_one) * (1.0 - closing) ** max(0.0, count - 1))


def _is_under_heading(node: Node) -> bool:
    return any(column_label(cell) for cell in (node, *islice(node.ancestors(), 3)))


def _runs(candidate: Candidate) -> set[object]:
    """The places in which the records repeat: their pages, or for mere lines and words, the blocks around them."""
    first = next((nodes[0] for nodes in candidate.record_nodes if nodes), None)
    is_word = first is not None and first.parent is not None and first.parent.tag == LINE
    is_line = first is not None and first.tag == LINE and all(len(nodes) == 1 for nodes in candidate.record_nodes[:20])
    if is_word or is_line:
        return {nodes[0].parent for nodes in candidate.record_nodes}
    return set(candidate.record_pages)


def _own_values(candidate: Candidate) -> list[Draft]:
    """The varying texts that are neither made of others nor cut from them."""
    drafts = [d for d in candidate.drafts if d.attribute is None and d.whole is None and len(set(d.texts)) > 1]
    if not isinstance(candidate.template, DomTemplate):
        return [draft for draft in drafts if draft.worth]
    places = field_places(candidate.template)
    drafts = [draft for draft in drafts if draft.source.field in places]
    holders = {outer for draft in drafts for outer in places[draft.source.field].within}
    own = [draft for draft in drafts if candidate.template.records in places[draft.source.field].sets]
    return list({tuple(d.texts): d for d in own if d.source.field not in holders}.values())


def _nesting(draft: Draft) -> float:
    """0 for one text a record, and towards 1 as each record has more."""
    return 1.0 - sum(map(bool, draft.values)) / len(draft.texts)


def _homogeneity(draft: Draft) -> float:
    kinds = Counter(outline(text)[:1] for text in draft.texts[:200])
    return max(kinds.values()) / kinds.total()
