"""Where a request may go."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

import ada_url


@lru_cache(256)
def host_of(url: str) -> str | None:
    """The host, less "www.", with its port unless that is the usual one. None if this is no web address."""
    try:
        address = ada_url.parse_url(url, attributes=("protocol", "host"))
    except ValueError:
        return None
    return address["host"].removeprefix("www.") if address["protocol"] in ("http:", "https:") else None


class Hosts:
    """The hosts of the spec's own addresses, and patterns for the others that it allows."""

    def __init__(self, addresses: Iterable[str], others: Iterable[str] = ()) -> None:
        self.own: set[tuple[str | None, bool]] = {(host_of(url), url.startswith("https:")) for url in addresses}
        self.others = [host_of(name if "://" in name else f"http://{name}") or name for name in others]

    def allow(self, url: str) -> bool:
        host = host_of(url)
        if host is None:
            return False
        is_own = not self.own.isdisjoint({(host, True), (host, False)})
        return is_own or any(fnmatchcase(name, pattern) for pattern in self.others for name in (host, f"www.{host}"))

    def trust(self, url: str) -> bool:
        """Whether secrets may go there: to a host of the spec's own addresses, and never from HTTPS down to HTTP."""
        host = host_of(url)
        return host is not None and not self.own.isdisjoint({(host, False), (host, url.startswith("https:"))})
