"""Frees space: old page archives, what dead runs left behind, and on request old history. No table changes."""

from __future__ import annotations

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from untemplate.storage import manifest as manifests
from untemplate.storage import sql
from untemplate.storage.home import Home, Stat
from untemplate.storage.manifest import Manifest

IDLE = timedelta(days=1)  # a younger file that no manifest names may belong to a run or a query in progress


class Pruned(NamedTuple):
    files: int
    bytes: int


def prune(home: Home, site: str, older_than: timedelta, history: bool = False, dry_run: bool = False) -> Pruned:
    now, root = datetime.now(UTC), manifests.folder(site)
    cutoff = now - older_than
    while True:
        manifest = manifests.require(home, site)
        before = manifest.runs
        if history:
            needed = _needed(home, site, manifest)
            manifest.runs = [entry for entry in before if entry.as_of >= cutoff or entry.id in needed]
        if dry_run or manifest.runs == before or manifests.commit(home, site, manifest):
            break

    folders: dict[tuple[str, str], dict[str, Stat]] = defaultdict(dict)
    last_touched: dict[str, float] = defaultdict(float)
    for path, stat in home.files(root).items():
        kind, run_id, *rest = [*path.removeprefix(f"{root}/").split("/"), ""]
        if kind in ("archive", "data", "staging") and any(rest):
            folders[kind, run_id][path] = stat
            last_touched[run_id] = max(last_touched[run_id], stat.modified)

    published = [entry for entry in manifest.runs if entry.status == "ok"]
    recent = [entry for entry in manifest.runs if entry.as_of >= cutoff] + published[-1:]
    archived = {run_id for entry in recent for run_id in (entry.id, entry.pages_of)}
    named = {f"{root}/{file.path}" for file in manifest.files()}
    ended = {entry.id for entry in before}
    dropped = ended - {entry.id for entry in manifest.runs}
    doomed: dict[str, int] = {}
    for (kind, run_id), files in folders.items():
        idle = last_touched[run_id] < (now - max(older_than, IDLE)).timestamp()
        if kind == "archive":
            goes = run_id not in archived and (idle or run_id in ended)
        elif kind == "staging":  # a published run's may hold a wrapper that the next run will store
            goes = idle and not any(entry.id == run_id for entry in published)
        else:
            goes = idle or run_id in dropped
        unnamed = {path: stat.size for path, stat in files.items() if goes and path not in named}
        doomed |= unnamed
        if not dry_run:
            for path in [f"{root}/{kind}/{run_id}"] if len(unnamed) == len(files) else unnamed:
                home.remove(path)
    return Pruned(len(doomed), sum(doomed.values()))


def _needed(home: Home, site: str, manifest: Manifest) -> set[str]:
    """The runs that the tables as they stand are made from."""
    needed = {manifest.runs[-1].id}
    for table in manifest.table_names():
        standing = manifest.standing(table)
        if table not in manifest.merged:
            needed.update(entry.id for entry in standing)
            continue
        # The last whole run decides what is retired, even if none of its rows is left.
        needed.update(entry.id for entry in [entry for entry in standing if table in entry.whole][-1:] + standing[-1:])
        merged = sql.scan(home, site, manifest, manifest.current(table))
        with sql.database(home) as db:
            needed.update(run_id for (run_id,) in db.execute(f"SELECT DISTINCT _run_id FROM ({merged.sql})").fetchall())
    return needed
