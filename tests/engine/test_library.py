import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pytest

import untemplate
from tests.crawling.server import Server
from tests.engine.designs import NEW, OLD, Site, books, examples, framed
from untemplate.model.errors import RunError, SpecError

SAMPLE = [OLD.listing(books(1)), OLD.listing(books(2))]
LATER = OLD.listing(books(3))
ABOUT = framed("<h1>About us</h1><p>We have sold books since 1990.</p>")


@pytest.fixture(scope="module")
def wrapper():
    return untemplate.learn(SAMPLE, fields=examples(books(1)))


def titles(records):
    return [each["title"] for each in records]


def test_it_gives_the_typed_rows_that_a_run_does(wrapper, tmp_path):
    site = Site(tmp_path, fields=examples(books(1)), types=True)
    site.run(*SAMPLE)
    assert wrapper.table(SAMPLE).select(wrapper.columns).to_pylist() == site.rows()
    assert site.rows()[0]["price"] == Decimal(books(1)[0]["price"][1:])
    assert untemplate.load("shop", home=tmp_path).extract(LATER) == wrapper.extract(LATER)


def test_each_form_of_a_page_reads_the_same(wrapper, tmp_path):
    (path := tmp_path / "later.html").write_text(LATER, "utf-16")
    forms = [LATER, LATER.encode(), path, ("https://inkwell.example/3", LATER)]
    assert [titles(wrapper.extract(each).records) for each in forms] == [titles(books(3))] * 4
    assert wrapper.table(tmp_path)["title"].to_pylist() == titles(books(3))


def test_it_writes_no_file_and_imports_neither_duckdb_nor_scrapy(tmp_path):
    program = (
        "import sys, untemplate; page = sys.stdin.read(); wrapper = untemplate.learn([page]);"
        "print(wrapper.repair([page]).table([page]).num_rows, {'duckdb', 'scrapy', 'airflow'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", program], input=LATER, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr, list(tmp_path.iterdir())) == ("6 set()\n", "", [])


def test_a_saved_or_pickled_wrapper_reads_as_the_first_does(tmp_path):
    trained = untemplate.learn(SAMPLE, extract="crf")
    trained.save(tmp_path / "deep/books.json")
    copies = [untemplate.load(tmp_path / "deep/books.json"), pickle.loads(pickle.dumps(trained))]
    assert [each.extract(LATER) for each in copies] == [trained.extract(LATER)] * 2
    assert len(trained.extract(LATER).records) == 6


def test_threads_can_share_a_wrapper():
    fresh, seeds = untemplate.learn(SAMPLE, fields=examples(books(1))), range(3, 43)
    with ThreadPoolExecutor(8) as pool:
        readings = list(pool.map(fresh.extract, (OLD.listing(books(seed)) for seed in seeds)))
    assert [titles(each.records) for each in readings] == [titles(books(seed)) for seed in seeds]


def test_a_repair_gives_a_new_wrapper_and_leaves_the_old_one(wrapper):
    page, before = NEW.listing(books(3)), pickle.dumps(wrapper)
    repaired = wrapper.repair([page])
    assert (repaired.columns, titles(repaired.extract(page).records)) == (wrapper.columns, titles(books(3)))
    assert (wrapper.extract(page).outcome, pickle.dumps(wrapper)) == ("mismatch", before)


def test_a_table_warns_of_the_pages_that_it_leaves_out(wrapper):
    with pytest.warns(UserWarning, match="1 of 2 pages were rejected; mismatch"):
        assert wrapper.table([LATER, ABOUT]).num_rows == 6


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda _: untemplate.learn([]), SpecError, "no pages to learn from; give a list"),
        (lambda _: untemplate.learn("https://inkwell.example/"), SpecError, "is an address: fetch it"),
        (lambda _: untemplate.learn(["pages/1.html"]), SpecError, r"give Path\('pages/1.html'\)"),
        (lambda _: untemplate.learn([Path("nowhere.html")]), SpecError, "there is no file"),
        (lambda _: untemplate.learn([7]), SpecError, "of the type int"),
        (lambda _: untemplate.learn(SAMPLE, feilds=["title"]), SpecError, "did you mean 'fields'"),
        (lambda _: untemplate.learn(SAMPLE, schedule="@daily"), SpecError, "a key of a whole run"),
        (lambda _: untemplate.learn([b""]), RunError, "the page is empty"),
        (lambda _: untemplate.load("nowhere.json"), SpecError, "give a file that `save` wrote"),
        (lambda _: untemplate.load(__file__), RunError, "is damaged"),
        (lambda it: it.extract(LATER, url="inkwell"), SpecError, "is no address"),
        (lambda it: it.extract(LATER, fetched_at="today"), SpecError, "must be a datetime"),
        (lambda it: it.table([ABOUT]), RunError, "after a redesign, call `repair`"),
        (lambda it: it.repair([ABOUT]), RunError, "no repair was made"),
    ],
)
def test_bad_input_gets_one_of_our_errors_with_a_remedy(wrapper, call, error, message):
    with pytest.raises(error, match=message):
        call(wrapper)


def test_run_takes_a_folder_or_an_address(tmp_path):
    (folder := tmp_path / "books").mkdir()
    (folder / "1.html").write_text(LATER, "utf-8")
    with Server({"/books": LATER}) as server:
        results = [untemplate.run(each, tmp_path / "home") for each in (folder, f"{server.url}/books")]
    assert [(each.status, each.rows["records"]) for each in results] == [("ok", 6)] * 2
