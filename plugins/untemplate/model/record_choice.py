"""What was taken for a table's records when it was learned, and what else might have been."""

from __future__ import annotations

from untemplate.model.template import Stored


class Contender(Stored, frozen=True):
    pick: str  # the value of the spec's `records` that takes it, as YAML
    probability: float
    rows: int  # on the sample
    samples: tuple[tuple[str, ...], ...] = ()  # the first texts of its first rows


class RecordChoice(Stored, frozen=True):
    taken: Contender
    others: tuple[Contender, ...] = ()  # the likeliest first
    reasons: dict[str, float] = {}  # what the strongest features added to the log odds
    doubtful: bool = False
