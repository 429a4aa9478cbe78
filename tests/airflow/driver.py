"""Runs in a process of its own, since importing Airflow changes logging, signals and the environment for good."""

import atexit
import gc
import os
import sys
from types import SimpleNamespace

told = []


def tell(context):
    """A DAG's `notify`."""
    told.append(context["untemplate"])


def start(environment):
    for name in [name for name in os.environ if name.startswith(("AIRFLOW", "UNTEMPLATE"))]:
        del os.environ[name]
    os.environ.update(environment)
    # Collecting and freeing Airflow's objects would cost seconds.
    gc.disable()
    atexit.register(os._exit, 0)


def migrate():
    from airflow.utils.db import initdb

    initdb()


def evaluate(expression, environment=None):
    """An expression's value, where `dags` and `errors` are those of the DAGs folder as it is now."""
    from unittest.mock import patch

    from airflow.dag_processing.dagbag import DagBag

    with patch.dict(os.environ, environment or {}):
        bag = DagBag()
    return eval(expression, {"dags": bag.dags, "errors": bag.import_errors, "sys": sys})


def providers():
    from airflow import plugins_manager
    from airflow.providers_manager import ProvidersManager

    return list(ProvidersManager().providers), plugins_manager.get_import_errors()


def store(variables, connections):
    from airflow.models import Connection, Variable
    from airflow.utils.session import create_session

    for key, value in variables.items():
        Variable.set(key, value)
    with create_session() as session:
        session.add_all(Connection(conn_id=name, **fields) for name, fields in connections.items())


def lose(dag_id, task_id, map_index=-1):
    """What the DAG processor tells, when the scheduler finds that the worker of a task of the last run is gone."""

    import psutil
    import structlog
    from airflow.api_fastapi.execution_api.datamodels import taskinstance as api
    from airflow.callbacks.callback_requests import TaskCallbackRequest
    from airflow.dag_processing.dagbag import DagBag
    from airflow.dag_processing.processor import _execute_task_callbacks
    from airflow.models import DagRun
    from airflow.sdk.execution_time.supervisor import (
        InProcessSupervisorComms,
        InProcessTestSupervisor,
        set_supervisor_comms,
    )
    from airflow.utils.session import create_session
    from sqlalchemy import select

    with create_session() as session:
        last = session.scalars(select(DagRun).filter_by(dag_id=dag_id).order_by(DagRun.id.desc())).first()
        instance = last.get_task_instance(task_id, session=session, map_index=map_index)
        request = TaskCallbackRequest(
            filepath="mine.py",
            bundle_name="dags-folder",
            bundle_version=None,
            ti=api.TaskInstance.model_validate(instance, from_attributes=True),
            context_from_server=api.TIRunContext(
                dag_run=api.DagRun.model_validate(last, from_attributes=True), max_tries=0
            ),
        )
    # The processor answers a callback's questions, such as for an XCom, as a task's supervisor does.
    supervisor = InProcessTestSupervisor(
        id=instance.id,
        pid=os.getpid(),
        process=psutil.Process(),
        process_log=structlog.get_logger(),
        client=InProcessTestSupervisor._api_client(),
    )
    supervisor.comms = InProcessSupervisorComms(supervisor=supervisor)
    told.clear()
    with set_supervisor_comms(supervisor.comms):
        _execute_task_callbacks(DagBag(), request, structlog.get_logger())
    return list(told)


def run(dag_id, at=None):
    """With no logical date, as a manual run. Runs `at` one time have one run id, as a run and its clearing do."""
    from airflow.dag_processing.dagbag import DagBag
    from airflow.models.asset import AssetEvent
    from airflow.models.xcom import XComModel
    from airflow.utils.session import create_session
    from sqlalchemy import select

    bag = DagBag()
    assert not bag.import_errors
    dag, errors = bag.dags[dag_id], {}
    for task in dag.tasks:
        task.on_failure_callback = [
            *task.on_failure_callback,
            lambda context: errors.update({context["ti"].task_id: str(context["exception"])}),
        ]
    told.clear()
    done = dag.test(logical_date=at, run_after=at)
    with create_session() as session:
        tasks = sorted(done.get_task_instances(session=session), key=lambda task: task.map_index)
        events = session.scalars(select(AssetEvent).filter_by(source_dag_id=dag_id, source_run_id=done.run_id))
        xcoms = session.scalars(select(XComModel).filter_by(dag_id=dag_id, run_id=done.run_id, key="return_value"))
        return SimpleNamespace(
            state=str(done.state),
            tasks={name: " ".join(str(task.state) for task in tasks if task.task_id == name) for name in dag.task_ids},
            tries={task.task_id: task.try_number for task in tasks},
            xcoms={xcom.task_id: xcom.value for xcom in xcoms},
            events={event.asset.name: event.extra for event in events},
            errors=errors,
            told=list(told),
        )
