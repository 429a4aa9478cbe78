import shutil

import pytest

import untemplate
from examples.demo import relearn, shop, story

STALE = "run `python -m examples.demo.relearn`"


@pytest.mark.parametrize(
    ("site", "query", "truth"),
    [
        (
            "bookshop",
            "SELECT title, author, price, old_price FROM bookshop.records",
            [(book.title, book.authors, book.price, book.was) for book in shop.books(1)],
        ),
        (
            "book_pages",
            "SELECT title, authors, year, price FROM book_pages.records ORDER BY code",
            [(book.title, book.authors, book.year, book.price) for book in shop.books(1)[:8]],
        ),
    ],
)
def test_the_committed_wrapper_reads_its_pages_unchanged(tmp_path, site, query, truth):
    pages = {file.name: file.read_text(encoding="utf-8")[:-1] for file in (relearn.SITES / site).iterdir()}
    assert pages == relearn.pages()[site], STALE
    shutil.copytree(relearn.ROOT / "wrapper_store", tmp_path / "wrapper_store")
    result = untemplate.run(relearn.SITES / f"{site}.yaml", tmp_path)
    assert (result.status, result.wrapper_change, result.pages) == ("ok", None, {"ok": len(pages)}), STALE
    with untemplate.connect(tmp_path) as db:
        assert db.sql(query).fetchall() == truth


def test_the_demo_is_right_on_every_day(tmp_path, capfd):
    story.tell(tmp_path)
    assert capfd.readouterr().out.count("rows agree with the shop's database") == 4
    with untemplate.connect(tmp_path) as db:
        runs = db.sql("SELECT wrapper_change, pages, lost_columns FROM bookshop._runs ORDER BY started_at").fetchall()
    assert [run[:2] for run in runs] == [
        ("learned", {"ok": 5}),
        (None, {"ok": 6}),
        (None, {"ok": 5, "gone": 1}),
        ("repaired", {"ok": 6}),
    ]
    assert (tmp_path / "untemplate-report.html").is_file()
