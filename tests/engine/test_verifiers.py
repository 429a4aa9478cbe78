import msgspec
import pytest

from tests.engine.designs import NEW, OLD, Learned, as_page, books, examples, framed
from untemplate.engine.judgement import Tally
from untemplate.engine.reader import Reader


def shop_with(field, keys=None, **terms):
    fields = {name: {"css": f".{name}"} for name in ("title", "author", "price", "published")}
    fields[field] |= terms
    return Learned(OLD.listing(books(1, 12)), fields=fields, types=True, **keys or {})


def page_with(**values):
    first, *rest = books(3)
    return OLD.listing([{name: value for name, value in (first | values).items() if value}, *rest])


@pytest.mark.parametrize(
    ("field", "terms", "value", "reason"),
    [
        ("price", {"required": True}, None, "fields.price is required, and record 1 of 6 has no value"),
        ("price", {"required": True}, "Call us", "doesn't read as money"),
        ("price", {"min": 1}, "$0.00", "is below min (1)"),
        ("price", {"max": 100}, "$250.00", "is above max (100)"),
        ("published", {"min": "1980-01-01"}, "1970-01-01", "is below min (1980-01-01)"),
        ("author", {"pattern": r"\w+ \w+"}, "Anonymous", "doesn't match the pattern"),
    ],
)
def test_a_breach_of_contract_rejects_the_page_and_repairs_nothing(field, terms, value, reason):
    shop = shop_with(field, **terms)
    assert shop.verdict(page_with()).outcome == "ok"
    assert reason in shop.verdict(page_with(**{field: value})).reason
    assert shop.run(page_with(**{field: value})) == []
    assert shop.judgement.wrapper is None


def test_words_in_the_place_of_a_price_reject_no_page():
    shop = shop_with("price", type="money")
    assert shop.verdict(page_with(price="Call for price")).outcome == "ok"
    assert shop.verdict(OLD.listing([book | {"price": "Sold out"} for book in books(3)])).outcome == "ok"


@pytest.mark.parametrize(("rows", "failure"), [({"min": 7}, "fewer than rows.min"), ({"max": 5}, "more than rows.max")])
def test_a_run_must_give_the_rows_that_the_spec_expects(rows, failure):
    shop = shop_with("price", {"rows": rows})
    shop.run(page_with())
    assert failure in shop.failures[0]


def test_one_record_with_words_and_numbers_exchanged_is_rejected():
    shop = Learned(*map(OLD.detail, books(1, 2)), fields=examples(books(1)))
    book = books(3)[0]
    assert (
        "looks like author"
        in shop.verdict(OLD.detail(book | {"author": book["price"], "price": book["author"]})).reason
    )
    assert shop.verdict(OLD.detail(book | {"price": "Call for price"})).outcome == "ok"


def test_a_number_with_a_long_note_after_it_rejects_no_page():
    def flat(title, rooms):
        return framed(f"<h1>{title}</h1><dl><dt>Layout</dt><dd>{rooms}</dd></dl>")

    flats = {"Flat 2 on the Quay, with a view of the sea": "2BR", "Cottage in Mill Lane with its own well": "3BR"}
    fields = {"title": {"examples": [*flats]}, "rooms": {"examples": [*flats.values()]}}
    agent = Learned(*(flat(*each) for each in flats.items()), fields=fields)
    assert agent.verdict(flat("House on the Green", "4BR, of which one is a loft or a box room")).outcome == "ok"
    assert agent.verdict(flat("House on the Green", "Cottage on the Quay with a view of the sea")).outcome == "mismatch"


def test_a_column_that_is_seldom_filled_now_is_reported():
    shop = shop_with("price")
    shop.run(
        OLD.listing(
            [book if n < 2 else {k: book[k] for k in book if k != "price"} for n, book in enumerate(books(3, 20))]
        )
    )
    assert (shop.failures, shop.warnings) == ([], ["price has a value in 10% of the rows, and had in 100%"])


@pytest.mark.parametrize("size", [1, 7])
def test_a_tally_is_the_same_whatever_the_batches(size):
    shop = shop_with("price")
    reader = Reader(shop.spec, shop.wrapper)
    results = [reader.read(as_page((NEW if seed % 9 == 0 else OLD).listing(books(seed, 2)))) for seed in range(40)]
    whole, merged = Tally(), Tally()
    for start in range(0, len(results), size):
        batch = Tally()
        for number, result in list(enumerate(results))[start : start + size]:
            batch.add(number, result)
            whole.add(number, result)
        merged.merge(msgspec.msgpack.decode(msgspec.msgpack.encode(batch), type=Tally))
    assert merged == whole
    assert whole.mismatched == [0, 9, 18, 27, 36]


def test_a_lone_heading_is_a_record_only_in_the_markup_of_one():
    shop = Learned(*map(OLD.detail, books(1, 3)), fields={"title": {"css": "h1"}, "price": {"css": ".price"}})
    assert shop.verdict(OLD.but(order=("title", "author")).detail(books(3)[0])).outcome == "ok"
    assert shop.verdict(framed("<h1>About us</h1><p>We have sold books since 1990.</p>")).outcome == "mismatch"


@pytest.mark.parametrize("count", [1, 6])
def test_two_columns_of_numbers_that_trade_places_are_rejected(count):
    shop = Learned(OLD.listing(books(1)), fields=examples(books(1)))
    traded = [book | {"price": book["published"], "published": book["price"]} for book in books(3, count)]
    assert "traded places" in shop.verdict(OLD.listing(traded)).reason
