"""Reads a spec's YAML so that each value means what it looks like, and notes the line of each key.

A bare word becomes a number or a truth value only if it would be written back the same, so `007`, `19.90` and `no`
stay text, and the model that receives them converts them if it wants a number or a truth value.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from untemplate.model.errors import SpecError
from untemplate.spec.base import Key

MAX_BYTES = 1_000_000  # a spec is a screen or two; more is some other file
MAX_VALUES = 100_000  # aliases can multiply a few lines without end
MAX_DEPTH = 30  # a spec needs about six levels

_WORDS = {"true": True, "false": False, "": None, "~": None, "null": None}
_VERBATIM = frozenset({"examples", "css", "xpath", "pattern"})  # keys whose values are copied from elsewhere
_TIGHT_COMMENT = re.compile(r"[ \t]*(#[^\s#]\S*)")
_LAYOUT = re.compile(r"^[ \xa0-]+|[:,]\xa0+")  # where text pasted from a web page has no-break spaces
_QUOTE = "put the value in quotes"


@dataclass
class Document:
    """A spec's keys and values, with where they were written and the mistakes found so far."""

    origin: str
    data: dict[Any, Any] = field(default_factory=dict)
    places: dict[Key, tuple[str, int]] = field(default_factory=dict)  # file and line
    mistakes: list[tuple[str, int, str]] = field(default_factory=list)  # file, line and message

    def blame(self, key: Key, message: str) -> None:
        known = (key[:length] for length in range(len(key), -1, -1) if key[:length] in self.places)
        origin, line = self.places.get(next(known, ()), (self.origin, 0))
        path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).removeprefix(".")
        self.mistakes.append((origin, line, f"{path}: {message}" if path else message))

    def error(self) -> SpecError:
        ordered = sorted(dict.fromkeys(self.mistakes), key=lambda mistake: mistake[:2])
        return SpecError("\n".join(f"{file}{f':{line}' if line else ''}: {text}" for file, line, text in ordered))


def read_document(path: Path) -> Document:
    text = _read_text(path)
    too_deep = SpecError(f"{path}: nests more than {MAX_DEPTH} levels deep")
    if re.search(rf"(?:[\[{{] *){{{MAX_DEPTH}}}", text):  # the YAML scanner would take seconds to get there
        raise too_deep
    try:
        roots = [root for root in YAML(typ="base", pure=True).compose_all(text) if root.value != ""]
    except MarkedYAMLError as error:
        raise SpecError(f"{path}:{_syntax_mistake(error, text)}") from error
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise SpecError(f"{path}:{line}: holds the control character U+{error.character:04X}; delete it") from error
    except RecursionError as error:
        raise too_deep from error
    if len(roots) > 1:
        raise SpecError(f"{path}:{roots[1].start_mark.line}: `---` starts a second spec; give each a file of its own")
    document = Document(str(path), places={(): (str(path), roots[0].start_mark.line + 1 if roots else 1)})
    if roots and not isinstance(roots[0], MappingNode):
        document.blame((), "a spec is made of `key: value` lines, with a space after the colon, such as `name: shop`")
        raise document.error()
    if roots:
        document.data = _Reader(document, text).value(roots[0], ())
    return document


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise SpecError(f"{path}: can't read the spec: {getattr(error, 'strerror', error)}") from error
    if len(content) > MAX_BYTES:
        raise SpecError(f"{path}: a spec may have {MAX_BYTES:,} bytes at most; is this the right file?")
    try:
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise SpecError(f"{path}:{line}: the file's encoding is not UTF-8; save it as UTF-8") from error
    lines = (line.rstrip(" \t") for line in re.split(r"\r\n?|\n", text))
    return "".join(_LAYOUT.sub(lambda found: found[0].replace("\xa0", " "), line) + "\n" for line in lines)


def _syntax_mistake(error: MarkedYAMLError, text: str) -> str:
    problem = error.problem or "it can't be read"
    unclosed = error.context_mark is not None and re.search("flow|quoted|simple key", error.context or "")
    number = (error.context_mark if unclosed else error.problem_mark).line
    line = [*text.split("\n"), ""][number]
    if "'\\t'" in problem or "\t" in line[: len(line) - len(line.lstrip())]:
        remedy = "YAML takes no tab here; use spaces"
    elif line.startswith("```"):
        remedy = "delete the Markdown fence"
    elif "escape" in problem:
        remedy = "a backslash is special in double quotes; use single quotes"
    elif unclosed:
        remedy = "look for a missing bracket, quote or colon, and put values that hold any of [ ] { } # : in quotes"
    elif "token" in problem or "alias" in problem:
        remedy = _QUOTE
    else:
        remedy = "line up the keys of one level, and put a value that holds ': ' in quotes"
    return f"{number + 1}: not valid YAML at `{line.strip()[:60]}` ({problem}); {remedy}"


class _Reader:
    def __init__(self, document: Document, text: str) -> None:
        self.document = document
        self.text = text
        self.count = 0

    def value(self, node: Node, key: Key) -> Any:
        self.count += 1
        if self.count > MAX_VALUES or len(key) > MAX_DEPTH:
            raise SpecError(f"{self.document.origin}: holds more than {MAX_VALUES:,} values or {MAX_DEPTH} levels")
        if isinstance(node, MappingNode):
            return self._mapping(node, key)
        if isinstance(node, SequenceNode):
            return self._sequence(node, key)
        return self._scalar(node, key)

    def _place(self, key: Key, node: Node) -> None:
        self.document.places[key] = (self.document.origin, node.start_mark.line + 1)

    def _mapping(self, node: MappingNode, key: Key) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for name_node, value_node in node.value:
            name = name_node.value
            if not isinstance(name_node, ScalarNode):
                self.document.blame(key, f"a key must be a plain word; {_QUOTE}")
            elif name == "<<" and isinstance(value_node, MappingNode):
                inherited |= self.value(value_node, key)
            else:
                first = self.document.places.get((*key, name), ("", 0))[1]
                self._place((*key, name), name_node)
                if name in own:
                    self.document.blame((*key, name), f"is already given on line {first}; keep one")
                if value_node.value == "" and name in _VERBATIM:
                    self._refuse_comment(name_node.end_mark.index + 1, (*key, name))
                own[name] = self.value(value_node, (*key, name))
        return inherited | own

    def _sequence(self, node: SequenceNode, key: Key) -> list[Any]:
        for place, item in enumerate(node.value):
            self._place((*key, place), item)
        for before, after in pairwise(node.value if "examples" in key else ()):
            end = before.end_mark.index
            if re.fullmatch(r"\d,\d", self.text[end - 1 : end + 2]):
                self.document.blame(
                    key,
                    f"{before.value},{after.value} could be one example or two; "
                    "put it in quotes, or put a space after the comma",
                )
        return [self.value(item, (*key, place)) for place, item in enumerate(node.value)]

    def _refuse_comment(self, position: int, key: Key) -> None:
        """In `css: div #price`, YAML would silently drop half of the selector."""
        if lost := _TIGHT_COMMENT.match(self.text, position):
            self.document.blame(key, f"YAML reads {lost[1]} as a comment; {_QUOTE}")

    def _scalar(self, node: Node, key: Key) -> Any:
        text: str = node.value
        if getattr(node, "style", None):
            return text
        if self.text[node.start_mark.index : node.start_mark.index + 1] == "!":
            self.document.blame(key, f"YAML reads a word that begins with ! as a tag; {_QUOTE}")
        if next((part for part in reversed(key) if isinstance(part, str)), "") in _VERBATIM:
            self._refuse_comment(node.end_mark.index, key)
            return text or None
        if text in _WORDS:
            return _WORDS[text]
        if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", text):
            number = float(text) if "." in text else int(text)
            return number if str(number) == text else text
        return text
