"""A run's progress, on standard error: a bar at a terminal, and plain lines in a log."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from untemplate.cli import terminal

if TYPE_CHECKING:
    from untemplate.pipeline.steps import Progress

SECONDS_BETWEEN_LINES = 10
_DOING = {"fetch": "fetching", "learn": "learning", "extract": "extracting", "judge": "checking", "load": "loading"}


@contextmanager
def shown(site: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _lines(site)
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.SpinnerColumn(),
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TimeElapsedColumn(),
    )
    with rich.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        tasks: dict[tuple[str, str], rich.TaskID] = {}

        def advance(step: str, round: str, done: int, total: int | None) -> None:
            if (step, round) not in tasks:
                while tasks:
                    bar.remove_task(tasks.popitem()[1])
                tasks[step, round] = bar.add_task("", total=total)
            bar.update(tasks[step, round], description=_describe(site, step, round, done, total), completed=done)

        yield advance


def _lines(site: str) -> Progress:
    last, due = ("", ""), 0.0

    def log(step: str, round: str, done: int, total: int | None) -> None:
        nonlocal last, due
        if (step, round) != last or time.monotonic() >= due:
            last, due = (step, round), time.monotonic() + SECONDS_BETWEEN_LINES
            terminal.log(_describe(site, step, round, done, total))

    return log


def _describe(site: str, step: str, round: str, done: int, total: int | None) -> str:
    count = f", {done:,} of {total:,} pages" if done and total else f", {done:,} pages" if done else ""
    return f"{site}: {_DOING.get(step, 'publishing')}{'' if round == 'records' else f' {round}'}{count}"
