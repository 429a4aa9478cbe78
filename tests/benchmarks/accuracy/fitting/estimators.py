"""Fits a `learning.fitted.Model` with scikit-learn, and writes its file."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from untemplate.learning.fitted import Features, Model, Tree

DIGITS = 4


class Example(NamedTuple):
    features: Features
    label: bool
    weight: float = 1.0


def _table(examples: Sequence[Example]) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    vectorizer = DictVectorizer(sparse=False)
    rows = vectorizer.fit_transform([{name: float(v) for name, v in each.features.items()} for each in examples])
    labels, weights = np.array([each.label for each in examples]), np.array([each.weight for each in examples])
    return vectorizer.feature_names_, rows, labels, weights


def linear(examples: Sequence[Example], freedom: float = 1.0, intercept: bool = True) -> Model:
    """Logistic regression. Less `freedom` pulls the weights closer to 0, so keep the features near the range 0 to 1."""
    names, rows, labels, weights = _table(examples)
    found = LogisticRegression(C=freedom, max_iter=2000, fit_intercept=intercept).fit(
        rows, labels, sample_weight=weights
    )
    coefficients = {name: round(float(weight), DIGITS) for name, weight in zip(names, found.coef_[0], strict=True)}
    return Model(round(float(found.intercept_[0]), DIGITS), {name: w for name, w in coefficients.items() if w})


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
