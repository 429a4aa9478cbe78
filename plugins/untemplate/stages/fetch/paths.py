"""The local files that a spec names."""

# A spec may list many thousands of files, and strings cost less than paths.
# ruff: noqa: PTH100, PTH112, PTH113, PTH118, PTH207

from __future__ import annotations

import glob
import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import Field, model_validator

from untemplate.hookspecs import PluginOptions
from untemplate.model.fetching import Notice
from untemplate.page.files import files_in, natural_order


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
            found = files_in(path, kinds)
        elif any(sign in entry for sign in "*?["):
            matches = (os.path.normpath(os.path.join(root, m)) for m in glob.glob(entry, root_dir=root, recursive=True))
            found = [
                file
                for match in sorted(matches, key=natural_order)
                for file in (files_in(match, kinds) if os.path.isdir(match) else [match])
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
