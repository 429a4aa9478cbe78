"""Goes on with a chain whose first pages an earlier attempt has archived.

The list may have moved since, and a record would then slip between the old pages and the new. So the last archived
page is asked for again, which also gives a fresh cursor. If its records differ, the chain starts from the top.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from untemplate.crawling.answer_data import data_of
from untemplate.crawling.answers import Answer
from untemplate.crawling.chain import Chain, Pending, Start, Turning, failure
from untemplate.crawling.messages import Request
from untemplate.crawling.repeats import has_same_records
from untemplate.model.fetching import CHAIN, CHAIN_END, SESSION, Notice
from untemplate.model.page import Page
from untemplate.spec.pagination import Paging

if TYPE_CHECKING:
    from untemplate.crawling.crawl import Crawl


class Resumption:
    """Walks the chain through the archive alone, to find how far it had got."""

    def __init__(self, crawl: Crawl, start: Start, turning: Turning) -> None:
        self.crawl, self.start = crawl, start
        self.is_whole = False
        self._found: list[tuple[str, Request, int]] = []
        self._has_session = False
        chain = Chain(start, crawl.key(start), replace(turning, stop_at_known=False), self)
        for _ in chain.pages(self._page(start.request, 1)):
            pass

    def ask(self, request: Request, number: int) -> Pending:
        return partial(self._page, request, number)

    def _page(self, request: Request, number: int) -> Page:
        key = self.crawl.page_key(self.start, request, number)
        page = self.crawl.archived(key)
        if page is None:
            return Page(request.url, b"", status=404)
        self._found.append((key, request, number))
        self._has_session |= SESSION in page.meta
        self.is_whole = not page.meta.get(CHAIN, {}).get("stopped", True)
        return page

    def is_seen(self, request: Request, page: Page, number: int) -> bool:
        return False

    def keep(self, page: Page) -> None:
        pass

    def reason_to_stop(self, kept: int) -> Notice | None:
        return None

    def pages(self) -> Iterator[Page | Notice]:
        """Those of a chain that had ended."""
        for kept, (key, request, number) in enumerate(self._found):
            if notice := self.crawl.reason_to_stop(kept):
                yield notice
                return
            if (page := self.crawl.archived(key)) and not self.crawl.is_seen(request, page, number):
                self.crawl.keep(page)
                yield page

    def checked(self) -> dict[str, Callable[[], Page | None]]:
        """The pages that need not be asked for, by their keys."""
        *earlier, (key, request, number) = self._found
        if not earlier or any(each.press for _, each, _ in self._found):  # a button needs the browser's tab
            return {}
        if self._has_session:  # the site may keep the search there
            self.crawl.requested(self.start, self.start.request, 1)()
        old, new = self.crawl.archived(key), self.crawl.requested(self.start, request, number)()
        if old is None or failure(new) or not _has_same_records(old, new):
            return {}
        return {each: partial(self._unmarked, each) for each, _, _ in earlier} | {key: lambda: new}

    def _unmarked(self, key: str) -> Page | None:
        page = self.crawl.archived(key)
        if page:
            page.meta = {name: value for name, value in page.meta.items() if name not in (CHAIN, CHAIN_END)}
        return page


def _has_same_records(old: Page, new: Page) -> bool:
    if data_of(old) is None:
        return has_same_records(old, new)
    before = Answer(old, Paging())
    return before.identities == Answer(new, Paging(), before.listed_at).identities
