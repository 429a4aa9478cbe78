"""Files that a commit has freed. Queries that began before it may still read them, so a later run deletes them."""

from __future__ import annotations

import re
import secrets
import time
from collections.abc import Collection, Iterator

import msgspec

from untemplate.storage import manifest as manifests
from untemplate.storage.home import Home
from untemplate.storage.manifest import Manifest

GRACE = 24 * 3600  # seconds
_NAME = re.compile(r"([0-9]+)-\w+\.json")


def put(home: Home, site: str, paths: Collection[str]) -> str:
    """Notes the files before the commit, so that no prune finds them unnamed and unnoted. Gives the note's path."""
    note = f"{manifests.folder(site)}/trash/{int(time.time())}-{secrets.token_hex(4)}.json"
    home.write(note, msgspec.json.encode(sorted(paths)), durable=False)
    return note


def waiting(home: Home, site: str) -> set[str]:
    return {path for note in _notes(home, site, due=False) for path in _paths(home, note)}


def empty(home: Home, site: str, manifest: Manifest) -> None:
    root, named = manifests.folder(site), manifest.paths()
    for note in _notes(home, site, due=True):
        paths = set(_paths(home, note)) - named  # a run may have died between its note and its commit
        for path in paths:
            home.remove(f"{root}/{path}")
        for folder in {path.rpartition("/")[0] for path in paths}:
            home.remove_if_empty(f"{root}/{folder}")
        home.remove(note)


def _notes(home: Home, site: str, due: bool) -> Iterator[str]:
    folder, cutoff = f"{manifests.folder(site)}/trash", time.time() - GRACE
    for name in filter(None, map(_NAME.fullmatch, home.names(folder))):
        if (int(name[1]) <= cutoff) == due:
            yield f"{folder}/{name[0]}"


def _paths(home: Home, note: str) -> list[str]:
    try:
        return msgspec.json.decode(home.read(note) or b"[]", type=list[str])
    except msgspec.DecodeError:  # cut short by a power failure; a prune finds its files
        return []
