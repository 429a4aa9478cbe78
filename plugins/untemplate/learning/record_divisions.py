"""Gathers the drafts that belong to one division of the sample into records, whichever inducers proposed them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.model.records import Value


def pools(task: Induction) -> list[tuple[Candidate, list[Draft]]]:
    """Each way to divide the sample into records, with all the drafts that have a value for those records."""
    proposed = [each for each in task.earlier if each.template.kind != "selector" and each.record_pages]
    if task.record_selector:
        given = [each for each in task.earlier if each.template.kind == "selector"][:1]
        return [(base, _inside(base, each)) for base in given for each in proposed if each.template.is_list]
    pools = [(each, each.drafts) for each in proposed if each.template.is_list]
    if pages := [each for each in proposed if not each.template.is_list]:
        numbers = list(range(len(task.pages)))
        base = replace(pages[0], record_pages=numbers, record_nodes=[[page.root] for page in task.pages])
        pools.append((base, [d for each in pages for d in moved(each.drafts, each.record_pages, len(numbers))]))
    return pools


def _inside(base: Candidate, other: Candidate) -> list[Draft]:
    """Another candidate's drafts, for the records of the spec's selector."""
    places = {node: at for at, nodes in enumerate(base.record_nodes) for node in nodes}
    owners = [
        next((places[up] for node in nodes[:1] for up in (node, *node.ancestors()) if up in places), None)
        for nodes in other.record_nodes
    ]
    return moved(other.drafts, owners, len(base.record_pages)) if any(at is not None for at in owners) else []


def moved(drafts: Sequence[Draft], owners: Sequence[int | None], count: int) -> list[Draft]:
    moved = []
    for draft in drafts:
        values: list[Value] = [None] * count
        for owner, value in zip(owners, draft.values, strict=True):
            if owner is not None and value:
                values[owner] = value
        moved.append(replace(draft, values=values))
    return moved
