"""One score for every candidate: the probability, by the fitted model "records", that its records are the page's."""

from __future__ import annotations

from collections.abc import Sequence

from untemplate.learning.fitted import Features, model
from untemplate.learning.list_features import coverage, list_features
from untemplate.learning.one_record import one_record_features
from untemplate.model.induction import Candidate, Induction

MODEL = "records"
DOUBTFUL = 0.1
CLEAR_LEAD = 9.0  # in odds, over any other reading of the page
LEAST = 0.0001  # a score of 0 says that a candidate is no table at all


def rate(candidate: Candidate, task: Induction, **known: float) -> Candidate:
    """Sets the score, and as its parts the features. `known` has those that the inducer knows better."""
    read = list_features if candidate.template.is_list else one_record_features
    features = read(candidate, task)
    candidate.score_parts = {name: round(float(v), 3) for name, v in (features and features | known).items() if v}
    candidate.score = score_of(candidate.score_parts)
    return candidate


def score_of(features: Features) -> float:
    return max(LEAST, round(model(MODEL).probability(features), 6)) if features else 0.0


def is_doubtful(score: float, rival: float) -> bool:
    """Whether it is unlikely, or not much likelier than the best candidate that has other records."""
    return score < DOUBTFUL or score * (1 - rival) < CLEAR_LEAD * rival * (1 - score)


def score_without(candidate: Candidate, others: Sequence[Candidate]) -> float:
    """What a list would score if these other lists were not on its pages."""
    parts = candidate.score_parts
    if "list" not in parts:
        return candidate.score
    gone = sum(each.score_parts.get("coverage", 0.0) for each in others)
    share = parts.get("coverage", 0.0)
    rest = max(1 - gone, share, LEAST)
    return score_of(parts | coverage(share / rest) | {"late": max(0.0, parts.get("late", 0.0) - gone) / rest})
