"""The spec's `columns`, and a field's `format` and `default`."""

from datetime import date, time
from decimal import Decimal

import pytest

import untemplate
from tests.pipeline.shop import FIELDS, Shop
from untemplate.model.errors import RunError, SpecError
from untemplate.spec.load import load_spec

STREETS = ["Elm Row", "Mill Lane", "Quay Side", "Kiln Yard", "Ash Grove", "Fox Hollow"]


def flat(number, floor=None, rooms=None):
    floor = f'<p class="floor">{number + 1}</p>' if floor is None else floor
    return (
        f'<li class="flat"><h2 class="title">{STREETS[number]}</h2><p class="price">£{700 + 35 * number}.50</p>'
        f'<p class="listed">0{number + 1}/0{9 - number}/2024</p>{floor}'
        f'<p class="rooms">{rooms or f"{STREETS[-number]}: {number + 2} rooms, {number + 1} baths"}</p></li>'
    )


def page(*flats):
    return f'<title>Flats</title><nav><a href="/">Home</a></nav><main><ul>{"".join(flats)}</ul></main>'


PAGES = [page(flat(0), flat(1, ""), flat(2)), page(flat(3), flat(4), flat(5))]
SELECTED = {name: {"css": f".{name}"} for name in ("title", "listed", "floor", "rooms")}


def test_some_columns_are_declared_and_the_others_stay_learned():
    columns = {"listed": {"format": "%m/%d/%Y"}, "storey": {"default": 0}, "price": "text", "titel": "text"}
    rows = "".join(
        f"<tr><td>{street}</td><td>£{700 + 35 * at}.50</td><td>0{at + 1}/0{9 - at}/2024</td><td>{floor}</td></tr>"
        for at, (street, floor) in enumerate(zip(STREETS, (1, "", 7, 3, 12, 2), strict=True))
    )
    table = f"<table><tr><th>Title</th><th>Price</th><th>Listed</th><th>Floor</th></tr>{rows}</table>"
    wrapper = untemplate.learn([table], columns=columns, rename={"floor": "storey"})
    found = [list(record.values()) for record in wrapper.extract(table).records]
    assert found[:2] == [["Elm Row", "£700.50", date(2024, 1, 9), 1], ["Mill Lane", "£735.50", date(2024, 2, 8), 0]]
    (warning,) = wrapper.warnings
    assert "did you mean 'title'" in warning


def test_a_default_never_stands_for_a_value_that_could_not_be_read():
    columns = {"rooms": {"pattern": r"(\d+) rooms", "default": 1}}
    wrapper = untemplate.learn(PAGES, fields=SELECTED | {"floor": {"css": ".floor", "default": 0}}, columns=columns)
    read = wrapper.extract(
        page(flat(0, ""), flat(1, '<p class="floor">top</p>', "Fox Hollow: studio"), flat(2), flat(3))
    )
    assert [(each["floor"], each["rooms"]) for each in read.records] == [(0, 2), (None, None), (3, 4), (4, 5)]
    assert len(read.warnings) == 2


def test_a_default_never_stands_for_a_value_in_doubt():
    fields = {"title": {"examples": STREETS[:2]}, "price": {"examples": ["£700.50", "£735.50"], "default": 0}}
    wrapper = untemplate.learn(PAGES, fields=fields)
    read = wrapper.extract(page(flat(3).replace('"price"', '"delivery"'), flat(4), flat(5)))
    assert ([each["price"] for each in read.records], len(read.doubts)) == (
        [None, Decimal("840.5"), Decimal("875.5")],
        1,
    )


def test_an_edit_retypes_one_column_and_taking_it_out_undoes_it(tmp_path):
    shop, items = Shop(tmp_path), [("mug-1", "$1.50"), ("mug-22", None), ("mug-3", "$3.00")]
    shop.publish(items)
    columns = {"sku": {"pattern": r"\d+", "type": "integer"}, "price": {"default": "9.90"}}
    result = shop.run(columns=columns)
    assert shop.sql("SELECT sku, price FROM shop.records") == [(1, 1.5), (22, Decimal("9.9")), (3, 3)]
    assert (result.wrapper_change, result.fill_rates["records.price"] < 1) == ("edited", True)
    assert shop.run(columns=columns).wrapper_change is None
    shop.run()
    assert shop.sql("SELECT sku, price FROM shop.records") == [("mug-1", 1.5), ("mug-22", None), ("mug-3", 3)]


@pytest.mark.parametrize(
    ("type", "default", "value"),
    [("text", "", ""), ("boolean", False, False), ("time", "09:30", time(9, 30)), ("date", date.min, date.min)],
)
def test_a_default_is_written_as_the_column_stores_it(type, default, value):
    fields = SELECTED | {"floor": {"css": ".floor", "type": type, "default": default}}
    assert untemplate.learn(PAGES, fields=fields, verify=[]).extract(PAGES[0]).records[1]["floor"] == value


@pytest.mark.parametrize(
    ("floor", "said"), [({"default": "ground"}, "'ground', is no integer"), ({"default": 0, "many": True}, "a list")]
)
def test_a_default_that_the_column_cannot_hold_is_refused(floor, said):
    with pytest.raises(RunError, match=said):
        untemplate.learn(PAGES, fields=SELECTED | {"floor": {"css": ".floor", **floor}})


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        (["sku"], "list them in `fields`"),
        ({"sku": "txt"}, "did you mean 'text'"),
        ({"sku": {"defalt": 1}}, "did you mean 'default'"),
        ({"sku": {"pattern": "("}}, "not a valid regular expression"),
        ({"day": {"format": "DD.MM.YYYY"}}, "codes of strptime"),
        ({"day": {"format": "%d.%M.%Y"}}, "%m is the month"),
        ({"price": {"format": "%d", "type": "money"}}, "for dates and times"),
        ({"sku": {"default": [1]}}, "is one value"),
    ],
)
def test_mistakes_are_explained(columns, said):
    with pytest.raises(SpecError, match=said):
        load_spec({"name": "shop", "fetch": {"files": "."}, "fields": FIELDS, "columns": columns})
