"""Writes the example sites' pages, and learns their wrappers afresh: `python -m examples.demo.relearn`."""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path

import untemplate
from examples.demo import shop
from untemplate.model.page import Page
from untemplate.spec.load import load_spec
from untemplate.spec.stage import Use
from untemplate.storage.archive import warc_record

ROOT = Path(__file__).parents[2]
SITES = ROOT / "dags" / "sites"


def pages() -> dict[str, dict[str, str]]:
    """Each example site's pages, by file name."""
    stocked = shop.books(day=1)
    return {"bookshop": shop.catalogue(stocked), "book_pages": shop.book_pages(stocked[:8])}


def relearn(site: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        # A wrapper keeps its pages. Under the shop's addresses, they say nothing of where this checkout is.
        archive = Path(home, "pages.warc.gz")
        files = sorted((SITES / site).glob("*.html"))
        archive.write_bytes(b"".join(warc_record(Page(shop.ADDRESS + file.name, file.read_bytes())) for file in files))
        fetch = (Use(name="warc", options=str(archive)),)
        result = untemplate.run(load_spec(SITES / f"{site}.yaml").model_copy(update={"fetch": fetch}), home)
        if result.status != "ok":
            sys.exit(f"{site}: {result.reason}")
        shutil.rmtree(ROOT / "wrapper_store" / site, ignore_errors=True)
        shutil.copytree(Path(home, "wrapper_store", site), ROOT / "wrapper_store" / site)
        print(f"{site}: {result.rows}", *result.warnings, sep="\n  ")


if __name__ == "__main__":
    for site, texts in pages().items():
        shop.save(texts, SITES / site)
        relearn(site)
