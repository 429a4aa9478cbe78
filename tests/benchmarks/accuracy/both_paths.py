#!/usr/bin/env python3
"""Reads each site's pages, and each change to them, by the fast path and by the full one, and counts the differences.

The fast reader meets a changed page when it has just read the unchanged one, so only its guards can save it.
"""

from __future__ import annotations

import argparse
import json
import pickle
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

from changes import CHANGES, open_copy, same
from corpus import Site, read_site
from systems import Untemplate
from trials import paths, with_examples

import untemplate
from untemplate.engine import trails
from untemplate.engine.accounting import routine
from untemplate.model.errors import UntemplateError
from untemplate.templates.dom import shortcuts

SAMPLE = 3


def readings(wrapper: Any, pages: list[Path], fast: bool) -> list[tuple]:
    with ExitStack() as stack:
        for module in () if fast else (trails, routine, shortcuts):
            stack.enter_context(patch.object(module, "PATIENCE", -1))
        fresh = pickle.loads(pickle.dumps(wrapper))
        return [(each.outcome, each.records, each.doubts) for each in map(fresh.extract, pages)]


def differences(site: Site, home: Path, with_fields: bool) -> tuple[int, list[str]]:
    """How many pages were read, and those that differ."""
    copies = [(change, open_copy(site, site.pages[0])) for change in (same, *CHANGES)]
    changed = [page.save(home / f"{change.__name__}.html").path for change, page in copies if page and change(page)]
    fields = with_examples(Untemplate, home, site, site.pages[:SAMPLE]).spec([])["fields"]
    wrapper = untemplate.learn(paths(site.pages[:SAMPLE]), types=False, **({"fields": fields} if with_fields else {}))
    pages = [*paths(site.pages), *(page for each in changed[1:] for page in (changed[0], each))]
    both = zip(pages, readings(wrapper, pages, True), readings(wrapper, pages, False), strict=True)
    return len(pages), [page.name for page, fast, full in both if fast != full]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--only", nargs="+", default=["swde/*", "details/*", "listings/*"], help="globs over SET/SITE")
    parser.add_argument("--no-fields", action="store_true")
    args = parser.parse_args()
    totals = {"sites": 0, "pages": 0, "different": 0}
    for folder in sorted(each for glob in args.only for each in args.corpus.resolve().glob(glob)):
        with tempfile.TemporaryDirectory() as home:
            try:
                count, different = differences(read_site(folder), Path(home).resolve(), not args.no_fields)
            except UntemplateError as error:
                print(f"{folder.name:<32} not learned: {error}", flush=True)
                continue
        print(f"{folder.name:<32} {count} pages", *different, flush=True)
        for name, more in zip(totals, (1, count, len(different)), strict=True):
            totals[name] += more
    print(json.dumps(totals))


if __name__ == "__main__":
    main()
