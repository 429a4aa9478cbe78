"""The spec's `transform` key."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias

from pydantic import BeforeValidator, field_validator

from untemplate.spec.base import SpecModel
from untemplate.spec.names import column_name
from untemplate.spec.table import ColumnName


def _expression(written: Any) -> str:
    if isinstance(written, Mapping | list | tuple):
        raise ValueError("write one SQL expression, in quotes if it holds any of [ ] { } , :")
    if written is None or not str(written).strip():
        raise ValueError("is empty; write an SQL expression, such as `price > 0`")
    return str(written).strip()


Expression: TypeAlias = Annotated[str, BeforeValidator(_expression, json_schema_input_type=str | float | bool)]


class Transform(SpecModel):
    """DuckDB expressions over each row's typed columns, before publishing."""

    add: dict[ColumnName, Expression] = {}
    """New columns, as `name: expression`. Each may use those before it, and replaces a column of its name."""
    where: Expression | None = None
    """Only rows for which this is true are published. The others are counted."""

    @field_validator("add", mode="before")
    @classmethod
    def _own_names(cls, written: Any) -> Any:
        names = list(map(str, written)) if isinstance(written, Mapping) else []
        if system := [name for name in names if name.startswith("_")]:
            raise ValueError(f"{system[0]!r} begins with '_', as only system columns do; choose another name")
        if len(set(map(column_name, names))) < len(names):
            raise ValueError("two of these would be the same column; change one's name")
        return {} if written is None else written
