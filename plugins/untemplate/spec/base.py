"""What all parts of the spec share."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict

Key: TypeAlias = tuple[str | int, ...]  # the keys and list positions down to a value


class SpecModel(BaseModel):
    """An attribute's docstring is its entry in the JSON Schema and in the reference."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, coerce_numbers_to_str=True)


def listed(value: Any) -> Any:
    """Lets a list of one be written without its brackets."""
    if value is None:
        return ()
    return value if isinstance(value, list | tuple | Mapping) else (value,)
