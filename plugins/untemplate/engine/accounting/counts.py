"""What a page itself says of how many records it has: in words such as "1–40 of 312", and in its JSON."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from untemplate.model.baseline import ListBaseline
from untemplate.model.doubt import Doubt
from untemplate.model.flat_tree import text_less_code
from untemplate.model.page import Page
from untemplate.model.records import Row
from untemplate.page.json.blocks import block, blocks

MIN_RECORDS = 3  # a shorter list has the right length by chance
MAX_VISITED = 3000
MAX_DEPTH = 8
# It opens with a digit and then looks back, so that a search skips all other characters at once.
_RANGE = re.compile(
    r"(\d(?<![\d.,]\d)\d{0,5})\s*([-–—~]|[^\W\d]{1,7})\s*(\d{1,6})\s*(/|[^\W\d]{1,8}(?:\s+[^\W\d]{1,9}){0,2})"
    r"\s*(\d(?:[,.]?\d)*)"
)


def statements(page: Page) -> Iterator[tuple[str, int, str]]:
    """Each range on the page: its words, the number of records in it, and its text."""
    for found in _RANGE.finditer(text_less_code(page.root.element) if page.root.element else ""):
        first, last, total = int(found[1]), int(found[3]), int(re.sub(r"\D", "", found[5])[:12])
        if 0 < first <= min(last, total):
            words = f"9 {found[2]} 9 {found[4].split()[0]} 9".casefold()
            yield words, min(last, total) - first + 1, " ".join(found[0].split())


def true_statement(pages: Sequence[tuple[Page, Sequence[Row]]]) -> str:
    """The words of a range that was right on each page that had one."""
    said = [{(words, count == len(rows)) for words, count, _ in statements(page)} for page, rows in pages]
    right = sorted(
        {
            words
            for found, (_, rows) in zip(said, pages, strict=True)
            for words, ok in found
            if ok and len(rows) >= MIN_RECORDS
        }
    )
    return next((each for each in right if all((each, True) in it or (each, False) not in it for it in said)), "")


def true_list(pages: Sequence[tuple[Page, Sequence[Row]]]) -> tuple[str, ...]:
    """The path of a list in the JSON that has an item for each record, on each page."""
    page, rows = pages[0]
    values = [value for value in rows[0].values() if isinstance(value, str) and len(value) > 5] if rows else []
    pending: list[tuple[tuple[str, ...], Any]] = [((name,), value) for name, value in blocks(page).items()]
    for path, value in islice(pending, MAX_VISITED if len(rows) >= MIN_RECORDS else 0):
        if isinstance(value, dict) and len(path) < MAX_DEPTH:
            pending += [((*path, key), inner) for key, inner in value.items() if isinstance(inner, dict | list)]
        elif isinstance(value, list) and len(value) == len(rows):
            is_theirs = any(each in str(value[0]) for each in values)
            if is_theirs and all(_length(each, path) == len(found) for each, found in pages):
                return path
    return ()


def _length(page: Page, path: tuple[str, ...]) -> int:
    value = block(page, path[0])
    for key in path[1:]:
        value = value.get(key) if isinstance(value, dict) else None
    return len(value) if isinstance(value, list) else 0


def shortfall(page: Page, found: int, baseline: ListBaseline) -> Doubt | None:
    if baseline.statement:
        said = [(count, text) for words, count, text in statements(page) if words == baseline.statement]
        if said and min(said)[0] > found:
            return Doubt("count", f"the page says that it shows {min(said)[0]}, and {found} were found", min(said)[1])
    if baseline.listed and (count := _length(page, baseline.listed)) > found:
        return Doubt("count", f"the page's JSON lists {count}, and {found} were found", ".".join(baseline.listed))
    return None
