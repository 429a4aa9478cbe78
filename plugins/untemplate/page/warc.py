"""The page in a WARC record. Other crawlers keep a response as it came over the wire, in chunks and compressed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO, Any

from untemplate.model.errors import PageError
from untemplate.model.fetching import META_HEADER
from untemplate.model.page import Page
from untemplate.page import codings
from untemplate.page.files import MAX_PAGE_BYTES, limited

ERROR_HEADER = "Untemplate-Error"
UNKNOWN_TYPE = "application/octet-stream"
OWN_REASON = " -"  # after the status, in the records that we write: they hold the page itself
NO_PAYLOAD = "the archive only refers to an earlier capture; add that crawl's archive to `warc`"

_CHUNK = re.compile(rb"([0-9A-Fa-f]{1,12})[ \t]*(?:;[^\r\n]*)?\r?\n")


def page_at(file: IO[bytes], offset: int) -> Page:
    from warcio.exceptions import ArchiveLoadFailed

    file.seek(offset)
    try:
        return next(read_pages(file))
    except (ArchiveLoadFailed, StopIteration, AttributeError) as error:  # the last is warcio's for a cut header
        raise PageError(f"there is no WARC record at byte {offset}") from error


def read_pages(file: IO[bytes]) -> Iterator[Page]:
    from warcio.archiveiterator import ArchiveIterator

    for record in ArchiveIterator(file):
        header, http = record.rec_headers.get_header, record.http_headers
        page = Page(header("WARC-Target-URI"), limited(record.raw_stream), error=header(ERROR_HEADER))
        if is_cut(record):
            raise PageError("its WARC record is cut short")
        content_type = (http or record.rec_headers).get_header("Content-Type")
        page.content_type = None if content_type == UNKNOWN_TYPE else content_type
        try:
            page.status = int(http.get_statuscode()) if http else 200
            page.meta = json.loads(header(META_HEADER) or "{}")
            page.fetched_at = datetime.fromisoformat(header("WARC-Date") or "").astimezone(UTC)
        except ValueError as error:
            raise PageError(f"its WARC record has a bad header: {error}") from error
        page.dated = page.fetched_at.year > 1970  # a sample's pages have no date
        if reason := header("WARC-Truncated") or (header("WARC-Segment-Number") and "it is stored in segments"):
            page.error = page.error or f"the crawler cut the response short ({reason})"
        elif record.rec_type == "revisit":
            page.error = NO_PAYLOAD
        elif http and not page.error and not http.statusline.endswith(OWN_REASON):
            try:
                page.body = _content(page.body, http)
            except PageError as error:
                page.body, page.error = b"", str(error) if page.status < 400 else None
        yield page


def is_cut(record: Any) -> bool:
    """For a record that was read to its end. warcio reads a length that was cut off as 0."""
    return record.length is None or bool(record.raw_stream.tell() < max(record.length, record.rec_type == "response"))


def _content(body: bytes, http: Any) -> bytes:
    """An archiver may have undone the chunks or the compression, and left their headers."""

    def header(wanted: str) -> str:
        return ",".join(value for name, value in http.headers if name.lower() == wanted).lower()

    transfer, coding, length = header("transfer-encoding"), header("content-encoding"), header("content-length")
    if "chunked" in transfer and _CHUNK.match(body):
        body = _joined(body)
    elif not (transfer or coding) and length.isdecimal() and len(body) < int(length):
        raise PageError(f"the response is cut short: {len(body):,} of its {int(length):,} bytes were archived")
    body = codings.decoded(body, f"{coding},{transfer.replace('chunked', '')}", MAX_PAGE_BYTES)
    if re.search("^text/|html|json", header("content-type")) and not codings.is_text(body):
        raise PageError("the response is no text; it may be compressed, with no header to say how")
    return body


def _joined(body: bytes) -> bytes:
    """warcio gives what it can of cut chunks, and says nothing."""
    pieces, at = [], 0
    while (line := _CHUNK.match(body, at)) and (size := int(line[1], 16)):
        at = line.end() + size
        pieces.append(body[line.end() : at])
        at += 2 if body.startswith(b"\r\n", at) else 1
    if line is None:
        raise PageError("the response is cut short: its last chunk is missing")
    return b"".join(pieces)
