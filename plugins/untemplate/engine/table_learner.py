"""Learns tables from a sample: all that the pages hold, or the fields that the spec names."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from math import log
from typing import Any

from msgspec.structs import replace

from untemplate.engine import example_pages, named_fields
from untemplate.engine.induction import propose, task_for
from untemplate.engine.layouts import column_of, free_ids, layout_of
from untemplate.learning.column_names import Name, name_drafts
from untemplate.learning.meaning.study import study_of
from untemplate.learning.meaning.tidy import Choice, Columns
from untemplate.learning.other_lists import choice_among, doubt_of
from untemplate.learning.page_clusters import by_template
from untemplate.learning.table_score import score_without
from untemplate.learning.vocabulary import vocabulary
from untemplate.model.errors import PluginError, RunError
from untemplate.model.induction import Candidate, Draft, Induction, WantedField
from untemplate.model.page import Page
from untemplate.model.record_choice import RecordChoice
from untemplate.model.tree import HEADINGS
from untemplate.model.wrapper import Alternative, Column, Layout, Table
from untemplate.spec.names import column_name
from untemplate.spec.site import Spec
from untemplate.spec.table import TableSpec
from untemplate.stages.defaults import FOR_FIELDS, PROPOSE_ALL, plugins
from untemplate.templates.dom.labels import label_before

MIN_FURTHER_SCORE = 0.5  # below this a list is a menu or a box of teasers
MIN_FURTHER_COVERAGE = 0.15
MAX_FURTHER_TABLES = 3
SCORES_KEPT = 12
OTHERS_ASKED = 2  # further candidates, which may have more of the fields
MIN_OTHER_SCORE = 0.2  # of the best one's
FIELD_ODDS = 1.5  # log odds, for each field that is surely found
HEAD_START = 0.4


@dataclass
class TableLearner:
    spec: Spec
    keys: TableSpec  # the round's own
    round: str
    pages: Sequence[Page]
    scores: list[dict[str, Any]] = field(default_factory=list)
    choice: RecordChoice | None = None
    warnings: list[str] = field(default_factory=list)
    _columns: dict[Candidate, Columns] = field(default_factory=dict)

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
        _, candidates = self.candidates
        self._note(candidates, candidates[0])
        tables = [self._tidy(self.round, candidates[0], beside, self.keys.asked)]
        for further in _further_regions(candidates):
            name = _table_name(further, self.round, [table.name for table in tables])
            tables.append(self._tidy(name, further, (), ()))
        return tables

    def named(self, wanted: Sequence[WantedField], beside: Collection[Column], is_list: bool | None) -> Table:
        """A table of these fields, found by their names. One that the pages lack is a column with no source."""
        task, candidates = self.candidates
        fitting = [each for each in candidates if is_list in (None, each.template.is_list)]
        if not fitting:
            self.warnings += [f"{each.name} is null: found no such field in these records" for each in wanted]
            return Table(self.round, (), (), self.round)
        own = {draft.name: draft for draft in fitting[0].drafts}
        if all(each.name in own for each in wanted):  # the inducer has these columns, though the sample may fill none
            names = {own[each.name]: Name(each.name, None, ()) for each in wanted}
            return self._bound(self.round, fitting[0], names, task, beside)
        best, found = self._fittest(fitting, wanted)
        self._note(candidates, best)
        self.warnings += [each.warning for each in found if each.warning]
        table = self._bound(self.round, best, {each.draft: each.name for each in found if each.draft}, task, beside)
        ids, lacking = free_ids((*beside, *table.columns)), [each.name for each in found if not each.draft]
        null = [Column(next(ids), name.name, runners_up=name.runners_up) for name in lacking]
        used = {(id(each.draft.template), each.draft.source.field) for each in found if each.draft}
        rest = (c for c in self.columns(best).choices if (id(c.draft.template), c.draft.source.field) not in used)
        return replace(table, columns=(*table.columns, *null), left_out=_listed(rest))

    def _fittest(
        self, candidates: Sequence[Candidate], wanted: Sequence[WantedField]
    ) -> tuple[Candidate, list[named_fields.Found]]:
        """The fields that a candidate has add to its odds of being the records that are meant."""
        first = best = candidates[0]
        found = named_fields.find(wanted, self.columns(first))
        merit = FIELD_ODDS * _sureness(found, wanted) + HEAD_START
        sizes = {len(each.record_pages): each for each in reversed(candidates)}
        others = (each for each in candidates[1:] if each.score >= MIN_OTHER_SCORE * first.score > 0)
        for other in islice((each for each in others if sizes[len(each.record_pages)] is each), OTHERS_ASKED):
            behind = log(first.score / other.score)
            if FIELD_ODDS * len(wanted) - behind > merit:
                theirs = named_fields.find(wanted, self.columns(other))
                if (own := FIELD_ODDS * _sureness(theirs, wanted) - behind) > merit:
                    best, found, merit = other, theirs, own
        return best, found

    def columns(self, candidate: Candidate) -> Columns:
        if candidate not in self._columns:
            task, candidates = self.candidates
            study = study_of(candidate, task, plugins(self.keys, "label_assign"), candidates)
            self._columns[candidate] = Columns(study, vocabulary(self.keys.vocabulary), self.keys.label_assign is None)
        return self._columns[candidate]

    def successor(self, name: str) -> str | None:
        """What a column of this name is now learned as, if the pages have been studied."""
        return next((columns.successor(name) for columns in self._columns.values()), None)

    def fields(self, wanted: Sequence[WantedField], beside: Collection[Column], is_list: bool | None) -> Table:
        """A table of these fields, with a layout for each template on whose pages their examples are."""
        refusals: list[RunError] = []

        def answer(pages: list[Page]) -> list[tuple[Candidate, Induction, list[Candidate]]]:
            others = [page for page in self.pages if page not in pages]
            shown = example_pages.as_shown(wanted, pages, others)
            task = dataclasses.replace(task_for(self.keys, pages), fields=shown, vocabulary=self.keys.vocabulary)
            if is_list is not None and task.records == "auto":
                task = dataclasses.replace(task, records="list" if is_list else "page")
            try:
                candidates = propose(self.keys, task, FOR_FIELDS)
            except PluginError:
                raise
            except RunError as error:  # a selector need not match on a stray page
                refusals.append(error)
                return []
            answers = [each for each in candidates if _answered(each) or each.inducer in FOR_FIELDS]
            return [(max(answers, key=lambda each: (_answered(each), each.score)), task, candidates)] if answers else []

        clusters, found = by_template(self.pages), []
        if len(shown := example_pages.with_own_examples(clusters, wanted)) > 1:
            together = answer([page for page in self.pages if any(page in each for each in shown)])
            if together and example_pages.serves_all(together[0][0], shown, wanted):
                clusters, found = [each for each in clusters if each not in shown], together
        found += [each for pages in clusters for each in answer(pages)]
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

    def _tidy(self, name: str, candidate: Candidate, beside: Collection[Column], asked: Collection[str]) -> Table:
        task = self.candidates[0]
        if candidate.inducer not in PROPOSE_ALL:
            return self._table(name, candidate, task, beside)
        choices = self.columns(candidate).choices
        names = {each.draft: each.name for each in choices if not each.left_out}
        extra = {each.draft: each.name for each in choices if each.left_out and each.name.name in asked}
        table = self._bound(name, candidate, names | extra, task, beside)
        columns = (replace(each, on_request=at >= len(names)) for at, each in enumerate(table.columns))
        left_out = _listed(each for each in choices if each.left_out and each.draft not in extra)
        return replace(table, columns=tuple(columns), left_out=left_out)

    def _table(self, name: str, candidate: Candidate, task: Induction, beside: Collection[Column]) -> Table:
        drafts = [draft for draft in candidate.drafts if (draft.name if task.fields else draft.worth or draft.name)]
        candidate = dataclasses.replace(candidate, drafts=drafts)
        names = name_drafts(plugins(self.keys, "label_assign"), candidate, task)
        return self._bound(name, candidate, names, task, beside)

    def _bound(
        self, name: str, candidate: Candidate, names: Mapping[Draft, Name], task: Induction, beside: Collection[Column]
    ) -> Table:
        bound: dict[str, Draft] = dict(zip(free_ids(beside), names, strict=False))
        read = [draft.template for draft in names]
        if read and not candidate.template.is_list and all(each is not candidate.template for each in read):
            candidate = dataclasses.replace(candidate, template=read[0])  # a page needs no template for its records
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
        self.choice = choice_among(candidates, chosen, _further_regions(candidates))
        if self.choice and self.keys.records not in ("auto", "list"):
            self.choice = replace(self.choice, doubtful=False)
        if self.choice and self.choice.doubtful:
            self.warnings.append(doubt_of(self.round, self.choice))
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


def _sureness(found: Sequence[named_fields.Found], wanted: Sequence[WantedField]) -> float:
    """Several values where one was asked for may be those of several records."""
    return sum(
        (each.name.confidence or 1.0) * (0.5 if not asked.many and _had_several(each.draft) else 1.0)
        for each, asked in zip(found, wanted, strict=True)
        if each.draft
    )


def _had_several(draft: Draft) -> bool:
    return draft.many or draft.source.item is not None


def _listed(choices: Iterable[Choice]) -> tuple[Alternative, ...]:
    return tuple(named_fields.alternative(each, each.wanted) for each in choices if each.name.group is None)


def _answered(candidate: Candidate) -> int:
    return sum(draft.name is not None and any(draft.values) for draft in candidate.drafts)


def _further_regions(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The good lists that share no node with a better one. A page that is one record holds its lists as columns."""
    taken = [candidates[0]]
    for each in candidates[1:]:
        is_large = each.score_parts.get("coverage", 1.0) >= MIN_FURTHER_COVERAGE
        if is_large and score_without(each, taken) >= MIN_FURTHER_SCORE and all(_apart(each, it) for it in taken):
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
