"""Reads JSON as scripts write it, without running anything.

Strict JSON takes the standard library's decoder. The rest is read as a JavaScript literal, in which an expression that
only running could settle is null. (chompjs gives such code, and `undefined`, as strings that look like data.)
A fraction stays the text that the page wrote, so that 19.90 keeps its digits.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

_STRICT = json.JSONDecoder(strict=False, parse_float=str, parse_constant=lambda _: None)
_TOKEN = re.compile(
    r"""(?:\s++|//[^\n]*+|/\*.*?\*/)*+
    ("(?:[^"\\]++|\\.)*+" | '(?:[^'\\]++|\\.)*+' | `(?:[^`\\]++|\\.)*+`
    | -?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?(?![\w$]) | ![01] | JSON\.parse | [\w$]++ | (?!/\*)[^"'`])""",
    re.S | re.X,
)
_NUMBER = re.compile(r"-?\.?\d[\d.]*(?:[eE][-+]?\d+)?")
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,6})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(\r\n|.))", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}
_WORDS = {"true": True, "false": False, "!0": True, "!1": False}
_OPENING, _CLOSING = frozenset("{[("), frozenset("}])")
_ENDS = _CLOSING | {","}
_CALLED_FUNCTION = re.compile(r"\(function\s*\(([\w$,\s]*)\)\s*\{")


class Unreadable(ValueError):
    def __init__(self, position: int) -> None:
        super().__init__(f"no JSON at character {position}")
        self.position = position


def literal(text: str, start: int = 0) -> tuple[Any, int]:
    """The value that starts here, and its end."""
    try:
        return _STRICT.raw_decode(text, start)
    except (ValueError, RecursionError):
        reader = _Reader(text, start, {})
    try:
        called = _CALLED_FUNCTION.match(text, start)
        return (reader.returned(called) if called else reader.term()), reader.at
    except (ValueError, RecursionError):
        raise Unreadable(reader.at) from None


def strict(text: str) -> Any:
    """The value of a text that is JSON from end to end, or else None."""
    try:
        return _STRICT.decode(text)
    except (ValueError, RecursionError):
        return None


class _Reader:
    def __init__(self, text: str, at: int, names: Mapping[str, Any]) -> None:
        self.text, self.at, self.names = text, at, names

    def term(self) -> Any:
        token = self._take()
        if token == "{":
            return self._members()
        if token == "[":
            return self._items("]")
        if token[0] in "\"'`":
            return None if token[0] == "`" and "${" in token else _unquoted(token)
        if _NUMBER.fullmatch(token):
            return int(token) if token.lstrip("-").isdecimal() else re.sub(r"^(-?)\.", r"\g<1>0.", token)
        if token == "JSON.parse" and self._take() == "(":
            return next((strict(text) for text in self._items(")") if isinstance(text, str)), None)
        if token in _ENDS:
            raise Unreadable(self.at)
        if token == "(":
            self._skip(1)
        return _WORDS.get(token, self.names.get(token))

    def returned(self, head: re.Match[str]) -> Any:
        """Nuxt 2 writes `(function(a,b){return {x:a}}(1,2))`: a literal whose repeated values have names."""
        self.at, body = head.end(), None
        while (token := self._take()) != "}":
            if token == "return":
                body = self.at
            elif token in _OPENING:
                self._skip(1)
        if self._peek() == ")":
            self._take()
        if body is None or self._take() != "(":
            raise Unreadable(self.at)
        names = dict(zip(re.findall(r"[\w$]+", head[1]), self._items(")"), strict=False))
        return _Reader(self.text, body, names).term()

    def _value(self) -> Any:
        value = self.term()
        if self._peek() in _ENDS:
            return value
        if self._peek() == ":" or self._peek()[0] in "\"'":
            raise Unreadable(self.at)
        while self._peek() not in _ENDS:
            if self._take() in _OPENING:
                self._skip(1)
        return None

    def _members(self) -> dict[str, Any]:
        members = {}
        while (key := self._take()) != "}":
            if key != ",":
                if self._take() != ":":
                    raise Unreadable(self.at)
                members[_unquoted(key) if key[0] in "\"'" else key] = self._value()
        return members

    def _items(self, closing: str) -> list[Any]:
        items = []
        while (token := self._peek()) != closing:
            items.append(None if token == "," else self._value())
            if self._peek() == ",":
                self._take()
        self._take()
        return items

    def _skip(self, depth: int) -> None:
        while depth:
            token = self._take()
            depth += (token in _OPENING) - (token in _CLOSING)

    def _next(self) -> re.Match[str]:
        match = _TOKEN.match(self.text, self.at)
        if match is None:
            self.at = len(self.text)  # a string or a comment is never closed
            raise Unreadable(self.at)
        return match

    def _peek(self) -> str:
        return self._next()[1]

    def _take(self) -> str:
        match = self._next()
        self.at = match.end()
        return match[1]


def _unquoted(token: str) -> str:
    if "\\" not in token:
        return token[1:-1]
    return _ESCAPE.sub(_unescaped, token[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescaped(match: re.Match[str]) -> str:
    code = match[1] or match[2] or match[3]
    return chr(int(code, 16)) if code else _ESCAPED.get(match[4], match[4])
