"""Templates of the kind "selector"."""

from __future__ import annotations

from collections.abc import Collection
from typing import ClassVar

from msgspec.structs import replace

from untemplate.model.template import Stored


class SelectorTemplate(Stored, frozen=True, tag="selector", dict=True):
    kind: ClassVar[str] = "selector"

    fields: dict[str, str]
    records: str | None = None

    @property
    def is_list(self) -> bool:
        return self.records is not None

    def keeping(self, fields: Collection[str]) -> SelectorTemplate:
        return replace(self, fields={name: how for name, how in self.fields.items() if name in fields})
