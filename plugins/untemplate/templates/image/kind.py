"""The kind "image": each of a page's images is a record."""

from __future__ import annotations

from untemplate.model.image_template import ImageTemplate as Template
from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.templates.image.records import records

__all__ = ["Template", "fits_any_page", "read"]

fits_any_page = True


def read(template: Template, page: Page) -> list[Record]:
    return records(template, page)
