import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import msgspec
import pytest
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from untemplate.model.tree import Document
from untemplate.model.value_type import TypeName, ValueType
from untemplate.values import Money, infer_type, parser


def read(texts, later=(), **hints):
    """The type's name, and the values of the later texts or else of the sample's, by the type as it is stored."""
    type, _ = infer_type(texts, **hints)
    stored = msgspec.json.decode(msgspec.json.encode(type), type=ValueType)
    return type.name, [parser(stored)(text) for text in later or texts]


def money(amount, currency):
    return Money(Decimal(amount), currency)


def test_the_column_decides_the_decimal_mark():
    assert read(["2.450", "19,90"]) == ("decimal", [2450, Decimal("19.90")])
    assert read(["2.450", "19.90"]) == ("decimal", [Decimal("2.45"), Decimal("19.90")])
    assert read(["950", "1,200"]) == ("integer", [950, 1200])
    assert read(["1,00,000", "5"]) == ("integer", [100000, 5])


def test_later_numbers_follow_the_stored_mark_or_are_null():
    assert read(["19,90"], ["2.450", "19.90", "1,299.00"])[1] == [2450, None, None]
    assert read(["7", "12"], ["1,234", "1,234,567", "4.5", "007", "9" * 30])[1] == [None, 1234567, None, None, None]


@pytest.mark.parametrize("texts", [["1.234", "5.678"], ["2", "1.125"], ["2.450 €", "1.799 €"]])
def test_numbers_with_two_readings_stay_text_until_the_locale_is_set(texts):
    type, (warning,) = infer_type(texts, name="size")
    assert type.name == "text"
    assert "'size'" in warning and "`locale`" in warning
    assert infer_type(texts, locale="de")[0].decimal_mark == ","


def test_values_overrule_the_locale():
    assert read(["19.90", "2.450"], locale="de-DE")[1] == [Decimal("19.90"), Decimal("2.45")]
    assert read(["03/25/2024", "03/04/2024"], locale="en-GB")[1] == [date(2024, 3, 25), date(2024, 3, 4)]


def test_prices_keep_their_amount_sign_and_currency():
    raised = Document("<p>19<sup>99</sup></p>").root.text
    assert read(["4 mugs for $18", "-$6.50", "1 299,00 zł", raised]) == (
        "money",
        [money("18", "$"), money("-6.50", "$"), money("1299", "PLN"), money("19.99", None)],
    )
    assert read([raised, "5 49"], name="price") == ("money", [money("19.99", None), money("5.49", None)])


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("$1,299", "1299", "$"),
        ("$.99", "0.99", "$"),
        ("$-6.50", "-6.5", "$"),
        ("−6,50\xa0€", "-6.5", "EUR"),
        ("Mug - £6.50", "6.5", "GBP"),
        ("19,- €", "19", "EUR"),
        ("19€99", "19.99", "EUR"),
        ("$1,299 99", "1299.99", "$"),
        ("1.299 99 €", "1299.99", "EUR"),
        ("CHF 1'299.50", "1299.5", "CHF"),
        ("US $12.00", "12", "USD"),
        ("$12.00 CAD", "12", "CAD"),
        ("R$ 1.299,90", "1299.9", "BRL"),
        ("Rs. 1,00,000", "100000", "Rs"),
        ("980円", "980", "JPY"),
        ("Pack of 2 $18", "18", "$"),
        ("$18 (20% off)", "18", "$"),
    ],
)
def test_a_price_is_read(text, amount, currency):
    assert read([text], name="price") == ("money", [money(amount, currency)])


@pytest.mark.parametrize(
    "text",
    [
        *["Call for price", "Call 555 for price", "$10 - $20", "$10-20", "10 to 20 €", "Was $20, now $15", "$20 M"],
        *["$30.238", "($6.50)", "$1,23.00", "$0.00001", "$" + "9" * 15, "19,90 €", "$19 99 /mo", "50¢"],
        "10.00 € 5.90 €",
    ],
)
def test_what_is_not_one_plain_amount_is_null_in_a_money_column(text):
    assert read(["$5.00", "$7.25"], [text]) == ("money", [None])


def test_a_money_column_bears_words_in_place_of_some_prices():
    assert read(["£5", "Call for price", "£7"]) == ("money", [money(5, "GBP"), None, money(7, "GBP")])


def test_the_locale_says_whose_dollar_it_is():
    assert read(["$5.00", "€3.00"], locale="en-CA")[1] == [money(5, "CAD"), money(3, "EUR")]
    assert read(["$5.00"], locale="de-DE")[1] == [money(5, "$")]


def test_a_later_amount_for_another_unit_or_a_saving_is_no_price_of_the_column():
    assert read(["$10/hr", "$12/hr"], ["$15/hr", "$50,000/yr"], name="salary")[1] == [money("15", "$"), None]
    later = ["$5 off", "Save $3", "$2 a month", "$4 / each", "Now $6"]
    assert read(["$10", "$12"], later)[1] == [None, None, None, money("4", "$"), money("6", "$")]


def test_one_clear_date_settles_the_others():
    assert read(["25/03/2024", "04/03/2024"]) == ("date", [date(2024, 3, 25), date(2024, 3, 4)])
    assert read(["25/03/2024"], ["03/25/2024", "31/02/2024", "2024-03-04"])[1] == [None, None, date(2024, 3, 4)]


@pytest.mark.parametrize("locale", [None, "en"])
def test_ambiguous_dates_stay_text_and_the_warning_names_the_setting(locale):
    type, (warning,) = infer_type(["04/03/2024", "05/06/2024"], name="posted", locale=locale)
    assert type.name == "text"
    assert "'04/03/2024'" in warning and "`locale`" in warning


def test_the_locale_settles_ambiguous_dates():
    assert read(["04/03/2024"], locale="en-GB")[1] == [date(2024, 3, 4)]
    assert read(["04/03/2024"], locale="en-US")[1] == [date(2024, 4, 3)]


def test_dates_in_both_orders_stay_text():
    assert read(["25/03/2024", "03/25/2024", "04/03/2024"])[0] == "text"


@pytest.mark.parametrize(
    "text",
    [
        *["March 5, 2024", "Tue, 5th Mar. 2024", "05-Mar-2024", "5. März 2024", "mar. 5 mars 2024", "2024/3/5"],
        *["5 de marzo de 2024", "5 марта 2024 г.", "2024年3月5日", "2024-03-05", "2024. március 5."],
    ],
)
def test_a_date_is_read(text):
    assert read([text]) == ("date", [date(2024, 3, 5)])


def test_short_years_are_read_with_a_warning():
    type, (warning,) = infer_type(["12/25/98", "1/2/03"])
    assert [parser(type)(text) for text in ["12/25/98", "1/2/03"]] == [date(1998, 12, 25), date(2003, 1, 2)]
    assert "1969 to 2068" in warning


@pytest.mark.parametrize("text", ["2024-03-25 10:00-12", "June 10-12", "Mar 5, 10-11 am", "Dec 5 at 10"])
def test_a_span_is_no_offset_and_an_hour_or_a_last_day_no_year(text):
    assert read([text]) == ("text", [text])
    assert read(["March 5, 2024"], [text])[1] == read(["March 5, 2024 10:00 UTC"], [text])[1] == [None]


def test_offsets_and_short_years_may_still_have_dashes():
    zoned = ["2024-03-05T07:00-05:00", "2024-03-05 07:00:00-05", "5 Mar 2024 07:00 -0500", "5 Mar 2024 7:00 GMT-5"]
    assert read(zoned)[1] == [datetime(2024, 3, 5, 12, tzinfo=UTC)] * 4
    assert read(["05-Mar-24", "Mar-05-24", "5 Mar 24"])[1] == [date(2024, 3, 5)] * 3


def test_timestamps_with_an_offset_are_kept_in_utc_and_never_mixed_with_local_ones():
    noon = datetime(2024, 3, 5, 12, tzinfo=UTC)
    zoned = ["2024-03-05T13:00:00+01:00", "Tue, 05 Mar 2024 12:00:00 GMT", "March 5, 2024 at 7 a.m. EST"]
    assert read(zoned) == ("timestamp", [noon] * 3)
    assert read(zoned, ["2024-03-05 12:00", "March 5, 2024 6:00 CST"])[1] == [None, None]
    assert read(["25.03.2024, 14:30 Uhr", "Mar 5, 2024 12:05 AM"])[1] == [
        datetime(2024, 3, 25, 14, 30),
        datetime(2024, 3, 5, 0, 5),
    ]


@pytest.mark.parametrize(
    "texts",
    [
        ["9780441013593", "9780141439587"],
        ["0441013597", "978-0-14-143958-7"],
        ["90210", "10001"],
        ["007", "12", "99"],
        ["555-123-4567", "(555) 123 4568"],
        ["+44 207 946 095", "+44 207 946 096"],
        ["601 234 567", "502 345 678"],
        ["12", "12a", "14"],
        ["1984", "2001", "Dune"],
        ["1.2.13", "2.0.11"],
        ["03/2024", "11/2023"],
        ["Win $100 today", "Ten gifts under $25"],
        ["$20 per hour", "$50,000 per year"],
        ["4K", "8K"],
        ["80s", "90s"],
        ["555-1234", "556-2234"],
        ["2-1", "0-3", "1-1"],
        ["7:30", "8:00"],
        ["Yes", "No", "Maybe"],
        ["N"],
        [],
    ],
)
def test_codes_and_all_that_would_lose_something_stay_text(texts):
    assert infer_type(texts) == (ValueType(), [])


def test_the_name_tells_codes_from_quantities():
    assert read(["2000", "3121"], name="postcode")[0] == "text"
    assert read(["52311", "48207"], name="population")[0] == "integer"
    assert read(["431,956", "290,481"], name="votes") == ("integer", [431956, 290481])
    assert read(["4", "5"], ["4.5"], name="rating") == ("decimal", [Decimal("4.5")])


def test_percents_booleans_and_addresses():
    assert read(["15%", "-2,5 %", "n/a"]) == ("percent", [15.0, -2.5, None])
    assert read(["Yes", "no", "-"]) == ("boolean", [True, False, None])
    assert read(["✓", "✗"]) == ("boolean", [True, False])
    assert read(["https://a.example/1", "mailto:a@b.example"], attribute="href")[0] == "url"
    assert read(["https://a.example/i?id=1"], attribute="data-src")[0] == "image"
    assert read(["https://a.example/1.jpg?w=2"])[0] == "image"


def test_a_type_from_the_spec_finds_its_value_among_words():
    assert read(["In stock (22 available)", "3 of 5", "2k sold", "007"], forced="integer")[1] == [22, None, 2000, 7]
    assert read(["Posted on March 5, 2024 at 9:00"], forced="date")[1] == [date(2024, 3, 5)]
    assert read(["4.5 out of 5 stars", "2.6/5", "1/5"], forced="decimal")[1] == [4.5, Decimal("2.6"), None]
    assert read(["1.234 km"], forced="integer")[1] == [1234]
    assert read(["Save 15% now"], forced="percent")[1] == [15.0]
    assert read(["48.85661400000001"], forced="decimal")[1] == [Decimal("48.856614")]
    assert read(["12", "15"], ["Call 555 now"], forced="money")[1] == [None]
    assert read(["12"], forced="text") == ("text", ["12"])


def test_a_type_from_the_spec_still_guesses_nothing():
    type, (warning,) = infer_type(["04/03/2024"], forced="date")
    assert (type.name, parser(type)("04/03/2024")) == ("date", None)
    assert "`locale`" in warning
    assert "'Dune'" in infer_type(["Dune"], forced="money")[1][0]


@pytest.mark.parametrize("locale", ["en_US", "en_IN", "de_DE", "de_CH", "fr_FR", "pl_PL", "pt_BR", "sv_SE", "ru_RU"])
def test_what_a_locale_writes_is_read_back_without_being_told_the_locale(locale):
    draw = random.Random(locale)
    amounts = [Decimal(draw.randrange(-(10**5), 10 ** draw.randint(3, 9))) / 100 for _ in range(40)]
    days = [date(1990, 1, 1) + timedelta(draw.randrange(15000)) for _ in range(40)]
    assert read([format_decimal(amount, locale=locale) for amount in amounts]) == ("decimal", amounts)
    prices = [format_currency(amount, "EUR", locale=locale) for amount in amounts]
    assert read(prices) == ("money", [Money(amount, "EUR") for amount in amounts])
    for length in ("medium", "long", "full"):
        assert read([format_date(day, length, locale) for day in days]) == ("date", days)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(st.sampled_from([*"0139.,-/: %$€T+Z٣²", "2024", "12", "May", "pm"])).map("".join), max_size=4))
def test_no_text_makes_a_parser_raise_and_an_inferred_type_reads_something(texts):
    for name in TypeName.__args__:
        read(texts, forced=name)
    name, values = read(texts)
    assert name == "text" or any(value is not None for value in values)
