"""Reads records by walking the page's tree."""

from __future__ import annotations

from untemplate.dom import reading
from untemplate.hookspecs import hookimpl
from untemplate.model.image_template import ImageTemplate
from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.model.selector_template import SelectorTemplate
from untemplate.model.template import DomTemplate
from untemplate.model.wrapper import Template

accepts = ("dom", "selector", "image")


@hookimpl
def extract(template: Template, page: Page) -> list[Record] | None:
    if isinstance(template, SelectorTemplate):
        from untemplate import selection

        return selection.records(template, page)
    if isinstance(template, ImageTemplate):
        from untemplate import imaging

        return imaging.records(page)
    return reading.records(template, page) if isinstance(template, DomTemplate) else None
