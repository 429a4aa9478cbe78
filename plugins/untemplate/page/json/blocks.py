"""Finds the JSON that a page carries. Each block has a name that is the same on all pages of a site.

body              the page is a JSON response       ld+json           JSON-LD's items, by type
script:ID         a script of a JSON type           item              of those, the ones about the page itself
variable:NAME     what a script assigns or passes   flight            Next.js flight data
attribute:NAME    the values of an attribute        response:PATH     what the browser fetched for the page
"""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from untemplate.model.fetching import RESPONSES
from untemplate.model.page import Page
from untemplate.page.json import frameworks, schema_org
from untemplate.page.json.literals import Unreadable, literal, strict
from untemplate.page.json.scripts import Script, cut

BODY, LINKED, ITEM, FLIGHT = "body", "ld+json", "item", "flight"

_WRAPPING = re.compile(
    r"(?:[\s;,\ufeff]++|(?://|/\*)?\s*(?:<!\[CDATA\[|\]\]>|<!--|-->)(?:\s*\*/)?|//[^\n]*+|/\*.*?\*/)*+", re.S
)
_GUARD = re.compile(r"\s*(?:\)\]\}',?|while ?\(1\);|for ?\(;;\);)?\s*(?=[{\[])")  # against inclusion as a script
_HANDED_OVER = re.compile(
    r"""=\s*+(?=[{\[]|JSON\.parse\(|\(function\(|["']\{\\?")|\(\s*+(?=\[?\s*+\{\s*+"|JSON\.parse\()"""
)
_RECEIVER = re.compile(r"""(?<![\w$.])[\w$]++(?:\.[\w$]++|\[["'][^"']*+["']\])*+(?=\s*$)""")
_SUBSCRIPT = re.compile(r"""\[["']([^"']*)["']\]""")
_GLOBAL = re.compile(r"^(?:window|self|globalThis)\.")
_PUSH = re.compile(r"__next_f\.push\(\s*(?=\[)")
_JSON_ATTRIBUTE = re.compile(
    r"""=(?:"(\[?\s*\{\s*(?:&quot;|&#34;|&#x22;|')[^"]*+)"|'(\[?\s*\{\s*(?:"|&quot;)[^']*+)')"""
)
_ATTRIBUTE_NAME = re.compile(r"(?<![\w:.-])[\w:.-]++$")
_ID = re.compile(r"(?<![^\W_])(?=[a-fA-F-]*\d)[0-9a-fA-F-]{8,}(?![^\W_])|\d++(?![a-z])")
NAME_LENGTH = 100  # characters before a value that are searched for its name
MAX_LITERALS = 2000  # in one script; each that is not strict JSON costs a pass over the script
MIN_NAME_LENGTH = 3  # shorter names are a minified program's own

Found = Iterator[tuple[str, Any]]


def block(page: Page, name: str) -> Any:
    """The block of this name, or None. Several blocks of one name make a list. No others are decoded."""
    if ("json", name) not in page.memo:
        kind = name.partition(":")[0]
        found = _gathered(_FINDERS[kind](page, name)) if kind in _FINDERS else {}
        page.memo["json", name] = found.get(name)
    return page.memo["json", name]


def blocks(page: Page) -> dict[str, Any]:
    """All of the page's blocks, by name."""
    if "json" not in page.memo:
        kinds = [BODY] if is_json(page) else list(_FINDERS)
        page.memo["json"] = {name: each for kind in kinds for name, each in _gathered(_FINDERS[kind](page, "")).items()}
        page.memo.update({("json", name): each for name, each in page.memo["json"].items()})
    found: dict[str, Any] = page.memo["json"]
    return found


def is_json(page: Page) -> bool:
    """Whether the page is a JSON response, and no HTML."""
    return block(page, BODY) is not None


def main_item(page: Page) -> dict[str, Any] | None:
    """The schema.org item that the page is about: evidence that the page is one record."""
    found = block(page, ITEM) or {}
    name = schema_org.main_type(found, cut(page).markup) if found else None
    return None if name is None else {**found[name], "@type": name}


def unreadable(page: Page) -> list[str]:
    """The names of the scripts that say they are JSON, and are not."""
    declared = [script for script in cut(page).scripts if "json" in script.type and script.text.strip()]
    return [_script_name(script) for script in declared if not script.readable and _declared(script) is None]


def _gathered(found: Found) -> dict[str, Any]:
    named: dict[str, list[Any]] = {}
    with suppress(RecursionError):  # what nests that deep is no data
        for name, value in found:
            if value or (value is not None and not name.startswith("variable:")):
                named.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in named.items()}


def _linked_up(value: Any, text: str) -> Any:
    if "__ref" in text:
        frameworks.link_cache(value)
    return value


def _response(text: str) -> Any:
    guard = _GUARD.match(text)
    if guard is None:
        return None
    value = strict(text[guard.end() :])
    if value is None:
        lines = [strict(line) for line in text.split("\n") if line.strip()]
        return lines if all(isinstance(line, dict) for line in lines) else None
    return _linked_up(value, text)


def _declared(script: Script) -> list[Any] | None:
    """The values in a script of a JSON type; None if it is beyond reading."""
    text = script.text
    for attempt in (text, html.unescape(text)) if "&" in text else (text,):
        values: list[Any] = []
        at = 0
        with suppress(Unreadable):
            while (gap := _WRAPPING.match(attempt, at)) and gap.end() < len(attempt):
                if values and attempt[gap.end()] not in "{[":
                    break
                value, at = literal(attempt, gap.end())
                values.append(value)
            if all(isinstance(value, dict | list) for value in values):
                script.readable = True
                return values
    return None


def _script_name(script: Script) -> str:
    if "ld+json" in script.type:
        return LINKED
    marks = [name for name in script.attributes if name.startswith("data-")]
    return "script:" + _ID.sub("*", script.attributes.get("id") or min(marks, default=""))


def _body(page: Page, wanted: str) -> Found:
    yield BODY, _response(page.text)


def _linked(page: Page, wanted: str) -> Found:
    scripts = {script.text: script for script in cut(page).scripts if "ld+json" in script.type}.values()
    yield LINKED, schema_org.by_type([value for script in scripts for value in _declared(script) or ()]) or None


def _item(page: Page, wanted: str) -> Found:
    if items := block(page, LINKED):
        yield ITEM, schema_org.subjects(items, cut(page).markup)


def _scripts(page: Page, wanted: str) -> Found:
    for script in cut(page).scripts:
        if "json" in script.type and (name := _script_name(script)) != LINKED and wanted in ("", name):
            for value in _declared(script) or ():
                is_nuxt = name == "script:__NUXT_DATA__" or "data-nuxt-data" in script.attributes
                yield (
                    name,
                    frameworks.devalued(value)
                    if is_nuxt and isinstance(value, list)
                    else _linked_up(value, script.text),
                )


def _variables(page: Page, wanted: str) -> Found:
    word = max(re.findall(r"[\w$]+", wanted.partition(":")[2]), key=len, default="")
    programs = (script.text for script in cut(page).scripts if word in script.text and "json" not in script.type)
    for text in dict.fromkeys(programs):
        if "__next_f.push" not in text[:NAME_LENGTH]:
            yield from islice(_handed_over(text), MAX_LITERALS)


def _handed_over(text: str) -> Found:
    """The literals that a script assigns, or passes to a function; None for one that can't be read."""
    at = 0
    while sign := _HANDED_OVER.search(text, at):
        at = sign.end()
        receiver = _RECEIVER.search(text[max(0, sign.start() - NAME_LENGTH) : sign.start()])
        name = _GLOBAL.sub("", _SUBSCRIPT.sub(r".\1", receiver[0])) if receiver else ""
        if len(name) >= MIN_NAME_LENGTH and (name == "__NUXT__" or not text.startswith("(", at)):
            try:
                value, at = literal(text, at)
            except Unreadable as error:
                value, at = None, max(at, error.position)
            value = strict(value) if isinstance(value, str) else value
            yield "variable:" + _ID.sub("*", name), _linked_up(value, text[sign.end() : at])


def _flight(page: Page, wanted: str) -> Found:
    chunks = []
    for script in cut(page).scripts:
        at = 0
        with suppress(Unreadable):
            while push := _PUSH.search(script.text, at):
                pushed, at = literal(script.text, push.end())
                chunks += [chunk for chunk in pushed[1:2] if pushed[0] == 1 and isinstance(chunk, str)]
    yield FLIGHT, frameworks.flight(chunks) or None


def _attributes(page: Page, wanted: str) -> Found:
    markup, seen = cut(page).markup, set()
    for found in _JSON_ATTRIBUTE.finditer(markup):
        before = _ATTRIBUTE_NAME.search(markup[max(0, found.start() - NAME_LENGTH) : found.start()])
        name = f"attribute:{before[0].lower()}" if before else None
        if name and wanted in ("", name) and (name, found[0]) not in seen:
            seen.add((name, found[0]))
            with suppress(Unreadable):
                yield name, literal(html.unescape(found[1] or found[2]))[0]


def _responses(page: Page, wanted: str) -> Found:
    for url, text in dict.fromkeys((each["url"], each["text"]) for each in page.meta.get(RESPONSES, ())):
        # A part of the path that the page's own address has too, such as a slug, names the record.
        own = {*page.url.rstrip("/").split("/")[-1:]} - {""}
        parts = urlsplit(url).path.split("/")
        path = "/".join("*" if part.removesuffix(".json") in own and "-" in part else part for part in parts)
        name = "response:" + _ID.sub("*", re.sub(r"/_next/data/[^/]+", "/_next/data/*", path))
        if wanted in ("", name):
            yield name, _response(text)


_FINDERS: dict[str, Callable[[Page, str], Found]] = {
    BODY: _body,
    ITEM: _item,
    LINKED: _linked,
    "script": _scripts,
    FLIGHT: _flight,
    "variable": _variables,
    "attribute": _attributes,
    "response": _responses,
}


def objects(page: Page) -> Iterator[dict[str, Any]]:
    """Each object in all of the page's JSON, once."""
    return (each for each in frameworks.containers(blocks(page)) if isinstance(each, dict))
