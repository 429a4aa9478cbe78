"""Operators that call the pipeline's steps. The pipeline is imported only when a task runs."""

from __future__ import annotations

import copy
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from airflow.configuration import AIRFLOW_HOME
from airflow.sdk import BaseOperator
from airflow.sdk.exceptions import AirflowException, AirflowFailException, AirflowTaskTimeout

from untemplate.airflow import broken_spec, connections, notifications
from untemplate.airflow.assets import LOADED, table_asset
from untemplate.airflow.notifications import Notify
from untemplate.airflow.secrets import Secrets
from untemplate.model.errors import PluginError, RunError, SpecError, UntemplateError
from untemplate.model.wrapper import MAIN_TABLE
from untemplate.spec.airflow import Airflow
from untemplate.spec.load import load_spec

if TYPE_CHECKING:
    from airflow.sdk import Context

    from untemplate.pipeline.steps import Run
    from untemplate.storage.audit import RunResult

Address = str | os.PathLike[str]


class _SiteOperator(BaseOperator):
    template_fields: Sequence[str] = ("spec", "home")
    ui_color = "#d5eee6"

    def __init__(self, *, spec: Address, home: Address | None = None, notify: Notify = (), **kwargs: Any) -> None:
        super().__init__(**kwargs)
        # Airflow fills in no template in a `Path`.
        self.spec = str(spec) if isinstance(spec, os.PathLike) else spec
        self.home = str(home) if isinstance(home, os.PathLike) else home
        self.notify = notify

    def _run(self, context: Context, scope: str) -> Run:
        """Run ids repeat across DAGs, so the DAG and the `scope` within it are part of ours."""
        from untemplate.pipeline.steps import Run

        try:
            spec = load_spec(Path(self.spec))
            return Run(
                spec,
                self.home or os.environ.get("UNTEMPLATE_HOME") or AIRFLOW_HOME,
                f"{context['run_id']} {self.dag_id} {scope}".strip(),
                variables=Secrets(spec.airflow.secrets),
                batch_size=spec.airflow.batch_size,
            )
        except SpecError as error:
            raise AirflowFailException(str(error)) from None

    def _report(self, run: Run, result: RunResult, context: Context, failure: type[Exception]) -> dict[str, Any]:
        for warning in result.warnings:
            self.log.warning("%s", warning)
        news = notifications.news_of(result)
        if result.status == "failed":
            raise failure("; ".join(filter(None, [result.reason, news.get("review")])))
        if result.status == "unloaded":  # the news waits for a try that succeeds, or goes with the last failure
            raise failure("; ".join([result.reason, *news.values()]))
        self.log.info("Published the run %s: pages %s, rows %s", result.run_id, result.pages, result.rows)
        for table in run.rounds:
            if (asset := table_asset(result.site, table)) in self.outlets:
                context["outlet_events"][asset].extra = {
                    "run_id": result.run_id,
                    "rows": result.rows.get(table, 0),
                    "wrapper_version": result.wrapper_version,
                }
        notifications.send(context, result.site, run.spec.airflow, self.notify, news)
        reported: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(result))
        return reported


class UntemplateOperator(_SiteOperator):
    """A whole run in one task. Its XCom is the run's result, and a retry goes on from the pages it has.

    :param spec: the spec's path (templated).
    :param home: a folder or an object store's address (templated); by default $UNTEMPLATE_HOME, or else Airflow's home.
    :param workers: the most processes to use.
    :param notify: callbacks or notifiers, for the events under the spec's `airflow.notify_on`.
    """

    def __init__(
        self, *, spec: Address, home: Address | None = None, workers: int = 1, notify: Notify = (), **kwargs: Any
    ) -> None:
        super().__init__(spec=spec, home=home, notify=notify, **kwargs)
        self.workers = workers
        notify_of_failure(self, notify)

    @classmethod
    def partial(cls, **kwargs: Any) -> Any:
        """A mapped task is made only on its worker. If that is lost, Airflow has just the callbacks given here."""
        mapped = super().partial(**kwargs)
        notify = kwargs.get("notify") or getattr(mapped.kwargs["dag"], "default_args", {}).get("notify", ())
        mapped.kwargs["on_failure_callback"] = _with_notice(mapped.kwargs["on_failure_callback"], notify)
        return mapped

    def execute(self, context: Context) -> dict[str, Any]:
        from untemplate.pipeline.runner import drive

        index = context["ti"].map_index
        run = self._run(context, self.task_id if index in (None, -1) else f"{self.task_id} {index}")
        return self._report(run, drive(run, self.workers, connector=connections.destination), context, AirflowException)


class Step(_SiteOperator):
    """One step of a run. The steps of one task group share a run, and pass each other only batch numbers."""

    final_errors: tuple[type[Exception], ...] = (SpecError, RunError)  # another try, on the same pages, would not help

    def __init__(self, *, round: str = MAIN_TABLE, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.round = round

    def step(self, run: Run, context: Context) -> Any:
        raise NotImplementedError

    def execute(self, context: Context) -> Any:
        from untemplate.pipeline.runner import explained

        run = self._run(context, self.task_id.rpartition(".")[0])
        try:
            return self.step(run, context)
        except AirflowFailException:
            raise
        except (Exception, AirflowTaskTimeout) as error:
            reason = explained(error) if isinstance(error, Exception) else f"the task {self.task_id} timed out"
            final = isinstance(error, self.final_errors) and not isinstance(error, PluginError)
            if not final and _has_retries(context):
                raise AirflowException(reason) from error
            with suppress(OSError, UntemplateError):
                run.fail(reason)
            raise AirflowFailException(reason) from None


class Fetch(Step):
    final_errors = (SpecError,)

    def step(self, run: Run, context: Context) -> int:
        if self.round == MAIN_TABLE:
            run.start()
        count = run.fetch(self.round)
        # Only this task's retries can outlast a site that is down. The last goes on, so that `_pages` is complete.
        if _has_retries(context) and (trouble := self._trouble(run)):
            raise RunError(trouble)
        return count

    def _trouble(self, run: Run) -> str | None:
        from untemplate.storage.archive import Archive

        archive = Archive(run.home, run.spec.name)
        index = archive.index(run.id, self.round)
        if index is None or not index.refs:
            return None
        if index.gaps and not run.spec.publish.allow_partial:
            return index.gaps[0]
        failed = all(page.error or page.status >= 500 for page in map(archive.load, index.refs))
        return "every request failed" if failed else None


class Learn(Step):
    def step(self, run: Run, context: Context) -> list[int]:
        return run.learn(self.round)


class Extract(Step):
    def __init__(self, *, batch: int, again: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.batch = batch
        self.again = again

    def step(self, run: Run, context: Context) -> None:
        self.log.info("Read %d pages", run.extract(self.round, self.batch, self.again))


class Judge(Step):
    def step(self, run: Run, context: Context) -> list[int]:
        return run.judge(self.round)


class Publish(Step):
    def step(self, run: Run, context: Context) -> dict[str, Any]:
        return self._report(run, run.publish(), context, AirflowFailException)


class Load(_SiteOperator):
    """Makes the tables in `publish.to` equal to those now published, so it is safe to retry and to clear."""

    def execute(self, context: Context) -> dict[str, int]:
        from untemplate.loading import tables

        run = self._run(context, self.task_id.rpartition(".")[0])
        try:
            loaded = tables.load(run.spec, run.home, run.variables, connections.destination)
        except SpecError as error:
            raise AirflowFailException(str(error)) from None
        except UntemplateError as error:
            raise AirflowException(str(error)) from None
        if (asset := table_asset(run.spec.name, LOADED)) in self.outlets:
            context["outlet_events"][asset].extra = {"rows": dict(loaded)}
        return loaded


class BrokenSpec(BaseOperator):
    """Stands in for the tasks of a site whose spec can't be loaded."""

    ui_color = "#f8d0cc"

    def __init__(self, *, spec: str, reason: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.spec = spec
        self.reason = reason

    def execute(self, context: Context) -> None:
        raise AirflowFailException(self.reason)


def notify_of_failure(task: Any, notify: Notify) -> None:
    """Adds to the callbacks that the task has. Airflow calls them even if the task's worker has died."""
    task.on_failure_callback = _with_notice(task.on_failure_callback, notify)


def _with_notice(callbacks: Sequence[Any], notify: Notify) -> list[Any]:
    return [*(each for each in callbacks if getattr(each, "func", None) is not _failed), partial(_failed, notify)]


def _failed(notify: Notify, context: Context) -> None:
    task_id, path = context["task"].task_id, _spec_of(context)
    if path is None:
        site, settings = task_id, Airflow()
    else:
        try:
            spec = load_spec(path, check_options=False)
            site, settings = spec.name, spec.airflow
        except SpecError:
            site, settings = broken_spec.name_of(path), broken_spec.settings_of(path)
    reason = context.get("exception") or "its worker was lost"
    notifications.send(context, site, settings, notify, {"failure": f"the task {task_id} failed: {reason}"})


def _spec_of(context: Context) -> Path | None:
    """When a worker is lost, the DAG processor calls back, with a task that is neither unmapped nor rendered."""
    task: Any = context["task"]
    try:
        if task.is_mapped:
            own: Any = {**context, "ti": copy.copy(context["ti"])}
            task.render_template_fields(own)
            return Path(own["task"].spec)
        return Path(task.render_template(task.spec, context))
    except Exception:
        task.log.exception("the task's spec is not known, so the notice names the task")
        return None


def _has_retries(context: Context) -> bool:
    instance = context["ti"]
    return bool(context["task"].retries) and instance.try_number <= instance.max_tries
