"""A revision of a wrapper: the state that repairing and widening share."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from msgspec.structs import replace

from untemplate.engine.baselines import with_baselines
from untemplate.engine.induction import propose, task_for
from untemplate.engine.learning_pages import arrange_as_before
from untemplate.engine.reader import PageResult, Reader
from untemplate.model.errors import PageError, PluginError, RunError
from untemplate.model.induction import Candidate
from untemplate.model.page import Page
from untemplate.model.records import Row
from untemplate.model.wrapper import Table, Wrapper
from untemplate.spec.rounds import table_spec
from untemplate.spec.site import Spec
from untemplate.stages.defaults import FOR_REPAIR

PAGES_COMPARED = 4  # of those that passed, to see that a change leaves them alone
MAX_LAYOUTS = 8
SURE = 0.85  # a column's probability
TIED = 2.0  # log odds, which take a label, a name or known values


@dataclass
class Revision:
    """A wrapper under repair, with the pages that it has learned from and what there is to tell."""

    spec: Spec
    wrapper: Wrapper
    round: str
    load: Callable[[int], Page]
    sample: set[int] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.keys = table_spec(self.spec, self.round)
        self.load = cache(self.load)
        self.before = self.table  # as the run read by it

    @property
    def table(self) -> Table:
        table = self.wrapper.table(self.round)
        assert table is not None
        return table

    def read(self, pages: Sequence[Page], table: Table, files: Mapping[str, bytes] = {}) -> list[PageResult]:
        reader = Reader(self.spec, replace(self.wrapper, artefacts={**self.wrapper.artefacts, **files}), self.round)
        return [reader.read_table(page, table) for page in pages]

    def accept(self, table: Table, reason: str, numbers: Sequence[int], files: Mapping[str, bytes] = {}) -> None:
        tables = tuple(table if each.name == table.name else each for each in self.wrapper.tables)
        used = {key for each in tables for layout in each.layouts for key in layout.artefacts.values()}
        artefacts = {key: data for key, data in {**self.wrapper.artefacts, **files}.items() if key in used}
        reason = self.wrapper.reason if self.sample else reason
        self.wrapper = replace(self.wrapper, tables=tables, reason=reason, artefacts=artefacts)
        self.wrapper = with_baselines(self.spec, self.wrapper, self.round, [self.load(number) for number in numbers])
        self.sample.update(numbers)


def recover(revision: Revision, table: Table, pages: Sequence[Page]) -> Candidate | None:
    """With the spec's plugins or, where those were tied to the old design, with the defaults."""
    records = "list" if table.layouts[0].templates[0].is_list else "page"
    arrange_as_before(pages, table)
    own = revision.keys.model_copy(update={"records": records})
    defaults = own.model_copy(update={"induce": None, "rich_block": None})
    for keys in (own, defaults)[: 1 + (own != defaults)]:
        try:
            task = dataclasses.replace(task_for(keys, pages), previous=table, vocabulary=keys.vocabulary)
            candidates = propose(keys, task, FOR_REPAIR)
        except PluginError:
            raise
        except (RunError, PageError):
            continue
        if found := [each for each in candidates if any(draft.column for draft in each.drafts)]:
            return found[0]
    return None


def is_sure(candidate: Candidate, column_id: str) -> bool:
    """Whether a recovered column is probable, and for more than the look of its values."""
    parts = candidate.score_parts
    return parts.get(column_id, 0.0) >= SURE and parts.get(f"{column_id} ties", TIED) >= TIED


def rows_of(results: Sequence[PageResult]) -> list[list[Row]]:
    return [result.reading.rows if result.reading else [] for result in results]


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:12]) + (f" and {len(names) - 12} more" if len(names) > 12 else "")
