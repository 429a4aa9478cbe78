"""Gathers a candidate's possible columns, and all that the pages and the labellers say of each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from untemplate.learning.column_names import bases_of, proposals_for
from untemplate.learning.meaning.evidence import Evidence, gather, with_witnesses
from untemplate.learning.record_divisions import moved
from untemplate.model.induction import Candidate, Draft, Induction, Proposal
from untemplate.registry import Configured


@dataclass(eq=False)
class Study:
    """What follows from it needs the pages no more."""

    drafts: list[Draft]
    evidence: list[Evidence]  # for each draft
    proposals: dict[Draft, list[Proposal]]
    bases: dict[Draft, Draft]  # for a link or a piece, its text
    spare: set[Draft]  # from another reading of the pages; a table has these only when they are asked for


def study_of(
    candidate: Candidate, task: Induction, labellers: Sequence[Configured], others: Sequence[Candidate] = ()
) -> Study:
    """Where a page is one record, its markup and its JSON are studied together, whichever of them won."""
    spare = _spare(candidate, others)
    drafts, twins = with_witnesses(replace(candidate, drafts=[*candidate.drafts, *spare]))
    candidate = replace(candidate, drafts=drafts)
    proposals = proposals_for(labellers, candidate, task)
    evidence = gather(candidate, task, proposals)
    for each, places in zip(evidence, twins, strict=True):
        each.twins = places
    return Study(drafts, evidence, proposals, bases_of([draft for draft in drafts if draft.worth]), set(spare))


def _spare(candidate: Candidate, others: Sequence[Candidate]) -> list[Draft]:
    if candidate.template.is_list or not any(other is candidate for other in others):
        return []
    other = next((o for o in others if not o.template.is_list and o.template.kind != candidate.template.kind), None)
    if other is None:
        return []
    places = {page: at for at, page in enumerate(candidate.record_pages)}
    read = {(id(draft.template), draft.source.field) for draft in candidate.drafts}
    drafts = [draft for draft in other.drafts if (id(draft.template), draft.source.field) not in read]
    copies = dict(
        zip(drafts, moved(drafts, [places.get(page) for page in other.record_pages], len(places)), strict=True)
    )
    for copy in copies.values():
        copy.whole = copies.get(copy.whole) if copy.whole else None
    return [copy for copy in copies.values() if any(copy.values)]
