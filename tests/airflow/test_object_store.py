import json

import fsspec
import pytest

from tests.airflow import driver
from tests.crawling.server import Server
from tests.pipeline.shop import page, rows, stock
from tests.storage.bucket import KEY, SECRET, bucket_server

pytestmark = pytest.mark.xdist_group("airflow")


def test_a_home_on_s3_takes_its_keys_from_a_connection(airflow, shop, monkeypatch):
    airflow.dag_file("""
        from airflow.sdk import ObjectStoragePath
        site_dags(SITES, "s3://lake_keys@lake/daily/")
        with DAG("own"):
            @task
            def count():
                import untemplate
                return untemplate.connect("s3://lake_keys@lake/daily").sql("FROM shop.records").shape[0]

            home = ObjectStoragePath("s3://lake/daily", conn_id="lake_keys")
            UntemplateOperator(task_id="run", spec=SITES / "shop.yaml", home=home) >> count()
            UntemplateOperator(task_id="lacking", spec=SITES / "shop.yaml", home="s3://absent@lake")
    """)
    with bucket_server() as endpoint, Server({"/": page(stock(1)[0])}) as site:
        extra = json.dumps({"endpoint_url": endpoint, "region_name": "us-east-1"})
        airflow.call(
            driver.store, {}, {"lake_keys": {"conn_type": "aws", "login": KEY, "password": SECRET, "extra": extra}}
        )
        airflow.spec(shop.keys | {"fetch": {"http": {"start": site.url, "delay": 0}}, "publish": {"mode": "append"}})
        run = airflow.run()
        assert run.state == "success", run.errors
        run = airflow.run("own")
        assert (run.xcoms.get("count"), run.errors) == (6, {"lacking": "Airflow has no Connection 'absent'; add it"})
        monkeypatch.setitem(fsspec.config.conf, "s3", {"key": KEY, "secret": SECRET, "endpoint_url": endpoint})
        assert len(rows("s3://lake/daily")) == 6
    assert not (airflow.home / "warehouse").exists()
