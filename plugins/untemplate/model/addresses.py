"""Web addresses as a browser resolves them, by the WHATWG URL standard."""

from __future__ import annotations

import codecs
import re
from urllib.parse import quote_from_bytes

import ada_url

# Absolute, and with nothing in it that a browser would write differently, but for the slash after a bare host.
_SETTLED = re.compile(r"https?://[a-z0-9.-]+(?:/(?!\.)[\w%~!$&()*+,;=:@.-]*)*(?:\?[\w%~!$&()*+,;=:@./?-]*)?", re.ASCII)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_PARTS = re.compile(r"([^?#]*)([^#]*)(.*)", re.DOTALL)
_CHARACTER_REFERENCE = re.compile(rb"&#(\d+);")


def resolve(address: str, base: str | None = None, encoding: str = "utf-8") -> str | None:
    """The address that a link leads to from a page at `base` in this encoding, or None if it leads nowhere."""
    if _SETTLED.fullmatch(address):
        return address
    if not address.isascii() and not codecs.lookup(encoding).name.startswith("utf"):
        address = _with_query_in(encoding, address)
    try:
        return ada_url.join_url(base, address) if base and ada_url.check_url(base) else ada_url.normalize_url(address)
    except ValueError:
        return None


def normalised(address: str) -> str | None:
    """One spelling for all the ways to write an absolute address, or None if it is none."""
    try:
        return ada_url.normalize_url(address)
    except ValueError:
        return None


def _with_query_in(encoding: str, address: str) -> str:
    """A query is in the page's encoding, and the rest in UTF-8, which is all that the library writes."""

    def escaped(run: re.Match[str]) -> str:
        pieces = _CHARACTER_REFERENCE.split(run[0].encode(encoding, "xmlcharrefreplace"))
        return "".join(
            f"%26%23{piece.decode()}%3B" if number % 2 else quote_from_bytes(piece, safe="@[\\]^`{|}")
            for number, piece in enumerate(pieces)
        )

    parts = _PARTS.fullmatch(address)
    assert parts is not None
    return parts[1] + _NOT_ASCII.sub(escaped, parts[2]) + parts[3]
