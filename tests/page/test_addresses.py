import pytest

from tests.page.tables import cards, columns
from untemplate.model.page import Page

SAVED = "file:///saved/teas.html"
CANONICAL = '<link rel="canonical" href="https://shop.example/teas/">'


@pytest.mark.parametrize(
    ("base", "written", "address"),
    [
        ("https://shop.example/a/", r"img\a.jpg", "https://shop.example/a/img/a.jpg"),
        ("https://shop.example/a/", " ../b c\n.pdf ", "https://shop.example/b%20c.pdf"),
        ("https://shop.example/a/", "#", "https://shop.example/a/"),
        ("https://old.example/2020/https://shop.example/a/", "b", "https://old.example/2020/https://shop.example/a/b"),
        ("https://shop.example/", "http://[", None),
    ],
)
def test_a_link_leads_where_a_browser_goes(base, written, address):
    assert Page(base, b"<p>").absolute(written) == address


def test_a_query_is_in_the_pages_encoding_and_a_path_in_utf_8():
    page = Page("https://shop.example/", b"<p>", "text/html; charset=windows-1251")
    assert page.absolute("/я?q=книга") == "https://shop.example/%D1%8F?q=%EA%ED%E8%E3%E0"


@pytest.mark.parametrize(
    ("head", "written", "address"),
    [
        (CANONICAL, "//cdn.example/{}.jpg", "https://cdn.example/{}.jpg"),
        (CANONICAL, "/{}.jpg", "https://shop.example/{}.jpg"),
        ('<base href="https://shop.example/all/">', "{}.jpg", "https://shop.example/all/{}.jpg"),
        ("<!-- saved from url=(0021)https://shop.example/ -->", "/{}.jpg", "https://shop.example/{}.jpg"),
        ("", "//cdn.example/{}.jpg", "//cdn.example/{}.jpg"),
        ("", "/{}", "/{}"),
    ],
)
def test_a_saved_pages_addresses_are_absolute_if_it_says_where_it_came_from(head, written, address):
    parts = (f'<img src="{written.format(n)}"><a href="{written.format(n + 5)}">More</a>' for n in range(5))
    found = columns(cards(parts, head=head), SAVED).values()
    assert [address.format(n) for n in range(5)] in found
    assert [address.format(n + 5) for n in range(5)] in found


def test_a_link_to_a_file_beside_a_saved_page_stays_one(tmp_path):
    (tmp_path / "mug.jpg").touch()
    page = Page((tmp_path / "teas.html").as_uri(), CANONICAL.encode())
    assert page.absolute("mug.jpg") == (tmp_path / "mug.jpg").as_uri()
    assert page.absolute("jug.jpg") == "https://shop.example/teas/jug.jpg"
