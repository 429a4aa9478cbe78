"""The local files that a spec names."""

# A spec may list many thousands of files, and strings cost less than paths.
# ruff: noqa: PTH100, PTH112, PTH113, PTH118, PTH122, PTH207

from __future__ import annotations

import glob
import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import Field, model_validator

from untemplate.hookspecs import PluginOptions
from untemplate.model.fetching import Notice

NO_PAGES = ("warehouse", "wrapper_store", "__MACOSX")  # our own folders, and what unzipping leaves


class PathOptions(PluginOptions):
    paths: tuple[str, ...] = Field(min_length=1)
    """A file, a folder or a glob pattern, or a list of them, relative to the spec. It may stand alone."""

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, given: Any) -> Any:
        options = given if isinstance(given, dict) else {"paths": given}
        paths = options.get("paths")
        if isinstance(paths, str | os.PathLike):
            paths = [paths]
        if isinstance(paths, list | tuple):
            return options | {"paths": [str(path) if isinstance(path, os.PathLike | int) else path for path in paths]}
        return options


def expand(entries: Iterable[str], folder: Path, *kinds: Collection[str]) -> Iterator[str | Notice]:
    """Each file once, in the entries' order. Of a folder, the files of the first kind of suffix that it has."""
    seen: set[str] = set()
    root = os.path.abspath(folder)
    for entry in map(os.path.expanduser, entries):
        path = os.path.normpath(os.path.join(root, entry))
        if os.path.isfile(path):
            found = [path]
        elif os.path.isdir(path):
            found = _inside(path, kinds)
        elif any(sign in entry for sign in "*?["):
            matches = (os.path.normpath(os.path.join(root, m)) for m in glob.glob(entry, root_dir=root, recursive=True))
            found = [
                file
                for match in sorted(matches, key=_natural)
                for file in (_inside(match, kinds) if os.path.isdir(match) else [match])
            ]
        else:
            found = [path]  # reading it will record that it is missing
        if not found:
            yield Notice(f"{path} has no files to read")
        for file in found:
            if file in seen:
                continue
            seen.add(file)
            if (shown := file.encode(errors="replace").decode()) == file:
                yield file
            else:
                yield Notice(f"{shown} was passed over, since its name is not UTF-8; rename it")


def _inside(folder: str, kinds: Iterable[Collection[str]]) -> list[str]:
    files: list[str] = []
    for parent, folders, names in os.walk(folder):
        # A browser saves a page's images and frames in PAGE_files.
        passed_over = {*NO_PAGES, *(f"{name.rpartition('.')[0]}_files" for name in names)}
        folders[:] = [name for name in folders if name[0] != "." and name not in passed_over]
        files += (os.path.join(parent, name) for name in names if name[0] != ".")
    for suffixes in kinds:
        if chosen := [file for file in files if os.path.splitext(file.lower().removesuffix(".gz"))[1] in suffixes]:
            return sorted(chosen, key=_natural)
    return []


def _natural(path: str) -> tuple[list[str | int], str]:
    """Puts page2 before page10."""
    pieces = re.split(r"([0-9]+)", path.casefold())
    return [int(piece) if number % 2 else piece for number, piece in enumerate(pieces)], path
