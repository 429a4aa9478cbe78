"""Fits a linear model whose scores, through a softmax, give the probability of each option or of none.

scikit-learn has no such estimator, but each of Newton's steps towards it is a weighted ridge regression.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge

from untemplate.learning.fitted import Features

STEPS = 25
LONGEST_STEP = 1.5  # for any one weight; far from the optimum a whole step overshoots


class Choice(NamedTuple):
    right: Sequence[Features]  # the best of them counts; with no right option, "none" is right
    wrong: Sequence[Features]
    counts: Sequence[float]  # how many options each wrong one stands for
    weight: float


def softmax(choices: Sequence[Choice], signs: Mapping[str, int], freedom: float) -> dict[str, float]:
    """The weights. "None" scores 0. A feature whose weight comes out against its sign is left out."""
    vectorizer = DictVectorizer(sparse=False).fit(row for each in choices for row in (*each.right, *each.wrong))
    tables = [vectorizer.transform([*each.right, *each.wrong, {}]) for each in choices]
    names = vectorizer.feature_names_
    wanted = np.array([signs.get(name, 0) for name in names])
    weights, is_kept = np.zeros(len(names)), np.ones(len(names), dtype=bool)
    while True:
        for _ in range(STEPS):
            parts = zip(*(_linearised(*pair, weights) for pair in zip(choices, tables, strict=True)), strict=True)
            rows, targets, shares = map(np.concatenate, parts)
            step = -weights
            step[is_kept] += Ridge(1 / freedom, fit_intercept=False).fit(rows[:, is_kept], targets, shares).coef_
            weights = weights + step * min(1.0, LONGEST_STEP / np.abs(step).max())
            if np.abs(step).max() < 0.01:
                break
        if (against := weights * wanted).min() >= 0:
            return {name: round(float(w), 3) for name, w in zip(names, weights, strict=True) if round(w, 3)}
        is_kept[against.argmin()], weights[against.argmin()] = False, 0.0


def _linearised(choice: Choice, table: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The regression's rows, targets and weights for one choice."""
    scores, rights = table @ weights, len(choice.right)
    chosen = scores[:rights].argmax() if rights else -1
    counts = np.array([0.0] * rights + [*choice.counts, 1.0])
    counts[chosen] = 1.0
    odds = counts * np.exp(scores - scores.max())
    shares = np.maximum(odds / odds.sum(), 1e-12)
    centred = table - shares @ table
    targets = centred @ weights - 1
    targets[chosen] += 1 / shares[chosen]
    return centred, targets, choice.weight * shares
