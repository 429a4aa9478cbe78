"""Writes the home that test_homes.py opens, with all its rows: python -m tests.release.make_homes

Once a format is released its home must never be written again: raise FORMAT, which makes another beside it.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import untemplate
from tests.crawling.server import Server
from tests.release.sites import SITES
from untemplate.engine.formats import FORMAT
from untemplate.storage import packs, trash

HOMES = Path(__file__).with_name("homes")


def spec(name, address="http://127.0.0.1:9"):
    site = SITES[name]
    return {
        "name": name,
        "fetch": {"http": {"start": [address + path for path in site.starts], "delay": 0}},
    } | site.keys


def views(home):
    """Each view's column types and rows, as JSON holds them."""
    with untemplate.connect(home) as db:
        db.execute("SET TimeZone = 'UTC'")
        names = db.sql("SELECT schema_name, view_name FROM duckdb_views() WHERE NOT internal ORDER BY ALL").fetchall()
        found = {}
        for site, view in names:
            relation = db.sql(f'FROM "{site}"."{view}"')
            rows = db.sql(f'SELECT to_json(t) FROM "{site}"."{view}" t').fetchall()
            found[f"{site}.{view}"] = {
                "types": dict(zip(relation.columns, map(str, relation.types), strict=True)),
                "rows": [json.loads(row) for (row,) in rows],
            }
    return found


if __name__ == "__main__":
    folder = HOMES / f"format-{FORMAT}" / "teas"
    shutil.rmtree(folder, ignore_errors=True)
    packs.LOOSE_RUNS, packs.RUNS_A_PACK, trash.GRACE = 2, 3, 0  # so that a few runs make a pack
    for name, site in SITES.items():
        with Server() as server:
            for routes in site.days:
                server.routes |= routes
                result = untemplate.run(spec(name, server.url), folder, workers=1)
                assert result.status == "ok", (name, result.reason)
    (folder / "views.json").write_text(json.dumps(views(folder), ensure_ascii=False) + "\n", encoding="utf-8")
    command = [Path(sys.executable).with_name("untemplate"), "freeze", "replace", folder / "frozen", "--home", folder]
    subprocess.run(command, check=True)
    (folder / "frozen" / "test_frozen_replace.py").unlink()
