"""Adds up the labellers' votes, and gives each column a unique snake_case name."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from untemplate.model.induction import Candidate, Draft, Induction, Proposal
from untemplate.registry import Configured


@dataclass(frozen=True)
class Name:
    name: str
    group: str | None
    evidence: tuple[str, ...]


def name_drafts(
    labellers: Sequence[Configured], candidate: Candidate, task: Induction, taken: Collection[str] = ()
) -> dict[Draft, Name]:
    """A name for each of the candidate's drafts. `taken` are the table's other columns."""
    proposals: list[Proposal] = [
        proposal
        for labeller in labellers
        for proposal in labeller.call("label_assign", candidate=candidate, task=task) or ()
    ]
    votes: dict[tuple[Draft, str], list[Proposal]] = {}
    for proposal in proposals:
        if name := _snake_case(proposal.name):
            votes.setdefault((proposal.draft, name), []).append(proposal)
    used = {*taken, *(draft.name for draft in candidate.drafts if draft.name)}
    chosen = {draft: (draft.name, ("the spec",)) for draft in candidate.drafts if draft.name}
    for (draft, name), voters in sorted(votes.items(), key=lambda vote: -sum(each.score for each in vote[1])):
        if draft not in chosen:
            chosen[draft] = (_unique(name, used), tuple(each.evidence for each in voters))
    for draft in candidate.drafts:
        if draft not in chosen:
            chosen[draft] = (_unique("text", used), ())
    groups: dict[str | None, str | None] = {None: None}
    for draft in candidate.drafts:
        if draft.group not in groups:
            groups[draft.group] = _unique(chosen[draft][0] + "_items", used)
    return {draft: Name(chosen[draft][0], groups[draft.group], chosen[draft][1]) for draft in candidate.drafts}


def _snake_case(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))


def _unique(name: str, used: set[str]) -> str:
    found, number = name, 1
    while found in used:
        number += 1
        found = f"{name}_{number}"
    used.add(found)
    return found
