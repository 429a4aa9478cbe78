"""Four days of the shop, read by the real command line: `python -m examples.demo.story [FOLDER]`.

It works in FOLDER, or else in a new temporary folder. Each day's table is compared with the shop's own database.
"""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import untemplate
from examples.demo import shop

SPEC = "name: bookshop\nfetch: {files: pages/}\n"
QUERY = "SELECT title, author, price, rating, tags FROM bookshop.records ORDER BY price, title LIMIT 4"
CHECKED = "SELECT title, author, price, old_price, in_stock, rating::DOUBLE, tags FROM bookshop.records"


def days() -> list[tuple[str, list[shop.Book], dict[str, str]]]:
    """What happens on each day, the books on sale, and the pages that show them."""
    monday, tuesday, wednesday, thursday = shop.books(1)[:30], shop.books(2), shop.books(3)[:30], shop.books(4)
    return [
        ("Monday. Pages with menus and adverts, and no selectors: it learns.", monday, shop.catalogue(monday)),
        ("Tuesday. New prices and new books: the stored wrapper reads them.", tuesday, shop.catalogue(tuesday)),
        (
            'Wednesday. Page 6 answers "not found" with status 200, and shows a price: it gives no row.',
            wednesday,
            shop.catalogue(wednesday) | {"page-6.html": shop.not_found()},
        ),
        (
            "Thursday. A redesign turns the cards into a table: the wrapper is repaired, and the columns stay.",
            thursday,
            shop.catalogue(thursday, "table"),
        ),
    ]


def command(folder: Path, *words: str) -> None:
    print(f"\n$ untemplate {shlex.join(words)}", flush=True)
    program = [sys.executable, "-c", "from untemplate.cli import main; main()"]
    env = os.environ | {"UNTEMPLATE_HOME": "."}
    done = subprocess.run([*program, *words], cwd=folder, env=env, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(done.stderr)


def compare(folder: Path, books: list[shop.Book]) -> None:
    truth = [(b.title, b.authors, b.price, b.was, b.stock, b.rating, b.subjects or None) for b in books]
    with untemplate.connect(folder) as db:
        rows = db.sql(CHECKED).fetchall()
    if rows != truth:
        wrong = next(((row, book) for row, book in zip(rows, truth, strict=False) if row != book), len(rows))
        sys.exit(f"The table differs from the shop's database: {wrong}")
    print(f"\nAll {len(rows)} rows agree with the shop's database.")


def tell(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "bookshop.yaml").write_text(SPEC, "utf-8")
    print(f"A made-up shop, in {folder}. This is all of its spec, bookshop.yaml:\n\n{SPEC}", end="")
    for story, books, pages in days():
        print(f"\n{'=' * len(story)}\n{story}\n{'=' * len(story)}")
        shop.save(pages, folder / "pages")
        command(folder, "run", "bookshop.yaml")
        command(folder, "sql", QUERY)
        compare(folder, books)
    command(folder, "wrappers", "diff", "bookshop")
    command(folder, "report")


if __name__ == "__main__":
    tell(Path(sys.argv[1] if sys.argv[1:] else tempfile.mkdtemp(prefix="untemplate-demo-")))
