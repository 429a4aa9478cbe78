"""DOM templates: the one language that every HTML inducer writes.

A template is a tree of elements that mirrors `model.tree`. A Python tuple of parts is a tuple in the papers' sense.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import ClassVar, Literal, Self, TypeAlias

import msgspec
from msgspec.structs import replace

LabelPlace: TypeAlias = Literal["start", "before", "column", "icon"]


class Stored(msgspec.Struct, frozen=True, omit_defaults=True):
    """A value that is kept as JSON in a wrapper."""


class PluginTemplate(Stored, frozen=True, tag="plugin", dict=True):
    """The base of a plugin's own kind of template. Its `tag` must be its `kind`; see docs/plugins.md."""

    kind: ClassVar[str] = "plugin"

    @property
    def is_list(self) -> bool:
        """Whether a page holds several records. Otherwise the page is the record."""
        return True

    def keeping(self, fields: Collection[str]) -> Self:
        """The template less all that is not needed to read these fields."""
        return self


class Field(Stored, frozen=True):
    """An element's text, or one of its attributes."""

    id: str
    attribute: str | None = None
    drawn: str | None = None  # read as a text what the page shows in another way; a key of `page.drawn.READERS`


class Element(Stored, frozen=True, tag="element"):
    """A place for one node. An element with no children says nothing about its node's content."""

    tag: str
    cues: dict[str, float] = {}  # the share of the sample's nodes here that showed each cue; see templates.dom.cues
    label: str | None = None  # only a node with this label fits, wherever it stands among its siblings
    label_place: LabelPlace = "start"  # in the node's text, in a sibling before it, atop its column, or its icon
    text: str | None = None  # fixed text
    fields: tuple[Field, ...] = ()
    children: tuple[Part, ...] = ()


class Set(Stored, frozen=True, tag="set"):
    """A tuple that repeats."""

    id: str
    parts: tuple[Part, ...]
    fields: tuple[Field, ...] = ()  # the whole text of an item that spans siblings


class Option(Stored, frozen=True, tag="optional"):
    parts: tuple[Part, ...]


class Choice(Stored, frozen=True, tag="choice"):
    """One of several tuples: each part is an `Option`."""

    parts: tuple[Part, ...]


Part: TypeAlias = Element | Set | Option | Choice


class Arrangement(Stored, frozen=True):
    """How a page's records stand, if not one after another; see `model.arrangements`."""

    way: Literal["transposed", "side_by_side", "threaded"]
    marks: tuple[str, ...]  # a table's labels down its side, its headings that repeat, or a post's tag and class


class DomTemplate(Stored, frozen=True, tag="dom", dict=True):
    kind: ClassVar[str] = "dom"

    root: Element
    records: str | None = None  # the set whose items are the records; with none, the page is the record
    usual: dict[str, float] = {}  # the fields that tell a record from an advert, and how often each is filled
    headings: tuple[str, ...] = ()  # the texts of items that look like records and are column headings
    arrangement: Arrangement | None = None  # it is undone before the page is matched

    @property
    def is_list(self) -> bool:
        return self.records is not None

    def keeping(self, fields: Collection[str]) -> DomTemplate:
        """The template less all that is not needed to read these fields."""
        (root,) = _keeping((self.root,), {*fields, *self.usual})
        assert isinstance(root, Element)
        return replace(self, root=root)


def inner(part: Part) -> tuple[Part, ...]:
    return part.children if isinstance(part, Element) else part.parts


def walk(part: Part) -> Iterator[Part]:
    pending = [part]
    while pending:
        part = pending.pop()
        yield part
        pending.extend(reversed(inner(part)))


def has_fields(part: Part) -> bool:
    return any(isinstance(found, Element | Set) and found.fields for found in walk(part))


def _keeping(parts: tuple[Part, ...], fields: Collection[str]) -> tuple[Part, ...]:
    kept: list[Part] = []
    for part in parts:
        rest = _keeping(inner(part), fields)
        if isinstance(part, Element):
            own = tuple(field for field in part.fields if field.id in fields)
            kept.append(replace(part, fields=own, children=rest if any(map(has_fields, rest)) else ()))
        elif isinstance(part, Set):
            kept.append(replace(part, parts=rest, fields=tuple(each for each in part.fields if each.id in fields)))
        else:
            kept.append(replace(part, parts=rest))
    return tuple(kept)
