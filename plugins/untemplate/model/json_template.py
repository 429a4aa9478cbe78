"""Templates of the kind "json"."""

from __future__ import annotations

from collections.abc import Collection
from typing import ClassVar

from msgspec.structs import replace

from untemplate.model.template import Stored


class JsonTemplate(Stored, frozen=True, tag="json", dict=True):
    kind: ClassVar[str] = "json"

    fields: dict[str, str]
    records: str | None = None

    @property
    def is_list(self) -> bool:
        return self.records is not None

    def keeping(self, fields: Collection[str]) -> JsonTemplate:
        return replace(self, fields={name: how for name, how in self.fields.items() if name in fields})
