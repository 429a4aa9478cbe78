"""What a crawl's mishaps and limits do to the published tables."""

import gzip

import pytest

import untemplate
from tests.crawling.bookshop import books, cards, details, framed
from tests.crawling.server import Reply, Server, redirect

SECRET = "open-sesame-42"


@pytest.fixture
def shop():
    """Lists `shop.books`, three to a page."""

    def shelf(asked):
        number = int(asked.query.get("page", 1))
        link = f'<a href="?page={number + 1}">Next</a>' if 3 * number < len(server.books) else ""
        return server.broken.get(number) or framed(
            "Books", f"<div>{cards(server.books[3 * number - 3 : 3 * number])}</div>{link}"
        )

    with Server({"/": shelf}) as server:
        server.books, server.broken = books(24), {}
        yield server


def run(shop, home, http=(), **spec):
    fetch = {"http": {"start": f"{shop.url}/", "next": "auto", "delay": 0, "retries": 0, **dict(http)}}
    return untemplate.run({"name": "shop", "fetch": fetch, **spec}, home=home, workers=1)


def titles(home):
    with untemplate.connect(home) as db:
        return sorted(title for (title,) in db.sql("SELECT title FROM shop.records").fetchall())


def test_a_broken_chain_fails_the_run_and_the_last_table_stays(shop, direct, tmp_path):
    assert run(shop, tmp_path).status == "ok"
    human_check = "<title>Just a moment...</title><h1>Verify that you are human</h1><div class='g-recaptcha'></div>"
    not_found = framed("Page not found", "<p>Try the search.</p>")
    for broken in ({7: Reply(status=500)}, {7: human_check}, {7: not_found}, {1: Reply(status=500)}):
        shop.broken = broken
        assert run(shop, tmp_path).status == "failed", broken
        assert titles(tmp_path) == sorted(book["title"] for book in shop.books)


def test_a_table_that_loses_most_of_its_rows_says_so(shop, direct, tmp_path):
    assert not any("in the last run" in warning for warning in run(shop, tmp_path).warnings)
    shop.broken = {1: framed("Books", f"<div>{cards(shop.books[:3])}</div>")}  # the next link is gone
    assert "records has 3 rows, and had 24 in the last run" in run(shop, tmp_path).warnings


def test_stopping_at_a_known_record_adds_the_new_ones_and_retires_none(direct, shop, tmp_path):
    everything, shop.books = shop.books, shop.books[4:]
    spec = {"http": {"stop_at_known": True}, "publish": {"mode": "merge", "key": "title"}}
    assert run(shop, tmp_path, **spec).status == "ok"
    shop.books = everything
    assert run(shop, tmp_path, **spec).pages == {"ok": 2}
    assert titles(tmp_path) == sorted(book["title"] for book in everything)


def test_a_page_limit_is_reported_and_a_secret_is_stored_nowhere(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", SECRET)
    for book in shop.books:
        shop.routes[f"/b/{book['id']}"] = details(book) + f"<!-- {SECRET} -->"
    http = {"start": f"{shop.url}/?key=${{SHOP_KEY}}", "headers": {"X-Key": "${SHOP_KEY}"}, "max_pages": 2}
    result = run(shop, tmp_path, http, follow={"table": "books"})
    assert (result.status, result.rows) == ("ok", {"records": 6, "books": 6})
    assert any("page limit of 2" in warning for warning in result.warnings)
    assert shop.asked("/")[0].query["key"] == shop.asked("/b/1")[0].headers["X-Key"] == SECRET
    for file in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        assert SECRET.encode() not in (gzip.decompress if file.suffix == ".gz" else bytes)(file.read_bytes())
    with untemplate.connect(tmp_path) as db:
        assert SECRET not in repr(
            [db.sql(f"FROM shop.{table}").to_arrow_table().to_pylist() for table in ("books", "_pages", "_runs")]
        )


def test_a_link_column_that_is_none_names_those_that_are(direct, shop, tmp_path):
    assert "choose one of url" in run(shop, tmp_path, follow="author").reason


RETIRING = {"publish": {"mode": "merge", "key": "title", "missing": "retire", "max_rejected": 1}}
NO_BOOKS = framed("Books", "<div></div><p>No results found.</p>")


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (lambda page: Reply(gzip.compress(page.encode())[:-40], headers={"Content-Encoding": "gzip"}), "cut short"),
        (lambda page: Reply(iter([page[: len(page) // 2].encode()])), "closed in mid-page"),
        (lambda page: redirect("/"), "leads back to an earlier page"),
        (lambda page: NO_BOOKS, "is empty, though it was linked to"),
        (lambda page: NO_BOOKS.replace("</p>", '</p><a href="?page=7">Next</a>'), "page=6 is empty"),
    ],
    ids=["gzip", "no length", "redirect", "no results", "hole"],
)
def test_a_chain_that_ends_early_says_so_and_retires_nothing(shop, tmp_path, fault, said, request):
    if "cut" not in said and "closed" not in said:  # those are the download process's to notice
        request.getfixturevalue("direct")
    assert run(shop, tmp_path, **RETIRING).complete
    page = framed("Books", f"<div>{cards(shop.books[15:18])}</div>")
    for allowed in (False, True):
        shop.broken = {6: fault(page)}
        result = run(shop, tmp_path, publish=RETIRING["publish"] | {"allow_partial": allowed})
        assert (result.status, result.complete) == ("ok" if allowed else "failed", False)
        assert said in " ".join([result.reason, *result.warnings])
        assert len(titles(tmp_path)) == 24


def test_a_site_that_always_links_past_its_end_is_whole_until_it_shrinks(shop, direct, tmp_path):
    def shelf(asked):
        number = int(asked.query.get("page", 1))
        shown = cards(shop.books[3 * number - 3 : 3 * number])
        return framed("Books", f'<div>{shown}</div><a href="?page={number + 1}">Next</a>') if shown else NO_BOOKS

    shop.routes["/"] = shelf
    days = []
    for count in (24, 24, 18, 18):
        shop.books = shop.books[:count]
        result = run(shop, tmp_path, **RETIRING)
        days.append((result.status, result.complete, len(titles(tmp_path))))
    assert days == [("ok", True, 24), ("ok", True, 24), ("ok", False, 24), ("ok", True, 18)]


def test_stopping_at_a_known_record_fills_the_gap_of_a_crawl_that_broke_off(shop, direct, tmp_path):
    everything, shop.books = shop.books, shop.books[12:]
    publish = {"mode": "merge", "key": "title", "allow_partial": True, "max_rejected": 1}
    days = []
    for shop.broken in ({3: Reply(status=500)}, {}, {3: Reply(status=500)}, {2: Reply(status=500)}, {}, {}):
        shop.books = everything if len(days) >= 2 else shop.books
        result = run(shop, tmp_path, {"stop_at_known": True}, publish=publish)
        days.append((result.pages["ok"], len(titles(tmp_path))))
    assert days == [(2, 6), (4, 12), (2, 18), (1, 18), (5, 24), (1, 24)]
