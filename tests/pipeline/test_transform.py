from decimal import Decimal

import pytest

from tests.pipeline.shop import FIELDS, Shop, stock
from untemplate.model.errors import SpecError
from untemplate.pipeline.runner import replay
from untemplate.spec.expressions import closed_database

A, B, FREE, UNPRICED = ("a-1", "$1.00", "red", "big"), ("b-2", "$2.50"), ("c-x", "$0.00"), ("d-4", None)


def test_added_columns_are_typed_and_follow_the_learned_ones(tmp_path):
    add = {
        "gross": "price * 1.2",
        "Per Dollar": "1 / price",
        "city": "'Berlin' -- where the shop is",
        "sku": "upper(SKU)",
        "code": "city || '/' || sku || '/' || _position",
        "loud": "list_transform(tag, lambda t: upper(t))",
        "one": 1,
        "today": "_fetched_at::DATE <= current_date",
    }
    shop = Shop(tmp_path, transform={"add": add}, fields=FIELDS | {"tag": {"css": ".tag::text", "many": True}})
    shop.publish([A, FREE])
    assert shop.sql("SELECT COLUMNS('^[^_]') FROM shop.records") == [
        ("A-1", 1, "$", ["red", "big"], Decimal("1.2"), 1.0, "Berlin", "Berlin/A-1/1", ["RED", "BIG"], 1, True),
        ("C-X", 0, "$", None, 0, None, "Berlin", "Berlin/C-X/2", None, 1, True),
    ]
    assert shop.column("SELECT per_dollar FROM shop.records") == [1, None]


def test_filtered_rows_are_counted_and_are_not_taken_for_lost_ones(tmp_path):
    shop = Shop(tmp_path, rows={"min": 30})
    shop.publish(*stock(3, each=10))
    result = shop.publish(*stock(3, each=10), transform={"where": "price < 6"})
    assert (result.rows, result.filtered) == ({"records": 3}, {"records": 27})
    assert (result.complete, result.warnings, result.wrapper_change) == (True, [], None)
    assert shop.column("SELECT filtered['records'] FROM shop._runs") == [None, 27]
    assert shop.run(transform={"where": "price < 0"}).warnings == ["transform.where left out all 30 rows of records"]
    assert shop.skus() == []


def test_where_guards_the_expressions_that_it_does_not_need(tmp_path):
    add = {"digit": "sku[3]", "number": "digit::INTEGER"}
    shop = Shop(tmp_path, transform={"add": add, "where": "digit <> 'x' AND price > 0"})
    shop.publish([A, B, FREE, UNPRICED], publish={"mode": "merge", "key": "number"})
    assert shop.column("SELECT number FROM shop.records") == [1, 2]


def test_a_row_that_an_expression_fails_on_fails_the_run_and_a_replay_mends_it(tmp_path):
    shop = Shop(tmp_path)
    shop.publish([A])
    reason = shop.show([B, FREE]).run(transform={"add": {"number": "sku[3]::INTEGER"}}).reason
    assert reason.startswith("transform.add.number: Could not convert string 'x'")
    assert ("TRY(" in reason, shop.skus()) == (True, ["a-1"])
    assert replay(shop.spec(transform={"add": {"number": "TRY(sku[3]::INTEGER)"}}), home=shop.home).status == "ok"
    assert shop.column("SELECT number FROM shop.records") == [2, None]


@pytest.mark.parametrize(
    ("transform", "reason"),
    [
        ({"where": "price"}, "transform.where: must be true or false"),
        ({"where": "_urll IS NULL"}, "there is no column '_urll'; did you mean '_url'"),
        ({"add": {"x": "upper(price)"}}, "transform.add.x: No function matches"),
        ({"add": {"x": "INTERVAL 1 DAY"}}, "a table can't hold its values"),
    ],
)
def test_a_mistake_that_needs_the_types_fails_the_run(tmp_path, transform, reason):
    assert reason in Shop(tmp_path, transform=transform).show([A]).run().reason


@pytest.mark.parametrize(
    ("transform", "message"),
    [
        ({"where": "price >"}, "transform.where: 'price >' is not one SQL expression"),
        ({"where": "true; SELECT 1"}, "is not one SQL expression"),
        ({"where": "true) OR (true"}, "is not one SQL expression"),
        ({"where": "prise > 1"}, "there is no column 'prise'; did you mean 'price'"),
        ({"where": ["price > 1"]}, "write one SQL expression"),
        ({"add": {"city": "Berlin"}}, "for a text, write \"'Berlin'\""),
        ({"add": {"a": "b", "b": "1"}}, "transform.add.a: there is no column 'b'"),
        ({"add": {"x": "uper(sku)"}}, 'Did you mean "upper"'),
        ({"add": {"x": "sum(price)"}}, "sees one row at a time"),
        ({"add": {"x": "unnest([1, 2])"}}, "sees one row at a time"),
        ({"add": {"x": "row_number() OVER ()"}}, "holds a window function"),
        ({"add": {"x": "(SELECT content FROM read_text('notes.txt'))"}}, "holds a subquery"),
        ({"add": {"x": "COLUMNS(*)"}}, "name each column"),
        ({"add": {"x": None}}, "is empty"),
        ({"add": {"_url": "sku"}}, "as only system columns do"),
        ({"filter": "true"}, "the keys here are add, where"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(tmp_path, transform, message):
    with pytest.raises(SpecError) as caught:
        Shop(tmp_path).spec(transform=transform)
    assert message in str(caught.value)


def test_expressions_reach_no_file_and_page_text_stays_data(tmp_path):
    (tmp_path / "notes.txt").write_text("private")
    with closed_database() as db:
        for query in (f"FROM read_text('{tmp_path}/notes.txt')", "SET enable_external_access = true"):
            with pytest.raises(Exception, match=r"disabled|locked"):
                db.execute(query)
    shop = Shop(tmp_path, transform={"add": {"copy": "sku"}, "where": "sku <> ''"})
    shop.publish([(text := "'); SELECT error('run'); --", "$1.00")])
    assert shop.column("SELECT copy FROM shop.records") == [text]
