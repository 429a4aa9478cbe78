"""What a release stored opens whole, and reads on."""

import json
import shutil
from decimal import Decimal

import pytest

import untemplate
from tests.crawling.server import Server
from tests.release.make_homes import HOMES, spec, views
from tests.release.sites import SITES, lot
from untemplate.pipeline.runner import replay
from untemplate.storage.home import Home
from untemplate.storage.wrappers import WrapperStore
from untemplate.testing import check_frozen

FORMATS = sorted(int(path.name.removeprefix("format-")) for path in HOMES.iterdir())


@pytest.fixture(params=FORMATS)
def stored_format(request):
    return request.param


@pytest.fixture
def home(stored_format, tmp_path):
    return shutil.copytree(HOMES / f"format-{stored_format}" / "teas", tmp_path / "home")


def sites_of(stored_format):
    return {name: site for name, site in SITES.items() if site.since <= stored_format}


def stored_views(home):
    return json.loads((home / "views.json").read_text("utf-8"))


def in_any_order(rows, columns):
    return sorted(json.dumps([row[name] for name in columns]) for row in rows)


def data_rows(view):
    return in_any_order(view["rows"], [name for name in view["types"] if not name.startswith("_")])


def test_every_view_has_its_columns_types_and_rows(home):
    now = views(home)
    for name, then in stored_views(home).items():
        assert then["types"].items() <= now[name]["types"].items(), name
        assert in_any_order(now[name]["rows"], then["types"]) == in_any_order(then["rows"], then["types"]), name


def test_the_wrappers_are_of_every_kind_and_keep_their_pages(home, stored_format):
    for name, site in sites_of(stored_format).items():
        store = WrapperStore(Home(home), name)
        assert store.load().table().layouts[0].templates[0].kind == site.kind
        assert all(store.load(version) and store.pages(version) for version in store.versions())
    assert any(key.endswith(".crfsuite") for key in WrapperStore(Home(home), "crf").load().artefacts)
    assert WrapperStore(Home(home), "repaired").load().reason == "repaired"


@pytest.mark.parametrize(("stored_format", "name"), [(each, name) for each in FORMATS for name in sites_of(each)])
def test_a_stored_wrapper_reads_its_archive_as_before(home, name):
    result = replay(spec(name), home=home, workers=1)
    assert (result.status, result.wrapper_change) == ("ok", None)
    now = views(home)
    for table in result.rows:
        then = stored_views(home)[f"{name}.{table}"]
        assert then["types"].items() <= now[f"{name}.{table}"]["types"].items()
        assert data_rows(then | {"rows": now[f"{name}.{table}"]["rows"]}) == data_rows(then)


@pytest.mark.parametrize(("name", "rows"), [("replace", 8), ("append", 24), ("merge", 8)])
def test_a_new_run_adds_to_a_stored_history(home, name, rows):
    with Server(SITES[name].days[0]) as server:
        result = untemplate.run(spec(name, server.url), home, workers=1)
    assert (result.status, result.wrapper_version, result.wrapper_change) == ("ok", 1, None)
    now = views(home)
    assert (len(now[f"{name}.records"]["rows"]), len(now[f"{name}._runs"]["rows"])) == (rows, 3)


@pytest.mark.parametrize("stored_format", FORMATS[1:])
def test_packs_and_spare_places_are_among_what_is_stored(home):
    assert list(home.glob("warehouse/packed/data/pack-*/*.parquet"))
    reading = untemplate.load("spared", home=home).extract(lot(7, shown=False))
    assert [doubt.cause for doubt in reading.doubts] == ["spare"]
    assert reading.records[0]["price"] == Decimal("11.74")


def test_a_repair_that_waited_can_be_approved(home):
    assert WrapperStore(Home(home), "review").approve() == 2
    assert replay(spec("review"), home=home, workers=1).pages == {"ok": 2}


def test_a_frozen_folder_still_passes(home):
    check_frozen(home / "frozen")
    check_frozen(home / "frozen", home=home)
