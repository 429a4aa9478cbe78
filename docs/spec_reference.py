"""Writes spec.schema.json, and the reference in spec.md, from the models: `python docs/spec_reference.py`."""

from __future__ import annotations

import inspect
import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel, ByteSize, JsonValue
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from untemplate.registry import STAGES
from untemplate.spec.mistakes import models_in
from untemplate.spec.schema import json_schema, loadable_plugins
from untemplate.spec.site import Spec
from untemplate.spec.stage import Use
from untemplate.stages.defaults import DEFAULTS

DOCS = Path(__file__).parent
MARKER = "<!-- `python docs/spec_reference.py` writes all that follows. -->\n"
WORDS = {
    str: "text",
    int: "integer",
    float: "number",
    Decimal: "number",
    ByteSize: "size",
    bool: "`true` or `false`",
    date: "date",
}


def generated() -> dict[Path, str]:
    introduction = (DOCS / "spec.md").read_text("utf-8").partition(MARKER)[0]
    return {
        DOCS / "spec.md": introduction + MARKER + "\n" + "\n\n".join(reference()) + "\n",
        DOCS / "spec.schema.json": json.dumps(json_schema(), indent=1, ensure_ascii=False) + "\n",
    }


def reference() -> Iterator[str]:
    described: dict[Any, str] = {}
    yield "## Keys"
    yield from keys(Spec, "", "the top level", described)
    yield "## Plugins"
    # The other fetchers share most of http's options, so it comes first.
    for plugin in sorted(loadable_plugins(), key=lambda each: each.name != "http"):
        if plugin.options_model.model_fields:
            yield from section(plugin.options_model, f"{plugin.stage}.{plugin.name}", described)
    yield "### Plugins with no options"
    plain = [plugin for plugin in loadable_plugins() if not plugin.options_model.model_fields]
    names = {stage: ", ".join(f"`{plugin.name}`" for plugin in plain if plugin.stage == stage) for stage in STAGES}
    yield table(("Stage", "Plugins"), ((f"`{stage}`", found) for stage, found in names.items() if found))


def section(model: type[BaseModel], path: str, described: dict[Any, str]) -> Iterator[str]:
    yield f"### `{path}`"
    if model.__doc__:
        yield inspect.cleandoc(model.__doc__)
    yield from keys(model, f"{path}.", f"`{path}`", described)


def keys(model: type[BaseModel], prefix: str, title: str, described: dict[Any, str]) -> Iterator[str]:
    """A table of the model's keys, less those that an earlier table has, and then the sections of its inner models."""
    own: dict[str, FieldInfo] = {}
    inherited: dict[str, list[str]] = {}
    # Required keys first, then the model's own, then those of its bases.
    order = [name for base in model.__mro__ for name in inspect.get_annotations(base)]
    for name, field in sorted(model.model_fields.items(), key=lambda it: (not it[1].is_required(), order.index(it[0]))):
        if field.description:
            where = described.setdefault((name, field.description, repr(field.default)), title)
            if where == title or len(model.model_fields) <= 3:
                own[field.alias or name] = field
            else:
                inherited.setdefault(where, []).append(f"`{field.alias or name}`")
    rows = [(f"`{name}`", shape(f.annotation), default(name, f), f.description or "") for name, f in own.items()]
    if rows:
        yield table(("Key", "Value", "Default", "Meaning"), rows)
    yield from (f"Also, as at {where}: {', '.join(names)}." for where, names in inherited.items())
    for name, field in own.items():
        for inner in models_in(field.annotation):
            if inner is not Use and described.setdefault(inner, prefix + name) == prefix + name:
                yield from section(inner, prefix + name + ".NAME" * (get_origin(field.annotation) is dict), described)


def shape(annotation: Any) -> str:
    if annotation is JsonValue:
        return "mapping or list or text"
    origin, arguments = get_origin(annotation), [each for each in get_args(annotation) if each not in (NoneType, ...)]
    if origin is Annotated:
        return shape(arguments[0])
    if origin is Literal:
        return ", ".join(f"`{json.dumps(each).strip(chr(34))}`" for each in arguments)
    if origin in (tuple, list, frozenset):
        return "plugins" if arguments[0] is Use else "list"
    if origin in (dict, Mapping) or (origin is None and models_in(annotation)):
        return "mapping"
    return " or ".join(dict.fromkeys(map(shape, arguments))) if origin else WORDS.get(annotation, "text")


def default(name: str, field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = list(DEFAULTS[name]) if name in DEFAULTS else field.get_default(call_default_factory=True)
    if value in (None, "", (), [], {}) or isinstance(value, BaseModel):
        return ""
    return "`" + json.dumps(to_jsonable_python(value), ensure_ascii=False).replace('"', "") + "`"


def table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [headings, ("---",) * len(headings), *rows]
    return "\n".join("| " + " | ".join(" ".join(c.split()).replace("|", "\\|") for c in line) + " |" for line in lines)


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8")
