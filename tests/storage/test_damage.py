"""One site's damaged files cost no other site its views, and each error has a remedy that works."""

import duckdb
import pytest

import untemplate
from tests.pipeline.shop import Shop
from untemplate.engine.formats import StorageError
from untemplate.pipeline.runner import replay

A, B = ("a", "$1.00"), ("b", "$2.00")
HARMS = [lambda file: file.write_bytes(file.read_bytes()[:50]), lambda file: file.write_bytes(b"")]


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    shop.publish([A], name="other")
    return shop


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_manifest(shop, harm):
    shop.publish([A])
    shop.publish([B])
    harm(last := max(shop.home.glob("warehouse/shop/manifests/*")))
    assert shop.column("SELECT sku FROM other.records") == ["a"]
    for query in ("SELECT sku FROM shop.records", "SELECT count(*) FROM shop._runs", "FROM all_records"):
        with pytest.raises(duckdb.Error, match=f"{last.name} is damaged.*delete it to go back"):
            shop.sql(query)
    with pytest.raises(StorageError, match="is damaged"):
        untemplate.connect(shop.home, sites=["shop"])
    assert "delete it to go back" in shop.run().reason
    last.unlink()
    assert shop.skus() == ["a"]
    assert shop.run().status == "ok"


@pytest.mark.parametrize("harm", [*HARMS, lambda file: file.unlink()])
def test_a_damaged_file_of_rows(shop, harm):
    run_id = shop.publish([B]).run_id
    harm(next(shop.home.glob(f"warehouse/shop/data/{run_id}/records-*")))
    assert shop.sql("SELECT sku, status FROM other.records, shop._runs") == [("a", "ok")]
    for view in ("shop.records", "all_records"):
        with pytest.raises(duckdb.Error, match=f"{run_id}.*untemplate replay"):
            shop.sql(f"SELECT sku FROM {view}")
    assert replay(shop.spec(), run_id, shop.home).status == "ok"
    assert shop.skus() == shop.skus("records_history") == ["b"]


@pytest.mark.parametrize("kind", ["merged", "seen"])
def test_a_damaged_merge_is_made_again_from_history(shop, kind):
    shop.publish([A], publish={"mode": "merge", "key": "sku"})
    HARMS[0](next(shop.home.glob(f"warehouse/shop/data/*/records-{kind}-*")))
    shop.publish([B], publish={"mode": "merge", "key": "sku"})
    assert shop.skus() == ["b", "a"]
