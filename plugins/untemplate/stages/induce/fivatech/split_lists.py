"""Finds the sets in different places of a page that hold the same kind of record, as two tables of one list do."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from msgspec.structs import replace

from untemplate.learning.sample import Sample
from untemplate.model.template import Element, Part
from untemplate.model.tree import LINE, Node
from untemplate.stages.induce.fivatech.peers import Peers
from untemplate.templates.dom.cues import jaccard, text_format
from untemplate.templates.dom.labels import column_label, first_texts

SAME_KIND = 0.62  # far apart, records must be more alike than peers side by side
LONE_RECORD = 0.7  # and a node that doesn't repeat more still
LINES = 0.85  # any two lines of text are rather alike
MAX_COMPARED = 4
MAX_KINDS = 8
LEAST_SHARE = 0.01  # of the sample's data, in the weightiest set of a kind


@dataclass(eq=False)
class Site:
    """A set of the pattern tree, or an element that may be a set's only item, with the sample's nodes."""

    part: Part
    items: list[list[Node]]

    @property
    def some(self) -> list[list[Node]]:
        return self.items[:: 1 + len(self.items) // MAX_COMPARED]


def kinds(sites: Sequence[Site], peers: Peers, sample: Sample) -> list[list[Site]]:
    """Groups of two or more sites, each led by its weightiest set."""
    volumes = {site: sum(sample.volume(node) for item in site.items for node in item) for site in sites}
    left = sorted((site for site in sites if volumes[site] and _is_rich(site, sample)), key=lambda site: -volumes[site])
    groups = []
    for leader in [site for site in left if not isinstance(site.part, Element)][:MAX_KINDS]:
        if leader not in left or volumes[leader] < LEAST_SHARE * sample.total:
            continue
        group = [leader]
        for site in left:
            is_lone = isinstance(site.part, Element)
            least = LINES if site.items[0][0].tag in (LINE, "p") else LONE_RECORD if is_lone else SAME_KIND
            if is_lone and least == LINES:
                continue
            if site is not leader and _likeness(leader, site, peers) >= least and all(_apart(site, m) for m in group):
                group.append(site)
        if len(group) > 1:
            groups.append(group)
            left = [site for site in left if all(_apart(site, member) for member in group)]
    return groups


def _is_rich(site: Site, sample: Sample) -> bool:
    texts = median(sum(len(first_texts(node, 3)) for node in item) for item in site.some)
    return texts >= 2 and not any(sample.in_frame(item[0]) for item in site.some)


def _likeness(leader: Site, site: Site, peers: Peers) -> float:
    ours = [[node for node in item if node.text] for item in leader.some]
    theirs = [[node for node in item if node.text] for item in site.some]
    scores = [max(_item_likeness(one, other, peers) for one in ours) for other in theirs]
    return fmean(scores)


def _item_likeness(one: Sequence[Node], other: Sequence[Node], peers: Peers) -> float:
    if len(one) == len(other) == 1 and one[0].tag == "tr" and _headings(one[0]) and _same_columns(one[0], other[0]):
        return float(other[0].tag == "tr")
    scores = [
        0.8 * peers.tree_matching(peers.shape(a), peers.shape(b)) + 0.2 * jaccard(text_format(a), text_format(b))
        for a, b in zip(one, other, strict=False)
        if a.tag == b.tag and _same_columns(a, b)
    ]
    return sum(scores) / max(len(one), len(other), 1)


def _same_columns(one: Node, other: Node) -> bool:
    if one.tag != "tr":
        return True
    ours, theirs = _headings(one), _headings(other)
    return jaccard(ours, theirs) > 0.6 if ours and theirs else len(one.children) == len(other.children)


def _headings(row: Node) -> set[str]:
    return {label.key for cell in row.children if (label := column_label(cell))}


def _apart(one: Site, other: Site) -> bool:
    """Whether neither stands inside the other."""
    for inner, outer in ((one, other), (other, one)):
        covered = {node for item in outer.items for node in item}
        if any(not covered.isdisjoint((item[0], *item[0].ancestors())) for item in inner.some):
            return False
    return True


def substituted(parts: tuple[Part, ...], new: Mapping[int, Part]) -> tuple[Part, ...]:
    """`new` is by the id() of the part to replace."""
    return tuple(
        new[id(part)]
        if id(part) in new
        else replace(part, children=substituted(part.children, new))
        if isinstance(part, Element)
        else replace(part, parts=substituted(part.parts, new))
        for part in parts
    )
