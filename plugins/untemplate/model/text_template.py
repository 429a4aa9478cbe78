"""Text templates: records in the lines of one tag, or of a text file."""

from __future__ import annotations

from collections.abc import Collection
from typing import ClassVar, Literal, TypeAlias

from msgspec.structs import replace

from untemplate.model.template import Stored

LINK = "<link>"  # the key of a record's first link
TITLE = "<title>"  # and that of the heading above its text


class Columns(Stored, frozen=True, tag="columns"):
    """Fixed-width columns. Headings find them anew on each page; without, they are known by their places."""

    headings: tuple[str, ...] = ()
    spans: tuple[tuple[int, int], ...] = ()


class Delimited(Stored, frozen=True, tag="delimited"):
    delimiter: str
    headings: tuple[str, ...] = ()
    width: int = 0  # the cells of a line, where there are no headings


class Labelled(Stored, frozen=True, tag="labelled"):
    """`Label: value` lines. A record ends with its text, at an empty line, or where the labels start over."""

    labels: tuple[str, ...]
    until: Literal["end", "gap", "restart"] = "end"


Shape: TypeAlias = Columns | Delimited | Labelled


class TextTemplate(Stored, frozen=True, tag="text"):
    kind: ClassVar[str] = "text"

    shape: Shape
    path: tuple[str, ...] = ()  # the tags from the root down to the text; none for a text file
    fields: dict[str, str] = {}  # each one's key: a heading, a label, a column's number from 1, LINK or TITLE
    is_list: bool = True

    def keeping(self, fields: Collection[str]) -> TextTemplate:
        return replace(self, fields={name: key for name, key in self.fields.items() if name in fields})
