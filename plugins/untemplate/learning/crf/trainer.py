"""Trains one small model for each set, on what the wrapper itself extracts from the sample."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from untemplate.learning.crf.features import Features, Moments, attributes, emission_features, text_before
from untemplate.learning.crf.model import END, START, Index, checksum, digest, index_name, model_name
from untemplate.learning.crf.sequences import Label, Observation, items_in, labels_of, observations
from untemplate.model.page import Page
from untemplate.model.template import DomTemplate
from untemplate.templates.dom.matcher import match

MAX_OBSERVATIONS = 3000  # for one model; training takes about a second for so many with 50 labels
ITERATIONS = 50  # of L-BFGS; it bounds the time that training takes
L2 = 0.1
MIN_COMPLETE = 10  # items that show all of some twins, to learn them apart from
CLOSE_CALL = 0.5  # a smaller lead of one place's cues over another's doesn't settle a node

Sequences = dict[str, list[list[Observation]]]  # by set


def train(role: str, template: DomTemplate, pages: Sequence[Page], features: Features) -> dict[str, bytes]:
    sequences = _sequences(template, pages)
    texts = _template_texts(sequences)
    vectors: dict[str, list[dict[str, float]]] = defaultdict(list)
    for label, nodes in (each for found in sequences.values() for sequence in _some(found) for each in sequence):
        if nodes:
            vectors[label.name].append(emission_features(nodes, texts))
    seen = {set_id: {pair for sequence in found for pair in steps(sequence)} for set_id, found in sequences.items()}
    moments = {name: Moments.of(found) for name, found in vectors.items()}
    transitions = {set_id: tuple(sorted(pairs)) for set_id, pairs in seen.items()}
    return _files(role, Index(digest(template), features, {}, texts, moments, transitions), sequences)


def train_ambiguous(role: str, template: DomTemplate, pages: Sequence[Page]) -> dict[str, bytes]:
    """Only for twins of which some item lacks one, where the tree match's cues can't say which.

    They are learned from the items that have them all, in which their order leaves no doubt. Those items show
    no transition past a missing twin, so only emission features are used.
    """
    groups = [
        (set_id, label.twins)
        for set_id, labels in labels_of(template).items()
        for label in labels
        if len(label.twins) > 1 and label is label.twins[0]
    ]
    whole = _sequences(template, pages) if groups else {}
    sequences: Sequences = defaultdict(list)
    ambiguous = []
    for set_id, twins in groups:
        own = [[each for each in sequence if each[0].twins is twins] for sequence in whole.get(set_id, ())]
        complete = [sequence for sequence in own if len(sequence) == len(twins)]
        if len(complete) >= MIN_COMPLETE and any(_is_close_call(sequence, twins) for sequence in own):
            sequences[set_id] += complete
            ambiguous.append(twins[0].name)
    if not ambiguous:
        return {}
    index = Index(digest(template), "emission", {}, _template_texts(sequences), ambiguous=tuple(ambiguous))
    return _files(role, index, sequences)


def steps(sequence: Sequence[Observation]) -> list[tuple[str, str]]:
    return list(pairwise([START, *(label.name for label, _ in sequence), END]))


def _sequences(template: DomTemplate, pages: Sequence[Page]) -> Sequences:
    labels = labels_of(template)
    found: Sequences = defaultdict(list)
    for page in pages:
        for set_id, item in items_in(match(template, page).top):
            if sequence := observations(item, labels.get(set_id, [])):
                found[set_id].append(sequence)
    return found


def _is_close_call(sequence: Sequence[Observation], twins: Sequence[Label]) -> bool:
    given = [label for label, _ in sequence]
    return any(
        label.likeness.score(nodes[0]) - other.likeness.score(nodes[0]) < CLOSE_CALL
        for other in twins
        if other not in given
        for label, nodes in sequence
    )


def _template_texts(sequences: Sequences) -> tuple[str, ...]:
    """The texts that stand before most instances of some basic type."""
    before: dict[str, Counter[str]] = defaultdict(Counter)
    for label, nodes in (each for found in sequences.values() for sequence in _some(found) for each in sequence):
        if nodes:
            before[label.name][text_before(nodes[0])] += 1
    usual = {text for seen in before.values() for text, count in seen.items() if count > max(1, 0.8 * seen.total())}
    return tuple(sorted(usual - {""}))


def _some(sequences: list[list[Observation]]) -> list[list[Observation]]:
    return sequences[:: 1 + sum(map(len, sequences)) // MAX_OBSERVATIONS]


def _files(role: str, index: Index, sequences: Sequences) -> dict[str, bytes]:
    """A set with one label has nothing to decide, and gets no model."""
    models = {
        set_id: _fitted(_some(found), index)
        for set_id, found in sequences.items()
        if len({label for sequence in found for label, _ in sequence}) > 1
    }
    index = msgspec.structs.replace(index, checksums={set_id: checksum(data) for set_id, data in models.items()})
    files = {model_name(role, set_id): data for set_id, data in models.items()}
    return files | {index_name(role): msgspec.json.encode(index, order="sorted")}


def _fitted(sequences: list[list[Observation]], index: Index) -> bytes:
    seen = [attributes(sequence, index.template_texts, index.features) for sequence in sequences]
    labels = [[label.name for label, _ in sequence] for sequence in sequences]
    if index.features == "emission":  # sequences of one have no transitions
        seen, labels = [[own] for each in seen for own in each], [[name] for each in labels for name in each]
    with TemporaryDirectory() as folder:
        path = Path(folder) / "model.crfsuite"
        # Of CRFsuite's algorithms, only L-BFGS gives the same bytes each time.
        (_train_plainly if index.ambiguous else _train)(seen, labels, str(path))
        return path.read_bytes()


def _train(seen: Sequence[Sequence[Sequence[str]]], labels: Sequence[Sequence[str]], path: str) -> None:
    from sklearn_crfsuite import CRF

    CRF(algorithm="lbfgs", c1=0.0, c2=L2, max_iterations=ITERATIONS, model_filename=path).fit(seen, labels)


def _train_plainly(seen: Sequence[Sequence[Sequence[str]]], labels: Sequence[Sequence[str]], path: str) -> None:
    """The same, for the default pipeline, where importing scikit-learn would take longer than all the training."""
    from pycrfsuite import Trainer

    trainer = Trainer("lbfgs", {"c1": 0.0, "c2": L2, "max_iterations": ITERATIONS}, verbose=False)
    for attributes_seen, names in zip(seen, labels, strict=True):
        trainer.append(attributes_seen, names)
    trainer.train(path)
