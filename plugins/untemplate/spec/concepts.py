"""What a spec or a plugin adds to the vocabulary."""

from __future__ import annotations

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BeforeValidator, model_validator

from untemplate.spec.base import SpecModel, listed
from untemplate.spec.names import ColumnName

Look: TypeAlias = Literal[
    "address", "area", "bytes", "citation", "code", "count", "currency", "date", "duration", "email", "file", "firm",
    "gtin", "image", "isbn", "items", "length", "money", "name", "number", "parties", "percent", "person", "phone",
    "place", "prose", "rank", "rating", "region", "term", "time", "title", "url", "website", "weight", "year",
]  # fmt: skip


class ConceptSpec(SpecModel):
    """A new concept, or more words for a known one. A list alone gives the words."""

    words: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()
    """What pages call it, in any language: in labels, headings, classes and keys."""
    looks: Annotated[tuple[Look, ...], BeforeValidator(listed)] = ()
    """What its values look like, the likeliest first."""

    @model_validator(mode="before")
    @classmethod
    def _words_alone(cls, written: Any) -> Any:
        return {"words": written} if isinstance(written, str | list | tuple) else written


Concepts: TypeAlias = dict[ColumnName, ConceptSpec]
