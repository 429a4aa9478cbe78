import shutil
from decimal import Decimal

import pytest

import untemplate
from tests.pipeline.shop import results
from tests.release.make_homes import HOMES
from untemplate.engine.formats import FORMAT, StorageError
from untemplate.pipeline.runner import replay
from untemplate.storage.home import Home
from untemplate.storage.wrappers import WrapperStore

SPEC = {
    "name": "shop",
    "fetch": {"files": "none"},
    "fields": {
        "sku": {"examples": ["mug-1"]},
        "price": {"examples": ["€1.50"]},
        "tags": {"examples": [["red", "tall"]]},
    },
    "verify": ["template", "crf", "rapture"],
    "publish": {"mode": "merge", "key": "sku", "missing": "retire"},
}


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(HOMES / "format-1" / "shop", tmp_path / "home")


def test_a_stored_warehouse_opens(home):
    with untemplate.connect(home) as db:
        row = db.execute("SELECT price, price_currency, tags FROM shop.records WHERE sku = 'mug-4'").fetchall()
        changes = db.execute("SELECT _change, count(*) FROM shop.records_changes GROUP BY 1 ORDER BY 1").fetchall()
    assert (row, changes) == ([(Decimal("4.5"), "EUR", ["red", "tall"])], [("added", 13), ("removed", 1)])
    assert [result.rows["records"] for result in results(home)] == [12, 12]


def test_a_stored_wrapper_reads_a_stored_archive_without_learning(home):
    assert len(WrapperStore(Home(home), "shop").pages()) == 3
    result = replay(SPEC, home=home)
    assert (result.pages, result.wrapper_version, result.wrapper_change) == ({"ok": 3}, 1, None)
    with untemplate.connect(home) as db:
        assert db.execute("SELECT count(*), max(price) FROM shop.records").fetchall() == [(12, Decimal("12.5"))]


@pytest.mark.parametrize("pattern", ["wrapper_store/shop/*/wrapper.json", "warehouse/shop/manifests/*.json"])
def test_a_newer_format_is_refused_and_left_alone(home, pattern):
    file = max(home.glob(pattern))
    file.write_text(newer := f'{{"format": {FORMAT + 1}, "tables": "of another shape"}}')
    result = untemplate.run(SPEC, home)
    assert f"{file} has format {FORMAT + 1}" in result.reason
    assert file.read_text() == newer
    if "warehouse" in pattern:
        with pytest.raises(StorageError, match="upgrade it"):
            untemplate.connect(home)


def test_a_stored_wrapper_takes_the_markup_as_written_also_once_it_is_saved_again(tmp_path):
    """Its patterns were learned with the hidden text in the values."""
    folder = HOMES.parent / "wrappers"
    untemplate.load(folder / "hidden-text.json").save(tmp_path / "again.json")
    for file in (folder / "hidden-text.json", tmp_path / "again.json"):
        records = untemplate.load(file).extract(folder / "hidden-text.html").records
        assert [record["title"] for record in records[1:3]] == ["Sencha (tea)", "Mint (herb)"]
        assert [record["price"] for record in records[1:3]] == [Decimal("6.2"), Decimal("2.1")]
