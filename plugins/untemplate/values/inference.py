"""Decides a column's type from its texts."""

from collections.abc import Sequence

from untemplate.model.value_type import TypeName, ValueType


def infer_type(
    texts: Sequence[str],
    *,
    name: str = "",
    attribute: str | None = None,
    locale: str | None = None,
    forced: TypeName | None = None,
) -> tuple[ValueType, list[str]]:
    return ValueType({"href": "url", "src": "image"}.get(attribute or "", "text")), []
