"""The keys that say how one round's pages become a table."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import (
    AliasChoices,
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

from untemplate.model.induction import WantedField
from untemplate.model.value_type import TypeName
from untemplate.spec.base import SpecModel, listed
from untemplate.spec.column import ColumnSpec, Pattern, Typing
from untemplate.spec.concepts import Concepts
from untemplate.spec.mistakes import nearest
from untemplate.spec.names import ColumnName as ColumnName
from untemplate.spec.names import column_name
from untemplate.spec.selectors import RecordSelector, Selecting
from untemplate.spec.stage import Stage, Use


def _example(written: Any) -> str | tuple[str, ...]:
    if isinstance(written, list | tuple) and written:
        return tuple(map(_text, written))
    return _text(written)


def _text(written: Any) -> str:
    if isinstance(written, Mapping):
        raise ValueError("an example is a text or a list of texts; put one that holds ': ' in quotes")
    if not isinstance(written, str | int | float | Decimal | date) or not str(written).strip():
        raise ValueError("an example is a text as the page shows it, or a list of such texts, and is never empty")
    return str(written)


def _bound(written: Any) -> Decimal | date:
    text = str(written)
    try:
        bound = date.fromisoformat(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else Decimal(text)
    except (InvalidOperation, ValueError):
        bound = Decimal("NaN")
    if isinstance(bound, Decimal) and not bound.is_finite():
        raise ValueError(f"{text!r} is neither a number such as 19.90 nor a date such as 2024-03-25")
    return bound


_Scalar: TypeAlias = str | float | bool
Example: TypeAlias = Annotated[
    str | tuple[str, ...], BeforeValidator(_example, json_schema_input_type=_Scalar | list[_Scalar])
]
Bound: TypeAlias = Annotated[Decimal | date, BeforeValidator(_bound, json_schema_input_type=float | str)]


class FieldSpec(Typing, Selecting):
    """One column. A selector goes before examples; with neither, it is found by its name."""

    description: str = ""
    """What it is, in a few words, where its name doesn't say enough."""
    examples: Annotated[tuple[Example, ...], BeforeValidator(listed)] = ()
    """Values as the pages show them. A list as an example makes a list column."""
    many: bool = False
    """Make a list column, even if no record of the sample has several values."""
    required: bool = False
    """Every record must have a value."""
    min: Bound | None = None
    """The least number or the earliest date that a value may be."""
    max: Bound | None = None
    """The greatest number or the latest date that a value may be."""
    pattern: Pattern | None = None
    """A regular expression that the whole text of every value must match."""

    @model_validator(mode="before")
    @classmethod
    def _has_keys(cls, written: Any) -> Any:
        if isinstance(written, str | int | float | list):
            raise ValueError("say what this is, as in {examples: [Dune]} or {css: h1}")
        return {} if written is None else written

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.min is not None and self.max is not None:
            if type(self.min) is not type(self.max):
                raise ValueError("`min` and `max` must both be numbers, or both dates")
            if self.min > self.max:  # type: ignore[operator]
                raise ValueError("`min` is above `max`, so no value could pass; swap them")
        return self


class Rows(SpecModel):
    """How many rows a run must give."""

    min: int | None = Field(default=None, ge=0)
    """A run with fewer rows fails."""
    max: int | None = Field(default=None, ge=0)
    """A run with more rows fails."""

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`, so no run could pass; swap them")
        return self


def _by_name(written: Any) -> Any:
    if not isinstance(written, list | tuple):
        return written
    entries: list[tuple[Any, Any]] = []
    for each in written:
        entries += each.items() if isinstance(each, Mapping) else [(str(each), {})]
    _refuse_twins(str(name) for name, _ in entries)
    return dict(entries)


def _entries(written: Any) -> Any:
    if isinstance(written, str | list | tuple):
        raise ValueError("says how columns are read, as in {sku: text}; to choose the columns, list them in `fields`")
    return written


class TableSpec(SpecModel):
    fields: Annotated[
        dict[ColumnName, FieldSpec],
        BeforeValidator(_by_name, json_schema_input_type=dict[str, FieldSpec | None] | list[str]),
    ] = {}
    """When given, the table has these columns only, in this order. A list gives the names alone."""
    columns: Annotated[
        dict[ColumnName, ColumnSpec],
        BeforeValidator(_entries, json_schema_input_type=dict[str, ColumnSpec | TypeName | None]),
    ] = {}
    """The type, format, pattern or default of some columns, which leaves the others as they are."""
    records: Literal["auto", "page", "list"] | RecordSelector = "auto"
    """Whether a page is one record or a list of them, or which list they are."""
    rename: dict[ColumnName, ColumnName] = {}
    """New names for learned columns, as `learned: new`."""
    drop: Annotated[tuple[ColumnName, ...], BeforeValidator(listed)] = ()
    """Learned columns to leave out."""
    keep: Annotated[tuple[ColumnName, ...], BeforeValidator(listed)] = ()
    """Columns to have as well, of those that learning left out."""
    vocabulary: Concepts = {}
    """More words for the concepts that columns are named after, or new concepts."""
    rows: Rows = Rows()
    """How many rows a run must give."""
    rich_block: Stage | None = Field(None, validation_alias=AliasChoices("rich_block", "rich-block"))
    """The plugins that mark where on a page the data is."""
    induce: Stage | None = None
    """The plugins that learn the template. They compete."""
    label_assign: Stage | None = Field(None, validation_alias=AliasChoices("label_assign", "label-assign"))
    """The plugins that name columns. They vote."""
    verify: Stage | None = None
    """The plugins that check pages and runs. All must pass."""
    extract: Stage | None = None
    """The plugins that read records. The first that accepts the template runs."""

    @field_validator("fields", "columns", "rename", mode="before")
    @classmethod
    def _names_differ(cls, written: Any) -> Any:
        if isinstance(written, Mapping):
            _refuse_twins(map(str, written))
        return {} if written is None else written

    @field_validator("records", mode="before")
    @classmethod
    def _no_bare_selector(cls, written: Any) -> Any:
        if isinstance(written, str) and not nearest(written, ("auto", "page", "list")):
            raise ValueError(
                f"is {written!r}; write auto, page, list, {{css: ...}}, {{xpath: ...}}, "
                "{containing: ...} or {json: ...}"
            )
        return written

    @field_validator("rename")
    @classmethod
    def _new_names_differ(cls, rename: dict[str, str]) -> dict[str, str]:
        _refuse_twins(rename.values())
        return rename

    @field_validator("induce", "extract")
    @classmethod
    def _not_empty(cls, stage: tuple[Use, ...] | None) -> tuple[Use, ...] | None:
        if stage == ():
            raise ValueError("needs at least one plugin; leave the key out for the defaults")
        return stage

    @model_validator(mode="after")
    def _fields_have_final_names(self) -> Self:
        """Beside `fields`, `rename` and `drop` apply to those, so that every later step knows one name for each."""
        if not self.fields or not (self.rename or self.drop):
            return self
        if chained := sorted(old for old, new in self.rename.items() if old != new and old in self.rename.values()):
            raise ValueError(f"`rename` both gives and takes the name {chained[0]!r}; name the `fields` as you want")
        kept = [name for name in self.fields if {name, self.rename.get(name)}.isdisjoint(self.drop)]
        _refuse_twins(self.rename.get(name, name) for name in kept)
        if not kept:
            raise ValueError("`drop` leaves none of the `fields`")
        object.__setattr__(self, "fields", {self.rename.get(name, name): self.fields[name] for name in kept})
        return self

    @property
    def records_mode(self) -> Literal["auto", "page", "list"]:
        return self.records if isinstance(self.records, str) else "list"

    @property
    def record_selector(self) -> tuple[Literal["css", "xpath"], str] | None:
        return None if isinstance(self.records, str) else self.records.selector

    @property
    def asked(self) -> set[str]:
        """The learned columns that it names, and so wants even if learning would leave them out."""
        return {*self.keep, *self.rename, *self.columns}

    def declared(self, *names: str | None) -> ColumnSpec:
        """What the spec says of the values of the column with these names. Its entry in `columns` has the last word."""
        said: dict[str, Any] = {}
        for name in filter(None, names):
            if name in self.fields:
                said |= self.fields[name].model_dump(include=set(Typing.model_fields), exclude_none=True)
            if name in self.columns:
                said |= self.columns[name].model_dump(exclude_none=True)
        return ColumnSpec.model_construct(**said)

    @property
    def record_text(self) -> str | None:
        return None if isinstance(self.records, str) else self.records.containing

    @property
    def record_path(self) -> str | None:
        return None if isinstance(self.records, str) else self.records.json_path

    def wanted(self) -> list[WantedField]:
        learned_as = {new: old for old, new in self.rename.items()}
        return [
            WantedField(
                name,
                tuple((example,) if isinstance(example, str) else example for example in field.examples),
                field.many or any(not isinstance(example, str) for example in field.examples),
                field.css,
                field.xpath,
                field.required,
                field.description,
                field.type,
                learned_as.get(name),
            )
            for name, field in self.fields.items()
        ]


def _refuse_twins(names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for words in names:
        if (name := column_name(words)) in seen:
            raise ValueError(f"{seen[name]!r} and {words!r} would both be the column {name!r}; change one")
        seen[name] = words
