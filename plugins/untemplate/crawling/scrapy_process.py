"""The download process: Scrapy's downloader, fed from stdin. It ends when stdin does, so with its parent."""

from __future__ import annotations

import asyncio
import os
import signal
import sys
import threading
import traceback
from collections import defaultdict
from collections.abc import AsyncIterator
from typing import Any

import scrapy
from scrapy.crawler import AsyncCrawlerProcess

from untemplate.crawling.guards import host_of
from untemplate.crawling.messages import Grant, Request, Response, Setup, receive, send
from untemplate.crawling.middlewares import FIRST_HEADERS, HAS_SESSION, LOGIN, PACED, Access, Guard, Politeness, explain
from untemplate.crawling.robots import Rules
from untemplate.crawling.transfers import UNENDED, Refresh, Transfer
from untemplate.model.addresses import normalised

PARTS_AT_ONCE = 6  # of a rendered page, as in a browser


class Spider(scrapy.Spider):
    name = "untemplate"

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.setup = setup
        self.access = Access(setup)
        self.turns: dict[str | None, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(setup.concurrency))
        self.turn_of_parts = asyncio.Semaphore(PARTS_AT_ONCE)
        self.tasks: set[asyncio.Task[None]] = set()

    async def start(self) -> AsyncIterator[Any]:
        threading.Thread(target=self.listen, args=[asyncio.get_running_loop()], daemon=True).start()
        yield await asyncio.Future()  # never: the parent ends the crawl

    def listen(self, loop: asyncio.AbstractEventLoop) -> None:
        try:
            while True:
                loop.call_soon_threadsafe(self.accept, *receive(sys.stdin.buffer, tuple[int, Request | Grant]))
        finally:
            os._exit(0)

    def accept(self, number: int, request: Request | Grant) -> None:
        if isinstance(request, Grant):
            self.access.grant(request)
            return
        task = asyncio.create_task(self.answer(number, request))
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    async def answer(self, number: int, request: Request) -> None:
        try:
            async with self.turns[host_of(request.url)] if request.paced else self.turn_of_parts:
                response = await self.download(request)
        except Exception as error:
            response = Response(request.url, error=self.access.mask_text(explain(error, self.setup)))
        try:
            send(sys.stdout.buffer, (number, response))
        except Exception:
            traceback.print_exc()
            os._exit(1)  # or the parent would wait for ever

    async def download(self, asked: Request) -> Response:
        access = self.access
        access.check(asked.url, asked.login)
        secrets = access.secrets_for(asked.url)
        content_type = next((value for name, value in asked.headers.items() if name.lower() == "content-type"), "")
        address = secrets.expand_encoded(asked.url.encode(), encoding=asked.encoding).decode()
        request = scrapy.Request(
            normalised(address) or address,
            method=asked.method,
            body=secrets.expand_encoded(asked.body, content_type, asked.encoding),
            meta={
                PACED: asked.paced,
                LOGIN: asked.login,
                FIRST_HEADERS: {name: access.header(value, secrets) for name, value in asked.headers.items()},
                "dont_obey_robotstxt": asked.login,
            },
        )
        response = await self.crawler.engine.download_async(request)
        quoted: set[str] = set()
        # A token step's answer is read in the other process, and may give the last token again.
        mask = access.credentials.mask if asked.login else access.mask
        body = mask(response.body, quoted)
        return Response(
            access.mask_text(response.url) if "redirect_urls" in response.meta else asked.url,
            response.status,
            {
                name.decode("latin-1").lower(): mask(b"\n".join(values)).decode("latin-1")
                for name, values in response.headers.items()
            },
            body,
            seconds=response.meta.get("download_latency", 0.0),
            masked=sorted(quoted & {*self.setup.secrets, *self.setup.credentials}),
            unended=UNENDED in response.flags,
            has_session=response.meta.get(HAS_SESSION, False) or "Set-Cookie" in response.headers,
        )


def settings(setup: Setup) -> dict[str, Any]:
    agents = (value for name, value in setup.headers.items() if name.lower() == "user-agent")
    return {
        "REMOTE_CONTROL_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "EXTENSIONS_BASE": {},
        "LOG_ENABLED": False,  # it would quote addresses, with their secrets
        "LOG_INSTALL_ROOT_HANDLER": False,
        "LOG_LEVEL": "CRITICAL",
        "DOWNLOADER_STATS": False,
        "DOWNLOAD_HANDLERS": dict.fromkeys(("file", "data", "ftp", "s3")),
        "DOWNLOADER_MIDDLEWARES": {
            "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,  # it lets subdomains and ports through
            "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
            "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
            Refresh: 580,
            Transfer: 590,
            Guard: 710,  # after the cookies are added, and before the proxy's password is
            Politeness: 950,
        },
        "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8", "Accept-Language": "en"},
        "USER_AGENT": setup.user_agent,
        "ROBOTSTXT_OBEY": setup.robots,
        "ROBOTSTXT_PARSER": Rules,
        "ROBOTSTXT_USER_AGENT": next(agents, setup.user_agent),
        "DOWNLOAD_VERIFY_CERTIFICATES": setup.verify_tls,
        "CONCURRENT_REQUESTS_PER_DOMAIN": setup.concurrency + PARTS_AT_ONCE,
        "RETRY_TIMES": setup.retries,
        "DOWNLOAD_TIMEOUT": setup.timeout,
        "DOWNLOAD_MAXSIZE": setup.max_size,
    }


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    setup = receive(sys.stdin.buffer, Setup)
    process = AsyncCrawlerProcess(settings(setup))
    process.crawl(Spider, setup)
    process.start(install_signal_handlers=False)


if __name__ == "__main__":
    main()
