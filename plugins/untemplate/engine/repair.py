"""Gives a table a further layout for pages that its layouts don't read, and tries it before it is accepted."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from untemplate.engine.layouts import fitted, layout_of
from untemplate.engine.reader import PageResult
from untemplate.engine.revision import MAX_LAYOUTS, PAGES_COMPARED, Revision, is_sure, listed, recover, rows_of
from untemplate.engine.tally import Tally, spread
from untemplate.learning.column_profile import profile_of, site_of
from untemplate.learning.page_clusters import by_template
from untemplate.model.errors import PageError
from untemplate.model.induction import Candidate, Draft
from untemplate.model.page import Page
from untemplate.model.wrapper import Column, Table
from untemplate.values.profiles import blended, cosine, measure

SUSPECTS_READ = 24
PAGES_LEARNED_FROM = 10
BYTES_LEARNED_FROM = 800_000
MAX_ATTEMPTS = 4  # each is an induction
OFTEN_FILLED = 0.5
MANY_COLUMNS = 5  # of a wide table, found surely; a redesign may well drop all the others
LIKELY = 0.75  # the mean of the columns' probabilities: each may pass narrowly, but not all
SAME_WORDS = 0.5  # for a list's column that is left alone of two
MOST_COLUMNS = 0.7  # for a few odd pages among good ones to count as a design of their own


def repair(revision: Revision, suspects: list[int], trusted: list[int]) -> None:
    """`trusted` are the pages that were read well. Each design among the `suspects` gets a layout."""
    pending = {
        revision.load(number): number
        for number in spread(suspects, SUSPECTS_READ)
        if _is_readable(revision.load(number))
    }
    good = [revision.load(number) for number in spread(trusted, PAGES_COMPARED)]
    alone = False
    for _ in range(MAX_ATTEMPTS):
        if not pending:
            return
        cluster = [*pending][:1] if alone else by_template([*pending])[0]
        affordable = max(2, BYTES_LEARNED_FROM // max(len(page.body) for page in cluster))
        numbers = spread([pending[page] for page in cluster], min(PAGES_LEARNED_FROM, affordable))
        is_odd = len(cluster) / min(len(suspects), SUSPECTS_READ) * len(suspects) < len(trusted)
        before = revision.table
        objection = _add_layout(revision, before, numbers, good, is_odd)
        if objection is None:
            layouts = tuple(each for each in revision.table.layouts if all(each is not old for old in before.layouts))
            results = revision.read([*pending], replace(revision.table, layouts=layouts))
            pending = {page: pending[page] for page, result in zip(pending, results, strict=True) if not result.reading}
            for further in revision.wrapper.tables:
                if further.round == revision.round != further.name and not is_odd:
                    _repair_further(revision, further, numbers, good)
        elif len(cluster) == 2:  # too few to be sorted, so one may be a stray
            alone = True
        else:
            revision.warnings.append(f"no repair was made for {cluster[0].url}: {objection}")
            pending = {page: number for page, number in pending.items() if page not in cluster}


def _is_readable(page: Page) -> bool:
    try:
        return all(page.root.walk())
    except PageError:
        return False


def _repair_further(revision: Revision, table: Table, numbers: list[int], good: Sequence[Page]) -> None:
    if any(result.reading for result in revision.read([revision.load(number) for number in numbers], table)):
        return
    if objection := _add_layout(revision, table, numbers, good, is_odd=True):
        revision.warnings.append(f"the table {table.name} has no rows in the new design: {objection}")


def _add_layout(revision: Revision, table: Table, numbers: list[int], good: Sequence[Page], is_odd: bool) -> str | None:
    """Gives the objection, if there is one."""
    pages = [revision.load(number) for number in numbers]
    candidate = recover(revision, table, pages)
    if candidate is None:
        return "none of the columns was found"
    drafts = {draft.column: draft for draft in candidate.drafts if draft.column}
    known = [column for column in table.columns if column.id in table.layouts[0].sources]
    lost = [column for column in known if column.id not in drafts]
    is_foreign = _is_foreign(table, pages[0])
    if not _is_enough(candidate, table, is_odd, is_foreign):
        if is_foreign:
            return f"it is a page of another site, {site_of(pages[0])}"
        return f"too few columns were found with confidence; not {listed([column.name for column in lost])}"
    layout, files = fitted(revision.keys, layout_of(candidate, drafts), pages)
    results = revision.read(pages, replace(table, layouts=(layout,)), files)
    if failure := _trial(revision, table, results):
        return f"the new layout failed its trial: {failure}"
    repaired = replace(table, layouts=(layout, *table.layouts[: MAX_LAYOUTS - 1]))
    if is_odd or rows_of(revision.read(good, repaired, files)) != rows_of(revision.read(good, table)):
        repaired = replace(table, layouts=(*repaired.layouts[1:], layout))
    if not is_odd:
        repaired = _with_profiles(repaired, drafts, pages)
    revision.accept(repaired, "repaired", numbers, files)
    revision.warnings.append(f"{table.name} was repaired for a new design, that of {pages[0].url}")
    if lost:
        revision.warnings.append(
            f"null in the new design, as not found with confidence: {listed([c.name for c in lost])}"
        )
    revision.warnings += candidate.warnings
    return None


def _trial(revision: Revision, table: Table, results: Sequence[PageResult]) -> str | None:
    """Holds a new layout's pages, one by one and together, against the profiles as they were."""
    failed = [result.verdict.reason for result in results if not result.reading]
    if 2 * len(failed) > len(results):
        return failed[0]
    tally = Tally()
    for number, result in enumerate(results):
        tally.add(number, result)
    return next((finding.message for finding in tally.findings(revision.keys, table) if finding.columns), None)


def _is_enough(candidate: Candidate, table: Table, is_odd: bool, is_foreign: bool) -> bool:
    """Any page has a heading and some text, so a few columns don't show that it holds the table's records."""
    known = [each for each in table.columns if each.id in table.layouts[0].sources]
    usual = [each for each in known if each.profile.fill >= OFTEN_FILLED] or known
    scores = [candidate.score_parts[each.id] for each in usual if each.id in candidate.score_parts]
    sure = sum(is_sure(candidate, each.id) for each in usual)
    if sum(scores) < LIKELY * len(scores):
        return False
    if is_odd or is_foreign:
        return (sure if is_foreign else len(scores)) >= MOST_COLUMNS * len(usual)
    if 2 * len(scores) == len(usual) == 2:
        return candidate.template.is_list and any(_has_known_words(each, candidate) for each in usual)
    return 2 * len(scores) > len(usual) or (sure >= 2 and 2 * len(scores) == len(usual)) or sure >= MANY_COLUMNS


def _has_known_words(column: Column, candidate: Candidate) -> bool:
    found = (measure(draft.values) for draft in candidate.drafts if draft.column == column.id)
    return any(cosine(column.profile.words, each.words) >= SAME_WORDS for each in found)


def _is_foreign(table: Table, page: Page) -> bool:
    site = next((column.profile.site for column in table.columns if column.profile.site), None)
    return site is not None and site_of(page) not in ("", site) and site not in page.text


def _with_profiles(table: Table, drafts: Mapping[str, Draft], pages: Sequence[Page]) -> Table:
    columns = (
        replace(each, profile=blended(each.profile, profile_of(drafts[each.id], pages))) if each.id in drafts else each
        for each in table.columns
    )
    return replace(table, columns=tuple(columns))
