"""The kind "text": records in the lines of one tag, or of a text file."""

from __future__ import annotations

from untemplate.model.text_template import TextTemplate as Template
from untemplate.templates.text.records import records as read

__all__ = ["Template", "describe", "read"]


def describe(template: Template, field: str) -> str:
    return f'{template.path[-1] if template.path else "text"} by "{template.fields[field]}"'
