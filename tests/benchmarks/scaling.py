"""How a run scales: with workers, with pages, and with the records on one page.

Usage: python tests/benchmarks/scaling.py [--pages 20000] [--records 10000]

Each run is a process of its own, and its time includes starting Python. Memory is the largest process's peak.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RECORDS_A_PAGE = 20
WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heath", "inlet", "juniper", "kelp", "larch"]
PROGRAM = """
import json, sys, untemplate
result = untemplate.run({"name": "shop", "fetch": {"files": sys.argv[1]}}, sys.argv[2], workers=int(sys.argv[3]))
print(json.dumps([result.reason, result.rows.get("records"), result.wrapper_change]))
"""


def page(number, records):
    chance = random.Random(number)
    menu = "".join(f'<li><a href="/{word}">{word.title()}</a></li>' for word in WORDS)
    cards = "".join(
        f'<li class="card"><h2><a href="/mugs/{number}-{n}">{" ".join(chance.sample(WORDS, 3)).title()}</a></h2>'
        f'<p class="about">{" ".join(chance.choices(WORDS, k=chance.randint(12, 30)))}</p>'
        f'<p class="price">${chance.randint(2, 90)}.{chance.randint(10, 99)}</p>'
        f'<ul class="tags">{"".join(f"<li>{tag}</li>" for tag in chance.sample(WORDS, chance.randint(1, 3)))}</ul></li>'
        for n in range(records)
    )
    return (
        f"<!doctype html><title>Mugs</title><nav><ul>{menu}</ul></nav>"
        f'<main><h1>Mugs</h1><ul class="cards">{cards}</ul></main><footer><ul>{menu}</ul></footer>'
    )


def site(root, pages, records):
    folder = Path(tempfile.mkdtemp(dir=root))
    for number in range(pages):
        (folder / f"{number}.html").write_text(page(number, records))
    return folder


def measure(label, folder, home, workers, rows):
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", PROGRAM, folder, home, str(workers)], stdout=subprocess.PIPE) as child:
        reason, found, change = json.load(child.stdout)
        usage = os.wait4(child.pid, 0)[2]
    seconds = time.perf_counter() - start
    if found != rows:
        sys.exit(f"{label}: {found} rows, not {rows}, so the time means nothing. {reason}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{label:<32} {seconds:7.1f} s {cpu:7.1f} s CPU {megabytes:6.0f} MB  {change or ''}", flush=True)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=20_000)
    parser.add_argument("--records", type=int, default=10_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        home = Path(root, "home")

        def extract(pages, *workers):
            folder = site(root, pages, RECORDS_A_PAGE)
            return [measure(f"{pages} pages, workers={n}", folder, home, n, pages * RECORDS_A_PAGE) for n in workers]

        def learn(records):
            folder = site(root, 1, records)
            return measure(f"one page of {records} records", folder, folder.with_suffix(".home"), 1, records)

        extract(20, 1)
        (tenth,), (one, two) = extract(args.pages // 10, 1), extract(args.pages, 1, 2)
        small, large = learn(args.records // 10), learn(args.records)
    print(f"two workers: {one / two:.2f} times one")
    print(f"ten times the pages: {one / tenth:.1f} times the time")
    print(f"ten times the records: {large / small:.1f} times the time")


if __name__ == "__main__":
    main()
