"""The responses in a WARC, WACZ or HAR file."""

from __future__ import annotations

import base64
import gzip
import hashlib
import json
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO, Any

from untemplate.model.errors import PageError
from untemplate.model.fetching import META_HEADER, SENT
from untemplate.model.page import Page, PageRef
from untemplate.page import warc

SUFFIXES = (".warc", ".wacz", ".har")
NO_DATE = datetime.min.replace(tzinfo=UTC)
UNREADABLE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, PageError)
MAX_HAR_BYTES = 1_000_000_000  # it is one JSON document, and is read whole
# warcio quotes the bytes that it can't read.
_CAUSES = {
    "non-chunked gzip": "it was compressed as a whole; unpack it with gunzip",
    "first line: ['PK": "it is a zip file; unpack it, or name it .wacz if it holds WARC files",
    "first line: ['(µ/ý": "it is compressed with zstd; unpack it with `zstd -d`",
    "Unknown archive format": "it is no WARC file, or is damaged",
    "Invalid WARC record": "one of its records is damaged",
}


@dataclass(frozen=True)
class Capture:
    url: str
    read: Callable[[], Page]
    place: PageRef | None = None  # if it can be read where it is; or else it is copied into the run's archive
    content_type: str = ""  # with no parameters
    status: int = 200
    date: datetime = NO_DATE
    location: str | None = None  # where it redirects to
    meta: dict[str, Any] = field(default_factory=dict)
    names: tuple[str, ...] = ()  # by which a revisit refers to it; or those by which it refers, if it is one
    is_revisit: bool = False

    def page(self) -> Page:
        try:
            page = self.read()
        except UNREADABLE as error:
            page = Page(self.url, b"", error=f"it can't be read: {getattr(error, 'strerror', None) or error}")
        page.url = self.url
        return page


def captures_in(path: Path) -> Iterator[Capture]:
    """Raises `PageError` where the file can't be read on."""
    from warcio.exceptions import ArchiveLoadFailed

    name = path.name.lower().removesuffix(".gz")
    try:
        if name.endswith(".har"):
            yield from _in_har(path)
        elif name.endswith(".wacz"):
            yield from _in_wacz(path)
        else:
            yield from _in_warc(lambda: path.open("rb"), path.stat().st_size, path, 0)
    except AttributeError as error:  # warcio's for a header that is cut before its address
        raise PageError("a record is cut short") from error
    except (*UNREADABLE, ValueError, ArchiveLoadFailed) as error:
        cause = " ".join(str(error).split())
        raise PageError(next((said for sign, said in _CAUSES.items() if sign in cause), cause)) from error


def _in_warc(
    opened: Callable[[], AbstractContextManager[IO[bytes]]], size: int, path: Path, start: int | None
) -> Iterator[Capture]:
    """`start` is where its bytes stand in the file, if they stand there as they are."""
    from warcio.archiveiterator import ArchiveIterator

    def read(offset: int) -> Page:
        with opened() as file:
            return warc.page_at(file, offset)

    with opened() as file:
        records, end = ArchiveIterator(file), 0
        for record in records:
            offset = records.get_record_offset()  # reads to the record's end
            if warc.is_cut(record):
                raise EOFError("the file is cut short")
            end = offset + records.get_record_length()
            header, http = record.rec_headers.get_header, record.http_headers
            url, status = header("WARC-Target-URI") or "", http.get_statuscode() if http else "200"
            if record.rec_type in ("response", "resource", "revisit") and url.startswith(("http:", "https:", "file:")):
                is_revisit = record.rec_type == "revisit"
                yield Capture(
                    url,
                    partial(read, offset),
                    None if start is None else PageRef(url, str(path), start + offset),
                    _plain_type(http.get_header("Content-Type") if http else not is_revisit and header("Content-Type")),
                    int(status) if status.isdecimal() else 200,
                    _date(header("WARC-Date")),
                    http.get_header("Location") if http else None,
                    json.loads(header(META_HEADER) or "{}"),
                    _names(header, url, is_revisit),
                    is_revisit,
                )
        if size > end + len(b"\r\n\r\n"):  # warcio takes a cut in a header for the file's end
            raise EOFError("the file is cut short")


def _names(header: Callable[[str], str | None], url: str, is_revisit: bool) -> tuple[str, ...]:
    """A record's id, its payload's digest, and its address with its date (WARC 1.1, 6.7)."""
    record, date = ("WARC-Refers-To", "WARC-Refers-To-Date") if is_revisit else ("WARC-Record-ID", "WARC-Date")
    url = (header("WARC-Refers-To-Target-URI") or url).strip("<>")
    # After a 304 the digest, if there is one, is that of no payload at all.
    digest = None if "server-not-modified" in (header("WARC-Profile") or "") else header("WARC-Payload-Digest")
    dated = header(date) and f"{url} {_date(header(date)):%F %T}"
    return tuple(filter(None, (header(record), digest and digest.lower(), dated)))


def _in_wacz(path: Path) -> Iterator[Capture]:
    """A zip of WARC files, which as a rule are not compressed again."""

    @contextmanager
    def opened(name: str) -> Iterator[IO[bytes]]:
        with zipfile.ZipFile(path) as package, package.open(name) as file:
            yield file

    with zipfile.ZipFile(path) as package:
        members = [each for each in package.infolist() if each.filename.endswith((".warc", ".warc.gz"))]
    if not members:
        raise PageError("it holds no WARC file")
    for member in sorted(members, key=lambda each: each.filename):
        start = _start_of(path, member) if member.compress_type == zipfile.ZIP_STORED else None
        yield from _in_warc(partial(opened, member.filename), member.file_size, path, start)


def _start_of(path: Path, member: zipfile.ZipInfo) -> int:
    """After its local header: 30 bytes that end with the lengths of the two fields that follow."""
    with path.open("rb") as file:
        file.seek(member.header_offset + 26)
        lengths: tuple[int, int] = struct.unpack("<HH", file.read(4))
    return member.header_offset + 30 + sum(lengths)


def _in_har(path: Path) -> Iterator[Capture]:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        data = file.read(MAX_HAR_BYTES + 1)
    if len(data) > MAX_HAR_BYTES:
        raise PageError(f"it is over the limit of {MAX_HAR_BYTES // 1_000_000} MB for a HAR file")
    try:
        for entry in json.loads(data)["log"]["entries"]:
            # The status is 0 for a request that the browser gave up.
            if entry["response"]["status"] >= 200 and entry["request"].get("method") not in ("HEAD", "OPTIONS"):
                yield _har_capture(entry["request"], entry["response"], _date(entry.get("startedDateTime")))
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise PageError(f"it is JSON, but no HAR file ({type(error).__name__}: {error})") from error


def _har_capture(request: dict[str, Any], response: dict[str, Any], date: datetime) -> Capture:
    headers = {each["name"].lower(): each["value"] for each in response.get("headers", ())}
    content, sent = response.get("content", {}), (request.get("postData") or {}).get("text")
    declared, text = headers.get("content-type") or content.get("mimeType"), content.get("text")
    status = 200 if response["status"] == 304 and text else response["status"]  # from the browser's cache
    # The body itself may hold a password, so it is not kept.
    meta = {SENT: hashlib.sha256(sent.encode(errors="replace")).hexdigest()[:20]} if sent else {}

    def read() -> Page:
        page = Page(request["url"], b"", declared, status, meta=dict(meta), dated=date != NO_DATE)
        page.fetched_at = date if page.dated else page.fetched_at
        if not text and status < 400:
            page.error = "the HAR file lacks this response's body; save it with its content"
        elif content.get("encoding") == "base64":
            try:
                page.body = base64.b64decode(text or "")
            except ValueError as error:
                raise PageError(f"its Base64 is damaged ({error})") from error
        else:  # the browser has decoded it, whatever the page says
            page.body = (text or "").encode(errors="replace")
            page.content_type = f"{_plain_type(declared) or 'text/html'}; charset=utf-8"
        return page

    location = response.get("redirectURL") or headers.get("location")
    return Capture(request["url"], read, None, _plain_type(declared), status, date, location, meta, (), status == 304)


def _plain_type(declared: Any) -> str:
    return str(declared or "").partition(";")[0].strip().lower()


def _date(text: str | None) -> datetime:
    with suppress(ValueError, OverflowError):
        date = datetime.fromisoformat(text or "")
        return date.replace(tzinfo=date.tzinfo or UTC).astimezone(UTC)
    return NO_DATE
