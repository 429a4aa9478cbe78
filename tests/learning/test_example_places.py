"""Examples on one-record pages: which of the places that show a value is read, and which are kept as spares."""

import json
from dataclasses import replace

import pytest

import untemplate
from tests.learning.sites import NAMES, framed, rows, run
from untemplate.engine.induction import propose, task_for
from untemplate.learning.record_divisions import pools
from untemplate.model.induction import WantedField
from untemplate.model.page import Page
from untemplate.spec.table import TableSpec
from untemplate.stages.induce.examples.answers import answers
from untemplate.stages.induce.examples.places import places_for

STREETS = ["4 Mill Lane", "17 Quay Street", "9 Orchard Row", "31 Foundry Road"]
MAKERS = ["Oakline", "Birchware", "Cedarcraft", "Damsonry"]


def taught(pages, **examples):
    return untemplate.learn(pages, types=False, fields={name: {"examples": it} for name, it in examples.items()})


def test_a_place_with_the_fields_label_goes_before_a_heading_that_happens_to_agree():
    def house(heading, street):
        facts = f"<dt>Address</dt><dd>{street}</dd><dt>Rooms</dt><dd>{len(street)}</dd>"
        return framed(f"<h1>{heading}</h1><dl>{facts}</dl>")

    wrapper = taught([house(each, each) for each in STREETS[:3]], address=STREETS[:2])
    assert wrapper.extract(house("The Old Forge", STREETS[3])).records == [{"address": STREETS[3]}]


def test_the_element_of_the_text_goes_before_the_box_around_it():
    def page(n, more=""):
        facts = f"<dt>Price</dt><dd class=block><div class=sum>£{n}9,000</div>{more}</dd><dt>Rooms</dt><dd>{n}</dd>"
        return framed(f"<h1>{STREETS[n - 1]}</h1><dl>{facts}</dl>")

    wrapper = taught([page(1), page(2)], price=["£19,000", "£29,000"])
    assert wrapper.extract(page(3, "<a href=/loan>Work out a loan</a>")).records == [{"price": "£39,000"}]


def test_a_box_goes_first_where_some_page_has_the_value_in_it_in_another_way():
    def page(n, written):
        return framed(f"<div class=top><h5>{written.format(NAMES[n])}</h5></div><p class=price>${n + 5}.00</p>")

    pages = [page(0, "{}<i></i>"), page(1, "{}<i></i>"), page(2, "<a class=a href=/p>{}</a>")]
    wrapper = taught(pages, model=NAMES[:2])
    assert wrapper.extract(page(3, "<a class=a href=/p>{}</a>")).records == [{"model": NAMES[3]}]


def test_short_examples_are_not_taken_from_a_setting_that_happens_to_agree():
    def flat(n, rooms):
        settings = '<script type=application/json>{"limit": 2, "retries": 2, "level": 2}</script>'
        return framed(f"<h1>{STREETS[n]}</h1><p>Rooms: {rooms}</p><p class=rent>£{n + 6}00</p>", head=settings)

    wrapper = taught([flat(0, 2), flat(1, 2), flat(2, 1)], rooms=["2", "2"], rent=["£600"])
    assert wrapper.extract(flat(3, 4)).records == [{"rooms": "4", "rent": "£900"}]


def product(n, shown=None, data=True):
    shown = f"<p class=by><a class=brand href=/m/{n}>{MAKERS[n]}</a></p>" if shown is None else shown
    block = json.dumps({"@type": "Product", "name": NAMES[n], "manufacturer": MAKERS[n]} if data else {})
    body = f"<h1>{NAMES[n]}</h1>{shown}<p class=price>${n + 5}.00</p><p class=sku>W-{n}04</p>"
    return framed(f"{body}<table><tr><th>Brand<td>{MAKERS[n] * data}</table>", NAMES[n], f"<script>{block}</script>")


FIELDS = {"title": NAMES[:2], "brand": MAKERS[:2], "price": ["$5.00", "$6.00"], "sku": ["W-004", "W-104"]}


@pytest.mark.parametrize("lacking", ["<a class=brand href=/m/3>Damsonry</a>", "<tr><th>Brand<td>Damsonry"])
def test_a_value_that_stood_in_two_places_is_read_where_a_page_has_it(lacking):
    wrapper = taught([product(n) for n in range(3)], **FIELDS)
    assert wrapper.extract(product(3).replace(lacking, "")).records[0]["brand"] == "Damsonry"


def test_a_value_from_a_spare_place_is_told_of_and_counts_as_filled(tmp_path):
    def page(n, shown=True):
        byline = f"<p class=by>{MAKERS[n]}</p>" * shown
        body = f"<h1>{NAMES[n]}</h1>{byline}<p class=price>${n + 5}.00</p><p class=sku>W-{n}04</p>"
        return framed(body, NAMES[n], f"<meta name=a content={MAKERS[n]}>")

    keys = {"fields": {name: {"examples": it} for name, it in FIELDS.items()}, "repair": False}
    rows(tmp_path, *map(page, range(3)), **keys)
    result, found = run(tmp_path, [page(3, shown=False)], **keys)
    assert found[0]["brand"] == "Damsonry"
    (warning,) = result.warnings
    assert warning.startswith("records.brand: 1 value is not in the usual place: it was read from ")


def test_a_value_that_no_place_has_is_null():
    wrapper = taught([product(n) for n in range(3)], **FIELDS)
    assert wrapper.extract(product(3, "", data=False)).records[0]["brand"] is None


def test_a_box_that_now_holds_other_words_is_no_spare_for_the_amount_in_it():
    def page(n, offer=None):
        offer = offer or f"<p class=price>${n + 5}.00</p>"
        return framed(f"<h1>{NAMES[n]}</h1><p class=sku>W-{n}04</p><div id=offer><br>{offer}</div>")

    wrapper = taught([page(n) for n in range(3)], title=NAMES[:2], sku=["W-004"], price=["$5.00", "$6.00"])
    assert wrapper.extract(page(3, "We are sorry, this is sold out")).records[0]["price"] is None


def test_an_item_of_a_list_is_no_spare_since_another_takes_its_place():
    def house(n, has_land=True):
        facts = {"Land": f"{n + 3}40 m2"} if has_land else {}
        facts |= {"Floor space": f"{n + 1}15 m2", "Built": f"199{n}"}
        shown = "".join(f"<tr><th>{label}<td>{value}" for label, value in facts.items())
        data = f"<script type=application/json>{json.dumps({'facts': [*facts.values()]})}</script>"
        return framed(f"<h1>{STREETS[n]}</h1><table>{shown}</table>{data}")

    wrapper = taught([house(n) for n in range(3)], title=STREETS[:2], built=["1990"], land=["340 m2", "440 m2"])
    assert wrapper.extract(house(3, has_land=False)).records == [{"title": STREETS[3], "built": "1993", "land": None}]


def test_a_place_that_once_said_otherwise_is_no_spare():
    def film(n, director, writer):
        credits = f"<p class=director>{director}</p>" * bool(director) + f"<h3 class=pen>{writer}</h3>"
        return framed(f"<h1>{NAMES[n]}</h1><p class=year>199{n}</p>{credits}")

    pages = [film(0, "Ann Roe", "Ann Roe"), film(1, "Bo Lund", "Bo Lund"), film(2, "Cy Holt", "Di Marsh")]
    wrapper = taught(pages, title=NAMES[:2], year=["1990"], director=["Ann Roe", "Bo Lund"])
    assert [wrapper.extract(each).records[0]["director"] for each in (pages[2], film(3, "", "Ed Vane"))] == [
        "Cy Holt",
        None,
    ]


@pytest.mark.parametrize(
    "fact",
    ["<p><span id=code>{}</span></p>", "<table><tr><td>Colour:<td>red<td>Code:<td>{}</table>"],
    ids=["id", "label"],
)
def test_a_value_is_found_by_its_id_or_its_label_in_a_box_that_the_sample_never_showed(fact):
    def page(n, box):
        return framed(f"<h1>{NAMES[n]}</h1><p class=price>${n + 5}.00</p>{box.format(fact.format(f'WX-{n}4'))}")

    pages = [page(n, "<h2>Details</h2><section class=facts>{}</section>") for n in range(3)]
    wrapper = taught(pages, title=NAMES[:2], price=["$5.00"], code=["WX-04", "WX-14"])
    moved = page(3, "<h2>On offer</h2>" + "<aside>" * 8 + "{}" + "</aside>" * 8)
    assert wrapper.extract(moved).records[0]["code"] == "WX-34"


def test_a_labelled_line_among_others_is_found_by_its_label_and_not_by_counting():
    def recipe(n, cuisine):
        lines = [f"{at + 1} cups of {NAMES[at].lower()}" for at in range(n)]
        facts = ["Serves four people", f"Cuisine: {cuisine}", "Takes an hour or so"]
        return framed(f"<h1>Stew</h1><ul>{''.join(f'<li>{each}' for each in (*lines, *facts))}</ul>")

    wrapper = untemplate.learn([recipe(7, "Irish")], records="page", fields={"cuisine": {"examples": ["Irish"]}})
    assert wrapper.extract(recipe(4, "Thai")).records == [{"cuisine": "Thai"}]


def test_a_spare_place_settles_which_of_two_prices_is_the_one():
    def page(n, more=""):
        offer = f"<div><span class=a>${n + 5}.00</span>{more}</div>"
        basket = f"<table><tr><td>{'Sent from our own workshop within two days. ' * 9}<td><h4>${n + 5}.00</h4></table>"
        return framed(f"<h1>{NAMES[n]}</h1>{offer}<p class=sku>W-{n}04</p>{basket}")

    wrapper = taught([page(n) for n in range(3)], title=NAMES[:2], price=["$5.00", "$6.00"])
    reading = wrapper.extract(page(3, "<span class=a>$11.00</span>"))
    assert (reading.records[0]["price"], reading.warnings) == ("$8.00", [])


def test_a_field_is_null_when_each_place_is_right_for_one_example_and_wrong_for_the_other():
    def page(n, one, other):
        return framed(f"<h1>{NAMES[n]}</h1><h3>{one}</h3><h4>{other}</h4>")

    pages = [page(0, "Oakline", "Ann Roe"), page(1, "Bo Lund", "Birchware")]
    wrapper = taught(pages, title=NAMES[:2], maker=MAKERS[:2])
    assert wrapper.extract(pages[1]).records == [{"title": NAMES[1], "maker": None}]
    assert wrapper.warnings[0].startswith("maker is null: the place that has ")


def test_examples_on_pages_that_are_sorted_apart_are_learned_together():
    def film(n, director, writer, reviews):
        credits = f"<p><b>Writer:</b> <a>{writer}</a></p><p><b>Boss:</b> <a>{director}</a></p>"
        rest = "".join(f"<div class={kind}{'x' * at}><p>{kind} {n} {at}</p></div>" for kind, at in reviews)
        return framed(f"<h1>{NAMES[n]}</h1><div class=credits>{credits}</div><section>{rest}</section>")

    long, other = ([(kind, at) for at in range(12)] for kind in ("review", "trivia"))
    pages = [
        film(0, "Ann Roe", "Ann Roe", long),
        film(1, "Bo Lund", "Di Marsh", other),
        film(2, "Cy Holt", "Cy Holt", long),
    ]
    wrapper = taught(pages, title=NAMES[:2], chief=["Ann Roe", "Bo Lund"])
    assert wrapper.extract(film(3, "Ed Vane", "Flo Dunn", long)).records == [{"title": NAMES[3], "chief": "Ed Vane"}]
    assert not wrapper.warnings


def test_a_list_of_tags_does_not_outvote_a_byline_that_is_the_same_on_the_whole_sample():
    def book(n, author, *tags):
        cloud = "".join(f"<div class=tag><a href=/t/{at}>{each}</a></div>" for at, each in enumerate(tags))
        return framed(f"<h1>{NAMES[n]}</h1><p class=line><a href=/a>{author}</a></p><section>{cloud}</section>")

    pages = [
        book(0, "Ann Roe", "Ann Roe", "crime", "north", "snow", "spies"),
        book(1, "Ann Roe", "Sea Tales", "ships", "storms", "whales"),
    ]
    wrapper = taught(pages, title=NAMES[:2], author=["Ann Roe"])
    assert wrapper.extract(book(2, "Bo Lund", "cookery", "bread", "ovens")).records[0]["author"] == "Bo Lund"


def test_a_price_that_stands_alone_goes_before_the_same_in_a_row_of_tabs():
    def page(n, cheapest=None):
        tabs = f"<li class=tab>Price <span class=tab-price>${cheapest or n + 5}.00</span><li class=help>Ask us"
        return framed(f"<h1>{NAMES[n]}</h1><ul>{tabs}</ul><div><span class=our-price>${n + 5}.00</span></div>")

    wrapper = taught([page(0), page(1)], title=NAMES[:2], price=["$5.00", "$6.00"])
    assert wrapper.extract(page(2, cheapest=3)).records[0]["price"] == "$7.00"


def test_an_id_with_the_fields_name_goes_before_the_first_item_of_a_list_with_that_name():
    others = "".join(f"<div class=offer><span class=seller>{each}</span><i>new</i></div>" for each in MAKERS[1:])
    bodies = ["<p>From <a id=seller>Oakline</a></p>", f"<aside>{others}</aside>", ""]
    written = (framed(f"<h1>{NAMES[n]}</h1>{each}") for n, each in enumerate(bodies))
    field = WantedField("seller", (("Oakline",), ("Birchware",)), False)
    task, drafts = offered(field, written)
    first, *rest = places_for(field, answers(field, [each for each in drafts if each.many]), task)
    assert first.draft.values == ["Oakline", None, None]
    assert any(each.is_named and each.answer.source.item == 0 for each in rest)


def offered(field, written):
    pages = [Page(f"https://shop.example/{n}", each.encode()) for n, each in enumerate(written)]
    spec = TableSpec(records="page")
    task = replace(task_for(spec, pages), fields=[field])
    return task, pools(replace(task, earlier=propose(spec, task)))[-1][1]


def features_of(body, name="price", many=False, head=""):
    """The features of each place that gives the examples, on three pages with "{}" for the value."""
    values = ["$5.25", "$16.50", "$27.75"]
    written = (
        framed(body, head=head).replace("{}", each).replace("{n}", NAMES[n]).replace("{odd}", odd)
        for n, (each, odd) in enumerate(zip(values, [*values[:2], "$1.00"], strict=True))
    )
    field = WantedField(name, ((values[0],), (values[1],)), many)
    task, drafts = offered(field, written)
    return [each.features for each in places_for(field, answers(field, drafts), task)]


PLAIN = "<p>Each of these is cut, planed and waxed by hand in our own workshop, and no two are alike.</p><h4>{}</h4>"
SIGNALS = {
    "its_label": {"body": "<p><b>Preis:</b> <i>{}</i></p>"},
    "other_label": {"body": "<p><b>Shipping:</b> <i>{}</i></p>"},
    "its_name": {"body": "<p class=product-price>{}</p>"},
    "qualified": {"body": "<p class=old-price>{}</p>"},
    "other_heading": {"body": "<h1>{}</h1>"},
    "identified": {"body": "<p id=a>{}</p>"},
    "box": {"body": "<p class=a><span class=b>{}</span></p>"},
    "in_head": {"body": "<h1>{n}</h1>", "head": "<meta name=a content='{}'>"},
    "cut": {"body": "<p class=a>{} buys {n}</p>"},
    "no_list": {"body": "<h4 class=a>{}</h4>", "many": True},
    "counted": {"body": """<h1>{n}</h1><script type=application/json>{"a": ["{n}", "b", "{}", "c"]}</script>"""},
    "outvoted": {"body": "<h2>{}</h2><h3>{}</h3><h4>{odd}</h4>"},
}


@pytest.mark.parametrize("name", SIGNALS)
def test_each_signal_is_seen_where_it_is_and_not_in_a_plain_place(name):
    assert any(each.get(name) for each in features_of(**SIGNALS[name]))
    assert not features_of(PLAIN)[0].get(name)
