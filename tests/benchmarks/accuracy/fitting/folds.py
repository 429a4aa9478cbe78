"""Divides the corpus's sites into folds, so that all sites of one publisher are in the same fold."""

from __future__ import annotations

import re
import zlib
from pathlib import Path

FOLDS = 5
_KINDS = (
    "auto|book|camera|cards|court|event|film|form|forum|game|home|job|json|juris|meeting|movie|nbaplayer|news|other"
    "|recipe|restaurant|shop|university|vints2"
)
_COURT = re.compile(r"(ariz|bap|del|ill|ind|kan|la|mass).*")  # a state's courts share a site


def kind(folder: Path) -> str:
    """Such as "shop" or "job"."""
    return folder.name.partition("-")[0]


def publisher(folder: Path) -> str:
    """ "shop-amazon-de" and "book-amazon" are "amazon"."""
    name = re.sub(rf"^({_KINDS})-(app\.|www-)?", "", folder.name)
    if kind(folder) in ("juris", "court"):
        name = _COURT.sub(r"\1", name)
    return name if kind(folder) == "wien" else re.split(r"[-._]", name)[0]


def fold(folder: Path) -> int:
    return zlib.crc32(publisher(folder).encode()) % FOLDS
