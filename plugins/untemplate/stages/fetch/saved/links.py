"""Follows links, and turns their lists' pages, among pages that were saved."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from untemplate.model.fetching import LINK, FetchJob, Notice, system_columns
from untemplate.model.page import Page, PageRef
from untemplate.stages.fetch.saved.captures import Capture

if TYPE_CHECKING:
    from untemplate.crawling.messages import Request

Finder = Callable[[str], Capture | None]


def handed_over(capture: Capture, meta: dict[str, Any]) -> Page | PageRef:
    """An image is described from its bytes at once, so it can't be left to be read later."""
    meta = system_columns(capture.meta) | meta
    if capture.place and not capture.content_type.startswith("image/"):
        return PageRef(capture.url, capture.place.path, capture.place.offset, meta)
    page = capture.page()
    page.meta = page.meta | meta
    return page


def linked(job: FetchJob, find: Finder) -> Iterator[Page | PageRef | Notice]:
    for link in job.addresses or ():
        if (capture := find(link)) is None:
            continue
        if job.next:
            yield from _Saved(find).chain(link, capture, job)
        else:
            yield handed_over(capture, {LINK: link})


class _Saved:
    """The source of one chain's pages."""

    def __init__(self, find: Finder) -> None:
        self._find = find
        self._captures: dict[str, Capture] = {}

    def chain(self, link: str, first: Capture, job: FetchJob) -> Iterator[Page | PageRef | Notice]:
        from untemplate.crawling.chain import Chain, Start, Turning
        from untemplate.crawling.messages import Request

        start = Start(Request(first.url), {LINK: link})
        for item in Chain(start, link, Turning(job.next, job), self).pages(self._read(first)):
            capture = self._captures.get(item.url) if isinstance(item, Page) else None
            yield handed_over(capture, item.meta) if capture and isinstance(item, Page) else item

    def ask(self, request: Request, number: int) -> Callable[[], Page]:
        capture = None if request.body else self._find(request.url)
        return lambda: self._read(capture) if capture else Page(request.url, b"", status=404, error="it was not saved")

    def is_seen(self, request: Request, page: Page, number: int) -> bool:
        return False

    def keep(self, page: Page) -> None:
        pass

    def reason_to_stop(self, kept: int) -> Notice | None:
        return None

    def _read(self, capture: Capture) -> Page:
        self._captures[capture.url] = capture
        page = capture.page()
        page.meta = {}
        return page
