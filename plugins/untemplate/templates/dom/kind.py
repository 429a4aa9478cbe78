"""The kind "dom": a tree of elements that mirrors the page's."""

from __future__ import annotations

from untemplate.model.page import Page
from untemplate.model.template import DomTemplate as Template
from untemplate.model.tree import Node
from untemplate.templates.dom.description import describe
from untemplate.templates.dom.matcher import match
from untemplate.templates.dom.records import records as read

__all__ = ["Template", "describe", "read", "strays"]


def strays(template: Template, page: Page) -> list[Node]:
    return match(template, page).strays()
