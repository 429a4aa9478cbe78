"""Compaction, and merging from the last merge, change no row of any view."""

import os
import random
from contextlib import contextmanager
from datetime import timedelta

import pytest

import untemplate
from tests.pipeline.shop import FIELDS, Shop
from untemplate.pipeline import runner
from untemplate.pipeline.steps import Run
from untemplate.storage import manifest, merged_tables, packs, trash
from untemplate.storage.home import Home
from untemplate.storage.retention import prune

APPEND, KEEP = {"mode": "append", "key": "sku"}, {"mode": "merge", "key": "sku"}
RETIRE, REPLACE = KEEP | {"missing": "retire"}, {"key": "sku"}
TAGGED = FIELDS | {"tag": {"css": ".tag::text"}}


@pytest.fixture(autouse=True)
def small_packs(monkeypatch):
    monkeypatch.setattr(packs, "LOOSE_RUNS", 1)
    monkeypatch.setattr(packs, "RUNS_A_PACK", 2)
    monkeypatch.setattr(packs, "PACKS_A_PACK", 2)


@contextmanager
def the_long_way():
    with pytest.MonkeyPatch.context() as patch:
        merge = merged_tables.merge
        patch.setattr(packs, "compact", lambda *_: None)
        patch.setattr(merged_tables, "merge", lambda writer, published, _: merge(writer, published, None))
        yield


def run(shop, run_id, replay=None, home=None, **keys):
    return runner.drive(Run(shop.spec(**keys), home or shop.home, run_id), 1, replay)


def seen(home):
    """Every view, with each time as the run that it belongs to."""
    with untemplate.connect(home) as db:
        columns = db.sql("FROM shop.records").columns
        first = "(SELECT min(_run_id) FROM shop.records_history WHERE _fetched_at = r._first_seen)"
        cells = f"COLUMNS('^[^_]'), _run_id, {first if '_first_seen' in columns else 0}"
        queries = [
            f"SELECT {cells} FROM (SELECT *, row_number() OVER () AS _n FROM shop.records) r ORDER BY _n",
            "SELECT COLUMNS('^[^_]'), _run_id FROM shop.records_history",
            "SELECT sku, _change, _changed, _before.price, _run_id FROM shop.records_changes",
            "SELECT run_id, status, rows FROM shop._runs",
            "SELECT _run_id, outcome FROM shop._pages",
        ]
        current = f"FROM read_parquet('{home}/warehouse/shop/current/records/*.parquet')"
        assert db.sql(current).fetchall() == db.sql("FROM shop.records").fetchall()
        return [db.sql(query).fetchall() for query in queries]


@pytest.mark.parametrize(("seed", "modes"), [(1, [APPEND, REPLACE, APPEND]), (2, [RETIRE, RETIRE, KEEP])])
def test_packed_runs_give_the_rows_that_loose_ones_do(tmp_path, seed, modes):
    chance, shop, plain = random.Random(seed), Shop(tmp_path), tmp_path / "plain"
    days = int(os.environ.get("DAYS", 15))
    for day in range(days):
        items = [(chance.choice([*"abcde", None]), f"${chance.randint(1, 3)}.00", "red") for _ in range(3)]
        shop.show(*([[*items, ("f", "$1.00", "red")]] + [b""] * (0 if day == 0 else chance.choice([0, 0, 0, 1, 3]))))
        keys = {"publish": modes[day * 3 // days] | {"max_rejected": 0.5}, "fields": TAGGED if day > 11 else FIELDS}
        replay = f"r{chance.randrange(day - 5):03}" if day % 7 == 6 and day < 30 else None
        result = run(shop, f"r{day:03}", replay, **keys)
        with the_long_way():
            assert run(shop, f"r{day:03}", replay, plain, **keys).warnings == result.warnings
        if day % 4 == 2:
            assert seen(shop.home) == seen(plain), day
    assert max(part.count for part in manifest.load(Home(shop.home), "shop").runs) > 2
    for home in (shop.home, plain):
        prune(Home(home), "shop", timedelta(0), history=True)
    assert seen(shop.home) == seen(plain)


def test_a_packed_run_is_still_known_by_its_id(tmp_path):
    shop = Shop(tmp_path, publish=APPEND).show([("a", "$1.00")])
    first = run(shop, "r0")
    assert run(shop.show(b""), "r1").status == "failed"
    shop.show([("b", "$1.00")])
    for number in range(2, 5):
        run(shop, f"r{number}")
    assert [part.count for part in manifest.load(Home(shop.home), "shop").runs] == [4, 1]
    assert run(shop, "r0") == first
    assert run(shop, "r1").status == "ok"
    assert shop.sql("SELECT run_id, status FROM shop._runs") == [(f"r{n}", "ok") for n in (0, 2, 3, 4, 1)]
    assert shop.skus() == list("abbbb")


def test_a_reader_keeps_its_files_through_packing_and_pruning_and_they_go_a_day_later(tmp_path, monkeypatch):
    shop = Shop(tmp_path, publish=APPEND).show([("a", "$1.00")])
    run(shop, "r0")
    for file in shop.home.glob("warehouse/shop/data/*/*"):
        os.utime(file, (0, 0))
    with untemplate.connect(shop.home) as early:
        run(shop, "r1"), run(shop, "r2")
        prune(Home(shop.home), "shop", timedelta(0))
        assert early.sql("SELECT sku, status FROM shop.records, shop._runs").fetchall() == [("a", "ok")]
    monkeypatch.setattr(trash, "GRACE", -1)
    run(shop, "r3")
    site = shop.home / "warehouse/shop"
    stored = {file.relative_to(site).as_posix() for file in site.glob("data/*/*")}
    assert stored == manifest.load(Home(shop.home), "shop").paths()
    assert not (site / "data/r0").exists()


def test_packing_that_loses_the_race_to_commit_leaves_nothing(tmp_path):
    shop = Shop(tmp_path, publish=APPEND).show([("a", "$1.00")])
    with the_long_way():
        for number in range(3):
            run(shop, f"r{number}")
        behind = manifest.load(Home(shop.home), "shop")
        run(shop, "r3")
    packs.compact(Home(shop.home), "shop", behind)
    assert shop.skus() == list("aaaa")
    assert not [*shop.home.glob("warehouse/shop/data/pack-*/*"), *shop.home.glob("warehouse/shop/trash/*")]
