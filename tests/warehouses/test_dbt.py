"""examples/dbt, run by a real dbt. `make test-warehouses` installs that in an environment of its own."""

import os
import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import duckdb

from tests.cli.driver import call
from tests.pipeline.shop import FIELDS, Shop
from untemplate.storage import trash

DBT = Path(sys.prefix, "dbt", "bin", "dbt")
PROJECT = Path(__file__).parents[2] / "examples" / "dbt"


def test_dbt_reads_each_days_rows_with_no_step_between(tmp_path, monkeypatch):
    monkeypatch.setattr(trash, "GRACE", 0)
    project = shutil.copytree(PROJECT, tmp_path / "project")
    shop = Shop(tmp_path, name="bookshop", fields={"title": FIELDS["sku"], "price": FIELDS["price"]})

    def build():
        variables = os.environ | {"UNTEMPLATE_HOME": str(shop.home)}
        done = subprocess.run([DBT, "build"], cwd=project, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def read(query):
        with duckdb.connect(project / "analytics.duckdb", read_only=True) as db:
            return db.sql(query).fetchall()

    shop.publish([("Emma", "$5.50"), ("Dracula", "$7.00")])
    build()
    assert read("SELECT title FROM books") == [("Emma",), ("Dracula",)]
    shop.publish([("Emma", "$6.25")])
    call("prune", "--home", shop.home, "--older-than", "0h", "--history")
    assert read("SELECT title, price FROM books") == [("Emma", Decimal("6.25"))]
    build()
    assert read("SELECT books, total FROM daily_prices ORDER BY seen_at") == [
        (2, Decimal("12.5")),
        (1, Decimal("6.25")),
    ]
