"""Takes the whole page for data."""

from __future__ import annotations

from collections.abc import Sequence

from untemplate.hookspecs import hookimpl
from untemplate.model.induction import Region
from untemplate.model.page import Page


@hookimpl
def rich_block(pages: Sequence[Page]) -> list[Region]:
    return [Region(frozenset({page.root})) for page in pages]
