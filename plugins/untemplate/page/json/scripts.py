"""Cuts a page's text into its scripts and the markup between them, with no tree."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from untemplate.model.memo import per_page
from untemplate.model.page import Page

_OPENING = re.compile(r"""<(?:!--|(script|style|textarea)(?=[\s>])((?:[^>"']++|"[^"]*+"|'[^']*+'|["'])*+)>?)""", re.I)
_CLOSING = {tag: re.compile(f"</{tag}", re.I) for tag in ("script", "style", "textarea")}
_COMMENT_END = re.compile("-->")
_ATTRIBUTE = re.compile(r"""([\w:-]++)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+)))?""")


@dataclass
class Script:
    head: str
    text: str
    readable: bool = False  # as JSON; set when it has been read

    @cached_property
    def attributes(self) -> dict[str, str]:
        return {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(self.head)}

    @property
    def type(self) -> str:
        return self.attributes.get("type", "").lower()


@dataclass(frozen=True)
class Cut:
    scripts: list[Script]
    between: list[str]  # less comments and styles

    @cached_property
    def markup(self) -> str:
        return "".join(self.between)


@per_page
def cut(page: Page) -> Cut:
    text, at, found = page.text, 0, Cut([], [])
    while opening := _OPENING.search(text, at):
        tag = (opening[1] or "").lower()
        closing = _CLOSING.get(tag, _COMMENT_END).search(text, opening.end() if tag else opening.start() + 2)
        found.between.append(text[at : opening.start()])
        end = closing.start() if closing else len(text)
        if tag == "script":
            found.scripts.append(Script(opening[2], text[opening.end() : end]))
        at = end if tag else end + len("-->")
    found.between.append(text[at:])
    return found
