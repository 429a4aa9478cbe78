"""How one column's texts become values: an entry of the spec's `columns`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeAlias

from pydantic import AfterValidator, BeforeValidator, model_validator

from untemplate.model.value_type import TypeName
from untemplate.spec.base import SpecModel

_CODE = re.compile(r"%-?(.?)")
_CODES = frozenset("aAbBdfGHIjmMpSuUVwWyYzZ%")
_DATED = (None, "date", "timestamp", "time", "duration")


def _pattern(written: str) -> str:
    try:
        re.compile(written)
    except re.error as error:
        raise ValueError(f"{written!r} is not a valid regular expression ({error})") from error
    return written


def _format(written: str) -> str:
    codes = _CODE.findall(written)
    if not codes or not _CODES.issuperset(codes):
        raise ValueError(f"{written!r} is not in the codes of strptime; write 25.03.2024 14:30 as '%d.%m.%Y %H:%M'")
    if twice := [code for code in codes if code != "%" and codes.count(code) > 1]:
        raise ValueError(f"{written!r} has %{twice[0]} twice; %m is the month, and %M the minute")
    if {"d", "M"} <= set(codes) and set(codes).isdisjoint("HI"):
        raise ValueError(f"{written!r} has a minute and no hour; %m is the month, and %M the minute")
    return written


def _default(written: Any) -> str | None:
    if isinstance(written, Mapping | list | tuple):
        raise ValueError("is one value, such as 0, false or 2024-03-25")
    return None if written is None else str(written).lower() if isinstance(written, bool) else str(written)


Pattern: TypeAlias = Annotated[str, AfterValidator(_pattern)]


class Typing(SpecModel):
    type: TypeName | None = None
    """The column's type, instead of the inferred one."""
    format: Annotated[str, AfterValidator(_format)] | None = None
    """How its dates or times are written, in the codes of strptime, such as `%d.%m.%Y`."""
    default: Annotated[str | None, BeforeValidator(_default, json_schema_input_type=str | float | bool | None)] = None
    """The value of a record that shows none. One that is in doubt or doesn't parse stays null."""

    @model_validator(mode="after")
    def _format_fits(self) -> Self:
        if self.format and self.type not in _DATED:
            raise ValueError(f"`format` is for dates and times, not for {self.type}; `locale` says how numbers look")
        return self


class ColumnSpec(Typing):
    """How one column's texts become values."""

    pattern: Pattern | None = None
    """A regular expression to search each text for. The value is its first group or, with none, the match."""

    @model_validator(mode="before")
    @classmethod
    def _has_keys(cls, written: Any) -> Any:
        if isinstance(written, str):
            return {"type": written}
        return {} if written is None else written
