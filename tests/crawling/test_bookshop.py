"""The whole product on a whole site: what SQL gives back is the site's database, exactly."""

import hashlib

import pytest

import untemplate
from tests.crawling.bookshop import Bookshop
from tests.crawling.chromium import needs_chromium


@pytest.fixture(scope="module")
def shop():
    with Bookshop() as server:
        yield server


def rows(home, spec, query):
    result = untemplate.run({"name": "shop", **spec}, home=home, workers=1)
    assert result.status == "ok", result.reason
    with untemplate.connect(home) as db:
        return db.sql(query).fetchall(), result


def test_the_form_its_result_pages_and_each_books_own_page(shop, tmp_path):
    spec = {"fetch": {"form": {"start": f"{shop.url}/search", "delay": 0}}, "follow": True}
    query = """SELECT r.title, author, genre, r._query['Genre'], price, publisher, pages, d._url
               FROM shop.records r FULL JOIN shop.details d ON d._link = r.url AND d._parent_url = r._url"""
    found, _ = rows(tmp_path, spec, query)
    names = ("title", "author", "genre", "genre", "price", "publisher", "pages")
    assert sorted(found) == sorted((*map(book.get, names), f"{shop.url}/book/{book['id']}") for book in shop.books)
    assert shop.failures.keys() == {"429", "500", "drop"}


@needs_chromium
def test_the_script_only_page(shop, tmp_path):
    spec = {"fetch": {"browser": {"start": f"{shop.url}/stock", "more": "auto", "delay": 0}}, "rich_block": "visual"}
    found, _ = rows(tmp_path, spec, "SELECT title, copies FROM shop.records")
    assert found == [(book["title"], book["stock"]) for book in shop.books]


def test_the_gallery(shop, tmp_path):
    spec = {
        "fetch": {"http": {"start": f"{shop.url}/gallery", "delay": 0}},
        "induce": {"images": {"store": str(tmp_path / "covers")}},
    }
    query = "SELECT address, page, caption, format, width, height, bytes, sha256, seconds > 0 FROM shop.images"
    found, result = rows(tmp_path, spec, query)
    covers = {hashlib.sha256(book["cover"]).hexdigest(): book for book in shop.books}
    assert found == [
        (
            *(f"{shop.url}/covers/{book['id']}.png", f"{shop.url}/gallery", book["title"]),
            *("png", 120 + book["id"], 180, len(book["cover"]), digest, True),
        )
        for digest, book in covers.items()
    ]
    stored = {file.name: file.read_bytes() for file in (tmp_path / "covers").iterdir()}
    assert stored == {f"{digest}.png": book["cover"] for digest, book in covers.items()}
    assert result.warnings == ["images: 22 found, 18 retrieved, 4 filtered (1 logo, 1 tracker, 1 duplicate, 1 icon)"]
    assert shop.asked("/seen.png") == []
