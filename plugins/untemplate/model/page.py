"""A fetched page, and the place where one is kept."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

import msgspec
from w3lib.encoding import html_to_unicode

from untemplate.model.tree import Document, Node

if TYPE_CHECKING:
    from parsel import Selector

_ABSOLUTE = re.compile(r"https?://\S+")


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
    def text(self) -> str:
        return html_to_unicode(self.content_type, self.body)[1]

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
    def base_url(self) -> str:
        return self.document.base_url(self.url)

    def absolute(self, address: str) -> str | None:
        """A link's address as a browser resolves it, or None if it is none."""
        address = address.strip()
        if _ABSOLUTE.fullmatch(address):
            return address
        try:
            return urljoin(self.base_url, address)
        except ValueError:
            return None


class PageRef(msgspec.Struct, frozen=True, omit_defaults=True):
    """Where a page is kept: in a file, or in the WARC record at `offset`. Batches pass these, not pages."""

    url: str
    path: str
    offset: int | None = None
    meta: dict[str, Any] = {}
