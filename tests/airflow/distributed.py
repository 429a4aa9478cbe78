"""A site on two Celery workers, one of which dies. Too slow for the suite: `make test-distributed` runs it.

It needs PostgreSQL's and Redis's programs, and Airflow's providers for celery, postgres and redis.
"""

import json
import os
import random
import shutil
import tempfile
from contextlib import closing, suppress

import psutil
import psycopg2
import pytest

import untemplate
from scripts.local_airflow import LOOPBACK, Services, airflow, is_free
from tests.crawling.server import Reply, Server
from tests.pipeline.shop import FIELDS, page, rows, stock
from tests.warehouses.postgres import program

PAGES = 12
TOKEN = "a-token-from-a-connection"
DAG_FILE = """
import os, time
from pathlib import Path
from airflow.sdk import DAG, task
from untemplate.airflow import site_dags, table_asset

HOME = Path(__file__).parents[1]

def hang_once(context, result=None):
    # The batch's rows are staged and Airflow doesn't know it: where a retry could most easily double them.
    if context["ti"].task_id == "extract" and context["ti"].map_index == 1 and not (HOME / "hanging").exists():
        (HOME / "hanging").write_text(str(os.getpid()))
        time.sleep(3600)

site_dags(HOME / "sites", HOME / "data", default_args={"post_execute": hang_once})

with DAG("consumer", schedule=table_asset("shop"), default_args={"retries": 5, "retry_delay": 1}):
    @task
    def count():
        import untemplate
        with untemplate.connect(HOME / "data") as db:
            (HOME / "counted").write_text(str(db.execute("SELECT count(*) FROM shop.records").fetchone()[0]))

    count()
"""


def shop(asked):
    if asked.headers["X-Token"] != TOKEN:
        return Reply(status=401)
    number = int(asked.path[1:])
    following = f"<a rel=next href=/{number + 1}>Next</a>" if number < PAGES else ""
    return page(stock(PAGES, each=10)[number - 1]).replace("</main>", f"{following}</main>")


class Cluster(Services):
    def __init__(self, home):
        # Below the range from which the system hands out ports, so none is taken before its server has started.
        ports = (port for port in random.sample(range(15000, 30000), 1000) if is_free(port))
        self.postgres, self.redis = str(next(ports)), str(next(ports))
        database = f"postgresql+psycopg2://airflow@{LOOPBACK}:{self.postgres}/postgres"
        settings = {
            "AIRFLOW__CORE__EXECUTOR": "CeleryExecutor",
            "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": database,
            "AIRFLOW__CELERY__RESULT_BACKEND": f"db+{database}",
            "AIRFLOW__CELERY__BROKER_URL": f"redis://{LOOPBACK}:{self.redis}/0",
            "AIRFLOW__CELERY__SYNC_PARALLELISM": "1",
            "AIRFLOW_CONN_SHOP": json.dumps({"conn_type": "http", "password": TOKEN}),
            # How soon the death is noticed. Where a slow machine trips this, the task is only tried once more.
            "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "40",
            "AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT": "240",  # in case the dead worker had reserved another task
            "AIRFLOW__CELERY__OPERATION_TIMEOUT": "60",
        }
        super().__init__(home, next(ports), settings)

    def start_stores(self, folder):
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        self.run("initdb", program("initdb"), "-D.", "-Uairflow", "-Atrust", "-EUTF8", "--no-locale", "-N", **options)
        self.start(
            "postgres", program("postgres"), "-D.", "-F", "-k", "", "-h", LOOPBACK, "-p", self.postgres, **options
        )
        self.start("redis", program("redis-server"), "--bind", LOOPBACK, "--port", self.redis, "--save", "", cwd=folder)
        self.wait_until("PostgreSQL", lambda: self.sql("SELECT 1"))

    def start_worker(self, name):
        options = ("--skip-serve-logs", "-c", "1", "-H", f"{name}@localhost", "--pid", str(self.logs / f"{name}.pid"))
        self.start(name, *airflow("celery", "worker", *options))

    def sql(self, query):
        address = f"postgresql://airflow@{LOOPBACK}:{self.postgres}/postgres"
        with suppress(psycopg2.OperationalError), closing(psycopg2.connect(address)) as connection:
            cursor = connection.cursor()
            cursor.execute(query)
            return cursor.fetchall()
        return []

    def ended(self, dag_id):
        return self.sql(f"SELECT state FROM dag_run WHERE dag_id = '{dag_id}' AND state IN ('success', 'failed')")

    def listening(self):
        addresses = set()
        for process in (process for name in self.running for process in self.processes(name)):
            with suppress(psutil.Error):
                addresses |= {open.laddr.ip for open in process.net_connections("tcp") if open.status == "LISTEN"}
        return addresses


@pytest.fixture
def cluster(tmp_path):
    (tmp_path / "dags").mkdir()
    # Only its owner may enter pytest's folder, and PostgreSQL may run as another user.
    with tempfile.TemporaryDirectory(dir="/tmp") as stores, Cluster(tmp_path) as cluster:
        cluster.stores = stores
        yield cluster
        for log in [*cluster.logs.glob("*.log"), *tmp_path.glob("logs/dag_id=*/**/*.log")]:  # shown on a failure
            print(f"--- {log}\n{log.read_text(errors='replace')[-3000:]}")


def test_a_worker_that_dies_in_mid_task_costs_no_row_and_doubles_none(cluster, tmp_path, monkeypatch):
    spec, hanging = tmp_path / "sites" / "shop.yaml", tmp_path / "hanging"
    with Server({"*": shop}) as site:
        keys = {
            "name": "shop",
            "fetch": {
                "http": {"start": f"{site.url}/1", "next": "auto", "delay": 0, "headers": {"X-Token": "${TOKEN}"}}
            },
            "records": {"css": ".item"},
            "fields": FIELDS,
            "publish": {"mode": "append"},
            "airflow": {"batch_size": 3, "retries": 5, "retry_delay": 1, "secrets": {"TOKEN": "conn.shop.password"}},
        }
        spec.parent.mkdir()
        spec.write_text(json.dumps(keys))
        (tmp_path / "dags" / "sites.py").write_text(DAG_FILE)
        monkeypatch.setenv("TOKEN", TOKEN)
        alone = untemplate.run(spec, tmp_path / "alone", workers=1)
        assert alone.rows.get("records") == PAGES * 10, alone.reason

        cluster.start_stores(cluster.stores)
        cluster.start_airflow()
        workers = ("worker1", "worker2")
        for name in workers:  # in turn, since each makes Celery's tables if they are absent
            cluster.start_worker(name)
            cluster.wait_until(name, lambda name=name: " ready." in (cluster.logs / f"{name}.log").read_text())
        cluster.wait_until("the DAGs", lambda: cluster.sql("SELECT 1 FROM asset_active, serialized_dag"))
        assert cluster.listening() == {LOOPBACK}
        cluster.run("trigger", *airflow("dags", "trigger", "untemplate_shop"))

        def hanging_task():
            assert not cluster.ended("untemplate_shop"), "the run ended before a worker was killed"
            return hanging.exists() and hanging.read_text()

        task = int(cluster.wait_until("a task in the middle of its work", hanging_task))
        (victim,) = (name for name in workers if task in [process.pid for process in cluster.processes(name)])
        cluster.stop(victim)
        assert cluster.wait_until("the run to end", lambda: cluster.ended("untemplate_shop")) == [("success",)]

    tries = dict(cluster.sql("SELECT map_index, try_number FROM task_instance WHERE task_id = 'extract'"))
    assert sorted(tries) == [0, 1, 2, 3]
    assert tries[1] > 1
    assert rows(tmp_path / "data") == rows(tmp_path / "alone")
    assert cluster.wait_until("the DAG that waits for the table", lambda: cluster.ended("consumer")) == [("success",)]
    assert (tmp_path / "counted").read_text() == str(PAGES * 10)
    assert not [log for log in tmp_path.glob("logs/**/*.log") if TOKEN in log.read_text(errors="replace")]
