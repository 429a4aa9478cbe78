"""Runs many sites at once, each in its own process, so that one's crash ends no other. One host's specs take turns.

A site's process stops when its parent's pipe closes.
"""

from __future__ import annotations

import _thread
import os
import pickle
import queue
import re
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import IO, Any, TypeAlias

from untemplate.pipeline import child, runner
from untemplate.pipeline.steps import Run
from untemplate.pipeline.workers import cores
from untemplate.spec.site import Spec
from untemplate.storage.audit import RunResult
from untemplate.storage.home import Home

MAX_JOBS = 8  # by default; a site takes about 300 MB while it is crawled
SECONDS_TO_STOP = 20
SECONDS_BETWEEN_REPORTS = 0.2
_HOST = re.compile(r"(?:https?://)?(?:[^/@]*@)?(?:www\.|\*?\.)?(\[[^]]*\]|[^/:?#]+)")

SiteProgress: TypeAlias = Callable[[str, str, str, int, int | None], None]  # a site, and then as a run's progress


def run_all(
    specs: Sequence[Spec], home: Home, jobs: int | None, workers: int | None, progress: SiteProgress
) -> Generator[RunResult, None, None]:
    """Gives each result as its run ends. Loads are made here, one at a time, since sites may share a destination."""
    jobs = min(jobs or min(2 * cores(), MAX_JOBS), len(specs))  # more than the cores, since a crawl mostly waits
    waiting = [(spec, hosts(spec, os.environ)) for spec in specs]
    running: dict[_Site, set[str]] = {}
    ended: queue.SimpleQueue[tuple[_Site, RunResult]] = queue.SimpleQueue()

    def fill() -> None:
        for entry in list(waiting):
            if len(running) < jobs and all(entry[1].isdisjoint(busy) for busy in running.values()):
                waiting.remove(entry)
                site = _Site(Run(entry[0], home), max(1, (workers or cores()) // jobs), progress, ended.put)
                running[site] = entry[1]

    try:
        fill()
        while running:
            with suppress(queue.Empty):
                site, result = ended.get(timeout=1)  # on Windows, Ctrl-C doesn't end a wait
                del running[site]
                fill()
                yield runner.loaded(site.run, result)
    finally:
        for site in running:
            site.ask_to_stop()
        for site in running:
            site.wait()


def hosts(spec: Spec, variables: Mapping[str, str]) -> set[str]:
    """Those of the addresses in its fetchers' options, and those that it allows under `hosts`."""

    def named(value: Any, is_host: bool) -> Iterator[str]:
        if isinstance(value, Mapping):
            for key in value.keys() - {"headers", "proxy", "user_agent", "json", "values"}:
                yield from named(value[key], key == "hosts")
        elif isinstance(value, list | tuple):
            for item in value:
                yield from named(item, is_host)
        elif isinstance(value, str):
            text = re.sub(r"\$\{(\w+)\}", lambda name: variables.get(name[1], name[0]), value).strip().lower()
            if (is_host or text.startswith(("http://", "https://"))) and (found := _HOST.match(text)):
                yield found[1]

    return set(named([use.options for use in spec.fetch], False))


class _Site:
    def __init__(
        self, run: Run, workers: int, progress: SiteProgress, end: Callable[[tuple[_Site, RunResult]], None]
    ) -> None:
        self.run = run
        run.progress = lambda *report: progress(run.spec.name, *report)
        self._process = child.start(__name__)
        task = pickle.dumps((run.spec, run.home, run.id, workers))
        threading.Thread(target=lambda: end((self, self._result(task))), daemon=True).start()

    def _result(self, task: bytes) -> RunResult:
        requests, replies, started_at = self._process.stdin, self._process.stdout, datetime.now(UTC)
        assert requests and replies
        with suppress(OSError, ValueError, EOFError, pickle.UnpicklingError), requests, replies:
            requests.write(task)
            requests.flush()
            while not isinstance(reply := pickle.load(replies), RunResult):
                self.run.progress(*reply)
            self._process.wait()
            return reply
        code = self._process.wait()
        reason = f"its process ended with code {code}" + ("; was it out of memory?" if code == -9 else "")
        return runner.failure(self.run.spec.name, self.run.id, reason, started_at)

    def ask_to_stop(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def wait(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(SECONDS_TO_STOP)
        self._process.kill()


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    spec, home, run_id, workers = pickle.load(requests)
    last, due, started_at = ("", ""), 0.0, datetime.now(UTC)

    def reply(message: object) -> None:
        with suppress(OSError):  # the parent is gone, and this process is about to stop
            replies.write(pickle.dumps(message))

    def report(step: str, round: str, done: int, total: int | None) -> None:
        nonlocal last, due
        if (step, round) != last or time.monotonic() >= due:
            last, due = (step, round), time.monotonic() + SECONDS_BETWEEN_REPORTS
            reply((step, round, done, total))

    with suppress(KeyboardInterrupt):
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=_stop_with_parent, args=[requests.fileno()], daemon=True).start()
        try:
            reply(runner.published(Run(spec, home, run_id, progress=report), workers))
        except Exception as error:
            reply(runner.failure(spec.name, run_id, runner.explained(error), started_at))
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _stop_with_parent(pipe: int) -> None:
    os.read(pipe, 1)
    if hasattr(signal, "pthread_kill"):  # which also ends a wait
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    else:
        _thread.interrupt_main()
