"""The guards and waits of Scrapy's downloader. Each sees every hop of a redirect, every retry, and robots.txt."""

from __future__ import annotations

import asyncio
import base64
import re
import string
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from time import monotonic, time
from typing import Any
from urllib.parse import quote_from_bytes, unquote

from scrapy import Request, exceptions, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.robotstxt import RobotParser

from untemplate.crawling.guards import Hosts, host_of
from untemplate.crawling.messages import Grant, Setup
from untemplate.crawling.secrets import LOGIN_TOKEN, VARIABLE, Secrets
from untemplate.crawling.transfers import is_robots
from untemplate.model.addresses import resolve

PACED = "paced"
LOGIN = "login"
HAS_SESSION = "has_session"
FIRST_HEADERS = "first_headers"  # the caller's, such as a validator or a cookie, which are not for another address
KEPT_ON_REDIRECT = frozenset({"content-type", "accept"})
MAX_WAIT = 300  # seconds; a site that asks for a longer pause is not asked again in this run
MIN_BACKOFF = 0.1  # seconds, doubled for each retry

# A site's scripts copy these cookies into headers, by the conventions of Angular, axios and Django.
_AGAINST_FORGERY = {"XSRF-TOKEN": "X-XSRF-TOKEN", "csrftoken": "X-CSRFToken"}
_ADDED = "added_headers"
_SESSION_KEY = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w.%+/=:|~-]{16,}", re.ASCII)


class Access:
    """Where requests may go, and which secrets go where. The login's go to its origin, the others to the spec's."""

    def __init__(self, setup: Setup) -> None:
        self.hosts, self.secrets = Hosts(setup.addresses, setup.hosts), Secrets(setup.secrets)
        self.login_hosts, self.credentials = Hosts(setup.login_addresses), Secrets(setup.credentials)
        self.headers = {name.lower(): value for name, value in setup.headers.items()}
        self.cookies = [*_cookies(self.headers.pop("cookie", "")), *setup.cookies.items()]
        self._everything = Secrets(setup.secrets | setup.credentials)
        self.mask, self.mask_text = self._everything.mask, self._everything.mask_text

    def check(self, url: str, login: bool) -> None:
        if not (self.hosts.allow(url) or (login and self.login_hosts.allow(url))):
            if host := host_of(url):
                raise exceptions.IgnoreRequest(f"{host} is not one of the spec's hosts; add it to `hosts` to go there")
            raise exceptions.IgnoreRequest("only http and https addresses are fetched")

    def secrets_for(self, url: str) -> Secrets:
        pairs = ((self.hosts, self.secrets), (self.login_hosts, self.credentials))
        return Secrets({name: value for hosts, own in pairs if hosts.trust(url) for name, value in own.values.items()})

    def would_leak(self, url: str, body: bytes) -> bool:
        if self.hosts.trust(url) and (self.login_hosts.trust(url) or not self.credentials.values):
            return False
        quoted: set[str] = set()
        self.mask(url.encode() + b" " + body, quoted)
        return bool(quoted - self.secrets_for(url).values.keys())

    def header(self, written: str, secrets: Secrets) -> str:
        """Base64 has no colon, so "Basic NAME:PASSWORD" is still to be encoded."""
        value = secrets.expand(written)
        if not (value.startswith("Basic ") and ":" in value):
            return value
        encoded = base64.b64encode(value.removeprefix("Basic ").encode()).decode()
        self._everything.add("BASIC_AUTH", encoded)
        return f"Basic {encoded}"

    def grant(self, grant: Grant) -> None:
        self._learn(grant.name, grant.token)
        self.headers = {name.lower(): value for name, value in grant.headers.items()} | self.headers

    def note_cookies(self, lines: list[bytes]) -> None:
        """A page may quote its session's key, in links or in a script. A cookie that holds a setting is left alone."""
        for line in lines:
            for name, value in _cookies(line.decode("latin-1").partition(";")[0]):
                if _SESSION_KEY.fullmatch(value):
                    self._learn("COOKIE_" + re.sub(r"\W", "_", name, flags=re.ASCII), value)

    def _learn(self, name: str, value: str) -> None:
        self.secrets.add(name, value)
        self._everything.add(name, value)


class Guard:
    """Keeps requests on the allowed hosts, and the spec's headers and cookies on its own."""

    def __init__(self, setup: Setup, access: Access) -> None:
        self.access = access
        self.proxy = setup.proxy and access.secrets.expand(setup.proxy)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Guard:
        spider: Any = crawler.spider
        return cls(spider.setup, spider.access)

    def process_request(self, request: Request) -> None:
        access, login = self.access, request.meta.get(LOGIN, False)
        access.check(request.url, login)
        redirected = "redirect_urls" in request.meta
        # A PIN is too short to be looked for, so a login's body goes nowhere else at all.
        strays = login and request.body and not access.login_hosts.trust(request.url)
        if strays or access.would_leak(request.url, request.body):
            raise exceptions.IgnoreRequest(f"a redirect would have sent a secret to {host_of(request.url)}")
        given = {name.lower(): value for name, value in request.meta.get(FIRST_HEADERS, {}).items()}
        cookies = _cookies((request.headers.get("Cookie") or b"").decode("latin-1"))
        request.meta[HAS_SESSION] = bool(cookies)
        for name, value in request.meta.pop(_ADDED, {}).items():  # for the hop before
            if request.headers.get(name) == value.encode():
                del request.headers[name]
        if redirected:
            for name in given.keys() - KEPT_ON_REDIRECT:
                request.headers.pop(name, None)
        else:
            cookies = _over(cookies, _cookies(given.pop("cookie", "")))
            request.headers.update(given)
        trusted = access.hosts.trust(request.url)
        if trusted:
            own = self._filled(access.headers.items(), login)
            request.meta[_ADDED] = {name: value for name, value in own if not (login and name in given)}
            cookies = _over(self._filled(access.cookies, login), cookies)
        if request.method != "GET" and (trusted or (login and access.login_hosts.trust(request.url))):
            copies = {_AGAINST_FORGERY[name]: unquote(value) for name, value in cookies if name in _AGAINST_FORGERY}
            copies = {name.lower(): value for name, value in copies.items() if value.isprintable()}
            request.meta[_ADDED] = {n: v for n, v in copies.items() if n not in given} | request.meta.get(_ADDED, {})
        request.headers.update(request.meta.get(_ADDED, {}))
        if cookies:
            line = "; ".join(f"{name}={value}" for name, value in cookies)
            is_own = trusted or (login and access.login_hosts.trust(request.url))
            request.headers["Cookie"] = (line if is_own else access.mask_text(line)).encode("latin-1", "replace")
        if self.proxy:
            request.meta["proxy"] = self.proxy

    def process_response(self, request: Request, response: Response) -> Response:
        if request.meta.get(LOGIN) and self.access.hosts.trust(request.url):
            self.access.note_cookies(response.headers.getlist("Set-Cookie"))
        location = response.headers.get("Location")
        if location and (target := resolve(quote_from_bytes(location, string.punctuation), request.url)):
            response.headers["Location"] = target  # as a browser reads it
        return response

    def _filled(self, pairs: Iterable[tuple[str, str]], login: bool) -> list[tuple[str, str]]:
        """The token goes out once there is one, and not with the login that replaces it."""
        secrets = self.access.secrets
        has_token = LOGIN_TOKEN in secrets.values and not login
        return [
            (name, self.access.header(value, secrets))
            for name, value in pairs
            if has_token or LOGIN_TOKEN not in VARIABLE.findall(value)
        ]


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
        host.delay = max(host.delay, robotparser.crawl_delay("") or 0)
        if host.delay > max(MAX_WAIT, self.setup.delay):
            host.closed = f"robots.txt asks for {host.delay:.0f} s between requests, and the limit is {MAX_WAIT} s"

    async def process_request(self, request: Request) -> None:
        host = self.hosts[host_of(request.url)]
        if retries := request.meta.get("retry_times"):
            await asyncio.sleep(min(MAX_WAIT, max(self.setup.delay, MIN_BACKOFF) * 2**retries))
        if host.closed and not is_robots(request):
            raise exceptions.IgnoreRequest(host.closed)
        paced = request.meta.get(PACED)
        async with host.queue:
            while (wait := max(host.paused_until, host.next_turn if paced else 0) - monotonic()) > 0:
                await asyncio.sleep(wait)
            if paced:
                host.next_turn = monotonic() + host.delay

    def process_response(self, request: Request, response: Response) -> Response:
        host = self.hosts[host_of(request.url)]
        if is_robots(request):
            failed = response.status >= 500 or response.status == 429
            self._asker(request).closed = _no_robots(f"HTTP status {response.status}") if failed else None
            if response.status >= 400:
                response = response.replace(body=b"")  # an error page holds no rules
        if response.status in (429, 503):
            wait = _seconds((response.headers.get("Retry-After") or b"").decode("latin-1").strip())
            if wait > MAX_WAIT:
                request.meta["dont_retry"] = True
                host.closed = f"the site asked for a pause of {wait:.0f} s, and the limit is {MAX_WAIT} s"
            else:
                host.paused_until = max(host.paused_until, monotonic() + wait)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if is_robots(request):
            self._asker(request).closed = _no_robots(explain(exception, self.setup))

    def _asker(self, request: Request) -> _Host:
        """A robots.txt speaks for the host that was asked for it, wherever a redirect has led."""
        return self.hosts[host_of(request.meta.get("redirect_urls", [request.url])[0])]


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


def _no_robots(cause: str) -> str:
    """A robots.txt that can't be reached forbids everything (RFC 9309, 2.3.1.4)."""
    return f"{cause}, when asked for robots.txt"


def _seconds(retry_after: str) -> float:
    if retry_after.isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return mktime_tz(date) - time() if date else 0.0


def _cookies(line: str) -> list[tuple[str, str]]:
    """A name comes twice if it was set for two paths."""
    pairs = (pair.strip().partition("=") for pair in line.split(";"))
    return [(name, value) for name, _, value in pairs if name]


def _over(defaults: list[tuple[str, str]], cookies: list[tuple[str, str]]) -> list[tuple[str, str]]:
    names = {name for name, _ in cookies}
    return [pair for pair in defaults if pair[0] not in names] + cookies
