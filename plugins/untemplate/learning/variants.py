"""Joins the fields that are one column in different variants of a record, such as a linked and an unlinked title."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import TypeVar

from msgspec.structs import replace

from untemplate.learning.field_positions import FieldPlace
from untemplate.model.records import Record
from untemplate.model.template import Element, Part
from untemplate.model.tree import TEXT, Node
from untemplate.templates.dom.cues import NO_MARKUP, jaccard, markup, text_format

AnyPart = TypeVar("AnyPart", bound=Part)

MIN_UNION = 0.85  # of the records have one or the other
SAME_COLUMN = 0.62
MAX_COMPARED = 6
MAX_FIELDS = 60


def same_columns(records: Sequence[Record], places: Mapping[str, FieldPlace], sets: tuple[str, ...]) -> dict[str, str]:
    """For a field, the fuller one that it continues. They never share a record, and their nodes are alike."""
    filled: dict[str, set[int]] = {
        name: set() for name, place in places.items() if place.sets == sets or (place.labelled and not sets)
    }
    for number, record in enumerate(records):
        for name in record.values.keys() & filled.keys():
            filled[name].add(number)
    partial = sorted(
        (name for name in filled if 0 < len(filled[name]) < len(records)), key=lambda name: -len(filled[name])
    )
    nodes = {name: [records[at].origins[name][0] for at in sorted(filled[name])[:MAX_COMPARED]] for name in partial}
    joined: dict[str, str] = {}
    namesakes: dict[object, list[str]] = defaultdict(list)
    for name in sorted(filled, key=lambda name: -len(filled[name])):
        if places[name].identity and filled[name]:
            namesakes[places[name].identity, places[name].attribute].append(name)
    for first, *others in namesakes.values():
        once_each = sum(len(filled[name]) for name in (first, *others)) == len(
            filled[first].union(*(filled[name] for name in others))
        )
        if others and once_each and all(len(records[at].origins[n]) == 1 for n in (first, *others) for at in filled[n]):
            joined |= {name: first for name in others if _likeness(nodes[first], nodes[name]) >= SAME_COLUMN}
    if not sets:
        return joined  # a page has too many fields for mere likeness to mean anything
    pairs = [
        (_likeness(nodes[one], nodes[other]), one, other)
        for one, other in combinations(partial[:MAX_FIELDS], 2)
        if filled[one].isdisjoint(filled[other])
        and len(filled[one] | filled[other]) >= MIN_UNION * len(records)
        and places[one].attribute == places[other].attribute
        and not (places[one].labelled or places[other].labelled)
    ]
    for likeness, one, other in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= SAME_COLUMN and {one, other}.isdisjoint({*joined, *joined.values()}):
            joined[other] = one
    return joined


def _likeness(ones: Sequence[Node], others: Sequence[Node]) -> float:
    formats = fmean(max(jaccard(text_format(one), text_format(other)) for one in ones) for other in others)
    (tag, marks), (other_tag, other_marks) = _setting(ones[0]), _setting(others[0])
    named_alike = 0.6 if marks == other_marks == NO_MARKUP else min(1.0, 2 * jaccard(marks, other_marks))
    return 0.45 * formats + 0.2 * (tag == other_tag) + 0.35 * named_alike


def _setting(node: Node) -> tuple[str, frozenset[str]]:
    while node.tag in (TEXT, "#line") and node.parent is not None:
        node = node.parent
    return node.tag, markup(node)


def with_fields_joined(part: AnyPart, joined: Mapping[str, str]) -> AnyPart:
    if not isinstance(part, Element):
        return replace(part, parts=tuple(with_fields_joined(each, joined) for each in part.parts))
    fields = tuple(replace(field, id=joined.get(field.id, field.id)) for field in part.fields)
    return replace(part, fields=fields, children=tuple(with_fields_joined(each, joined) for each in part.children))
