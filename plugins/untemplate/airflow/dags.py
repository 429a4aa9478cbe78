"""Makes a DAG of each spec in a folder. A broken spec costs no other its DAG."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from textwrap import indent
from typing import Any
from zoneinfo import ZoneInfo

from airflow.sdk import DAG, get_parsing_context
from airflow.sdk.exceptions import AirflowTimetableInvalid

from untemplate.airflow import broken_spec
from untemplate.airflow.notifications import Notify
from untemplate.airflow.operators import Address, BrokenSpec, notify_of_failure
from untemplate.airflow.tasks import add_tasks, task_settings
from untemplate.model.errors import SpecError, UntemplateError
from untemplate.spec import rounds
from untemplate.spec.load import load_spec
from untemplate.spec.site import SCHEDULE_REMEDY, Spec

PREFIX = "untemplate_"

log = logging.getLogger("untemplate")


@dataclass
class _File:
    path: Path
    name: str
    spec: Spec | UntemplateError


def site_dags(
    folder: Address,
    home: Address | None = None,
    *,
    notify: Notify = (),
    default_args: Mapping[str, Any] | None = None,
) -> list[DAG]:
    """Makes the DAG `untemplate_NAME` of each YAML file in the folder, but for those that begin with "_" or ".".

    `home` is by default $UNTEMPLATE_HOME, or else Airflow's home. `notify` takes Airflow callbacks or notifiers.
    `default_args` apply where a spec is silent.
    """
    dags = []
    for file in _files(Path(folder).absolute(), get_parsing_context().dag_id):
        try:
            if isinstance(file.spec, UntemplateError):
                raise file.spec
            dags.append(_site_dag(file.path, file.spec, home, notify, dict(default_args or {})))
        except Exception as error:  # Airflow has limits of its own, and an error here would cost every DAG
            reason = str(error) if isinstance(error, UntemplateError) else f"{file.path}: Airflow refuses it: {error}"
            log.error("%s", reason)
            dags.append(_broken_dag(file, reason, notify, dict(default_args or {})))
    return dags


def _files(folder: Path, wanted: str | None) -> Iterator[_File]:
    """A worker parses the DAG file again for every task. It says which DAG is `wanted`, and is spared the others."""
    paths = sorted(
        path for path in folder.iterdir() if path.suffix.lower() in (".yaml", ".yml") and path.name[0] not in "_."
    )
    for path in paths:
        if PREFIX + path.stem == wanted and (file := _read(path)).name == path.stem:
            yield file
            return
    taken: dict[str, Path] = {}
    for file in sorted(map(_read, paths), key=lambda file: file.name != file.path.stem):
        name = file.name
        if name in taken:
            file.spec = SpecError(f"{file.path}: name: {taken[name]} is named {name!r} too; rename one")
            while file.name in taken:
                file.name += ".duplicate"  # no site's name has a dot
        taken[file.name] = file.path
        if wanted in (None, PREFIX + file.name):
            yield file


def _read(path: Path) -> _File:
    try:
        spec = load_spec(path, check_sql=False)  # the first task does that
        return _File(path, spec.name, spec)
    except UntemplateError as error:
        return _File(path, broken_spec.name_of(path), error)
    except Exception as error:  # such as a plugin's, which must cost no other site its DAG
        return _File(path, broken_spec.name_of(path), SpecError(f"{path}: unexpected {type(error).__name__}: {error}"))


def _site_dag(path: Path, spec: Spec, home: Address | None, notify: Notify, default_args: dict[str, Any]) -> DAG:
    zone = spec.airflow.timezone
    tables = ", ".join(f"{spec.name}.{table}" for table in rounds.names(spec))
    with DAG(
        PREFIX + spec.name,
        description=f"Publishes {tables}, by {path.name}",
        schedule=spec.schedule,
        start_date=datetime(2020, 1, 1, tzinfo=ZoneInfo(zone)) if zone else None,  # a DAG takes its zone from this
        catchup=False,  # a site shows only the present
        max_active_runs=1,
        tags={"untemplate", *spec.airflow.tags},
        default_args=default_args,
        auto_register=False,
    ) as dag:
        try:
            dag.timetable.validate()
        except AirflowTimetableInvalid as error:
            raise SpecError(f"{path}: schedule: {spec.schedule!r} is no schedule; {SCHEDULE_REMEDY}") from error
        add_tasks(path, spec, home, notify)
        dag.auto_register = True  # only now, since Airflow would register a half-made DAG too
    return dag


def _broken_dag(file: _File, reason: str, notify: Notify, default_args: dict[str, Any]) -> DAG:
    """It has the site's DAG id, so a site that was running fails every day instead of stopping in silence."""
    settings = broken_spec.settings_of(file.path)
    with DAG(
        PREFIX + file.name,
        description=f"Broken spec: {reason}"[:1000],
        doc_md=f"This site's spec is broken:\n\n{indent(reason, '    ')}",
        schedule="@daily",
        catchup=False,
        tags={"untemplate", "broken", *settings.tags},
        default_args=default_args,
    ) as dag:
        task = BrokenSpec(task_id="broken_spec", spec=str(file.path), reason=reason, **task_settings(settings))
        notify_of_failure(task, notify)
    return dag
