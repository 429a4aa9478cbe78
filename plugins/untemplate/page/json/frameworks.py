"""Undoes the encodings in which web frameworks hand their data to the browser."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from untemplate.page.json.literals import strict

_ROW = re.compile(rb"([0-9a-f]*):(?:T([0-9a-f]+),)?")
_REFERENCE = re.compile(r"\$[L@QW]?([0-9a-f]+)((?::[^:]+)*)")  # Q marks a map's pairs, and W a set's items
_LITERALS = frozenset({"Date", "BigInt", "Object", "URL", "URLSearchParams", "RegExp"})
_PRESENTATION = frozenset({"children", "className", "style", "ref"})


def containers(value: Any) -> Iterator[Any]:
    """Each object and list in a value, once, in order. References may have made it cyclic."""
    pending, seen = [value], set()
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list) and id(value) not in seen:
            seen.add(id(value))
            yield value
            pending += reversed(value.values() if isinstance(value, dict) else value)


def _places(container: Any) -> list[tuple[Any, Any]]:
    return list(container.items() if isinstance(container, dict) else enumerate(container))


def flight(chunks: Iterable[str]) -> dict[str, list[Any]]:
    """React's flight data: the props of each client component, under the name of the first of them.

    A component's place in the tree differs from page to page, and the order of its props doesn't.
    """
    rows = _flight_rows("".join(chunks).encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode())
    found = list(containers([row for row in rows.values() if not isinstance(row, str)]))
    components = [each[3] for each in found if _is_element(each) and str(each[1]).startswith("$")]
    maps: list[tuple[dict[str, Any], list[Any]]] = []
    for container in found:
        for place, value in _places(container):
            if isinstance(value, str) and value.startswith("$") and value != "$":
                container[place] = content = _flight_value(value, rows)
                if value[1] == "Q" and isinstance(content, list):
                    container[place] = {}
                    maps.append((container[place], content))
    for mapping, pairs in maps:  # only now are the references in their pairs followed
        mapping.update((str(pair[0]), pair[1]) for pair in pairs if isinstance(pair, list) and len(pair) == 2)
    named: dict[str, list[Any]] = {}
    for props in components:
        if data := {key: value for key, value in props.items() if key not in _PRESENTATION and not _is_element(value)}:
            named.setdefault(next(iter(data)), []).append(data)
    return named


def _is_element(value: Any) -> bool:
    return isinstance(value, list) and len(value) >= 4 and value[0] == "$" and isinstance(value[3], dict)


def _flight_rows(stream: bytes) -> dict[str, Any]:
    rows, at = {}, 0
    while at < len(stream):
        head = _ROW.match(stream, at)
        if head and head[2]:  # a text, whose length is in bytes
            at = head.end() + int(head[2], 16)
            rows[head[1].decode()] = stream[head.end() : at].decode(errors="replace")
            continue
        at = stream.find(b"\n", at) + 1 or len(stream)
        if head:
            rows[head[1].decode()] = strict(stream[head.end() : at].decode(errors="replace"))
    return rows


def _flight_value(text: str, rows: dict[str, Any]) -> Any:
    if text[1] in "$Dn":  # an escaped dollar sign, a date, a big integer
        return text[1:] if text[1] == "$" else text[2:]
    reference = _REFERENCE.fullmatch(text)
    if reference is None:
        return None
    value = rows.get(reference[1])
    for key in reference[2].split(":")[1:]:
        if isinstance(value, list):
            index = 3 if key == "props" else int(key) if key.isdecimal() else len(value)
            value = value[index] if index < len(value) else None
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def devalued(table: list[Any]) -> Any:
    """Nuxt 3's payload: a flat list whose objects and lists hold the places of their values."""
    built: dict[int, Any] = {}

    def at(place: Any) -> Any:
        if type(place) is not int or not 0 <= place < len(table):
            return None
        if place not in built:
            entry = table[place]
            built[place] = None  # what a cycle finds
            if isinstance(entry, dict):
                entry = {key: at(inner) for key, inner in entry.items()}
            elif isinstance(entry, list):
                entry = tagged(*entry) if entry and isinstance(entry[0], str) else [at(inner) for inner in entry]
            built[place] = entry
        return built[place]

    def tagged(tag: str, *rest: Any) -> Any:
        if tag in ("Map", "null"):
            pairs = zip(rest[::2], rest[1::2], strict=False)
            return {
                key if tag == "null" else str(at(key)): at(inner) for key, inner in pairs if type(key) in (int, str)
            }
        if tag == "Set":
            return [at(inner) for inner in rest]
        if not rest or (tag in _LITERALS and (tag != "URL" or isinstance(rest[0], str))):
            return rest[0] if rest else None
        value = at(rest[0])
        if tag in ("EmptyRef", "EmptyShallowRef") and isinstance(value, str):  # it is JSON again, or "_" for undefined
            return strict(value.replace("0n", "0"))
        return value

    return at(0)


def link_cache(block: Any) -> None:
    """Puts the objects of Apollo's and Relay's caches where a `__ref` names them."""
    found = list(containers(block))
    objects = {key: value for each in found if isinstance(each, dict) for key, value in each.items() if ":" in key}
    for container in found:
        for place, value in _places(container):
            if isinstance(value, dict) and isinstance(name := value.get("__ref"), str):
                container[place] = objects.get(name)
