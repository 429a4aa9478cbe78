"""Fitted models: log odds from named features, as a weighted sum, a sum of small trees, or both.

Each is a JSON file in `weights/`, written by tests/benchmarks/accuracy/fit.py. Scoring needs no library.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from math import exp
from pathlib import Path
from typing import TypeAlias

import msgspec

FOLDER = Path(__file__).with_name("weights")

Features: TypeAlias = Mapping[str, float]  # an absent feature is 0


class Tree(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True):
    """A leaf has only its value. A branch's value is the mean of its leaves, which `reasons` needs."""

    value: float
    feature: str = ""
    threshold: float = 0.0
    low: Tree | None = None  # where the feature is at most the threshold
    high: Tree | None = None


class Model(msgspec.Struct, frozen=True, omit_defaults=True):
    bias: float = 0.0
    weights: dict[str, float] = {}
    trees: tuple[Tree, ...] = ()

    def log_odds(self, features: Features) -> float:
        total = self.bias + sum(self.weights.get(name, 0.0) * value for name, value in features.items())
        for tree in self.trees:
            while tree.low and tree.high:
                tree = tree.high if features.get(tree.feature, 0.0) > tree.threshold else tree.low
            total += tree.value
        return total

    def probability(self, features: Features) -> float:
        return 1 / (1 + exp(min(50.0, -self.log_odds(features))))

    def reasons(self, features: Features) -> dict[str, float]:
        """What each feature adds to the log odds, the largest first."""
        shares: dict[str, float] = defaultdict(float)
        for name in features.keys() & self.weights.keys():
            shares[name] += self.weights[name] * features[name]
        for tree in self.trees:
            while tree.low and tree.high:
                below = tree.high if features.get(tree.feature, 0.0) > tree.threshold else tree.low
                shares[tree.feature] += below.value - tree.value
                tree = below
        return dict(sorted(shares.items(), key=lambda share: (-share[1], share[0])))


_on_trial: ContextVar[Mapping[str, Model] | None] = ContextVar("models", default=None)


def model(name: str) -> Model:
    return (_on_trial.get() or {}).get(name) or _shipped(name)


@contextmanager
def using(models: Mapping[str, Model]) -> Iterator[None]:
    """Puts these in the place of the shipped models of their names, to score a site by weights that never saw it."""
    token = _on_trial.set({**(_on_trial.get() or {}), **models})
    try:
        yield
    finally:
        _on_trial.reset(token)


@cache
def _shipped(name: str) -> Model:
    return msgspec.json.decode((FOLDER / f"{name}.json").read_bytes(), type=Model)
