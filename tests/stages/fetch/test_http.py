import gzip
import time

import pytest
from pydantic import ValidationError

from tests.crawling.server import DROP, Reply, Server, fetched, listing, redirect
from untemplate.model.errors import RunError
from untemplate.registry import configure


def numbered(last, beyond):
    """A list of `last` pages, with `beyond(number)` after them."""

    def page(asked):
        number = int(asked.query.get("page", 1))
        return beyond(number) if number > last else shelf(number, f"?page={number + 1}")

    return page


def shelf(number, next_link=None, shown=None):
    extra = f"<footer>Page {shown or number}, made in {time.monotonic()} s</footer>"
    return listing([f"{letter}{number}" for letter in "abc"], next_link, extra)


def targets(site, pages):
    return [page.url.removeprefix(site.url) for page in pages]


def test_a_list_ends_where_its_pages_begin_to_repeat():
    routes = {
        "/self": lambda asked: shelf(2, "?page=2") if asked.query else shelf(1, "?page=2"),
        "/higher": numbered(3, lambda number: shelf(3, f"?page={number + 1}", shown=number)),
        "/wraps": numbered(2, lambda number: shelf(1, f"?page={number + 1}", shown=number)),
        "/back": numbered(2, lambda number: redirect("/back")),
    }
    with Server(routes) as site:
        pages, notices = fetched("http", {"start": [site.url + path for path in routes], "next": "auto"})
    assert targets(site, pages) == [
        *("/self", "/self?page=2", "/higher", "/higher?page=2", "/higher?page=3"),
        *("/wraps", "/wraps?page=2", "/back", "/back?page=2"),
    ]
    assert [page.url for page in pages if page.meta.get("chain_end")] == [pages[at].url for at in (1, 4, 6, 8)]
    assert notices == []
    assert site.log[0].path == "/robots.txt"
    assert {asked.headers["User-Agent"].partition("/")[0] for asked in site.log} == {"untemplate"}


def test_numbered_addresses_a_file_and_sitemaps(tmp_path):
    def sitemap(kind, entry, *addresses):
        entries = "".join(f"<{entry}><loc> {address} </loc></{entry}>" for address in addresses)
        return f'\n<?xml version="1.0"?><{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'

    with Server() as site, Server() as other:
        listed = [f"{site.url}/item/s1?a=1&b=2", f"{site.url}/about", f"{other.url}/item/s2", f"{site.url}/item/f1"]
        site.routes |= {
            "/ends": numbered(2, lambda number: Reply(status=404)),
            "/zero": lambda asked: shelf(min(2, max(1, int(asked.query["page"])))),
            "/item/09": Reply(status=404),
            "/robots.txt": f"Sitemap: {site.url}/index.xml",
            "/index.xml": sitemap("sitemapindex", "sitemap", f"{site.url}/map.xml.gz", f"{site.url}/index.xml"),
            "/map.xml.gz": Reply(gzip.compress(sitemap("urlset", "url", *listed).encode())),
            "*": "<h1>An item</h1>",
        }
        (tmp_path / "list.txt").write_text(f"# mine\r\n{site.url}/item/f1 \r\n\r\n", encoding="utf-16")
        start = [f"{site.url}/ends?page={{1..}}", f"{site.url}/zero?page={{0..50}}", f"{site.url}/item/{{08..10}}"]
        options = {"start": start, "file": "list.txt", "sitemap": f"{site.url}/robots.txt", "match": "/item/"}
        pages, notices = fetched("http", options, tmp_path)
    assert targets(site, pages) == [
        *("/ends?page=1", "/ends?page=2", "/zero?page=0", "/zero?page=2"),
        *("/item/08", "/item/09", "/item/10", "/item/f1", "/item/s1?a=1&b=2"),
    ]
    assert [(other.host in notice.message, notice.incomplete) for notice in notices] == [(True, False)]
    assert other.log == []


def test_a_failed_page_or_sitemap_leaves_the_crawl_incomplete():
    routes = {
        "/fails": numbered(2, lambda number: Reply(status=500)),
        "/gap": numbered(1, lambda number: Reply(status=404) if number == 2 else shelf(number)),
        "/cut.xml": "<urlset><url><loc>http://",
    }
    with Server(routes) as site:
        start = [f"{site.url}/fails", f"{site.url}/gap?page={{1..}}"]
        pages, notices = fetched(
            "http", {"start": start, "next": "auto", "retries": 1, "sitemap": f"{site.url}/cut.xml"}
        )
    assert [page.status for page in pages] == [200, 200, 500, 200]
    assert [notice.incomplete for notice in notices] == [True] * 3
    assert "page 3" in notices[0].message
    assert "HTTP status 500" in notices[0].message


def test_a_wall_is_not_taken_for_a_repeat_and_a_site_that_is_down_is_given_up(direct):
    walled = {f"/item/{number}": redirect("/login") for number in range(1, 11)}
    with Server({**walled, "/login": "<h1>Sign in</h1>", "*": Reply(status=500)}) as site:
        pages, notices = fetched("http", {"start": f"{site.url}/item/{{1..5000}}", "retries": 0})
    assert [page.status for page in pages] == [200] * 8 + [500] * 20
    assert notices[0].incomplete


def test_waits_and_retries():
    def fails_first(*replies):
        pending = list(replies)
        return lambda asked: pending.pop(0) if pending else "<p>Here</p>"

    routes = {
        "/robots.txt": "User-agent: untemplate\nDisallow: /private\nCrawl-delay: 0.1",
        "/busy": fails_first(Reply(status=429, headers={"Retry-After": "1"})),
        "/flaky": fails_first(
            Reply(status=500), DROP, Reply("<p>He", headers={"Content-Length": 99, "Connection": "close"})
        ),
        "/refuses": Reply("Are you human?", 403),
        "/into-private": redirect("/private"),
    }
    with Server(routes) as site:
        paths = ["/busy", "/flaky", "/refuses", "/private", "/into-private"]
        pages, _ = fetched("http", {"start": [site.url + path for path in paths], "concurrency": 1})
    assert [page.body for page in pages[:2]] == [b"<p>Here</p>"] * 2
    assert (pages[2].status, len(site.asked("/refuses"))) == (403, 1)
    assert all("robots.txt" in page.error for page in pages[3:])
    assert site.asked("/private") == []
    first, second = site.asked("/busy")
    assert second.at - first.at >= 1
    assert site.asked("/flaky")[-1].at - site.asked("/flaky")[0].at >= 0.2 + 0.4


def test_robots_txt_slows_a_crawl_and_closes_its_host_when_it_fails():
    with (
        Server({"/robots.txt": "User-agent: *\nCrawl-delay: 0.3", "*": "<p>Here</p>"}) as slow,
        Server({"/robots.txt": Reply(status=503), "*": "<p>Here</p>"}) as broken,
    ):
        pages, _ = fetched("http", {"start": [f"{slow.url}/{{1..4}}", broken.url], "retries": 0})
    assert slow.log[-1].at - slow.log[0].at >= 0.9
    assert pages[-1].error == "HTTP status 503, when asked for robots.txt"
    assert [asked.path for asked in broken.log] == ["/robots.txt"]


def test_unchanged_pages_are_not_downloaded_again_and_a_known_record_ends_the_list(direct):
    def tagged(asked):
        if asked.headers["If-None-Match"] == '"v1"':
            return Reply(status=304)
        return Reply(shelf(1, "/dated"), headers={"ETag": '"v1"'})

    def dated(asked):
        if asked.headers["If-Modified-Since"]:
            return Reply(status=304)
        return Reply(shelf(2, "/third"), headers={"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"})

    with Server({"/": tagged, "/dated": dated, "/third": shelf(3)}) as site:
        options = {"start": f"{site.url}/", "next": "div > a"}
        before, notices = fetched("http", {**options, "max_pages": 2})
        assert [(notice.partial, "page limit of 2" in notice.message) for notice in notices] == [(True, True)]
        earlier = {page.url: page for page in before}.get
        after, notices = fetched(
            "http", {**options, "stop_at_known": True}, earlier=earlier, is_known=lambda page: "Item a2" in page.text
        )
    assert [(page.status, page.body) for page in after] == [(200, page.body) for page in before]
    assert [(notice.partial, notice.incomplete) for notice in notices] == [(True, False)]
    assert site.asked("/third") == []


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("shop.example", "must begin with http"),
        ("file:///tmp/page.html", "must begin with http"),
        ("https://me:secret@shop.example/", "Authorization"),
        ({"next": "auto"}, "has no addresses"),
        ({"start": "https://shop.example", "next": "a["}, "not a valid css selector"),
    ],
)
def test_mistaken_options_are_explained(options, said):
    with pytest.raises(ValidationError, match=said):
        configure("fetch", "http", options)


def test_mistakes_found_before_any_request(tmp_path):
    (tmp_path / "list.txt").write_text("url\n")
    with Server() as site:
        for options, said in [
            ({"start": site.url, "headers": {"X-Key": "${KEY}"}}, "export KEY"),
            ({"start": site.url, "stop_at_known": True}, "publish.mode"),
            ({"file": "list.txt"}, "line 1"),
            ({"file": "absent.txt"}, "can't be read"),
        ]:
            with pytest.raises(RunError, match=said):
                fetched("http", options, tmp_path)
    assert site.log == []
