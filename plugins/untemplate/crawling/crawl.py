"""One fetch: requests go out a few ahead, and pages come back in order, each with its chain of next pages."""

from __future__ import annotations

import itertools
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, Self, TypeAlias
from urllib.parse import urldefrag

from untemplate.crawling.downloader import Downloader
from untemplate.crawling.guards import Hosts, host_of
from untemplate.crawling.messages import Request, Response, Setup
from untemplate.crawling.next_page import next_request
from untemplate.crawling.options import CrawlOptions
from untemplate.crawling.repeats import repeats
from untemplate.crawling.secrets import VARIABLE
from untemplate.model.errors import PageError, RunError
from untemplate.model.fetching import CHAIN_END, LED_TO, LINK, SECONDS, FetchJob, Notice, system_columns
from untemplate.model.page import Page

Fetched: TypeAlias = Generator[Page | Notice, None, None]
Pending: TypeAlias = Callable[[], Page]  # waits for a page that is on its way

MAX_FAILURES_IN_A_ROW = 20  # then the site is down or has shut us out, and asking on would take hours
MAX_ALIASES = 3  # more addresses that lead to one page have met a wall, such as a login, and each must be reported
GONE = (404, 410)
_KEPT_HEADERS = ("etag", "last-modified", "link")
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


@dataclass(frozen=True)
class Start:
    """The first request of a chain."""

    request: Request
    meta: dict[str, Any] = field(default_factory=dict)  # for each page of the chain
    numbered: Iterator[str] | None = None  # the addresses after it, in place of next links


class Crawl:
    presses_buttons = False
    loads_more = False

    def __init__(self, options: CrawlOptions, job: FetchJob, addresses: Sequence[str], *entered: str) -> None:
        """`addresses` are the spec's own. They, the options and the `entered` texts may name secrets."""
        self.options, self.job = options, job
        if options.stop_at_known and job.is_known is None and job.addresses is None:
            raise RunError("`stop_at_known` would drop the older rows from the table; set publish.mode to merge")
        self.hosts = Hosts(addresses, options.hosts)
        self.user_agent = options.user_agent or f"untemplate/{version('untemplate')}"
        self.ahead = 4 * options.concurrency  # enough that one slow page doesn't idle the others
        self._count = self._failures = self._masked = 0
        self._stopped = False
        self._seen: Counter[tuple[str, str]] = Counter()
        written = [*addresses, *entered, *options.headers.values(), *options.cookies.values(), options.proxy or ""]
        self.downloader = Downloader(
            Setup(
                addresses=list({(host_of(url), url[:6]): url for url in addresses}.values()),
                hosts=list(options.hosts),
                secrets={name: variable(name, job) for text in written for name in VARIABLE.findall(text)},
                user_agent=self.user_agent,
                max_size=int(options.max_size),
                **options.model_dump(include={"headers", "cookies", "proxy", "robots", "verify_tls"}),
                **options.model_dump(include={"delay", "concurrency", "retries", "timeout"}),
            )
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.downloader.close()

    def download(self, request: Request) -> Pending:
        """Ask for a page, unless the site says that the last run's copy is still good."""
        earlier = self.job.earlier(request.url) if request.method == "GET" else None
        known = earlier.meta if earlier and earlier.status == 200 and not earlier.error else {}
        validators = {header: known[name] for name, header in _VALIDATORS.items() if name in known}
        future = self.downloader.submit(
            Request(request.url, request.method, request.headers | validators, request.body)
        )

        def page() -> Page:
            response = future.result()
            if earlier and validators and response.status == 304:
                kept = {name: value for name, value in known.items() if name in (*_KEPT_HEADERS, SECONDS)}
                return Page(earlier.url, earlier.body, earlier.content_type, meta=kept)
            return self.page_of(response)

        return page

    def page_of(self, response: Response) -> Page:
        self._masked += bool(response.masked)
        meta = {name: response.headers[name] for name in _KEPT_HEADERS if name in response.headers}
        error = response.error
        if 300 <= response.status < 400:
            error = f"HTTP status {response.status} leads to no http or https address"
        return Page(
            response.url,
            response.body,
            response.headers.get("content-type"),
            response.status,
            error=error,
            meta={**meta, SECONDS: round(response.seconds, 4)},
        )

    def visit(self, request: Request) -> Pending:
        """Ask for one of the run's pages."""
        return self.download(request)

    def pages(self, starts: Iterable[Start | Notice]) -> Fetched:
        """The run's pages: those of each start's chain or, in a further round, those that the job names."""
        if self.job.addresses is not None:
            starts = (Start(Request(url), {LINK: url}) for url in self.job.addresses if self.hosts.allow(url))
        for start, pending in self._asked_ahead(starts):
            if isinstance(start, Notice):
                yield start
            elif notice := self._reason_to_stop():
                yield notice
            else:
                chain = self._chain(start, pending or self.visit(start.request))
                yield from _with_end_marked(chain) if self._is_chain(start) else chain
            if self._stopped:
                break
        if self._masked:
            yield Notice(
                f"{self._masked} responses quoted the value of a ${{NAME}}, and now have that name in its place"
            )

    def _asked_ahead(self, starts: Iterable[Start | Notice]) -> Iterator[tuple[Start | Notice, Pending | None]]:
        window: deque[tuple[Start | Notice, Pending | None]] = deque()
        for start in starts:
            # A site may keep a search in its session, so a chain begins only when the one before it has ended.
            early = isinstance(start, Start) and self.ahead and not self._follows_links and self._has_room(len(window))
            window.append((start, self.visit(start.request) if early and isinstance(start, Start) else None))
            if len(window) > self.ahead or not early:
                yield window.popleft()
        yield from window

    @property
    def _follows_links(self) -> bool:
        return self.options.next is not None and self.job.addresses is None

    def _has_room(self, asked: int = 0) -> bool:
        return self.job.addresses is not None or self._count + asked < self.options.max_pages

    def _reason_to_stop(self) -> Notice | None:
        self._stopped = True
        if self._failures >= MAX_FAILURES_IN_A_ROW:
            return Notice(f"gave up after {self._failures} requests in a row had failed", incomplete=True)
        if not self._has_room():
            limit = self.options.max_pages
            return Notice(f"stopped at the page limit of {limit}, with more to fetch; raise `max_pages`", partial=True)
        self._stopped = False
        return None

    def _chain(self, start: Start, pending: Pending) -> Fetched:
        request, earlier = start.request, list[Page]()  # the chain's first page and its latest
        asked = {_identity(request)}
        for number in itertools.count(1):
            page = pending()
            page.meta |= start.meta
            if earlier and start.numbered is None:
                page.meta[LED_TO] = True
            if start.numbered and earlier and page.status in GONE:
                yield from self._check_end(start, page, number)
                return
            if not self._is_repeat(request, page, earlier):
                self._count += 1
                self._failures = self._failures + 1 if failure(page) and page.status not in GONE else 0
                earlier = [*earlier[:1], page]
                yield page
            elif not (start.numbered and number == 2):  # many sites give their first page for both 0 and 1
                return
            following = self._following(start, page, number) if self._is_chain(start) else None
            if isinstance(following, Request):
                if _identity(following) in asked and not following.press:
                    return
                following = self._reason_to_stop() or following
            if not isinstance(following, Request):
                yield from [following] if following else []
                return
            request, pending = following, self.visit(following)
            asked.add(_identity(request))

    def _is_chain(self, start: Start) -> bool:
        return start.numbered is not None or self._follows_links

    def _check_end(self, start: Start, missing: Page, number: int) -> Iterator[Notice]:
        """A missing page ends a numbered list, unless the number after it is there."""
        after = next(start.numbered or iter(()), None)
        if after and self.download(Request(after))().status not in GONE:
            yield _broken(missing, number, f"HTTP status {missing.status}")

    def _is_repeat(self, request: Request, page: Page, earlier: list[Page]) -> bool:
        if failure(page):
            return False
        redirected = page.url != request.url
        # Within a chain a redirect says nothing: a site may show each page at one address.
        if request.method == "GET" and not request.press and not (earlier and redirected):
            # The same page for another link or another query is no repeat.
            key = (page.url, repr(system_columns(page.meta)))
            self._seen[key] += 1
            if self._seen[key] > 1 and (not redirected or self._seen[key] <= MAX_ALIASES):
                return True
        return bool(earlier) and repeats(page, earlier[-1], earlier[0])

    def _following(self, start: Start, page: Page, number: int) -> Request | Notice | None:
        if cause := failure(page):
            return _broken(page, number, cause)
        following: Request | None
        if start.numbered is not None:
            following = next(map(Request, start.numbered), None)
        else:
            try:
                following = next_request(page, self.options.next or "auto", number)
            except PageError as error:
                return _broken(page, number, str(error))
        if following is None:
            if number == 1 and start.numbered is None and self.options.next != "auto":
                return Notice(f"`next` finds no link on {page.url}, so that is its list's only page")
            return None
        if self.options.stop_at_known and self.job.is_known and self.job.is_known(page):
            return Notice(f"stopped at {page.url}, which has records of the last run", partial=True)
        if following.adds:
            remedy = "press it with the `browser` fetcher and `more: auto`"
            return None if self.loads_more else Notice(f'{page.url} has a "load more" button; {remedy}', partial=True)
        if following.press and not self.presses_buttons:
            if number > 1:
                return None  # the pages before had real links, so this is the last one's placeholder
            return Notice(f"{page.url} may turn its pages by script; use the `browser` fetcher for them", partial=True)
        return following


def failure(page: Page) -> str | None:
    return page.error or (f"HTTP status {page.status}" if page.status >= 400 else None)


def variable(name: str, job: FetchJob) -> str:
    try:
        return job.variables[name].strip("\r\n")  # a secret read from a file often ends with a line break
    except KeyError:
        raise RunError(f"the spec uses ${{{name}}}, which is not set; export {name} before the run") from None


def _with_end_marked(chain: Fetched) -> Fetched:
    """Only reading the last page can tell whether it is the list's end or a block that hides the rest."""
    last = None
    for item in chain:
        if isinstance(item, Notice):
            yield item
            continue
        if last:
            yield last
        last = item
    if last:
        last.meta[CHAIN_END] = True
        yield last


def _broken(page: Page, number: int, cause: str) -> Notice:
    return Notice(f"the chain of pages broke at page {number}, {page.url}: {cause}", incomplete=True)


def _identity(request: Request) -> tuple[str, bytes]:
    address = urldefrag(request.url)
    return request.url if address.fragment.startswith(("/", "!")) else address.url, request.body
