"""Runs a spec on copies of a home, with a fault at the first change to a file, then at the second, and so on.

Usage: faults.py SPEC HOME kill|interrupt|full. It leaves HOME-1, HOME-2, ... and prints how each run ended.
"""

import errno
import itertools
import os
import shutil
import signal
import sys

import untemplate

SURVIVED = 3


def attempt(spec, home, fault, moment):
    changes = itertools.count(1)
    struck = False

    def watch(event, arguments):
        nonlocal struck
        if event in ("os.rename", "os.link", "shutil.rmtree") and next(changes) == moment:
            struck = True
            if fault != "full":
                os.kill(os.getpid(), signal.SIGKILL if fault == "kill" else signal.SIGINT)
        if struck and fault == "full" and event in ("os.rename", "os.link", "os.mkdir"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.addaudithook(watch)
    try:
        result = untemplate.run(spec, home, workers=1)
    except KeyboardInterrupt:
        return 130
    return SURVIVED if not struck else 0 if result.status == "ok" else 1 if "No space left" in result.reason else 2


def main(spec, home, fault):
    os.fsync = os.fstat  # what a killed process wrote stays, synced or not
    untemplate.run(spec, f"{home}-0", workers=1)  # so that each child has its imports
    for moment in itertools.count(1):
        shutil.copytree(home, f"{home}-{moment}")
        if (child := os.fork()) == 0:
            os._exit(attempt(spec, f"{home}-{moment}", fault, moment))
        if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) == SURVIVED:
            return
        print(code, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
