"""The JSON that pages carry: finding it, and reading values from it. No script is ever run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from untemplate.embedded.finding import blocks, is_json, main_item
from untemplate.embedded.frameworks import containers
from untemplate.embedded.reading import records
from untemplate.model.page import Page

__all__ = ["blocks", "is_json", "main_item", "objects", "records"]


def objects(page: Page) -> Iterator[dict[str, Any]]:
    """Each object in all of the page's JSON, once."""
    return (each for each in containers(blocks(page)) if isinstance(each, dict))
