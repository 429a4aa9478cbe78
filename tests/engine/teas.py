"""A made-up tea shop whose cards can be changed one by one, with the truth beside them."""

import random
from dataclasses import dataclass, replace

import pytest

import untemplate
from tests.engine.designs import framed

KINDS = "Assam Sencha Rooibos Oolong Darjeeling Ceylon Matcha Chai Jasmine Keemun Yunnan Nilgiri"
MOODS = "Smoky Golden Misty Wild Spring Autumn Velvet Royal Early Silver Toasted Mountain"
BLENDS = "Blend Leaves Tips Pearls Reserve Harvest Buds Flush"
ORIGINS = "India Japan China Kenya Taiwan Nepal Vietnam Malawi"
FIELDS = ("title", "origin", "price")
SELECTORS = {"title": {"css": ".tea h3"}, "origin": {"css": ".tea .origin"}, "price": {"css": ".tea .price"}}
TAUGHT = pytest.mark.parametrize("taught", ["examples", "selectors", "not at all"])


@dataclass(frozen=True)
class Tea:
    title: str
    origin: str | None
    price: str | None
    heading: str = '<h3 class="title">{title}</h3>'
    where: str = '<p class="origin">{origin}</p>'
    amount: str = '<span class="price">{price}</span>'
    card: str = '<div class="tea">{heading}{where}<div class="buy">{amount} <a href="/cart">Add</a></div></div>'

    def but(self, **changes):
        return replace(self, **changes)

    def __str__(self):
        values = {name: getattr(self, name) for name in FIELDS}
        parts = {name: getattr(self, name).format(**values) for name in ("heading", "where", "amount")}
        return self.card.format(**values, **parts)


NEW_CARD = (
    '<section class="k1"><h4 class="k2">{title}</h4><div class="k3">{origin}</div>'
    '<section class="k4"><small class="k5">{price}</small> <a href="/cart">Add</a></section></section>'
)


def teas(seed, count=9):
    pick = random.Random(seed)
    names = zip(pick.sample(MOODS.split() * 2, count), pick.sample(KINDS.split() * 2, count), strict=True)
    return [
        Tea(
            f"{mood} {kind} {pick.choice(BLENDS.split())}",
            pick.choice(ORIGINS.split()),
            f"${pick.randint(4, 39)}.{pick.randint(10, 99)}",
        )
        for mood, kind in names
    ]


def shelf(blocks):
    return f'<div class="shelf">{"".join(map(str, blocks))}</div>'


def listing(blocks, before="", after=""):
    return framed(f"<h1>All teas</h1>{before}{shelf(blocks)}{after}", "Teas") + "</body></html>"


def fields_for(taught, sample):
    if taught == "examples":
        return {"fields": {name: {"examples": [getattr(each, name) for each in sample[:2]]} for name in FIELDS}}
    return {"fields": SELECTORS} if taught == "selectors" else {}


def learned(taught, **keys):
    return untemplate.learn([listing(teas(1)), listing(teas(2))], types=False, **fields_for(taught, teas(1)), **keys)


def truth(found):
    return [{name: getattr(each, name) for name in FIELDS} for each in found]


def known(rows):
    return [{name: row[name] for name in FIELDS} for row in rows]


def with_changed(found, **changes):
    """Every third tea is changed."""
    return [each.but(**changes) if at % 3 == 1 else each for at, each in enumerate(found)]
