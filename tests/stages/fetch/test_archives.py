"""Other programs' archives: WARC with its codings and revisits, WACZ, HAR and MHTML."""

import base64
import gzip
import io
import json
import quopri
import zipfile
from datetime import UTC, datetime

import brotli
import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from untemplate.model.fetching import FetchJob, Notice
from untemplate.model.page import PageRef
from untemplate.page.codings import _zstd
from untemplate.registry import configure
from untemplate.storage.archive import Archive
from untemplate.storage.home import Home

SITE = "http://shop.test"
TEXT = "<html><body>" + "".join(f"<p>Чай number {number**3}</p>" for number in range(200))
BODY = TEXT.encode()
NOT_MODIFIED = "http://netpreserve.org/warc/1.1/revisit/server-not-modified"


class Warc:
    def __init__(self):
        self.file = io.BytesIO()
        self.writer = WARCWriter(self.file, gzip=True)

    def add(self, path, body=b"", day=1, status="200 OK", kind="response", http=(), **warc):
        headers = StatusAndHeaders(
            status, [("Content-Type", "text/html; charset=utf-8"), *dict(http).items()], "HTTP/1.1"
        )
        own = {"WARC-Date": f"2024-03-{day:02}T00:00:00Z"} | {f"WARC-{k.replace('_', '-')}": v for k, v in warc.items()}
        record = self.writer.create_warc_record(
            SITE + path, kind, io.BytesIO(body), len(body), warc_headers_dict=own, http_headers=headers
        )
        self.writer.write_record(record)
        return record.rec_headers.get_header

    def save(self, path):
        path.write_bytes(self.file.getvalue())


def read(folder, fetcher="warc", options=".", **job):
    found = configure("fetch", fetcher, options).call("fetch", job=FetchJob(folder, **job))
    return [Archive(Home(folder), "shop").load(each) if isinstance(each, PageRef) else each for each in found]


def chunked(body):
    return b"5;x=y\r\n%s\r\n%X\r\n%s\r\n0\r\n\r\n" % (body[:5], len(body) - 5, body[5:])


def test_a_response_is_decoded_or_is_an_error(tmp_path):
    packed = brotli.compress(BODY)
    whole = [
        (packed, {"Content-Encoding": "br"}),
        (_zstd().compress(BODY), {"content-encoding": "zstd"}),
        (
            chunked(brotli.compress(gzip.compress(BODY))),
            {"Content-Encoding": "gzip, br", "Transfer-Encoding": "Chunked"},
        ),
        (BODY, {"Content-Encoding": "br", "Transfer-Encoding": "chunked", "Content-Length": "99999"}),
    ]
    damaged = [
        (packed[:-30], {"Content-Encoding": "br"}),
        (packed, {"Content-Encoding": "dcb"}),
        (packed, {}),
        (chunked(BODY)[:-200], {"Transfer-Encoding": "chunked"}),
        (BODY[:-200], {"Content-Length": str(len(BODY))}),
    ]
    archive = Warc()
    for number, (body, headers) in enumerate(whole + damaged):
        archive.add(f"/{number}", body, http=headers)
    archive.save(tmp_path / "crawl.warc.gz")
    found = [(page.text, bool(page.error)) for page in read(tmp_path)]
    assert found == [(TEXT, False)] * len(whole) + [("", True)] * len(damaged)


def test_a_revisit_gives_the_payload_that_it_refers_to(tmp_path):
    old, new = Warc(), Warc()
    first = old.add("/a", b"<p>first", day=1)
    old.add("/a", b"<p>second", day=2)
    old.add("/cached", gzip.compress(b"<p>cached"), http={"Content-Encoding": "gzip"})
    old.add("/changed", b"<p>stale")
    revisits = {
        "/a": {"Payload_Digest": first("WARC-Payload-Digest")},
        "/by-id": {"Refers_To": first("WARC-Record-ID")},
        "/by-date": {"Refers_To_Target_URI": f"{SITE}/a", "Refers_To_Date": "2024-03-02T00:00:00Z"},
        "/cached": {"Profile": NOT_MODIFIED, "status": "304 Not Modified"},
        "/changed": {"Payload_Digest": "sha1:ELSEWHERE"},
    }
    for path, headers in revisits.items():
        new.add(path, day=5, kind="revisit", **headers)
    new.save(tmp_path / "1.warc.gz")
    old.save(tmp_path / "2.warc.gz")
    *pages, lost = read(tmp_path)
    assert [(page.url, page.text, page.status, page.fetched_at.day) for page in pages] == [
        (f"{SITE}{path}", f"<p>{text}", 200, 5)
        for path, text in [("/a", "first"), ("/by-id", "first"), ("/by-date", "second"), ("/cached", "cached")]
    ]
    assert "earlier capture" in lost.error


@pytest.mark.parametrize("fetcher", ["files", "warc"])
@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_wacz_is_read_as_its_warc_files(tmp_path, fetcher, compression):
    with zipfile.ZipFile(tmp_path / "crawl.wacz", "w", compression) as package:
        package.writestr("datapackage.json", "{}")
        for name in "ab":
            archive = Warc()
            archive.add(f"/{name}1", BODY)
            archive.add(f"/{name}2", b"<p>last")
            package.writestr(f"archive/{name}.warc.gz", archive.file.getvalue())
    assert [page.text for page in read(tmp_path, fetcher)] == [TEXT, "<p>last"] * 2


def test_a_har_file(tmp_path):
    def entry(path, status=200, kind="text/html; charset=windows-1251", sent=None, to="", **content):
        return {
            "startedDateTime": "2024-03-05T10:00:00.000+01:00",
            "request": {"method": "POST" if sent else "GET", "url": SITE + path, "postData": {"text": sent}},
            "response": {"status": status, "redirectURL": to, "content": {"mimeType": kind, **content}},
        }

    entries = [
        entry("/text", text="<p>Чай"),
        entry("/bytes", text=base64.b64encode("<p>Чай".encode("cp1251")).decode(), encoding="base64"),
        entry("/cached", 304, text="<p>Чай"),
        entry("/text", 304),
        entry("/old", 301, to="/text"),
        entry("/given-up", 0),
        entry("/bare", size=90),
        *(entry("/api", kind="application/json", sent=f"page={n}", text=f"[{n}]") for n in (1, 2)),
    ]
    (tmp_path / "visit.har").write_text(json.dumps({"log": {"entries": entries}}), "utf-8-sig")
    *pages, bare = read(tmp_path, "files")
    assert [(page.text, page.status, page.fetched_at.hour) for page in pages] == [("<p>Чай", 200, 9)] * 3
    assert "save it with its content" in bare.error
    assert [page.url for page in read(tmp_path, addresses=[f"{SITE}/old#top"])] == [f"{SITE}/text"]
    assert [page.text for page in read(tmp_path, options={"paths": ".", "types": ["application/json"]})] == [
        "[1]",
        "[2]",
    ]
    assert "can name application/json" in read(tmp_path, options={"paths": ".", "match": "/api"})[0].message
    for damaged in ('{"log": {"entries": [{', "[]"):
        (tmp_path / "visit.har").write_text(damaged)
        (notice,) = read(tmp_path)
        assert isinstance(notice, Notice)
        assert notice.incomplete


def test_an_mhtml_file_has_its_address_its_time_and_its_images(tmp_path):
    def part(kind, address, encoding, body):
        head = f"--cut\nContent-Type: {kind}\nContent-Transfer-Encoding: {encoding}\nContent-Location: {address}\n\n"
        return head.encode() + body + b"\n"

    data = b'Date: Tue, 5 Mar 2024 10:00:00 -0000\nContent-Type: multipart/related;\n\tboundary="cut"\n\n'
    data += part("text/html", f"{SITE}/teas", "quoted-printable", quopri.encodestring(BODY))
    data += part("image/png", f"{SITE}/tea.png", "base64", base64.encodebytes(b"\x89PNG")) + b"--cut--\n"
    (tmp_path / "Teas.mhtml").write_bytes(data.replace(b"\n", b"\r\n"))
    (tmp_path / "cut.mht").write_bytes(data[:900])
    cut, page = read(tmp_path, "files")
    assert (page.url, page.text, page.fetched_at) == (f"{SITE}/teas", TEXT, datetime(2024, 3, 5, 10, tzinfo=UTC))
    assert "cut short" in cut.error
    assert [image.body for image in read(tmp_path, "files", addresses=[f"{SITE}/tea.png"])] == [b"\x89PNG"]
