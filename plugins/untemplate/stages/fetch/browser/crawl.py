"""A crawl whose pages are rendered. Chromium has no network of its own: the downloader answers all its requests."""

from __future__ import annotations

import asyncio
import itertools
import threading
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from playwright.async_api import BrowserContext, Error, async_playwright

from untemplate.crawling.chain import Pending, failure
from untemplate.crawling.crawl import Crawl
from untemplate.crawling.messages import Request, Response
from untemplate.model.errors import PageError, RunError
from untemplate.model.fetching import REQUEST, FetchJob, Notice
from untemplate.model.page import Page
from untemplate.stages.fetch.browser import Options
from untemplate.stages.fetch.browser.parts import Parts
from untemplate.stages.fetch.browser.tab import Tab

T = TypeVar("T")

MAX_TABS = 8  # each is a process
VIEWPORT = (1280, 900)
FLAGS = (
    # What Playwright's routing doesn't see (sockets, preconnects, WebRTC) must find no host.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    *("--disable-gpu", "--no-first-run"),
)


class RenderedCrawl(Crawl):
    presses_buttons = True
    options: Options

    def __init__(self, options: Options, job: FetchJob, addresses: Sequence[str], program: str) -> None:
        super().__init__(options, job, addresses)
        self.loads_more = options.more is not None
        self.ahead = 0 if self.next else min(options.concurrency, MAX_TABS) - 1
        self._visits: dict[int, Callable[[], Pending]] = {}  # those that were asked for, and are not yet taken
        self._numbers = itertools.count()
        self._working: set[Future[Page]] = set()
        self._program = program
        self._parts = Parts(self.downloader, self.hosts, options.load_images)
        self._context: BrowserContext | None = None
        self._tab: Tab | None = None
        self._notices: list[Notice] = []
        # In a thread, since the caller's own may run a loop already, as a notebook's does.
        self._loop = asyncio.new_event_loop()
        thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        thread.start()
        self._closing = ExitStack()
        self._closing.callback(self._loop.close)
        self._closing.callback(thread.join)
        self._closing.callback(self._loop.call_soon_threadsafe, self._loop.stop)
        self._closing.callback(self.downloader.close)

    def __exit__(self, *_: object) -> None:
        for future in self._working:
            future.cancel()
        self._closing.close()

    def visit(self, request: Request) -> Pending:
        """While one page is waited for, those that were asked for after it are rendered in further tabs."""
        number, answered = next(self._numbers), None if request.press else self.ask(request)
        self._visits[number] = cache(lambda: self._begun(request, answered() if answered else None))

        def page() -> Page:
            is_first = self._context is None  # it goes alone, and brings the scripts that the others share
            rendered = self._visits.pop(number)()
            for begin in [] if is_first else list(self._visits.values()):
                begin()
            return rendered()

        return page

    def notices(self) -> Iterator[Notice]:
        yield from self._notices
        for cause, count in self._parts.failures.most_common(5):
            yield Notice(f"{count} of the rendered pages' own requests failed: {cause}")

    def _begun(self, request: Request, response: Response | None) -> Pending:
        """With no response, a button is pressed in the last tab."""
        if response is not None:
            page = self.page_of(response)
            if failure(page) or "html" not in (page.content_type or "html"):
                return lambda: page
            if self._tab and self.next:
                self._run(self._tab.close())
            self._context = self._context or self._launch()
            self._tab = Tab(self._context, self._parts, self.options, response)
        tab = self._tab
        assert tab is not None
        # `wait` and the rest describe the list's pages, not those that it links to.
        work = tab.press(request.press) if request.press else tab.open(self.job.addresses is not None)
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        self._working.add(future)
        return lambda: self._finished(tab, future)

    def _finished(self, tab: Tab, future: Future[Page]) -> Page:
        try:
            page = future.result()
        except (Error, PageError, TimeoutError) as error:
            cause = str(error).partition("\n")[0] or "its scripts ran past `timeout`"
            page = replace(self.page_of(tab.document), body=b"", error=f"the page can't be rendered: {cause}")
        self._working.discard(future)
        if tab.refused and not page.error and self.job.is_empty(page):
            page = replace(page, error=f"the page's data didn't come: {tab.refused}", memo={})
        if tab.notices:
            page.meta[REQUEST] = ""  # a later attempt would not know that it lacks something
        self._notices += tab.notices
        tab.notices.clear()
        if not self.next:
            self._run(tab.close())
        return page

    def _launch(self) -> BrowserContext:
        playwright = self._run(async_playwright().start())
        self._closing.callback(lambda: self._run(playwright.stop()))
        try:
            browser = self._run(playwright.chromium.launch(executable_path=self._program, args=FLAGS))
        except Error as error:
            raise RunError(f"{self._program} doesn't start: {error.message.splitlines()[0]}") from error
        self._closing.callback(lambda: self._run(browser.close()))
        context = self._run(
            browser.new_context(
                user_agent=self.user_agent,
                viewport={"width": VIEWPORT[0], "height": VIEWPORT[1]},
                service_workers="block",
                accept_downloads=False,
            )
        )
        context.set_default_timeout(self.options.timeout * 1000)
        return context

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()
