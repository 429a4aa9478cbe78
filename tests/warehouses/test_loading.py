"""`publish.to` on a real PostgreSQL and on Delta Lake. `make test-warehouses` runs these."""

import json
import os
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest
from deltalake import DeltaTable

from tests.cli.driver import call, said
from tests.pipeline.shop import FIELDS, Shop
from tests.warehouses.postgres import PASSWORD
from untemplate.loading import tables, target
from untemplate.storage.home import Home

A, B, C = ("a", "$1.00", "red", "big"), ("b", "$2.50"), ("c", "$3.00", "old")
TAGS = FIELDS | {"tags": {"css": ".tag::text", "many": True}}
APPEND, KEEP = {"mode": "append"}, {"mode": "merge", "key": "sku"}


class Lake:
    """Reads a Delta Lake as the tests read PostgreSQL."""

    def __init__(self, folder):
        self.folder, self.to = folder, {"destination": "delta", "url": str(folder)}

    def sql(self, query):
        with duckdb.connect() as db:
            for log in self.folder.glob("*/*/_delta_log"):
                rows = pa.table(DeltaTable(log.parent).scan())  # noqa: F841 (DuckDB finds it by its name)
                schema = log.parent.parent.name
                db.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
                db.execute(f"CREATE TABLE {schema}.{log.parent.name} AS FROM rows")
            return db.execute(query).fetchall()


@pytest.fixture(params=["postgres", "delta"])
def store(request, tmp_path):
    if request.param == "delta":
        return Lake(tmp_path / "lake")
    postgres = request.getfixturevalue("postgres")
    postgres.to = {"url": postgres.url}
    return postgres


@pytest.fixture
def writes(monkeypatch):
    """Whether each write appended."""
    seen, write = [], target.Target.write
    monkeypatch.setattr(target.Target, "write", lambda self, rows: (seen.append(rows[0].appends), write(self, rows)))
    return seen


def priced(store):
    return sorted(store.sql("SELECT sku, price FROM shop.records"), key=str)


@pytest.mark.parametrize(
    ("publish", "count"), [({}, 3), (APPEND, 6), (KEEP, 4), (KEEP | {"missing": "retire"}, 3)], ids=str
)
def test_the_destination_has_the_table_in_every_mode(tmp_path, store, publish, count, writes):
    shop = Shop(tmp_path, publish=publish | {"to": store.to})
    for items in ([A, B, (None, "$7.00")], [("b", "$2.75"), C, C]):
        result = shop.publish(items)
        assert priced(store) == priced(shop)
    assert result.loaded == {"shop.records": count}
    assert tables.load(shop.spec(), Home(shop.home), os.environ) == result.loaded
    assert priced(store) == priced(shop)
    assert writes == ([False, True] if publish is APPEND else [False] * 3)


def test_values_arrive_exact_and_typed(tmp_path, store):
    add = {
        "exact": "12345678901234.5678::DECIMAL(18,4)",
        "prices": "[exact, NULL]",
        "offers": "[{'seller': sku, 'price': price}]",
        "day": "DATE '2024-03-25'",
        "local": "TIMESTAMP '2024-03-25 10:00'",
        "opens": "TIME '09:30'",
        "breaks": "[opens]",
        "blank": "''",
        "nothing": "NULL::DATE",
        "цена_" + "я" * 40: "1",
        "цена_" + "я" * 41: "2",
    }
    shop = Shop(tmp_path, fields=TAGS, transform={"add": add}, publish={"to": store.to})
    for _ in range(2):
        shop.publish([(text := 'it\'s \\u0000 "a"); -- %s', "$1.25", "é", "a\\,b")])
    assert store.sql("SELECT sku, price, tags, exact, day, local, blank, nothing, _unparsed FROM shop.records") == [
        (
            text,
            Decimal("1.25"),
            ["é", "a\\,b"],
            Decimal("12345678901234.5678"),
            date(2024, 3, 25),
            datetime(2024, 3, 25, 10),
            "",
            None,
            None,
        )
    ]
    assert [(str(opens), breaks) for opens, breaks in store.sql("SELECT opens, breaks FROM shop.records")] == [
        ("09:30:00", ["09:30:00"])
    ]
    if isinstance(store, Lake):
        query = "SELECT prices[1], offers[1].price, offers[1].seller FROM shop.records"
    else:
        query = "SELECT (prices->0)::numeric, (offers->0->'price')::numeric, offers->0->>'seller' FROM shop.records"
    assert store.sql(query) == [(Decimal("12345678901234.5678"), Decimal("1.25"), text)]


def test_a_nul_does_not_stop_the_load(tmp_path, postgres):
    add = {"text": "'a' || chr(0)", "texts": "[text]"}
    Shop(tmp_path, transform={"add": add}, publish={"to": postgres.url}).publish([A])
    assert postgres.sql("SELECT text, texts FROM shop.records") == [("a\ufffd", ["a\ufffd"])]


def test_columns_that_come_or_change_their_type_are_never_rounded_to_fit(tmp_path, store):
    shop = Shop(tmp_path, publish={"to": store.to})
    for expression, value in [("1.5", "1.5"), ("1.123456", "1.123456"), ("'one'", "one"), ("1.5", "1.5")]:
        shop.publish([A], transform={"add": {"x": expression}})
        assert str(store.sql("SELECT x FROM shop.records")[0][0]) == value
    shop.publish([A], fields=TAGS)
    assert store.sql("SELECT tags FROM shop.records") == [(["red", "big"],)]
    shop.publish([], fields=TAGS)
    assert priced(store) == []


def test_a_load_that_dies_after_its_rows_are_in_is_not_doubled_by_the_next(tmp_path, store, monkeypatch):
    shop = Shop(tmp_path, publish=APPEND | {"to": store.to})
    shop.publish([A])
    write = target.Target.write
    with monkeypatch.context() as patch:
        patch.setattr(target.Target, "write", lambda self, rows: (write(self, rows), 1 / 0))
        assert shop.show([B]).run().status == "unloaded"
    assert len(priced(store)) == 2
    shop.publish([C])
    assert priced(store) == priced(shop)


def test_a_server_that_is_down_costs_no_row_and_the_load_command_catches_up(tmp_path, postgres, writes):
    shop = Shop(tmp_path, publish=APPEND | {"to": postgres.url})
    (spec := tmp_path / "shop.yaml").write_text(json.dumps(shop.keys))
    shop.publish([A])
    postgres.stop()
    shop.show([B])
    output = said("run", spec, "--home", shop.home, code=1)
    postgres.start()
    assert "shop: published 1 row" in output
    assert "the load into postgres failed: connection to server" in output
    assert f"untemplate load {spec}" in output
    assert (shop.skus(), len(priced(postgres))) == (["a", "b"], 1)
    assert "shop.records (2 rows)" in said("load", spec, "--home", shop.home)
    assert (priced(postgres), writes) == (priced(shop), [False, True])


def test_a_load_that_the_database_refuses_leaves_its_last_rows_and_their_views(tmp_path, postgres):
    shop = Shop(tmp_path, publish={"to": postgres.url})
    shop.publish([A])
    postgres.sql("CREATE VIEW shop.cheap AS SELECT sku FROM shop.records")
    postgres.sql("ALTER TABLE shop.records ADD CHECK (price < 3)")
    result = shop.show([B, C]).run()
    assert (result.status, "violates check constraint" in result.reason) == ("unloaded", True)
    assert postgres.column("SELECT sku FROM shop.cheap") == ["a"]
    shop.publish([B])
    assert postgres.column("SELECT sku FROM shop.cheap") == ["b"]
    result = shop.run(transform={"add": {"price": "'dear'"}})
    assert (result.status, "cheap depends on" in result.reason) == ("unloaded", True)
    assert postgres.column("SELECT sku FROM shop.cheap") == ["b"]


@pytest.mark.parametrize("harm", ["DELETE FROM shop.records", "DROP TABLE shop.records", "DROP SCHEMA shop CASCADE"])
def test_rows_that_the_destination_lost_are_loaded_again(tmp_path, postgres, harm):
    shop = Shop(tmp_path, publish=APPEND | {"to": postgres.url})
    shop.publish([A])
    postgres.sql(harm)
    shop.publish([B])
    assert priced(postgres) == priced(shop)


def test_sites_that_share_a_dataset_keep_their_own_tables_and_views_can_be_loaded(tmp_path, store):
    to = store.to | {"dataset": "raw", "tables": {"records": None, "records_changes": "changes", "_runs": "runs"}}
    shop = Shop(tmp_path)
    shop.publish([B], name="my-teas", publish={"to": store.to | {"dataset": "raw"}})
    for price in ("$1.00", "$2.00"):
        result = shop.publish([("a", price)], publish={"key": "sku", "to": to})
    assert result.loaded == {"raw.shop_records": 1, "raw.changes": 2, "raw.runs": 2}
    assert store.sql("SELECT sku FROM raw.my_teas_records") == [("b",)]
    assert store.sql("SELECT _changed FROM raw.changes WHERE _change = 'changed'") == [(["price"],)]
    reason = shop.run(publish={"to": store.to | {"tables": "record"}}).reason
    assert "there is no 'record'; did you mean 'records'" in reason


def test_a_duckdb_file_beside_the_spec(tmp_path):
    shop = Shop(tmp_path, fields=TAGS, publish={"to": {"destination": "duckdb", "url": "out.duckdb"}}).show([A])
    (spec := tmp_path / "shop.yaml").write_text(json.dumps(shop.keys))
    for _ in range(2):
        call("run", spec, "--home", shop.home)
    with duckdb.connect(tmp_path / "out.duckdb") as db:
        assert db.sql("SELECT price, tags->>1 FROM shop.records").fetchall() == [(1, "big")]


def test_a_wrong_or_missing_password_is_explained_and_never_shown(tmp_path, postgres, monkeypatch):
    shop = Shop(tmp_path, publish={"to": postgres.url})
    shop.publish([A])
    assert not [file for file in shop.home.rglob("*.json") if PASSWORD in file.read_text()]
    monkeypatch.setenv("PG_PASSWORD", "not-the-password")
    reason = shop.run().reason
    assert ("password authentication failed" in reason, "not-the" in reason) == (True, False)
    monkeypatch.delenv("PG_PASSWORD")
    assert "publish.to.url needs ${PG_PASSWORD}, which is not set" in shop.run().reason
    assert "only Airflow reads a `connection`" in shop.run(publish={"to": {"connection": "warehouse"}}).reason


def test_loading_reports_no_usage_and_leaves_no_files(tmp_path):
    shop = Shop(tmp_path, publish={"to": Lake(tmp_path / "lake").to}).show([A])
    program = """if True:
        import json, sys, untemplate
        def watch(event, arguments):
            if event in ("socket.getaddrinfo", "socket.connect"):
                print("network")
                raise OSError("this test has no network")
        sys.addaudithook(watch)
        print(untemplate.run(json.loads(sys.argv[1]), sys.argv[2]).status, "airflow" in sys.modules)"""
    (user := tmp_path / "user").mkdir()
    own = {name: value for name, value in os.environ.items() if not name.startswith(("RUNTIME__", "DO_NOT_TRACK"))}
    command = [sys.executable, "-c", program, json.dumps(shop.keys), shop.home]
    done = subprocess.run(command, env=own | {"HOME": str(user)}, cwd=user, capture_output=True, text=True)
    assert (done.stdout, done.stderr, list(user.rglob("*"))) == ("ok False\n", "", [])
