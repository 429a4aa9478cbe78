"""Judges a whole run, once: repairs or widens its wrapper, and checks the rows that are to be published."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version

from untemplate.engine.accounting import novelty
from untemplate.engine.moved_columns import rescue
from untemplate.engine.new_columns import widen
from untemplate.engine.repair import repair
from untemplate.engine.revision import PAGES_COMPARED, Revision
from untemplate.engine.small_repairs import add_forms, follow_notations, notation_findings
from untemplate.engine.tally import Tally, spread
from untemplate.model.errors import PageError
from untemplate.model.page import Page
from untemplate.model.wrapper import MAIN_TABLE, Wrapper
from untemplate.page import notices
from untemplate.spec.rounds import downloading_inducers, table_spec
from untemplate.spec.site import Spec
from untemplate.templates.kinds import kind_of

MAX_ODD_PAGES = 50


@dataclass
class Judgement:
    wrapper: Wrapper | None = None  # widened or repaired
    pending: bool = False  # it waits for review
    sample: list[int] = field(default_factory=list)  # the pages that it was learned from
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unrepaired: list[str] = field(default_factory=list)  # digests of the odd pages that no repair could read


def judge(
    spec: Spec,
    wrapper: Wrapper,
    tally: Tally,
    load: Callable[[int], Page],
    round: str = MAIN_TABLE,
    widens: bool = True,
    unrepaired: Collection[str] = (),
) -> Judgement:
    """Unless it `widens`, the table keeps just the columns that it has. `unrepaired` is the last judgement's."""
    revision = Revision(spec, wrapper, round, load)
    is_download = round in downloading_inducers(spec)
    if not spec.repair or is_download or kind_of(revision.table.layouts[0].templates[0]).fits_any_page:
        return Judgement()
    passed = tally.pages_passed
    add_forms(revision, tally)
    follow_notations(revision, tally)
    if any(finding.columns for finding in tally.findings(revision.keys, revision.table)):
        repair(revision, passed, [])
        passed = []
    elif not passed and not tally.mismatched:
        # A list that is empty without a word may be one that a script now fills from the page's JSON.
        silent = [n for n in spread(tally.empty, PAGES_COMPARED) if not notices.no_results(revision.load(n))]
        repair(revision, silent, [])
        if not revision.sample:
            return Judgement()
    odd = _odd_pages(revision, tally.mismatched, passed)
    if odd and all(each in unrepaired for each in odd):
        url = revision.load(tally.mismatched[0]).url
        revision.warnings.append(f"no repair was made for {url}: one for the same markup failed in an earlier run")
    else:
        repair(revision, tally.mismatched, passed)
    if passed:
        with suppress(PageError):  # a page may be readable on the way to its fields, and nowhere else
            rescue(revision, tally.lacking, passed)
            if widens:
                widen(revision, tally)
    if not revision.sample:
        return Judgement(warnings=revision.warnings, unrepaired=odd)
    if spec.repair == "review":
        waits = f"a {revision.wrapper.reason} wrapper waits for review; see `untemplate wrappers diff {spec.name}`"
        return Judgement(revision.wrapper, True, sorted(revision.sample), warnings=[waits])
    return Judgement(revision.wrapper, False, sorted(revision.sample), warnings=revision.warnings)


def _odd_pages(revision: Revision, mismatched: list[int], passed: list[int]) -> list[str]:
    """Most large sites have a few pages that no layout reads, and each run would pay for an induction."""
    if not 0 < len(mismatched) < min(len(passed), MAX_ODD_PAGES):
        return []
    conditions = version("untemplate"), revision.wrapper.version, revision.round
    return sorted({novelty.digest(revision.load(number), *conditions) for number in mismatched})


def check(spec: Spec, wrapper: Wrapper, tally: Tally, round: str = MAIN_TABLE) -> tuple[list[str], list[str]]:
    """The failures and the warnings that the verifiers find in the run as a whole."""
    table = wrapper.table(round)
    findings = [*tally.findings(table_spec(spec, round), table), *notation_findings(table, tally)] if table else []
    return [each.message for each in findings if each.fails], [each.message for each in findings if not each.fails]
