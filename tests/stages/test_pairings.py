"""One template language makes the methods interchangeable."""

import json
from decimal import Decimal
from itertools import product

import pytest

import untemplate
from tests.stages.library import books, catalogue

BOOKS = [books(seed) for seed in range(3)]
PAIRINGS = [
    *product(["fivatech", "dela", "roadrunner"], ["template", "xsd", "crf"], ["tree", "automaton", "crf"]),
    *product(["fivatech"], ["rapture", "contract"], ["tree"]),
    *product(["plain_text"], ["template", "rapture"], ["automaton"]),
    ("json", "json", "json"),
]


def as_text(shown):
    return "\n".join(
        f"Title: {title}\n"
        + f"Author: {author}\n" * bool(author)
        + f"Price: {price}\n"
        + "".join(f"Tags: {tag}\n" for tag in tags)
        for title, author, price, tags in shown
    )


def as_json(shown):
    return json.dumps({"books": [dict(zip(("title", "author", "price", "tags"), book, strict=True)) for book in shown]})


@pytest.mark.parametrize(("induce", "verify", "extract"), PAIRINGS)
def test_every_pairing_gives_the_same_rows(tmp_path, induce, verify, extract):
    suffix, render = {"plain_text": ("txt", as_text), "json": ("json", as_json)}.get(induce, ("html", catalogue))
    for number, shown in enumerate(BOOKS):
        (tmp_path / f"{number}.{suffix}").write_text(render(shown))
    spec = {"name": "library", "fetch": {"files": str(tmp_path / f"*.{suffix}")}}
    result = untemplate.run(
        spec | {"induce": induce, "verify": verify, "extract": extract}, tmp_path / "home", workers=1
    )
    assert result.status == "ok", result.reason
    with untemplate.connect(tmp_path / "home") as db:
        rows = db.sql("SELECT title, author, price, tags FROM library.records").fetchall()
    assert rows == [(title, by, Decimal(price[1:]), tags) for shown in BOOKS for title, by, price, tags in shown]
