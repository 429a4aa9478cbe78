import os
import urllib.request
from datetime import timedelta

import fsspec
import pytest
from moto.server import ThreadedMotoServer

from tests.crawling.server import Server
from tests.pipeline.shop import Shop, page, stock
from untemplate.model.errors import SpecError
from untemplate.storage.home import Home
from untemplate.storage.prune import prune
from untemplate.storage.wrappers import WrapperStore


@pytest.fixture(scope="module")
def bucket():
    pytest.importorskip("s3fs", reason="needs the extra `s3`")
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setitem(fsspec.config.conf, "s3", {"key": "test", "secret": "test", "endpoint_url": endpoint})
        urllib.request.urlopen(urllib.request.Request(f"{endpoint}/lake", method="PUT")).close()
        yield "s3://lake"
    server.stop()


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
