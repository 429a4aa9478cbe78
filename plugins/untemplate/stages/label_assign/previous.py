"""Names a draft after the column that it continues, so that names outlive a change of template."""

from __future__ import annotations

from untemplate.hookspecs import hookimpl
from untemplate.model.induction import Candidate, Induction, Proposal


@hookimpl
def label_assign(candidate: Candidate, task: Induction) -> list[Proposal]:
    columns = {column.id: column for column in task.previous.columns} if task.previous else {}
    return [
        Proposal(draft, column.name, 1.0, f"it continues the column {column.name}")
        for draft in candidate.drafts
        if (column := columns.get(draft.column or ""))
    ]
