"""The kind "text": records in the lines of one tag, or of a text file."""

from __future__ import annotations

from untemplate.model.doubt import Doubt
from untemplate.model.page import Page
from untemplate.model.text_template import Delimited
from untemplate.model.text_template import TextTemplate as Template
from untemplate.templates.text.blocks import blocks_at
from untemplate.templates.text.delimited import passed_over
from untemplate.templates.text.records import records as read

__all__ = ["Template", "describe", "doubts", "in_lines", "read"]

in_lines = True


def describe(template: Template, field: str) -> str:
    return f'{template.path[-1] if template.path else "text"} by "{template.fields[field]}"'


def doubts(template: Template, page: Page) -> list[Doubt]:
    if not isinstance(template.shape, Delimited):
        return []
    lines = [line for block in blocks_at(page, template.path) for line in passed_over(template.shape, block.lines)]
    return [Doubt("unread", "a line among the records lacks the table's cells", line) for line in lines]
