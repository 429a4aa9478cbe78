"""A request's parameters, wherever they are: in its query, its path, a form body or a JSON body."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeAlias
from urllib.parse import quote, unquote_plus

from msgspec.structs import replace

from untemplate.crawling.messages import Request

Slot: TypeAlias = tuple[str, ...]  # the place, and then the keys down to the value

ADDRESS, BODY, HEADER, PATH = "address", "body", "header", "path"

_PAGE_IN_PATH = re.compile(r"(?i)(?<=/page/)\d+|(?<=/page-)\d+")
_LAST_IN_PATH = re.compile(r"(?<=\w[/_-])\d+(?=/?$|\.[a-z]+$)")


def parameters(request: Request) -> dict[Slot, Any]:
    path, query = _parts(request.url)
    found = dict(_leaves(_fields(query), (ADDRESS,)))
    if _is_json(request):
        found |= _leaves(json.loads(request.body), (BODY,))
    elif _is_form(request):
        found |= _leaves(_fields(request.body.decode("latin-1")), (BODY,))
    if number := _PAGE_IN_PATH.search(path):
        found[PATH, "page"] = number[0]
    elif number := _LAST_IN_PATH.search(path):
        found[PATH, "last"] = number[0]
    return found


def has_body(request: Request) -> bool:
    return _is_json(request) or _is_form(request)


def slot_named(request: Request, name: str, place: str | None) -> Slot:
    """The slot that a spec means. A name that the request has once, however deep, needs no keys before it."""
    known = [slot for slot in parameters(request) if place in (None, slot[0])]
    exact = [slot for slot in known if ".".join(slot[1:]) == name]
    for slots in (exact, [slot for slot in known if slot[-1] == name]):
        if slots:
            return slots[-1]
    place = place or (BODY if has_body(request) else ADDRESS)
    is_nested = (place == BODY and _is_json(request)) or any(slot[:2] == (place, name.split(".")[0]) for slot in known)
    return (place, *name.split(".")) if is_nested else (place, name)


def with_value(request: Request, slot: Slot, value: Any) -> Request:
    """All else stays as it was written."""
    path, query = _parts(request.url)
    place, *keys = slot
    if place == HEADER:
        return replace(request, headers=request.headers | {keys[0]: _text(value)})
    if place == PATH:
        number = _PAGE_IN_PATH if keys == ["page"] else _LAST_IN_PATH
        return replace(request, url=number.sub(str(value), path, 1) + (query and f"?{query}"))
    if place == ADDRESS:
        return replace(request, url=f"{path}?{_with_field(query, keys, value)}")
    if _is_json(request):
        return replace(request, body=json_body(_with_key(json.loads(request.body), keys, value)))
    return replace(request, body=_with_field(request.body.decode("latin-1"), keys, value).encode("latin-1"))


def json_body(value: Any) -> bytes:
    return _text(value).encode(errors="backslashreplace")


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _parts(url: str) -> tuple[str, str]:
    path, _, query = url.partition("#")[0].partition("?")
    return path, query


def _is_json(request: Request) -> bool:
    return bool(request.body) and "json" in request.headers.get("Content-Type", "")


def _is_form(request: Request) -> bool:
    return "urlencoded" in request.headers.get("Content-Type", "")


def _is_query(value: Any) -> bool:
    """A JSON body may hold its parameters as one text, written like an address's query."""
    return isinstance(value, str) and re.match(r"\w+=", value) is not None


def _fields(query: str) -> dict[str, Any]:
    """A field may hold a JSON object, as GraphQL's `variables` does."""
    fields: dict[str, Any] = {}
    for name, _, value in (pair.partition("=") for pair in query.split("&") if pair):
        fields[unquote_plus(name)] = text = unquote_plus(value)
        if text.startswith("{"):
            with suppress(ValueError, RecursionError):
                fields[unquote_plus(name)] = json.loads(text)
    return fields


def _with_field(query: str, keys: list[str], value: Any) -> str:
    text = _text(_with_key(_fields(query).get(keys[0]), keys[1:], value))
    pairs = [pair for pair in query.split("&") if pair]
    names = [unquote_plus(pair.partition("=")[0]) for pair in pairs]
    at = names.index(keys[0]) if keys[0] in names else len(pairs)
    name = pairs[at].partition("=")[0] if at < len(pairs) else quote(keys[0], safe="$")
    return "&".join([*pairs[:at], f"{name}={quote(text, safe='', errors='replace')}", *pairs[at + 1 :]])


def _with_key(holder: Any, keys: list[str], value: Any) -> Any:
    if not keys:
        return str(value) if isinstance(holder, str) and type(value) is int else value
    if _is_query(holder):
        return _with_field(holder, keys, value)
    if isinstance(holder, list) and keys[0].isdecimal():
        return [_with_key(each, keys[1:], value) if at == int(keys[0]) else each for at, each in enumerate(holder)]
    known = holder if isinstance(holder, dict) else {}
    return known | {keys[0]: _with_key(known.get(keys[0]), keys[1:], value)}


def _leaves(value: Any, slot: Slot) -> Iterator[tuple[Slot, Any]]:
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from _leaves(inner, (*slot, key))
    elif isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict):  # a batch of one query
        yield from _leaves(value[0], (*slot, "0"))
    elif slot[-1] == "params" and _is_query(value):
        yield from _leaves(_fields(value), slot)
    elif len(slot) > 1:
        yield slot, value
