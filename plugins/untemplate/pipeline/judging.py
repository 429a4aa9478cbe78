"""Judges a whole run, once: repairs or widens its wrapper, and checks the rows that are to be published."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from untemplate import notices
from untemplate.model.errors import PageError
from untemplate.model.page import Page
from untemplate.model.wrapper import MAIN_TABLE, Wrapper
from untemplate.pipeline.repairing import repair
from untemplate.pipeline.rescuing import rescue
from untemplate.pipeline.rounds import table_spec
from untemplate.pipeline.tally import Tally, spread
from untemplate.pipeline.widening import widen
from untemplate.pipeline.workshop import PAGES_COMPARED, Workshop
from untemplate.spec.site import Spec

__all__ = ["Judgement", "Tally", "check", "judge"]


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
    shop = Workshop(spec, wrapper, round, load)
    is_download = round not in (MAIN_TABLE, spec.follow and spec.follow.table)
    if not spec.repair or is_download or shop.table.layouts[0].templates[0].kind == "image":
        return Judgement()
    passed = tally.pages_passed
    if any(finding.columns for finding in tally.findings(shop.keys, shop.table)):
        repair(shop, passed, [])
        passed = []
    elif not passed and not tally.mismatched:
        # A list that is empty without a word may be one that a script now fills from the page's JSON.
        silent = [n for n in spread(tally.empty, PAGES_COMPARED) if not notices.no_results(shop.load(n))]
        repair(shop, silent, [])
        if not shop.sample:
            return Judgement()
    repair(shop, tally.mismatched, passed)
    if passed:
        with suppress(PageError):  # a page may be readable on the way to its fields, and nowhere else
            rescue(shop, tally.lacking, passed)
            widen(shop, tally)
    if not shop.sample:
        return Judgement(warnings=shop.warnings)
    if spec.repair == "review":
        waits = f"a {shop.wrapper.reason} wrapper waits for review; see `untemplate wrappers diff {spec.name}`"
        return Judgement(shop.wrapper, True, sorted(shop.sample), warnings=[waits])
    return Judgement(shop.wrapper, False, sorted(shop.sample), warnings=shop.warnings)


def check(spec: Spec, wrapper: Wrapper, tally: Tally, round: str = MAIN_TABLE) -> tuple[list[str], list[str]]:
    """The failures and the warnings that the verifiers find in the run as a whole."""
    table = wrapper.table(round)
    findings = tally.findings(table_spec(spec, round), table) if table else []
    return [each.message for each in findings if each.fails], [each.message for each in findings if not each.fails]
