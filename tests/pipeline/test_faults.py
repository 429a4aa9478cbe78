import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import untemplate
from tests.pipeline.shop import FIELDS, Shop, stock
from untemplate.model.errors import RunError
from untemplate.pipeline.steps import Run
from untemplate.storage import manifest, packs
from untemplate.storage.home import Home
from untemplate.storage.wrappers import WrapperStore

EDITED = FIELDS | {"tag": {"css": ".tag::text"}}
APPEND = {"mode": "append"}


@pytest.mark.parametrize(("fault", "endings"), [("kill", {-9}), ("interrupt", {130}), ("full", {0, 1})])
def test_a_fault_at_any_moment_leaves_the_old_tables_or_the_new(tmp_path, fault, endings):
    shop = Shop(tmp_path, publish=APPEND)
    shop.publish([("old", "$1.00")])
    shop.show([("new", "$2.00", "red")])
    (tmp_path / "spec.yaml").write_text(json.dumps(shop.keys | {"fields": EDITED}))
    command = [sys.executable, Path(__file__).with_name("faults.py"), tmp_path / "spec.yaml", shop.home, fault]
    codes = [int(code) for code in subprocess.check_output(command, timeout=300).split()]
    assert set(codes) == endings

    seen = set()
    for moment, code in enumerate(codes, 1):
        copy = Shop(tmp_path, tmp_path / f"home-{moment}", publish=APPEND, fields=EDITED)
        committed = manifest.load(Home(copy.home), "shop").number == 2
        seen.add(committed)
        if fault == "full":
            assert committed == (code == 0)
        if not committed:
            assert WrapperStore(Home(copy.home), "shop").versions() == [1]
        if fault != "kill":
            assert not list(copy.home.rglob("*.partial"))
            assert len(list(copy.home.rglob("records-*.parquet"))) == 1 + committed
        result = copy.run()
        assert (result.status, result.wrapper_change is None) == ("ok", committed)
        rows = copy.sql("SELECT sku, _wrapper_version FROM shop.records")
        assert rows == [("old", 1), *[("new", 2)] * (1 + committed)]
    assert seen == {False, True}


def test_a_kill_while_old_runs_are_packed_loses_and_doubles_no_row(tmp_path):
    shop, due = Shop(tmp_path, publish=APPEND), packs.LOOSE_RUNS + packs.RUNS_A_PACK
    for _ in range(due - 1):
        shop.publish([("mug", "$1.00")])
    (tmp_path / "spec.yaml").write_text(json.dumps(shop.keys))
    command = [sys.executable, Path(__file__).with_name("faults.py"), tmp_path / "spec.yaml", shop.home, "kill"]
    moments = len(subprocess.check_output(command, timeout=300).split())
    copies = [Shop(tmp_path, tmp_path / f"home-{moment}", publish=APPEND) for moment in range(1, moments + 1)]
    packing = [copy for copy in copies if list(copy.home.rglob("pack-*"))]
    assert len(packing) > 3
    for copy in packing:
        counts = "SELECT count(*), count(DISTINCT _run_id), (SELECT count(*) FROM shop._runs) FROM shop.records"
        assert copy.sql(counts) == [(due,) * 3]
        assert copy.run().warnings == []
        assert copy.sql(counts) == [(due + 1,) * 3]
        assert manifest.load(Home(copy.home), "shop").runs[0].ledger


def test_a_file_that_the_system_cuts_short_is_never_published(tmp_path):
    shop = Shop(tmp_path)
    shop.publish(*stock(1))
    program = (
        "import resource, sys, json, untemplate; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000));"
        "print(untemplate.run(json.loads(sys.argv[1]), sys.argv[2]).reason)"
    )
    command = [sys.executable, "-B", "-c", program, json.dumps(shop.show(*stock(1, each=2)).keys), shop.home]
    assert "File too large" in subprocess.check_output(command, text=True)
    assert len(shop.skus()) == 3
    assert not list(shop.home.rglob("*.partial"))


@pytest.mark.parametrize(("publish", "rows"), [(APPEND, 12), ({"mode": "merge", "key": "sku"}, 3)])
def test_runs_of_one_site_at_once_all_count_and_share_a_wrapper(tmp_path, publish, rows):
    shop = Shop(tmp_path, publish=publish).show(*stock(1))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: shop.run(), range(4)))
    assert [(result.reason, result.wrapper_version) for result in results] == [("", 1)] * 4
    assert (len(shop.skus()), len(shop.skus("records_history"))) == (rows, 12)


def judged(shop, **keys):
    run = Run(shop.spec(**keys), shop.home)
    run.start()
    run.fetch()
    for batch in run.learn():
        run.extract("records", batch)
    assert run.judge() == []
    return run


def test_an_older_run_that_ends_later_does_not_replace_a_newer_table(tmp_path):
    shop = Shop(tmp_path)
    shop.publish([("first", "$1.00")])
    slow = judged(shop.show([("second", "$1.00")]))
    shop.publish([("third", "$1.00")])
    assert slow.publish().status == "ok"
    assert (shop.skus(), shop.skus("records_history")) == (["third"], ["first", "second", "third"])


def test_two_runs_cannot_store_different_wrappers_under_one_number(tmp_path):
    shop = Shop(tmp_path).show([("mug", "$1.00", "red")])
    one, other = judged(shop), judged(shop, fields=EDITED)
    one.publish()
    with pytest.raises(RunError, match="another run stored version 1"):
        other.publish()
    assert len(list(shop.home.rglob("records-*.parquet"))) == 1


def test_a_query_during_publishes_sees_one_whole_run(tmp_path):
    shop = Shop(tmp_path)
    shop.publish(*stock(3))
    query = "SELECT count(*), count(DISTINCT _run_id) FROM shop.records"
    with untemplate.connect(shop.home) as early, ThreadPoolExecutor(1) as pool:
        runs = pool.submit(lambda: [shop.run().status for _ in range(8)])
        while not runs.done():
            assert shop.sql(query) == early.execute(query).fetchall() == [(9, 1)]
        assert runs.result() == ["ok"] * 8
        assert early.execute("SELECT count(*) FROM shop._runs").fetchall() == [(1,)]
