"""Keeps what has been worked out about a page or a template on it, so that it is done once and freed with it."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from untemplate.model.page import Page
from untemplate.model.template import DomTemplate

T = TypeVar("T")


def per_page(work_out: Callable[[Page], T]) -> Callable[[Page], T]:
    @wraps(work_out)
    def recall(page: Page) -> T:
        if work_out not in page.memo:
            page.memo[work_out] = work_out(page)
        found: T = page.memo[work_out]
        return found

    return recall


def per_template(work_out: Callable[[DomTemplate], T]) -> Callable[[DomTemplate], T]:
    key = f"{work_out.__module__}.{work_out.__name__}"

    @wraps(work_out)
    def recall(template: DomTemplate) -> T:
        notes = template.__dict__
        if key not in notes:
            notes[key] = work_out(template)
        found: T = notes[key]
        return found

    return recall
