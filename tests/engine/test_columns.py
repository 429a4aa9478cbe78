"""What docs/columns.md says, through whole runs."""

from datetime import date
from decimal import Decimal

import pytest

import untemplate

MUGS = [
    ("Blue mug", "2.450 €", "25/03/2024", "007", "<i>tall</i> <i>thin</i>"),
    ("Tea bowl", "19,90 €", "04/03/2024", "120", ""),
    ("Stein", "Call for price", "05/06/2024", "031", "<i>heavy</i>"),
    ("Espresso cup", None, "01/02/2024", "415", "<i>small</i>"),
    ("Travel flask", "19<sup>99</sup> €", "11/12/2024", "212", "<i>steel</i> <i>tall</i>"),
]


@pytest.fixture
def query(tmp_path):
    cards = "".join(
        f"""<article><h2><a href="/{code}">{title}</a></h2>{f'<p class="price">{price}</p>' if price else ""}
        <p class="added">{added}</p><p class="code">{code}</p><div class="tags">{tags}</div></article>"""
        for title, price, added, code, tags in MUGS
    )
    page = tmp_path / "mugs.html"
    page.write_text(
        f'<meta charset="utf-8"><base href="https://shop.example/"><h1>Mugs</h1><main>{cards}</main>', "utf-8"
    )

    def query(columns, **keys):
        result = untemplate.run({"name": "shop", "fetch": {"files": str(page)}, **keys}, home=tmp_path, workers=1)
        assert result.status == "ok", result
        query.warnings = result.warnings
        with untemplate.connect(tmp_path) as db:
            return db.sql(f"SELECT {columns} FROM shop.records").fetchall()

    return query


def test_learned_columns_have_names_and_real_types(query):
    assert query("title, price, price_currency, date, code") == [
        ("Blue mug", Decimal(2450), "EUR", date(2024, 3, 25), "007"),
        ("Tea bowl", Decimal("19.90"), "EUR", date(2024, 3, 4), "120"),
        ("Stein", None, None, date(2024, 6, 5), "031"),
        ("Espresso cup", None, None, date(2024, 2, 1), "415"),
        ("Travel flask", Decimal("19.99"), "EUR", date(2024, 12, 11), "212"),
    ]
    assert "Call for price" in str(query("_unparsed")[2])


@pytest.mark.parametrize("records", ["auto", {"css": "article"}])
@pytest.mark.parametrize("title", [{"css": "h2"}, {"examples": ["Blue mug", "Stein"]}])
def test_selectors_alone_and_mixed_with_examples(query, records, title):
    fields = {
        "Mug Name": title,
        "price": {"css": ".price"},
        "link": {"xpath": ".//h2/a/@href"},
        "tags": {"css": "i::text"},
        "shelf": {"css": "h1"},
        "sku": {"css": ".sku"},
    }
    rows = query("mug_name, price, link, tags, shelf, sku", fields=fields, records=records)
    assert len(rows) == len(MUGS)
    assert sum("'.sku'" in warning for warning in query.warnings) == 1
    assert rows[3:] == [
        ("Espresso cup", None, "https://shop.example/415", ["small"], "Mugs", None),
        ("Travel flask", Decimal("19.99"), "https://shop.example/212", ["steel", "tall"], "Mugs", None),
    ]


def test_a_selector_field_added_later_joins_the_same_records(query):
    fields = {"title": {"css": "h2"}, "added": {"css": ".added"}}
    before = query("title", fields=fields)
    after = query("title, price", fields=fields | {"price": {"css": ".price"}})
    assert after == [
        (*row, price) for row, price in zip(before, [2450, Decimal("19.9"), None, None, Decimal("19.99")], strict=True)
    ]


def test_a_text_that_does_not_parse_is_not_counted_as_filled(query, tmp_path):
    query("price")
    with untemplate.connect(tmp_path) as db:
        ((fill_rates, unparsed),) = db.sql("SELECT fill_rates, unparsed FROM shop._runs").fetchall()
    assert (fill_rates["records.price"], unparsed["records.price"]) == (0.6, 1)


def test_a_fact_that_a_page_lacks_is_not_taken_from_a_fact_that_the_sample_lacked():
    def page(number, *names):
        facts = (f'<tr><td class="k">{name}</td><td class="v">{number * len(name)} cm</td></tr>' for name in names)
        return f"<body><h1>Chest {'ABCDEFGH'[number]}</h1><table>{''.join(facts)}</table></body>"

    wrapper = untemplate.learn([page(n, "Width", "Total height", "Drawer depth") for n in range(1, 7)], types=False)
    reading = wrapper.extract(page(7, "Width", "Drawer depth", "Leg"))
    assert [(each["width"], each["total_height"]) for each in reading.records] == [("35 cm", None)]
    assert not reading.doubts


def test_like_numbers_in_a_fact_and_in_the_facts_beside_it_raise_no_doubt():
    def page(number, model, *more):
        facts = [("Model", model), *more, ("Colour", ["red", "blue", "green"][number % 3]), ("Zoom", f"{number}x")]
        items = "".join(f"<li><b>{label}</b>: {value}</li>" for label, value in facts)
        return f"<body><h1>Camera {'ABCDEFGH'[number]}</h1><ul>{items}</ul></body>"

    wrapper = untemplate.learn([page(n, f"K{n}20" + "X" * (n % 2)) for n in range(1, 7)], types=False)
    reading = wrapper.extract(page(7, "K720KB2", ("Battery", "NP45")))
    assert [each["model"] for each in reading.records] == ["K720KB2"]
    assert not reading.doubts


def test_a_text_that_a_list_of_facts_lacks_is_null_with_no_doubt():
    def page(number, *labels):
        kinds = ["Throw", "Cushion", "Blanket", "Rug", "Runner", "Quilt", "Sheet", "Towel"]
        facts = (f'<dt class="f">{it}</dt><dd class="f">{kinds[(number + len(it)) % 8]}</dd>' for it in labels)
        care = f'<dt class="f">Care</dt><dd class="f">{"Wash it cold, and only by hand. " * 2}</dd>' * (number > 6)
        return f"<body><h1>Linen {'ABCDEFGH'[number]}</h1><dl>{care}{care.join(facts)}</dl></body>"

    wrapper = untemplate.learn([page(n, "Type", "Range", "Goes with") for n in range(1, 7)], types=False)
    reading = wrapper.extract(page(7, "Range", "Goes with", "Shelf"))
    assert [each["type"] for each in reading.records] == [None]
    assert not reading.doubts


def test_a_usual_field_under_its_label_stays_though_the_sample_has_one_value_for_it():
    def page(number, brand):
        facts = [("Brand", brand), ("Weight", f"{number * 37} g"), ("Zoom", f"{number + 1}x")]
        rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts)
        return f'<body><h1>{brand} Camera {"ABCDEFGH"[number]}</h1><p class="price">${number}9.00</p><table>{rows}'

    wrapper = untemplate.learn([page(n, "Lumar") for n in range(1, 7)], types=False)
    (record,) = wrapper.extract(page(7, "Optika")).records
    assert record["brand"] == "Optika"
