"""Judges a whole run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from untemplate.model.page import Page
from untemplate.model.wrapper import MAIN_TABLE, Wrapper
from untemplate.pipeline.reading import PageResult
from untemplate.spec.site import Spec


class Tally(msgspec.Struct):
    pages: dict[str, list[int]] = {}  # the numbers of the pages, by outcome

    def add(self, number: int, result: PageResult) -> None:
        self.pages.setdefault(result.verdict.outcome, []).append(number)

    def merge(self, other: Tally) -> None:
        for outcome, numbers in other.pages.items():
            self.pages.setdefault(outcome, []).extend(numbers)


@dataclass
class Judgement:
    wrapper: Wrapper | None = None  # widened or repaired
    pending: bool = False  # it waits for review
    sample: list[int] = field(default_factory=list)  # the pages that it was learned from
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def judge(
    spec: Spec, wrapper: Wrapper, tally: Tally, load: Callable[[int], Page], round: str = MAIN_TABLE
) -> Judgement:
    return Judgement()


def check(spec: Spec, wrapper: Wrapper, tally: Tally, round: str = MAIN_TABLE) -> tuple[list[str], list[str]]:
    return [], []
