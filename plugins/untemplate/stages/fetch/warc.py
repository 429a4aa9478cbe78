"""Pages in WARC archives, ours or another crawler's, read where they are."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from untemplate.hookspecs import hookimpl
from untemplate.model.fetching import LINK, META_HEADER, QUERY, SENT, FetchJob, Notice, system_columns
from untemplate.model.page import PageRef
from untemplate.stages.fetch.paths import PathOptions, expand


class Options(PathOptions):
    """Archives (.warc or .warc.gz), folders of them or glob patterns, relative to the spec."""

    match: str = ""
    """Start from only the pages whose address holds this text. `follow` may reach the others."""
    types: tuple[str, ...] = ("text/html", "application/xhtml+xml")
    """The content types that are pages. A response that declares none counts as one."""


@hookimpl
def fetch(options: Options, job: FetchJob) -> Iterator[PageRef | Notice]:
    from warcio.exceptions import ArchiveLoadFailed

    pages: dict[tuple[str, str], PageRef] = {}
    for found in expand(options.paths, job.folder, (".warc",)):
        if isinstance(found, Notice):
            yield found
            continue
        try:
            # A crawler that retries stores an address twice, and the later capture is the one that counts.
            for key, ref, is_revisit in _captures(Path(found), options):
                if not (is_revisit and key in pages):
                    pages[key] = ref
        except (OSError, EOFError, ValueError, ArchiveLoadFailed, AttributeError) as error:
            # warcio raises AttributeError for a header that is cut before its address.
            cause = "a record is cut short" if isinstance(error, AttributeError) else " ".join(str(error).split())
            if "non-chunked gzip" in cause:
                cause = "it was compressed as a whole; unpack it with gunzip"
            yield Notice(f"{found} can't be read to its end as WARC: {cause[:200]}", incomplete=True)
    if job.addresses is None:
        # In our own archives, a page with a link was followed from another, and belongs to a further round.
        yield from (ref for ref in pages.values() if options.match in ref.url and LINK not in ref.meta)
    else:
        by_link = {ref.meta.get(LINK, ref.url): ref for ref in pages.values()}
        yield from (by_link[address] for address in job.addresses if address in by_link)


def _captures(path: Path, options: Options) -> Iterator[tuple[tuple[str, str], PageRef, bool]]:
    """Each page with what identifies it, and whether its record only says that it has not changed."""
    from warcio.archiveiterator import ArchiveIterator

    with path.open("rb") as file:
        records, end = ArchiveIterator(file), 0
        for record in records:
            url = record.rec_headers.get_header("WARC-Target-URI") or ""
            wanted = _is_page(record, url, options.types)
            offset = records.get_record_offset()  # reads to the record's end
            least = 1 if record.rec_type == "response" else 0  # warcio reads a length that was cut off as 0
            if record.length is None or record.raw_stream.tell() < max(record.length, least):
                raise EOFError("the file is cut short")
            if wanted:
                meta = json.loads(record.rec_headers.get_header(META_HEADER) or "{}")
                ref = PageRef(url, str(path), offset, system_columns(meta))
                yield (url, str((meta.get(QUERY), meta.get(SENT)))), ref, record.rec_type == "revisit"
            end = offset + records.get_record_length()
        if path.stat().st_size > end + len(b"\r\n\r\n"):  # warcio takes a cut in a header for the file's end
            raise EOFError("the file is cut short")


def _is_page(record: Any, url: str, types: tuple[str, ...]) -> bool:
    http = record.http_headers
    if record.rec_type not in ("response", "resource", "revisit") or not url.startswith(("http:", "https:", "file:")):
        return False
    if url.endswith("/robots.txt") or (http and http.get_statuscode().startswith("3")):
        return False
    declared = (http or record.rec_headers).get_header("Content-Type")
    return not declared or declared.partition(";")[0].strip().lower() in types
