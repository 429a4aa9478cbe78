"""Words pydantic's errors for the person who wrote the spec."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from untemplate.spec.base import Key

_SHAPES = {
    "string": "a text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "tuple": "a list",
    "list": "a list",
    "dict": "`key: value` pairs",
    "model": "`key: value` pairs",
}


def nearest(word: str, choices: Iterable[str]) -> str:
    """A question that offers the choice most like the word, or ""."""
    by_lower = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower(), by_lower, 1, cutoff=0.7)
    return f"did you mean {by_lower[close[0]]!r}? " if close else ""


def explain(failure: ValidationError, model: type[BaseModel], written: Any) -> Iterator[tuple[Key, str]]:
    """One message for each wrong key. Of a union's complaints, those of the member that got furthest count."""
    found: dict[Key, list[ErrorDetails]] = {}
    for error in failure.errors(include_url=False):
        found.setdefault(_key(error, written), []).append(error)
    for key, errors in found.items():
        specific = [error for error in errors if not _expected(error)]
        if specific:
            yield from ((key, _message(error, model)) for error in specific)
        elif not any(len(other) > len(key) and other[: len(key)] == key for other in found):
            given = errors[0]["input"]
            expected = " or ".join(dict.fromkeys(map(_expected, errors)))
            hint = nearest(given, re.findall(r"'(.*?)'", expected)) if isinstance(given, str) else ""
            yield key, f"is {_described(given)}; {hint}write {expected}"


def _key(error: ErrorDetails, written: Any) -> Key:
    """The part of the error's place that the spec has: not the names of a union's members, nor a shorthand's."""
    key: list[str | int] = []
    for part in error["loc"]:
        in_list = isinstance(written, list | tuple) and isinstance(part, int) and part < len(written)
        if in_list or (isinstance(written, Mapping) and part in written):
            key.append(part)
            written = written[part]
    return tuple(key)


def _expected(error: ErrorDetails) -> str:
    if error["type"] == "literal_error":
        return str(error["ctx"]["expected"])
    shape, _, problem = error["type"].partition("_")
    return _SHAPES.get(shape, "") if problem in ("type", "parsing", "from_float", "attributes_type") else ""


def _described(given: Any) -> str:
    if given is None:
        return "empty"
    if isinstance(given, Mapping | list | tuple):
        return "a mapping" if isinstance(given, Mapping) else "a list"
    return str(given).lower() if isinstance(given, bool) else repr(given)[:60]


def _message(error: ErrorDetails, model: type[BaseModel]) -> str:
    last = str(error["loc"][-1]) if error["loc"] else ""
    if error["type"] == "missing":
        return f"the key `{last}` is missing; add it"
    if error["type"] != "extra_forbidden":
        return re.sub(r"^(Value error, |Input |\w+ (?=should))", "", error["msg"]).replace(" after validation", "")
    keys = _keys_at(model, error["loc"][:-1])
    if last.replace("-", "_") in keys and last.replace("-", "_") in ("rich_block", "label_assign"):
        return "is given in both spellings; keep one"
    if ":" in last and last.partition(":")[0] in keys:
        return "put a space after the colon"
    if not keys:
        return "unknown key; this takes none"
    return f"unknown key; {nearest(last, keys)}the keys here are {', '.join(keys)}"


def _keys_at(model: type[BaseModel], place: Key) -> list[str]:
    models = [model]
    free = False  # the next part is a key that the user chose
    for part in place:
        fields = [] if free else [known.model_fields[part] for known in models if part in known.model_fields]
        free = any(getattr(field.annotation, "__origin__", None) is dict for field in fields)
        models = [inner for field in fields for inner in models_in(field.annotation)] or models
    names = (field.alias or name for known in models for name, field in known.model_fields.items())
    return sorted({name for name in names if name != "folder"})


def models_in(annotation: Any) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for argument in get_args(annotation) for model in models_in(argument)]
