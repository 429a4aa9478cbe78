"""Homes and pages of other kinds still give a report, which says what it can't show."""

import json
import shutil
from pathlib import Path

import pytest

import untemplate
from tests.cli.driver import TEAS, call, tea_pages
from tests.report import market
from tests.report.viewer import carried, report, stored


@pytest.mark.parametrize("name", ["shop", "teas"])
def test_a_released_home_is_reported_with_its_counts(tmp_path, name):
    home = shutil.copytree(Path(__file__).parents[1] / "release/homes/format-1" / name, tmp_path / "home")
    sites = carried(report(home))
    counts = {f"{site}.{table['name']}": table["count"] for site in sites for table in sites[site]["tables"]}
    assert counts
    assert "failing" not in [site["state"] for site in sites.values()]
    with untemplate.connect(home) as db:
        assert counts == {table: len(db.sql(f"FROM {table}")) for table in counts}


def test_a_damaged_data_file_costs_only_its_own_table(tmp_path):
    for name in ("sound", "damaged"):
        market.run(tmp_path, name, tea_pages())
    for file in tmp_path.glob("warehouse/damaged/data/**/records*.parquet"):
        file.write_bytes(b"cut")
    sites = carried(report(tmp_path))
    assert (sites["damaged"]["state"], len(sites["damaged"]["runs"])) == ("failing", 1)
    assert "records" in sites["damaged"]["findings"][0]["text"]
    assert sites["sound"]["tables"][0]["count"] == 9


def test_an_answer_in_json_has_rows_and_says_that_there_is_no_page(tmp_path):
    teas = [{"name": name, "price": market.price(at)} for at, name in enumerate(TEAS)]
    (tmp_path / "teas.json").write_text(json.dumps({"teas": teas}))
    call("run", tmp_path / "teas.json", "--home", tmp_path)
    (table,) = carried(report(tmp_path))["teas"]["tables"]
    assert (len(table["rows"]), table["copies"]) == (9, [])
    assert "no page to look at" in table["rows"][0]["note"]


def test_a_merged_table_counts_all_its_rows_and_shows_the_newest_first(tmp_path):
    keys = market.FIELDS + "publish: {mode: merge, key: title}"
    market.run(tmp_path, "teas", market.pages(), keys)
    market.run(tmp_path, "teas", market.pages(["Gyokuro", *TEAS[1:]]), keys)
    (table,) = carried(report(tmp_path))["teas"]["tables"]
    assert table["count"] == len(stored(tmp_path, "FROM teas.records")) == 10
    assert not any(cell.get("differs") for row in table["rows"] for cell in row["cells"])
    assert table["rows"][0]["cells"][0] == {"value": "Gyokuro", "mark": "1:c1"}
