"""The sites of the stored homes: one for each kind of template, each publishing mode, a CRF, a repair and a review."""

import json
from dataclasses import dataclass, field

from tests.crawling.bookshop import image, png
from tests.crawling.server import Reply

TEAS = ["Assam", "Sencha", "Oolong", "Darjeeling", "Rooibos", "Keemun", "Ceylon", "Matcha", "Nilgiri", "Yunnan"]
NOTES = ["malty", "grassy", "floral"]


@dataclass(frozen=True)
class Site:
    """`days` has each day's routes. The crawl starts at the paths that begin with /list."""

    keys: dict
    days: list[dict]
    kind: str = "dom"
    starts: list[str] = field(default_factory=lambda: ["/list/1", "/list/2"])
    since: int = 1  # the first format whose home has it


def frame(content):
    return (
        "<!doctype html><meta charset=utf-8><title>Teas</title><nav><a href=/>Home</a> <a href=/help>Help</a></nav>"
        f"<main>{content}</main><footer>The tea shop</footer></html>"
    )


def price(number):
    return f"£{4 + number}.{25 + 7 * number}"


def cards(numbers):
    items = (
        f'<li class=tea><h2 class=name><a href="/tea/{n}">{TEAS[n]}</a></h2><p class=price>{price(n)}</p>'
        f"<p class=picked>Picked: {13 + n}/03/2024</p><p class=stock>In stock: {20 + 3 * n}</p>"
        f"<div class=notes>{''.join(f'<span class=note>{note}</span>' for note in NOTES[: n % 3 + 1])}</div></li>"
        for n in numbers
    )
    return frame(f"<ul class=teas>{''.join(items)}</ul>")


def redesigned(numbers):
    rows = (f"<tr><td><b>{TEAS[n]}</b></td><td>{price(n)}</td></tr>" for n in numbers)
    return frame(f"<table><thead><tr><th>Name</th><th>Price</th></tr></thead>{''.join(rows)}</table>")


def api(numbers):
    teas = [{"name": TEAS[n], "price": 4.5 + n, "organic": n % 2 == 0, "notes": NOTES[: n % 3 + 1]} for n in numbers]
    return Reply(json.dumps({"results": teas}), headers={"Content-Type": "application/json"})


def text_table(numbers):
    lines = [f"{'Name':<14}{'Price':<10}Stock", *(f"{TEAS[n]:<14}{price(n):<10}{20 + 3 * n}" for n in numbers)]
    return frame("<pre>" + "\n".join(lines) + "</pre>")


def detail(n):
    return frame(
        f"<h1>{TEAS[n]}</h1><dl><dt>Garden</dt><dd>Estate {'ABCDEFGHIJ'[n]}</dd><dt>Lot</dt><dd>L-{n}0{n}</dd></dl>"
    )


def lot(n, shown=True):
    """Its price is in a `<meta>` too, which is kept as a spare place."""
    meta = f'<meta property="product:price" content="{price(n)}">'
    return detail(n).replace("<nav>", meta + "<nav>").replace("<dl>", f"<p class=price>{price(n)}</p>" * shown + "<dl>")


def gallery(numbers):
    return frame("".join(f'<figure><img src="/{n}.png"><figcaption>{TEAS[n]}</figcaption></figure>' for n in numbers))


def day(page, first=0, more=()):
    return {"/list/1": page(range(first, first + 4)), "/list/2": page(range(first + 4, first + 8)), **dict(more)}


BY_EXAMPLE = {"name": {"examples": ["Assam", "Sencha"]}, "price": {"examples": [price(0)]}}
DETAILS = {f"/tea/{n}": detail(n) for n in range(len(TEAS))}
PICTURES = {f"/{n}.png": image(png(200 + n, 150)) for n in range(len(TEAS))}

SITES = {
    "replace": Site({}, [day(cards), day(cards, 1)]),
    "append": Site({"publish": {"mode": "append"}, "rename": {"name": "tea"}}, [day(api), day(api, 2)], "json"),
    "merge": Site(
        {"publish": {"mode": "merge", "key": "name", "missing": "retire"}},
        [day(text_table), day(text_table, 2)],
        "text",
    ),
    "selectors": Site(
        {
            "records": {"css": ".tea"},
            "fields": {"name": {"css": "h2 a::text"}, "price": {"xpath": ".//p[1]", "type": "money"}},
        },
        [day(cards)],
        "selector",
    ),
    "pictures": Site({"induce": "images"}, [day(gallery, more=PICTURES)], "image"),
    "crf": Site({"fields": BY_EXAMPLE, "verify": ["template", "crf", "xsd"], "extract": "crf"}, [day(cards)]),
    "repaired": Site({"fields": BY_EXAMPLE}, [day(cards), day(redesigned, 1)]),
    "review": Site(
        {"fields": BY_EXAMPLE, "repair": "review", "publish": {"max_rejected": 0.5}},
        [day(cards), day(cards) | {"/list/2": redesigned(range(4, 8))}],
    ),
    "followed": Site({"follow": "url"}, [day(cards, more=DETAILS)]),
    "spared": Site(
        {"fields": BY_EXAMPLE | {"lot": {"examples": ["L-000", "L-101"]}}},
        [{f"/tea/{n}": lot(n, shown=n != hidden) for n in range(5)} for hidden in (None, 3)],
        starts=[f"/tea/{n}" for n in range(5)],
        since=2,
    ),
    "packed": Site({"publish": {"mode": "append"}}, [day(cards, n % 3) for n in range(6)], since=2),
}
