"""A run's progress, on standard error: a bar at a terminal, and plain lines in a log."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from untemplate.cli import terminal

if TYPE_CHECKING:
    from untemplate.pipeline.side_by_side import SiteProgress
    from untemplate.pipeline.steps import Progress

SECONDS_BETWEEN_LINES = 10
_DOING = {"fetch": "fetching", "learn": "learning", "extract": "extracting", "judge": "checking", "load": "loading"}


@contextmanager
def shown(site: str) -> Iterator[Progress]:
    with of_sites() as (advance, _):
        yield partial(advance, site)


@contextmanager
def of_sites() -> Iterator[tuple[SiteProgress, Callable[[str, str], None]]]:
    """Gives a function for a site's progress, and one that ends it with a line."""
    if not sys.stderr.isatty():
        yield _lines(), lambda _, line: terminal.log(line)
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
        tasks: dict[str, tuple[str, str, rich.TaskID]] = {}

        def advance(site: str, step: str, round: str, done: int, total: int | None) -> None:
            if site in tasks and tasks[site][:2] != (step, round):
                bar.remove_task(tasks.pop(site)[2])
            if site not in tasks:
                tasks[site] = step, round, bar.add_task("", total=total)
            bar.update(tasks[site][2], description=_describe(site, step, round, done, total), completed=done)

        def end(site: str, line: str) -> None:
            if site in tasks:
                bar.remove_task(tasks.pop(site)[2])
            bar.console.out(line, highlight=False)

        yield advance, end


def _lines() -> SiteProgress:
    last: dict[str, tuple[str, str, float]] = {}

    def log(site: str, step: str, round: str, done: int, total: int | None) -> None:
        if site not in last or last[site][:2] != (step, round) or time.monotonic() >= last[site][2]:
            last[site] = step, round, time.monotonic() + SECONDS_BETWEEN_LINES
            terminal.log(_describe(site, step, round, done, total))

    return log


def _describe(site: str, step: str, round: str, done: int, total: int | None) -> str:
    count = f", {done:,} of {total:,} pages" if done and total else f", {done:,} pages" if done else ""
    return f"{site}: {_DOING.get(step, 'publishing')}{'' if round == 'records' else f' {round}'}{count}"
