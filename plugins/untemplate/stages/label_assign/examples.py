"""Names a column as the spec's `fields` do."""

from __future__ import annotations

from untemplate.hookspecs import hookimpl
from untemplate.model.induction import Candidate, Proposal


@hookimpl
def label_assign(candidate: Candidate) -> list[Proposal]:
    return [Proposal(draft, draft.name, 1.0, "the spec's `fields`") for draft in candidate.drafts if draft.name]
