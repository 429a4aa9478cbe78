"""A page that a browser saved as one file, with its images and frames (RFC 2557)."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC
from typing import TYPE_CHECKING

from untemplate.model.errors import PageError
from untemplate.model.page import Page

if TYPE_CHECKING:
    from email.message import Message

SUFFIXES = (".mhtml", ".mht")


def parts(data: bytes) -> list[Page]:
    """The page itself comes first. Each part has the address that it was saved from, if the file says."""
    from email import errors, message_from_bytes

    message = message_from_bytes(data)
    leaves = [part for part in message.walk() if not part.is_multipart()]
    start = message.get_param("start")
    roots = [part for part in leaves if start and part["Content-ID"] == start]
    roots += [part for part in leaves if "html" in part.get_content_type()]
    if not roots:
        raise PageError("it is no MHTML file with a page in it")
    is_cut = any(isinstance(defect, errors.CloseBoundaryNotFoundDefect) for defect in message.defects)
    return list(_pages(message, [roots[0], *(part for part in leaves if part is not roots[0])], is_cut and leaves[-1]))


def _pages(message: Message, leaves: list[Message], cut: object) -> Iterator[Page]:
    from email.utils import parsedate_to_datetime

    for part in leaves:
        body = part.get_payload(decode=True)
        url = "".join(str(part["Content-Location"] or "").split())
        page = Page(url, body if isinstance(body, bytes) else b"", str(part["Content-Type"]), dated=False)
        page.error = "the file is cut short" if part is cut else None
        with suppress(ValueError):
            saved = parsedate_to_datetime(str(message["Date"]))
            page.fetched_at, page.dated = saved.replace(tzinfo=saved.tzinfo or UTC).astimezone(UTC), True
        yield page


def saved_from(head: bytes) -> str | None:
    """The page's address, from the file's first bytes."""
    found = re.search(rb"(?im)^(?:Snapshot-)?Content-Location:\s*(.*(?:\r?\n[ \t].*)*)", head)
    address = "".join(found[1].decode(errors="replace").split()) if found else ""
    return address if address.startswith(("http://", "https://")) else None
