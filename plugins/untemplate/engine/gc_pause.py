"""A page's tree is thousands of small objects that refer to each other, and Python's collector, left to itself,
spends a third of a run looking through them while they are still in use."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def collect_last_page() -> None:
    """With the collector paused, all that was made since the last call is in the youngest generation."""
    gc.collect(0)
