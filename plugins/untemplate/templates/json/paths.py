"""Follows a path through JSON, leniently: one object does for a list of them, and a name for its object."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from untemplate.model.errors import PageError
from untemplate.model.json_template import EACH, Path
from untemplate.page.json.literals import strict

MAX_STEPS = 5_000_000  # references let a small block stand for an endless one
PLAIN_KEYS = ("@value", "text", "name", "url", "contentUrl")
# Keys that only hold a record's own keys, in GraphQL, JSON:API, schema.org's lists and content systems.
WRAPPERS = frozenset(
    {"node", "nodes", "edges", "item", "attributes", "fields", "properties", "data", "_source", "rendered"}
)
_ID_KEYS = ("id", "slug", "handle", "sku", "uid", "uuid")
_ID = re.compile(
    r"(?<=\().+(?=\))"  # a query's arguments
    r"|(?<=^[A-Z]):.+|(?<=[a-z]:)(?<!og:)(?=.*\d).+"  # a cache's Type:id
    r"|(?<![^\W_])(?=[a-zA-Z]*\d[a-zA-Z]*\d)(?:[0-9a-f-]{32,}|[^\W_]{10,})(?![^\W_])"  # a hash
    r"|^\d+$|(?<![^\W_])\d{3,}(?![^\W_])"
)


def opened(value: Any) -> Any:
    """JSON that is kept as a text inside JSON counts as its value."""
    if isinstance(value, str) and value.startswith(('{"', "[{", '["')):
        return strict(value) or value
    return value


def items(value: Any) -> list[Any]:
    """A list's items. Lists of objects inside it are joined, and one of plain values is a row with numbered keys."""
    if not isinstance(value, list):
        return [] if value is None else [value]
    found: list[Any] = []
    for item in value:
        if not isinstance(item, list):
            found.append(item)
        elif item and isinstance(item[0], dict):
            found += item
        elif item:
            found.append({f"column_{number}": cell for number, cell in enumerate(item, 1)})
    return found


def step_for(key: str, value: Any) -> str:
    """The key, with `*` for the part of it that is an id."""
    if isinstance(value, dict):
        return "*" if any(value.get(name) == key for name in _ID_KEYS) else _without_id(key)
    return _without_id(key) if isinstance(value, list) else key


@lru_cache(maxsize=4096)
def _without_id(key: str) -> str:
    return _ID.sub("*", key) if len(key) < 500 else "*"


@lru_cache(maxsize=4096)
def words(key: str) -> str:
    """`unitPrice` and `unit_price` are "unit price"."""
    return " ".join(
        re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", key))
    ).lower()


def plain_key(value: dict[str, Any]) -> str | None:
    """The key whose value stands for the whole object: a person's name, a step's text, a picture's address."""
    keys = ("url", "contentUrl") if value.get("@type") == "ImageObject" else PLAIN_KEYS
    return next((key for key in keys if isinstance(value.get(key), str) and value[key]), None)


class Walk:
    """The reading of one page."""

    def __init__(self) -> None:
        self._steps = 0

    def follow(self, value: Any, path: Path) -> Any:
        """What is at the path's end: in a list for each list on the way, with None where an item lacks it."""
        for at, step in enumerate(path):
            value = opened(value)
            if step == EACH:
                return self._each(items(value), path[at + 1 :])
            if isinstance(step, tuple):
                found = [item for item in items(value) if isinstance(item, dict) and item.get(step[0]) == step[1]]
                value = found[0] if len(found) == 1 else found
            elif isinstance(value, list):
                return self._each([item for item in items(value) if not isinstance(item, list)], path[at:])
            elif not isinstance(value, dict):
                return value if path[at:] == ("name",) and isinstance(value, str) else None
            elif "*" in step:
                return self._each(
                    [inner for key, inner in value.items() if step_for(key, inner) == step], path[at + 1 :]
                )
            else:
                value = value.get(step)
        return value

    def _each(self, found: list[Any], path: Path) -> list[Any]:
        self._steps += len(found)
        if self._steps > MAX_STEPS:
            raise PageError(f"reading the page's JSON takes more than {MAX_STEPS:,} steps")
        return [self.follow(item, path) for item in found]
