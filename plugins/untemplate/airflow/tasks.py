"""A site's run as a graph of tasks."""

from __future__ import annotations

from datetime import timedelta
from pathlib import Path
from typing import Any

from airflow.sdk import TaskGroup, TriggerRule

from untemplate.airflow.assets import LOADED, table_asset
from untemplate.airflow.notifications import Notify
from untemplate.airflow.operators import Address, Extract, Fetch, Judge, Learn, Load, Publish, notify_of_failure
from untemplate.model.wrapper import MAIN_TABLE
from untemplate.spec import rounds
from untemplate.spec.airflow import Airflow
from untemplate.spec.load import load_spec
from untemplate.spec.site import Spec

# A task mapped over no batches is skipped. The next still runs, unless the one that gave the batches was skipped too.
AFTER_BATCHES = TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS


def site_tasks(
    spec: Address, home: Address | None = None, *, group_id: str | None = None, notify: Notify = ()
) -> TaskGroup:
    """Adds a site's run to the current DAG, as a task group that is named after the site. Raises `SpecError`."""
    path = Path(spec).absolute()
    loaded = load_spec(path, check_sql=False)
    with TaskGroup(group_id or loaded.name) as group:
        add_tasks(path, loaded, home, notify)
    return group


def add_tasks(path: Path, spec: Spec, home: Address | None, notify: Notify) -> None:
    shared = {"spec": str(path), "home": home and str(home), **task_settings(spec.airflow)}
    fetching = {"pool": spec.airflow.fetch_pool} if spec.airflow.fetch_pool else {}
    tables = rounds.names(spec)
    tasks: list[Any] = []
    for round in tables:
        suffix = "" if round == MAIN_TABLE else f"_{round}"
        common: dict[str, Any] = {**shared, "round": round}
        joining = {"trigger_rule": AFTER_BATCHES} if tasks else {}
        fetch = Fetch(task_id=f"fetch{suffix}", **common | fetching | joining)
        learn = Learn(task_id=f"learn{suffix}", **common)
        extract = Extract.partial(task_id=f"extract{suffix}", again=False, **common).expand(batch=learn.output)
        judge = Judge(task_id=f"judge{suffix}", trigger_rule=AFTER_BATCHES, **common)
        repair = Extract.partial(task_id=f"repair{suffix}", again=True, **common).expand(batch=judge.output)
        fetch.set_upstream(tasks[-2:])
        learn.set_upstream(fetch)
        judge.set_upstream([learn, extract])
        tasks += [fetch, learn, extract, judge, repair]
    outlets = [table_asset(spec.name, table) for table in tables]
    publish = Publish(task_id="publish", trigger_rule=AFTER_BATCHES, outlets=outlets, notify=notify, **shared)
    publish.set_upstream(tasks[-2:])
    tasks.append(publish)
    if spec.publish.to:
        tasks.append(Load(task_id="load", outlets=[table_asset(spec.name, LOADED)], **shared))
        tasks[-1].set_upstream(publish)
    for task in tasks:
        notify_of_failure(task, notify)


def task_settings(settings: Airflow) -> dict[str, Any]:
    given = settings.model_dump(include={"owner", "retries", "pool", "queue"}, exclude_none=True)
    spans = {"retry_delay": settings.retry_delay, "execution_timeout": settings.timeout}
    return given | {name: timedelta(seconds=seconds) for name, seconds in spans.items() if seconds is not None}
