"""Reads texts by their column's type."""

from collections.abc import Callable

from untemplate.model.value_type import ValueType


def parser(type: ValueType) -> Callable[[str], object | None]:
    return str
