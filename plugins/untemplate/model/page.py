"""A fetched page, and the place where one is kept."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import msgspec
from w3lib.encoding import html_to_unicode

from untemplate.model.addresses import resolve
from untemplate.model.tree import Document, Node

if TYPE_CHECKING:
    from parsel import Selector

_WEB = ("http://", "https://")
_BASE = re.compile(r"<(?:base|BASE|Base)\s|xml:base")
_SAVED_FROM = re.compile(r"<!--\s*(?:saved from url=\(\d+\)|Page saved with \w+\s+url: )(https?://\S+)")
_LANGUAGE = re.compile(
    r"""<(?:html|feed|rss)\b[^<>]*?[\s:]lang\s*=\s*["']?([a-z]{2,3}(?:[-_][a-z0-9]{2,4})*)\b"""
    r"""|(?:content-language|og:locale)["']\s+content=["']([a-z]{2,3}(?:[-_][a-z0-9]{2,4})*)["']"""
    r"|<(?:dc:)?language>([a-z]{2,3}(?:[-_][a-z0-9]{2,4})*)<",
    re.IGNORECASE,
)
HEAD_LENGTH = 20_000  # what a page says of itself stands this near its start


@dataclass(eq=False)
class Page:
    """The bytes of one address. Its text and its tree are made when first asked for, and then shared."""

    url: str
    body: bytes
    content_type: str | None = None
    status: int = 200
    fetched_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    error: str | None = None  # why there is no body
    meta: dict[str, Any] = field(default_factory=dict)  # from the fetcher; JSON values only
    memo: dict[Any, Any] = field(default_factory=dict, repr=False)  # work that plugins share, such as a match
    dated: bool = True  # `fetched_at` is when the site sent it, and not just when a saved copy was read

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        return html_to_unicode(self.content_type, self.body)

    @cached_property
    def text(self) -> str:
        return self._decoded[1]

    @property
    def encoding(self) -> str:
        return self._decoded[0]

    @cached_property
    def language(self) -> str | None:
        """The language that the page declares, such as "de" or "en-GB"."""
        found = _LANGUAGE.search(self.text, 0, HEAD_LENGTH)
        if found is None:
            return None
        language, *rest = re.split("[-_]", found[1] or found[2] or found[3])
        return "-".join([language.lower(), *(part.upper() for part in rest if len(part) == 2)][:2])

    @cached_property
    def document(self) -> Document:
        return Document(self.text)

    @property
    def root(self) -> Node:
        return self.document.root

    @cached_property
    def selector(self) -> Selector:
        """The page in parsel's dialect, on a copy of the browser's tree."""
        from parsel import Selector

        return Selector(root=self.document.to_lxml(), type="html")

    @cached_property
    def as_written(self) -> Page:
        """The page with its markup taken as it stands, as format 1's templates knew it."""
        twin = _AsWritten(*(getattr(self, each.name) for each in fields(self)))
        twin.memo, twin._decoded = {}, self._decoded
        return twin

    @cached_property
    def base_url(self) -> str:
        """What its links are relative to. A saved page may say where it came from."""
        own = self.url if self.url.startswith(_WEB) else self.stated_address() or self.url
        is_parsed = "document" in self.__dict__  # a tree is searched many times faster than its source
        return self.document.base_url(own) if is_parsed or _BASE.search(self.text) else own

    def absolute(self, address: str) -> str | None:
        """A link's address as a browser resolves it, or None if it is none.

        On a saved page, a link to a file beside it stays one, and an address that nothing resolves stays as written.
        """
        address = address.strip().removesuffix("#")
        if address.startswith(_WEB):
            return resolve(address, None, self.encoding)
        is_rooted = address.startswith(("/", "\\"))
        if self.url.startswith("file:") and not is_rooted and address[:1] not in "#?":
            beside = resolve(address, self.url)
            if beside and beside.startswith("file:") and _exists(beside):
                return beside
        if self.base_url.startswith(_WEB) or (self.base_url.startswith(("file:", "ftp:")) and not is_rooted):
            return resolve(address, self.base_url, self.encoding)
        return address or None

    def stated_address(self) -> str | None:
        """Where a saved page says that it came from."""
        if found := _SAVED_FROM.search(self.text, 0, HEAD_LENGTH):
            return found[1]
        stated = self.document.select('head > link[rel~="canonical" i], head > meta[property="og:url"]')
        addresses = ((each.attr("href") or each.attr("content") or "").strip() for each in stated)
        return next((address for address in addresses if address.startswith(_WEB) and resolve(address)), None)


class _AsWritten(Page):
    @cached_property
    def document(self) -> Document:
        return Document(self.text, as_written=True)

    @property
    def as_written(self) -> Page:
        return self


def _exists(file_address: str) -> bool:
    from urllib.request import url2pathname

    return os.path.isfile(url2pathname(urlsplit(file_address).path))  # noqa: PTH113 (Path's raises on a long name)


class PageRef(msgspec.Struct, frozen=True, omit_defaults=True):
    """Where a page is kept: in a file, or in the WARC record at `offset`. Batches pass these, not pages."""

    url: str
    path: str
    offset: int | None = None
    meta: dict[str, Any] = {}
