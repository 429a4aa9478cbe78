"""Loads a spec, or reports all its mistakes at once, each with its file, line, key and remedy."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from untemplate import registry
from untemplate.model.errors import SpecError, UntemplateError
from untemplate.spec import expressions
from untemplate.spec.base import Key
from untemplate.spec.document import Document, read_document
from untemplate.spec.mistakes import explain, nearest
from untemplate.spec.site import Spec
from untemplate.spec.stage import Use, uses
from untemplate.spec.table import TableSpec
from untemplate.spec.transform import Transform

DEFAULTS_FILE = "_defaults.yaml"


def load_spec(spec: str | Path | Mapping[str, Any], *, check_options: bool = True, check_sql: bool = True) -> Spec:
    """The spec in a file, over the defaults beside it, or in a mapping. Raises `SpecError`.

    Without `check_options`, plugins' names are checked but no plugin is imported. Without `check_sql`, nor is DuckDB.
    """
    if isinstance(spec, Mapping):
        document, folder = Document("spec", dict(spec)), Path.cwd()
    elif isinstance(spec, str | os.PathLike):
        path = Path(spec).expanduser()
        document, folder = read_document(path), path.absolute().parent
        if (path.parent / DEFAULTS_FILE).is_file() and path.name != DEFAULTS_FILE:
            _add_defaults(document, read_document(path.parent / DEFAULTS_FILE))
    else:
        raise SpecError(f"a spec is a file's path or a mapping, not {type(spec).__name__}")
    if "folder" in document.data:
        document.blame(("folder",), "unknown key; to read a folder of pages, write `fetch: {files: FOLDER}`")
    for key, stage, use in _plugins(document.data):
        _check_plugin(document, key, stage, use, check_options)
    try:
        loaded = Spec.model_validate({**document.data, "folder": folder})
    except ValidationError as failure:
        for key, message in explain(failure, Spec, document.data):
            document.blame(key, message)
    else:
        if check_options and check_sql:
            _check_transforms(document, loaded)
            if loaded.publish.to and find_spec("dlt") is None:
                document.blame(("publish", "to"), f"needs dlt: {loaded.publish.to.install}")
    if document.mistakes:
        raise document.error()
    loaded._file = None if isinstance(spec, Mapping) else path.absolute()
    return loaded


def _check_transforms(document: Document, table: TableSpec | None) -> None:
    above: Key = ()
    while table is not None:
        if (transform := getattr(table, "transform", Transform())) != Transform():
            columns = list(table.fields) or None
            for key, message in expressions.mistakes(transform, columns):
                document.blame((*above, "transform", *key), message)
        table, above = getattr(table, "follow", None), (*above, "follow")


def _stage(key: Any) -> str | None:
    stage = str(key).replace("-", "_")
    return stage if stage in registry.STAGES else None


def _uses(written: Any) -> list[tuple[Key, Use]]:
    try:
        return list(uses(written))
    except ValueError:
        return []  # the model reports a stage of the wrong shape


def _plugins(data: Mapping[str, Any], above: Key = ()) -> Iterator[tuple[Key, str, Use]]:
    for name, written in data.items():
        if stage := _stage(name):
            yield from (((*above, name, *key), stage, use) for key, use in _uses(written))
        elif name == "follow" and isinstance(written, Mapping):
            yield from _plugins(written, (*above, name))


def _check_plugin(document: Document, key: Key, stage: str, use: Use, check_options: bool) -> None:
    names = registry.installed()[stage]
    if use.name not in names:
        hint = nearest(use.name, names)
        if stage == "fetch" and "://" in use.name:
            hint = "for an address, write {http: {start: ADDRESS}}; "
        elif not hint and key[-1] == use.name:
            hint = "if it is an option, indent it under its plugin; "
        document.blame(key, f"no {stage} plugin is named {use.name!r}; {hint}installed: {', '.join(sorted(names))}")
    elif check_options:
        try:
            registry.configure(stage, use.name, use.options)
        except ValidationError as failure:
            for inner, message in explain(failure, registry.load(stage, use.name).options_model, use.options):
                document.blame((*key, *inner), message)
        except UntemplateError as error:
            document.blame(key, str(error))


def _add_defaults(document: Document, defaults: Document) -> None:
    if "name" in defaults.data:
        defaults.blame(("name",), "each site needs a name of its own; move it to the site's spec")
    document.data = _table_over(defaults.data, document.data)
    document.places = defaults.places | document.places
    document.mistakes += defaults.mistakes


def _table_over(defaults: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A stage that the spec names keeps its own plugins, and each takes its default options."""
    own_stages = {_stage(name) for name in own} - {None}
    merged = {name: value for name, value in defaults.items() if _stage(name) not in own_stages}
    options = {
        (stage, use.name): use.options for key, stage, use in _plugins(defaults) if key[0] != "follow" and use.options
    }
    for name, value in own.items():
        stage = _stage(name)
        if stage and any((stage, use.name) in options for _, use in _uses(value)):
            plugins = [{use.name: _options_over(options.get((stage, use.name)), stage, use)} for _, use in _uses(value)]
            merged[name] = plugins[0] if len(plugins) == 1 and not isinstance(value, list) else plugins
        elif name == "follow" and isinstance(value, dict) and isinstance(defaults.get(name), dict):
            merged[name] = _table_over(defaults[name], value)
        else:
            merged[name] = value if name == "records" else _over(merged.get(name), value)
    return merged


def _options_over(default: Any, stage: str, use: Use) -> Any:
    own = {} if use.options is None else use.options
    if isinstance(default, dict) and not isinstance(own, dict):
        # Only the plugin knows which key its short form stands for. If it refuses the value, that is reported later.
        with suppress(ValidationError, UntemplateError):
            keys = registry.configure(stage, use.name, own).options.model_fields_set
            own = dict.fromkeys(keys, own) if len(keys) == 1 else own
    return _over(default, own)


def _over(default: Any, own: Any) -> Any:
    if isinstance(default, dict) and isinstance(own, dict):
        return default | {name: _over(default.get(name), value) for name, value in own.items()}
    return own
