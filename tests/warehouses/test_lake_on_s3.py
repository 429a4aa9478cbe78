import os

from deltalake import DeltaTable

from tests.crawling.server import Server
from tests.pipeline.shop import Shop, stock
from tests.storage.bucket import ISOLATION, KEY, SECRET, bucket_server
from untemplate.loading import tables
from untemplate.loading.address import Address
from untemplate.storage.home import Home


def test_a_lake_in_a_bucket_is_reached_with_a_connections_keys(tmp_path, monkeypatch):
    shop = Shop(tmp_path)
    spec = shop.spec(publish={"to": {"destination": "delta", "url": "s3://lake/raw", "connection": "lake"}})
    with bucket_server() as endpoint, Server() as wrong:
        keys = {"aws_access_key_id": KEY, "aws_secret_access_key": SECRET, "endpoint_url": endpoint}
        # A client that passed over the Connection would use these.
        others = {"AWS_ENDPOINT_URL": wrong.url, "AWS_ACCESS_KEY_ID": "wrong", "AWS_SECRET_ACCESS_KEY": "wrong"}
        for name, value in (ISOLATION | others | {"AWS_REGION": "us-east-1", "AWS_ALLOW_HTTP": "true"}).items():
            monkeypatch.setenv(name, value)
        for pages in (2, 1):
            shop.publish(*stock(pages))
            loaded = tables.load(spec, Home(shop.home), os.environ, lambda _, url: Address(url, keys=keys))
            assert loaded == {"shop.records": 3 * pages}
        assert DeltaTable("s3://lake/raw/shop/records", storage_options=keys).count() == 3
        assert wrong.log == []
