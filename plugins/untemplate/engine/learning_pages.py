"""Prepares a sample's pages for learning: long lists are thinned, and records are put one after another."""

from __future__ import annotations

from collections.abc import Sequence

from untemplate.learning.arrangement_signs import arrangement_in
from untemplate.model.arrangements import arrange
from untemplate.model.page import Page
from untemplate.model.template import Arrangement, DomTemplate
from untemplate.model.wrapper import Table
from untemplate.page.long_json import thinned_json
from untemplate.page.long_lists import thinned
from untemplate.spec.table import TableSpec


def known_texts(spec: TableSpec) -> list[str]:
    """What the user has copied from the pages, and so the sample must show."""
    examples = [text for field in spec.wanted() for example in field.examples for text in example]
    return [*examples, *filter(None, [spec.record_text])]


def prepared(spec: TableSpec, pages: Sequence[Page], continued: Table | None = None) -> list[Page]:
    """`continued` is a table whose layout is to stay, and with it what its records are."""
    examples = known_texts(spec)
    pages = [thinned(thinned_json(page, examples), len(pages), examples) for page in pages]
    if continued is not None:
        _arrange(pages, _arrangement_of(continued))
    elif spec.records != "page" and not spec.record_selector:
        _arrange(pages, arrangement_in(pages, examples))
    return pages


def arrange_as_before(pages: Sequence[Page], table: Table) -> None:
    """For a repair. A new design may mark its records otherwise, but a row must mean what it meant."""
    if old := _arrangement_of(table):
        new = arrangement_in(pages)
        _arrange(pages, new if new and new.way == old.way else old)


def _arrangement_of(table: Table) -> Arrangement | None:
    template = table.layouts[0].templates[0]
    return template.arrangement if isinstance(template, DomTemplate) else None


def _arrange(pages: Sequence[Page], arrangement: Arrangement | None) -> None:
    for page in pages if arrangement else ():
        assert arrangement is not None
        arrange(page, arrangement)
