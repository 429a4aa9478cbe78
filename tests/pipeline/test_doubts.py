"""Doubts reach the user of a run, and a run that may have lost records retires none."""

import json
import shutil

import pytest

from tests.engine.designs import Site
from tests.engine.teas import NEW_CARD, fields_for, known, listing, teas, truth, with_changed

FEES = listing(with_changed(teas(1), amount='<span class="shipping">$4.95</span>'))
RESTYLED = listing(with_changed(teas(1), card=NEW_CARD))


@pytest.fixture(scope="module")
def first_day(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("home"), **fields_for("examples", teas(1)))
    site.keys["publish"] = {"mode": "merge", "key": ["title"]}
    result = site.run(listing(teas(1)))
    assert (result.warnings, result.doubts) == ([], {})
    return site


@pytest.fixture
def site(first_day, tmp_path):
    later = Site(shutil.copytree(first_day.folder, tmp_path / "home"), **first_day.keys)
    later.days = first_day.days
    return later


def by_title(rows):
    return sorted(rows, key=lambda row: row["title"])


def test_a_withheld_value_is_in_the_result_and_in_the_view(site):
    result = site.run(FEES)
    assert (result.status, result.doubts) == ("ok", {"records.price": 3})
    assert any(each.startswith("records.price: 3 values are in doubt") for each in result.warnings)
    found = site.sql("SELECT * FROM shop._doubts")
    assert [(row["column_name"], row["position"], row["text"]) for row in found] == [
        ("price", at, "$4.95") for at in (2, 5, 8)
    ]


def test_more_doubts_than_the_spec_tolerates_fail_the_run_and_the_last_table_stays(site):
    result = site.run(FEES, publish=site.keys["publish"] | {"max_doubts": 2})
    assert result.status == "failed"
    assert "publish.max_doubts (2)" in result.reason
    assert by_title(known(site.rows())) == by_title(truth(teas(1)))


def test_a_new_form_is_repaired_on_the_same_day_and_known_on_the_next(site):
    result = site.run(RESTYLED)
    assert (result.rows["records"], result.wrapper_version, result.doubts) == (9, 2, {})
    later = site.run(RESTYLED)
    assert (later.rows["records"], later.wrapper_version, later.warnings) == (9, 2, [])


@pytest.mark.parametrize("repair", [False, "review"])
def test_with_no_repair_a_new_form_is_counted_and_no_row_is_retired(site, repair):
    result = site.run(RESTYLED, repair=repair)
    assert (result.rows["records"], result.wrapper_version, result.doubts) == (6, 1, {"records": 3})
    assert any("3 blocks that look like records were not read" in each for each in result.warnings)
    assert by_title(known(site.rows())) == by_title(truth(teas(1)))


def test_a_wrapper_that_was_stored_with_no_baseline_is_held_against_its_sample(site):
    path = site.folder / "wrapper_store/shop/0001/wrapper.json"
    stored = json.loads(path.read_text()) | {"format": 1}
    del stored["tables"][0]["layouts"][0]["baseline"]
    path.write_text(json.dumps(stored))
    before = site.stored()
    result = site.run(FEES)
    assert (result.wrapper_version, result.doubts) == (1, {"records.price": 3})
    assert site.stored() == before
