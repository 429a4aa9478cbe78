"""A round's pages, archived as they come, so that a crawl that is killed can go on from them."""

from __future__ import annotations

import json
import os
import secrets
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from time import monotonic
from typing import IO

from untemplate.model.fetching import META_HEADER, REQUEST, system_columns
from untemplate.model.page import Page, PageRef
from untemplate.storage.archive import Archive, warc_record

WARC_BYTES = 100_000_000
UPLOAD_SECONDS = 60  # a file for an object store waits on the local disk until it is whole, and a kill loses it


class Journal:
    """On a local disk the files grow in place. No index points into one until it is closed."""

    def __init__(self, archive: Archive, run_id: str, round: str) -> None:
        self._home, self._prefix = archive.home, f"{archive.root}/{run_id}/{round}"
        self._closing = ExitStack()
        self._file: IO[bytes] | None = None
        self._path, self._opened_at, self._count = "", 0.0, 0

    def add(self, page: Page) -> PageRef:
        is_due = self._home.remote and monotonic() > self._opened_at + UPLOAD_SECONDS
        if self._file is None or self._file.tell() > WARC_BYTES or is_due:
            self._file = self._open()
        ref = PageRef(page.url, self._path, self._file.tell(), system_columns(page.meta))
        self._file.write(warc_record(page))
        self._file.flush()
        self._count += 1
        return ref

    def close(self) -> None:
        """Also after an error, since the next attempt can use the pages."""
        self._file = None
        self._closing.close()

    def _open(self) -> IO[bytes]:
        self.close()
        # A new name for each attempt, so that a retry never rewrites what an index points to.
        self._path, self._opened_at = f"{self._prefix}-{self._count:07}-{secrets.token_hex(4)}.warc.gz", monotonic()
        if self._home.remote:
            return self._closing.enter_context(self._home.writing(self._path))
        self._home.write(self._path, b"")  # which makes its name durable
        file = self._closing.enter_context(Path(self._home.locate(self._path)).open("ab"))  # noqa: SIM115
        self._closing.callback(os.fsync, file.fileno())
        return file


def answered(archive: Archive, run_id: str, round: str, since: datetime) -> Iterator[tuple[str, datetime, PageRef]]:
    """What a run's attempts have archived since then: each page with its request's key and its time."""
    folder = f"{archive.root}/{run_id}"
    for path, stat in archive.home.files(folder).items():
        is_own = path.startswith(f"{folder}/{round}-") and path.endswith(".warc.gz")
        if is_own and stat.modified + 2 >= since.timestamp():  # some disks keep a file's time to two seconds
            yield from (each for each in _records(archive, path) if each[1] > since)


def _records(archive: Archive, path: str) -> Iterator[tuple[str, datetime, PageRef]]:
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    # A kill may cut the last record anywhere, and warcio raises AttributeError for a cut header.
    cut = (OSError, EOFError, ValueError, AttributeError, zlib.error, ArchiveLoadFailed)
    with suppress(*cut), archive.home.open(path) as file:
        records = ArchiveIterator(file)
        for record in records:
            header = record.rec_headers.get_header
            if key := json.loads(header(META_HEADER) or "{}").get(REQUEST):
                ref = PageRef(header("WARC-Target-URI"), path, records.get_record_offset())
                yield key, datetime.fromisoformat(header("WARC-Date") or ""), ref
