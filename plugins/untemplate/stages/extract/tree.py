"""Reads records by walking the page's tree."""

from __future__ import annotations

from untemplate.hookspecs import hookimpl
from untemplate.model.image_template import ImageTemplate
from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.model.selector_template import SelectorTemplate
from untemplate.model.template import DomTemplate
from untemplate.model.wrapper import Template
from untemplate.templates.dom import records as dom_records

accepts = ("dom", "selector", "image")


@hookimpl
def extract(template: Template, page: Page) -> list[Record] | None:
    if isinstance(template, SelectorTemplate):
        from untemplate.templates.selector.records import records as selector_records

        return selector_records(template, page)
    if isinstance(template, ImageTemplate):
        from untemplate.templates.image import records as image_records

        return image_records.records(page)
    return dom_records.records(template, page) if isinstance(template, DomTemplate) else None
