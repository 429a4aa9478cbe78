"""A made-up bookshop whose records can be printed in any number of designs."""

import random
from dataclasses import dataclass, replace
from html import escape

import untemplate
from untemplate.engine import judgement, learner
from untemplate.engine.reader import Reader
from untemplate.model.page import Page
from untemplate.model.records import texts
from untemplate.spec.load import load_spec

FIELDS = ("title", "author", "price", "published")
WORDS = "River Winter Garden Letters Shadow Harbour Silence Orchard Journey Lantern Island Promise Mirror Thunder"
FIRST_NAMES = "Ada Boris Chen Dara Emil Farah Gus Hana Ivo Jun Kira Lars Mina Noor Omar Pia"
LAST_NAMES = "Okafor Lind Moreau Tanaka Weiss Silva Novak Haddad Byrne Costa Ibarra Quinn Sato Varga"


def books(seed, count=6):
    pick = random.Random(seed)
    return [
        {
            "title": pick.choice(["The {} of the {} {}", "A {} for the {} and the {}", "{} in the Last {} {}"]).format(
                *pick.sample(WORDS.split(), 3)
            ),
            "author": f"{pick.choice(FIRST_NAMES.split())} {pick.choice(LAST_NAMES.split())}",
            "price": f"${pick.randint(3, 80)}.{pick.randint(10, 99)}",
            "published": f"{pick.randint(1990, 2024)}-{pick.randint(1, 12):02}-{pick.randint(1, 28):02}",
        }
        for _ in range(count)
    ]


def framed(content, title="Books"):
    menu = "".join(f"<a href=/{name}>{name}</a> " for name in ("Home", "Offers", "About", "Contact"))
    return (
        f"<!doctype html><meta charset=utf-8><title>{escape(title)} | Inkwell</title><header><nav>{menu}</nav></header>"
        f"<main>{content}</main><footer>Inkwell Books. Orders over $50 ship free.</footer>"
    )


@dataclass(frozen=True)
class Design:
    shape: str = "cards"  # or "table", or "labelled"
    order: tuple = FIELDS
    classes: tuple = FIELDS  # for each of FIELDS
    tags: tuple = ("h3", "p", "p", "p")
    record: str = "book"
    wrappers: int = 0

    @classmethod
    def random(cls, pick):
        def name():
            return "".join(pick.choices("bcdfghjklmnpqrstvwxz", k=6))

        return cls(
            pick.choice(["cards", "cards", "table", "labelled"]),
            tuple(pick.sample(FIELDS, pick.choice([3, 4, 4]))),
            tuple(pick.choice([name(), name(), f"{name()}-{field}"]) for field in FIELDS),
            tuple(pick.choices(["div", "p", "h4", "section"], k=4)),
            name(),
            pick.randint(0, 2),
        )

    def but(self, **changes):
        return replace(self, **changes)

    def listing(self, records):
        if self.shape == "table":
            head = "".join(f"<th>{field.title()}</th>" for field in self.order)
            rows = "".join("<tr>" + "".join(f"<td>{each[field]}</td>" for field in self.order) for each in records)
            content = f"<table class={self.record}s><thead><tr>{head}</thead><tbody>{rows}</table>"
        else:
            cards = "".join(f"<div class={self.record}>{self._values(each)}</div>" for each in records)
            content = f"<div class={self.record}s>{cards}</div>"
        return framed(f"<h1>All books</h1>{'<div>' * self.wrappers}{content}{'</div>' * self.wrappers}")

    def detail(self, record):
        rest = {field: value for field, value in record.items() if field != "title"}
        heading = f"<h1 class={self.classes[0]}>{record['title']}</h1>"
        content = f"<article class={self.record}>{heading}{self._values(rest)}</article>"
        return framed(f"{'<div>' * self.wrappers}{content}{'</div>' * self.wrappers}", record["title"])

    def _values(self, record):
        parts = []
        for field in (field for field in self.order if field in record):
            tag, name = self.tags[FIELDS.index(field)], self.classes[FIELDS.index(field)]
            label = f"<b>{field.title()}:</b> " if self.shape != "cards" else ""
            parts.append(f"<{tag} class={name}>{label}{record[field]}</{tag}>")
        return "".join(parts) + record.get("extra", "")


OLD = Design()
NEW = Design("cards", ("price", "title", "published", "author"), ("x1", "x2", "x3", "x4"), ("div",) * 4, "tile", 2)


def examples(records, fields=FIELDS):
    return {field: {"examples": [record[field] for record in records[:2]]} for field in fields}


class Site:
    """Runs day after day in one home."""

    def __init__(self, folder, **keys):
        self.folder, self.keys, self.days = folder, keys, 0

    def run(self, *pages, **keys):
        self.days += 1
        day = self.folder / f"day{self.days}"
        day.mkdir()
        for number, page in enumerate(pages):
            (day / f"{number:02}.html").write_text(page, "utf-8")
        spec = {"name": "shop", "fetch": {"files": str(day)}, "types": False} | self.keys | keys
        return untemplate.run(spec, home=self.folder, workers=1)

    def sql(self, query):
        with untemplate.connect(self.folder) as db:
            cursor = db.execute(query)
            return [dict(zip((each[0] for each in cursor.description), row, strict=True)) for row in cursor.fetchall()]

    def rows(self):
        rows = self.sql("SELECT * FROM shop.records")
        return [{name: value for name, value in row.items() if name[0] != "_"} for row in rows]

    def stored(self):
        return {path: path.read_bytes() for path in (self.folder / "wrapper_store").rglob("*") if path.is_file()}


class Learned:
    """A wrapper in memory, for tests that need no warehouse."""

    def __init__(self, *pages, **keys):
        self.spec = load_spec({"name": "shop", "fetch": {"files": "."}, "types": False} | keys)
        self.wrapper = learner.learn(self.spec, list(map(as_page, pages))).wrapper

    def verdict(self, page):
        return Reader(self.spec, self.wrapper).read(as_page(page)).verdict

    def run(self, *pages):
        """Judges the pages, and gives the rows that would be published."""
        loaded = list(map(as_page, pages))
        self.judgement = judgement.judge(self.spec, self.wrapper, self._read(loaded)[0], loaded.__getitem__)
        self.wrapper = self.judgement.wrapper or self.wrapper
        tally, rows = self._read(loaded)
        self.failures, self.warnings = judgement.check(self.spec, self.wrapper, tally)
        columns = self.wrapper.table().columns
        return [
            {c.name: row.get(c.id) if c.many else " ".join(texts(row.get(c.id))) or None for c in columns}
            for row in rows
        ]

    def _read(self, pages):
        reader, tally, rows = Reader(self.spec, self.wrapper), judgement.Tally(), []
        for number, page in enumerate(pages):
            tally.add(number, result := reader.read(page))
            rows += result.rows.get("records", [])
        return tally, rows


def as_page(html):
    return html if isinstance(html, Page) else Page("https://inkwell.example/books", html.encode())
