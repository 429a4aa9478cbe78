"""What a copy keeps of a page's CSS: the arrangement and the type, and nothing that loads, hides, covers or colours."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

MAX_SHEET = 30_000
_NUMBER = r"(?:\d*\.)?\d+"
_GAP = r"(?:0|auto|[1-3]?\d(?:\.\d+)?px|(?:[0-2]?\.\d+|[0-2])r?em)(?: |$)"
_WORDS = r"[a-z -]+"
_ALLOWED = {
    "display": "block|inline|inline-block|flex|inline-flex|grid|list-item|table|table-row|table-cell",
    "flex-direction": "row|column",
    "(?:align-items|justify-content|text-align|vertical-align|font-style|text-decoration(?:-line)?)": _WORDS,
    "grid-template-columns": rf"(?:repeat\(|minmax\(|auto-fi(?:ll|t)|auto|{_NUMBER}(?:fr|px|%|r?em)?|[ ,)])+",
    "font-size": r"(?:1[1-9]|2\d|3[0-2])(?:\.\d+)?px|(?:0?\.[89]\d*|1(?:\.\d+)?|2)r?em",
    "font-weight": r"bold|normal|[4-9]00",
    "list-style(?:-type)?": "none",
    "border-collapse": "collapse",
    "width": "100%",
    "(?:margin|padding)(?:-(?:top|right|bottom|left))?|(?:row-|column-)?gap": f"(?:{_GAP})+",
}
_DECLARATION = re.compile("|".join(f"(?:{name}):(?:{value})" for name, value in _ALLOWED.items()))
_BORDER = re.compile(r"(border(?:-(?:top|right|bottom|left))?):[1-3]px solid\b.*")
_MAX_DECLARATION = 80
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_SELECTOR = re.compile(r"[\w\s.#>+~-]+")
_NAME = re.compile(r"[.#][\w-]+")


def declarations(style: str) -> str:
    return ";".join(filter(None, map(_kept, style.lower().replace("!important", "").split(";"))))


def _kept(written: str) -> str | None:
    name, _, value = written.partition(":")
    text = f"{name.strip()}:{' '.join(value.split())}"
    if border := _BORDER.fullmatch(text):
        return f"{border[1]}:1px solid var(--line)"
    if len(text) > _MAX_DECLARATION or not _DECLARATION.fullmatch(text):
        return None
    return f"{text};flex-wrap:wrap" if text.endswith("flex") else text  # the copy has no widths to make things fit


def sheet(css: str, names: Collection[str]) -> str:
    """The rules that need no other classes and ids than `names`, which are written as in a selector."""
    kept, size = [], 0
    for selectors, body in _rules(css):
        plain = (each.strip() for each in selectors.split(",") if "(" not in selectors and _SELECTOR.fullmatch(each))
        used = [each for each in plain if each and all(name in names for name in _NAME.findall(each))]
        if used and (style := declarations(body)):
            kept.append(f"{','.join(used)}{{{style}}}")
            size += len(kept[-1])
            if size > MAX_SHEET:
                break
    return "".join(kept)


def names_in(css: str) -> set[str]:
    return set(_NAME.findall(css))


def _rules(css: str) -> Iterator[tuple[str, str]]:
    """Those outside any at-rule."""
    depth = 0
    for rule in _COMMENT.sub("", css).split("}"):
        *opened, body = rule.split("{")
        if len(opened) == 1 and not depth:
            yield opened[0].rpartition(";")[2], body
        depth = max(0, depth + len(opened) - 1)
