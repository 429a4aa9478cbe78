"""Chooses a field's spare places on one-record pages: those to read where a page lacks the first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from untemplate.model.induction import Draft
from untemplate.model.records import Value, texts
from untemplate.model.wrapper import SPARE, Layout
from untemplate.stages.induce.examples.places import NAMED, Place, holds
from untemplate.templates.kinds import kind_of

MAX_SPARES = 4
MAX_LANDMARKS = 2
MAX_TREES = 2  # each stores the way down from the page's top, with all that stands beside it
MISLEADING = ("other_label", "other_heading", "qualified", "constant")


def spares_for(first: Place, others: Sequence[Place]) -> list[Place]:
    """Those with an example that the first place lacks come before the rest, and then those that stand anywhere."""
    fitting = [each for each in others if _is_same_fact(each, first)]
    landmarks = [id(each) for each in fitting if each.draft.template.kind == "selector"][:MAX_LANDMARKS]
    chosen: list[Place] = []
    for place in sorted(fitting, key=lambda each: (not _adds_example(each, first), id(each) not in landmarks)):
        own = place.draft
        is_new = not any(_is_same_place(own, each.draft) for each in (first, *chosen))
        trees = [each.draft for each in chosen if each.draft.template.kind == own.template.kind == "dom"]
        is_worth_its_size = len(trees) < MAX_TREES and not any(holds(own, it) or holds(it, own) for it in trees)
        if is_new and is_worth_its_size and len(chosen) < MAX_SPARES:
            chosen.append(place)
    return chosen


def layout_of(draft: Draft) -> Layout:
    place = kind_of(draft.template).describe(draft.template, draft.source.field)
    source = replace(draft.source, template=0, evidence=f'its label "{draft.heading}"' if draft.heading else place)
    return Layout("examples", (draft.template.keeping({source.field}),), {SPARE: source})


def _adds_example(place: Place, first: Place) -> bool:
    return any(own == 1 > theirs for own, theirs in zip(place.answer.found, first.answer.found, strict=True))


def _is_same_fact(place: Place, first: Place) -> bool:
    """It never says otherwise than the first, and two values or its name show that this is no chance."""
    draft, features = place.draft, place.features
    if draft.template.kind not in ("dom", "json", "selector") or any(
        features.get(name, 0.0) >= NAMED for name in MISLEADING
    ):
        return False
    if place.answer.source.item is not None:  # where a page lacks the value, the next item has its number
        return False
    pairs = list(_filled(draft.values, first.draft.values))
    if max(place.answer.found) < 1 or any(theirs and own != theirs for own, theirs in pairs):
        return False
    # A page that lacks the first place and has no example may well lack the field.
    examples = {_spelled(list(each)) for each in place.answer.field.examples}
    if any(own not in examples for own, theirs in pairs if not theirs):
        return False
    return len({own for own, _ in pairs}) > 1 or place.is_named


def _filled(own: Sequence[Value], theirs: Sequence[Value]) -> Iterator[tuple[str, str]]:
    return ((_spelled(one), _spelled(other)) for one, other in zip(own, theirs, strict=True) if one)


def _spelled(value: Value) -> str:
    """With its punctuation, since the column's type reads "1.299,00" and may misread "1299.00"."""
    return "\n".join("".join(text.casefold().split()) for text in texts(value))


def _is_same_place(one: Draft, other: Draft) -> bool:
    return one.template is other.template and one.source.field == other.source.field
