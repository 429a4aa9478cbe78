"""The command line. The modules that declare commands import nothing heavy, so that `--help` answers at once."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys

OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # pages have letters that a terminal's encoding may lack
    # Most of a short run's objects are its modules'. To collect among them, at the start and the end, is a fifth of it.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or NumPy, which pyarrow imports, starts a thread a core
    try:
        from untemplate.cli.app import app

        app(prog_name="untemplate")
    except KeyboardInterrupt:  # before any command began
        sys.exit(130)
