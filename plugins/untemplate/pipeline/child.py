"""A further Python process. Unlike multiprocessing's, it needs no `__main__` guard in the caller's script and forks no
threads, and it is started in the same way on every system."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from typing import IO

_PROGRAM = """
import os, pickle, sys
requests = os.fdopen(os.dup(0), "rb")
sys.path[:] = pickle.load(requests)
from untemplate.pipeline.child import replies
from untemplate.pipeline.process_settings import tune_process
pipe = replies()
tune_process()
from {} import serve
serve(requests, pipe)
"""


def start(module: str) -> subprocess.Popen[bytes]:
    """Calls the module's `serve` with a pipe from this process and a pipe to it."""
    # In a group of its own, so that Ctrl-C reaches only the parent, which stops it.
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM.format(module)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    assert process.stdin
    process.stdin.write(pickle.dumps(sys.path))
    return process


def replies() -> IO[bytes]:
    """Takes the pipes away from plugins, which may print. On Windows a wait on standard input also stalls imports."""
    pipe = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123 (it is no path)
        os.dup2(nothing.fileno(), 0)
    return pipe
