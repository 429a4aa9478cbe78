import gzip
import shutil
from decimal import Decimal

import pytest

import untemplate
from tests.pipeline.shop import FIELDS, Shop, page, results, stock
from untemplate.engine import page_sample
from untemplate.model.errors import RunError, SpecError
from untemplate.model.page import Page
from untemplate.pipeline import workers
from untemplate.pipeline.runner import replay
from untemplate.pipeline.steps import Run, safe_id
from untemplate.storage import archive
from untemplate.storage.home import Home
from untemplate.storage.wrappers import WrapperStore


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def test_rows_are_typed_and_in_page_order_with_their_origin(shop):
    result = shop.publish(*stock(11, each=2))
    assert (result.pages, result.rows, result.wrapper_version) == ({"ok": 11}, {"records": 22}, 1)
    assert shop.skus() == [sku for items in stock(11, each=2) for sku, _ in items]
    assert shop.sql("SELECT price, _url, _page, _position, _run_id, _wrapper_version FROM shop.records")[-1] == (
        (Decimal("6.50"), (shop.pages / "11.html").as_uri(), 10, 2, result.run_id, 1)
    )
    assert results(shop.home) == [result]


def test_a_second_run_learns_nothing_and_replaces_the_table(shop):
    steps = []
    assert shop.publish(*stock(2)).wrapper_change == "learned"
    result = untemplate.run(shop.show(*stock(1)).keys, shop.home, progress=lambda *call: steps.append(call))
    assert (result.wrapper_version, result.wrapper_change) == (1, None)
    assert list(dict.fromkeys(step for step, *_ in steps)) == ["fetch", "extract", "judge", "publish"]
    assert ("extract", "records", 1, 1) in steps
    assert (len(shop.skus()), len(shop.skus("records_history"))) == (3, 9)


def test_bad_pages_are_recorded_and_cost_no_other(shop, monkeypatch):
    monkeypatch.setattr("untemplate.page.files.MAX_PAGE_BYTES", 1_000_000)
    shop.show(*stock(2), b"", b"\x89PNG\r\n\x1a\n" + bytes(500))
    (shop.pages / "5.html.gz").write_bytes(gzip.compress(page([("zipped", "$1.00")]).encode()))
    (shop.pages / "6.html.gz").write_bytes(gzip.compress(page(stock(1)[0]).encode())[:-20])
    (shop.pages / "7.html.gz").write_bytes(gzip.compress(b" " * 2_000_000))
    (shop.pages / "8.html").symlink_to("nowhere")
    result = shop.run(publish={"max_rejected": 1})
    assert result.reason == ""
    assert (result.pages, len(shop.skus())) == ({"ok": 3, "error": 5}, 7)
    reasons = dict(shop.sql("SELECT number + 1, reason FROM shop._pages"))
    assert "empty" in reasons[3]
    assert "7.html.gz can't be read: it is over the limit of 1 MB" in reasons[7]
    assert "No such file" in reasons[8]


def test_no_pages_is_a_failed_run_that_says_so(shop):
    result = shop.run()
    assert result.status == "failed"
    assert f"there are no pages; {shop.pages} has no files" in result.reason
    assert shop.sql("SELECT status FROM shop._runs") == [("failed",)]
    assert not (shop.home / "wrapper_store").exists()


def test_a_first_run_with_only_bad_pages_records_each(shop):
    assert "none of the 2 pages can be learned from" in shop.show(b"", b"").run().reason
    assert shop.column("SELECT outcome FROM shop._pages") == ["error", "error"]


@pytest.mark.parametrize("publish", [{}, {"max_rejected": 1}, {"mode": "merge", "key": "sku", "missing": "retire"}])
def test_when_every_page_fails_the_last_table_stays(shop, publish):
    shop.publish(*stock(2), publish=publish)
    result = shop.show(b"", b"").run(publish=publish)
    assert (result.status, result.rows, len(shop.skus())) == ("failed", {}, 6)
    assert "the file is empty" in result.reason


def test_the_known_template_with_no_results_empties_the_table(shop):
    shop.publish(*stock(3))
    assert shop.publish([]).pages == {"empty": 1}
    assert shop.sql("SELECT sku, price FROM shop.records") == []


def test_an_incomplete_fetch_publishes_only_if_allowed(shop, tmp_path):
    records = [archive.warc_record(Page(f"http://shop.test/{n}", page(i).encode())) for n, i in enumerate(stock(3))]
    (tmp_path / "cut.warc.gz").write_bytes(b"".join(records)[:-150])
    shop.publish(*stock(4))
    fetch = {"warc": str(tmp_path / "cut.warc.gz")}
    assert "the fetch is incomplete" in shop.run(fetch=fetch).reason
    assert len(shop.skus()) == 12
    result = shop.run(fetch=fetch, publish={"allow_partial": True})
    assert (result.status, result.complete, len(shop.skus())) == ("ok", False, 6)


def test_only_a_bad_spec_or_call_raises(shop):
    with pytest.raises(SpecError):
        shop.run(fetsh={})
    with pytest.raises(SpecError, match="workers"):
        shop.run(workers=0)
    shop.home.write_text("a file, not a folder")
    assert shop.show(*stock(1)).run().status == "failed"


def test_a_wrapper_store_works_without_a_warehouse_and_the_reverse(shop):
    shop.publish(*stock(2))
    shutil.rmtree(shop.home / "warehouse")
    assert (shop.run().wrapper_change, len(shop.skus())) == (None, 6)
    shutil.rmtree(shop.home / "wrapper_store")
    result = shop.run()
    assert (result.wrapper_change, result.wrapper_version) == ("learned", 2)


def test_the_same_pages_give_the_same_wrapper_store(tmp_path):
    stores = []
    for home in ("one", "two"):
        Shop(tmp_path, tmp_path / home).publish(*stock(3))
        stores.append({file.name: file.read_bytes() for file in (tmp_path / home).glob("wrapper_store/shop/*/*")})
    assert stores[0] == stores[1]
    assert {"wrapper.json", "records.warc.gz"} <= set(stores[0])


def by_steps(shop, run_id, batch_size, times=1):
    def step(name, *arguments):
        for _ in range(times):
            answer = getattr(Run(shop.spec(), str(shop.home), run_id, batch_size=batch_size), name)(*arguments)
        return answer

    step("start")
    step("fetch", "records")
    for batch in reversed(step("learn", "records")):
        step("extract", "records", batch)
    for batch in step("judge", "records"):
        step("extract", "records", batch, True)
    return step("publish")


def test_steps_may_be_repeated_and_batch_size_changes_nothing(tmp_path):
    tables = []
    for size in (1, 3, 100):
        shop = Shop(tmp_path, tmp_path / str(size), publish={"mode": "append"}).show(*stock(7), b"")
        result = by_steps(shop, "manual__2026-01-01T00:00:00+00:00", size, times=2)
        assert by_steps(shop, "manual__2026-01-01T00:00:00+00:00", size) == result
        tables.append((shop.sql("SELECT * EXCLUDE (_fetched_at) FROM shop.records"), result.warnings))
    assert tables[0] == tables[1] == tables[2]
    assert len(tables[0][0]) == 21


def redesigned(items):
    rows = "".join(f"<tr><td class=code>{sku}</td><td class=cost>{price}</td></tr>" for sku, price in items)
    return f"<title>Mugs</title><div id=app><table><tr><th>Sku</th><th>Price</th></tr>{rows}</table></div>".encode()


def test_a_repair_gives_the_same_rows_at_any_batch_size(tmp_path):
    for size in (1, 100):
        shop = Shop(tmp_path, tmp_path / str(size), induce="fivatech")
        shop.publish(*stock(4))
        shop.show(*stock(4)[:2], *map(redesigned, stock(4)[2:]))
        assert by_steps(shop, "second", size, times=2).wrapper_change == "repaired"
        assert shop.sql("SELECT sku, '$' || price::DECIMAL(9,2), _wrapper_version FROM shop.records") == [
            (*item, 2) for items in stock(4) for item in items
        ]


def test_a_repair_that_failed_is_tried_again_only_for_other_markup(tmp_path):
    shop = Shop(tmp_path, induce="fivatech", publish={"max_rejected": 1.0})
    shop.publish(*stock(4))
    told = []
    for day, odd in enumerate(["<p>Our story, {}</p>"] * 3 + ["<p class=lead>Our story, {}</p>"]):
        result = shop.publish(*stock(4), f"<title>About</title><h1>About us</h1>{odd.format(day) * 20}".encode())
        (warning,) = (each for each in result.warnings if each.startswith("no repair was made"))
        told.append("earlier run" in warning)
    assert told == [False, True, True, False]
    assert shop.publish(*stock(4), redesigned(stock(5)[4])).pages == {"ok": 5}


def test_a_repair_under_review_counts_once_it_is_approved(tmp_path):
    shop = Shop(tmp_path, induce="fivatech")
    shop.publish(*stock(2))
    result = shop.show(*map(redesigned, stock(4))).run(repair="review")
    assert (result.status, result.pending_review, len(shop.skus())) == ("failed", True, 6)
    assert WrapperStore(Home(shop.home), "shop").approve() == 2
    assert replay(shop.spec(repair="review"), home=shop.home).wrapper_version == 2
    assert len(shop.skus()) == 12


def test_a_retry_replaces_the_record_of_its_failure(shop):
    run = Run(shop.spec(), shop.home, "daily")
    run.start()
    with pytest.raises(RunError) as error:
        run.fetch()
    assert run.fail(str(error.value)).status == "failed"
    by_steps(shop.show(*stock(1)), "daily", 10)
    assert shop.sql("SELECT run_id, status FROM shop._runs") == [("daily", "ok")]


def test_publishing_refuses_a_run_that_lacks_a_batch(shop):
    run = Run(shop.show(*stock(2)).spec(), shop.home, batch_size=1)
    run.start()
    run.fetch()
    run.extract("records", run.learn()[0])
    with pytest.raises(RunError, match="lacks its step"):
        run.judge()
    with pytest.raises(RunError, match="lacks its step"):
        run.publish()


def test_run_ids_become_distinct_file_names():
    ids = [safe_id(run_id) for run_id in ("a:b", "a+b", "../..", "a-b", "日本")]
    assert len(set(ids)) == 5
    assert all(run_id.replace("-", "").isalnum() and safe_id(run_id) == run_id for run_id in ids)


def test_another_worker_extracts_batches(shop):
    run = Run(shop.show(*stock(6)).spec(), shop.home, batch_size=1)
    run.start()
    run.fetch()
    waiting, done = workers.deque(run.learn()), {}
    worker = workers._Worker(run, "records", False, waiting, done)
    worker._thread.join()
    worker.stop()
    assert (done, run.judge(), run.publish().rows) == (dict.fromkeys(range(6), 1), [], {"records": 18})


def test_batches_are_not_lost_with_a_worker_that_dies(shop, monkeypatch):
    monkeypatch.setattr(workers.child, "_PROGRAM", "print('ready', flush=True)")
    run = Run(shop.show(*stock(9)).spec(), shop.home, batch_size=1)
    run.start()
    run.fetch()
    workers.extract(run, "records", run.learn(), False, 3, lambda done: None)
    run.judge()
    assert run.publish().rows == {"records": 27}


def test_a_replay_takes_the_place_of_the_run_that_it_repeats(shop):
    first = shop.publish([("old", "$1.00", "red")], publish={"mode": "append"})
    edited = shop.spec(fields=FIELDS | {"tag": {"css": ".tag::text"}}, publish={"mode": "append"})
    (shop.pages / "2.html").write_text(page([("new", "$2.00", "blue")]))
    assert shop.run(fetch={"files": str(shop.pages / "2.html")}, publish={"mode": "append"}).status == "ok"
    for _ in range(2):
        assert replay(edited, first.run_id, shop.home).replay_of == first.run_id
        assert shop.sql("SELECT sku, tag FROM shop.records") == [("old", "red"), ("new", None)]
    with pytest.raises(SpecError, match="no run 'yesterday'"):
        replay(edited, "yesterday", shop.home)


def test_the_sample_is_spread_over_fit_pages_and_shows_the_examples():
    def load(number):
        text = page([("Tea & cake" if number == 137 else f"mug-{number}", "$1.00")])
        return Page(f"http://shop.test/{number}", text.encode(), status=500 if number % 10 == 0 else 200)

    sample = list(page_sample.choose(200, load, 10, ["tea & CAKE", "nowhere"]))
    assert len(sample) == 10
    assert {1, 2, 137, 199} <= set(sample)
    assert not any(number % 10 == 0 for number in sample)
    assert {number // 50 for number in sample} == {0, 1, 2, 3}
    assert list(page_sample.choose(4, load, 10)) == [1, 2, 3]
