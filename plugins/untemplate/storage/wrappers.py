"""The wrapper store: a folder for each version, which never changes. The highest number is in force.

It stands alone, so that a team can keep it in git. A folder counts once its wrapper.json, written last, is there.
"""

from __future__ import annotations

import io
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from untemplate.engine import formats, wrapper_codec
from untemplate.engine.atomic_file import PARTIAL
from untemplate.engine.formats import StorageError
from untemplate.model.errors import SpecError
from untemplate.model.page import Page
from untemplate.model.wrapper import MAIN_TABLE, Wrapper
from untemplate.storage import manifest
from untemplate.storage.archive import read_pages, warc_record
from untemplate.storage.home import Home

ROOT = "wrapper_store"
WRAPPER = "wrapper.json"
KEYS = "spec.json"
CANDIDATE = "candidate"
NO_DATE = datetime(1970, 1, 1, tzinfo=UTC)  # the same pages give the same files, whenever they were fetched

Files = dict[str, bytes]  # a version's, by name


class VersionTaken(StorageError):
    """Two runs changed one wrapper in different ways."""


def sites(home: Home) -> list[str]:
    return [site for site in home.names(ROOT) if WrapperStore(home, site).versions()]


def files_of(wrapper: Wrapper, samples: Mapping[str, Iterable[Page]]) -> Files:
    """`samples` has, for each round, the pages that this version was learned from."""
    files = dict(wrapper.artefacts)
    for round, pages in samples.items():
        if records := b"".join(warc_record(page, NO_DATE) for page in pages):
            files[f"{round}.warc.gz"] = records
    return files | {WRAPPER: _encoded(wrapper)}


def _encoded(wrapper: Wrapper) -> bytes:
    return formats.encode(wrapper_codec.to_plain(replace(wrapper, artefacts={})), indent=1)


class WrapperStore:
    def __init__(self, home: Home, site: str) -> None:
        self.home = home
        self.site = site

    def versions(self) -> list[int]:
        return list(filter(self._has, self._numbers()))

    def latest(self) -> int | None:
        return next(filter(self._has, reversed(self._numbers())), None)

    def load(self, version: int | None = None) -> Wrapper | None:
        """That version, or the one in force, if there is one."""
        version = self.latest() if version is None else version
        wrapper = None if version is None else self._load(version)
        return wrapper and replace(wrapper, version=version)

    def pages(self, version: int | None = None, round: str = MAIN_TABLE) -> list[Page]:
        """The pages that a version or the candidate was learned from, or else the nearest earlier version's."""
        folders: list[int | str] = [number for number in self.versions() if version is None or number <= version]
        if version not in (None, *folders) and (waiting := self.candidate()) and waiting.version == version:
            folders.append(CANDIDATE)
        for folder in reversed(folders):
            if data := self._read(folder, f"{round}.warc.gz"):
                return list(read_pages(io.BytesIO(data)))
        return []

    def keys(self) -> dict[str, Any]:
        """The spec's keys on learning and reading, as the last good run had them."""
        path = f"{ROOT}/{self.site}/{KEYS}"
        data = self.home.read(path)
        return formats.decode(data, formats.SpecKeys, self.home.locate(path)).spec if data else {}

    def keep_keys(self, keys: dict[str, Any]) -> None:
        """So that a wrapper that is loaded by its site's name verifies as the site's runs do."""
        path, data = f"{ROOT}/{self.site}/{KEYS}", formats.encode(formats.SpecKeys(keys), indent=1)
        if (self.home.read(path) or formats.encode(formats.SpecKeys({}), indent=1)) != data:
            self.home.write(path, data)

    def add(self, version: int, files: Files) -> None:
        """Adding the same version twice is harmless."""
        if not self._has(version):
            with suppress(FileExistsError):
                self._write(version, files)
        self.check_free(version, files)

    def check_free(self, version: int, files: Files) -> None:
        if self._read(version, WRAPPER) not in (None, files[WRAPPER]):
            raise VersionTaken(f"another run stored version {version} of {self.site}'s wrapper first; run again")

    def candidate(self) -> Wrapper | None:
        """The repair that waits for review. One made for an earlier version is out of date, and doesn't count."""
        wrapper = self._load(CANDIDATE)
        return wrapper if wrapper and wrapper.version > (self.latest() or 0) else None

    def propose(self, files: Files) -> None:
        if self._read(CANDIDATE, WRAPPER) != files[WRAPPER]:
            self.reject()
            self._write(CANDIDATE, files)

    def approve(self) -> int:
        wrapper = self.candidate()
        if wrapper is None:
            raise SpecError(f"no repair of {self.site}'s wrapper is waiting for review")
        version = self._copy(CANDIDATE, wrapper)
        self.reject()
        return version

    def reject(self) -> None:
        self.home.remove(f"{self._folder(CANDIDATE)}/{WRAPPER}")
        self.home.remove(self._folder(CANDIDATE))

    def roll_back(self, version: int) -> int:
        """Puts an earlier version in force again, as a new version."""
        wrapper = self._load(version)
        if wrapper is None:
            stored = ", ".join(map(str, self.versions())) or "none"
            raise SpecError(f"{self.site}'s wrapper has no version {version}; stored: {stored}")
        return self._copy(version, replace(wrapper, reason=f"rolled back to {version}"))

    def _copy(self, source: int | str, wrapper: Wrapper) -> int:
        version = manifest.load(self.home, self.site).next_version(self.latest())
        names = (name for name in self.home.names(self._folder(source)) if not name.endswith(PARTIAL))
        files = {name: self._read(source, name) or b"" for name in names}
        self.add(version, files | {WRAPPER: _encoded(replace(wrapper, version=version))})
        return version

    def _load(self, version: int | str) -> Wrapper | None:
        data = self._read(version, WRAPPER)
        if data is None:
            return None
        folder = self.home.locate(self._folder(version))
        return wrapper_codec.decode(
            data, f"{folder}/{WRAPPER}", lambda key: (self._read(version, key), f"{folder}/{key}")
        )

    def _write(self, version: int | str, files: Files) -> None:
        for name in sorted(files, key=lambda name: name == WRAPPER):
            self.home.write(f"{self._folder(version)}/{name}", files[name], new=name == WRAPPER)

    def _read(self, version: int | str, name: str) -> bytes | None:
        return self.home.read(f"{self._folder(version)}/{name}")

    def _numbers(self) -> list[int]:
        return sorted(int(name) for name in self.home.names(f"{ROOT}/{self.site}") if name.isdecimal())

    def _has(self, version: int) -> bool:
        return WRAPPER in self.home.names(self._folder(version))

    def _folder(self, version: int | str) -> str:
        return f"{ROOT}/{self.site}/{version if isinstance(version, str) else f'{version:04}'}"
