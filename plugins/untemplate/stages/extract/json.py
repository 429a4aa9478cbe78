"""Reads records from the page's JSON."""

from __future__ import annotations

from untemplate import embedded
from untemplate.hookspecs import hookimpl
from untemplate.model.json_template import JsonTemplate
from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.model.wrapper import Template

accepts = ("json",)


@hookimpl
def extract(template: Template, page: Page) -> list[Record] | None:
    return embedded.records(template, page) if isinstance(template, JsonTemplate) else None
