"""All that the commands print goes through here, so that a page's text can't steer the terminal."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import Any, TextIO

import typer

GAP = "  "
MIN_WIDTH = 10  # a narrower column shows too little of a value
# Control codes, those that break a line or reorder it, and the halves of characters that bad bytes leave.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_STYLES: dict[str, dict[str, Any]] = {
    "good": {"fg": "green", "bold": True},
    "warn": {"fg": "yellow"},
    "bad": {"fg": "red", "bold": True},
    "strong": {"bold": True},
    "faint": {"dim": True},
}


def inert(text: str) -> str:
    """One line, with each control code spelled out as JSON would."""
    return _UNSAFE.sub(lambda code: {"\n": r"\n", "\t": r"\t"}.get(code[0], f"\\u{ord(code[0]):04x}"), text)


def say(text: str = "", style: str | None = None, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    text = "\n".join(map(inert, re.split(r"\r?\n", text)))
    if style and stream.isatty() and not os.environ.get("NO_COLOR"):
        text = typer.style(text, **_STYLES[style])
    try:
        print(f"{text}\n", end="", file=stream, flush=True)  # in one piece, since other threads print too
    except BrokenPipeError:  # a run goes on, and its exit code stays true, when nobody reads
        silence(stream)


def log(text: str, style: str | None = None) -> None:
    say(text, style, sys.stderr)


def complain(message: str) -> None:
    log(f"error: {message}", "bad")


def silence(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def as_json(value: Any) -> str:
    import msgspec

    return inert(msgspec.json.Encoder(decimal_format="number", enc_hook=str).encode(value).decode())


def width() -> int:
    return shutil.get_terminal_size((120, 24)).columns


def grid(
    header: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[int] = (), *, fit: bool | None = None
) -> None:
    """A table. To `fit`, as at a terminal, the widest columns are cut, and the last left out if that is not enough."""
    from rich.cells import cell_len, set_cell_size

    lines = [[inert(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    if sys.stdout.isatty() if fit is None else fit:
        widths = _fitted(widths, width())

    def line(cells: Sequence[str]) -> str:
        padded = []
        for place, (cell, room) in enumerate(zip(cells, widths, strict=False)):
            cell = set_cell_size(cell, room - 1) + "…" if cell_len(cell) > room else cell
            space = " " * (room - cell_len(cell))
            padded.append(space + cell if place in right else cell + space)
        return GAP.join(padded).rstrip()

    say(line(lines[0]), "strong")
    say(line(["─" * room for room in widths]), "faint")
    if lines[1:]:
        say("\n".join(map(line, lines[1:])))
    if hidden := header[len(widths) :]:
        say(f"No room for: {inert(', '.join(hidden))}", "faint")


def _fitted(widths: list[int], room: int) -> list[int]:
    def cut(limit: int) -> list[int]:
        return [min(each, limit) for each in widths]

    def fits(columns: list[int]) -> bool:
        return sum(columns) + len(GAP) * (len(columns) - 1) <= room

    while len(widths) > 1 and not fits(cut(MIN_WIDTH)):
        widths = widths[:-1]
    return next(filter(fits, map(cut, range(room, MIN_WIDTH, -1))), cut(MIN_WIDTH))


def command(*words: str, home: str | None = None) -> str:
    """A command for the user to paste."""
    line = ["untemplate", *words, *(["--home", home] if home else [])]
    if sys.platform == "win32":
        from subprocess import list2cmdline

        return list2cmdline(line)
    return shlex.join(line)
