"""Fits a `learning.fitted.Model` with scikit-learn, and writes its file."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.optimize import minimize
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from untemplate.learning.fitted import Features, Model, Tree

DIGITS = 4


class Example(NamedTuple):
    features: Features
    label: bool
    weight: float = 1.0


class Contest(NamedTuple):
    """Options of which one is to be taken, or none. Any of those that are labelled true will do."""

    options: Sequence[Features]
    labels: Sequence[bool]
    weight: float = 1.0


def _table(examples: Sequence[Example]) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    names = sorted({name for each in examples for name in each.features})
    places, rows = {name: at for at, name in enumerate(names)}, np.zeros((len(examples), len(names)))
    for row, each in zip(rows, examples, strict=True):
        row[[places[name] for name in each.features]] = list(each.features.values())
    labels, weights = np.array([each.label for each in examples]), np.array([each.weight for each in examples])
    return names, rows, labels, weights


def linear(examples: Sequence[Example], freedom: float = 1.0, intercept: bool = True) -> Model:
    """Logistic regression. Less `freedom` pulls the weights closer to 0, so keep the features near the range 0 to 1."""
    names, rows, labels, weights = _table(examples)
    found = LogisticRegression(C=freedom, max_iter=2000, fit_intercept=intercept).fit(
        rows, labels, sample_weight=weights
    )
    coefficients = {name: round(float(weight), DIGITS) for name, weight in zip(names, found.coef_[0], strict=True)}
    return Model(round(float(found.intercept_[0]), DIGITS), {name: w for name, w in coefficients.items() if w})


def softmax(contests: Sequence[Contest], signs: dict[str, int], settings: Collection[str], pull: float) -> Model:
    """A weighted sum whose softmax over a contest's options and "none", which scores 0, gives their probabilities.

    Under each of the `settings`, which are features too, every feature has a further weight, named "SETTING:FEATURE".
    `pull` draws the weights to 0, and the further ones harder, so that a rare setting mostly has the common weights.
    scikit-learn has no such loss.
    """
    examples = [Example(*pair) for each in contests for pair in zip(each.options, each.labels, strict=True)]
    names, rows, labels, _ = _table(examples)
    settings = sorted(set(settings).intersection(names))
    under = np.c_[np.ones(len(rows)), rows[:, [names.index(name) for name in settings]] / 2].astype(np.float32)
    means = rows.mean(axis=0)  # centred features converge in a fraction of the steps
    rows = np.c_[rows - means, np.full(len(rows), 2)].astype(np.float32)
    owners = np.repeat(np.arange(len(contests)), [len(each.options) for each in contests])
    weights, has_none = np.array([each.weight for each in contests]), np.bincount(owners, labels) == 0
    shape, start = (len(names) + 1, len(settings) + 1), -5.0

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        scores = start + np.einsum("ij,ij->i", rows @ flat.reshape(shape).astype(np.float32), under)
        odds = np.exp(np.clip(scores, -40, 40), dtype=float)
        every, right = 1 + np.bincount(owners, odds), np.bincount(owners, odds * labels) + has_none
        slopes = (weights[owners] * odds * (1 / every[owners] - labels / right[owners])).astype(np.float32)
        value = weights @ np.log(every / right) + pull / 2 * flat @ flat
        return value, (rows.T @ (under * slopes[:, None])).ravel() + pull * flat

    limits = {1: (0, None), -1: (None, 0), 0: (None, None)}
    bounds = [limits[signs.get(name, 0)] for name in (*names, "") for _ in range(shape[1])]
    found = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 100})
    table = found.x.reshape(shape) * [1, *[0.5] * len(settings)]
    biases = 2 * table[-1] - means @ table[:-1]
    table[[names.index(name) for name in settings], 0] += biases[1:]
    keyed = {
        f"{setting}:{name}".lstrip(":"): round(float(table[row, column]), 2)
        for column, setting in enumerate(("", *settings))
        for row, name in enumerate(names)
    }
    return Model(round(float(start + biases[0]), 2), {key: weight for key, weight in keyed.items() if weight})


def boosted(examples: Sequence[Example], signs: dict[str, int] | None = None, **settings: float) -> Model:
    """Gradient-boosted trees. A feature's sign, 1 or -1, says that more of it may only raise, or lower, the odds."""
    names, rows, labels, weights = _table(examples)
    defaults = {"max_iter": 100, "learning_rate": 0.1, "max_leaf_nodes": 8, "l2_regularization": 1.0}
    constraints = [(signs or {}).get(name, 0) for name in names]
    found = HistGradientBoostingClassifier(
        **defaults | settings, monotonic_cst=constraints, early_stopping=False, random_state=0
    ).fit(rows, labels, sample_weight=weights)
    # scikit-learn has no public view of these trees, so the result is checked against its own.
    trees = tuple(_tree(predictor.nodes, 0, names) for (predictor,) in found._predictors)
    fitted = Model(round(float(found._baseline_prediction.item()), DIGITS), trees=trees)
    ours = [fitted.log_odds(each.features) for each in examples[:200]]
    assert np.median(np.abs(found.decision_function(rows[:200]) - ours)) < 0.01
    return fitted


def _tree(nodes: np.ndarray, at: int, names: Sequence[str]) -> Tree:
    node = nodes[at]
    if node["is_leaf"]:
        return Tree(round(float(node["value"]), DIGITS))
    low, high = _tree(nodes, node["left"], names), _tree(nodes, node["right"], names)
    mean = np.average([low.value, high.value], weights=nodes["count"][[node["left"], node["right"]]])
    # Rounded up, since a threshold may be a value that occurs, which belongs below it.
    threshold = round(float(node["num_threshold"]) + 10 ** -(DIGITS + 1), DIGITS + 1)
    return Tree(round(float(mean), DIGITS), names[node["feature_idx"]], threshold, low, high)


def write(fitted: Model, path: Path) -> None:
    """A line for each weight and each tree."""
    weights = ",\n".join(f'  "{name}": {weight}' for name, weight in fitted.weights.items())
    trees = ",\n".join(f"  {msgspec.json.encode(tree).decode()}" for tree in fitted.trees)
    parts = [f'"bias": {fitted.bias}']
    parts += [f'"weights": {{\n{weights}\n}}'] if weights else []
    parts += [f'"trees": [\n{trees}\n]'] if trees else []
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("{" + ",\n".join(parts) + "}\n", "utf-8")
