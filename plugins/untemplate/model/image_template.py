"""Templates of the kind "image"."""

from __future__ import annotations

from collections.abc import Collection
from typing import ClassVar

from untemplate.model.template import Stored


class ImageTemplate(Stored, frozen=True, tag="image", dict=True):
    """Each image is a record. This fits any page, whatever its design, and a page with no image is empty."""

    kind: ClassVar[str] = "image"

    @property
    def is_list(self) -> bool:
        return True

    def keeping(self, fields: Collection[str]) -> ImageTemplate:
        return self
