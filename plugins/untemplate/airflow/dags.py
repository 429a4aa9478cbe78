"""Makes a DAG of each spec in a folder. A broken spec costs no other its DAG."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from textwrap import indent
from typing import Any
from zoneinfo import ZoneInfo

from airflow.sdk import DAG, BaseOperator, Context, get_parsing_context
from airflow.sdk.exceptions import AirflowFailException, AirflowTimetableInvalid

from untemplate.airflow import notifying
from untemplate.airflow.notifying import Notify
from untemplate.airflow.operators import Address
from untemplate.airflow.tasks import add_tasks
from untemplate.model.errors import SpecError, UntemplateError
from untemplate.pipeline import rounds
from untemplate.spec.airflow import Airflow
from untemplate.spec.load import load_spec
from untemplate.spec.site import Spec

PREFIX = "untemplate_"
_NAME = re.compile(r"""^name:[ \t]*["']?([\w-]{1,100})""", re.MULTILINE | re.ASCII)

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
        except UntemplateError as error:
            log.error("%s", error)
            dags.append(_broken_dag(file.name, str(error), notify, dict(default_args or {})))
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
        spec = load_spec(path)
        return _File(path, spec.name, spec)
    except UntemplateError as error:
        name = re.sub(r"[^\w-]+", "_", path.stem)[:100]
        with suppress(OSError):
            if written := _NAME.search(path.read_text("utf-8-sig", errors="replace")):
                name = written[1]
        return _File(path, name.lower(), error)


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
            raise SpecError(
                f'{path}: schedule: {spec.schedule!r} is no schedule; write a preset such as "@daily", '
                'or a cron expression such as "30 6 * * *"'
            ) from error
        add_tasks(path, spec, home, notify)
        dag.auto_register = True  # only now, since Airflow would register a half-made DAG too
    return dag


def _broken_dag(name: str, reason: str, notify: Notify, default_args: dict[str, Any]) -> DAG:
    """It has the site's DAG id, so a site that was running fails every day instead of stopping in silence."""
    with DAG(
        PREFIX + name,
        description=f"Broken spec: {reason}"[:1000],
        doc_md=f"This site's spec is broken:\n\n{indent(reason, '    ')}",
        schedule="@daily",
        catchup=False,
        tags={"untemplate", "broken"},
        default_args=default_args,
    ) as dag:
        BrokenSpec(task_id="broken_spec", site=name, reason=reason, notify=notify)
    return dag


class BrokenSpec(BaseOperator):
    ui_color = "#f8d0cc"

    def __init__(self, *, site: str, reason: str, notify: Notify, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.site = site
        self.reason = reason
        self.notify = notify

    def execute(self, context: Context) -> None:
        notifying.send(context, self.site, Airflow(), self.notify, {"failure": self.reason})
        raise AirflowFailException(self.reason)
