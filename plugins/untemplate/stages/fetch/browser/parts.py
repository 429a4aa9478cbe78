"""Fetches what a rendered page asks for, under the same guards as any page."""

from __future__ import annotations

import asyncio
from collections import Counter

from playwright.async_api import Request as BrowserRequest

from untemplate.crawling.downloader import Downloader
from untemplate.crawling.guards import Hosts, host_of
from untemplate.crawling.messages import Request, Response

DATA = ("xhr", "fetch")
MAX_CACHED_BYTES = 50_000_000  # of scripts and styles, which a site's pages share

_SET_BY_THE_DOWNLOADER = frozenset({"host", "content-length", "accept-encoding", "connection"})


class Parts:
    def __init__(self, downloader: Downloader, hosts: Hosts, load_images: bool) -> None:
        self.failures: Counter[str] = Counter()
        self._downloader, self._hosts = downloader, hosts
        self._kinds = {"document", "script", "stylesheet", *DATA, *(["image"] if load_images else [])}
        self._cached: dict[str, Response] = {}

    def wants(self, asked: BrowserRequest) -> bool:
        """False for fonts, video and beacons, which add no data."""
        return asked.resource_type in self._kinds

    def allows(self, asked: BrowserRequest) -> bool:
        return self._hosts.allow(asked.url)

    async def fetch(self, asked: BrowserRequest, paced: bool) -> Response:
        shared = asked.resource_type in ("script", "stylesheet")
        if shared and asked.url in self._cached:
            return self._cached[asked.url]
        headers = {
            name: value for name, value in (await asked.all_headers()).items() if name not in _SET_BY_THE_DOWNLOADER
        }
        request = Request(asked.url, asked.method, headers, asked.post_data_buffer or b"", paced=paced)
        response = await asyncio.wrap_future(self._downloader.submit(request))
        if response.error or response.status >= 400:
            self.failures[response.error or f"HTTP status {response.status} from {host_of(asked.url)}"] += 1
        elif shared and sum(len(kept.body) for kept in self._cached.values()) < MAX_CACHED_BYTES:
            self._cached[asked.url] = response
        return response
