"""Takes the parts of each page that a selector picks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pydantic import model_validator

from untemplate.hookspecs import PluginOptions, hookimpl
from untemplate.model.errors import RunError
from untemplate.model.induction import Region
from untemplate.model.page import Page
from untemplate.model.selector_template import Selection
from untemplate.model.tree import Node
from untemplate.spec.selectors import Css, ElementSelector
from untemplate.templates.selector.matches import Originals, elements


class Options(ElementSelector, PluginOptions):
    """A text by itself is the `css`."""

    without: Css | None = None
    """A CSS selector for parts to leave out, such as adverts."""

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, written: Any) -> Any:
        return {"css": written} if isinstance(written, str) else written


@hookimpl
def rich_block(options: Options, pages: Sequence[Page]) -> list[Region]:
    assert options.selector is not None
    wanted = Selection(*options.selector)
    regions = [
        Region(
            _roots(wanted, page), _holes(Selection("css", options.without), page) if options.without else frozenset()
        )
        for page in pages
    ]
    if not any(region.roots for region in regions):
        raise RunError(f"rich_block: the selector {wanted.expression!r} matches no element on the sample's pages")
    return regions


def _roots(how: Selection, page: Page) -> frozenset[Node]:
    originals = Originals.of(page)
    return frozenset(
        node for each in elements(how, page) for node in originals.nodes(each) or [originals.nearest(each)]
    )


def _holes(how: Selection, page: Page) -> frozenset[Node]:
    return frozenset(node for each in elements(how, page) for node in Originals.of(page).nodes(each))
