"""A run as separate steps, for one process or for many. Each is safe to repeat, and does nothing once published.

start; then for each round: fetch, learn, extract each batch, judge, extract each batch again; then publish.
"""

from __future__ import annotations

import hashlib
import os
import re
import secrets
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TypeAlias

from msgspec.structs import replace

from untemplate.engine import judgement, learner
from untemplate.engine.gc_pause import collector_paused, free
from untemplate.engine.tally import Tally
from untemplate.model.errors import RunError, SpecError
from untemplate.model.wrapper import MAIN_TABLE, Wrapper
from untemplate.pipeline import batches, fetch_step, publish_step
from untemplate.pipeline.outcome import Outcome
from untemplate.pipeline.state import Begun, Decision, State
from untemplate.spec.site import Spec
from untemplate.storage import audit, manifest, wrappers
from untemplate.storage.audit import RunResult
from untemplate.storage.home import Home

BATCH_SIZE = 100  # about a second's work, so that workers end together
MAX_BATCHES = 1000  # Airflow maps a task over 1,024 items at most

Progress: TypeAlias = Callable[[str, str, int, int | None], None]  # step, round, pages done, pages in all


class Run:
    """All state is under the home, so a task may make its own `Run` from the same spec, home and id."""

    def __init__(
        self,
        spec: Spec,
        home: Home | str | os.PathLike[str] | None = None,
        run_id: str | None = None,
        *,
        variables: Mapping[str, str] | None = None,
        progress: Progress | None = None,
        batch_size: int = BATCH_SIZE,
    ) -> None:
        self.spec = spec
        self.home = Home(home)
        self.id = safe_id(run_id) if run_id else f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{secrets.token_hex(3)}"
        self.variables = os.environ if variables is None else variables
        self.progress: Progress = progress or (lambda *_: None)
        self.batch_size = batch_size
        self._state = State(spec, self.home, self.id)
        self._extractors: dict[tuple[str, bool], batches.Extractor] = {}

    @property
    def rounds(self) -> list[str]:
        return self._state.rounds

    def start(self, replay: str | None = None) -> None:
        """Pins the wrapper version. With `replay`, the run takes that past run's pages and its place in history."""
        published = manifest.load(self.home, self.spec.name)
        publish_step.finish(self.home, self.spec.name, published)
        if (entry := published.entry(self.id)) and entry.status == "ok":
            return
        self._state.forget()
        self._extractors.clear()
        now = datetime.now(UTC)
        # A clock that is behind another machine's must not file this run before those already published.
        as_of = max([now, *(entry.as_of + timedelta(microseconds=1) for entry in published.runs[-1:])])
        pinned = self._state.store.latest()
        begun = Begun(now, as_of, pinned, published.next_version(pinned))
        if replay is not None:
            past = published.entry(replay) or published.entry(safe_id(replay))
            if past is None:
                raise SpecError(f"{self.spec.name} has no run {replay!r}; {self.spec.name}._runs lists them")
            begun.as_of, begun.pages_of = past.as_of, past.pages_of or past.id
        self._state.put("start", begun)

    def fetch(self, round: str = MAIN_TABLE) -> int:
        """Gives the number of pages."""
        if self._published():
            return len(self._state.archive.refs(self.id, round))
        state = self._state
        if round != MAIN_TABLE:
            outcome = Outcome()
            for earlier in self.rounds[: self.rounds.index(round)]:
                outcome.add_round(state, earlier)
            if outcome.failures:  # so the site is spared a crawl whose rows could not be published
                raise RunError("; ".join(outcome.failures))
        for later in self.rounds[self.rounds.index(round) :]:
            state.forget(f"{later}/")
        self._extractors.clear()
        self.progress("fetch", round, 0, None)
        index = fetch_step.collect(state, round, self.variables, lambda done: self.progress("fetch", round, done, None))
        state.save_index(round, index)
        if round == MAIN_TABLE and not index.refs:
            raise RunError("; ".join(["there are no pages", *index.gaps, *index.warnings]))
        return len(index.refs)

    @collector_paused()  # until the sample's trees are garbage, so that they are looked through once
    def learn(self, round: str = MAIN_TABLE) -> list[int]:
        """Learns, unless the stored wrapper fits the spec. Gives the batches to extract."""
        if self._published():
            return []
        state = self._state
        count = len(state.index(round).refs)
        previous = state.wrapper(round)
        decision = Decision(batch_size=max(self.batch_size, -(-count // MAX_BATCHES)))
        if count and not (previous and learner.is_current(self.spec, previous, round)):
            self.progress("learn", round, 0, None)
            sample = learner.sample_for(self.spec, count, partial(state.page, round), round)
            try:
                learned = learner.learn(self.spec, list(sample.values()), previous, round) if sample else None
            except RunError:
                state.put(f"{round}/survey", list(batches.survey(state, round)))
                raise
            if learned is None:
                state.put(f"{round}/survey", pages := list(batches.survey(state, round)))
                raise RunError(f"none of the {count} pages can be learned from; {batches.commonest_rejection(pages)}")
            decision.wrapper = self._numbered(learned.wrapper)
            decision.sample, decision.warnings = list(sample), learned.warnings
            decision.scores = [{"round": round, **score} for score in learned.scores]
            for page in sample.values():
                free(page)
        state.put(f"{round}/learn", decision)
        self._extractors.clear()
        return list(range(len(state.batches(round))))

    def extract(self, round: str, batch: int, again: bool = False) -> int:
        """Gives the number of pages in the batch."""
        if (round, again) not in self._extractors:
            if self._published():
                return 0
            self._extractors[round, again] = batches.Extractor(self._state, round, again)
        extractor = self._extractors[round, again]
        extractor.extract(batch)
        return len(extractor.batches[batch])

    @collector_paused()
    def judge(self, round: str = MAIN_TABLE) -> list[int]:
        """Widens or repairs, once. Gives the batches to extract again: all or none, so one wrapper makes all rows."""
        if self._published():
            return []
        state, decision = self._state, Decision()
        wrapper = state.wrapper(round, "learn")
        if wrapper is not None and state.index(round).refs:
            self.progress("judge", round, 0, None)
            tally = Tally()
            for summary in batches.summaries(state, round, again=False):
                tally.merge(summary.tally)
            last = next(manifest.load(self.home, self.spec.name).newest_first(), None) if tally.mismatched else None
            load, tried = partial(state.page, round), last.unrepaired if last else ()
            found = judgement.judge(self.spec, wrapper, tally, load, round, unrepaired=tried)
            decision = Decision(
                failures=found.failures, warnings=found.warnings, pending=found.pending, unrepaired=found.unrepaired
            )
            if found.wrapper and found.pending:
                candidate = replace(found.wrapper, version=max(wrapper.version + 1, state.begun.next_version))
                state.store.propose(wrappers.files_of(candidate, {round: [state.page(round, n) for n in found.sample]}))
            elif found.wrapper:
                decision.wrapper, decision.sample = self._numbered(found.wrapper), list(found.sample)
        state.put(f"{round}/judge", decision)
        self._extractors.pop((round, True), None)
        return list(range(len(state.batches(round)))) if decision.wrapper else []

    def publish(self) -> RunResult:
        """Publishes the rows if they pass the checks. Either way, records the run."""
        if entry := self._published():
            return audit.result_of(self.home, self.spec.name, entry)
        self.progress("publish", MAIN_TABLE, 0, None)
        return publish_step.publish(self._state)

    def fail(self, reason: str) -> RunResult:
        """Records that a step raised an error. Its work is kept, and a retry that succeeds replaces the record."""
        if entry := self._published():
            return audit.result_of(self.home, self.spec.name, entry)
        return publish_step.fail(self._state, reason)

    def discard(self) -> None:
        """Removes the work in progress of a run that won't be retried. If it was interrupted, its pages stay."""
        published = manifest.load(self.home, self.spec.name)
        publish_step.finish(self.home, self.spec.name, published)
        self._state.forget()
        folder = f"{self._state.archive.root}/{self.id}"
        if published.entry(self.id) is None and any(name.endswith(".warc.gz") for name in self.home.names(folder)):
            self._state.put("interrupted", True)  # so that the next run finds its pages
        elif published.entry(self.id) is None:
            self.home.remove(folder)

    def _published(self) -> manifest.Entry | None:
        entry = manifest.load(self.home, self.spec.name).entry(self.id)
        return entry if entry and entry.status == "ok" else None

    def _numbered(self, wrapper: Wrapper) -> Wrapper:
        begun = self._state.begun
        return replace(wrapper, version=begun.next_version, reason=wrapper.reason if begun.pinned else "learned")


def safe_id(run_id: str) -> str:
    """The id as a file name. Different ids stay different."""
    if re.fullmatch(r"[A-Za-z0-9][\w-]{0,99}", run_id, re.ASCII):
        return run_id
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", run_id).strip("-_")[:80] or "run"
    return f"{readable}-{hashlib.sha256(run_id.encode(errors='replace')).hexdigest()[:8]}"
