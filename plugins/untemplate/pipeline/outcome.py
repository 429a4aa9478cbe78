"""Adds up a run's batches, and decides whether its rows may be published."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from untemplate.engine import judgement
from untemplate.engine.doubt_warnings import doubt_warnings
from untemplate.engine.tally import Tally
from untemplate.engine.typed_rows import label, unparsed_warnings
from untemplate.model.verdict import REJECTED
from untemplate.model.wrapper import MAIN_TABLE
from untemplate.pipeline import batches
from untemplate.pipeline.state import State
from untemplate.spec import rounds
from untemplate.storage.audit import DoubtRow, PageRow

MISSED_FILL = 0.5  # a column that was rarer than this may well be empty for a whole run
SHRUNK = 0.5  # a site seldom loses more of its records between two runs; a crawl that misses its next link does
MIN_ROWS_TO_SHRINK = 20


@dataclass
class Outcome:
    pages: list[PageRow] = field(default_factory=list)
    rows: Counter[str] = field(default_factory=Counter)
    fill_rates: dict[str, float] = field(default_factory=dict)
    unparsed: Counter[str] = field(default_factory=Counter)
    doubts: list[DoubtRow] = field(default_factory=list)
    lost_columns: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unrepaired: list[str] = field(default_factory=list)
    complete: bool = True
    whole_rounds: set[str] = field(default_factory=set)  # those in which a record that is absent is really gone

    @property
    def doubt_counts(self) -> dict[str, int]:
        return dict(Counter(".".join(filter(None, (each.table, each.doubt.column))) for each in self.doubts))

    def add_fetch(self, state: State, round: str, gaps: Sequence[str] = ()) -> None:
        index = state.index(round)
        gaps = [*index.gaps, *gaps]
        self.complete &= not (gaps or index.partial)
        if gaps and not state.spec.publish.allow_partial:
            self.failures.append(f"the fetch is incomplete: {gaps.pop(0)}; publish.allow_partial would accept that")
        self.warnings += [*index.warnings, *gaps]

    def add_round(self, state: State, round: str) -> None:
        """For a round that was judged, and extracted again if that changed the wrapper."""
        tally, pages, gaps, filled = Tally(), list[PageRow](), list[str](), Counter[str]()
        doubts: list[DoubtRow] = []
        for summary in batches.summaries(state, round, batches.is_extracted_again(state, round)):
            tally.merge(summary.tally)
            pages += summary.pages
            gaps += summary.gaps
            doubts += summary.doubts
            filled.update(summary.filled)
            self.rows.update(summary.rows)
            self.unparsed.update(summary.unparsed)
        self.pages += pages
        self.add_fetch(state, round, gaps)
        self.failures += state.judged(round).failures
        self.unrepaired += state.judged(round).unrepaired
        self.warnings += [*state.learned(round).warnings, *state.judged(round).warnings]
        self._check_pages(state, round, pages)
        self._check_doubts(state, round, doubts)
        wrapper = state.wrapper(round, "judge")
        if wrapper is None or not pages:
            return
        failures, warnings = judgement.check(state.spec, wrapper, tally, round)
        self.failures += failures
        self.warnings += warnings
        for table in batches.tables_of(wrapper, round):
            for column in table.columns if self.rows[table.name] else ():
                name = f"{table.name}.{label(column)}"
                self.fill_rates[name] = filled[name] / self.rows[table.name]
                if not filled[name] and column.profile.fill >= MISSED_FILL:
                    self.lost_columns.append(name)
            unparsed = {label(each): self.unparsed[f"{table.name}.{label(each)}"] for each in table.columns}
            self.warnings += unparsed_warnings(table, unparsed)

    def compare(self, before: Mapping[str, int]) -> None:
        """With the rows that this run's take the place of. Every page may be right, and most pages missing."""
        self.warnings += [
            f"{table} has {self.rows[table]} rows, and had {count} in the last run"
            for table, count in before.items()
            if count >= MIN_ROWS_TO_SHRINK and self.rows[table] < SHRUNK * count
        ]

    def _check_pages(self, state: State, round: str, pages: list[PageRow]) -> None:
        rejected = [page for page in pages if page.outcome in REJECTED]
        kind = "pages" if round == MAIN_TABLE else f"{round} pages"
        limit = state.spec.publish.max_rejected
        if rejected:
            message = f"{len(rejected)} of {len(pages)} {kind} were rejected"
            cause = batches.commonest_rejection(rejected)
            if len(rejected) / len(pages) > limit:
                self.failures.append(f"{message}, more than publish.max_rejected ({limit:g}); {cause}")
                return
            self.warnings.append(f"{message}; {cause}")
        elif self.complete and (round == MAIN_TABLE or rounds.parent(state.spec, round) in self.whole_rounds):
            self.whole_rounds.add(round)
        if round == MAIN_TABLE and not any(page.outcome in ("ok", "empty") for page in pages):
            self.failures.append(f"none of the {len(pages)} pages has data; {batches.commonest_rejection(pages)}")

    def _check_doubts(self, state: State, round: str, doubts: list[DoubtRow]) -> None:
        self.doubts += doubts
        told = [
            warning
            for table in dict.fromkeys(each.table for each in doubts)
            for warning in doubt_warnings(table, [(each.url, each.doubt) for each in doubts if each.table == table])
        ]
        limit = state.spec.publish.max_doubts
        if told and limit is not None and len(self.doubts) > limit:
            self.failures.append(f"more doubts than publish.max_doubts ({limit}): {len(self.doubts)}; {told.pop(0)}")
        self.warnings += told
        if any(each.doubt.loses_records and each.table == round for each in doubts):
            self.whole_rounds.discard(round)
            self.complete &= round != MAIN_TABLE
