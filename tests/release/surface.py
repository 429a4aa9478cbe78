"""Lists the public surface, a fact a line: python -m tests.release.surface > tests/release/surface.txt

A release writes the file anew. Between releases its lines must all stay true, and more may be added to the code.
"""

import ast
import dataclasses
import inspect
import pkgutil
import typing
from importlib import import_module
from importlib.metadata import entry_points

import msgspec
import typer

import untemplate.model
from untemplate.cli.app import app
from untemplate.spec.schema import json_schema
from untemplate.storage.audit import RunResult

MODULES = ["untemplate", "untemplate.hookspecs", "untemplate.testing", "untemplate.airflow"]


def facts():
    inner = (f"untemplate.model.{each.name}" for each in pkgutil.iter_modules(untemplate.model.__path__))
    for module in map(import_module, [*MODULES, *inner]):
        for name in getattr(module, "__all__", None) or defined_in(module):
            yield from of_value(f"{module.__name__}.{name}", getattr(module, name))
    yield from (f"a run's result has {name}" for name in RunResult.__struct_fields__)
    yield from (
        f"entry point {entry.name}" for entry in entry_points(group="untemplate") if entry.dist.name == "untemplate"
    )
    schema = json_schema()
    yield from spec_keys("spec", schema, schema["$defs"])
    yield from of_command("untemplate", typer.main.get_command(app))


def defined_in(module):
    for node in ast.parse(inspect.getsource(module)).body:
        targets = getattr(node, "targets", None) or [getattr(node, "target", node)]
        names = (getattr(each, "id", None) or getattr(each, "name", "_") for each in targets)
        yield from (name for name in names if not name.startswith("_") and name != "T")


def of_value(name, value):
    yield name
    if typing.get_origin(value) is typing.Literal:
        yield from (f"{name} may be {choice!r}" for choice in typing.get_args(value))
    elif inspect.isfunction(value):
        yield from of_call(name, value)
    elif inspect.isclass(value):
        yield from (f"{name} extends {base.__name__}" for base in value.__mro__[1:] if is_ours(base))
        if dataclasses.is_dataclass(value) or issubclass(value, msgspec.Struct) or "__init__" in vars(value):
            yield from of_call(name, value)
        members = {key: each for base in filter(is_ours, value.__mro__[::-1]) for key, each in vars(base).items()}
        for key, member in members.items():
            if not key.startswith(("_", "model_")):
                yield from of_value(f"{name}.{key}", member) if inspect.isfunction(member) else [f"{name}.{key}"]


def is_ours(kind):
    return kind.__module__.startswith("untemplate")


def of_call(name, function):
    parameters = list(inspect.signature(function).parameters.values())
    named = [each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    yield f"{name} needs ({', '.join(each.name for each in named if each.default is each.empty)})"
    for position, each in enumerate(named):
        yield f"{name} takes {each.name}" + (f" at {position}" if each.kind is each.POSITIONAL_OR_KEYWORD else "")


def spec_keys(path, schema, definitions, inside=()):
    if reference := schema.get("$ref", "").rpartition("/")[2]:
        if reference not in inside:
            yield from spec_keys(path, definitions[reference], definitions, (*inside, reference))
        return
    yield from (f"{path} may be {choice!r}" for choice in schema.get("enum", ()))
    for key, inner in schema.get("properties", {}).items():
        yield f"{path}.{key}"
        yield from spec_keys(f"{path}.{key}", inner, definitions, inside)
    for inner in (*schema.get("anyOf", ()), schema.get("items"), schema.get("additionalProperties")):
        if isinstance(inner, dict):
            yield from spec_keys(path, inner, definitions, inside)


def of_command(name, command):
    yield f"command {name}"
    flags = (flag for each in command.params for flag in (*each.opts, *each.secondary_opts) if flag.startswith("-"))
    yield from (f"command {name} {flag}" for flag in flags)
    for word, inner in getattr(command, "commands", {}).items():
        yield from of_command(f"{name} {word}", inner)


if __name__ == "__main__":
    print(*sorted(set(facts())), sep="\n")
