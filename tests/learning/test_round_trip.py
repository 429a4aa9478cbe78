"""Draws a schema and a template, renders random data, learns from the pages alone, and wants the data back."""

import random

import pytest

from tests.learning.sites import columns, framed, learned

SYLLABLES = ["ba", "cor", "del", "fi", "gan", "hol", "jin", "ku", "lor", "mep", "nor", "pa", "ril", "sto", "tav"]


def word(rng):
    return "".join(rng.choices(SYLLABLES, k=rng.randint(2, 4)))


KINDS = {
    "name": lambda rng: f"{word(rng)} {word(rng)}".title(),
    "money": lambda rng: f"${rng.randint(1, 900)}.{rng.randint(10, 99)}",
    "date": lambda rng: f"20{rng.randint(10, 25)}-0{rng.randint(1, 9)}-{rng.randint(10, 28)}",
    "count": lambda rng: str(rng.randint(1, 99999)),
    "prose": lambda rng: " ".join(word(rng) for _ in range(rng.randint(8, 16))),
}


class Site:
    def __init__(self, rng):
        self.rng = rng
        self.form = rng.choice(["cards", "table", "siblings", "pages"])
        kinds = ["name", *rng.sample(list(KINDS), rng.randint(2, 5))]
        # A field is (class, label, tag, kind, how many values a record may have).
        self.fields = [
            (
                word(rng) + "x" * at,
                f"{word(rng).title()}:" if at and (self.form == "pages" or rng.random() < 0.3) else "",
                rng.choice(["div", "p"]) if at else "h1" if self.form == "pages" else "h3",
                kind,
                rng.choice([[1], [1], [0, 1, 1], [1, 2, 3]]) if at > 1 and kind != "prose" else [1],
            )
            for at, kind in enumerate(kinds)
        ]

    def record(self):
        return [[KINDS[kind](self.rng) for _ in range(self.rng.choice(counts))] for *_, kind, counts in self.fields]

    def cell(self, field, values):
        name, label, tag, _, counts = field
        inner = f"<ul>{''.join(f'<li>{value}</li>' for value in values)}</ul>" if max(counts) > 1 else "".join(values)
        if self.form == "table":
            return f"<td>{inner}</td>"
        tag = "div" if max(counts) > 1 else tag
        return f"<{tag} class={name}>{label and f'<b>{label}</b> '}{inner}</{tag}>" if values else ""

    def page(self, records):
        bodies = ["".join(map(self.cell, self.fields, record)) for record in records]
        if self.form == "pages":
            return framed(bodies[0], records[0][0][0])
        item = {"cards": "<article>{}</article>", "table": "<tr>{}</tr>", "siblings": "{}<hr>"}[self.form]
        outer = "<table>{}</table>" if self.form == "table" else "<div id=results>{}</div>"
        return framed(outer.format("".join(map(item.format, bodies))))


@pytest.mark.parametrize("seed", range(40))
def test_the_data_comes_back(seed):
    rng = random.Random(seed)
    site = Site(rng)
    sizes = [1] * 10 if site.form == "pages" else [rng.randint(5, 9) for _ in range(rng.randint(2, 3))]
    pages = [[site.record() for _ in range(size)] for size in sizes]
    table = columns(learned(*map(site.page, pages)))
    for at, field in enumerate(site.fields):
        values = [record[at] for records in pages for record in records]
        wanted = [(each if max(field[-1]) > 1 else "".join(each)) or None for each in values]
        assert wanted in table, (site.form, field)
