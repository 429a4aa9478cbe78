"""What a page and a run cost, from download to Parquet, and what 1,000 sites and 10 million pages a day then need.

    python -m tests.benchmarks.capacity FOLDER... [--pages 200]

Each folder holds one site's saved pages, which are served on loopback. CPU time is that of the run's process and of its
download process. A page's cost is the difference between a large run and a small one, both with a stored wrapper.
A run's own cost is the rest of a small one: starting, judging and publishing.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from tests.crawling.server import Reply, Server

SITES, PAGES_A_DAY, SMALL = 1_000, 10_000_000, 20
PROGRAM = """
import json, sys, untemplate
result = untemplate.run(json.loads(sys.argv[1]), sys.argv[2], workers=1)
print(json.dumps([result.run_id, result.reason, result.pages]))
"""


def run(server, home, pages, repair):
    """CPU seconds, and the bytes of the run's archive and of its Parquet files."""
    fetch = {"http": {"start": f"{server.url}/{{1..{pages}}}", "delay": 0}}
    spec = json.dumps({"name": "site", "fetch": fetch, "repair": repair})
    with subprocess.Popen([sys.executable, "-c", PROGRAM, spec, home], stdout=subprocess.PIPE) as child:
        run_id, reason, outcomes = json.load(child.stdout)
        usage = os.wait4(child.pid, 0)[2]
    if reason or sum(outcomes.values()) != pages:
        sys.exit(f"the run read {outcomes}, so its cost means nothing. {reason}")
    sizes = (
        sum(file.stat().st_size for file in Path(home, "warehouse/site", kind, run_id).iterdir())
        for kind in ("archive", "data")
    )
    return usage.ru_utime + usage.ru_stime, *sizes


def costs(folder, pages):
    bodies = [file.read_bytes() for file in sorted(folder.iterdir())]

    def page(asked):
        return Reply(bodies[int(asked.path[1:]) % len(bodies)], headers={"Content-Type": "text/html"})

    with Server({"*": page}) as server, tempfile.TemporaryDirectory() as home:
        first, usual = (run(server, home, SMALL, repair=True)[0] for _ in range(2))
        small, large = (run(server, home, count, repair=False) for count in (SMALL, pages))
    seconds, archived, stored = ((many - few) / (pages - SMALL) for few, many in zip(small, large, strict=True))
    return {
        "KB a page": fmean(map(len, bodies)) / 1e3,
        "CPU ms a page": seconds * 1e3,
        "CPU s a run": usual - SMALL * seconds,
        "CPU s to learn": first - usual,
        "archive KB a page": archived / 1e3,
        "Parquet KB a page": stored / 1e3,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--pages", type=int, default=200, help="at most a folder's pages, or Parquet packs the repeats")
    args = parser.parse_args()
    sites = [costs(folder, args.pages) for folder in args.folders]
    mean = {name: fmean(site[name] for site in sites) for name in sites[0]}
    for name, value in mean.items():
        print(f"{name:<18} {value:7.1f}   ({', '.join(f'{site[name]:.1f}' for site in sites)})")
    hours = (PAGES_A_DAY * mean["CPU ms a page"] / 1e3 + SITES * mean["CPU s a run"]) / 3600
    print(f"{SITES:,} sites and {PAGES_A_DAY:,} pages a day: {hours:.0f} CPU hours, or {hours / 24:.1f} busy cores")
    for name in ("KB a page", "archive KB a page", "Parquet KB a page"):
        print(f"  {name.replace('KB a page', 'GB a day'):<18} {PAGES_A_DAY * mean[name] / 1e6:7.0f}")


if __name__ == "__main__":
    main()
