"""A real Airflow for tests, in a process of its own."""

import json
import multiprocessing
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent

from tests.airflow import driver

ROOT = Path(__file__).parents[2]
HEADER = """\
from pathlib import Path
from airflow.sdk import DAG, task
from tests.airflow.driver import tell
from untemplate.airflow import UntemplateOperator, site_dags, site_tasks, table_asset
SITES = Path(__file__).parent / "sites"
"""


class Airflow:
    """A real Airflow whose home is laid out as the repository is."""

    def __init__(self, home, environment):
        self.home, self.environment = home, environment
        self.dags = home / "dags"
        self.sites = self.dags / "sites"

    def start(self):
        """Also after a test has killed it."""
        self.process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), driver.start, (self.environment,))
        self.pid = self.call(os.getpid)

    def call(self, function, *arguments):
        return self.process.submit(function, *arguments).result()

    def run(self, dag_id="untemplate_shop", at=None):
        return self.call(driver.run, dag_id, at)

    def evaluate(self, expression, environment=None):
        return self.call(driver.evaluate, expression, environment)

    def dag_file(self, code):
        (self.dags / "mine.py").write_text(HEADER + dedent(code))

    def spec(self, keys, file=None):
        (self.sites / f"{file or keys['name']}.yaml").write_text(json.dumps(keys, indent=1))

    def clear(self):
        for folder in ("dags", "warehouse", "wrapper_store"):
            shutil.rmtree(self.home / folder, ignore_errors=True)
        self.sites.mkdir(parents=True)
        self.dag_file("site_dags(SITES, notify=tell)")
        return self


@contextmanager
def running(home, **variables):
    (home / "plugins").symlink_to(ROOT / "plugins")
    environment = {"AIRFLOW_HOME": str(home), "AIRFLOW__CORE__LOAD_EXAMPLES": "False", **variables}
    airflow = Airflow(home, environment)
    airflow.start()
    try:
        airflow.call(driver.migrate)
        yield airflow.clear()
    finally:
        airflow.process.shutdown()
