"""Joins the fields that are one column in different variants of a record, such as a linked and an unlinked title."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import nsmallest
from itertools import combinations
from statistics import fmean
from typing import TypeVar

from msgspec.structs import replace

from untemplate.learning.field_positions import FieldPlace
from untemplate.model.records import Record
from untemplate.model.template import Element, Part
from untemplate.model.tree import TEXT, Node
from untemplate.templates.dom.cues import NO_MARKUP, jaccard, markup, text_format
from untemplate.templates.dom.labels import label_key

AnyPart = TypeVar("AnyPart", bound=Part)

MIN_UNION = 0.85  # of the records have one or the other
SAME_COLUMN = 0.62
SAME_FORMAT = 0.4
MAX_COMPARED = 6
MAX_FIELDS = 60


def same_columns(records: Sequence[Record], places: Mapping[str, FieldPlace], sets: tuple[str, ...]) -> dict[str, str]:
    """For a field, the fuller one that it continues. They never share a record, and their nodes are alike."""
    filled: dict[str, set[int]] = {name: set() for name, place in places.items() if place.sets[: len(sets)] == sets}
    several: set[str] = set()
    for number, record in enumerate(records):
        for name in record.values.keys() & filled.keys():
            filled[name].add(number)
            if len(record.origins[name]) > 1:
                several.add(name)
    ranked = sorted((name for name in filled if filled[name]), key=lambda name: -len(filled[name]))
    partial = [name for name in ranked if len(filled[name]) < len(records)]
    if not partial:
        return {}
    nodes = {name: [records[at].origins[name][0] for at in nsmallest(MAX_COMPARED, filled[name])] for name in ranked}
    holders = {outer for name in ranked for outer in places[name].within}
    namesakes: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in ranked:
        for key in _names(places[name], nodes[name][0], sets, name not in holders):
            namesakes[*key, places[name].attribute or ""].append(name)
    joined: dict[str, str] = {}
    for (kind, *_), group in namesakes.items():
        first, *others = dict.fromkeys(joined.get(name, name) for name in group)
        own = [filled[name] for name in (first, *others)]
        if others and several.isdisjoint(group) and sum(map(len, own)) == len(set().union(*own)):
            for name in (name for name in others if _are_alike(nodes[first], nodes[name], kind == "label")):
                joined = {old: first if new == name else new for old, new in joined.items()} | {name: first}
                filled[first] |= filled[name]
    if not sets:
        return joined  # a page has too many fields for mere likeness to mean anything
    unlabelled = [name for name in partial if places[name].sets == sets and not places[name].labelled]
    pairs = [
        (_likeness(nodes[one], nodes[other]), one, other)
        for one, other in combinations(unlabelled[:MAX_FIELDS], 2)
        if filled[one].isdisjoint(filled[other])
        and len(filled[one] | filled[other]) >= MIN_UNION * len(records)
        and places[one].attribute == places[other].attribute
    ]
    for likeness, one, other in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= SAME_COLUMN and {one, other}.isdisjoint({*joined, *joined.values()}):
            joined[other] = one
    return joined


def _names(place: FieldPlace, node: Node, sets: tuple[str, ...], is_leaf: bool) -> Iterator[tuple[str, ...]]:
    """What a field is known by, wherever a variant of the record puts it."""
    kind, _, label = "".join(place.identity[:1]).partition(":")
    is_labelled = kind in ("start", "before", "column") and place.labelled
    if place.identity and (sets or place.sets == sets or place.labelled):
        yield ("place", *place.identity)
    if is_labelled and is_leaf and kind != "column" and label_key(node.text) != label:
        yield ("label", label)
    if node.element is not None and node.attr("id") and node.attr("itemprop"):
        yield ("property", node.attr("id") or "", node.attr("itemprop") or "")


def _are_alike(ones: Sequence[Node], others: Sequence[Node], share_label: bool) -> bool:
    """Under one label, a table's cell and a list's item are the same field."""
    return _format_likeness(ones, others) >= SAME_FORMAT if share_label else _likeness(ones, others) >= SAME_COLUMN


def _format_likeness(ones: Sequence[Node], others: Sequence[Node]) -> float:
    return fmean(max(jaccard(text_format(one), text_format(other)) for one in ones) for other in others)


def _likeness(ones: Sequence[Node], others: Sequence[Node]) -> float:
    (tag, marks), (other_tag, other_marks) = _setting(ones[0]), _setting(others[0])
    named_alike = 0.6 if marks == other_marks == NO_MARKUP else min(1.0, 2 * jaccard(marks, other_marks))
    return 0.45 * _format_likeness(ones, others) + 0.2 * (tag == other_tag) + 0.35 * named_alike


def _setting(node: Node) -> tuple[str, frozenset[str]]:
    while node.tag in (TEXT, "#line") and node.parent is not None:
        node = node.parent
    return node.tag, markup(node)


def with_fields_joined(part: AnyPart, joined: Mapping[str, str]) -> AnyPart:
    if not isinstance(part, Element):
        return replace(part, parts=tuple(with_fields_joined(each, joined) for each in part.parts))
    fields = tuple(replace(field, id=joined.get(field.id, field.id)) for field in part.fields)
    return replace(part, fields=fields, children=tuple(with_fields_joined(each, joined) for each in part.children))
