"""Cut and compressed responses, refreshes, cookies and robots.txt, as a browser or the standard has them."""

import gzip
import html
import json
import zlib
from urllib.parse import quote, quote_plus

import brotli
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.crawling.server import Reply, Server, fetched, listing, redirect
from untemplate.crawling.robots import Rules
from untemplate.crawling.secrets import Secrets
from untemplate.model.errors import PageError
from untemplate.page import codings

PAGE = listing([f"n{number * 7919}" for number in range(60)]).encode()
PACKED = {
    "gzip": gzip.compress(PAGE),
    "x-gzip": gzip.compress(PAGE[:500]) + gzip.compress(PAGE[500:]),
    "deflate": zlib.compress(PAGE),
    "Deflate": zlib.compress(PAGE, wbits=-15),
    "br": brotli.compress(PAGE),
    "zstd": codings._zstd().compress(PAGE),
    "gzip, br": brotli.compress(gzip.compress(PAGE)),
}


@pytest.mark.parametrize("header", PACKED)
def test_a_compressed_stream_is_read_whole_or_not_at_all(header):
    assert codings.decoded(PACKED[header], header, 10**6) == PAGE
    assert codings.decoded(PAGE, header, 10**6) == PAGE
    with pytest.raises(codings.TooLarge):
        codings.decoded(PACKED[header], header, 1000)
    for lost in (1, 9, 100):
        with pytest.raises(codings.CutShort):
            codings.decoded(PACKED[header][:-lost], header, 10**6)


def test_an_unknown_coding_is_an_error_only_if_it_hides_the_text():
    assert codings.decoded(PAGE, "UTF-8", 10**6) == codings.decoded(PAGE, "plain", 10**6) == PAGE
    with pytest.raises(PageError, match="unknown way"):
        codings.decoded(PACKED["br"], "dcb", 10**6)


def test_a_cut_response_is_asked_for_again_and_is_then_an_error():
    def unframed(body, **headers):
        return lambda asked: Reply(iter([body]), headers=headers)

    cut = Reply(PACKED["gzip"][:-60], headers={"Content-Encoding": "gzip"})
    tries = [cut, Reply(PACKED["gzip"], headers={"Content-Encoding": "gzip"})]
    routes = {
        "/whole": unframed(PAGE),
        "/mended": lambda asked: tries.pop(0),
        "/charset": Reply(PAGE, headers={"Content-Encoding": "UTF-8"}),
        "/sloppy": unframed(PAGE.removesuffix(b"</body></html>")),
        "/stream": cut,
        "/in-a-tag": unframed(PAGE[: PAGE.rindex(b"href")]),
        "/between-records": unframed(PAGE[: PAGE.rindex(b"<li>")]),
        "/json": unframed(b'{"items": [{"a": 1}, ', **{"Content-Type": "application/json"}),
    }
    with Server(routes) as site:
        start = [site.url + path for path in routes]
        pages, _ = fetched("http", {"start": start, "retries": 1, "concurrency": 1})
    assert [page.body for page in pages[:3]] == [PAGE] * 3
    assert [page.error for page in pages[3:]] == [
        *(None, "the response's gzip stream is cut short"),
        *["the connection closed in mid-page"] * 3,
    ]


def test_refreshes_and_cookies_are_as_in_a_browser():
    def refresh(content):
        return f'<html><head><meta http-equiv="Refresh" content="{content}"></head><body>Wait</body></html>'

    def gate(asked):
        passed = "seen=1" in (asked.headers["Cookie"] or "")
        return "In" if passed else Reply(refresh("0"), headers={"Set-Cookie": "seen=1; Path=/gate"})

    routes = {
        "/self": refresh("3; url=/self"),
        "/gate": gate,
        "/quoted": refresh("0;URL='/there'"),
        "/header": Reply("Wait", headers={"Refresh": "1; url=/here"}),
        "/late": refresh("600; url=/there"),
        "/scripted": f"<noscript>{refresh('0; url=/there')}</noscript>Wait",
        "/wide": Reply(status=302, headers={"Location": "/shop/narrow", "Set-Cookie": "id=wide; Path=/"}),
    }
    further = {
        "/there": "In",
        "/here": "In",
        "/shop/narrow": Reply(status=302, headers={"Location": "/shop/list", "Set-Cookie": "id=narrow; Path=/shop"}),
        "/shop/list": lambda asked: asked.headers["Cookie"],
    }
    with Server(routes | further) as site:
        pages, _ = fetched("http", {"start": [site.url + path for path in routes]})
    assert [page.error for page in pages] == [None] * len(pages)
    assert [page.url.removeprefix(site.url) for page in pages] == [
        *("/self", "/gate", "/there", "/here", "/late", "/scripted", "/shop/list")
    ]
    assert (len(site.asked("/self")), pages[1].body, pages[-1].body) == (1, b"In", b"id=narrow; id=wide")


def test_a_redirected_robots_txt_holds_or_its_host_is_closed():
    with (
        Server({"/rules": "User-agent: *\nDisallow: /private"}) as listed,
        Server() as unlisted,
        Server({"/robots.txt": redirect(f"{listed.url}/rules"), "*": "Here"}) as one,
        Server({"/robots.txt": redirect(f"{unlisted.url}/robots.txt"), "*": "Here"}) as other,
        Server({"/robots.txt": Reply("User-agent: *\nDisallow: /", 404), "*": "Here"}) as third,
    ):
        start = [f"{one.url}/open", f"{third.url}/open", f"{one.url}/private", f"{other.url}/open"]
        pages, _ = fetched("http", {"start": start, "hosts": listed.host})
    assert [page.body for page in pages] == [b"Here", b"Here", b"", b""]
    assert all(word in pages[3].error for word in (unlisted.host, "robots.txt", "`hosts`"))
    assert (unlisted.log, other.asked("/open"), one.asked("/private")) == ([], [], [])


@pytest.mark.parametrize(
    ("user_agent", "open_to_it"),
    [
        ("TeaBot/2.1 (+https://tea.example/bot)", "/tea"),
        ("Mozilla/5.0 (compatible; teabot/2.1; +https://tea.example/bot)", "/tea"),
        ("untemplate/1 (+https://tea.example/bot)", "/any"),
        ("teabot-news/1", "/any"),
        ("bot", "/bot"),
    ],
)
def test_robots_groups_match_on_the_product_token(user_agent, open_to_it):
    groups = {"*": "/any", "bot": "/bot", "tea": "/prefix", "TEABOT/1.0": "/tea"}
    rules = Rules(
        "".join(f"User-agent: {name}\rAllow: {path}\rDisallow: /\r" for name, path in groups.items()), user_agent
    )
    assert [path for path in groups.values() if rules.allowed(f"https://shop.example{path}")] == [open_to_it]


ENCODERS = [
    *(quote, quote_plus, html.escape),
    lambda text: quote(quote(text, safe="")),
    lambda text: quote(text, safe="").replace("%2F", "%2f").replace("%3D", "%3d").replace("%C3", "%c3"),
    lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    lambda text: json.dumps(text)[1:-1].replace("&", "\\u0026"),
    lambda text: "".join(sign if sign.isalnum() else f"&#{ord(sign)};" for sign in text),
]


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.text("ab7/+= &%\"'\\<é€😀", min_size=6, max_size=7), st.lists(st.sampled_from(ENCODERS), max_size=2))
def test_a_secret_is_masked_however_a_page_encodes_it(middle, encoders):
    quoted = secret = f"k{middle}y"
    for encode in encoders:
        quoted = encode(quoted)
    assert Secrets({"KEY": secret}).mask_text(f"<p>{quoted}</p>") == "<p>${KEY}</p>"


def test_a_short_secret_rewrites_no_data():
    assert Secrets({"PIN": "1234"}).mask_text("£1234.50") == "£1234.50"
