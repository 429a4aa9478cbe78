"""Pages at rest: WARC files for those from the network, and for each run an index of where its pages are."""

# Loading runs for every page, and strings cost less than paths.
# ruff: noqa: PTH117, PTH119, PTH123

from __future__ import annotations

import gzip
import hashlib
import io
import json
import os
import uuid
import zlib
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from typing import IO, Any

import msgspec

from untemplate.engine import formats
from untemplate.model.errors import PageError
from untemplate.model.fetching import META_HEADER
from untemplate.model.page import Page, PageRef
from untemplate.model.wrapper import MAIN_TABLE
from untemplate.page.files import page_in
from untemplate.page.warc import ERROR_HEADER, OWN_REASON, UNKNOWN_TYPE, page_at
from untemplate.page.warc import read_pages as read_pages
from untemplate.storage import manifest
from untemplate.storage.home import Home

WEB = ("http:", "https:")


class Index(msgspec.Struct, omit_defaults=True):
    """One round's pages, in order. A ref's path is absolute for a local file, and else is under the home."""

    fetched_at: datetime
    refs: list[PageRef]
    warnings: list[str] = []
    gaps: list[str] = []  # why pages were lost
    partial: bool = False  # the fetch stopped early, as the spec asked
    caught_up: bool = False  # and only where known records began
    known_run: str | None = None  # the run whose records counted as known
    chains: dict[str, dict[str, Any]] = {}  # how each list's chain of pages ended, by its key
    links: dict[str, str] = {}  # for each link that was followed, a digest of the rows that showed it


class Archive:
    def __init__(self, home: Home, site: str) -> None:
        self.home = home
        self.root = f"{manifest.folder(site)}/archive"
        self._last: dict[str, IO[bytes]] = {}

    def index(self, run_id: str, round: str = MAIN_TABLE) -> Index | None:
        path = f"{self.root}/{run_id}/{round}.json"
        data = self.home.read(path)
        return None if data is None else formats.decode(data, Index, self.home.locate(path))

    def save(self, run_id: str, round: str, index: Index) -> None:
        self.home.write(f"{self.root}/{run_id}/{round}.json", formats.encode(index))

    def refs(self, run_id: str, round: str = MAIN_TABLE) -> list[PageRef]:
        index = self.index(run_id, round)
        return index.refs if index else []

    def load(self, ref: PageRef) -> Page:
        """The page, or one whose `error` says why it can't be read."""
        local = os.path.isabs(ref.path)
        try:
            with open(ref.path, "rb") if local else self._opened(ref.path) as file:
                page = page_in(file, ref.path, ref.url) if ref.offset is None else page_at(file, ref.offset)
        except (OSError, EOFError, zlib.error, PageError) as error:
            if self.home.remote and not local and not isinstance(error, FileNotFoundError | PageError):
                raise  # the store's fault, not the page's
            cause = getattr(error, "strerror", None) or error
            page = Page(ref.url, b"", error=f"{os.path.basename(ref.path)} can't be read: {cause}")
        page.url = ref.url
        page.meta.update(ref.meta)
        return page

    def _opened(self, path: str) -> AbstractContextManager[IO[bytes]]:
        """A file in an object store stays open, so that one request brings many pages."""
        if not self.home.remote:
            return self.home.open(path)
        if path not in self._last:
            self._last = {path: self.home.open(path)}
        return nullcontext(self._last[path])


def warc_record(page: Page, fetched_at: datetime | None = None) -> bytes:
    """The page as one compressed record. The same page and time give the same bytes."""
    from warcio.statusandheaders import StatusAndHeaders
    from warcio.warcwriter import WARCWriter

    date = (fetched_at or page.fetched_at).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    identity = hashlib.sha256(f"{date} {page.url} ".encode(errors="replace") + page.body).digest()
    headers = {"WARC-Date": date, "WARC-Record-ID": f"<urn:uuid:{uuid.UUID(bytes=identity[:16], version=4)}>"}
    if page.error:
        headers[ERROR_HEADER] = _one_line(page.error)
    if page.meta:
        headers[META_HEADER] = json.dumps(page.meta, sort_keys=True)
    content_type = [("Content-Type", _one_line(page.content_type))] if page.content_type else []
    # WARC has HTTP headers only for web addresses; anything else is a "resource".
    http = (
        StatusAndHeaders(f"{page.status}{OWN_REASON}", content_type, "HTTP/1.1") if page.url.startswith(WEB) else None
    )
    buffer = io.BytesIO()
    writer = WARCWriter(buffer, gzip=False, warc_version="1.1")
    record = writer.create_warc_record(
        _one_line(page.url).replace(" ", "%20"),
        "response" if http else "resource",
        payload=io.BytesIO(page.body),
        length=len(page.body),
        warc_content_type="" if http else _one_line(page.content_type or UNKNOWN_TYPE),
        warc_headers_dict=headers,
        http_headers=http,
    )
    writer.write_record(record)
    return gzip.compress(buffer.getvalue(), compresslevel=4, mtime=0)


def _one_line(text: str) -> str:
    return " ".join(text.split())
