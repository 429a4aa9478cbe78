"""Ends a run: writes its files under new names, and commits them and its wrapper version with one manifest."""

from __future__ import annotations

import secrets
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime

import msgspec
import pyarrow as pa

from untemplate.engine.formats import StorageError
from untemplate.model.errors import RunError
from untemplate.model.wrapper import MAIN_TABLE, Wrapper
from untemplate.pipeline import batches, spec_source, transform
from untemplate.pipeline.outcome import Outcome
from untemplate.pipeline.state import Begun, State, staging
from untemplate.spec import rounds
from untemplate.spec.engine_keys import engine_keys
from untemplate.spec.publish import Publish
from untemplate.storage import audit, current, manifest, merged_tables, packs, trash, wrappers
from untemplate.storage.audit import RunResult
from untemplate.storage.home import Home
from untemplate.storage.manifest import Entry, Manifest
from untemplate.storage.warehouse import Writer

NEW_VERSION = "wrapper"  # among the staged files


def publish(state: State) -> RunResult:
    outcome = Outcome()
    for round in state.rounds:
        outcome.add_round(state, round)
    keys = state.spec.publish
    retires = keys.missing == "retire" and MAIN_TABLE in outcome.whole_rounds
    if not outcome.failures and not state.begun.pages_of and (keys.mode == "replace" or retires):
        for last in manifest.load(state.home, state.spec.name).history(MAIN_TABLE)[-1:]:
            outcome.compare(last.rows)
    return _commit(state, outcome)


def fail(state: State, reason: str) -> RunResult:
    """Records a run that can't go on, with as much of its pages' outcomes as it had found."""
    outcome = Outcome()
    for round in state.rounds:
        known = len(outcome.pages)
        try:
            outcome.add_round(state, round)
        except Exception:  # a step is missing, or this is the very error that ended the run
            with suppress(RunError):
                outcome.add_fetch(state, round)
                if len(outcome.pages) == known:
                    outcome.pages += _unjudged_pages(state, round)
            break
    outcome.warnings = [failure for failure in outcome.failures if failure not in reason] + outcome.warnings
    outcome.failures = [reason]
    return _commit(state, outcome)


def _unjudged_pages(state: State, round: str) -> list[audit.PageRow]:
    if (surveyed := state.get(f"{round}/survey", list[audit.PageRow])) is not None:
        return surveyed
    return [page for summary in batches.summaries(state, round, again=False) for page in summary.pages]


def finish(home: Home, site: str, published: Manifest) -> str | None:
    """Moves committed runs' wrappers into the store, and their rows into current/. Gives a warning, if any.

    If a run dies just after its commit, its staging folder is still there, and the next run does this.
    """
    runs = [entry for entry in map(published.entry, home.names(staging(site))) if entry and entry.status == "ok"]
    for entry in runs:
        if entry.wrapper_version and (data := home.read(f"{staging(site)}/{entry.id}/{NEW_VERSION}")):
            # A version approved in the same instant has taken the number, and stays in force.
            with suppress(wrappers.VersionTaken):
                wrappers.WrapperStore(home, site).add(entry.wrapper_version, msgspec.msgpack.decode(data))
    try:
        if runs:
            current.refresh(home, site)
    except (OSError, StorageError) as error:  # which must not keep a new run from replacing a damaged table
        return f"{home.locate(manifest.folder(site))}/current is behind until the next run: {error}"
    for entry in runs:
        home.remove(f"{staging(site)}/{entry.id}")
    return None


def _commit(state: State, outcome: Outcome) -> RunResult:
    spec, home = state.spec, state.home
    now = datetime.now(UTC)
    begun = state.get("start", Begun) or Begun(now, now, None, 0)
    wrapper = None if outcome.failures else state.wrapper()
    files = _stage_version(state, wrapper) if wrapper and wrapper.version != begun.pinned else None
    keys = {name: key for name in state.rounds if (key := getattr(rounds.table_spec(spec, name), "key", ()))}
    with Writer(home, spec.name, f"data/{state.id}", secrets.token_hex(4)) as writer:
        tables = {}
        if wrapper:
            tables = {table: writer.write(table, parts) for table, parts in _tables(state, wrapper)}
            outcome.warnings += writer.key_warnings(tables[MAIN_TABLE], spec.publish.key)
            for table in filter(tables.get, keys):
                warnings = writer.key_warnings(tables[table], keys[table], f"{table}: key")
                outcome.warnings += [f"{table}: {warning}" for warning in warnings]
            if spec.publish.missing == "retire" and MAIN_TABLE not in outcome.whole_rounds:
                outcome.warnings.append("no record was retired, since pages or records were missing or rejected")
        result = _result(state, begun, outcome, wrapper, {name: written.rows for name, written in tables.items()})
        audits = {
            audit.RUNS: writer.write(audit.RUNS, [audit.run_table(result)]),
            audit.PAGES: writer.write(audit.PAGES, [audit.page_table(state.id, outcome.pages)]),
        }
        if outcome.doubts:
            audits[audit.DOUBTS] = writer.write(audit.DOUBTS, [audit.doubt_table(state.id, outcome.doubts)])
        while True:
            published = manifest.load(home, spec.name)
            if (earlier := published.entry(state.id)) and earlier.status == "ok":
                return audit.result_of(home, spec.name, earlier)  # another attempt at this step came first
            if files:
                finish(home, spec.name, published)
                state.store.check_free(begun.next_version, files)
            entry = Entry(
                state.id,
                result.status,
                begun.as_of,
                {name: published.file(*written[:2]) for name, written in audits.items()},
                {name: published.file(*written[:2], _renamed(wrapper, name)) for name, written in tables.items()},
                spec.publish.mode,
                [table.name for table in wrapper.tables if table.round in outcome.whole_rounds] if wrapper else [],
                result.wrapper_version,
                begun.pages_of,
                dict(outcome.rows) if wrapper else {},
                unrepaired=outcome.unrepaired,
            )
            before = published.paths()
            _add(writer, published, entry, spec.publish, keys)
            if writer.commit(published, before):
                break
    # The run is published whatever happens now, and the next one does what is left undone.
    try:
        trouble = finish(home, spec.name, published)
        spec_source.note_file(home, spec)
        if wrapper:
            state.store.keep_keys(engine_keys(spec))
        trash.empty(home, spec.name, published)
        packs.compact(home, spec.name, published)
    except (OSError, StorageError) as error:
        trouble = f"the run is recorded, but its tidying up is left to the next: {error}"
    return msgspec.structs.replace(result, warnings=[*result.warnings, trouble]) if trouble else result


def _add(writer: Writer, published: Manifest, entry: Entry, publish: Publish, keys: dict[str, tuple[str, ...]]) -> None:
    last = published.last_published()
    follows = last is not None and last.mode == entry.mode and last.as_of < entry.as_of and not entry.pages_of
    keeps_columns = all(
        (earlier.tables[name].schema, earlier.tables[name].renamed) == (file.schema, file.renamed)
        for name, file in entry.tables.items()
        for earlier in published.history(name)[-1:]
    )
    packs.add(writer, published, entry)
    if not entry.tables:
        return
    if not (follows and keeps_columns and entry.mode == "append"):
        published.epoch = f"{entry.id}-{writer.token}"
    rules = publish.key, keys, publish.missing == "retire"
    follows &= rules == (published.key, published.keys, published.retires)
    published.key, published.keys, published.retires = rules
    if entry.mode == "merge":
        merged_tables.merge(writer, published, entry if follows else None)
    else:
        published.merged, published.sightings = {}, {}


def _stage_version(state: State, wrapper: Wrapper) -> wrappers.Files:
    samples: dict[str, set[int]] = {}
    for round, decision in state.decisions():
        samples.setdefault(round, set()).update(decision.sample)
    pages = {round: [state.page(round, number) for number in sorted(samples[round])] for round in samples}
    files = wrappers.files_of(wrapper, pages)
    state.home.write(f"{state.folder}/{NEW_VERSION}", msgspec.msgpack.encode(files))
    return files


def _tables(state: State, wrapper: Wrapper) -> Iterator[tuple[str, Iterable[pa.RecordBatch]]]:
    for round in state.rounds:
        for table in batches.tables_of(wrapper, round) if state.index(round).refs else ():
            yield table.name, transform.shaped(state, round, table.name, wrapper.version)


def _renamed(wrapper: Wrapper | None, name: str) -> manifest.Renamed:
    table = wrapper.table(name) if wrapper else None
    columns = table.columns if table else ()
    return tuple((column.learned_as, column.name) for column in columns if column.learned_as and not column.group)


def _result(state: State, begun: Begun, outcome: Outcome, wrapper: Wrapper | None, rows: dict[str, int]) -> RunResult:
    decisions = [decision for _, decision in state.decisions()]
    changes = [decision.wrapper.reason for decision in decisions if decision.wrapper] if wrapper else []
    filtered = {table: outcome.rows[table] - count for table, count in rows.items() if outcome.rows[table] > count}
    emptied = [f"transform.where left out all {filtered[name]} rows of {name}" for name in filtered if not rows[name]]
    return RunResult(
        site=state.spec.name,
        run_id=state.id,
        status="failed" if outcome.failures else "ok",
        reason="; ".join(dict.fromkeys(outcome.failures)),
        started_at=begun.started_at,
        finished_at=datetime.now(UTC),
        pages=dict(Counter(page.outcome for page in outcome.pages)),
        rows=rows,
        complete=outcome.complete and bool(outcome.pages),
        wrapper_version=wrapper.version if wrapper else begun.pinned,
        wrapper_change=wrapper.reason if wrapper and changes else None,
        pending_review=any(decision.pending for decision in decisions),
        lost_columns=outcome.lost_columns,
        warnings=list(dict.fromkeys([*outcome.warnings, *emptied])),
        fill_rates=outcome.fill_rates,
        unparsed=dict(outcome.unparsed),
        scores=[score for decision in decisions for score in decision.scores],
        replay_of=begun.pages_of,
        doubts=outcome.doubt_counts,
        filtered=filtered,
    )
