"""Labels a page's observations with a trained model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from untemplate.learning.crf.features import attributes
from untemplate.learning.crf.model import Model, Weights
from untemplate.learning.crf.sequences import Label, Observation, items_in, labels_of, observations, relabelled
from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.model.template import DomTemplate
from untemplate.templates.dom.matcher import Item, match
from untemplate.templates.dom.records import records_in

SURE = 3.0  # log odds, about 20 to 1: what it takes to overrule the tree match where that was not asked for


class Labelled(NamedTuple):
    set_id: str
    item: Item
    sequence: list[Observation]
    labels: list[Label]

    @property
    def moved(self) -> list[tuple[Label, Label]]:
        """From the tree match's label to the model's."""
        return [(old, new) for (old, _), new in zip(self.sequence, self.labels, strict=True) if old is not new]


def label_page(model: Model, template: DomTemplate, page: Page, margin: float = 0.0) -> Iterator[Labelled]:
    """The tree match's labels stay unless the model's are likelier by more than `margin`."""
    labels = labels_of(template)
    for set_id, item in items_in(match(template, page).top):
        weights = model.weights.get(set_id)
        if model.index.ambiguous and weights is None:
            continue
        sequence = observations(item, labels.get(set_id, []))
        if weights is None:
            found = [label for label, _ in sequence]
        elif model.index.ambiguous:
            found = _settled(model, weights, sequence, margin)
        else:
            found = _decoded(model, weights, sequence, [label.candidates for label, _ in sequence], margin)
        if sequence:
            yield Labelled(set_id, item, sequence, found)


def records_by(labelled: Sequence[Labelled], template: DomTemplate, page: Page) -> list[Record]:
    moves = {
        each.item: [pair for pair in zip(each.sequence, each.labels, strict=True) if pair[0][1]]
        for each in labelled
        if each.moved
    }
    top = match(template, page).top
    return records_in(template, relabelled(top, moves) if moves else top, page)


def _settled(model: Model, weights: Weights, sequence: list[Observation], margin: float) -> list[Label]:
    """Only twins of which one is missing are in doubt, and they keep their order."""
    settled: dict[Label, Label] = {}
    for first in dict.fromkeys(label.twins[0] for label, _ in sequence if label.twins[0].name in model.index.ambiguous):
        own = [each for each in sequence if each[0].twins is first.twins]
        if len(own) < len(first.twins):
            found = _decoded(model, weights, own, [first.twins] * len(own), margin)
            if found == sorted(found, key=first.twins.index):
                settled |= {old: new for (old, _), new in zip(own, found, strict=True)}
    return [settled.get(label, label) for label, _ in sequence]


def _decoded(
    model: Model, weights: Weights, sequence: list[Observation], candidates: list[list[Label]], margin: float
) -> list[Label]:
    given = [label for label, _ in sequence]
    # The model knows nothing of a label that training never showed, so that neither gains nor loses a node.
    allowed = [
        [each.name for each in own if each.name in weights.labels] if label.name in weights.labels else [label.name]
        for label, own in zip(given, candidates, strict=True)
    ]
    if all(len(names) == 1 for names in allowed):
        return given
    seen = attributes(sequence, model.index.template_texts, model.index.features)
    names = weights.decode(seen, allowed)
    if weights.score(seen, names) <= weights.score(seen, [label.name for label in given]) + margin:
        return given
    by_name = {label.name: label for own in candidates for label in own}
    return [by_name[name] for name in names]
