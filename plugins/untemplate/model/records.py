"""What extraction gives."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias

from untemplate.model.tree import Node

# A field inside a set has a list with an entry for each of the set's items; inside two sets, a list of lists.
Value: TypeAlias = "str | list[Value] | None"

# Texts by column id. A plain column has a text, and a `many` column a list of texts. A column in a group has a
# list of those, with an entry (perhaps None) for each item. A column with no value is absent.
Row: TypeAlias = dict[str, Value]


@dataclass(slots=True)
class Record:
    """One record as a template sees it."""

    values: dict[str, Value]  # by field id
    nodes: list[Node] = field(default_factory=list)  # the part of the page that it covers, if known
    origins: dict[str, list[Node]] = field(default_factory=dict)  # where each field's texts stand, if known


def texts(value: Value) -> list[str]:
    """All the texts in a value, in order."""
    if isinstance(value, str):
        return [value]
    found: list[str] = []
    for item in value or ():
        if isinstance(item, str):
            found.append(item)
        elif item:
            found += texts(item)
    return found
