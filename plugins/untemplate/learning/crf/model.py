"""The trained models of one template as they are stored, and decoding over each path's candidates."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from heapq import nlargest
from itertools import pairwise

import msgspec

from untemplate.learning.crf.features import Features, Moments
from untemplate.model.errors import RunError
from untemplate.model.memo import per_template
from untemplate.model.template import DomTemplate, Stored

BEAM = 16  # no label may come twice in an item, which Viterbi's recursion can't express
START, END = "^", "$"


class Index(Stored, frozen=True):
    """What is kept beside the `.crfsuite` files."""

    template: str  # a digest, since a layout's further templates are handed the same files
    features: Features
    checksums: dict[str, str]  # of each set's model
    template_texts: tuple[str, ...]
    moments: dict[str, Moments] = {}  # by label
    transitions: dict[str, tuple[tuple[str, str], ...]] = {}  # those seen in each set
    ambiguous: tuple[str, ...] = ()  # if the models are only for some twins, the first of each group


@dataclass(frozen=True)
class Weights:
    labels: frozenset[str]
    states: dict[tuple[str, str], float]
    transitions: dict[tuple[str, str], float]

    def score(self, attributes: Sequence[Sequence[str]], labels: Sequence[str]) -> float:
        emitted = sum(self._emission(own, label) for own, label in zip(attributes, labels, strict=True))
        return emitted + sum(self.transitions.get(pair, 0.0) for pair in pairwise(labels))

    def decode(self, attributes: Sequence[Sequence[str]], candidates: Sequence[Sequence[str]]) -> tuple[str, ...]:
        """The likeliest distinct labels. CRFsuite's own tagger can't limit the labels by position."""
        beam: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]
        for own, allowed in zip(attributes, candidates, strict=True):
            emissions = {label: self._emission(own, label) for label in allowed}
            longer = [
                (
                    score + emission + self.transitions.get((labels[-1] if labels else START, label), 0.0),
                    (*labels, label),
                )
                for score, labels in beam
                for label, emission in emissions.items()
                if label not in labels
            ]
            beam = nlargest(BEAM, longer, key=lambda entry: entry[0])
        return beam[0][1]

    def _emission(self, attributes: Sequence[str], label: str) -> float:
        return sum(self.states.get((name, label), 0.0) for name in attributes)


@dataclass(frozen=True)
class Model:
    index: Index
    weights: dict[str, Weights]  # by set


def index_name(role: str) -> str:
    return f"crf-{role}.json"


def model_name(role: str, set_id: str) -> str:
    return f"crf-{role}-{set_id}.crfsuite"


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@per_template
def digest(template: DomTemplate) -> str:
    return checksum(msgspec.json.encode(template.root, order="sorted"))[:16]


def load(role: str, template: DomTemplate, artefacts: Mapping[str, bytes]) -> Model | None:
    """None if nothing was trained for this template."""
    name = index_name(role)
    if name not in artefacts or (index := _index(name, artefacts[name])).template != digest(template):
        return None
    files = {set_id: model_name(role, set_id) for set_id in index.checksums}
    return Model(
        index, {key: _weights(file, artefacts.get(file, b""), index.checksums[key]) for key, file in files.items()}
    )


@lru_cache(maxsize=16)
def _index(name: str, data: bytes) -> Index:
    try:
        return msgspec.json.decode(data, type=Index)
    except msgspec.DecodeError as error:
        raise _damaged(name, data) from error


@lru_cache(maxsize=256)
def _weights(name: str, data: bytes, expected: str) -> Weights:
    if checksum(data) != expected:  # CRFsuite crashes the process on a cut file
        raise _damaged(name, data)
    import pycrfsuite

    tagger = pycrfsuite.Tagger()
    with tagger.open_inmemory(data):
        info = tagger.info()
    return Weights(frozenset(info.labels), info.state_features, info.transitions)


def _damaged(name: str, data: bytes) -> RunError:
    return RunError(
        f"the CRF model file {name} ({len(data)} bytes) is cut or damaged; "
        "restore the site's folder in wrapper_store/, or delete that folder to learn the site again"
    )
