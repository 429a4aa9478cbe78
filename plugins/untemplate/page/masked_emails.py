"""E-mail addresses that a CDN masks against harvesters. We keep neither the placeholder nor what it hides."""

from __future__ import annotations

import re

MAX_OTHER_TEXT = 40  # a longer text is worth having with the placeholder in it

_PLACEHOLDER = re.compile(r"\[email\sprotected\]")
_LINK = "/cdn-cgi/l/email-protection"


def may_be_masked(text: str) -> bool:
    return "protected]" in text or _LINK in text


def is_masked(text: str) -> bool:
    if not may_be_masked(text):
        return False
    rest, count = _PLACEHOLDER.subn("", text)
    return _LINK in text or (count > 0 and len(rest) <= MAX_OTHER_TEXT)
