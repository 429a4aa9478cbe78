"""Tells when a site answers a page number past its list's end with a page that it has given before.

Such a page need not be the same bytes: it may echo the number, the time or another advert. So pages are compared
as lines of text, each with its path, and only on the records' paths: those where several lines change from one page
of the list to another. A page with even one new line there is kept.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, TypeAlias

from untemplate.model.errors import PageError
from untemplate.model.memo import per_page
from untemplate.model.page import Page
from untemplate.model.tree import LINE, Node
from untemplate.page.json.blocks import blocks, is_json

Line: TypeAlias = tuple[str, str]  # a path and a text

PLAINLY_NEW = 12  # with more new texts than this a page is no repeat, and its tree needn't be walked
FEW_LINES = 50  # a site's menus and footer alone come to about so many
MAX_CHANGED = 0.3  # the text that may change elsewhere, against the records' own: an advert, but no other record

# What changes between two requests for one list page: a page number, the clock, a duration, a token.
_PASSING = re.compile(r"(?i)page|offset|seite|\d:\d\d:\d\d|\d ?(?:ms|s|sec|seconds)\b|token|nonce|\d ?[-–] ?\d+ of \d")
_PAGER_TEXT = re.compile(r"(?i)(?:[\W\d]|page|of|next|previous|prev|first|last)*")


def repeats(page: Page, previous: Page, first: Page) -> bool:
    """Whether `page` shows the same records as the `previous` page of its chain, or as the `first`."""
    try:
        for other in (previous, first):
            if page.body == other.body:
                return True
            if len(new_texts(page, other)) <= PLAINLY_NEW:
                paths = _record_paths(first, previous) | _record_paths(other, page)
                records = _on(paths, page)
                changed = _differences(page, other)
                allowed = MAX_CHANGED * sum(len(text) for _, text in records)
                if records == _on(paths, other) and sum(map(len, changed)) <= allowed:
                    return True
    except (PageError, RecursionError):
        pass  # the page is kept, and reading it reports the cause
    return False


def continues(page: Page, first: Page) -> bool:
    """Whether it has something new where the first page had its records."""
    try:
        ones, others = set(_lines(first)), set(_lines(page))
    except (PageError, RecursionError):
        return False
    if "html" not in (first.content_type or "html"):
        return page.content_type == first.content_type
    gone = Counter(path for path, _ in ones - others)
    return any(gone[path] > 1 for path, _ in others - ones)


def new_texts(page: Page, other: Page) -> set[str]:
    return _texts(page) - _texts(other)


def has_same_records(old: Page, new: Page) -> bool:
    """Of two copies of one page. Its clock, a token or an advert may have changed."""
    return repeats(new, old, old) or not _differences(old, new)


def _differences(one: Page, other: Page) -> list[str]:
    return [text for _, text in set(_lines(one)) ^ set(_lines(other)) if not _PASSING.search(text)]


@per_page
def _texts(page: Page) -> set[str]:
    return set(page.document.select("html")[0].stripped_strings)


def _record_paths(one: Page, other: Page) -> set[str]:
    ones, others = set(_lines(one)), set(_lines(other))
    counts = Counter(path for path, _ in ones - others) | Counter(path for path, _ in others - ones)
    return {path for path, count in counts.items() if count > 1}


def _on(paths: set[str], page: Page) -> list[Line]:
    return [line for line in _lines(page) if line[0] in paths]


@per_page
def _lines(page: Page) -> list[Line]:
    shown = [] if is_json(page) else list(_shown(page, page.root, ""))
    # A page that shows next to nothing keeps its records in its JSON.
    return shown + (list(_leaves(blocks(page), "", set())) if len(shown) < FEW_LINES else [])


def _shown(page: Page, node: Node, path: str) -> Iterator[Line]:
    """Each line with the addresses in it, less the pager's lines."""
    for child in node.children:
        if child.tag != LINE:
            name = re.sub(r"\d", "", (child.attr("class") or "").partition(" ")[0])
            yield from _shown(page, child, f"{path}/{child.tag}.{name}")
            continue
        inner = [node, *child.walk()]
        links = [found for found in inner if found.tag == "a"]
        others = [link.attr("href") or "" for link in links if not _turns_pages(page, link)]
        if others or not _PAGER_TEXT.fullmatch(child.text) or not (links or "age" in child.text):
            images = [found.attr("src") or "" for found in inner if found.tag == "img"]
            yield path, " ".join([child.text, *images, *(re.sub(r"(?i)page(=|%3D)\d+", "", href) for href in others)])


def _turns_pages(page: Page, link: Node) -> bool:
    """Whether a link names a page number, or differs from the page's own address only in numbers."""
    target = page.absolute(link.attr("href") or "") or ""
    return bool(re.search(r"(?i)page\W?\d", target)) or re.sub(r"\d+", "#", target) == re.sub(r"\d+", "#", page.url)


def _leaves(value: Any, path: str, seen: set[int]) -> Iterator[Line]:
    if not isinstance(value, dict | list):
        yield path, f"{path}={value}"
    elif id(value) not in seen:  # a framework's data may refer to itself
        seen.add(id(value))
        for key, inner in value.items() if isinstance(value, dict) else (("", item) for item in value):
            yield from _leaves(inner, f"{path}/{key}", seen)
