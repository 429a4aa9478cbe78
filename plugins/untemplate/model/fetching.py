"""What a fetch plugin is told, and what it may report besides pages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class FetchJob:
    folder: Path  # the spec's, for relative paths
    scratch: Path  # local; the pipeline moves each WARC file here that a `PageRef` names into the archive
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)  # for ${NAME}; may hold secrets
    addresses: Sequence[str] | None = None  # in a further round: fetch these, not the options' own


@dataclass(frozen=True)
class Notice:
    """Something that the run should tell its user about a fetch."""

    message: str
    incomplete: bool = False  # pages are missing, so the rows must not pass for the whole site
