"""Whether the peers in a row are the items of a set, or different parts that happen to look alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import islice, pairwise
from statistics import fmean

from untemplate.model.tree import LINE, Node
from untemplate.stages.induce.fivatech.runs import (
    LONG_RUN,
    MAX_COMPARED,
    MEMBER_SHARE,
    MOST,
    chunks_between,
    gaps_between,
    is_substantial,
    look_of,
    occurrences,
)
from untemplate.stages.induce.fivatech.units import Row, nodes_of
from untemplate.templates.dom.cues import NO_MARKUP, jaccard, markup, shape
from untemplate.templates.dom.labels import first_texts, is_linked, start_label

RICH = 3  # texts in a node that may be a record by itself
POSITION_MATTERS = 0.17  # how much more alike peers are at the same position than at different ones, in a tuple
ENOUGH_PARENTS = 5  # to trust that a count is fixed
SHORT_RUN = 4  # so few rich peers may still be the parts of one record
SENTENCE = 6  # words
SAME_LINE = 0.4  # two lines of one text differ in their highlights
LOPSIDED_TEXT = 600  # characters; a smaller node is no page's main part
SAME_SHAPE = 0.7  # records share more of their tags and classes than sections do
_ITEM_TAGS = frozenset({"li", "tr", "p", "dt", "dd", "article"})


def is_set(rows: Sequence[Row], symbol: Hashable) -> bool:
    """Peers in a row are a set, unless their number is fixed or their position tells what they are."""
    runs = occurrences(rows, symbol)
    counts = [len(nodes) for nodes in runs]
    nodes = [node for run in runs for node in run]
    if _marked_apart(runs) or (fmean(map(_is_lopsided, runs)) > 0.5 and not _are_prose(nodes)):
        return False
    if fmean(counts) >= LONG_RUN or not any(node.text for node in nodes):
        return max(counts) > 2
    if _are_sections(runs):
        return False
    rich = fmean(len(first_texts(node, RICH + 1)) for node in nodes[:MAX_COMPARED]) >= RICH
    if max(counts) >= 3 and (_has_companions(rows, symbol) or (rich and fmean(counts) >= 3)):
        return len(runs) < 2 or fmean(counts) > SHORT_RUN or not varies_by_position(runs, 2 * POSITION_MATTERS)
    if nodes[0].tag == LINE and _are_sentences(runs):
        return True
    if varies_by_position(runs):
        return False
    if len(set(counts)) > 1:
        return True
    listed = nodes[0].tag in _ITEM_TAGS
    if len(runs) < ENOUGH_PARENTS:
        return listed or rich or counts[0] > 2
    if nodes[0].tag == "p" and counts[0] == 2 and _are_sentences(runs):
        return True
    return rich or (counts[0] > 2 and (listed or all(len(first_texts(node, 2)) > 1 for node in nodes[:MAX_COMPARED])))


def _are_sentences(runs: Sequence[Sequence[Node]]) -> bool:
    """Lines or paragraphs of running text that are alike from the first to the last are one text."""
    several = [run for run in runs if len(run) > 1]
    alike = fmean(">a" not in shape(run[0]) and jaccard(shape(run[0]), shape(run[-1])) > SAME_LINE for run in several)
    words = [word for run in several[:MAX_COMPARED] for node in run for word in node.text.split()]
    return (
        alike > MOST
        and 2 * sum(map(str.islower, words)) > len(words)
        and all(fmean(len(run[at].text.split()) for run in several) >= SENTENCE for at in (0, -1))
    )


def _are_sections(runs: Sequence[Sequence[Node]]) -> bool:
    """Whether the peers are unlike each other, and each opens with words of its own that other parents have too."""
    openings = [[label.key for n in run if (label := start_label(n)) and not is_linked(label, n)] for run in runs]
    parents = Counter(key for keys in openings for key in set(keys))
    own = sum(parents[key] > max(1, len(runs) / 3) and keys.count(key) == 1 for keys in openings for key in keys)
    alike = [jaccard(_deep_shape(a), _deep_shape(b)) for run in runs[:MAX_COMPARED] for a, b in pairwise(run)]
    return own >= 0.5 * sum(map(len, runs)) and fmean(alike or [1]) < SAME_SHAPE


def _deep_shape(node: Node) -> set[str]:
    return {inner.tag + min(markup(inner)) for inner in islice(node.walk(), 200)}


def _is_lopsided(run: Sequence[Node]) -> bool:
    """Whether one peer holds most of the text, as the main part of a page's layout does."""
    lengths = sorted(len(node.text) for node in run)
    return len(run) > 1 and lengths[-1] > max(LOPSIDED_TEXT, 2 * sum(lengths[:-1]))


def _are_prose(nodes: Sequence[Node]) -> bool:
    if nodes[0].tag in ("li", LINE):
        return True
    return all(child.tag in (LINE, "br") for node in nodes[:MAX_COMPARED] for child in node.children)


def _marked_apart(runs: Sequence[Sequence[Node]]) -> bool:
    """Whether the peers in each parent have different classes, and the same ones as in the other parents."""
    several = [run for run in runs if len(run) > 1]
    marks = [set(map(_unnumbered_markup, run)) for run in several]
    if sum(map(len, marks)) < MOST * sum(map(len, several)):
        return False
    if len(runs) == 1:
        shapes = set(map(shape, runs[0]))
        return (len(runs[0]) <= SHORT_RUN and len(shapes) > 1) or max(map(len, shapes)) < RICH
    seen = Counter(mark for found in marks for mark in found if mark != NO_MARKUP)
    recurring = [count >= min(2, len(several)) for count in seen.values()]
    return fmean(recurring or [0]) >= 0.5 and len(seen) <= 2 * max(map(len, several))


def _unnumbered_markup(node: Node) -> frozenset[str]:
    return frozenset(cue for cue in markup(node) if not any(map(str.isdigit, cue)))


def varies_by_position(runs: Sequence[Sequence[Node]], margin: float = POSITION_MATTERS) -> bool:
    same: list[float] = []
    different: list[float] = []
    for first, second in pairwise([run for run in runs if len(run) > 1][:MAX_COMPARED]):
        for at, node in enumerate(first[:LONG_RUN]):
            for other_at, other in enumerate(second[:LONG_RUN]):
                if node.text != other.text or len(first_texts(node, 2)) < 2:
                    (same if at == other_at else different).append(jaccard(look_of(node), look_of(other)))
    return bool(same and different) and fmean(same) - fmean(different) > margin


def swallows(rows: Sequence[Row], symbol: Hashable) -> bool:
    """Whether more stands between the peers by chance than belongs to them, or the page's one title does."""
    gaps = gaps_between(rows, symbol)
    presence = Counter(each for gap in gaps for each in {unit.symbol for unit in gap})
    runs = occurrences(rows, symbol)
    own = sum(len(node.text) for run in runs for node in run)
    strange = 0
    for unit in (unit for gap in gaps for unit in gap):
        length = sum(len(node.text) for node in nodes_of([unit]))
        if presence[unit.symbol] >= max(2, MEMBER_SHARE * len(gaps)):
            own += length
        else:
            strange += length
    spans = [
        [*run, *(node for gap in gaps_between([row], symbol) for node in nodes_of(gap))]
        for row in rows
        if len(run := [u.node for u in row if u.symbol == symbol]) > 1
    ]
    titled = [sum(map(_holds_title, nodes)) == 1 and len(nodes) < 4 * LONG_RUN for nodes in spans]
    return (strange > own and len(gaps) > 1) or fmean(titled or [0]) > 0.5


def _holds_title(node: Node) -> bool:
    return node.tag != LINE and node.element is not None and node.element.select_one("h1") is not None


def brackets(rows: Sequence[Row], symbol: Hashable) -> bool:
    """Whether two peers stand around the real content, as the pagers above and below a list do."""
    runs = occurrences(rows, symbol)
    if max(map(len, runs)) > 2:
        return False
    between = sum(len(node.text) for gap in gaps_between(rows, symbol) for node in nodes_of(gap))
    after = sum(
        len(node.text)
        for row in rows
        if len(chunks := chunks_between(row, symbol)) > 2
        for node in nodes_of(chunks[-1])
    )
    return between > 3 * (after + sum(len(node.text) for run in runs for node in run))


def _has_companions(rows: Sequence[Row], symbol: Hashable) -> bool:
    gaps = gaps_between(rows, symbol)
    return fmean(any(is_substantial(unit) for unit in gap) for gap in gaps or [[]]) > MOST
