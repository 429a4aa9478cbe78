import csv
import json
import os
from datetime import timedelta
from decimal import Decimal

import duckdb
import pyarrow.parquet as pq
import pytest

from tests.pipeline.shop import Shop, stock
from untemplate.pipeline.runner import replay
from untemplate.pipeline.steps import Run
from untemplate.storage.export import export
from untemplate.storage.home import Home
from untemplate.storage.retention import prune

QUERY = """SELECT '=1+1' AS "@name", '-6.50' AS text, -12345678901234.5678::DECIMAL(18,4) AS price,
    ['é', 'a,b'] AS tags, DATE '2024-03-25' AS day, NULL AS day"""


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(tmp_path):
    assert export(duckdb.connect(), QUERY, tmp_path / "out", "csv") == 1
    assert list(csv.reader((tmp_path / "out").read_text().splitlines())) == [
        ["'@name", "text", "price", "tags", "day", "day_1"],
        ["'=1+1", "-6.50", "-12345678901234.5678", '["é","a,b"]', "2024-03-25", ""],
    ]


def test_json_lines_and_parquet_keep_every_digit(tmp_path, capfd):
    export(duckdb.connect(), QUERY, None, "jsonl")
    export(duckdb.connect(), QUERY, tmp_path / "out", "parquet")
    for row in (json.loads(capfd.readouterr().out, parse_float=Decimal), *pq.read_table(tmp_path / "out").to_pylist()):
        assert (row["@name"], row["price"], row["tags"]) == ("=1+1", Decimal("-12345678901234.5678"), ["é", "a,b"])


def test_an_export_that_fails_leaves_the_old_file(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(duckdb.Error):
        export(duckdb.connect(), "SELECT error('no')", tmp_path / "out", "csv")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_pruning_removes_old_archives_and_keeps_history_unless_told(tmp_path):
    shop = Shop(tmp_path)
    first, _, last = (shop.publish(*stock(1)).run_id for _ in range(3))
    home = Home(shop.home)
    assert prune(home, "shop", timedelta(days=1), history=True).files == 0
    assert prune(home, "shop", timedelta(0), dry_run=True) == prune(home, "shop", timedelta(0))
    assert home.names("warehouse/shop/archive") == [last]
    assert len(shop.skus("records_history")) == 9
    assert "pruned" in replay(shop.spec(), first, shop.home).reason
    prune(home, "shop", timedelta(0), history=True)
    assert len(shop.skus("records_history")) == len(shop.skus()) == 3
    assert home.names("warehouse/shop/data") == [last]


def test_pruning_removes_what_a_dead_run_left_but_spares_a_live_one(tmp_path):
    shop = Shop(tmp_path)
    shop.publish(*stock(1))
    for run_id in ("dead", "live"):
        run = Run(shop.spec(), shop.home, run_id)
        run.start()
        run.fetch()
    for file in shop.home.glob("warehouse/shop/*/dead/*"):
        os.utime(file, (0, 0))
    prune(Home(shop.home), "shop", timedelta(0))
    assert {folder.name for folder in shop.home.glob("warehouse/shop/*/*")} & {"dead", "live"} == {"live"}
