import pytest

from tests.crawling.server import Reply, Server
from tests.pipeline.shop import FIELDS, Shop, page, stock
from untemplate.pipeline.runner import replay

HUMAN_CHECK = "<title>Just a moment...</title><h1>Verify you are human</h1><p>Complete the captcha to continue.</p>"


def paged():
    links = [f"<a rel=next href=/{number}>Next</a>" for number in range(1, 7)] + [""]
    return {f"/{number}": page(items) + links[number] for number, items in enumerate(stock(7))}


def crawled(tmp_path, server):
    return Shop(tmp_path, fetch={"http": {"start": f"{server.url}/0", "next": "auto", "delay": 0, "retries": 0}})


@pytest.mark.parametrize("sixth", [Reply(status=500), HUMAN_CHECK], ids=["error", "blocked with status 200"])
def test_a_chain_that_breaks_fails_the_run_and_the_last_table_stays(tmp_path, sixth):
    with Server(paged()) as server:
        shop = crawled(tmp_path, server)
        assert shop.run().rows == {"records": 21}
        server.routes["/5"] = sixth
        result = shop.run()
    assert "the fetch is incomplete" in result.reason
    assert len(shop.skus()) == 21


def test_a_crawl_is_replayed_offline_and_its_archive_is_plain_warc(tmp_path):
    with Server(paged()) as server:
        shop = crawled(tmp_path, server)
        first = shop.run()
    before = shop.sql("SELECT sku, _url, _fetched_at FROM shop.records")
    result = replay(shop.spec(fields=FIELDS | {"again": {"css": "h2::text"}}), home=shop.home)
    assert (result.replay_of, result.wrapper_change) == (first.run_id, "edited")
    assert shop.sql("SELECT again, _url, _fetched_at FROM shop.records_history") == before
    assert shop.run(name="copy", fetch={"warc": str(shop.home / "warehouse/shop/archive")}).rows == {"records": 21}
