"""Each feature of the model "continuation" is higher on a new page that shows its sign than on one that doesn't."""

from dataclasses import replace
from functools import cache

import pytest

import untemplate
from tests.engine.designs import books, framed
from untemplate.engine.given_pages import pages_from
from untemplate.engine.induction import propose, task_for
from untemplate.learning import fitted
from untemplate.spec.table import TableSpec
from untemplate.stages.induce.sg_wram.blocks import weighed
from untemplate.stages.induce.sg_wram.evidence import MODEL, VALUES_MODEL

CUTS = ("first_item", "later_item", "old_cut", "byline", "split")
OLD, NEW = books(1, 4), books(2, 4)
FILLER = "<p>" + "We have sold books in the High Street for longer than anyone remembers. " * 20


def fill(part, book):
    return part.format(**book, year=book["published"][:4], first=book["author"].split()[0], low=book["author"].lower())


def listing(part, records, box):
    parts = [part] * len(records) if isinstance(part, str) else part
    cards = (f"<li><h3>{book['title']}</h3>{fill(each, book)}</li>" for each, book in zip(parts, records, strict=True))
    return [framed(f"<ul class={box}>{''.join(cards)}</ul>")]


def details(part, records, box):
    return [framed(f"<div class={box}><h1>{book['title']}</h1>{fill(part, book)}</div>") for book in records[:2]]


@cache
def learned(part, example, name, shape):
    examples = [[fill(each, book) for each in example.split("|")] for book in OLD[:2]]
    fields = {name: {"examples": examples if "|" in example else [each for (each,) in examples]}}
    wrapper = untemplate.learn(shape(part, OLD, "old"), fields=fields, induce="fivatech")
    return wrapper._wrapper.table()


def feature(sign, new, old="<p class=zork>{author}</p>", example="{author}", name="value", shape=listing, **keys):
    """Its value for the item that gives the text `wanted`, which by default is as the example."""
    table, records = learned(old, example, name, shape), keys.get("records", NEW)
    spec = TableSpec(records="list" if shape is listing else "page", induce=["fivatech", "json"])
    task = replace(task_for(spec, list(pages_from(shape(new, records, keys.get("box", "new"))))), previous=table)
    task = replace(task, earlier=propose(spec, task), vocabulary=TableSpec(**keys.get("spec", {})).vocabulary)
    wanted = fill(keys.get("wanted", example.split("|")[0]), records[0])
    with fitted.using({VALUES_MODEL: fitted.Model()}):
        found = [each for division in weighed(task, table, None) for each in division.ranked["c1"]]
    giving = [each for each in found if each.item.draft.texts[0] == wanted]
    if sign not in CUTS:  # a cut may give the same texts
        giving = sorted(giving, key=lambda each: (bool(each.item.cut), -len(each.item.draft.texts)))[:1]
    return max((each.features.get(sign, 0.0) for each in giving), default=0.0)


PLAIN = {"new": "<div>{author}</div>"}
PRICE = {"old": "<p>{price}</p>", "example": "{price}", "new": "<div>{price}</div>"}
CODE = {"old": "<p>{year}/7</p>", "example": "{year}/7", "new": "<div>{year}/7</div>"}
NAMED = {"name": "author"}
SEVERAL = "<div><ol><li>{author}<li>{first} Abara<li>{first} Berg<li>{first} Cole</ol></div>"
MANY = {"old": SEVERAL, "example": "{author}|{first} Abara|{first} Berg|{first} Cole", "new": SEVERAL}
LABELLED = {"old": "<p><b>Zork:</b> {author}</p>"}
WRITER = {"old": "<p class=writer>{author}</p>"}
SOLD = {"new": "<div>Sold by {author} today</div>"}
BOOK = '{{"@type": "Book", "name": "{title}", "author": "{author}"}}'
PAGE = {"shape": details}


def shows(text):
    return {"new": f"<div>{text}</div>", "wanted": text}


def bold(text):
    return {"new": f"<div><b>{text}</b> <i>{{year}}</i></div>", "wanted": text}


SIGNS = {
    "seen": (PLAIN | {"records": OLD}, PLAIN),
    "number_format": (PRICE, PRICE | shows("{year}")),
    "word_format": (PLAIN, shows("{low}")),
    "words": tuple(
        {"old": "<p>{author}</p>", "example": "{title}", "wanted": wanted} | PLAIN for wanted in ("{title}", "{author}")
    ),
    "same_look": (PRICE | shows("{year} EUR"), PRICE | shows("{year}")),
    "lost_look": (PRICE | shows("{year}"), PRICE),
    "new_look": (shows("{published}"), PLAIN),
    "other_length": (PLAIN | {"wanted": "{title}"}, PLAIN),
    "other_digits": (shows("{author} {year}"), PLAIN),
    "other_capitals": (shows("{low}"), PLAIN),
    "other_sentences": (shows("{author}."), PLAIN),
    "other_variety": ({"new": ["<div>Ada Lind</div>"] * 3 + ["<div>Gus Sato</div>"], "wanted": "Ada Lind"}, PLAIN),
    "address": (shows("https://a.example/{year}"), PLAIN),
    "unreadable": (PRICE | shows("{author}"), PRICE),
    "several": ({"new": SEVERAL}, PLAIN),
    "other_pieces": ({"new": SEVERAL}, PLAIN),
    "other_count": (MANY | PLAIN, MANY),
    "no_list": (MANY | PLAIN, MANY),
    "emptier": ({"new": ["<div>{author}</div>"] * 3 + [""]}, PLAIN),
    "attribute": ({"new": '<img src="/{year}.png" alt="{author}">'}, PLAIN),
    "in_frame": (PAGE | {"new": "<p>{price}</p><footer><div>{author}</div></footer>"}, PAGE | PLAIN),
    "is_label": tuple(bold(text) for text in ("{author}:", "{author}")),
    "piece": ({"new": "<div>{author} | {year}</div>"}, PLAIN),
    "first_item": ({"new": SEVERAL}, PLAIN),
    "later_item": ({"new": SEVERAL, "wanted": "{first} Berg"}, PLAIN),
    "old_cut": (SOLD | {"old": "<p>Sold by {author} today</p>"}, SOLD),
    "new_cut": (CODE | {"new": "<div>{first} has {year}/7 and {low}</div>"}, CODE),
    "byline": ({"new": "<div>By {author}</div>"}, PLAIN),
    "split": (MANY | {"new": "<div>{author}, {first} Abara</div>"}, MANY),
    "other_link": ({"new": "<div><a href=/{year}>{author}</a></div>"}, PLAIN),
    "not_shown": (PAGE | {"new": f"<script type=application/json>{BOOK}</script>"}, PAGE | PLAIN),
    "moved": (PAGE | {"new": FILLER + "<div>{author}</div>"}, PAGE | PLAIN),
    "crowd": ({"new": "<div>{author}</div><p>{price}</p><p>{year}</p>"}, PLAIN),
    "place": ({"new": "<p class=zork>{author}</p>", "box": "old"}, PLAIN | {"wanted": "{title}", "box": "old"}),
    "label": (LABELLED | {"new": "<div><b>Zork:</b> {author}</div>"}, LABELLED | PLAIN),
    "other_label": (LABELLED | {"new": "<div><b>Quux:</b> {author}</div>"}, LABELLED | PLAIN),
    "name": (NAMED | {"new": "<div class=autor>{author}</div>"}, NAMED | PLAIN),
    "own_name": (NAMED | {"new": "<div class=byline>{author}</div>"}, NAMED | PLAIN),
    "meaning": (WRITER | {"new": "<div class=byline>{author}</div>"}, WRITER | PLAIN),
    "other_meaning": (NAMED | {"new": "<div class=translator>{author}</div>"}, NAMED | PLAIN),
    "qualified": (PRICE | {"new": "<div class=rrp>{price}</div>"}, PRICE),
    "markup": ({"new": "<div class=zork-name>{author}</div>"}, PLAIN),
    "own_markup": ({"new": "<div class=zork-name>{author}</div>"}, PLAIN),
    "tag": ({"new": "<p>{author}</p>"}, PLAIN),
    "anchored": ({"new": "<div><b>Quux:</b> {author}</div>"}, PLAIN),
}  # fmt: skip


@pytest.mark.parametrize("sign", SIGNS)
def test_a_sign(sign):
    showing, lacking = SIGNS[sign]
    assert feature(sign, **showing) > feature(sign, **lacking)


@pytest.mark.parametrize("part", ["<div class=was>{price}</div>", "<div><del>{price}</del></div>"])
def test_a_former_price_is_qualified(part):
    assert feature("qualified", **PRICE | {"new": part}) == 1


def test_every_weight_has_a_page():
    assert {*fitted.model(MODEL).weights, *fitted.model(VALUES_MODEL).weights} <= SIGNS.keys()


def test_the_specs_vocabulary_counts():
    page = NAMED | {"new": "<div class=scribbler>{author}</div>"}
    assert feature("name", **page, spec={"vocabulary": {"author": {"words": ["scribbler"]}}}) > feature("name", **page)
