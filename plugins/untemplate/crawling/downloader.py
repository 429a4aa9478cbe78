"""Starts the Scrapy process, and turns each request into a future of its response."""

from __future__ import annotations

import itertools
import os
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import IO, cast

from untemplate.crawling.guards import Hosts
from untemplate.crawling.messages import Grant, Request, Response, Setup, receive, send
from untemplate.crawling.secrets import Secrets
from untemplate.model.errors import RunError


class Downloader:
    """A process of its own, since Twisted's reactor starts only once. Secrets go to it on stdin, never in its argv."""

    def __init__(self, setup: Setup) -> None:
        self.hosts = Hosts(setup.addresses)
        self._secrets = Secrets(setup.secrets | setup.credentials)
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 - close() closes it
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "untemplate.crawling.scrapy_process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=os.environ
            | {
                "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),  # Airflow finds its plugins folder only here
                "TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS": "",  # or Scrapy's cookie jar downloads that list
            },
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._responses = cast(IO[bytes], self._process.stdout)
        self._waiting: dict[int, Future[Response]] = {}
        self._numbers = itertools.count()
        self._sending = threading.Lock()
        self._failure: RunError | None = None
        self._send(setup)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def submit(self, request: Request) -> Future[Response]:
        future: Future[Response] = Future()
        future.set_running_or_notify_cancel()
        with self._sending:
            if self._failure:
                raise self._failure
            number = next(self._numbers)
            self._waiting[number] = future
            self._send((number, request))
        return future

    def grant(self, grant: Grant) -> None:
        with self._sending:
            self._send((-1, grant))

    def drain(self) -> None:
        """Waits until no request is on its way."""
        wait(list(self._waiting.values()))

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._reader.join()
        for stream in (self._responses, self._errors, self._requests):
            with suppress(BrokenPipeError):
                stream.close()

    def _send(self, message: object) -> None:
        with suppress(BrokenPipeError):  # the reader reports why
            send(self._requests, message)

    def _read(self) -> None:
        with suppress(Exception):  # its output has ended, or is not ours
            while True:
                number, response = receive(self._responses, tuple[int, Response])
                self._waiting.pop(number).set_result(response)
        self._process.kill()
        code = self._process.wait()
        self._errors.seek(0)
        cause = self._secrets.mask(self._errors.read()).decode(errors="replace").strip().rpartition("\n")[2]
        with self._sending:
            self._failure = RunError(f"the download process ended with exit code {code}. {cause}".strip())
        for future in self._waiting.values():
            future.set_exception(self._failure)
