"""Learns the expression that cuts an example out of a longer text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

from untemplate.learning.text_tokens import DATE, MONEY
from untemplate.templates.rows import compiled
from untemplate.values.patterns import squeezed

_TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")
_LETTERS = r"[^\W\d_]+"
_NUMBERING = r"\d{1,2}[.)]\s+"
MAX_MARKS = 6  # nobody counts further commas to find a value
MAX_CONTEXT = 3  # tokens on either side of a value that may mark it


def locate(example: str, text: str) -> tuple[int, int] | None:
    """Where the example stands in the text as whole words, whatever its case, spacing and punctuation."""
    wanted = squeezed(example)
    tokens = [(found, squeezed(found[0])) for found in _TOKEN.finditer(text) if found[0].isalnum()]
    for first, (opening, _) in enumerate(tokens):
        rest = wanted
        for closing, word in tokens[first:]:
            if not rest.startswith(word):
                break
            rest = rest[len(word) :]
            if not rest:
                return _with_marks(example, text, opening.start(), closing.end())
    at = text.find(example) if not example.isascii() else -1  # a script without spaces has no whole words
    return (at, at + len(example)) if at >= 0 else None


def _with_marks(example: str, text: str, start: int, end: int) -> tuple[int, int]:
    lead, trail = re.match(r"[\W_]*", example), re.search(r"[\W_]*$", example)
    assert lead and trail
    return start - len(lead[0]) * text[:start].endswith(lead[0]), end + len(trail[0]) * text.startswith(trail[0], end)


def patterns(text: str, start: int, end: int) -> Iterator[tuple[str, float]]:
    """Expressions that cut `text[start:end]` out, each with how much it assumes."""
    value = text[start:end]
    for (left, one), (body, two), (right, three) in product(_lefts(text[:start]), _bodies(value), _rights(text[end:])):
        if body in (".+?", ".+") and not (left and right):
            continue
        left, right = left or r"(?<!\w)", right or r"(?!\w)"
        pattern = rf"{left}\s*({body})\s*{right}"
        found = compiled(pattern).search(text)
        if found and found[1].strip() == value.strip():
            # What opens a text is the value whether or not anything follows it.
            yield pattern, one + two + three - 0.1 * (left == "^" and right.endswith("|$)"))


def _lefts(before: str) -> list[tuple[str, float]]:
    """Each is atomic, so that a text which doesn't fit is given up at once."""
    tokens = _TOKEN.findall(before)
    if not tokens:
        return [("^", 0.0)]
    found = [("", 0.3)]
    for size in range(1, min(MAX_CONTEXT, len(tokens)) + 1):
        mark, cost = _mark(tokens[-size:]), _cost(tokens[-size:])
        times = len(re.findall(mark, before))
        if times <= MAX_MARKS:
            found.append((f"^(?>.*?{mark}){{{times}}}", cost + 0.1) if times > 1 else (f"^(?>.*?{mark})", cost))
        if size == 1:
            found += [(f"^(?>.*{mark})", cost + 0.05), (f"^(?>.*?{mark})?+", cost + 0.15)]
    if re.fullmatch(_NUMBERING, before):  # other texts may have none, and must not lose a word for it
        found.append((f"^(?:{_NUMBERING})?+", -0.05))
    if before[-1].isspace() and (words := len(before.split())) <= MAX_CONTEXT:
        found.append((rf"^(?:\S+\s+){{{words}}}", 0.1 + 0.1 * words))
    return found


def _rights(after: str) -> list[tuple[str, float]]:
    tokens = _TOKEN.findall(after)
    if not tokens:
        return [("$", 0.0)]
    found = [("", 0.3)]
    for size in range(1, min(MAX_CONTEXT, len(tokens)) + 1):
        mark, cost = _mark(tokens[:size]), _cost(tokens[:size])
        if after[0].isspace() and tokens[0] in "-/":
            mark = rf"(?<=\s){mark}"
        found += [(mark, cost), (f"(?:{mark}|$)", cost + 0.05)]
    if after[0].isspace() and (words := len(after.split())) <= MAX_CONTEXT:
        found.append((rf"(?:\s+\S+){{{words}}}$", 0.15 + 0.1 * words))
    return found


def _bodies(value: str) -> list[tuple[str, float]]:
    found = [(".+?", 0.0), (".+", 0.02)]
    if any(map(str.isdigit, value)):
        found += [(f"(?:{known})", -0.1) for known in (DATE, MONEY, r"\d(?:[\d.,]*\d)?") if re.fullmatch(known, value)]
        if len(tokens := _TOKEN.findall(value)) <= 12:
            found.append((r"\s*".join(_LETTERS if token.isalpha() else _mark([token]) for token in tokens), 0.1))
        if " " not in value:
            found.append((r"\S*\d\S*", 0.05))
    return found


def _mark(tokens: list[str]) -> str:
    return r"\s*".join(
        r"\d+" if token.isdigit() else rf"(?<![^\W\d_]){re.escape(token)}\b" if token.isalpha() else re.escape(token)
        for token in tokens
    )


def _cost(tokens: list[str]) -> float:
    """A label is the best mark, then punctuation. Any other word may be this record's own."""
    if len(tokens) == 2 and tokens[0].isalpha() and tokens[1] == ":":
        return -0.05
    return sum(0.15 if token.isalpha() else 0.08 if token.isdigit() or token == "." else 0.02 for token in tokens)
