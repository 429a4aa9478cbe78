"""The keys that say how one round's pages become a table."""

from __future__ import annotations

from typing import Any, Literal

from untemplate.model.induction import WantedField
from untemplate.model.value_type import TypeName
from untemplate.spec.base import SpecModel


class FieldSpec(SpecModel):
    examples: tuple[str | tuple[str, ...], ...] = ()
    css: str | None = None
    xpath: str | None = None
    type: TypeName | None = None
    required: bool = False


class Use(SpecModel):
    """A plugin's name, with its options as the spec gives them."""

    name: str
    options: Any = None


class TableSpec(SpecModel):
    rich_block: tuple[Use, ...] | None = None
    induce: tuple[Use, ...] | None = None
    label_assign: tuple[Use, ...] | None = None
    verify: tuple[Use, ...] | None = None
    extract: tuple[Use, ...] | None = None
    records: Literal["auto", "page", "list"] = "auto"
    fields: dict[str, FieldSpec] = {}
    rename: dict[str, str] = {}
    drop: tuple[str, ...] = ()

    @property
    def records_mode(self) -> Literal["auto", "page", "list"]:
        return self.records

    @property
    def record_selector(self) -> tuple[Literal["css", "xpath"], str] | None:
        return None

    def wanted(self) -> list[WantedField]:
        return [
            WantedField(
                name,
                tuple((example,) if isinstance(example, str) else example for example in field.examples),
                any(not isinstance(example, str) for example in field.examples),
                field.css,
                field.xpath,
                field.required,
            )
            for name, field in self.fields.items()
        ]
