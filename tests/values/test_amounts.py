import pytest

from tests.values.columns import shown


@pytest.mark.parametrize(
    ("lang", "texts", "read"),
    [
        ("en", "1,250 sq ft | 980 sq. ft. | 1.5 acres", "quantity: 1250/ft² | 980/ft² | 65340/ft²"),
        ("en", "5'11\" | 6' 2\" | 6 ft", "quantity: 71/in | 74/in | 72/in"),
        ("en", "128 GB | 1 TB | 512GB", "quantity: 128/GB | 1/TB | 512/GB"),
        ("en", "-5 °C | 12°C", "quantity: -5/°C | 12/°C"),
        ("en", "12 pounds | 5 pounds", "quantity: 12/lb | 5/lb"),
        ("de", "12.000 km | ca. 154.300 km", "quantity: 12000/km | 154300/km"),
        ("fr", "1 250,5 m² | 54 m2 | 3 ha", "quantity: 1250.5/m² | 54/m² | 30000/m²"),
        ("ru", "54 м² | 33 кв. м", "quantity: 54/m² | 33/m²"),
        ("en", "3-5 years | 7+ years", "quantity: 3/yr/5/yr | 7/yr/None"),
        ("en", "1.2k | 950 | 3.4M", "integer: 1200 | 950 | 3400000"),
        ("de", "1,2 Mio. | 950 Tsd.", "integer: 1200000 | 950000"),
        ("zh", "1.2万 | 2亿", "integer: 12000 | 200000000"),
        ("en", "(1,200) | 3,400 | —", "integer: -1200 | 3400 | None"),
        ("en", "(2.5%) | 3.1%", "percent: -2.5 | 3.1"),
        ("en", "Rated 4.5 out of 5 stars | Rated 3 out of 5 stars", "decimal: 4.5 | 3"),
        ("en", "($1,200.50) | $3.00 | $(56.00)", "money: -1200.5/$ | 3/$ | -56/$"),
        ("en", "-US$5.00 | +US$6.00 | +US$0.25", "money: -5/USD | 6/USD | 0.25/USD"),
        ("en", "$50k-$70k | $80-100k | $1.2M", "money: 50000/$/70000/$ | 80000/$/100000/$ | 1200000/$/1200000/$"),
        ("en", "₹1.2 Cr | ₹85 Lakh | ₹95 L", "money: 12000000/INR | 8500000/INR | 9500000/INR"),
        ("de", "10–20 € | ab 5 € | 12 Euro", "money: 10/EUR/20/EUR | 5/EUR/None | 12/EUR/12/EUR"),
        ("", "595.000 EUR | 198.500 EUR", "money: 595000/EUR | 198500/EUR"),
        ("en", "$1.2T | $845.3B | $710M", "money: 1200000000000/$ | 845300000000/$ | 710000000/$"),
        ("en", "▲ 1.25% | ▼ 0.40% | ▼ -2% | 0.00%", "percent: 1.25 | -0.4 | -2 | 0"),
        ("de", "2½ | 4 | 1,5", "decimal: 2.5 | 4 | 1.5"),
        ("en", "1st | 22nd | 4th", "integer: 1 | 22 | 4"),
        ("fr", "145,000 DT | 59,500 DT", "money: 145/TND | 59.5/TND"),
    ],
)
def test_a_column_is_read(lang, texts, read):
    assert shown(texts, lang=lang) == read


def test_a_letter_that_may_be_a_magnitude_is_not_passed_over():
    assert shown("€5 | €7.50", later="€1.2T | €3") == "money: None | 3/EUR"


def test_an_arrow_is_no_sign_unless_both_are_there():
    assert shown("▲1,200 | 350 | ▲75", lang="ja").startswith("text")


@pytest.mark.parametrize(
    "texts", ["20 x 30 cm | 5 x 5 cm", "6 x 330 ml | 4 x 1 l", "(12) | (345)", "1/5 | 2/5", "£0.10/each | £0.72/100g"]
)
def test_what_has_no_one_value_stays_text(texts):
    assert shown(texts).startswith("text")


def test_a_name_tells_pounds_from_pounds_and_a_count_from_a_code():
    assert shown("12 pounds | 5 pounds", name="price") == "money: 12/GBP | 5/GBP"
    assert shown("4 | 2", name="room_number") == "integer: 4 | 2"
    assert shown("4711 | 12", name="order_number") == "text: 4711 | 12"


def test_a_later_size_is_converted_exactly_or_keeps_its_own_unit_or_is_null():
    assert shown("500 g | 750g", "1.2 kg | 2 lb | 3 l | 5") == "quantity: 1200/g | 2/lb | None | None"


def test_the_pages_language_settles_the_mark_and_the_locale_overrules_it():
    assert shown("1.299 | 2.451", lang="de") == "integer: 1299 | 2451"
    assert shown("1.299 | 2.451", lang="de", locale="en-US") == "decimal: 1.299 | 2.451"
    assert shown("1.299 | 2.451", lang="de", above="<p>4.50 and 1,200.75").startswith("text")


@pytest.mark.parametrize("lang", ["", "en"])
def test_a_pages_own_words_count_where_it_declares_no_language_or_the_default(lang):
    words = "<p>Die Wohnung mit Balkon und Garten, für die Familie und das Büro"
    assert shown("1.299 | 2.451", lang=lang, above=words) == "integer: 1299 | 2451"
    assert shown("2 Stunden | 45 Minuten", lang=lang, above=words) == "duration: 7200 | 2700"


@pytest.mark.parametrize(
    ("type", "texts", "later", "values"),
    [
        ("decimal", "640 g | 500 g", "2 kg | 2 oz | 2 l | 2 packs", "2000 | None | None | None"),
        ("decimal", "$5.00 | $6.50", "€5.00 | $7", "None | 7"),
        ("integer", "12 | 15", "12.5 | 12-15 | 12 kg | (5) | 1e3 | 5%", " | ".join(["None"] * 6)),
        ("money", "$12 | $15", "$12/kg | 12% | $5 off | $1.2k", "None | None | None | 1200/$"),
        ("percent", "15% off | 20% off", "$5 off | 0.15 | 5% off", "None | None | 5"),
        ("quantity", "Weight: 2 kg | Weight: 3 kg", "2 | 3 m | 500 g net", "None | None | 0.5/kg"),
        ("time", "Doors 7pm | Doors 8:30pm", "7:30 | Doors 7pm, show 8pm | 9pm", "None | None | 21:00:00"),
        ("duration", "Ready in 20 min", "20 | 3 months | 1:30 | 1 hour", "None | None | None | 3600"),
        ("date", "Mar 5, 2024", "Mar 2024 | Mar 5 | Mar 5-7, 2024 | 5/3/2024", " | ".join(["None"] * 4)),
    ],
)
def test_a_declared_type_gives_null_for_what_does_not_fit(type, texts, later, values):
    assert shown(texts, later, forced=type) == f"{type}: {values}"
