import random
from datetime import timedelta
from decimal import Decimal

import duckdb
import pytest

import untemplate
from tests.pipeline.shop import FIELDS, Shop, stock
from untemplate.model.errors import SpecError
from untemplate.storage import manifest, views
from untemplate.storage.home import Home
from untemplate.storage.retention import prune

KEEP = {"mode": "merge", "key": "sku"}
RETIRE = KEEP | {"missing": "retire"}
A, B, C = ("a", "$1.00"), ("b", "$2.00"), ("c", "$3.00")


def test_one_query_reads_runs_whose_columns_differ(tmp_path):
    shop = Shop(tmp_path, publish={"mode": "append"})
    shop.publish([("a", "$1.00", "red")], fields=FIELDS | {"tag": {"css": ".tag::text"}})
    shop.publish([("b", "$2.00", "red")])
    shop.publish([("c", "$3.00", "red", "big")], fields=FIELDS | {"tag": {"css": ".tag::text", "many": True}})
    for table in ("records", "records_history"):
        rows = shop.sql(f"SELECT sku, tag, tag_old FROM shop.{table}")
        assert rows == [("a", None, "red"), ("b", None, None), ("c", ["red", "big"], None)]


def test_a_single_value_that_becomes_a_list_keeps_its_type(tmp_path):
    shop = Shop(tmp_path, fields=FIELDS | {"tag": {"css": ".tag::text"}})
    shop.publish([("a", "$1.00", "red"), ("b", "$2.00", "blue")])
    shop.publish([("a", "$1.00", "red", "big"), ("b", "$2.00", "blue")])
    rows = shop.sql("SELECT typeof(tag), tag_list FROM shop.records_history WHERE sku = 'a'")
    assert rows == [("VARCHAR", None), ("VARCHAR", ["red", "big"])]


def test_text_that_does_not_parse_is_kept_and_counted(tmp_path):
    shop = Shop(tmp_path)
    result = shop.publish([*stock(1, each=9)[0], ("gold", "Call for price")])
    assert (result.unparsed, result.fill_rates["records.sku"]) == ({"records.price": 1}, 1)
    assert shop.sql("SELECT price, _unparsed['price'] FROM shop.records WHERE sku = 'gold'") == [
        (None, "Call for price")
    ]


def test_history_shows_a_record_that_left_and_returned(tmp_path):
    shop = Shop(tmp_path, publish=RETIRE)
    shop.publish([A, B])
    shop.publish([("a", "$1.50")])
    assert shop.skus() == ["a"]
    shop.publish([("a", "$1.50"), B])
    first, _, last = shop.column("SELECT DISTINCT _fetched_at FROM shop.records_history ORDER BY 1")
    assert shop.sql("SELECT sku, _first_seen, _last_seen FROM shop.records") == [("a", first, last), ("b", first, last)]
    assert shop.sql("SELECT sku, _change, _changed, _before.price, price FROM shop.records_changes") == [
        ("a", "added", None, None, 1),
        ("b", "added", None, None, 2),
        ("a", "changed", ["price"], 1, Decimal("1.5")),
        ("b", "removed", None, None, 2),
        ("b", "returned", [], 2, 2),
    ]


def test_a_partial_crawl_retires_nothing(tmp_path):
    shop = Shop(tmp_path, publish=RETIRE | {"max_rejected": 0.5})
    shop.publish([A], [B])
    assert any("no record was retired" in warning for warning in shop.publish([A], b"").warnings)
    assert shop.skus() == ["a", "b"]
    assert set(shop.column("SELECT _change FROM shop.records_changes")) == {"added"}


def test_null_and_doubled_keys_are_reported_and_never_collapsed(tmp_path):
    shop = Shop(tmp_path, publish=KEEP)
    for _ in range(2):
        warnings = "\n".join(shop.publish([A, A, B, C, (None, "$8.00"), (None, "$9.00")]).warnings)
        assert "null in 2 of the rows" in warnings
        assert "doubled for 1 of its values, such as 'a'" in warnings
        assert shop.skus() == ["a", "a", "b", "c", None, None]


def test_a_key_must_name_columns(tmp_path):
    shop = Shop(tmp_path).show([A])
    with pytest.raises(SpecError, match="key"):
        shop.run(publish={"mode": "merge"})
    assert (
        "no column 'isbn' can identify a record; choose from sku, price"
        in shop.run(publish={"mode": "merge", "key": "isbn"}).reason
    )
    assert shop.run(publish={"mode": "merge", "key": ["_url", "price"]}).status == "ok"
    assert shop.column("SELECT _change FROM shop.records_changes") == ["added"]


@pytest.mark.parametrize("publish", [KEEP, RETIRE])
def test_merging_agrees_with_a_dictionary_whatever_is_pruned(tmp_path, publish):
    chance, shop = random.Random(7), Shop(tmp_path, publish=publish | {"max_rejected": 0.5})
    expected = {}
    for day in range(8):
        items = {sku: chance.randint(1, 9) for sku in chance.sample("abcdefgh", 3)}
        whole = day == 0 or chance.random() < 0.6
        shop.publish([(sku, f"${price}.00") for sku, price in items.items()], *([] if whole else [b""]))
        expected = items if whole and publish is RETIRE else expected | items
        if day % 3 == 2:
            prune(Home(shop.home), "shop", timedelta(0), history=True)
        assert sorted(shop.sql("SELECT sku, price FROM shop.records")) == sorted(expected.items())


def test_a_key_may_be_a_system_column_or_a_word_of_sql(tmp_path):
    names = ["found", "seen", "history", "runs", "followed", "order"]
    shop = Shop(tmp_path, fields={name: {"css": ".sku::text"} for name in names})
    for _ in range(2):
        shop.publish([A, B], publish=KEEP | {"key": ["_position", *names]})
    for view in ("records", "records_changes"):
        assert shop.sql(f"SELECT _position, found FROM shop.{view}") == [(1, "a"), (2, "b")]


def test_one_view_holds_all_sites(tmp_path):
    shop = Shop(tmp_path)
    shop.publish([A])
    shop.publish([("b", "$2.00", "red")], name="other-shop", types=False, fields={"price": {"css": ".price::text"}})
    assert shop.sql("SELECT _site, sku, price FROM all_records") == [
        ("other-shop", None, "$2.00"),
        ("shop", "a", "1.0000"),
    ]
    with untemplate.connect(shop.home, sites=["shop"]) as db:
        assert db.execute("SELECT price FROM all_records").fetchall() == [(1,)]
    with pytest.raises(SpecError, match="it has: other-shop, shop"):
        untemplate.connect(shop.home, sites=["shoq"])


def test_a_home_may_be_moved_and_have_any_name(tmp_path):
    shop = Shop(tmp_path)
    shop.publish([A])
    shop.home = shop.home.rename(tmp_path / "sku=it's [1] * é")
    assert shop.skus() == ["a"]


def test_the_views_open_in_plain_duckdb(tmp_path):
    shop = Shop(tmp_path, publish=KEEP)
    shop.publish([A, B])
    views.write_database(Home(shop.home), tmp_path / "views.duckdb")
    for db in (
        duckdb.connect(tmp_path / "views.duckdb", read_only=True),
        duckdb.connect().execute(views.script(Home(shop.home))),
    ):
        with db:
            for view in ("all_records", "shop.records_changes", "shop.records_flat"):
                assert db.execute(f"SELECT sku FROM {view}").fetchall() == [("a",), ("b",)]


def test_only_the_last_manifests_are_kept_and_a_writer_that_fell_behind_cannot_commit(tmp_path):
    home = Home(tmp_path)
    for _ in range(manifest.KEPT_MANIFESTS + 5):
        assert manifest.commit(home, "shop", manifest.load(home, "shop"))
    assert len(home.names("warehouse/shop/manifests")) == manifest.KEPT_MANIFESTS
    assert not manifest.commit(home, "shop", manifest.Manifest())
