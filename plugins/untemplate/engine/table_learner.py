"""Learns tables from a sample: all that the pages hold, or the fields that the spec names."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from untemplate.engine.induction import propose, task_for
from untemplate.engine.layouts import column_of, free_ids, layout_of
from untemplate.learning.column_names import name_drafts
from untemplate.learning.page_clusters import by_template
from untemplate.model.errors import PluginError, RunError
from untemplate.model.induction import Candidate, Draft, Induction, WantedField
from untemplate.model.page import Page
from untemplate.model.tree import HEADINGS
from untemplate.model.wrapper import Column, Layout, Table
from untemplate.spec.names import column_name
from untemplate.spec.site import Spec
from untemplate.spec.table import TableSpec
from untemplate.stages.defaults import FOR_FIELDS, plugins
from untemplate.templates.dom.labels import label_before

MIN_FURTHER_SCORE = 0.2  # below this a list is a menu or a box of teasers
MAX_FURTHER_TABLES = 3
SCORES_KEPT = 12


@dataclass
class TableLearner:
    spec: Spec
    keys: TableSpec  # the round's own
    round: str
    pages: Sequence[Page]
    scores: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def candidates(self) -> tuple[Induction, list[Candidate]]:
        """What the inducers make of the pages with no example, the best first."""
        task = task_for(self.keys, by_template(self.pages)[0])
        candidates = propose(self.keys, task, FOR_FIELDS if task.record_selector else ())
        candidates = [each for each in candidates if each.record_pages and any(d.worth for d in each.drafts)]
        if not candidates:
            raise RunError(self._no_data())
        return task, candidates

    def everything(self, beside: Collection[Column] = ()) -> list[Table]:
        """The round's main table, and one for each further data region. Ids follow those of `beside`."""
        task, candidates = self.candidates
        self._note(candidates, candidates[0])
        tables = [self._table(self.round, candidates[0], task, beside)]
        for further in _further_regions(candidates):
            name = _table_name(further, self.round, [table.name for table in tables])
            tables.append(self._table(name, further, task, ()))
        return tables

    def fields(self, wanted: Sequence[WantedField], beside: Collection[Column], is_list: bool | None) -> Table:
        """A table of these fields, with a layout for each template on whose pages their examples are."""
        found: list[tuple[Candidate, Induction, list[Candidate]]] = []
        refusals: list[RunError] = []
        for pages in by_template(self.pages):
            task = dataclasses.replace(task_for(self.keys, pages), fields=wanted)
            if is_list is not None and task.records == "auto":
                task = dataclasses.replace(task, records="list" if is_list else "page")
            try:
                candidates = propose(self.keys, task, FOR_FIELDS)
            except PluginError:
                raise
            except RunError as error:  # a selector need not match on a stray page
                refusals.append(error)
                continue
            if answers := [each for each in candidates if _answered(each) or each.inducer in FOR_FIELDS]:
                found.append((max(answers, key=lambda each: (_answered(each), each.score)), task, candidates))
        if not found:
            raise refusals[0] if refusals else RunError(self._no_data())
        found.sort(key=lambda entry: -_answered(entry[0]))
        best, task, candidates = found[0]
        self._note(candidates, best)
        table = self._table(self.round, best, task, beside)
        ids = {column.name: column.id for column in table.columns}
        others = [
            layout_of(other, {ids[draft.name]: draft for draft in other.drafts if draft.name in ids})
            for other, _, _ in found[1:]
            if 2 * _answered(other) > _answered(best)
        ]
        return Table(table.name, table.columns, (*table.layouts, *others), self.round)

    def _table(self, name: str, candidate: Candidate, task: Induction, beside: Collection[Column]) -> Table:
        drafts = [draft for draft in candidate.drafts if (draft.name if task.fields else draft.worth or draft.name)]
        candidate = dataclasses.replace(candidate, drafts=drafts)
        names = name_drafts(plugins(self.keys, "label_assign"), candidate, task)
        bound: dict[str, Draft] = dict(zip(free_ids(beside), drafts, strict=False))
        columns = []
        for column_id, draft in bound.items():
            given = self.keys.fields.get(names[draft].name)
            forced = given.type if given else None
            column, warnings = column_of(self.spec, column_id, draft, names[draft], task.pages, forced)
            columns.append(column)
            self.warnings += warnings
        self.warnings += candidate.warnings
        layout: Layout = layout_of(candidate, bound)
        return Table(name, tuple(columns), (layout,), self.round)

    def _note(self, candidates: Sequence[Candidate], chosen: Candidate) -> None:
        self.scores += [
            {
                "inducer": each.inducer,
                "records": "list" if each.template.is_list else "page",
                "rows": len(each.record_pages),
                "score": each.score,
                "parts": each.score_parts,
                "chosen": each is chosen,
            }
            for rank, each in enumerate(candidates)
            if rank < SCORES_KEPT or each is chosen
        ]

    def _no_data(self) -> str:
        return (
            f"found no data on the {len(self.pages)} page(s) of the sample, such as {self.pages[0].url}; "
            "if a script fills them in, fetch them with `browser`, or else name some values under `fields`"
        )


def _answered(candidate: Candidate) -> int:
    return sum(draft.name is not None and any(draft.values) for draft in candidate.drafts)


def _further_regions(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The good lists that share no node with a better one. A page that is one record holds its lists as columns."""
    taken = [candidates[0]]
    for each in candidates[1:]:
        if each.template.is_list and each.score >= MIN_FURTHER_SCORE and all(_apart(each, other) for other in taken):
            taken.append(each)
    return taken[1 : 1 + MAX_FURTHER_TABLES]


def _apart(first: Candidate, second: Candidate) -> bool:
    ones, others = ({node for nodes in each.record_nodes for node in nodes} for each in (first, second))
    if not ones or not others or not second.template.is_list:
        return False
    return ones.isdisjoint(others) and all(
        outer.isdisjoint(node.ancestors()) for inner, outer in ((ones, others), (others, ones)) for node in inner
    )


def _table_name(candidate: Candidate, round_name: str, taken: Sequence[str]) -> str:
    """After the heading above the list, where it has one."""
    first = candidate.record_nodes[0][0]
    near = (first, *list(first.ancestors())[:3])
    headings = [before.text for node in near if (before := node.previous) and before.tag in HEADINGS]
    headings += [label.text for node in near if (label := label_before(node))]
    words = column_name(headings[0]) if headings else ""
    name = f"{round_name}_{words}" if words not in ("", "flat", "history", "changes") else ""
    return name if name and name not in taken else f"{round_name}_{len(taken) + 1}"
