"""Tells a page that was cut off, as by a lost connection or a half-written file, from one that ends in a new way."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from untemplate.model.baseline import Baseline
from untemplate.model.page import Page

TAIL = 2000  # characters; servers append comments and scripts to a whole page
PAGES_COUNTED = 3
_END_TAG = re.compile(r"</([a-zA-Z][\w:-]*)\s*>")
_CLOSED = re.compile(r"</(?:html|body)\s*>", re.I)
_OPEN_TAG = re.compile(r"</?[a-zA-Z][\w:-]*(?:\s[^<>]*)?$|<$")
# Minifiers leave out the end tags that HTML makes optional. These have none that is.
_BLOCK = re.compile(r"<(/?)(?:div|table|ul|ol|dl|section|main|article|form|span|a|h[1-6]|item|entry)[\s>]", re.I)
_NO_MARKUP = re.compile(r"<(script|style)\b.*?</\1\s*>|<!--.*?-->", re.I | re.S)


def ending_of(pages: Sequence[Page]) -> tuple[str, int]:
    """The end tag with which most of the pages close, and the most blocks that one of those leaves open."""
    endings = [_ending(page) for page in pages]
    ending, count = Counter(endings).most_common(1)[0]
    if not ending or 2 * count <= len(pages):
        return "", 0
    whole = [page for page, own in zip(pages, endings, strict=True) if own == ending]
    return ending, max(_unclosed(page) for page in whole[:PAGES_COUNTED])


def _ending(page: Page) -> str:
    found = [name.lower() for name in _END_TAG.findall(page.text[-TAIL:])]
    return "html" if "html" in found or "body" in found else found[-1] if found else ""


def _unclosed(page: Page) -> int:
    slashes = _BLOCK.findall(_NO_MARKUP.sub("", page.text))
    return len(slashes) - 2 * slashes.count("/")


def why_cut(page: Page, baselines: Iterable[Baseline | None]) -> str | None:
    """With no baseline, only a page that stops inside a tag is known to be cut."""
    if page.body[-40:].rstrip().lower().endswith(b"</html>") or not page.text[:TAIL].lstrip().startswith("<"):
        return None
    tail = page.text[-TAIL:].rstrip()
    is_closed = _CLOSED.search(tail) or _CLOSED.search(page.text, len(page.text) // 2)
    if _OPEN_TAG.search(tail[tail.rfind("<") :]) and not is_closed:
        return "the page is cut off: it stops inside a tag"
    known = [each for each in baselines if each]
    if is_closed or not known or not all(each.ending for each in known):
        return None
    is_open = _unclosed(page) > max(0, *(each.unclosed for each in known))
    if is_open or (all(each.ending == "html" for each in known) and _stops_in_text(tail)):
        return f"the page is cut off: it stops at {tail[-30:]!r}, with elements left open"
    return None


def _stops_in_text(tail: str) -> bool:
    """Inside a script, or in the text of an element that needs its end tag."""
    last = tail[tail.rfind("<") :].lower()
    return not tail.endswith(">") and ("<" not in last or last.startswith("<script"))
