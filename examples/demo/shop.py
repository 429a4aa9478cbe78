"""The shop's database on each day, and its pages. The books are real; the shop, its prices and its stock are not."""

from __future__ import annotations

import csv
import random
import re
import sys
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import jinja2

HERE = Path(__file__).parent
ADDRESS = "https://bookshop.example/"
BOOKS_A_PAGE = 6
BINDINGS = {"Paperback": (180, 420), "Hardback": (200, 460), "Large print": (380, 900)}

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(HERE / "templates"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_templates.globals["address"] = ADDRESS


@dataclass(frozen=True)
class Book:
    number: int
    title: str
    authors: list[str]
    year: int
    subjects: list[str]
    editions: list[tuple[str, int]]  # each binding, with its number of pages
    price: Decimal
    was: Decimal | None
    stock: int
    rating: float | None

    @property
    def slug(self) -> str:
        return "-".join(re.findall("[a-z]+", self.title.lower().replace("é", "e")))


def books(day: int) -> list[Book]:
    """Prices and stock move every day."""
    with (HERE / "books.csv").open(encoding="utf-8") as file:
        return [_book(number, row, day) for number, row in enumerate(csv.DictReader(file), 1)]


def _book(number: int, row: dict[str, str], day: int) -> Book:
    always, today = random.Random(number), random.Random(f"{number} {day}")
    price = always.randint(5, 24) + today.randint(0, 2) + Decimal(today.choice([".25", ".50", ".95", ".99"]))
    bindings = list(BINDINGS)[: always.choice([1, 1, 2, 2, 3])]
    return Book(
        number,
        row["title"],
        row["authors"].split(";"),
        int(row["year"]),
        row["subjects"].split(";") if row["subjects"] else [],
        [(binding, always.randint(*BINDINGS[binding])) for binding in bindings],
        price,
        price + today.randint(2, 6) if today.random() < 0.3 else None,
        today.randint(1, 40),
        always.randint(31, 49) / 10 if always.random() < 0.8 else None,
    )


def catalogue(stocked: list[Book], design: str = "cards") -> dict[str, str]:
    """The list pages, by file name."""
    pages = [stocked[first : first + BOOKS_A_PAGE] for first in range(0, len(stocked), BOOKS_A_PAGE)]
    return {
        f"page-{number}.html": _render(design, books=shown, page=number, pages=len(pages), total=len(stocked))
        for number, shown in enumerate(pages, 1)
    }


def book_pages(stocked: list[Book]) -> dict[str, str]:
    return {
        f"{book.slug}.html": _render("book", book=book, others=random.Random(book.number).sample(stocked, 3))
        for book in stocked
    }


def not_found() -> str:
    """What the shop answers, with status 200, for a page that it no longer has."""
    return _render("not_found")


def save(pages: dict[str, str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob("*.html"):
        old.unlink()
    for name, text in pages.items():
        (folder / name).write_text(text + "\n", encoding="utf-8")


def _render(template: str, **values: object) -> str:
    return _templates.get_template(f"{template}.html").render(values)


if __name__ == "__main__":  # the tutorial's pages
    save(catalogue(books(day=1)), Path(sys.argv[1], "bookshop"))
    save(catalogue(books(day=2), "table"), Path(sys.argv[1], "redesigned"))
