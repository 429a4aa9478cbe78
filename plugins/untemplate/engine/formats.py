"""Stored JSON begins with a `format` number, so that an older untemplate refuses what it would misread."""

from __future__ import annotations

from typing import Any, TypeVar

import msgspec

from untemplate.model.errors import RunError

FORMAT = 2  # it only adds keys to 1, so one decoder reads both

RESTORE = "restore it from git or a backup"

T = TypeVar("T")


class StorageError(RunError):
    """A stored file is damaged, missing or too new."""


class SpecKeys(msgspec.Struct):
    """The keys on learning and reading that are kept with a wrapper."""

    spec: dict[str, Any] = {}


class _Header(msgspec.Struct):
    format: int


def encode(value: msgspec.Struct | dict[str, Any], *, indent: int = 0) -> bytes:
    content = {"format": FORMAT, **msgspec.to_builtins(value)}
    return msgspec.json.format(msgspec.json.encode(content), indent=indent) + b"\n"


def decode(data: bytes, kind: type[T], place: str, remedy: str = RESTORE) -> T:
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        found = msgspec.json.decode(data, type=_Header).format
        if found > FORMAT:
            raise StorageError(f"{place} has format {found}, and this untemplate reads up to {FORMAT}; upgrade it")
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise damaged(place, error, remedy) from error


def damaged(place: str, error: Exception | str, remedy: str = RESTORE) -> StorageError:
    return StorageError(f"{place} is damaged ({error}); {remedy}")
