import gzip
import io

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from untemplate.model.fetching import FetchJob
from untemplate.registry import configure
from untemplate.storage.archive import Archive
from untemplate.storage.home import Home

HTML = [("Content-Type", "text/html; charset=windows-1251")]


def crawl(compressed):
    """An archive as other crawlers write them, with the bytes as they came over the wire."""
    file = io.BytesIO()
    writer = WARCWriter(file, gzip=compressed)
    writer.write_record(writer.create_warcinfo_record("crawl.warc", {"software": "another crawler"}))
    packed = gzip.compress("Привет".encode("cp1251"))
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    for path, status, headers, body in [
        ("robots.txt", "200 OK", [], b"User-agent: *"),
        ("old", "301 Moved", HTML, b""),
        ("list", "503 Busy", HTML, b"try later"),
        ("logo.png", "200 OK", [("Content-Type", "image/png")], b"PNG"),
        ("item/1", "200 OK", [*HTML, ("Content-Encoding", "gzip"), ("Transfer-Encoding", "chunked")], chunked),
        ("list", "200 OK", HTML, b"the list"),
    ]:
        url = f"http://shop.test/{path}"
        request = StatusAndHeaders(f"GET /{path} HTTP/1.1", [], is_http_request=True)
        writer.write_record(writer.create_warc_record(url, "request", http_headers=request))
        response = StatusAndHeaders(status, headers, "HTTP/1.1")
        writer.write_record(
            writer.create_warc_record(url, "response", io.BytesIO(body), len(body), http_headers=response)
        )
    return file.getvalue()


def fetch(folder, options=".", **job):
    return list(configure("fetch", "warc", options).call("fetch", job=FetchJob(folder, **job)))


@pytest.mark.parametrize("name", ["crawl.warc", "crawl.warc.gz"])
def test_another_crawlers_archive_gives_the_last_capture_of_each_page(tmp_path, name):
    (tmp_path / name).write_bytes(crawl(name.endswith(".gz")))
    pages = map(Archive(Home(tmp_path), "shop").load, fetch(tmp_path))
    assert [(page.url, page.text) for page in pages] == [
        ("http://shop.test/list", "the list"),
        ("http://shop.test/item/1", "Привет"),
    ]


def test_a_match_chooses_the_first_pages_and_links_reach_the_others(tmp_path):
    (tmp_path / "crawl.warc").write_bytes(crawl(False))
    options, item = {"paths": ".", "match": "/list"}, "http://shop.test/item/1"
    assert [ref.url for ref in fetch(tmp_path, options)] == ["http://shop.test/list"]
    assert [ref.url for ref in fetch(tmp_path, options, addresses=[item, "http://shop.test/item/2"])] == [item]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(crawl(False)[:-8], "cut short"), (b"<html>", "is no WARC file"), (gzip.compress(crawl(False)), "gunzip")],
    ids=["cut", "not an archive", "compressed as a whole"],
)
def test_an_archive_that_cannot_be_read_makes_the_fetch_incomplete(tmp_path, content, cause):
    (tmp_path / "crawl.warc").write_bytes(content)
    notice = fetch(tmp_path)[0]
    assert notice.incomplete
    assert cause in notice.message


@pytest.mark.parametrize("compressed", [False, True])
def test_a_cut_anywhere_in_the_last_record_is_noticed(tmp_path, compressed):
    whole = crawl(compressed)
    (tmp_path / "crawl.warc").write_bytes(whole)
    for cut in range(fetch(tmp_path)[0].offset + 5, len(whole) - 20, 3):
        (tmp_path / "crawl.warc").write_bytes(whole[:cut])
        assert fetch(tmp_path)[0].incomplete
