"""The kind "json": paths into the JSON that a page carries."""

from __future__ import annotations

from untemplate.model.json_template import JsonTemplate as Template
from untemplate.model.json_template import spelled
from untemplate.templates.json.records import records as read

__all__ = ["Template", "describe", "plain_numbers", "read"]

plain_numbers = True


def describe(template: Template, field: str) -> str:
    return f"JSON {spelled((*(template.records or ()), *template.fields[field].path))}"
