"""The pages that a caller of the library gives: HTML, a path, or an address with its HTML."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeAlias

from untemplate.model.errors import PageError, SpecError
from untemplate.model.page import Page
from untemplate.page.files import MAX_PAGE_BYTES, files_in, page_in

Content: TypeAlias = str | bytes | os.PathLike[str]
GivenPage: TypeAlias = Content | tuple[str, Content] | Page
GivenPages: TypeAlias = GivenPage | Iterable[GivenPage]

NO_ADDRESS = "about:page-"  # no link resolves against it, and a message can still name the page
_FORMS = "a page is HTML as str or bytes, a pathlib.Path, or an (address, html) pair"
_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]*://\S+", re.IGNORECASE)
_FILE_NAME = re.compile(r"[^<{\[\n]{1,500}(?:\.\w{2,5}|[/\\])|[\w./\\~-]{1,500}")


def pages_from(given: GivenPages) -> Iterator[Page]:
    """Each is read only when it is asked for. A folder stands for the pages in it, and one page for a list of one."""
    if isinstance(given, Mapping):
        given = given.items()
    elif isinstance(given, str | bytes | os.PathLike | Page) or _is_pair(given) or not isinstance(given, Iterable):
        given = [given]  # type: ignore[list-item]
    items = (inner for item in given for inner in _unfolded(item))
    return (page_from(item, number=number) for number, item in enumerate(items, 1))


def page_from(given: Any, url: str | None = None, fetched_at: datetime | None = None, number: int = 1) -> Page:
    if isinstance(given, tuple | list) and len(given) == 2 and isinstance(given[0], str):
        url, given = url or given[0], given[1]
    if url is not None and not (isinstance(url, str) and _ADDRESS.match(url)):
        raise SpecError(f"page {number}: {str(url)[:60]!r} is no address such as https://shop.example/teas; {_FORMS}")
    if fetched_at is not None and not isinstance(fetched_at, datetime):
        raise SpecError(f"fetched_at must be a datetime, not {type(fetched_at).__name__}")
    if isinstance(given, Page):
        # A copy, since a page keeps its tree and its matches, and the caller may share it between threads.
        page = Page(url or given.url, given.body, given.content_type, given.status, given.fetched_at, given.error)
        page.meta, page.dated = given.meta, given.dated
    elif isinstance(given, os.PathLike):
        page = _from_file(Path(given).expanduser().absolute(), url)
    else:
        page = _from_content(given, url or f"{NO_ADDRESS}{number}", number)
    if fetched_at is not None:
        page.fetched_at, page.dated = fetched_at if fetched_at.tzinfo else fetched_at.replace(tzinfo=UTC), True
    return page


def _is_pair(given: Any) -> bool:
    return isinstance(given, tuple) and len(given) == 2 and isinstance(given[0], str) and bool(_ADDRESS.match(given[0]))


def _unfolded(item: Any) -> Iterable[Any]:
    if isinstance(item, os.PathLike) and (folder := Path(item).expanduser()).is_dir():
        return map(Path, files_in(str(folder)))
    return [item]


def _from_file(path: Path, url: str | None) -> Page:
    url = url or path.as_uri()
    try:
        with path.open("rb") as file:
            return page_in(file, path.name, url)
    except (FileNotFoundError, IsADirectoryError) as error:
        raise SpecError(f"there is no file {path}; give a saved page's path") from error
    except (OSError, EOFError, zlib.error, PageError) as error:
        return Page(url, b"", error=f"{path.name} can't be read: {getattr(error, 'strerror', None) or error}")


def _from_content(content: Any, url: str, number: int) -> Page:
    if isinstance(content, str):
        if _ADDRESS.fullmatch(content):
            raise SpecError(
                f"{content[:80]!r} is an address: fetch it and give (address, html), or call untemplate.run"
            )
        if _FILE_NAME.fullmatch(content):
            raise SpecError(f"{content[:80]!r} is no HTML; for a file or a folder, give Path({content[:80]!r})")
        # The text is decoded already, so the header must overrule a <meta charset>.
        body, content_type = content.encode(errors="replace"), "text/html; charset=utf-8"
    elif isinstance(content, bytes | bytearray):
        body, content_type = bytes(content), None
    else:
        raise SpecError(f"page {number} is of the type {type(content).__name__}; {_FORMS}")
    if len(body) > MAX_PAGE_BYTES:
        return Page(url, b"", error=f"it is over the limit of {MAX_PAGE_BYTES // 1_000_000} MB for a page")
    return Page(url, body, content_type, error=None if body else "the page is empty", dated=False)
