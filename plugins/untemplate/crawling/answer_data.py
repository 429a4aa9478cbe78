"""An API's answer as plain data, whether it came as JSON or XML, and the HTML that it may carry."""

from __future__ import annotations

import json
import re
import zlib
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import Any

from untemplate.model import xml_tree
from untemplate.model.errors import PageError
from untemplate.model.fetching import ENVELOPE, HEADERS
from untemplate.model.memo import per_page
from untemplate.model.page import Page
from untemplate.page.json.blocks import BODY, block
from untemplate.spec.pagination import HEADER

MAX_XML_DEPTH = 100


def plain_name(key: str) -> str:
    return re.sub(r"[^a-z0-9]", "", key.lower())


def whole(value: Any) -> int | None:
    text = str(value) if type(value) in (int, str) else ""
    return int(text) if re.fullmatch(r"[0-9]{1,15}", text) else None


@per_page
def data_of(page: Page) -> Any:
    """The page's JSON, or what its XML's root holds. None if it is something else."""
    if ENVELOPE in page.meta:
        return page.meta[ENVELOPE]
    if re.match(rb"(?:\xef\xbb\xbf)?\s*<", page.body[:200]):
        return _xml(page)
    found = block(page, BODY)
    if isinstance(found, dict):
        return {key: _decoded(value) for key, value in found.items()}
    return [] if found is None and page.body.strip() == b"[]" else found


def at_path(page: Page, path: str) -> Any:
    """The value at a place that a spec names."""
    if path.startswith(HEADER):
        return page.meta.get(HEADERS, {}).get(path.removeprefix(HEADER))
    value = data_of(page)
    for key in _keys(value, path):
        value = None if key is None else value[key]
    return value


def markup_at(page: Page, path: str) -> Page:
    """The HTML at this place, as a page. The rest of the answer goes along, with a mark for each record."""
    data, markup = data_of(page), at_path(page, path)
    if not isinstance(markup, str):
        return page
    envelope = _with(data, _keys(data, path), [zlib.crc32(each) for each in _records_in(markup)])
    if re.match(r"(?i)\s*<tr[\s>]", markup):  # a browser drops rows that stand in no table
        markup = f"<table>{markup}</table>"
    body = markup.encode(errors="replace")
    return replace(
        page, body=body, content_type="text/html; charset=utf-8", meta=page.meta | {ENVELOPE: envelope}, memo={}
    )


def place_of_markup(data: Any, depth: int = 2) -> str | None:
    """Where an answer has a run of records in HTML."""
    for key, value in data.items() if isinstance(data, dict) and depth else ():
        if isinstance(value, str) and value.lstrip().startswith("<") and len(_records_in(value)) > 1:
            return str(key)
        if inner := place_of_markup(value, depth - 1):
            return f"{key}.{inner}"
    return None


def _records_in(markup: str) -> list[bytes]:
    """The outermost elements of the commonest kind."""
    from lxml import etree

    root = etree.HTML(markup.encode(errors="replace"), etree.HTMLParser(encoding="utf-8", remove_comments=True))
    level = [] if root is None else root.findall("body/*")
    while len(level) == 1 and level[0].tag in ("div", "section", "ul", "ol", "table", "tbody"):
        kinds = Counter(map(_kind, level[0]))
        if level[0].tag in ("div", "section") and len(level[0]) > 1 and max(kinds.values()) == 1:
            break  # one record's parts
        level = list(level[0])
    level = [each for each in level if each.tag != "script" and ("".join(each.itertext()).strip() or len(each))]
    commonest = [kind for kind, _ in Counter(map(_kind, level)).most_common(1)]
    return [etree.tostring(each, with_tail=False) for each in level if _kind(each) in commonest]


def _kind(element: Any) -> tuple[str, str]:
    return element.tag, re.sub(r"\d|odd|even", "", element.get("class", "").strip().partition(" ")[0])


def _keys(value: Any, path: str) -> list[Any]:
    """Those that lead down a path, with None last if it leads nowhere. A key may have a dot: "@odata.count"."""
    keys: list[Any] = []
    while path:
        key, _, rest = path.partition(".")
        if isinstance(value, dict) and (own := [own for own in value if f"{path}.".startswith(f"{own}.")]):
            keys.append(max(own, key=len))
            path = path[len(keys[-1]) + 1 :]
        elif isinstance(value, list) and re.fullmatch(r"-?\d+", key) and -len(value) <= int(key) < len(value):
            keys.append(int(key))
            path = rest
        else:
            return [*keys, None]
        value = value[keys[-1]]
    return keys


def _with(holder: Any, keys: list[Any], value: Any) -> Any:
    if not keys:
        return value
    copy = holder.copy()
    copy[keys[0]] = _with(holder[keys[0]], keys[1:], value)
    return copy


def _decoded(value: Any) -> Any:
    """Some services send their whole answer as one text, as in `{"d": "[{...}]"}`. A cursor in JSON has no list."""
    if isinstance(value, str) and re.match(r'\[\{|\[\]$|\{.*":\s*\[[{\]]', value):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


class XmlParts(dict[str, Any]):
    """An element's attributes and children, by name. A name that comes several times has a list."""


def _xml(page: Page) -> Any:
    try:
        root = xml_tree.parse(page.text, MAX_XML_DEPTH)
    except PageError:
        return None
    return None if root is None else _parts(root) or XmlParts()


def _parts(element: xml_tree.XmlElement) -> Any:
    found: dict[str, list[Any]] = defaultdict(list)
    for child in element.content:
        if not isinstance(child, str):
            found[child.name.rpartition(":")[2]].append(_parts(child))
    if not found and (text := "".join(map(str, element.content)).strip()):
        return text
    children = {name: each if len(each) > 1 or name == "link" else each[0] for name, each in found.items()}
    return XmlParts(element.attributes | children) or None
