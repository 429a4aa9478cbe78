"""A whole run in one call."""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeAlias, cast

from msgspec.structs import replace

from untemplate.loading.address import Connector
from untemplate.model.errors import SpecError, UntemplateError
from untemplate.model.wrapper import MAIN_TABLE
from untemplate.page.files import MARKUP
from untemplate.pipeline import spec_source
from untemplate.pipeline import workers as pool
from untemplate.pipeline.steps import Progress, Run
from untemplate.spec.load import load_spec
from untemplate.spec.site import Spec
from untemplate.storage import audit, manifest
from untemplate.storage.audit import RunResult
from untemplate.storage.home import Home

Address: TypeAlias = str | os.PathLike[str] | None
SpecSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | Spec

log = logging.getLogger("untemplate")


def run(
    spec: SpecSource, home: Address = None, workers: int | None = None, progress: Progress | None = None
) -> RunResult:
    if not _names_pages(spec):
        return drive(Run(_spec(spec), home, progress=progress), workers)
    made, fetch = spec_source.spec_for_pages([os.fspath(cast("str", spec))], Home(home))
    result = drive(Run(made, home, progress=progress), workers)
    if result.status != "failed":
        spec_source.note_source(Home(home), made.name, fetch)
    return result


def _names_pages(source: SpecSource) -> bool:
    """Any other file is a spec, whatever its suffix."""
    if not isinstance(source, str | os.PathLike) or spec_source.is_spec(given := os.fspath(source)):
        return False
    is_page = given.lower().removesuffix(".gz").endswith((*MARKUP, *spec_source.WARC_SUFFIXES))
    return is_page or "://" in given or "*" in given or spec_source.local_path(given).is_dir()


def replay(
    spec: SpecSource,
    run_id: str | None = None,
    home: Address = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> RunResult:
    """Extracts a past run's pages (by default the last run's) with today's wrapper. Its rows replace that run's."""
    run = Run(_spec(spec), home, progress=progress)
    if run_id is None:
        past = manifest.load(run.home, run.spec.name).runs
        if not past:
            raise SpecError(f"{run.spec.name} has no run to replay in {run.home.address}")
        run_id = past[-1].id
    return drive(run, workers, run_id)


def _spec(spec: SpecSource) -> Spec:
    return spec if isinstance(spec, Spec) else load_spec(os.fspath(spec) if isinstance(spec, os.PathLike) else spec)


def drive(run: Run, workers: int | None, replay: str | None = None, connector: Connector | None = None) -> RunResult:
    return loaded(run, published(run, workers, replay), connector)


def loaded(run: Run, result: RunResult, connector: Connector | None = None) -> RunResult:
    if result.status != "ok" or run.spec.publish.to is None:
        return result
    from untemplate.loading import tables

    run.progress("load", MAIN_TABLE, 0, None)
    try:
        return replace(result, loaded=tables.load(run.spec, run.home, run.variables, connector))
    except tables.LoadError as error:
        return replace(result, status="unloaded", reason=str(error))


def published(run: Run, workers: int | None, replay: str | None = None) -> RunResult:
    if workers is not None and workers < 1:
        raise SpecError(f"workers must be 1 or more, not {workers}")
    started_at = datetime.now(UTC)
    try:
        run.start(replay)
        for round in run.rounds:
            _round(run, round, workers or pool.cores())
        return run.publish()
    except SpecError:
        raise
    except Exception as error:
        reason = explained(error)
        with suppress(OSError, UntemplateError):
            return run.fail(reason)
        warning = f"the run could not be recorded in {audit.RUNS}"
        return replace(failure(run.spec.name, run.id, reason, started_at), warnings=[warning])
    finally:
        with suppress(OSError, UntemplateError):
            run.discard()


def failure(site: str, run_id: str, reason: str, started_at: datetime) -> RunResult:
    """The result of a run that left no record."""
    now = datetime.now(UTC)
    return RunResult(site=site, run_id=run_id, status="failed", reason=reason, started_at=started_at, finished_at=now)


def _round(run: Run, round: str, workers: int) -> None:
    total = run.fetch(round)

    def extract(batches: list[int], again: bool) -> None:
        if batches:
            run.progress("extract", round, 0, total)
            pool.extract(run, round, batches, again, workers, lambda done: run.progress("extract", round, done, total))

    extract(run.learn(round), again=False)
    extract(run.judge(round), again=True)


def explained(error: Exception) -> str:
    if isinstance(error, UntemplateError):
        return str(error)
    if isinstance(error, OSError):
        return f"a file can't be read or written: {error}"
    log.error("the run met an unexpected error", exc_info=error)
    return f"unexpected {type(error).__name__}: {error}"
