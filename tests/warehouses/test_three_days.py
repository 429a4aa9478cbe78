"""A whole job with nothing but specs: three days of a members' shop and of its API, into PostgreSQL."""

import os
import signal
import subprocess
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from tests.airflow import driver
from tests.airflow.instance import running
from tests.cli.driver import PROGRAM, spawn
from tests.crawling.grocer import ADDED, PASSWORD, REPRICED, USER, VARIABLES, WITHDRAWN, Grocer
from tests.warehouses.postgres import LOOPBACK
from tests.warehouses.postgres import PASSWORD as PG_PASSWORD

SPECS = {
    "_defaults": """
publish:
  to: {{url: "{database}", connection: warehouse}}
airflow:
  secrets: {{GROCER_USER: conn.grocer.login, GROCER_PASSWORD: conn.grocer.password}}
""",
    "grocer": """
name: grocer
fetch:
  http:
    start: {site}/
    login:
      start: {site}/login
      values: {{Email: "${{GROCER_USER}}", Password: "${{GROCER_PASSWORD}}"}}
    delay: 0
    concurrency: 1
follow:
  table: products
  next: auto
  key: sku
  follow:
    table: details
    only: changed
    transform:
      add: {{per_kg: "(price * 1000 / grams)::DECIMAL(10, 2)"}}
publish:
  mode: merge
  key: url
  missing: retire
  to:
    tables: {{records: categories, products: products, details: details, products_changes: changes}}
""",
    "stock": """
name: stock
fetch:
  http:
    start: {site}/api/stock
    method: POST
    json: {{q: ""}}
    next: auto
    login:
      start: {site}/api/token
      json: {{user: "${{GROCER_USER}}", password: "${{GROCER_PASSWORD}}"}}
    delay: 0
publish: {{mode: append}}
""",
}
CATALOGUE = """
    SELECT p.sku, split_part(c.url, '/', 5), p.price, p.tags, d.price, d.origin, round(d.per_kg), s.stock
    FROM grocer.categories c
    FULL JOIN grocer.products p ON p._link = c.url
    FULL JOIN grocer.details d ON d._link = p.url
    FULL JOIN (
        SELECT * FROM stock.records
        WHERE _run_id = (SELECT _run_id FROM stock.records ORDER BY _fetched_at DESC LIMIT 1)
    ) s ON s.sku = p.sku
    ORDER BY 1
"""
STALLED = "G-134"


class CommandLine:
    def __init__(self, home):
        self.home, self.sites = home, home / "sites"
        self.sites.mkdir()

    def run(self, day):
        done = spawn("run", self.sites, "--home", self.home, env=VARIABLES)
        assert done.returncode == 0, done.stdout + done.stderr

    def run_until(self, stalled):
        command = [*PROGRAM, "run", self.sites / "grocer.yaml", "--home", self.home]
        with subprocess.Popen(command, env=os.environ | VARIABLES) as process:
            stalled.wait(120)
            process.kill()


class Dags:
    def __init__(self, airflow):
        self.airflow, self.home, self.sites = airflow, airflow.home, airflow.sites

    def run(self, day, sites=("grocer", "stock")):
        for site in sites:
            run = self.airflow.run(f"untemplate_{site}", datetime(2025, 1, day, tzinfo=UTC))
            assert (run.state, run.told, f"{site}._loaded" in run.events) == ("success", [], True), run.errors

    def run_until(self, stalled):
        with ThreadPoolExecutor() as pool:
            running = pool.submit(self.run, 1, ["grocer"])
            stalled.wait(120)
            os.kill(self.airflow.pid, signal.SIGKILL)
            assert isinstance(running.exception(), BrokenExecutor)
        self.airflow.start()


@pytest.fixture(params=["command line", "airflow"])
def user(request, tmp_path, postgres):
    if request.param == "command line":
        yield CommandLine(tmp_path)
        return
    with running(tmp_path, PG_PASSWORD="only the Connection has it") as airflow:
        login = {"host": LOOPBACK, "port": postgres.port, "login": "loader", "password": PG_PASSWORD}
        connections = {
            "warehouse": {"conn_type": "postgres", "schema": "postgres", **login},
            "grocer": {"conn_type": "generic", "login": USER, "password": PASSWORD},
        }
        airflow.call(driver.store, {}, connections)
        yield Dags(airflow)


def catalogue(grocer):
    return [
        (
            it["sku"],
            it["category"],
            price,
            it["tags"],
            price,
            it["origin"],
            round(price * 1000 / it["grams"]),
            it["stock"],
        )
        for it in grocer.products
        for price in [it["price"]]
    ]


def products_asked(grocer):
    asked = [each.path.removeprefix("/product/") for each in grocer.log if each.path.startswith("/product/")]
    grocer.log.clear()
    return asked


def test_each_days_sql_is_right(user, postgres):
    with Grocer() as grocer:
        for name, text in SPECS.items():
            (user.sites / f"{name}.yaml").write_text(text.format(site=grocer.url, database=postgres.url))
        grocer.stall_at = f"/product/{STALLED}"
        user.run_until(grocer.stalled)
        grocer.go_on()
        assert products_asked(grocer)[-1] == STALLED
        assert postgres.column("SELECT nspname FROM pg_namespace WHERE nspname = 'grocer'") == []

        asked = []
        for grocer.day in (1, 2, 3):
            user.run(grocer.day)
            assert postgres.sql(CATALOGUE) == catalogue(grocer)
            asked.append(products_asked(grocer))

    assert (STALLED in asked[0], "G-101" in asked[0]) == (True, False)
    assert [sorted(each) for each in asked[1:]] == [[REPRICED, ADDED], []]
    assert postgres.sql("SELECT sku, _change FROM grocer.changes ORDER BY _fetched_at OFFSET 36") in (
        [(REPRICED, "changed"), (ADDED, "added"), (WITHDRAWN, "removed")],
        [(ADDED, "added"), (REPRICED, "changed"), (WITHDRAWN, "removed")],
    )
    assert postgres.column("SELECT count(*) FROM stock.records GROUP BY _run_id ORDER BY min(_fetched_at)") == [
        36,
        37,
        36,
    ]
