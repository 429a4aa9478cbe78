"""Our two additions to Scrapy's downloader. Each sees every hop of a redirect, every retry, and robots.txt."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from time import monotonic, time
from typing import Any

from scrapy import Request, exceptions, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.robotstxt import RobotParser

from untemplate.crawling.guards import Hosts, Secrets, host_of
from untemplate.crawling.messages import Setup

PACED = "paced"
FIRST_HEADERS = "first_headers"  # the caller's, such as a validator or a cookie, which are not for another address
KEPT_ON_REDIRECT = frozenset({"content-type", "accept"})
MAX_WAIT = 300  # seconds; a site that asks for a longer pause is not asked again in this run
MIN_BACKOFF = 0.1  # seconds, doubled for each retry


class Guard:
    """Keeps requests on the allowed hosts, and the spec's headers and cookies on its own."""

    def __init__(self, setup: Setup, hosts: Hosts, secrets: Secrets) -> None:
        self.hosts, self.secrets = hosts, secrets
        self.headers = {name.lower(): secrets.expand(value) for name, value in setup.headers.items()}
        self.cookies = _cookies(self.headers.pop("cookie", ""))
        self.cookies |= {name: secrets.expand(value) for name, value in setup.cookies.items()}
        self.proxy = setup.proxy and secrets.expand(setup.proxy)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Guard:
        spider: Any = crawler.spider
        return cls(spider.setup, spider.hosts, spider.secrets)

    @staticmethod
    def refusal(url: str) -> exceptions.IgnoreRequest:
        if host := host_of(url):
            return exceptions.IgnoreRequest(f"{host} is not one of the spec's hosts; add it to `hosts` to go there")
        return exceptions.IgnoreRequest("only http and https addresses are fetched")

    def process_request(self, request: Request) -> None:
        if not self.hosts.allow(request.url):
            raise self.refusal(request.url)
        trusted = self.hosts.trust(request.url)
        if not trusted and any(self.secrets.mask(part) != part for part in (request.url.encode(), request.body)):
            raise exceptions.IgnoreRequest(f"a redirect would have sent a secret to {host_of(request.url)}")
        given = {name.lower(): value for name, value in request.meta.get(FIRST_HEADERS, {}).items()}
        cookies = _cookies((request.headers.get("Cookie") or b"").decode("latin-1"))
        for name, value in self.headers.items():
            if request.headers.get(name) == value.encode():  # from the hop before
                del request.headers[name]
        if "redirect_urls" in request.meta:
            for name in given.keys() - KEPT_ON_REDIRECT:
                request.headers.pop(name, None)
        else:
            cookies |= _cookies(given.pop("cookie", ""))
            request.headers.update(given)
        if trusted:
            request.headers.update(self.headers)
            cookies = self.cookies | cookies
        if cookies:
            line = "; ".join(f"{name}={value}" for name, value in cookies.items())
            request.headers["Cookie"] = (line if trusted else self.secrets.mask_text(line)).encode("latin-1")
        if self.proxy:
            request.meta["proxy"] = self.proxy


@dataclass
class _Host:
    delay: float
    next_turn: float = 0.0
    paused_until: float = 0.0
    closed: str | None = None  # why nothing more is asked of it
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)


class Politeness:
    """The waits that Scrapy lacks: robots.txt's crawl delay, `Retry-After`, and backoff between retries."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.hosts: dict[str | None, _Host] = defaultdict(lambda: _Host(setup.delay))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Politeness:
        spider: Any = crawler.spider
        politeness = cls(spider.setup)
        crawler.signals.connect(politeness.robots_parsed, signals.robots_parsed)
        return politeness

    def robots_parsed(self, robotparser: RobotParser, request: Request) -> None:
        host = self.hosts[host_of(request.url)]
        host.delay = max(host.delay, robotparser.crawl_delay(self.setup.user_agent) or 0)
        if host.delay > max(MAX_WAIT, self.setup.delay):
            host.closed = f"robots.txt asks for {host.delay:.0f} s between requests, and the limit is {MAX_WAIT} s"

    async def process_request(self, request: Request) -> None:
        host = self.hosts[host_of(request.url)]
        if retries := request.meta.get("retry_times"):
            await asyncio.sleep(min(MAX_WAIT, max(self.setup.delay, MIN_BACKOFF) * 2**retries))
        if host.closed and not _is_robots(request):
            raise exceptions.IgnoreRequest(host.closed)
        paced = request.meta.get(PACED)
        async with host.queue:
            while (wait := max(host.paused_until, host.next_turn if paced else 0) - monotonic()) > 0:
                await asyncio.sleep(wait)
            if paced:
                host.next_turn = monotonic() + host.delay

    def process_response(self, request: Request, response: Response) -> Response:
        host = self.hosts[host_of(request.url)]
        if _is_robots(request):
            host.closed = _no_robots(f"HTTP status {response.status}") if response.status >= 500 else None
        if response.status in (429, 503):
            wait = _seconds((response.headers.get("Retry-After") or b"").decode("latin-1").strip())
            if wait > MAX_WAIT:
                request.meta["dont_retry"] = True
                host.closed = f"the site asked for a pause of {wait:.0f} s, and the limit is {MAX_WAIT} s"
            else:
                host.paused_until = max(host.paused_until, monotonic() + wait)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if _is_robots(request) and not isinstance(exception, exceptions.IgnoreRequest):
            self.hosts[host_of(request.url)].closed = _no_robots(explain(exception, self.setup))


def explain(error: Exception, setup: Setup) -> str:
    """Why a download failed, in the spec's terms."""
    said = str(error)
    if isinstance(error, exceptions.DownloadCancelledError) or "DOWNLOAD_MAXSIZE" in said:
        return f"cut off: the response is larger than `max_size` ({setup.max_size:,} bytes)"
    if isinstance(error, exceptions.DownloadTimeoutError):
        return f"cut off: the response did not end within `timeout` ({setup.timeout:g} s)"
    if isinstance(error, exceptions.DownloadConnectionRefusedError):
        return "the connection was refused"
    if isinstance(error, exceptions.CannotResolveHostError):
        return "the host's name is unknown"
    if "certificate" in said.lower() or "VerificationError" in said:
        return "the site's TLS certificate is not valid; `verify_tls: false` accepts it"
    if isinstance(error, exceptions.DownloadFailedError | exceptions.ResponseDataLossError):
        return "the connection was dropped"
    return said if isinstance(error, exceptions.IgnoreRequest) else f"{type(error).__name__}: {said}"


def _is_robots(request: Request) -> bool:
    return bool(request.meta.get("dont_obey_robotstxt"))


def _no_robots(cause: str) -> str:
    """A robots.txt that can't be reached forbids everything (RFC 9309, 2.3.1.4)."""
    return f"{cause}, when asked for robots.txt"


def _seconds(retry_after: str) -> float:
    if retry_after.isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return mktime_tz(date) - time() if date else 0.0


def _cookies(line: str) -> dict[str, str]:
    pairs = (pair.strip().partition("=") for pair in line.split(";"))
    return {name: value for name, _, value in pairs if name}
