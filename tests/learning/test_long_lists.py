"""A long list is learned from a part of it, and read whole."""

import json
from decimal import Decimal

import pytest

import untemplate
from tests.learning.sites import NAMES, columns, framed, learned
from untemplate.model.page import Page
from untemplate.page.long_json import thinned_json
from untemplate.page.long_lists import thinned

COUNT = 700
TITLES = [f"{NAMES[n % 7]} {NAMES[n % 8].lower()} {n}" for n in range(COUNT)]


def cards(odd=lambda n: ""):
    return framed(
        "".join(
            f"<div class=card><h3><a href=/p/{n}>{title}</a></h3><b class=stock>{n % 90 + 10}</b><p>Aisle {n % 7}</p>"
            f"{odd(n)}</div>"
            for n, title in enumerate(TITLES)
        )
    )


def kept(text, *examples):
    return thinned(Page("https://shop.test/", text.encode()), examples=examples).root.text


def test_what_stays_does_not_grow_with_the_list():
    short, long = (kept(framed("<table>" + "<tr><td>Oak<td>3<td>Dry" * n)).count("Oak") for n in (2400, 9600))
    assert short < 400 > long


def test_the_ends_the_examples_and_each_new_form_stay():
    text = kept(cards(lambda n: {333: "<em>Sold out</em>"}.get(n, "")).replace(">22<", ">22.5<", 5), TITLES[555])
    assert text.count("Aisle") < 0.6 * COUNT
    assert all(each in text for each in (TITLES[0], TITLES[-1], TITLES[555], "Sold out", "22.5"))


def test_many_labelled_values_all_stay():
    assert kept(framed("<table>" + "<tr><th>Width<td>3" * 400)).count("Width") == 400


def response(count):
    items = [
        f'{{"id": {n}, "name": "{TITLES[n % COUNT]}", "price": {n % 90}{".50" * (n == 1777)}'
        + (', "sale": "yes"}' if n == 1999 else "}")
        for n in range(count)
    ]
    return f'{{"total": {count}, "data": {{"hits": [{", ".join(items)}]}}}}'


def test_a_long_response_keeps_its_ends_its_examples_and_what_is_new():
    page = Page("https://shop.test/", response(9000).encode())
    text = thinned_json(page, ["4321"]).text
    assert len(json.loads(text)["data"]["hits"]) < 500
    assert all(each in text for each in ('"id": 0,', '"id": 8999,', '"id": 4321,', '"sale"', "67.50"))
    assert thinned_json(page, ["written in another way"]) is page


@pytest.mark.parametrize(
    "text", [response(900), response(2000)[:-1], f"[{response(2000)}, {response(2000)}]"], ids=["short", "cut", "two"]
)
def test_other_responses_stay_whole(text):
    assert thinned_json(page := Page("https://shop.test/", text.encode())) is page


def test_a_long_response_is_read_whole():
    records = untemplate.learn([response(2000)]).extract(response(2000)).records
    assert (len(records), records[1777]["price"]) == (2000, Decimal("67.50"))


def test_a_form_of_number_that_comes_late_decides_the_type():
    page = cards().replace("<b class=stock>61</b><p>Aisle 5<", "<b class=stock>61.5</b><p>Aisle 5<")
    reading = untemplate.learn([page], fields={"stock": {"examples": ["10", "11"]}}).extract(page)
    assert len(reading.records) == COUNT
    assert Decimal("61.5") in [record["stock"] for record in reading.records]


@pytest.mark.parametrize(
    ("outer", "record"),
    [
        (
            "<table>{}</table>",
            "<tr><td><a href=/p/{0}>{1}</a><td>{0} kg<tr><td colspan=2>Kept in aisle {0} by the door",
        ),
        ("<div>{}</div>", "<a href=/p/{0}>{1}</a><br>{0} kg<br>Kept in aisle {0}<br><br>"),
    ],
)
def test_a_record_of_several_siblings_stays_whole(outer, record):
    page = framed(outer.format("".join(record.format(n, title) for n, title in enumerate(TITLES))))
    assert TITLES in columns(learned(page, fields={"title": {"examples": TITLES[:2]}, "kg": {"examples": ["1 kg"]}}))
