"""Reads a JSON template's records from a page. Only a template with an anchor needs the page's tree."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin

from w3lib.html import get_base_url

from untemplate.model.flat_tree import holders_of, ways_to
from untemplate.model.json_template import JsonField, JsonTemplate, Path
from untemplate.model.memo import per_page
from untemplate.model.page import Page
from untemplate.model.records import Record, Value
from untemplate.model.tree import TEXT, Document, Node
from untemplate.page.json.blocks import block
from untemplate.page.json.schema_org import SECTIONS, titled
from untemplate.page.json.scripts import cut
from untemplate.templates.json.paths import Walk, items, opened, plain_key

# Only HTML's own tags, so that "<unknown>" and "a <b" stay the texts they are.
_TAG = re.compile(r"</[a-zA-Z][\w:-]*>|<(?:br|hr|p|li|img)(?:\s[^<>]*|/)?>", re.I)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]\w{1,30});")
_ENUMERATION = re.compile(r"https?://schema\.org/(?=\w+$)")
_NO_TEXT = re.compile("[\ud800-\udfff\0]")
MAX_NESTING = 8  # of lists in one field's value


def records(template: JsonTemplate, page: Page) -> list[Record]:
    walk = Walk()
    if template.records is None:
        roots = {
            path: _subject(page, path) for path in {each.path[: each.root or 1] for each in template.fields.values()}
        }
        cuts = [(name, field.path, field.root or 1) for name, field in template.fields.items()]
        found = [{name: walk.follow(roots[path[:at]], path[at:]) for name, path, at in cuts}]
    else:
        fields = template.fields.items()
        found = [{name: walk.follow(item, field.path) for name, field in fields} for item in entries(template, page)]
    read = [
        Record({name: value for name, raw in each.items() if (value := _value(raw, template.fields[name], page))})
        for each in found
    ]
    if template.anchor is not None:
        marks = [
            _value(walk.follow(item, template.anchor.path), template.anchor, page) for item in entries(template, page)
        ]
        return _anchored(read, marks, template.anchor.address, page)
    return read if template.is_list or read[0].values else []


def _anchored(found: list[Record], marks: list[Value], by_link: bool, page: Page) -> list[Record]:
    """The records that have a mark of their own, each with the first node that shows it."""
    nodes: dict[str | None, Node] = {}
    for node in _towards({mark for mark in marks if isinstance(mark, str)}, by_link, page):
        if by_link and (address := node.attr("href")):
            nodes.setdefault(page.absolute(address), node)
        elif not by_link and node.tag == TEXT:
            nodes.setdefault(node.text, node)
    counts = Counter(map(str, marks))
    return [
        Record(record.values, [nodes[mark]])
        for record, mark in zip(found, marks, strict=True)
        if isinstance(mark, str) and counts[mark] == 1 and mark in nodes
    ]


def _towards(marks: set[str], by_link: bool, page: Page) -> Iterator[Node]:
    """In page order, the nodes of the branches that may show a mark. No other branch is built."""
    root, starts = page.root, "".join("\n" + mark for mark in marks)
    assert root.element is not None
    if by_link:
        ways = ways_to(
            each for each in root.element.select("[href]") if page.absolute(each.attr("href") or "") in marks
        )
    else:  # a comment may cut a text in two
        ways = ways_to(holders_of(root.element, lambda text: "\n" + root.tidied(text) in starts))
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += [each for each in reversed(node.children) if each.element is None or each.element in ways]


def _subject(page: Page, path: Path) -> Any:
    """Where a page has several objects in the place of its one, only its title can tell which is meant."""
    found = follow(page, path)
    if len(path) == 1 or not isinstance(found, list):
        return found
    rivals = list(_objects(found, MAX_NESTING))
    return rivals[0] if len(rivals) == 1 else titled(rivals, cut(page).markup)


def follow(page: Page, path: Path) -> Any:
    assert isinstance(path[0], str)
    return Walk().follow(block(page, path[0]), path[1:])


def listed(page: Page, path: Path) -> list[dict[str, Any]]:
    """The objects at the path's end."""
    return list(_objects(follow(page, path), MAX_NESTING))


def entries(template: JsonTemplate, page: Page) -> list[dict[str, Any]]:
    """The items of the template's list that are records."""
    keys = template.keys
    return [
        item
        for item in listed(page, template.records or ())
        if 2 * sum(key in item for key in keys) > len(keys) or not keys
    ]


def _objects(value: Any, depth: int) -> Iterator[dict[str, Any]]:
    if isinstance(value := opened(value), dict):
        yield value
    elif isinstance(value, list) and depth:
        for item in value:
            yield from _objects(item, depth - 1)


def _value(raw: Any, field: JsonField, page: Page, depth: int = MAX_NESTING) -> Value:
    if raw is None:
        return None
    if isinstance(raw, list):
        found = [_value(item, field, page, depth - 1) for item in raw] if depth else []
        return found if any(found) else None
    if isinstance(raw, dict):
        key = plain_key(raw)
        text = _value(raw[key], field, page) if key else None
        return [*_headings(raw, text), text] if field.headed and isinstance(text, str) else text
    raw = raw if isinstance(raw, str) else str(raw).lower()
    if field.between and raw:
        raw = raw.join(field.between)
    if field.address:
        return _absolute(_unescaped(_NO_TEXT.sub("", raw)).strip(), page)
    found_lines = lines(raw)
    return (list(found_lines) if field.lines else " ".join(found_lines)) or None


def _headings(step: dict[str, Any], text: str) -> list[str]:
    """A step's name is often just the start of its text."""
    names = (" ".join(lines(name)) for name in (*items(step.get(SECTIONS)), step.get("name")) if isinstance(name, str))
    return [name for name in names if not text.startswith(name.rstrip(".…"))]


def lines(text: str) -> list[str]:
    """A text's paragraphs as a reader would see them, with no markup."""
    if text.isprintable() and "<" not in text and "&" not in text and not text.startswith("http"):  # as most are
        return [line] if (line := " ".join(text.split())) else []
    if not text.isascii() or "\0" in text:
        text = _NO_TEXT.sub("\ufffd", text)
    if not _TAG.search(text):
        text = _unescaped(_ENUMERATION.sub("", text) if text.startswith("http") else text)
    if _TAG.search(text):
        text = Document(re.sub(r"\s", " ", text)).root.raw
    return [line for raw in text.splitlines() if (line := " ".join(raw.split()))]


def _unescaped(text: str) -> str:
    """Sites often escape twice. An entity with no semicolon is none: `?a=1&copy=2`."""
    for _ in range(2 * ("&" in text)):
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text


def _absolute(address: str, page: Page) -> str | None:
    if not address or address.startswith(("https://", "http://")):
        return address or None
    try:
        return urljoin(_base_url(page), address)
    except ValueError:
        return None


@per_page
def _base_url(page: Page) -> str:
    """`Page.base_url` would build the tree."""
    return get_base_url(page.text.partition("</head")[0], page.url)
