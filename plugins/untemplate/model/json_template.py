"""Templates of the kind "json": paths into the JSON that a page carries."""

from __future__ import annotations

from collections.abc import Collection
from typing import ClassVar, Final, TypeAlias

from msgspec.structs import replace

from untemplate.model.template import Stored

# A step is a key; a key with `*` in the place of an id; EACH; or a key with a label, which takes the items of a list
# that carry that label. A path from the page starts with the name of one of its JSON blocks.
Step: TypeAlias = str | tuple[str, str]
Path: TypeAlias = tuple[Step, ...]
EACH: Final = "[]"


class JsonField(Stored, frozen=True):
    path: Path  # from the record: the page, or an item of the list
    root: int = 0  # so many of the steps lead to the one object that the page is about
    address: bool = False  # it is made absolute
    between: tuple[str, str] | None = None  # the fixed start and end that make an address of a slug or an id
    lines: bool = False  # each of its paragraphs is a value
    headed: bool = False  # the names of schema.org's steps, and of their sections, stand before their texts
    price: bool = False  # it is compared with the prices that the page shows
    shown: bool = False  # the sample's pages showed its values, so later ones must too


class JsonTemplate(Stored, frozen=True, tag="json", dict=True):
    kind: ClassVar[str] = "json"

    fields: dict[str, JsonField]
    records: Path | None = None  # from the page to a list's items; with none, the page is the record
    keys: tuple[str, ...] = ()  # what nearly all records have, to tell them from adverts in the same list
    anchor: JsonField | None = None  # a link or a text by which each record is found among those of a DOM template

    @property
    def is_list(self) -> bool:
        return self.records is not None

    def keeping(self, fields: Collection[str]) -> JsonTemplate:
        return replace(self, fields={name: how for name, how in self.fields.items() if name in fields})


def spelled(path: Path) -> str:
    """As in `offers[].price` and `specs[name=Colour].value`."""
    steps = (
        f"[{step[0]}={step[1]}]" if isinstance(step, tuple) else step if step == EACH else f".{step}" for step in path
    )
    return "".join(steps).removeprefix(".")
