"""Reads records from the page's JSON."""

from __future__ import annotations

from untemplate.hookspecs import hookimpl
from untemplate.model.json_template import JsonTemplate
from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.model.wrapper import Template
from untemplate.templates.json.records import records as json_records

accepts = ("json",)


@hookimpl
def extract(template: Template, page: Page) -> list[Record] | None:
    return json_records(template, page) if isinstance(template, JsonTemplate) else None
