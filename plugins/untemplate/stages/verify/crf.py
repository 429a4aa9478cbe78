"""GenDE's schema verifier (4.2.3.2): a page fails when its values lie too far from those that the CRF was trained on.

The paper rejects at the first distant value and at the first unseen transition. Here that is `strict`. Otherwise a
field is judged by its median on the page, and unseen transitions add to its distance.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from pydantic import PositiveFloat

from untemplate.hookspecs import PluginOptions, hookimpl
from untemplate.learning.crf import trainer
from untemplate.learning.crf.features import Features, emission_features
from untemplate.learning.crf.labels import SURE, Labelled, label_page, records_by
from untemplate.learning.crf.model import END, START, Index, load
from untemplate.learning.crf.sequences import Label
from untemplate.model.page import Page
from untemplate.model.template import DomTemplate
from untemplate.model.verdict import Reading, Verdict
from untemplate.model.wrapper import Template

accepts = ("dom",)
ROLE = "verify"
UNSEEN_TRANSITION = 1.5  # a sixth of the usual limit: it tips a doubtful value, and rejects no good one


class Options(PluginOptions):
    features: Features = "both"
    """What the model goes by: each value's `emission` features, the `transition` from the label before, or `both`."""
    max_distance: PositiveFloat = 9.0
    """How far a field's values may lie from the training values' mean, in standard deviations."""
    strict: bool = False
    """Reject a page for one distant value, or for one order of fields that training never showed."""


@hookimpl
def fit(options: Options, template: Template, pages: Sequence[Page]) -> dict[str, bytes] | None:
    return trainer.train(ROLE, template, pages, options.features) if isinstance(template, DomTemplate) else None


@hookimpl
def verify(options: Options, reading: Reading) -> Verdict | None:
    template = reading.layout.templates[0]
    if not isinstance(template, DomTemplate) or not (model := load(ROLE, template, reading.artefacts)):
        return None
    labelled = list(label_page(model, template, reading.page, SURE))
    records = {node for record in reading.records[0] for node in record.nodes}
    ours = [each for each in labelled if each.set_id != template.records or not records.isdisjoint(each.item.nodes)]
    reason = _objection(options, model.index, ours, reading)
    moved = [pair for each in ours for pair in each.moved if _column(pair[0], reading)]
    if not reason and moved:
        own = records_by(labelled, template, reading.page)
        if [record.values for record in own] != [record.values for record in reading.records[0]]:
            old, new = (_column(label, reading) or "another field" for label in moved[0])
            reason = f"a value in the place of {old} looks like one of {new}"
    return Verdict("mismatch", reason) if reason else None


def _objection(options: Options, index: Index, labelled: Sequence[Labelled], reading: Reading) -> str | None:
    distances: dict[Label, list[tuple[float, str]]] = defaultdict(list)
    for each in labelled:
        sequence = [(label, nodes) for (_, nodes), label in zip(each.sequence, each.labels, strict=True)]
        known = index.transitions.get(each.set_id, ())
        unseen = [pair for pair in trainer.steps(sequence) if pair not in known and index.features != "emission"]
        if unseen and options.strict:
            names = {label.name: _column(label, reading) or "another field" for label in each.labels}
            before, after = ((names | {START: "the start", END: "the end"})[name] for name in unseen[0])
            return f"{after} follows {before}, as it never did on the training pages"
        for label, nodes in sequence:
            if nodes and label.name in index.moments and index.features != "transition":
                distance = index.moments[label.name].distance(emission_features(nodes, index.template_texts))
                distance += UNSEEN_TRANSITION * any(after == label.name for _, after in unseen)
                distances[label].append((distance, nodes[0].text))
    for label, found in distances.items():
        distance = (max if options.strict else median)([distance for distance, _ in found])
        if distance > options.max_distance and (name := _column(label, reading)):
            return (
                f"{name} holds {max(found)[1][:40]!r}, unlike its training values: "
                f"the distance is {distance:.1f}, and `max_distance` is {options.max_distance:g}"
            )
    return None


def _column(label: Label, reading: Reading) -> str | None:
    """The first column that the leaf fills, or else the nearest element around it."""
    sources = reading.layout.sources
    names = {
        sources[column.id].field: column.name
        for column in reversed(reading.table.columns)
        if column.id in sources and sources[column.id].template == 0
    }
    return next((f"`{names[own.id]}`" for part in label.chain[::-1] for own in part.fields if own.id in names), None)
