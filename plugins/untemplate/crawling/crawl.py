"""One fetch: requests go out a few ahead, and pages come back in order, each with its chain of next pages."""

from __future__ import annotations

import hashlib
import itertools
import json
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from typing import Any, Self

from msgspec import structs

from untemplate.crawling.answer_data import data_of, markup_at, place_of_markup
from untemplate.crawling.answers import PAGING_HEADER, Answer
from untemplate.crawling.api_pager import ApiPager
from untemplate.crawling.chain import GONE, Chain, Fetched, Pending, Start, Steps, Turning, failure, identity
from untemplate.crawling.downloader import Downloader
from untemplate.crawling.guards import Hosts, host_of
from untemplate.crawling.lanes import Lanes
from untemplate.crawling.login import Session
from untemplate.crawling.messages import Request, Response, Setup
from untemplate.crawling.options import ADDRESSES, PACING, CrawlOptions
from untemplate.crawling.resumption import Resumption
from untemplate.crawling.secrets import LOGIN_TOKEN, VARIABLE
from untemplate.crawling.variables import located, variable
from untemplate.crawling.ways import list_of
from untemplate.model import fetching
from untemplate.model.errors import RunError
from untemplate.model.fetching import BODY, LINK, QUERY, REQUEST, SECONDS, FetchJob, Notice, system_columns
from untemplate.model.page import Page
from untemplate.spec.pagination import HEADER, Paging

MAX_FAILURES_IN_A_ROW = 20  # then the site is down or has shut us out, and asking on would take hours
MAX_ALIASES = 3  # more addresses that lead to one page have met a wall, such as a login, and each must be reported
SAME_END_BYTES = 30  # pages that stop at the same markup were written so, not cut
LOOKS_FOR_VALIDATORS = 20
_KEPT_HEADERS = ("etag", "last-modified", "link")
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class Crawl:
    presses_buttons = False
    loads_more = False
    markup_place: str | None = None  # where an answer has its records, as HTML
    shows_bodies = False  # a request's body is the spec's own, and tells its rows from another's

    def __init__(self, options: CrawlOptions, job: FetchJob, addresses: Sequence[str], *entered: str) -> None:
        """`addresses` are the spec's own. They, the options and the `entered` texts may name secrets."""
        self.options, self.job = options, job
        if options.stop_at_known and job.is_known is None and job.addresses is None:
            raise RunError("`stop_at_known` would drop the older rows from the table; set publish.mode to merge")
        self.hosts = Hosts(addresses, options.hosts)
        self.user_agent = options.user_agent or f"untemplate/{version('untemplate')}"
        self.ahead = 4 * options.concurrency  # enough that one slow page doesn't idle the others
        self.next = options.next if job.addresses is None else job.next or None
        self._count = self._failures = 0
        self._stopped: Notice | None = None  # why the whole fetch has ended early
        self._unread_markup: str | None = None
        self._seen: Counter[tuple[str, str]] = Counter()
        self._masked: Counter[str] = Counter()
        self._unvalidated: Counter[str | None] = Counter()  # pages in a row, by host
        self._unended: dict[bytes, list[str]] = defaultdict(list)
        self._unfollowed: dict[str, tuple[str, ApiPager]] = {}
        self._voice = options.model_dump_json(exclude={*PACING, *ADDRESSES})
        written = [*addresses, *entered, *options.headers.values(), *options.cookies.values(), options.proxy or ""]
        names = {name for text in written for name in VARIABLE.findall(text)}
        login = options.login
        own = [located(address, job) for address in (login.start, *login.hosts)] if login else []
        credentials = VARIABLE.findall(own[0] + login.model_dump_json(exclude={"start", "hosts"})) if login else []
        self.downloader = Downloader(
            Setup(
                addresses=list({(host_of(url), url[:6]): url for url in addresses}.values()),
                hosts=list(options.hosts),
                secrets={name: variable(name, job) for name in sorted(names) if not (login and name == LOGIN_TOKEN)},
                user_agent=self.user_agent,
                max_size=int(options.max_size),
                login_addresses=own,
                credentials={name: variable(name, job) for name in credentials},
                **options.model_dump(include={"headers", "cookies", "proxy", "robots", "verify_tls"}),
                **options.model_dump(include={"delay", "concurrency", "retries", "timeout"}),
            )
        )
        first_page = located(login.page, job) if login and login.page else None
        self._session = Session(login, own, first_page, self.downloader, LOGIN_TOKEN not in names) if login else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.downloader.close()

    def ask(self, request: Request) -> Callable[[], Response]:
        return self._session.ask(request) if self._session else self.downloader.submit(request).result

    def download(self, request: Request) -> Pending:
        """Ask for a page, unless the site says that the last run's copy is still good."""
        earlier = self._earlier(request)
        known = earlier.meta if earlier and earlier.status == 200 and not earlier.error else {}
        validators = {header: known[name] for name, header in _VALIDATORS.items() if name in known}
        answered = self.ask(structs.replace(request, headers=request.headers | validators))

        def page() -> Page:
            response = answered()
            if earlier and validators and response.status == 304:
                kept = {
                    name: known[name]
                    for name in (*_KEPT_HEADERS, fetching.HEADERS, fetching.ENVELOPE, SECONDS)
                    if name in known
                }
                fresh = self.page_of(response).meta  # a 304 brings the headers up to date, such as a total
                return Page(earlier.url, earlier.body, earlier.content_type, meta=fresh | kept | _updates(kept, fresh))
            return self.page_of(response)

        return page

    def page_of(self, response: Response) -> Page:
        self._masked.update(response.masked)
        if response.unended:
            self._unended[response.body.strip()[-SAME_END_BYTES:]].append(response.url)
        headers = response.headers
        paging = {name: headers[name] for name in headers if PAGING_HEADER.search(name) or name in self._named_headers}
        meta: dict[str, Any] = {name: headers[name] for name in _KEPT_HEADERS if name in headers}
        given = {fetching.HEADERS: paging, fetching.REFUSED: response.refused, fetching.SESSION: response.has_session}
        meta |= {REQUEST: ""} if response.unended else {}  # a later attempt would not know of the doubt
        meta |= {key: value for key, value in given.items() if value} | {SECONDS: round(response.seconds, 4)}
        error = response.error
        if 300 <= response.status < 400:
            error = f"HTTP status {response.status} leads to no http or https address"
        page = Page(response.url, response.body, headers.get("content-type"), response.status, error=error, meta=meta)
        return markup_at(page, self.markup_place) if self.markup_place and not failure(page) else page

    def visit(self, request: Request) -> Pending:
        """Ask for one of the run's pages."""
        return self.download(request)

    def pages(self, starts: Iterable[Start | Notice]) -> Fetched:
        """The run's pages: those of each start's chain or, in a further round, those that the job names."""
        if self.job.addresses is not None:
            starts = (Start(Request(url), {LINK: url}) for url in self.job.addresses if self.hosts.allow(url))
        # A limit that the spec sets is for the first lists, so they are walked in turn.
        is_limited = self.job.addresses is None and "max_pages" in self.options.model_fields_set
        most = self.options.concurrency if self.next and self.ahead and not is_limited else 1
        self.lanes = Lanes(most, self.options.delay)
        is_told = False
        for item in self.lanes.pages(self._walks(starts)):
            if not (is_told and item is self._stopped):  # each list that was under way meets that end
                yield item
            is_told |= item is self._stopped
        is_lone = self._count == 1 and self.job.addresses is None  # the one page is `blocked`, and says it all
        if (
            not (self._stopped or is_lone)
            and self._session
            and self._session.failure
            and (notice := self.reason_to_stop(0))
        ):
            yield notice
        yield from self._closing_notices()

    def _walks(self, starts: Iterable[Start | Notice]) -> Iterator[Steps]:
        for start, pending in self._asked_ahead(starts):
            yield self._walk(start, pending)
            if self._stopped:
                return

    def _walk(self, start: Start | Notice, pending: Pending | None) -> Steps:
        if isinstance(start, Notice):
            yield start
        elif notice := self.reason_to_stop(0):
            yield notice
        elif start.numbered is not None or self.next:
            yield from self._chain(start, pending)
        else:
            yield from self._single(start, (pending or self._first(start))())

    def is_seen(self, request: Request, page: Page, number: int) -> bool:
        redirected = page.url != request.url
        # Within a chain a redirect says nothing: a site may show each page at one address.
        if failure(page) or not self._is_plain(request):
            return False
        if number > 1 and redirected:
            return False
        key = (page.url, repr(system_columns(page.meta)))  # the same page for another link or query is no repeat
        self._seen[key] += 1
        return self._seen[key] > 1 and (not redirected or self._seen[key] <= MAX_ALIASES)

    def keep(self, page: Page) -> None:
        self._count += 1
        if self._count == 1 and self.next and self.job.addresses is None and not (self.markup_place or failure(page)):
            self._unread_markup = None if Answer(page, Paging()).items else place_of_markup(data_of(page))
        self._failures = self._failures + 1 if failure(page) and page.status not in GONE else 0

    def reason_to_stop(self, kept: int) -> Notice | None:
        """`kept` counts the pages of the chain in hand. Each list that `follow` leads to has the limit to itself."""
        limit, failed = self.options.max_pages, self._session and self._session.failure
        at_limit = Notice(f"stopped at the page limit of {limit}, with more to fetch; raise `max_pages`", partial=True)
        if self._stopped:
            return self._stopped
        if failed and self._count:
            self._stopped = Notice(failed.refused or failed.error or "", incomplete=True)
        elif self._failures >= MAX_FAILURES_IN_A_ROW:
            self._stopped = Notice(f"gave up after {self._failures} requests in a row had failed", incomplete=True)
        elif not self._has_room():
            self._stopped = at_limit
        return self._stopped or (at_limit if kept >= limit else None)

    def key(self, start: Start) -> str:
        """Names a chain in every run. A form's request is left out, since it has a new token each time."""
        request = start.request.url.partition("?")[0] if QUERY in start.meta else identity(start.request)
        return _digest(self._voice, start.meta, request)

    def page_key(self, start: Start, request: Request, number: int) -> str:
        return _digest(self.key(start), number, number > 1 and (identity(request), request.headers, request.press))

    def requested(self, start: Start, request: Request, number: int) -> Pending:
        """Asks for a chain's page, and notes on it which request it answers."""
        pending = self.visit(request)

        def page() -> Page:
            found = pending()
            found.meta.setdefault(REQUEST, self.page_key(start, request, number))
            if request.body:
                found.meta[fetching.SENT] = _digest(request.body)
                found.meta |= {BODY: request.body.decode(errors="replace")} if self.shows_bodies else {}
            return found

        return page

    def archived(self, key: str) -> Page | None:
        return self.job.resumed(key, self.options.resume * 3600) if self.options.resume else None

    def _is_plain(self, request: Request) -> bool:
        """Whether its address alone says which page it asks for."""
        has_more = request.body or request.press or request.headers.keys() & self._cursor_headers
        return request.method == "GET" and not has_more

    def _earlier(self, request: Request) -> Page | None:
        """Loading the last run's copy takes time, so where a host gives no validators only a few are looked at."""
        host = host_of(request.url)
        self._unvalidated[host] += 1
        count = self._unvalidated[host]
        if not self._is_plain(request) or (count > LOOKS_FOR_VALIDATORS and count % LOOKS_FOR_VALIDATORS):
            return None
        page = self.job.earlier(request.url)
        if page is None:
            self._unvalidated[host] -= 1
        elif page.meta.keys() & _VALIDATORS:
            self._unvalidated[host] = 0
        return page

    def _first(self, start: Start) -> Pending:
        page = self.archived(self.page_key(start, start.request, 1))
        return (lambda: page) if page else self.requested(start, start.request, 1)

    def _asked_ahead(self, starts: Iterable[Start | Notice]) -> Iterator[tuple[Start | Notice, Pending | None]]:
        window: deque[tuple[Start | Notice, Pending | None]] = deque()
        for start in starts:
            # A site may keep a search in its session, so a chain begins only when the one before it has ended.
            early = isinstance(start, Start) and self.ahead and not self.next and self._has_room(len(window))
            window.append((start, self._first(start) if early and isinstance(start, Start) else None))
            if len(window) > self.ahead or not early:
                yield window.popleft()
        yield from window

    def _has_room(self, asked: int = 0) -> bool:
        return self.job.addresses is not None or self._count + asked < self.options.max_pages

    def _single(self, start: Start, page: Page) -> Fetched:
        page.meta |= start.meta
        if self.is_seen(start.request, page, 1):
            return
        self.keep(page)
        is_silenced = "next" in self.options.model_fields_set if self.job.addresses is None else self.job.next is False
        if not (is_silenced or failure(page)) and data_of(page) is not None:
            self._note_answer(start, page)
        yield page

    def _note_answer(self, start: Start, page: Page) -> None:
        """A spec may list an API's pages one by one, so only each list's last answer counts."""
        name = list_of(start.request) + start.meta.get(LINK, "")
        pager = ApiPager(Paging(), start.request, page)
        if name in self._unfollowed:
            pager.rows = max(pager.rows, self._unfollowed.pop(name)[1].rows + len(pager.answer.items or ()))
        if not pager.answer.is_one_record and (pager.promise or pager.hint):
            self._unfollowed[name] = page.url, pager

    def _chain(self, start: Start, pending: Pending | None) -> Steps:
        turning = self._turning
        source = _Network(self, start, {})
        if self.archived(self.page_key(start, start.request, 1)):
            numbers = itertools.tee(start.numbered) if start.numbered else (None, None)
            start = replace(start, numbered=numbers[0])
            resumption = Resumption(self, replace(start, numbered=numbers[1]), turning)
            if resumption.is_whole:
                yield from resumption.pages()
                return
            source.ready, pending = resumption.checked(), None
        pending = pending or source.ask(start.request, 1)
        yield None
        source.first = pending()
        yield from Chain(start, self.key(start), turning, source).steps(source.first)

    @cached_property
    def _turning(self) -> Turning:
        return Turning(self.next, self.job, self.options.stop_at_known, self.presses_buttons, self.loads_more)

    @cached_property
    def _named_headers(self) -> set[str]:
        paths = self.next.model_dump().values() if isinstance(self.next, Paging) else ()
        named = {path.removeprefix(HEADER) for path in paths if isinstance(path, str) and path.startswith(HEADER)}
        return named - {"set-cookie"}

    @cached_property
    def _cursor_headers(self) -> set[str | None]:
        paging = self.next if isinstance(self.next, Paging) else Paging()
        return {paging.page, paging.offset, paging.cursor} if paging.place == "header" else set()

    def _closing_notices(self) -> Iterator[Notice]:
        for url, pager in list(self._unfollowed.values())[: 0 if self._stopped else 1]:
            key = "next" if self.job.addresses is None else "follow.next"
            remedy = f"`{key}: auto` fetches the rest, and `{key}: false` says that it is not wanted"
            yield Notice(f"the API at {url} has more: {pager.promise or pager.hint}; {remedy}", partial=True)
        if odd := [urls[0] for urls in self._unended.values() if len(urls) == 1]:
            cause = "it came with no length, and its markup stops with elements open"
            yield Notice(f"{odd[0]}{f' and {len(odd) - 1} more' * (len(odd) > 1)} may be cut: {cause}", partial=True)
        if mixed := self.lanes.mixed_up:
            remedy = "`concurrency: 1` opens one list at a time"
            yield Notice(
                f"the site may keep the list {mixed} in its session, and others were open; {remedy}", partial=True
            )
        if place := self._unread_markup:
            yield Notice(f"the answers seem to carry their records as HTML; `html: {place}` reads that as the page")
        for name, count in self._masked.items():
            yield Notice(f"{count} responses quoted the value of ${{{name}}}, and now have that name in its place")


@dataclass
class _Network:
    """A chain's pages, but for those that are `ready` from an earlier attempt."""

    crawl: Crawl
    start: Start
    ready: dict[str, Callable[[], Page | None]]
    first: Page | None = None

    def ask(self, request: Request, number: int) -> Pending:
        if self.first and number == 2:
            self.crawl.lanes.note(self.start.request, self.first, request)
        ready = self.ready.get(self.crawl.page_key(self.start, request, number))
        page = ready() if ready else None
        return (lambda: page) if page else self.crawl.requested(self.start, request, number)

    def is_seen(self, request: Request, page: Page, number: int) -> bool:
        return self.crawl.is_seen(request, page, number)

    def keep(self, page: Page) -> None:
        self.crawl.keep(page)

    def reason_to_stop(self, kept: int) -> Notice | None:
        return self.crawl.reason_to_stop(kept)


def _updates(kept: dict[str, Any], fresh: dict[str, Any]) -> dict[str, Any]:
    headers = kept.get(fetching.HEADERS, {}) | fresh.get(fetching.HEADERS, {})
    return ({fetching.HEADERS: headers} if headers else {}) | {key: fresh[key] for key in _KEPT_HEADERS if key in fresh}


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()[:20]
