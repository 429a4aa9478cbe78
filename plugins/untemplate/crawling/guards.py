"""Where a request may go, and what keeps secrets out of all that comes back."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from urllib.parse import quote, quote_plus, urlsplit

VARIABLE = re.compile(r"\$\{(\w+)\}")
MIN_MASKED = 8  # a shorter value occurs in pages by chance, and masking it would change their data

_PORTS = {"http": 80, "https": 443}
_ENCODED_VARIABLE = re.compile(rb"(?:\$|%24)(?:\{|%7B)(\w+)(?:\}|%7D)", re.IGNORECASE)


def host_of(url: str) -> str | None:
    """The host, less "www.", with its port unless that is the usual one. None if this is no web address."""
    try:
        address = urlsplit(url)
        name = (address.hostname or "").encode("idna").decode().removeprefix("www.")
        port = address.port
    except ValueError:
        return None
    if address.scheme not in _PORTS or not name:
        return None
    return name if port in (None, _PORTS[address.scheme]) else f"{name}:{port}"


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


class Secrets:
    """Outside the downloader a secret is only ever `${NAME}`: it is put in on the way out and masked on the way in."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values
        self._masks = {
            form.encode(): f"${{{name}}}".encode()
            for name, value in values.items()
            if len(value) >= MIN_MASKED
            for form in (value, quote(value), quote(value, safe=""), quote_plus(value), html.escape(value), *_js(value))
        }

    def expand(self, text: str) -> str:
        return VARIABLE.sub(lambda found: self._values.get(found[1], found[0]), text)

    def expand_encoded(self, data: bytes, quoted: bool = True) -> bytes:
        """For an address or a body, where the name may be percent-encoded and, if `quoted`, the value must be."""

        def value(found: re.Match[bytes]) -> bytes:
            secret = self._values.get(found[1].decode())
            return found[0] if secret is None else (quote(secret, safe="") if quoted else secret).encode()

        return _ENCODED_VARIABLE.sub(value, data)

    def mask(self, data: bytes) -> bytes:
        for form in sorted(self._masks, key=len, reverse=True):
            data = data.replace(form, self._masks[form])
        return data

    def mask_text(self, text: str) -> str:
        return self.mask(text.encode(errors="replace")).decode()


def _js(value: str) -> tuple[str, str]:
    escaped = json.dumps(value)[1:-1]
    return escaped, escaped.replace("/", "\\/")
