"""A small library's catalogue, and a way to learn and read it with chosen plugins."""

import random

from untemplate.engine.learner import learn
from untemplate.engine.reader import Reader
from untemplate.engine.typed_rows import label
from untemplate.model.page import Page
from untemplate.spec.load import load_spec

WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron", "inlet", "juniper", "kelp", "larch"]


def books(seed, count=6):
    """Each is (title, author or None, price, tags)."""
    chance = random.Random(seed)
    return [
        (
            " ".join(chance.sample(WORDS, 4)).capitalize(),
            None if number % 4 == 2 else " ".join(chance.sample(WORDS, 2)).title(),
            f"${chance.randint(5, 90)}.{chance.randint(10, 99)}",
            chance.sample(WORDS, 1 + number % 3),
        )
        for number in range(count)
    ]


def card(title, author, price, tags):
    by = f"<p class=author>{author}</p>" if author else ""
    items = "".join(f"<li>{tag}</li>" for tag in tags)
    return f"<div class=book><h2>{title}</h2>{by}<p class=price>{price}</p><ul class=tags>{items}</ul></div>"


def framed(content):
    return (
        "<!doctype html><title>Library</title><nav><a href=/>Home</a> <a href=/about>About</a></nav>"
        f"<main class=catalogue><h1>Catalogue</h1><section class=results>{content}</section></main>"
        "<footer>The library</footer>"
    )


def catalogue(shown):
    return framed("".join(card(*book) for book in shown))


def page(text, number=0):
    return Page(f"https://library.test/{number}", text.encode())


class Site:
    page = staticmethod(page)

    def __init__(self, texts, **keys):
        self.spec = load_spec({"name": "library", "fetch": {"files": "."}, "verify": "contract"} | keys)
        self.learned = learn(self.spec, [self.page(text, number) for number, text in enumerate(texts)])
        self.wrapper = self.learned.wrapper

    @property
    def layout(self):
        return self.wrapper.table().layouts[0]

    def read(self, text):
        return Reader(self.spec, self.wrapper).read(self.page(text) if isinstance(text, str) else text)

    def rows(self, text, table="records"):
        result = self.read(text)
        assert result.verdict.outcome == "ok", result.verdict
        columns = self.wrapper.table(table).columns
        return [{label(each): row[each.id] for each in columns if each.id in row} for row in result.rows[table]]

    def cells(self, text):
        return [list(row.values()) for row in self.rows(text)]
