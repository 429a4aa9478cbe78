"""Undoes a response's `Content-Encoding`. Scrapy and warcio give what they can of a cut stream, and say nothing."""

from __future__ import annotations

import re
import sys
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

from w3lib.encoding import resolve_encoding

from untemplate.model.errors import PageError

ACCEPTED = "gzip, deflate, br, zstd"
GZIP_START = b"\x1f\x8b"
ZSTD_START = b"\x28\xb5\x2f\xfd"

_NO_CODING = frozenset({"", "identity", "none", "binary", "8bit", "7bit", "text"})
_BINARY_BYTE = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")  # as the MIME Sniffing standard lists them


class CutShort(PageError):
    """Asking again may bring the whole of it."""


class TooLarge(PageError):
    pass


def decoded(body: bytes, header: str, limit: int) -> bytes:
    """The codings were applied in the header's order. A word that names none, such as "UTF-8", is ignored."""
    for name in reversed([name.strip().lower() for name in header.split(",")] if body else []):
        if name in _DECODERS:
            body = _undone(body, name, limit)
        elif not (name in _NO_CODING or resolve_encoding(name) or is_text(body)):
            raise PageError(f"the response is compressed in an unknown way ({name[:40]})")
    return body


def is_text(body: bytes) -> bool:
    """Whether these are a page's bytes in any encoding, rather than compressed ones."""
    if body.startswith((b"\xff\xfe", b"\xfe\xff")) or re.match(
        rb"(?:\xef\xbb\xbf)?\s*<\0?[!?a-zA-Z]\0?[-a-zA-Z]", body
    ):
        return True
    return len(_BINARY_BYTE.findall(body[:512])) <= len(body[:512]) // 50


def _undone(body: bytes, name: str, limit: int) -> bytes:
    import brotli

    try:
        plain, ended = _DECODERS[name](body, limit + 1)
    except (zlib.error, brotli.error, _zstd().ZstdError) as error:
        if is_text(body) and not body.startswith((GZIP_START, ZSTD_START)):
            return body  # a proxy or an archiver decoded it, and left the header
        raise CutShort(f"the response's {name} stream is damaged") from error
    if len(plain) > limit:
        raise TooLarge(f"it is over the limit of {limit:,} bytes once decompressed")
    if not ended:
        if not plain and name in ("br", "deflate") and is_text(body):  # these two have no mark to fail on
            return body
        raise CutShort(f"the response's {name} stream is cut short")
    return plain


def _members(decompressor: Callable[[], Any], start: bytes, body: bytes, limit: int) -> tuple[bytes, bool]:
    """One stream may follow another. Anything else after the end is ignored, as in a browser."""
    plain = b""
    while True:
        stream = decompressor()
        plain += stream.decompress(body, limit - len(plain))
        body = stream.unused_data
        if not (stream.eof and start and body.startswith(start)) or len(plain) >= limit:
            return plain, stream.eof


def _deflate(body: bytes, limit: int) -> tuple[bytes, bool]:
    """Some servers leave out zlib's header."""
    has_header = body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
    return _members(partial(zlib.decompressobj, 15 if has_header else -15), b"", body, limit)


def _brotli(body: bytes, limit: int) -> tuple[bytes, bool]:
    import brotli

    stream = brotli.Decompressor()
    plain = stream.process(body, output_buffer_limit=limit)
    while len(plain) < limit and not stream.is_finished() and (more := stream.process(b"", output_buffer_limit=limit)):
        plain += more
    return plain, stream.is_finished()


def _zstd() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


_gzip = partial(_members, partial(zlib.decompressobj, 31), GZIP_START)
_DECODERS: dict[str, Callable[[bytes, int], tuple[bytes, bool]]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": partial(_members, lambda: _zstd().ZstdDecompressor(), ZSTD_START),
}
