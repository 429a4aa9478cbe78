"""A crawl whose pages are rendered. Chromium has no network of its own: the downloader answers all its requests."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Coroutine, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, TypeVar

from playwright.async_api import BrowserContext, Error, async_playwright

from untemplate.crawling.chain import failure
from untemplate.crawling.crawl import Crawl, Pending
from untemplate.crawling.messages import Request
from untemplate.model.errors import PageError, RunError
from untemplate.model.fetching import REQUEST, FetchJob, Notice
from untemplate.model.page import Page
from untemplate.stages.fetch.browser import Options
from untemplate.stages.fetch.browser.parts import Parts
from untemplate.stages.fetch.browser.tab import Tab

T = TypeVar("T")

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
        self.ahead, self.loads_more = 0, options.more is not None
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
        self._closing.close()

    def visit(self, request: Request) -> Pending:
        return lambda: self._rendered(request)

    def notices(self) -> Iterator[Notice]:
        yield from self._notices
        for cause, count in self._parts.failures.most_common(5):
            yield Notice(f"{count} of the rendered pages' own requests failed: {cause}")

    def _rendered(self, request: Request) -> Page:
        if not request.press:
            response = self.ask(request)()
            page = self.page_of(response)
            if failure(page) or "html" not in (page.content_type or "html"):
                return page
            if self._tab:
                self._run(self._tab.close())
            self._context = self._context or self._launch()
            self._tab = Tab(self._context, self._parts, self.options, response, self._notices)
        assert self._tab is not None
        # `wait` and the rest describe the list's pages, not those that it links to.
        work = self._tab.press(request.press) if request.press else self._tab.open(self.job.addresses is not None)
        told = len(self._notices)
        try:
            page = self._run(work)
        except (Error, PageError, TimeoutError) as error:
            cause = str(error).partition("\n")[0] or "its scripts ran past `timeout`"
            return replace(self.page_of(self._tab.document), body=b"", error=f"the page can't be rendered: {cause}")
        if len(self._notices) > told:
            page.meta[REQUEST] = ""  # a later attempt would not know that it lacks something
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
