"""The JSON that pages carry: finding it, and reading values from it. No script is ever run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from untemplate.embedded.finding import blocks, is_json, main_item
from untemplate.embedded.frameworks import containers
from untemplate.embedded.reading import records
from untemplate.model.page import Page

__all__ = ["blocks", "is_json", "main_item", "objects", "records", "values"]


def objects(page: Page) -> Iterator[dict[str, Any]]:
    """Each object in all of the page's JSON, once."""
    return (each for each in containers(blocks(page)) if isinstance(each, dict))


def values(page: Page) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each text in all of the page's JSON, as written, with its key and the object that has that key."""
    for owner in objects(page):
        for key, value in owner.items():
            for text in value if isinstance(value, list) else (value,):
                if isinstance(text, str):
                    yield key, text, owner
