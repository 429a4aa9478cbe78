"""Keeps what has been worked out about a node on the node, so that it is freed with the page."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from untemplate.model.tree import Node

T = TypeVar("T")


def noted(work_out: Callable[[Node], T]) -> Callable[[Node], T]:
    @wraps(work_out)
    def recall(node: Node) -> T:
        notes = node.memo
        if notes is None:
            notes = node.memo = {}
        elif work_out in notes:
            return notes[work_out]  # type: ignore[no-any-return]
        found = notes[work_out] = work_out(node)
        return found

    return recall
