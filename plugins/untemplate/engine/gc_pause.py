"""A page's tree is thousands of small objects that refer to each other, and Python's collector, left to itself,
spends a third of a run looking through them while they are still in use."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from untemplate.model.page import Page


@contextmanager
def collector_paused() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def free(page: Page) -> None:
    """Takes apart the tree of a page whose nodes nobody needs any more. That costs a quarter of a collection."""
    page.memo.clear()
    if document := page.__dict__.pop("document", None):
        nodes = [document.root, *document.root._early.values()]
        for node in nodes:
            nodes += node._children or ()
            node.parent = node.memo = node._children = node._early = None


def collect_last_page() -> None:
    """With the collector paused, all that was made since the last call is in the youngest generation."""
    gc.collect(0)
