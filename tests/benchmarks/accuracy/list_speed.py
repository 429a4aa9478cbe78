#!/usr/bin/env python3
"""CPU time of a whole run on list pages, against a parsel script that loops over the same records.

Most of the corpus's lists have one page, so a run reads copies of it. All their records' markup is then known after
the first, as late in a long crawl. The script reads the same fields, checks nothing, and writes Parquet.
"""

from __future__ import annotations

import argparse
import json
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

import pyarrow
import pyarrow.parquet
from corpus import Site, read_site
from metric import tally
from parsel import Selector
from speed import cpu_seconds
from systems import SYSTEMS, text_of
from trials import paths, with_examples

COPIES = 30
LEAST_F1 = 0.9
MIN_RECORDS = 10


def hand_written(site: Site, pages: list[Path], target: Path) -> Callable[[], None] | None:
    """With the paths that lead to the first record's values. None unless they find most of the records."""
    first, records = Selector(text_of(site.pages[0].path), type="html"), site.pages[0].records
    search = "//body//*[not(self::script)][text()[contains(., $v)]]"
    found = {name: first.xpath(search, v=values[0][:20]) for name, values in records[0].items() if values}
    elements = {name: each[0].root for name, each in found.items() if each}
    tree = first.root.getroottree()
    for card in next(iter(elements.values())).iterancestors() if elements else ():
        cards, own = f"{tree.getpath(card.getparent())}/{card.tag}" if card.tag != "html" else "/", tree.getpath(card)
        inside = {name: tree.getpath(each) for name, each in elements.items() if card in each.iterancestors()}
        if len(inside) > 1 and 0.8 <= len(first.xpath(cards)) / len(records) <= 1.2:
            xpaths = {name: f"normalize-space(.{path.removeprefix(own)})" for name, path in inside.items()}
            break
    else:
        return None

    def scrape() -> None:
        trees = (Selector(text_of(path), type="html") for path in pages)
        rows = [{n: each.xpath(x).get() for n, x in xpaths.items()} for tree in trees for each in tree.xpath(cards)]
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), target)

    return scrape


def ratio(site: Site, system: str, home: Path) -> float | None:
    pages = [site.pages[number % len(site.pages)] for number in range(COPIES)]
    copies = [home / f"{number}.html" for number in range(COPIES)]
    for number, (page, copy) in enumerate(zip(pages, copies, strict=True)):
        copy.write_bytes(page.path.read_bytes() + b" " * (number + 1))
    script = hand_written(site, copies, home / "baseline.parquet")
    if script is None or len(site.pages[0].records) < MIN_RECORDS:
        return None
    scraper = with_examples(SYSTEMS[system], home, site, site.pages[:1])
    rows = scraper.run(paths(site.pages))
    if tally(site, site.pages, rows, {field: field for field in site.fields}, in_pieces=True).f1 < LEAST_F1:
        return None
    return cpu_seconds(lambda: scraper.run(copies)) / cpu_seconds(script)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--system", choices=SYSTEMS, default="untemplate")
    parser.add_argument("--only", default="*", help="a glob over the sites of `listings`")
    args = parser.parse_args()
    ratios = []
    for folder in sorted(args.corpus.resolve().glob(f"listings/{args.only}")):
        with tempfile.TemporaryDirectory() as home:
            if found := ratio(read_site(folder), args.system, Path(home).resolve()):
                ratios.append(found)
                print(f"{folder.name:<32} {found:.2f}", flush=True)
    print(json.dumps({"sites": len(ratios), "time_ratio": round(statistics.geometric_mean(ratios), 2)}))


if __name__ == "__main__":
    main()
