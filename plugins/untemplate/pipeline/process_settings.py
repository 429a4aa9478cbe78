"""Settings for a process that is untemplate's alone. The library leaves its caller's as they are."""

import atexit
import gc
import os

OBJECTS_BETWEEN_COLLECTIONS = 300_000  # more than the imports make


def tune_process() -> None:
    # Most of a short run's objects are its modules'. To collect among them, at the start and the end, is a fifth of it.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or NumPy, which pyarrow imports, starts a thread a core
