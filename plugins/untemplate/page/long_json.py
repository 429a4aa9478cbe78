"""Thins a JSON response that is little but one long list, as `long_lists` does a page. Values stay as written."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from msgspec import DecodeError, Raw, json

from untemplate.model.page import Page

LONG_LIST = 1000  # items; no page of an API has more
KEPT = 300
NEARLY_ALL = 0.9  # of the response's bytes
LEAD = 9  # the thinned list stays so many times as large as the rest, so that no other list is taken for the records
MAX_LEVELS = 8
_MEMBER = re.compile(r'("[^"\\]*")\s*:\s*("[^"\\]{0,20}"|"|[^"\s,}\]]*)')
_WORDS = re.compile(r"[^\W\d]+(?:[ ,'’-]+[^\W\d]+)*")
_DIGITS = re.compile(r"\d+")


def thinned_json(page: Page, examples: Collection[str] = ()) -> Page:
    """The page itself unless it is such a response. Items that show one of the `examples` stay."""
    if page.text.count("{") <= LONG_LIST or not page.text[:100].lstrip().startswith(("{", "[")):
        return page
    body = page.text.encode(errors="replace")
    try:
        whole, items = _main_list(body)
    except (DecodeError, RecursionError):
        return page
    if len(items) <= LONG_LIST or not items[0].startswith("{"):
        return page
    most = max(KEPT, LEAD * (len(body) - len(whole)) * len(items) // len(whole))
    kept = {*range(KEPT // 4), *range(0, len(items), max(1, len(items) // most)), len(items) - 1, *_novel(items)[:KEPT]}
    for example in examples:
        at = _showing(items, example)
        if at is None:
            return page  # it is written in another way than it is shown, so any item may have it
        kept.add(at)
    body = body.replace(whole, f"[{','.join(items[at] for at in sorted(kept))}]".encode(), 1)
    return replace(page, body=body, content_type="application/json; charset=utf-8", memo={})


def _main_list(body: bytes) -> tuple[bytes, list[str]]:
    """As it is written, and its items. There are none if no list is nearly all of the body."""
    value = body.strip()
    for _ in range(MAX_LEVELS):
        members = json.decode(value, type=list[Raw] | dict[str, Raw])
        if isinstance(members, list) and len(members) > LONG_LIST:
            return value, [bytes(each).decode() for each in members]
        value = bytes(max(members.values() if isinstance(members, dict) else members, key=len, default=Raw()))
        if len(value) < NEARLY_ALL * len(body):
            break
    return b"", []


def _novel(items: Sequence[str]) -> list[int]:
    """The items that first show a key, and then those that first show a form of value under one."""
    members = {member: at for at in reversed(range(len(items))) for member in _MEMBER.findall(items[at])}
    keys: dict[str, int] = {}
    forms: dict[tuple[str, str], int] = {}
    for (key, value), at in sorted(members.items(), key=lambda entry: entry[1]):
        keys.setdefault(key, at)
        forms.setdefault((key, _DIGITS.sub("9", _WORDS.sub("a", value))), at)
    return list(dict.fromkeys([*keys.values(), *forms.values()]))


def _showing(items: Sequence[str], example: str) -> int | None:
    value = re.compile(rf'[":\[,]\s*{re.escape(example)}\s*[",\]}}]')
    return next((at for at, item in enumerate(items) if example in item and value.search(item)), None)
