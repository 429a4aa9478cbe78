"""The evidence that each page is about one thing, however long the lists on it are."""

from __future__ import annotations

from untemplate.model.induction import Candidate, Induction


def one_record_evidence(candidate: Candidate, task: Induction) -> float:
    return 0.25
