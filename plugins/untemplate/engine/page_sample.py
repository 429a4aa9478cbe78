"""Chooses the pages to learn from: the first few, any that show the user's examples, and the rest spread evenly."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable, Iterator

from untemplate.engine.reader import unfit
from untemplate.model.page import Page

FIRST_PAGES = 3  # where a user is most likely to have copied examples from
SEARCHED_PAGES = 2000  # a mistyped example must not cost a pass over a huge crawl


def choose(count: int, load: Callable[[int], Page], size: int, examples: Iterable[str] = ()) -> dict[int, Page]:
    """At most `size` pages that are fit to learn from, by number, in order."""
    sample: dict[int, Page] = {}
    for number in _spread(count):
        if len(sample) == size:
            break
        if unfit(page := load(number)) is None:
            sample[number] = page
    if len(sample) == size < count:
        sample = dict(list((_showing(examples, sample, count, load, size // 2) | sample).items())[:size])
    return dict(sorted(sample.items()))


def _spread(count: int) -> Iterator[int]:
    """Every page once, in an order of which any beginning covers the whole evenly."""
    first = range(min(FIRST_PAGES, count))
    yield from first
    seen, parts = set(first), 1
    while len(seen) < count:
        for part in range(1, parts + 1):
            if (number := part * (count - 1) // parts) not in seen:
                seen.add(number)
                yield number
        parts *= 2


def _showing(
    examples: Iterable[str], sample: dict[int, Page], count: int, load: Callable[[int], Page], most: int
) -> dict[int, Page]:
    missing = set(map(_plain, examples))
    found: dict[int, Page] = {}
    for number in dict.fromkeys([*sample, *range(min(count, SEARCHED_PAGES))]):
        if not missing or len(found) == most:
            break
        page = sample.get(number) or load(number)
        text = _plain(html.unescape(page.text))
        if (shown := {example for example in missing if example in text}) and unfit(page) is None:
            found[number] = page
            missing -= shown
    return found


def _plain(text: str) -> str:
    return "".join(text.casefold().split())
