"""One page in the browser, from its first response to its snapshot."""

from __future__ import annotations

import asyncio
import json
import re
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import Any
from urllib.parse import urldefrag

from playwright.async_api import BrowserContext, Error, Locator, Route
from playwright.async_api import Page as BrowserPage
from playwright.async_api import TimeoutError as BrowserTimeout

from untemplate.crawling.messages import Response
from untemplate.model.errors import PageError
from untemplate.model.fetching import BOXES, RESPONSES, SECONDS, Notice
from untemplate.model.page import Page
from untemplate.model.tree import Document
from untemplate.spec.pagination import is_xpath
from untemplate.stages.fetch.browser import Options
from untemplate.stages.fetch.browser.parts import DATA, Parts

QUIET = 0.3  # seconds with no request and no change, after which a page counts as drawn
PATIENCE = 1.5  # seconds for a scroll or a press to show an effect, since sites put off their loading
RESTLESS = 5.0  # seconds after which a page that changes with no request is taken as it is: it has a clock or a ticker
POLL = 0.05  # seconds between looks at a page that is loading

_MORE = re.compile(
    r"^\W*(?:(?:load|show|view|see) more|more results|mehr laden|(?:voir|afficher) plus|(?:ver|cargar) más)", re.I
)
_NOT_PASSED_ON = frozenset({"content-length", "content-encoding", "transfer-encoding"})
_BOX = "data-untemplate-box"
_EXTENT = "() => [document.getElementsByTagName('*').length, document.documentElement.textContent.length]"
# On a busy machine the news of a request comes late, so the page counts its own.
_COUNT_REQUESTS = """(() => {
  let open = 0;
  const [fetch, send, end] = [window.fetch, XMLHttpRequest.prototype.send, () => { open--; }];
  window.fetch = function (...given) {
    const answer = fetch.apply(window, given);
    open++;
    answer.then(end, end);
    return answer;
  };
  XMLHttpRequest.prototype.send = function (...given) {
    send.apply(this, given);
    if (this.readyState === XMLHttpRequest.DONE) return;
    open++;
    this.addEventListener('loadend', end, {once: true});
  };
  window[Symbol.for('untemplate')] = () => open > 0 || document.readyState === 'loading';
})()"""
_STATE = f"() => [Boolean(window[Symbol.for('untemplate')]?.()), ({_EXTENT})()]"
_SCROLL = "() => document.querySelectorAll('*').forEach((box) => box.scrollTop = box.scrollHeight)"
_SNAPSHOT = """(name) => {
  const elements = [...document.querySelectorAll('*')];
  const boxes = elements.map((element) => element.getBoundingClientRect());
  boxes.forEach(({x, y, width, height}, at) =>
    elements[at].setAttribute(name, [x + scrollX, y + scrollY, width, height].map(Math.round)));
  const markup = document.documentElement.outerHTML;
  elements.forEach((element) => element.removeAttribute(name));
  return (document.doctype ? '<!DOCTYPE html>' : '') + markup;
}"""


class Tab:
    def __init__(self, context: BrowserContext, parts: Parts, options: Options, document: Response) -> None:
        self.document = document  # the main frame's latest response
        self._context, self._parts, self._options = context, parts, options
        self.notices: list[Notice] = []
        self._windows: list[BrowserPage] = []  # its own, and any that it opened
        self._page: BrowserPage
        self._ready: Response | None = document  # to answer the main frame's next request with
        self._json: list[dict[str, str]] = []
        self._pending = 0
        self._quiet_looks = 0
        self._stepping = False
        self._lost: str | None = None  # why data that a step asked for didn't come
        self.refused: str | None = None  # why data that the page asked for by itself didn't come

    async def open(self, linked: bool) -> Page:
        self._page = await self._context.new_page()
        self._adopt(self._page)
        await self._page.add_init_script(_COUNT_REQUESTS)
        await self._page.route("**/*", self._answer)
        await self._page.goto(self.document.url, wait_until="commit")
        await self._settle()
        return await self._snapshot() if linked else await self._unfolded()

    async def press(self, selector: str) -> Page:
        self._json, self.refused = [], None
        await self._step(self._page.locator(selector))
        return await self._unfolded()

    async def close(self) -> None:
        for page in self._windows:
            with suppress(Error):
                await page.close()

    def _adopt(self, window: BrowserPage) -> None:
        self._windows.append(window)
        window.on("popup", self._adopt)

    async def _unfolded(self) -> Page:
        options = self._options
        if options.wait:
            try:
                await self._locate(options.wait).first.wait_for(state="attached")
            except BrowserTimeout:
                page = await self._snapshot()
                return replace(page, error=f"the page did not show {options.wait!r} within {options.timeout:g} s")
            await self._settle()
        for steps in range(options.max_steps + 1):
            button = self._locate(options.more).filter(visible=True).last if options.more else None
            if button and not (await button.count() and await button.is_enabled()):
                button = None
            if not (button or options.scroll):
                break
            if steps == options.max_steps:
                self.notices.append(Notice(f"{self._page.url} still grew at `max_steps` ({steps})", partial=True))
            elif not await self._step(button):
                break
        return await self._snapshot()

    def _locate(self, selector: str) -> Locator:
        if selector == "auto":
            return self._page.locator("button, [role=button], a:not([href]), a[href^='#']").filter(has_text=_MORE)
        return self._page.locator(f"{'xpath' if is_xpath(selector) else 'css'}={selector}")

    async def _step(self, button: Locator | None) -> bool:
        """Press the button, or else scroll. True if the page changed."""
        before = await self._evaluate(_EXTENT)
        self._stepping, self._lost = True, None
        if button:
            await button.dispatch_event("click")  # a real click would land on any banner that covers it
        else:
            await self._evaluate(_SCROLL)
        started, changed = monotonic(), False
        while not changed and monotonic() < started + PATIENCE:
            await self._settle()
            changed = await self._evaluate(_EXTENT) != before
        self._stepping = False
        if self._lost:
            self.notices.append(Notice(f"{self._page.url} could not load more: {self._lost}", incomplete=True))
        return changed and not self._lost

    async def _settle(self) -> None:
        """The quiet is counted in looks at the page, which take longer when it has too little of the processor."""
        started, extent, self._quiet_looks = monotonic(), None, 0
        while self._quiet_looks < round(QUIET / POLL):
            if monotonic() > started + self._options.timeout:
                self.notices.append(Notice(f"{self._page.url} was still loading at `timeout`", partial=True))
                return
            await asyncio.sleep(POLL)
            is_loading, before = True, extent
            with suppress(Error):  # it is going to another address
                is_loading, extent = await self._evaluate(_STATE)
            is_still = before in (None, extent) or monotonic() > started + RESTLESS
            self._quiet_looks = self._quiet_looks + 1 if is_still and not (is_loading or self._pending) else 0

    async def _evaluate(self, script: str, argument: Any = None) -> Any:
        return await asyncio.wait_for(self._page.evaluate(script, argument), self._options.timeout)

    async def _snapshot(self) -> Page:
        if self.document.error:
            raise PageError(self.document.error)
        marked = str(await self._evaluate(_SNAPSHOT, _BOX)).encode(errors="replace").decode()
        body = re.sub(f' {_BOX}="[-\\d,]*"', "", marked).encode()
        if len(body) > self._options.max_size:
            raise PageError(f"it grew larger than `max_size` ({self._options.max_size:,} bytes)")
        # Markup that a script built may parse to another tree, so the boxes travel on their elements.
        boxes = [json.loads(f"[{element.attr(_BOX) or ''}]") for element in Document(marked).select("*")]
        meta = {RESPONSES: self._json, BOXES: boxes, SECONDS: round(self.document.seconds, 4)}
        return Page(self._page.url, body, "text/html; charset=utf-8", self.document.status, meta=meta)

    async def _answer(self, route: Route) -> None:
        self._pending += 1
        try:
            with suppress(Error):  # the page has given up the request, or is closed
                response = await self._response(route)
                if response is None or response.error:
                    await route.abort()
                else:
                    headers = {name: value for name, value in response.headers.items() if name not in _NOT_PASSED_ON}
                    await route.fulfill(status=response.status, headers=headers, body=response.body)
        finally:
            self._pending -= 1
            self._quiet_looks = 0

    async def _response(self, route: Route) -> Response | None:
        asked = route.request
        if asked.is_navigation_request() and asked.frame == self._page.main_frame:
            ready, self._ready = self._ready, None
            self.document = ready or await self._parts.fetch(asked, paced=True)
            if ready or self.document.error or urldefrag(self.document.url).url == asked.url:
                return self.document
            # The downloader followed a redirect, and the browser must learn the new address.
            self._ready, address = self.document, json.dumps(self.document.url).replace("<", "\\u003c")
            script = f"<script>location.replace({address})</script>"
            return Response(asked.url, 200, {"content-type": "text/html"}, script.encode())
        if not self._parts.wants(asked):
            return None
        is_data = asked.resource_type in DATA
        response = await self._parts.fetch(asked, paced=is_data and self._stepping)
        if is_data and self._parts.allows(asked):
            self._keep(response)
        return response

    def _keep(self, response: Response) -> None:
        content_type = response.headers.get("content-type", "")
        if response.status >= 500 or response.status in (401, 403, 429) or response.error:
            self._lost = f"{response.url}: {response.error or f'HTTP status {response.status}'}"
            if self._stepping:
                return
            # A page may ask in vain every day who its reader is, or call an address that robots.txt forbids.
            if self.refused is None and response.status not in (401, 403) and "robots.txt" not in self._lost:
                self.notices.append(Notice(f"{self._page.url} may lack data: {self._lost}", partial=True))
            self.refused = self._lost
        elif response.status == 200 and ("json" in content_type or response.body.lstrip()[:1] in (b"{", b"[")):
            if sum(len(kept["text"]) for kept in self._json) + len(response.body) > self._options.max_size:
                self.notices.append(Notice(f"{response.url} is past `max_size` for one page's JSON", incomplete=True))
            else:
                self._json.append({"url": response.url, "text": Page(response.url, response.body, content_type).text})
