"""The local files that a spec names."""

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

OWN_FOLDERS = ("warehouse", "wrapper_store")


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


def expand(entries: Iterable[str], folder: Path, *kinds: Collection[str]) -> Iterator[Path | Notice]:
    """Each file once, in the entries' order. Of a folder, the files of the first kind of suffix that it has."""
    seen: set[Path] = set()
    folder = folder.absolute()
    for entry in entries:
        path = Path(os.path.normpath(folder / os.path.expanduser(entry)))  # noqa: PTH111 (Path's raises on "~odd")
        if path.is_file():
            found = [path]
        elif path.is_dir():
            found = _inside(path, kinds)
        elif any(sign in entry for sign in "*?["):
            matches = glob.glob(os.path.expanduser(entry), root_dir=folder, recursive=True)  # noqa: PTH111, PTH207
            paths = sorted((Path(os.path.normpath(folder / match)) for match in matches), key=_natural)
            found = [file for match in paths for file in (_inside(match, kinds) if match.is_dir() else [match])]
        else:
            found = [path]  # reading it will record that it is missing
        if not found:
            yield Notice(f"{path} has no files to read")
        for file in found:
            if file not in seen:
                seen.add(file)
                yield file


def _inside(folder: Path, kinds: Iterable[Collection[str]]) -> list[Path]:
    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        # A browser saves a page's images and frames in PAGE_files.
        assets = {f"{name.rpartition('.')[0]}_files" for name in names}
        folders[:] = [name for name in folders if name[0] != "." and name not in (*assets, *OWN_FOLDERS, "__MACOSX")]
        files += (Path(parent, name) for name in names if name[0] != ".")
    for suffixes in kinds:
        if chosen := [file for file in files if Path(file.name.lower().removesuffix(".gz")).suffix in suffixes]:
            return sorted(chosen, key=_natural)
    return []


def _natural(path: Path) -> tuple[list[str | int], str]:
    """Puts page2 before page10."""
    pieces = re.split(r"([0-9]+)", str(path).casefold())
    return [int(piece) if number % 2 else piece for number, piece in enumerate(pieces)], str(path)
