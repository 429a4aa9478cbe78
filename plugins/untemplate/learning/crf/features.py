"""The emission features of GenDE 4.2.3.2, and a text's distance from a basic type's mean."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Sequence
from math import sqrt
from statistics import fmean, pvariance
from typing import Literal, TypeAlias

from untemplate.learning.crf.sequences import Observation
from untemplate.model.template import Stored
from untemplate.model.tree import Node, joined
from untemplate.templates.dom.cues import column, markup
from untemplate.templates.dom.labels import MAX_LABEL_LENGTH, label_key

Features: TypeAlias = Literal["both", "emission", "transition"]

MAX_TEXT = 200  # the start of a text shows its densities
BINS = 4  # a linear model can't prefer the middle of a range, so each density also comes as its nearest quarter
MARKED_LEVELS = 3  # a text, its line, and the element around that
# The paper adds 0.0001 to a variance, so that one comma more than on the few training pages rejects a page.
VARIANCE_FLOOR = 0.02


def text_features(text: str, preceded: bool = False) -> dict[str, float]:
    text = text[:MAX_TEXT]
    length, words = len(text) or 1, text.split() or [" "]
    classes = [unicodedata.category(character) for character in text]
    digits = classes.count("Nd")
    return {
        "letters": sum(name[0] == "L" for name in classes) / length,
        "digits": digits / length,
        "punctuation": sum(name[0] == "P" for name in classes) / length,
        "capitals": sum(word[0].isupper() for word in words) / len(words),
        "currency": float("Sc" in classes and digits > 0 and len(words) <= 4),
        "http": float(text.startswith("http")),
        "preceded": float(preceded),
    }


def emission_features(nodes: list[Node], template_texts: Collection[str]) -> dict[str, float]:
    node = nodes[0]
    preceded = text_before(node) in template_texts
    if node.tag == "img":
        flags = {name: float(node.attr(name) is not None) for name in ("class", "id", "alt", "ismap")}
        return flags | {"preceded": float(preceded)}
    return text_features(_text(nodes), preceded)


def text_before(node: Node) -> str:
    """The words of the text just before the node, if they are few."""
    near = next((each.previous for each in (node, *node.ancestors()) if each.previous), None)
    while near is not None and near.children:
        near = near.children[-1]
    return label_key(near.text) if near is not None and len(near.text) <= MAX_LABEL_LENGTH else ""


def attributes(sequence: Sequence[Observation], template_texts: Collection[str], features: Features) -> list[list[str]]:
    """What CRFsuite sees of each observation. Beyond the paper, that is its classes, its column and its length too."""
    found = []
    for at, (label, nodes) in enumerate(sequence):
        own = [f"path={label.candidates[0].name}"]
        if features != "emission":
            own += ["start"] * (at == 0) + ["end"] * (at == len(sequence) - 1)
        if features != "transition" and nodes:
            own += [f"{name}={round(BINS * value)}" for name, value in emission_features(nodes, template_texts).items()]
            own.append(f"length={len(_text(nodes)).bit_length()}")
            own += [f"after={before}"] if (before := text_before(nodes[0])) in template_texts else []
            for level, node in enumerate([nodes[0], *nodes[0].ancestors()][:MARKED_LEVELS]):
                own += [f"{level}{cue}" for cue in sorted(markup(node) | column(node))]
        found.append([re.sub(r"[^\w=.|]", "_", name) for name in own])
    return found


def _text(nodes: list[Node]) -> str:
    text = nodes[0].text if len(nodes) == 1 else " ".join(joined(nodes).split())
    return text or nodes[0].attr("content") or nodes[0].attr("href") or ""


class Moments(Stored, frozen=True):
    """The mean vector of a basic type's training instances, and its variances."""

    count: int
    means: dict[str, float]
    variances: dict[str, float]

    @classmethod
    def of(cls, vectors: Sequence[dict[str, float]]) -> Moments:
        columns = {name: [vector.get(name, 0.0) for vector in vectors] for name in vectors[0]}
        return cls(
            len(vectors),
            {name: round(fmean(values), 4) for name, values in columns.items()},
            {name: round(pvariance(values), 4) for name, values in columns.items()},
        )

    def distance(self, vector: dict[str, float]) -> float:
        """The normalised Euclidean distance. Few instances say little about the variance, so its floor is higher."""
        floor = VARIANCE_FLOOR * (1 + 1 / self.count)
        return sqrt(
            sum((vector.get(n, 0.0) - mean) ** 2 / (self.variances[n] + floor) for n, mean in self.means.items())
        )
