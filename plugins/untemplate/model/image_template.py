"""Templates of the kind "image"."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import ClassVar

from untemplate.model.template import Stored


class ImageTemplate(Stored, frozen=True, tag="image", dict=True):
    """Each image is a record. This fits any page, whatever its design, and a page with no image is empty."""

    kind: ClassVar[str] = "image"

    # The model that tells content, as it was at learning. With none, only the markup's plain signs filter.
    weights: dict[str, float] = {}
    bias: float = 0.0
    repeated: tuple[str, ...] = ()  # the pictures that most of the sample's pages have

    def log_odds(self, features: Mapping[str, float]) -> float:
        return self.bias + sum(self.weights.get(name, 0.0) * value for name, value in features.items())

    @property
    def is_list(self) -> bool:
        return True

    def keeping(self, fields: Collection[str]) -> ImageTemplate:
        return self
