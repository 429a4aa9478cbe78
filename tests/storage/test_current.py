"""The stable path to each table's rows."""

import re
from datetime import timedelta
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

from tests.pipeline.shop import FIELDS, Shop
from untemplate.storage import current, views
from untemplate.storage.home import Home
from untemplate.storage.retention import prune

A, B, C = ("a", "$1.00", "red"), ("b", "$2.00", "big"), ("c", "$3.00", "old")
TAGGED = FIELDS | {"tag": {"css": ".tag::text"}}


def shown(shop, column="sku"):
    return pq.read_table(shop.home / "warehouse/shop/current/records")[column].to_pylist()


@pytest.mark.parametrize(
    ("publish", "skus"),
    [({}, "bc"), ({"mode": "append"}, "abbc"), ({"mode": "merge", "key": "sku"}, "bca")],
)
def test_the_folder_has_the_table_after_every_run_and_prune(tmp_path, publish, skus):
    shop = Shop(tmp_path, publish=publish)
    shop.publish([A, B])
    shop.publish([B, C])
    assert shop.show(b"").run().status == "failed"
    prune(Home(shop.home), "shop", timedelta(0), history=True)
    assert shown(shop) == shop.skus() == list(skus)


def test_appending_leaves_full_files_alone_and_a_new_column_reaches_all(tmp_path, monkeypatch):
    monkeypatch.setattr(current, "FULL_BYTES", 1)
    shop = Shop(tmp_path, publish={"mode": "append"})
    shop.publish([A])
    first = shop.home / "warehouse/shop/current/records/000000.parquet"
    written = first.stat().st_mtime_ns
    shop.publish([B])
    assert (shown(shop), first.stat().st_mtime_ns) == (["a", "b"], written)
    shop.publish([C], fields=TAGGED)
    assert shown(shop, "tag") == [None, None, "old"]
    shop.publish([A], fields=TAGGED)
    first.unlink()
    shop.publish([B], fields=TAGGED)
    assert shown(shop) == list("abcab")


def test_a_run_that_could_not_write_the_folder_says_so_and_the_next_catches_up(tmp_path, monkeypatch):
    shop = Shop(tmp_path, publish={"mode": "append"})
    shop.publish([A])
    with monkeypatch.context() as patch:
        patch.setattr(current, "write_parquet", lambda *_: (_ for _ in ()).throw(OSError("the disk is full")))
        assert "current is behind until the next run: the disk is full" in shop.publish([B]).warnings[0]
    assert shown(shop) == ["a"]
    shop.publish([C])
    assert shown(shop) == list("abc")


def test_a_views_file_follows_later_runs(tmp_path):
    shop = Shop(tmp_path)
    shop.publish([A])
    views.write_database(Home(shop.home), tmp_path / "views.duckdb")
    shop.publish([B], fields=TAGGED)
    prune(Home(shop.home), "shop", timedelta(0), history=True)
    with duckdb.connect(tmp_path / "views.duckdb", read_only=True) as db:
        assert db.sql("SELECT sku, tag FROM shop.records").fetchall() == [("b", "big")]
        assert db.sql("SELECT sku FROM shop.records_flat UNION SELECT sku FROM all_records").fetchall() == [("b",)]


def test_the_documented_recipes_read_the_table(tmp_path, monkeypatch):
    shop = Shop(tmp_path, name="bookshop", publish={"mode": "append"})
    shop.publish([A])
    shop.publish([B], fields=TAGGED)
    monkeypatch.chdir(shop.home)
    manual = (Path(__file__).parents[2] / "docs/tables.md").read_text().partition("## Reading without untemplate")[2]
    queries = re.findall(r"```sql\n(.*?)```", manual, re.S)
    assert [[row[0] for row in duckdb.connect().execute(query).fetchall()] for query in queries] == [["a", "b"]] * 2
    exec(re.search(r"```python\n(.*?)```", manual, re.S)[1], names := {})
    assert names["table"]["tag"].to_pylist() == [None, "big"]
