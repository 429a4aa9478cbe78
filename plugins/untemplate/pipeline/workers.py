"""Extracts a round's batches on several cores.

Each further worker calls the same step as an Airflow task does, and ends when its parent's pipe closes.
"""

from __future__ import annotations

import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO

from untemplate.pipeline import child
from untemplate.pipeline.steps import Run

BATCHES_A_WORKER = 3  # a worker takes about as long to start as this many batches take to read


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def extract(
    run: Run, round: str, batches: Sequence[int], again: bool, workers: int, report: Callable[[int], None]
) -> None:
    """This process is one of the workers. It also reads any batch that another fails on, so errors surface here."""
    waiting = deque(batches)
    done: dict[int, int] = {}  # pages, by batch
    shared = not run.home.address.startswith("memory://")
    count = min(workers, len(batches) // BATCHES_A_WORKER) - 1 if shared else 0
    others: list[_Worker] = []
    try:
        for _ in range(count):
            others.append(_Worker(run, round, again, waiting, done))
        while (batch := _take(waiting)) is not None:
            done[batch] = run.extract(round, batch, again)
            report(sum(done.copy().values()))
        for other in others:
            other.wait()
    finally:
        for other in others:
            other.stop()
    for batch in batches:
        if batch not in done:
            done[batch] = run.extract(round, batch, again)
    if others:
        report(sum(done.values()))


def _take(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


class _Worker:
    def __init__(self, run: Run, round: str, again: bool, waiting: deque[int], done: dict[int, int]) -> None:
        self._process = child.start(__name__)
        self._busy = threading.Event()
        task = pickle.dumps((run.spec, run.home, run.id, round, again))
        self._thread = threading.Thread(target=self._feed, args=(task, waiting, done), daemon=True)
        self._thread.start()

    def _feed(self, task: bytes, waiting: deque[int], done: dict[int, int]) -> None:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        with suppress(OSError, ValueError), requests, replies:
            requests.write(task)
            requests.flush()
            if replies.readline():
                self._busy.set()
                while (batch := _take(waiting)) is not None:
                    requests.write(b"%d\n" % batch)
                    requests.flush()
                    done[batch] = int(replies.readline())

    def wait(self) -> None:
        if self._busy.is_set():
            self._thread.join()

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._thread.join()


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    spec, home, run_id, round, again = pickle.load(requests)
    run = Run(spec, home, run_id)
    with suppress(Exception), replies:  # the parent meets the same error, and reports it
        replies.write(b"ready\n")
        for line in requests:
            replies.write(b"%d\n" % run.extract(round, int(line), again))
