"""A wrapper as plain data and back, with templates of any installed kind."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from untemplate.engine import formats
from untemplate.engine.formats import StorageError
from untemplate.model.template import PluginTemplate
from untemplate.model.wrapper import Wrapper
from untemplate.templates.kinds import kind_named, kind_of

REQUIRES = "requires"  # the package of each plugin's kind, so that a machine that lacks it can be told


def to_plain(wrapper: Wrapper) -> dict[str, Any]:
    templates = (each for table in wrapper.tables for layout in table.layouts for each in layout.templates)
    packages = {each.kind: kind_of(each).package for each in templates if isinstance(each, PluginTemplate)}
    plain: dict[str, Any] = msgspec.to_builtins(wrapper)
    return {REQUIRES: packages} | plain if packages else plain


def from_plain(plain: Mapping[str, Any]) -> Wrapper:
    """Raises `msgspec.ValidationError` for data of another shape."""
    outline = msgspec.convert(plain, _Outline)
    own = {"templates": ()} | ({"as_written": True} if plain.get("format") == 1 else {})
    tables = [{**table, "layouts": [each | own for each in table["layouts"]]} for table in plain["tables"]]
    wrapper = msgspec.convert({**plain, "tables": tables}, Wrapper)

    def template(written: dict[str, Any]) -> Any:
        name = msgspec.convert(written.get("type"), str)
        return msgspec.convert(written, kind_named(name, outline.requires.get(name)).template_type)

    filled = (
        replace(
            table,
            layouts=tuple(
                replace(layout, templates=tuple(map(template, written.templates)))
                for layout, written in zip(table.layouts, stored.layouts, strict=True)
            ),
        )
        for table, stored in zip(wrapper.tables, outline.tables, strict=True)
    )
    return replace(wrapper, tables=tuple(filled))


def decode(data: bytes, place: str, artefact: Callable[[str], tuple[bytes | None, str]]) -> Wrapper:
    """`artefact` gives the content and the place of each trained file that the JSON doesn't hold itself."""
    try:
        wrapper = from_plain(formats.decode(data, dict[str, Any], place))
    except msgspec.ValidationError as error:
        raise formats.damaged(place, error) from error
    keys = {key for table in wrapper.tables for layout in table.layouts for key in layout.artefacts.values()}
    found = {
        key: (wrapper.artefacts[key], place) if key in wrapper.artefacts else artefact(key) for key in sorted(keys)
    }
    return replace(wrapper, artefacts={key: _checked(key, *each) for key, each in found.items()})


def _checked(key: str, data: bytes | None, place: str) -> bytes:
    # CRFsuite crashes the process on a damaged model, so none gets that far.
    if data is None or hashlib.sha256(data).hexdigest() != key.partition(".")[0]:
        fault = "is missing" if data is None else "is empty" if not data else "doesn't match its checksum"
        raise StorageError(f"{place} {fault}; restore it from git, or roll the wrapper back to another version")
    return data


class _LayoutOutline(msgspec.Struct):
    templates: list[dict[str, Any]]


class _TableOutline(msgspec.Struct):
    layouts: list[_LayoutOutline]


class _Outline(msgspec.Struct):
    tables: list[_TableOutline]
    requires: dict[str, str] = {}
