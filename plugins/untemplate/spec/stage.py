"""A stage's key: a plugin's name, `{name: options}`, or a list of those."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, TypeAlias

from pydantic import BeforeValidator, model_serializer

from untemplate.spec.base import Key, SpecModel


class Use(SpecModel):
    """A plugin's name, with its options as the spec gives them."""

    name: str
    options: Any = None

    @model_serializer
    def _as_written(self) -> dict[str, Any]:
        return {self.name: self.options}


def uses(written: Any, key: Key = ()) -> Iterator[tuple[Key, Use]]:
    """The plugins that a stage's value names, each with its place in that value."""
    if isinstance(written, Use):
        yield key, written
    elif isinstance(written, str):
        yield key, Use(name=written)
    elif isinstance(written, Mapping):
        for name, options in written.items():
            yield (*key, name), Use(name=str(name), options=options)
    elif isinstance(written, list | tuple) and not key:
        for place, item in enumerate(written):
            yield from uses(item, (place,))
    else:
        raise ValueError("write a plugin's name, {name: options}, or a list of those")


Stage: TypeAlias = Annotated[tuple[Use, ...], BeforeValidator(lambda written: [use for _, use in uses(written)])]
