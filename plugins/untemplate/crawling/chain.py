"""One list's pages, from the first to the last, and whether that last one is really the end."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias
from urllib.parse import urldefrag

from untemplate.crawling.answer_data import data_of
from untemplate.crawling.answers import declared_next
from untemplate.crawling.api_pager import ApiPager
from untemplate.crawling.messages import Request
from untemplate.crawling.next_page import links_beyond, next_request
from untemplate.crawling.repeats import continues, new_texts, repeats
from untemplate.crawling.ways import numbered_requests
from untemplate.model.errors import PageError
from untemplate.model.fetching import BODY, CHAIN, CHAIN_END, LED_TO, LINK, REFUSED, FetchJob, Notice
from untemplate.model.page import Page
from untemplate.page import notices
from untemplate.spec.pagination import HEADER, Paging

Fetched: TypeAlias = Generator[Page | Notice, None, None]
Steps: TypeAlias = Generator[Page | Notice | None, None, None]  # None says that a request has just gone out
Pending: TypeAlias = Callable[[], Page]  # waits for a page that is on its way

GONE = (404, 410)
PAST_THE_END = (400, *GONE, 416, 422)  # what an API may answer for a page that it doesn't have
NEW_ON_EMPTY_PAGE = 12  # texts; a page with more than these that the one before lacked has records


@dataclass(frozen=True)
class Start:
    """The first request of a chain."""

    request: Request
    meta: dict[str, Any] = field(default_factory=dict)  # for each page of the chain
    numbered: Iterator[str] | None = None  # the addresses after it, in place of next links


@dataclass(frozen=True)
class Turning:
    """How a fetcher turns pages."""

    next: str | Paging | None
    job: FetchJob
    stop_at_known: bool = False
    presses_buttons: bool = False
    loads_more: bool = False
    ways: set[str] = field(default_factory=set)  # those that have turned an API's pages in this crawl


class Source(Protocol):
    """Where a chain's pages come from: the network, or an archive."""

    def ask(self, request: Request, number: int) -> Pending: ...

    def is_seen(self, request: Request, page: Page, number: int) -> bool:
        """Whether the fetch has this page already."""

    def keep(self, page: Page) -> None: ...

    def reason_to_stop(self, kept: int) -> Notice | None: ...


class Chain:
    """`key` is the same for this list in every run."""

    def __init__(self, start: Start, key: str, turning: Turning, source: Source) -> None:
        self.start, self.key, self.turning, self.source = start, key, turning, source
        self._has_overrun = False  # its last link led to an empty or a known page, as some sites' always does
        self._is_stopped = False  # before its end, with a notice
        self._is_broken = False
        self._kept: list[Page] = []  # the first page and the latest
        self._count = 0

    def pages(self, first: Page) -> Fetched:
        return (item for item in self.steps(first) if item is not None)

    def steps(self, first: Page) -> Steps:
        """Marks the last page. Only reading it can tell whether it is the list's end or a block that hides the rest."""
        last = None
        for item in self._walk(first):
            if not isinstance(item, Page):
                self._is_stopped |= item is not None and (item.partial or item.incomplete)
                yield item
                continue
            if last:
                yield last
            last = item
        if last:
            # A chain that broke is no measure for the next run's.
            length = max(self._count, self._before["pages"] if self._is_broken else 0)
            overran = self._has_overrun and not self._is_broken
            mark = {"key": self.key, "pages": length, "overran": overran, "stopped": self._is_stopped}
            last.meta |= {CHAIN_END: True, CHAIN: mark}
            yield last

    @property
    def _before(self) -> dict[str, Any]:
        return {"pages": 0, "overran": False, **(self.turning.job.earlier_chain(self.key) or {})}

    def _walk(self, first: Page) -> Steps:
        request, how = self.start.request, self.turning.next
        first.meta |= self.start.meta
        if self.source.is_seen(request, first, 1):
            return
        yield self._keep(first)
        paging = how if isinstance(how, Paging) else None
        by_header = bool(paging and (paging.link or paging.source or "").startswith(HEADER))
        if first.status in GONE and LINK in first.meta:  # a dead link, unless it led to a list the last time
            said = f"{first.url} is still linked to, but its list is gone (HTTP status {first.status})"
            self._count = 0
            yield from [Notice(said, partial=True)] if self._before["pages"] else []
        elif cause := failure(first):
            yield self._broken(first, cause)
        elif self.start.numbered is not None:
            yield from self._numbered(Request(url, *_rest(request)) for url in self.start.numbered)
        elif by_header or (data_of(first) is not None and (paging or how == "auto")):
            yield from self._answers(ApiPager(paging or Paging(), request, first, self.turning.ways))
        elif (paging or (how == "auto" and BODY in first.meta)) and (later := numbered_requests(request, paging)):
            yield from self._numbered(later)
        elif paging:
            remedy = "give `next.step`" if paging.offset else "for a web page, `next` takes a selector"
            yield self._broken(first, f"it is not JSON; {remedy}")
        elif how == "auto" and (later := numbered_requests(request, None)) and self._lacks_pager(first):
            yield from self._numbered(later, is_guess=True)
        else:
            yield from self._linked()

    def _lacks_pager(self, first: Page) -> bool:
        return not self.turning.presses_buttons and self._next_link(first, 1) is None

    def _keep(self, page: Page, counts: bool = True) -> Page:
        self.source.keep(page)
        self._kept = [*self._kept[:1], page]
        self._count += counts
        return page

    def _get(self, request: Request, number: int) -> Generator[None, None, Page]:
        pending = self.source.ask(request, number)
        yield None
        page = pending()
        page.meta |= self.start.meta
        return page

    def _reason_to_stop(self) -> Notice | None:
        page, is_known = self._kept[-1], self.turning.job.is_known
        if self.turning.stop_at_known and is_known and is_known(page):
            return Notice(f"stopped at {page.url}, which has records of the last run", partial=True, caught_up=True)
        return self.source.reason_to_stop(self._count)

    def _linked(self) -> Steps:
        asked = {identity(self.start.request)}
        page = full = self._kept[0]  # the latest page, and the latest with records
        for number in range(2, 2**62):
            following = self._next_link(page, number - 1)
            if not isinstance(following, Request) or (identity(following) in asked and not following.press):
                if following is None and page is full:
                    following = self._lost_link(page, number - 1)
                yield from [following] if isinstance(following, Notice) else []
                break
            if notice := self._reason_to_stop() or self._needs_browser(following, page, number):
                yield notice
                return
            if following.adds or (following.press and not self.turning.presses_buttons):
                return
            asked.add(identity(following))
            before, page = page, (yield from self._get(following, number))
            page.meta[LED_TO] = True
            if self.source.is_seen(following, page, number):
                return
            if self._is_repeat(following, page) or (before is not full and self._is_empty(page, full)):
                what = "is empty" if before is not full else "leads back to an earlier page"
                yield from self._overran(full, following.url if before is full else before.url, what)
                return
            is_empty = self._is_empty(page, full)
            yield self._keep(page, counts=not is_empty)
            if cause := failure(page):
                yield self._broken(page, cause)
                return
            if not is_empty and before is not full:
                yield self._hole(before)
            full = full if is_empty else page
        if page is not full:
            yield from self._overran(full, page.url, "is empty")

    def _next_link(self, page: Page, number: int) -> Request | Notice | None:
        try:
            return next_request(page, str(self.turning.next), number, declared_next(page))
        except PageError as error:
            return self._broken(page, str(error))

    def _lost_link(self, page: Page, number: int) -> Notice | None:
        """A page with no next link is a list's end, unless a redesign has only hidden the link from `next`."""
        is_selector, before = self.turning.next != "auto", self._before["pages"]
        other = next_request(page, "auto", number) if is_selector and before > self._count else None
        if other and not other.press and number == 1:
            remedy = "mend the selector, or write `next: auto`"
            return self._broken(page, f"`next` finds no link, though the page leads on to {other.url}; {remedy}")
        if before > 2 * self._count:
            return self._shrunk(page)
        if is_selector and number == 1 and self.turning.job.addresses is None:
            return Notice(f"`next` finds no link on {page.url}, so that is its list's only page")
        return None

    def _shrunk(self, last: Page) -> Notice:
        said = (
            f"nothing leads on from page {self._count}, {last.url}, and the last run had {self._before['pages']} pages"
        )
        return Notice(f"{said}; if the site has changed how it turns them, see `next`", partial=True)

    def _needs_browser(self, following: Request, page: Page, number: int) -> Notice | None:
        if following.adds and not self.turning.loads_more:
            remedy = "press it with the `browser` fetcher and `more: auto`"
            return Notice(f'{page.url} has a "load more" button; {remedy}', partial=True)
        # After pages that had real links, this is the last one's placeholder.
        if following.press and not following.adds and not self.turning.presses_buttons and number == 2:
            return Notice(f"{page.url} may turn its pages by script; use the `browser` fetcher for them", partial=True)
        return None

    def _numbered(self, later: Iterator[Request], is_guess: bool = False) -> Steps:
        """Nothing says that the next number exists, so a list may end with any page that has no new records."""
        full, empty = self._kept[0], None
        for number, request in enumerate(later, 2):
            if notice := self._reason_to_stop():
                yield notice
                return
            page = yield from self._get(request, number)
            is_repeat = self._is_repeat(request, page)
            if is_guess and number == 2 and not is_repeat and self._is_no_sequel(page, full):
                return
            is_repeat = self.source.is_seen(request, page, number) or is_repeat
            is_empty = not is_repeat and self._is_empty(page, full)
            if is_repeat and number == 2:  # many sites give their first page for both 0 and 1
                continue
            if (
                page.status in GONE
                or is_repeat
                or (is_empty and (empty or data_of(page) is not None or not page.body.strip()))
            ):
                is_odd = page.status in GONE or page.url != request.url or self._before["pages"] > self._count + 1
                after = next(later, None) if is_odd else None
                if after and (yield from self._has_records(after, number + 1, full)):
                    what = f"HTTP status {page.status}" if page.status in GONE else "it has no new records"
                    yield self._broken(empty or page, f"{what}, though a later page has", request.url, ahead=1)
                return
            yield self._keep(page, counts=not is_empty)
            if cause := failure(page):
                yield self._broken(page, cause)
                return
            if empty and not is_empty:
                yield self._hole(empty)
            full, empty = (full, page) if is_empty else (page, None)

    def _is_no_sequel(self, page: Page, first: Page) -> bool:
        if failure(page):
            return page.status in PAST_THE_END and self._before["pages"] <= 1
        return not continues(page, first)

    def _has_records(self, request: Request, number: int, full: Page) -> Generator[None, None, bool]:
        page = yield from self._get(request, number)
        return page.status not in GONE and not self._is_repeat(request, page) and not self._is_empty(page, full)

    def _answers(self, pager: ApiPager) -> Steps:
        request = self.start.request
        for number in range(2, 2**62):
            promise, hint, turned = pager.promise, pager.hint, None
            refused = None  # a page that failed, which may only be a wrong guess
            for way, following in pager.requests(request):
                if notice := self._reason_to_stop():
                    yield notice
                    return
                page = yield from self._get(following, number)
                answer = pager.read(page)
                cause = failure(page) or ("the answer is an error" if answer.is_error else None)
                if not cause and answer.data is None and pager.answer.data is not None and page.body.strip():
                    cause = "the answer is not JSON"
                is_empty = not answer.items and answer.listed_at is not None
                is_wrong_guess = page.status == 200 or (pager.is_blind and page.status in (401, 403, 405))
                if cause and (page.status in PAST_THE_END or (pager.way is None and is_wrong_guess)):
                    # With no sign of more, only the status 200 shows that a page is there and was withheld.
                    counts = (pager.way and (promise or hint)) or (page.status == 200 and not pager.is_blind)
                    refused = refused or ((page, cause) if counts else None)
                    if pager.would_skip(way, page):
                        break
                elif cause:
                    yield self._keep(page)
                    yield self._broken(page, cause)
                    return
                elif (pager.way or not promise or answer.more) if is_empty else pager.is_new(answer):
                    answer.items = [] if is_empty else answer.items
                    pager.accept(way, answer)
                    turned = following
                    yield from [] if is_empty else [self._keep(page)]
                    break
                if pager.way:
                    self._has_overrun = True
            if turned is None:
                yield from self._after_answers(pager, request, refused)
                if slip := pager.slip:
                    remedy = "ask for a fixed order, or turn its pages by a cursor"
                    yield Notice(f"the list at {self.start.request.url} moved: {slip[0]}; {remedy}", partial=slip[1])
                return
            if pager.answer.items == [] and (promise or hint):
                self._has_overrun = True
            elif pager.answer.items:
                self._has_overrun = False
            request = turned

    def _after_answers(self, pager: ApiPager, request: Request, refused: tuple[Page, str] | None) -> Iterator[Notice]:
        last = self._kept[-1]
        unfollowed = pager.hint if pager.way is None and pager.answer.link != request.url else None
        if refused and (pager.promise or refused[0].status not in GONE or self._before["pages"] > self._count):
            yield self._broken(*refused, ahead=1)
        elif refused:  # a few APIs end so, and others have let the cursor expire
            yield Notice(f"the API at {last.url} may have more: {pager.hint}, which gave {refused[1]}", partial=True)
        elif promise := pager.promise or unfollowed:
            if pager.way is None and pager.answer.more is not False:
                remedy = "no way to ask for the next page was found; spell it out under `next`"
            else:
                remedy = "no further page has them; `next: {total: false}` or `{more: false}` would not hold it to that"
            self._is_broken = True
            yield Notice(f"the API at {last.url} has more: {promise}, but {remedy}", incomplete=True)
        elif self._has_overrun and not self._before["overran"] and self._before["pages"] > self._count:
            yield from self._overran(last, f"the page after {last.url}", "has no new records")
        elif pager.way is None and self._before["pages"] > 2 and pager.answer.more is pager.answer.total is None:
            yield self._shrunk(last)
        elif pager.way is None and pager.is_full(request) and pager.answer.more is None and pager.answer.total is None:
            yield Notice(f"{last.url} gave as many records as were asked for, and no next page was found; see `next`")
        elif pager.is_blind and pager.is_round and LINK not in last.meta:
            remedy = "spell it out under `next`, or leave `next` out if that is all"
            yield Notice(f"{last.url} gave {pager.rows} records, and no sign of a next page; {remedy}")

    def _is_repeat(self, request: Request, page: Page) -> bool:
        if failure(page):
            return False
        first, latest = self._kept[0], self._kept[-1]
        # A site may show each page at one address, but not if the page before had its own.
        is_sent_back = page.url == first.url and page.url not in (request.url, latest.url)
        return is_sent_back or repeats(page, latest, first)

    def _is_empty(self, page: Page, full: Page) -> bool:
        """Few pages are read here: one with records plainly has much that the page before it lacked."""
        if failure(page):
            return False
        if not page.body.strip():
            return True
        if data_of(page) is not None:
            answer = ApiPager(Paging(), self.start.request, full).read(page)
            return answer.listed_at is not None and not answer.items
        try:
            new = new_texts(page, full)
            if len(new) > NEW_ON_EMPTY_PAGE:
                return False
            known = self.turning.job.is_empty(page)
            return known if known is not None else getattr(notices.notice(page), "outcome", None) == "empty"
        except (PageError, RecursionError):
            return False

    def _overran(self, full: Page, url: str, what: str) -> Iterator[Notice]:
        """Some sites link past their end every day, so there must be a sign that this list goes on."""
        self._has_overrun, before = True, self._before
        said = f"the chain of pages ends early: page {self._count + 1}, {url}, {what}, though it was linked to"
        if before["pages"] > self._count:
            # A list that has only lost its last page, or that always ends so, may well have shrunk.
            self._is_broken = before["pages"] > self._count + 1 and not before["overran"]
            said = f"{said} and the last run had {before['pages']} pages"
            yield Notice(said, incomplete=self._is_broken, partial=not self._is_broken)
        elif data_of(full) is None and links_beyond(full, url):
            yield Notice(f"{said} and the pager shows later pages", partial=True)

    def _hole(self, empty: Page) -> Notice:
        return Notice(f"{empty.url} is empty, though the pages before and after it have records", incomplete=True)

    def _broken(self, page: Page, cause: str, url: str | None = None, ahead: int = 0) -> Notice:
        self._is_broken = True
        where = f"page {self._count + ahead}, {url or page.url}"
        return Notice(f"the chain of pages broke at {where}: {cause}", incomplete=True)


def failure(page: Page) -> str | None:
    return page.error or page.meta.get(REFUSED) or (f"HTTP status {page.status}" if page.status >= 400 else None)


def identity(request: Request) -> tuple[str, bytes]:
    address = urldefrag(request.url)
    return request.url if address.fragment.startswith(("/", "!")) else address.url, request.body


def _rest(request: Request) -> tuple[str, dict[str, str], bytes]:
    return request.method, request.headers, request.body
