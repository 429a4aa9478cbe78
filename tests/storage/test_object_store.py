from datetime import timedelta

import fsspec
import pytest

from tests.cli.driver import said
from tests.crawling.server import Server
from tests.pipeline.shop import Shop, page, stock
from tests.storage.bucket import ISOLATION, KEY, SECRET, bucket_server
from untemplate.model.errors import SpecError
from untemplate.storage import secret, sql
from untemplate.storage.home import Home
from untemplate.storage.retention import prune
from untemplate.storage.wrappers import WrapperStore


@pytest.fixture(scope="module")
def bucket():
    with bucket_server() as endpoint, pytest.MonkeyPatch.context() as patch:
        for name, value in ISOLATION.items():
            patch.setenv(name, value)
        patch.setitem(fsspec.config.conf, "s3", {"key": KEY, "secret": SECRET, "endpoint_url": endpoint})
        yield "s3://lake"


def test_a_file_is_created_only_if_it_is_absent(bucket):
    home = Home(f"{bucket}/locks")
    home.write("one", b"first", new=True)
    with pytest.raises(FileExistsError):
        home.write("one", b"second", new=True)
    assert (home.read("one"), home.read("two")) == (b"first", None)


def test_a_home_on_s3_is_archived_to_merged_queried_and_pruned(bucket, tmp_path):
    shop = Shop(tmp_path, f"{bucket}/scraping", publish={"mode": "merge", "key": "sku"})
    with Server({f"/{number}": page(items) for number, items in enumerate(stock(2))}) as server:
        shop.publish(fetch={"http": {"start": [f"{server.url}/0", f"{server.url}/1"], "delay": 0}})
    assert shop.publish(*stock(1)).wrapper_change is None
    home = Home(shop.home)
    assert prune(home, "shop", timedelta(0)).files == 2
    assert (len(shop.skus()), len(shop.skus("records_history"))) == (6, 9)
    assert len(WrapperStore(home, "shop").pages()) == 2
    assert home.files("warehouse/shop/staging") == {}


def test_an_unknown_store_is_a_clear_error():
    with pytest.raises(SpecError, match="nothing://x can't be used"):
        Home("nothing://x")


def test_a_home_as_a_file_address_has_its_escapes_read(tmp_path):
    shop = Shop(tmp_path, (tmp_path / "my data").as_uri())
    shop.publish(*stock(1))
    assert len(shop.skus()) == 3
    assert Home(shop.home.replace("file://", "file://localhost")).address == str(tmp_path / "my data")
    (tmp_path / "my data").rename(tmp_path / "my%20data")  # where the first release put it
    assert len(shop.skus()) == 3


def test_views_and_the_shell_work_on_s3(bucket, tmp_path, monkeypatch):
    shop = Shop(tmp_path, f"{bucket}/queried")
    shop.publish(*stock(1))
    script = said("views", "--home", shop.home)
    assert ("ENDPOINT '127.0.0.1:" in script, SECRET in script) == (True, False)
    said("views", tmp_path / "views.duckdb", "--home", shop.home)
    shop.publish(*stock(2))
    with sql.database(Home(shop.home)) as printed, sql.database(Home(shop.home), tmp_path / "views.duckdb") as stored:
        for db in (printed.execute(script), stored):
            assert db.sql("SELECT count(*) FROM shop.records").fetchall() == [(6,)]
    assert f"SECRET '{SECRET}'" in secret.statement(Home(shop.home), with_keys=True)
    monkeypatch.setenv("HOME", str(tmp_path))  # where DuckDB has no extension
    output = said("shell", "--home", shop.home, input="FROM nothing;\nSELECT max(sku)\nFROM shop.records")
    assert ("nothing does not exist" in output, "mug-1-2" in output) == (True, True)
