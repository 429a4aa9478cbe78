"""Reads records by walking the page's tree."""

from __future__ import annotations

from untemplate.hookspecs import hookimpl
from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.model.wrapper import Template
from untemplate.templates.kinds import kind_of

accepts = ("dom", "selector", "image")
by_markup = True


@hookimpl
def extract(template: Template, page: Page) -> list[Record] | None:
    return kind_of(template).read(template, page) if template.kind in accepts else None
