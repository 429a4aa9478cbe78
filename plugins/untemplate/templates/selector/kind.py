"""The kind "selector": the spec's own CSS and XPath."""

from __future__ import annotations

from untemplate.model.selector_template import SelectorTemplate as Template
from untemplate.templates.selector.records import records as read

__all__ = ["Template", "describe", "read"]


def describe(template: Template, field: str) -> str:
    return template.fields[field].expression
