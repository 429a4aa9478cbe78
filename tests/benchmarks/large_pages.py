"""CPU time to learn and read one long or wide page, against a hand-written parsel script.

Usage: python tests/benchmarks/large_pages.py [--records 20000] [--columns 300]

Each page gets a process of its own, and a first run on a tiny page, so that imports don't count. Types are on.
Memory is that process's peak before the script runs.
"""

import argparse
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pyarrow
import pyarrow.parquet
from parsel import Selector

import untemplate

WORDS = ["oak", "elm", "ash", "fir", "yew", "stool", "chest", "bowl", "tray", "lamp", "desk", "round", "plain", "dark"]
WIDE_ROWS = 50
CARD = {
    "url": "h3 a::attr(href)",
    "image": "img::attr(src)",
    "title": "h3 a::text",
    "about": ".about::text",
    "price": ".price::text",
    "date": "time::text",
}


def cards(count):
    chance = random.Random(1)
    return "".join(
        f"<div class=item><img src=/i/{n}.jpg><h3><a href=/p/{n}>{' '.join(chance.sample(WORDS, 3)).title()}</a></h3>"
        f"<p class=about>{' '.join(chance.sample(WORDS, 9))}</p><span class=price>£{chance.randint(1, 999)}.50</span> "
        f"<time>2024-0{chance.randint(1, 9)}-1{chance.randint(0, 9)}</time></div>\n"
        for n in range(count)
    )


def table(width):
    chance = random.Random(1)
    headings = "".join(f"<th>{' '.join(WORDS[n // step % 14] for step in (1, 14, 196))}" for n in range(width))
    rows = (
        "".join(f"<td>{chance.randint(0, 9999) if n % 3 else ' '.join(chance.sample(WORDS, 2))}" for n in range(width))
        for _ in range(WIDE_ROWS)
    )
    return f"<table><tr>{headings}<tr>{'<tr>'.join(rows)}</table>"


def by_hand(page):
    tree = Selector(page.read_text("utf-8"))
    rows = [{name: card.css(css).get() for name, css in CARD.items()} for card in tree.css(".item")]
    rows += [{str(n): text for n, text in enumerate(row.css("td::text").getall())} for row in tree.css("tr")[1:]]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), page.with_suffix(".parquet"))


def cpu_seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def run(page, body, rows):
    page.write_text(f"<!doctype html><meta charset=utf-8><title>Shop</title><h1>All</h1><main>{body}</main>", "utf-8")
    result = untemplate.run({"name": page.stem, "fetch": {"files": str(page)}}, page.parent, workers=1)
    if result.rows.get("records") != rows:
        raise RuntimeError(f"{result.rows}, not {rows} rows, so the time means nothing. {result.reason}")


def measure(body, rows):
    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder, "tiny.html"), cards(10), 10)
        page = Path(folder, "large.html")
        first, later = (cpu_seconds(run, page, body + space, rows) for space in ("", " "))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return f"first {first:5.1f} s  later {later:5.1f} s  script {cpu_seconds(by_hand, page):5.2f} s  {peak:4.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, default=20_000)
    parser.add_argument("--columns", type=int, default=300)
    args = parser.parse_args()
    pages = [(f"{n} records", cards(n), n) for n in (args.records // 10, args.records)]
    pages += [(f"{n} columns", table(n), WIDE_ROWS) for n in (args.columns // 10, args.columns)]
    for label, body, rows in pages:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            print(f"{label:<16}", process.submit(measure, body, rows).result(), flush=True)


if __name__ == "__main__":
    main()
