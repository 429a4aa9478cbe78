"""Frees space: old page archives, what dead runs left behind, and on request old history. No table changes."""

from __future__ import annotations

import secrets
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from untemplate.engine.atomic_file import PARTIAL
from untemplate.storage import manifest as manifests
from untemplate.storage import packs, sql, trash
from untemplate.storage.home import Home, Stat
from untemplate.storage.manifest import Manifest
from untemplate.storage.warehouse import Writer

IDLE = timedelta(days=1)  # a younger file that no manifest names may belong to a run or a query in progress


class Pruned(NamedTuple):
    files: int
    bytes: int


def prune(home: Home, site: str, older_than: timedelta, history: bool = False, dry_run: bool = False) -> Pruned:
    now, root = datetime.now(UTC), manifests.folder(site)
    cutoff = now - older_than
    with Writer(home, site, f"data/pack-{secrets.token_hex(6)}", "") as writer:
        while True:
            manifest = manifests.require(home, site)
            before, named = list(manifest.newest_first())[::-1], manifest.paths()
            needed = _needed(home, site, manifest) if history else None
            dropped = {run.id for run in before if needed and run.as_of < cutoff and run.id not in needed}
            parts = [part for part in manifest.runs if any(run.id in dropped for run in manifest.members(part))]
            freed = Manifest(runs=parts).paths()
            if dry_run or not dropped:
                break
            packs.forget(writer, manifest, dropped)
            if writer.commit(manifest):
                named = manifest.paths()
                break
    spared = {f"{root}/{path}" for path in named - freed}
    in_use = {f"{root}/{path}" for path in trash.waiting(home, site)}
    runs = [run for run in before if run.id not in dropped]

    folders: dict[tuple[str, str], dict[str, Stat]] = defaultdict(dict)
    last_touched: dict[str, float] = defaultdict(float)
    abandoned = []
    for path, stat in home.files(root).items():
        if path.endswith(PARTIAL) and stat.modified < (now - IDLE).timestamp():
            abandoned.append(path)
        kind, run_id, *rest = [*path.removeprefix(f"{root}/").split("/"), ""]
        if kind in ("archive", "data", "staging") and any(rest):
            folders[kind, run_id][path] = stat
            last_touched[run_id] = max(last_touched[run_id], stat.modified)

    published = [entry for entry in runs if entry.status == "ok"]
    recent = [entry for entry in runs if entry.as_of >= cutoff] + published[-1:]
    archived = {run_id for entry in recent for run_id in (entry.id, entry.pages_of)}
    ended = {entry.id for entry in before}
    doomed: dict[str, int] = {}
    for (kind, run_id), files in folders.items():
        idle = last_touched[run_id] < (now - max(older_than, IDLE)).timestamp()
        if kind == "archive":
            goes = run_id not in archived and (idle or run_id in ended)
        elif kind == "staging":  # a published run's may hold a wrapper that the next run will store
            goes = idle and not any(entry.id == run_id for entry in published)
        else:
            goes = idle or run_id in dropped
        unnamed = {
            path: stat.size
            for path, stat in files.items()
            if path.removeprefix(f"{root}/") in freed
            or (goes and path not in spared and (path not in in_use or run_id in dropped))
        }
        doomed |= unnamed
        if not dry_run:
            for path in [f"{root}/{kind}/{run_id}"] if len(unnamed) == len(files) else unnamed:
                home.remove(path)
    if not dry_run:
        for path in abandoned:
            home.remove(path)
    return Pruned(len(doomed), sum(doomed.values()))


def _needed(home: Home, site: str, manifest: Manifest) -> set[str]:
    """The runs that the tables as they stand are made from."""
    needed = {manifest.runs[-1].id}
    for table in manifest.table_names():
        standing = [run for part in manifest.standing(table) for run in manifest.members(part) if table in run.tables]
        if table not in manifest.merged:
            needed.update(entry.id for entry in standing)
            continue
        # The last whole run decides what is retired, even if none of its rows is left.
        needed.update(entry.id for entry in [entry for entry in standing if table in entry.whole][-1:] + standing[-1:])
        merged = sql.scan(home, site, manifest, manifest.current(table))
        with sql.database(home) as db:
            needed.update(run_id for (run_id,) in db.execute(f"SELECT DISTINCT _run_id FROM ({merged.sql})").fetchall())
    return needed
