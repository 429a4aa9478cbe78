"""Writes a local file so that it appears whole or not at all."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

PARTIAL = ".partial"  # a suffix that no reader's pattern matches
_CREATE = os.rename if os.name == "nt" else os.link  # each fails if the target exists


@contextmanager
def replacing(target: Path, *, new: bool = False, durable: bool = True) -> Iterator[IO[bytes]]:
    """Writes a local file under another name, and gives it its own once it is whole."""
    partial = target.with_name(f".{secrets.token_hex(8)}{PARTIAL}")  # Spark and pyarrow pass over hidden files
    try:
        with partial.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        (_CREATE if new else os.replace)(partial, target)
    finally:
        partial.unlink(missing_ok=True)
