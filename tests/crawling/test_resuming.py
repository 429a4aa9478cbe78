import json
import os
import subprocess
import sys
import time

import pytest

import untemplate
from tests.crawling.grocer import VARIABLES, Grocer
from tests.crawling.server import Reply
from untemplate.pipeline.steps import Run
from untemplate.spec.load import load_spec


@pytest.fixture
def grocer(monkeypatch):
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)
    with Grocer() as server:
        yield server


def shelves(grocer, **http):
    start = [f"{grocer.url}/category/{name}" for name in ("tea", "coffee")]
    return {**grocer.site_spec(start=start, next="auto", retries=0, **http), "follow": False}


def asked(grocer):
    """Since the last call."""
    log, grocer.log = grocer.log, []
    return [each.target.rpartition("/")[2] for each in log if each.path.startswith(("/category", "/product"))]


def interrupted(spec, home, pages):
    def progress(step, round, done, total):
        if step == "fetch" and done == pages:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        untemplate.run(spec, home=home, workers=1, progress=progress)


def skus(home):
    with untemplate.connect(home) as db:
        return sorted(sku for (sku,) in db.sql("SELECT sku FROM grocer.records").fetchall())


def test_a_killed_crawl_goes_on_from_its_archive_and_only_once(grocer, tmp_path):
    spec = {**grocer.site_spec(start=f"{grocer.url}/product/G-{{101..112}}", concurrency=1), "follow": False}
    grocer.stall_at = "/product/G-109"
    script = "import json, sys, untemplate; untemplate.run(json.loads(sys.argv[1]), sys.argv[2], progress=print)"
    command = [sys.executable, "-u", "-c", script, json.dumps(spec), tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert "fetch records 8 None\n" in process.stdout
        process.kill()
    grocer.go_on()
    (warc,) = tmp_path.rglob("*.warc.gz")
    os.truncate(warc, warc.stat().st_size - 100)  # as if the kill had come in mid-record
    time.sleep(0.2)
    asked(grocer)
    result = untemplate.run(spec, home=tmp_path, workers=1)
    assert (result.rows, result.complete) == ({"records": 12}, True)
    assert asked(grocer) == [f"G-{number}" for number in range(108, 113)]
    assert "went on from 7 of the pages" in result.warnings[0]
    assert untemplate.run(spec, home=tmp_path, workers=1).warnings == []
    assert len(asked(grocer)) == 12


def test_a_chain_goes_on_at_its_last_page(direct, grocer, tmp_path):
    interrupted(shelves(grocer), tmp_path, pages=5)
    asked(grocer)
    assert untemplate.run(shelves(grocer), home=tmp_path, workers=1).rows == {"records": 18}
    assert asked(grocer) == ["coffee", "coffee?page=2", "coffee?page=3"]  # the first is for the session


def test_a_list_that_has_moved_since_starts_from_the_top(direct, grocer, tmp_path):
    interrupted(shelves(grocer), tmp_path, pages=5)
    grocer.day = 3  # a coffee on the first page is withdrawn, so one from the third moves to the second
    untemplate.run(shelves(grocer), home=tmp_path, workers=1)
    expected = [each["sku"] for each in grocer.products if each["category"] == "coffee"]
    assert set(expected) <= set(skus(tmp_path))
    assert "G-106" not in skus(tmp_path)


@pytest.mark.parametrize("change", [{"resume": 0}, {"headers": {"Accept-Language": "de"}}])
def test_pages_are_not_taken_when_they_are_too_old_or_were_asked_for_differently(direct, grocer, tmp_path, change):
    interrupted(shelves(grocer), tmp_path, pages=5)
    asked(grocer)
    untemplate.run(shelves(grocer, **change), home=tmp_path, workers=1)
    assert len(asked(grocer)) == 6


@pytest.mark.parametrize("home", ["{}", "memory://{}"])
def test_a_retried_step_goes_on_with_a_cursor(direct, grocer, tmp_path, home):
    def flaky(request):
        return Reply(status=500) if len(grocer.asked("/api/stock")) == 4 else grocer.stock(request)

    grocer.routes["/api/stock"] = flaky
    for gaps in (1, 0):
        run = Run(load_spec(grocer.api_spec(retries=0)), home.format(tmp_path), "scheduled")
        run.start()
        assert run.fetch() == 4
        assert len(run._state.index("records").gaps) == gaps
    assert len(grocer.asked("/api/stock")) == 4 + 2
