"""Web addresses as values."""

from __future__ import annotations

import re

MAX_TEXT = 2000  # about the longest address that browsers and servers all take

IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|bmp)(?:$|[?#])", re.IGNORECASE)
_ADDRESS = re.compile(r"(?:https?|ftp|file)://.+|[a-z][a-z0-9+.-]+:\S.*|/\S.*|/|\S*(?:\w\.\w\w|/\w\w)\S*", re.I | re.S)


def is_address(text: str) -> bool:
    """Whether it is absolute, or may be relative."""
    is_absolute = text.startswith(("http://", "https://", "data:"))
    return is_absolute or (len(text) < MAX_TEXT and bool(_ADDRESS.fullmatch(text)))


def is_image(address: str) -> bool:
    return address.startswith("data:image/") or bool(IMAGE_FILE.search(address))
