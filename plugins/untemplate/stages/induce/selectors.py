"""Makes a table of the spec's `css` and `xpath` fields, and of its record selector."""

from __future__ import annotations

from msgspec.structs import replace

from untemplate.hookspecs import hookimpl
from untemplate.learning.selector_columns import (
    draft_of,
    drafts_for,
    is_page_value,
    selection_of,
    warnings_for,
    with_row_groups,
)
from untemplate.learning.selector_records import record_selection
from untemplate.model.errors import RunError
from untemplate.model.induction import Candidate, Induction
from untemplate.model.records import Record, texts
from untemplate.model.selector_template import Selection, SelectorTemplate
from untemplate.templates.selector.matches import elements
from untemplate.templates.selector.records import records

NAME = "selectors"


@hookimpl
def induce(task: Induction) -> list[Candidate]:
    fields = {field.name: how for field in task.fields if (how := selection_of(field, task.pages))}
    if task.record_selector is not None:
        candidate = _within_records(Selection(*task.record_selector), fields, task)
    elif fields:
        candidate = _without_record_selector(fields, task)
    else:
        return []
    candidate.score = 1.0
    return [candidate]


def _within_records(holders: Selection, fields: dict[str, Selection], task: Induction) -> Candidate:
    holders = with_row_groups(holders, task.pages)
    if not any(elements(holders, page) for page in task.pages):
        raise RunError(f"records: the selector {holders.expression!r} matches no element on the sample's pages")
    scoped = {name: _scoped(how, holders, task) for name, how in fields.items()}
    return _candidate(SelectorTemplate(scoped, holders, keeps_empty=len(fields) < len(task.fields)), task)


def _scoped(how: Selection, holders: Selection, task: Induction, is_relative: bool = True) -> Selection:
    """The narrowest scope in which the selector finds something. A browser copies selectors from the page's top."""
    is_relative = is_relative and not how.expression.lstrip("( ").startswith("/")
    scoped = [replace(how, scope="record")] * is_relative + [replace(how, scope="inside")]
    for each in scoped:
        if any(records(SelectorTemplate({"": each}, holders), page) for page in task.pages):
            return each
    return how if is_page_value(how, task.pages) else scoped[0]


def _without_record_selector(fields: dict[str, Selection], task: Induction) -> Candidate:
    whole = _candidate(SelectorTemplate(fields), task)
    repeated = [draft for draft in whole.drafts if draft.many and not fields[draft.source.field].many]
    if task.records == "page" or (task.records == "auto" and not repeated):
        return whole
    lists = []
    if holders := record_selection(fields, task.pages):
        scoped = {name: _scoped(how, holders, task, is_relative=False) for name, how in fields.items()}
        lists.append(_candidate(SelectorTemplate(scoped, holders), task))
    elif sum(any(draft.values) for draft in whole.drafts) == 1:
        return _candidate(SelectorTemplate(fields, scattered=True), task)
    # Learned records may span siblings, which no one element holds.
    lists += [_on_records_of(other, task) for other in task.earlier if other.template.is_list and other.record_nodes]
    best = max(lists, key=_meetings, default=None)
    if best and (task.records == "list" or 2 * len(_own_fields(best)) > sum(any(d.values) for d in whole.drafts)):
        return best
    if len(repeated) > 1 and len(repeated) == len(fields):
        whole.warnings.append(
            "every selector matches several times a page, but no element holds one record's matches, so each page "
            "is one row of lists; give `records: {css: ...}`, or `records: page` if that is right"
        )
    return whole


def _candidate(template: SelectorTemplate, task: Induction) -> Candidate:
    numbered = [(number, record) for number, page in enumerate(task.pages) for record in records(template, page)]
    found: list[Record] = [record for _, record in numbered]
    drafts = [draft_of(template, name, found, task.pages) for name in template.fields]
    places = [record.nodes for record in found]
    return Candidate(NAME, template, drafts, [number for number, _ in numbered], places, warnings=warnings_for(drafts))


def _on_records_of(other: Candidate, task: Induction) -> Candidate:
    candidate = Candidate(NAME, other.template, [], other.record_pages, other.record_nodes)
    candidate.drafts = drafts_for(task.fields, candidate, task.pages)
    return candidate


def _own_fields(candidate: Candidate) -> list[list[bool]]:
    """For each field that stands inside the records, which of them have it."""
    return [
        [bool(texts(value)) for value in draft.values]
        for draft in candidate.drafts
        if isinstance(template := draft.template, SelectorTemplate)
        and (template.scattered or template.fields[draft.source.field].scope != "page")
        and any(draft.values)
    ]


def _meetings(candidate: Candidate) -> int:
    return sum(max(0, sum(filled) - 1) for filled in zip(*_own_fields(candidate), strict=True))
