from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest

from untemplate.engine.typed_rows import Converter
from untemplate.model.value_type import ValueType
from untemplate.model.wrapper import Column, Table
from untemplate.storage import sql
from untemplate.storage.home import Home
from untemplate.storage.manifest import Manifest
from untemplate.storage.views import _flat
from untemplate.storage.warehouse import Writer

MONEY = ValueType("money", ".")


@pytest.fixture
def stored(tmp_path):
    """Writes each (columns, rows) as a file, and gives the query that reads them all."""

    def store(*runs):
        home, manifest, files = Home(tmp_path), Manifest(), []
        writer = Writer(home, "shop", "data/run", "x")
        for columns, rows in runs:
            table = pa.table(Converter(Table("records", tuple(columns), ())).convert(rows))
            renamed = tuple((column.learned_as, column.name) for column in columns if column.learned_as)
            written = writer.write("../é", [table])
            files.append(manifest.file(written.path, written.schema, renamed))
        return sql.scan(home, "shop", manifest, files)

    return store


def read(query, cells="* EXCLUDE (_unparsed)"):
    with duckdb.connect() as db:
        return db.execute(f"SELECT {cells} FROM ({query.sql})").fetchall()


def test_each_type_is_a_real_parquet_type(stored):
    cases = [
        (ValueType("integer"), "42", "BIGINT", 42),
        (ValueType("decimal", "."), "2.5", "DECIMAL(38,9)", Decimal("2.5")),
        (MONEY, "€9.99", "DECIMAL(18,4)", Decimal("9.99")),
        (ValueType("percent"), "15%", "DOUBLE", 15.0),
        (ValueType("date"), "2024-03-25", "DATE", date(2024, 3, 25)),
        (ValueType("timestamp"), "2024-03-25 10:30", "TIMESTAMP", datetime(2024, 3, 25, 10, 30)),
        (
            ValueType("timestamp", zoned=True),
            "2024-03-25T10:30+01:00",
            "TIMESTAMP WITH TIME ZONE",
            datetime(2024, 3, 25, 9, 30, tzinfo=UTC),
        ),
        (ValueType("boolean"), "yes", "BOOLEAN", True),
        (ValueType(), "007", "VARCHAR", "007"),
    ]
    columns = [Column(str(n), f"c{n}", case[0]) for n, case in enumerate(cases)]
    query = stored((columns, [{str(n): case[1] for n, case in enumerate(cases)}]))
    assert read(query, ", ".join(f"(typeof(c{n}), c{n})" for n in range(len(cases)))) == [tuple(c[2:] for c in cases)]
    assert read(query, "c2_currency") == [("EUR",)]


NESTED = [
    Column("t", "title"),
    Column("a", "authors", many=True),
    Column("f", "format", group="offers"),
    Column("p", "price", MONEY, group="offers"),
    Column("s", "shops", many=True, group="offers"),
]
BOOKS = [
    {"t": "Omens", "a": ["Gaiman", "Pratchett"], "f": ["paper", "audio"], "p": ["€5.00", "soon"], "s": [["x", "y"]]},
    {"t": "Beowulf"},
]


def test_a_group_is_a_list_of_structs(stored):
    assert read(stored((NESTED, BOOKS)), "offers, _unparsed") == [
        (
            [
                {"format": "paper", "price": 5, "price_currency": "EUR", "shops": ["x", "y"]},
                {"format": "audio", "price": None, "price_currency": None, "shops": None},
            ],
            {"offers[2].price": "soon"},
        ),
        (None, None),
    ]


def test_the_flat_table_adds_items_and_multiplies_lists(stored):
    rows = read(_flat(stored((NESTED, BOOKS))), "title, authors, offers_format, offers_shops")
    offers = [("paper", "x"), ("paper", "y"), ("audio", None)]
    expected = [("Omens", author, *offer) for author in ("Gaiman", "Pratchett") for offer in offers]
    assert sorted(rows, key=str) == sorted([*expected, ("Beowulf", None, None, None)], key=str)


def test_a_list_of_prices_stays_beside_its_currencies(stored):
    query = stored(([Column("p", "prices", MONEY, many=True)], [{"p": ["€1.00", "£2.00"]}]))
    assert read(_flat(query)) == [(1, "EUR"), (2, "GBP")]


def test_a_currency_never_overwrites_a_column_and_several_values_are_not_guessed_at(stored):
    columns = [Column("p", "price", MONEY), Column("c", "price_currency")]
    query = stored((columns, [{"p": "€1.00", "c": "euro"}, {"c": ["a", "b"]}]))
    assert read(query, "price_currency, price_currency_code, _unparsed") == [
        ("euro", "EUR", None),
        (None, None, {"price_currency": "a\nb"}),
    ]


def test_history_follows_a_rename_and_a_group_that_gains_a_member(stored):
    old = [Column("t", "h2"), Column("p", "price", MONEY), NESTED[2]]
    new = [
        Column("t", "title", learned_as="h2"),
        Column("p", "cost", MONEY, learned_as="price"),
        Column("n", "note", group="offers"),
        NESTED[2],
    ]
    row = {"t": "Emma", "p": "€1.00", "f": ["paper"], "n": ["used"]}
    query = stored((old, [row]), (new, [row]))
    assert read(query) == [
        ("Emma", 1, "EUR", [{"note": None, "format": "paper"}]),
        ("Emma", 1, "EUR", [{"note": "used", "format": "paper"}]),
    ]


def test_history_follows_names_that_trade_places(stored):
    old = [Column("1", "title"), Column("2", "author")]
    new = [Column("1", "author", learned_as="title"), Column("2", "title", learned_as="author")]
    rows = [{"1": "Austen", "2": "Emma"}]
    assert read(stored((old, rows), (new, rows)), "title, author") == [("Emma", "Austen")] * 2


def test_names_from_pages_stay_text(stored, tmp_path):
    odd = "a\"; SELECT 'b' --"
    query = _flat(stored(([Column("a", odd, many=True), Column("b", odd, group="from")], [{"a": ["1"], "b": ["2"]}])))
    assert (list(query.columns)[:2], read(query)) == ([odd, f"from_{odd}"], [("1", "2")])
    assert [file.parent.name for file in tmp_path.rglob("*.parquet")] == ["run"]
