import pytest

from tests.airflow.instance import running
from tests.pipeline.shop import Shop
from tests.storage.bucket import ISOLATION


@pytest.fixture(scope="session")
def started(tmp_path_factory):
    with running(tmp_path_factory.mktemp("airflow"), SHOP_PATH="from-environment", **ISOLATION) as airflow:
        yield airflow


@pytest.fixture
def airflow(started):
    return started.clear()


@pytest.fixture
def shop(airflow, tmp_path):
    shop = Shop(tmp_path, airflow.home)
    airflow.spec(shop.keys)
    return shop
