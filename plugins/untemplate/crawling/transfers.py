"""What a response's bytes mean, where Scrapy and a browser differ: whether they all came, and where they lead."""

from __future__ import annotations

import json
import re
from typing import Any, Self

from scrapy import Request, exceptions
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.redirect import BaseRedirectMiddleware
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.http import Response

from untemplate.crawling.guards import host_of
from untemplate.model.errors import PageError
from untemplate.model.page import Page
from untemplate.page import codings

UNENDED = "unended"  # among a response's flags: it may be cut, and nothing settles that
MAX_REFRESH_DELAY = 5  # seconds; a later refresh keeps a page up to date, or logs its reader out
HEAD_BYTES = 64_000  # where a refresh is looked for

_NO_LENGTH = "partial"  # Scrapy's flag for a body that ended with its connection
_CONTAINER = re.compile(rb"<(/?)(?:div|table|ul|ol|main|section|article|script)[\s>]", re.IGNORECASE)


class Transfer:
    """Decompresses a response, and asks again for one that was cut short."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.ends_its_pages: set[str | None] = set()  # the hosts that have been seen to write "</html>"

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        request.headers.setdefault("Accept-Encoding", codings.ACCEPTED)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        header = b",".join(response.headers.getlist("Content-Encoding")).decode("latin-1")
        try:
            body = codings.decoded(response.body, header, self.crawler.settings.getint("DOWNLOAD_MAXSIZE"))
            # A compressed stream has an end of its own.
            if _NO_LENGTH in response.flags and response.status == 200 and body is response.body:
                self._check_end(response)
        except codings.TooLarge as error:
            raise exceptions.DownloadCancelledError from error
        except PageError as error:
            if response.status >= 400:
                return response.replace(body=b"")  # its status says more
            spider: Any = self.crawler.spider
            if isinstance(error, codings.CutShort) and (again := get_retry_request(request, spider=spider)):
                return again
            raise exceptions.IgnoreRequest(str(error)) from error
        if _has_end_tag(body):
            self.ends_its_pages.add(host_of(response.url))
        response.headers.pop("Content-Encoding", None)
        return response.replace(body=body)

    def _check_end(self, response: Response) -> None:
        """With no length given, a dropped connection looks like the end, and only the content can tell."""
        body, kind = response.body.strip(), (response.headers.get("Content-Type") or b"html").lower()
        cut = not body
        if b"json" in kind and body.startswith((b"{", b"[")):
            cut = not _is_json(body) and not _is_json(body.rpartition(b"\n")[2])  # the last is for JSON Lines
        elif b"html" in kind and re.search(rb"(?i)<(?:html|body|!doctype)", body) and not _has_end_tag(body):
            is_open = sum(-1 if closing else 1 for closing in _CONTAINER.findall(body)) > 0
            in_tag = re.search(rb"</?[a-zA-Z][^<>]*$|</?$", body[-4000:]) is not None
            cut = in_tag or (is_open and host_of(response.url) in self.ends_its_pages)
            response.flags += [UNENDED] * is_open
        if cut:
            raise codings.CutShort("the connection closed in mid-page")


class Refresh(BaseRedirectMiddleware):
    """Follows a prompt refresh, by header or `<meta>`. One to the page itself is followed only for a new cookie."""

    enabled_setting = "METAREFRESH_ENABLED"

    def process_response(self, request: Request, response: Response) -> Request | Response:
        target = None if is_robots(request) else _refresh_target(response)
        if target is None or host_of(target) is None:
            return response
        visits = [url.partition("#")[0] for url in (*request.meta.get("redirect_urls", ()), request.url)]
        if visits.count(target.partition("#")[0]) > ("Set-Cookie" in response.headers):
            return response
        return self._redirect(self._redirect_request_using_get(request, response, target), request, "refresh")


def is_robots(request: Request) -> bool:
    first: str = request.meta.get("redirect_urls", [request.url])[0]
    return bool(request.meta.get("dont_obey_robotstxt")) and first.endswith("/robots.txt")


def _refresh_target(response: Response) -> str | None:
    content_type = (response.headers.get("Content-Type") or b"text/html").decode("latin-1")
    header, head = response.headers.get("Refresh"), response.body[:HEAD_BYTES]
    if "html" not in content_type.lower() or not (header or re.search(rb"(?i)http-equiv\s*=\W*refresh", head)):
        return None
    page = Page(response.url, head, content_type)
    contents = [header.decode("latin-1")] if header else []
    contents += [
        meta.attr("content") or ""
        for meta in page.document.select("meta[http-equiv=refresh i]")
        if meta.closest("noscript, template") is None
    ]
    for content in contents:
        if found := re.fullmatch(r"(?is)\s*(\d+)[\d.]*(?:\s*[;,\s]\s*(?:url\s*=\s*)?(['\"]?)(.*))?", content):
            address = (found[3].partition(found[2])[0] if found[2] else found[3] or "").strip()
            if int(found[1][:9]) > MAX_REFRESH_DELAY:
                return None
            return page.absolute(address) if address else response.url
    return None


def _has_end_tag(body: bytes) -> bool:
    return re.search(rb"(?i)</(?:html|body)\s*>", body[-20_000:]) is not None


def _is_json(body: bytes) -> bool:
    try:
        return isinstance(json.loads(body.decode(errors="replace"), strict=False), dict | list)
    except (ValueError, RecursionError):
        return False
