"""What docs/fields.md says of fields that have only a name."""

import json

import pytest

import untemplate
from tests.learning.sites import NAMES, framed, run
from untemplate.model.errors import RunError

PRICES = ["$48.00", "$31.50", "$112.00", "$18.75", "$64.20", "$22.40", "$37.00", "$9.95"]
FORMER = ["$60.00", None, "$140.00", None, None, "$28.00", None, "$12.00"]
MAKERS = ["Dunmore", "Harkin", "Velde", "Mossop", "Harkin", "Oakes", "Dunmore", "Pell"]
CODES = [f"{41 + 7 * n}-{n}7A" for n in range(8)]


def shop(extra=lambda n: ""):
    cards = "".join(
        f"<li class=tile><h2><a href=/p/{n}>{name}</a></h2><span class=maker>{MAKERS[n]}</span>"
        f"<p>{f'<s>{FORMER[n]}</s> ' if FORMER[n] else ''}<span class=x>{PRICES[n]}</span></p>"
        f"<p class=y>Delivery ${n + 2}.99</p><p class=z>{n * 13 + 4} reviews</p>{extra(n)}</li>"
        for n, name in enumerate(NAMES)
    )
    return [framed(f"<h1>All goods</h1><ul>{cards}</ul>")]


def details(*facts, head=lambda n: ""):
    """`facts` are pairs of a label and its values."""
    return [
        framed(
            f"<h1>{name}</h1><dl>{''.join(f'<dt>{label}</dt><dd>{values[n]}</dd>' for label, values in facts)}</dl>",
            f"{name} | Woodshop",
            head(n),
        )
        for n, name in enumerate(NAMES[:6])
    ]


def table(pages, **keys):
    wrapper = untemplate.learn(pages, types=False, **keys)
    return wrapper.table(pages).to_pydict(), wrapper.warnings


def test_names_find_their_values_among_look_alikes():
    found, warnings = table(shop(), fields=["title", "price", "old_price", "brand"])
    assert (found["title"], found["price"], found["old_price"], found["brand"]) == (NAMES, PRICES, FORMER, MAKERS)
    assert not warnings


def test_a_field_that_the_pages_lack_is_null_and_said():
    found, warnings = table(shop(), fields=["title", "rating", "isbn", "salary"])
    assert found["rating"] == found["isbn"] == found["salary"] == [None] * 8
    assert [warning.split(" is null")[0] for warning in warnings] == ["rating", "isbn", "salary"]


def test_a_required_field_that_the_pages_lack_fails():
    with pytest.raises(RunError, match="found no values for isbn"):
        table(shop(), fields={"title": {}, "isbn": {"required": True}})


@pytest.mark.parametrize(
    "labels",
    [("Hersteller", "Artikelnummer", "Preis"), ("Marque", "Référence", "Prix"), ("ブランド", "商品コード", "価格")],
)
def test_english_names_find_labels_in_other_languages(labels):
    found, _ = table(details(*zip(labels, (MAKERS, CODES, PRICES), strict=True)), fields=["brand", "sku", "price"])
    assert (found["brand"], found["sku"], found["price"]) == (MAKERS[:6], CODES[:6], PRICES[:6])


def test_a_name_that_the_vocabulary_lacks_is_matched_by_the_pages_words():
    pages = details(("Drying kiln", MAKERS), ("Grain patterns", CODES))
    found, _ = table(pages, fields=["kiln", "grain_pattern"])
    assert (found["kiln"], found["grain_pattern"]) == (MAKERS[:6], CODES[:6])


def test_a_description_says_what_an_odd_name_means():
    found, _ = table(shop(), fields={"title": {}, "p1": {"description": "the price that the customer pays now"}})
    assert found["p1"] == PRICES


def test_the_spec_adds_words_to_a_concept():
    pages = details(("Tootja", MAKERS), ("Varasto", CODES))
    found, _ = table(pages, fields=["title", "brand"], vocabulary={"brand": {"words": ["tootja"]}})
    assert found["brand"] == MAKERS[:6]


def test_a_value_that_only_the_json_has_is_found():
    def item(n):
        data = {"@type": "Product", "name": NAMES[n], "brand": {"@type": "Brand", "name": MAKERS[n]}}
        return f"<script type=application/ld+json>{json.dumps(data)}</script>"

    found, _ = table(details(("Price", PRICES), head=item), fields=["title", "brand", "price"])
    assert (found["title"], found["brand"], found["price"]) == (NAMES[:6], MAKERS[:6], PRICES[:6])


def test_names_mix_with_examples_and_selectors():
    fields = {"title": {"css": "h2"}, "price": {}, "who": {"examples": MAKERS[:2]}}
    found, _ = table(shop(), fields=fields)
    assert (found["title"], found["price"], found["who"]) == (NAMES, PRICES, MAKERS)


def test_many_makes_a_list():
    pages = shop(lambda n: "<p>" + "".join(f"<a class=tag href=/t>{tag}</a> " for tag in MAKERS[n : n + 2]))
    found, _ = table(pages, fields={"title": {}, "tags": {"many": True}})
    assert found["tags"] == [MAKERS[n : n + 2] for n in range(8)]


def test_a_learned_columns_name_selects_it_and_rename_applies_beside_fields():
    pages = details(("Shelf mark", CODES), ("Price", PRICES))
    found, warnings = table(pages, fields=["title", "shelf_mark"], rename={"shelf_mark": "bin"})
    assert (found["bin"], "shelf_mark" in found, warnings) == (CODES[:6], False, [])


def test_a_runner_up_is_taken_by_the_line_that_show_prints(tmp_path):
    pages = details(("Price", PRICES), ("Trade price", PRICES[::-1]))
    _, rows = run(tmp_path, pages, fields=["title", "price"])
    assert [row["price"] for row in rows] == PRICES[:6]
    _, rows = run(tmp_path, pages, fields=["title", "price"], rename={"trade_price": "price"})
    assert [row["price"] for row in rows] == PRICES[::-1][:6]


def test_a_field_that_is_added_later_leaves_the_others_as_they_are(tmp_path):
    run(tmp_path, shop(), fields=["title"])
    result, rows = run(tmp_path, shop(), fields=["title", "price"])
    assert (result.wrapper_change, [row["price"] for row in rows]) == ("edited", PRICES)


def test_one_of_several_values_is_taken_aloud_and_a_plural_takes_them_all():
    pages = shop(lambda n: "".join(f"<img src=https://shop.example/{n}-{k}.jpg>" for k in range(1 + n % 3)))
    found, warnings = table(pages, fields=["title", "image"])
    assert (found["image"][1], warnings[0][:37]) == (
        "https://shop.example/1-0.jpg",
        "image has the first of several values",
    )
    assert len(table(pages, fields=["title", "photos"])[0]["photos"][1]) == 2


def test_the_only_price_is_no_old_price():
    pages = [page.replace("<s>", "<!--").replace("</s>", "-->") for page in shop()]
    assert table(pages, fields=["title", "price", "old_price"])[0]["old_price"] == [None] * 8


def test_a_structs_member_is_asked_for_with_its_structs_name():
    def offers(n):
        items = (
            f"<li><b class=seller>{MAKERS[n - k]}</b>, <i class=price>${n + k + 2}.10</i>" for k in range(1 + n % 3)
        )
        return f"<ol class=offers>{''.join(items)}</ol>"

    found, _ = table(shop(offers), fields=["price", "others"], rename={"seller_price": "others"})
    assert (found["price"], found["others"][1]) == (PRICES, ["$3.10", "$4.10"])


def test_an_amount_beside_the_employer_is_the_salary_though_nothing_says_so():
    def card(n):
        return f"""<li><h2><a href=/j/{n}>{NAMES[n]} maker</a></h2><p class=company>{MAKERS[n]} Ltd</p>
        <div class=qz>${n + 41},000</div>"""

    found, _ = table([framed(f"<ul>{''.join(map(card, range(8)))}</ul>")], fields=["title", "salary"])
    assert found["salary"] == [f"${n + 41},000" for n in range(8)]


@pytest.mark.parametrize(
    ("field", "line"),
    [
        ("price", "Delivery: ${n}.50"),
        ("price", "Box office: ${n}0 million"),
        ("author", "Translated by {name} Abara"),
        ("author", "Spouse: {name} Abara"),
        ("date_posted", "Closing date: {n} May 2026"),
        ("phone", "Fax: (555) 201-110{n}"),
    ],
)
def test_the_only_value_with_the_look_is_not_the_field_if_its_label_says_otherwise(field, line):
    people = ["Ada", "Bram", "Cleo", "Dov", "Edith", "Farid", "Greta", "Hugo"]
    cards = "".join(f"<li><h2>{NAMES[n]}</h2><p>{line.format(n=n + 1, name=people[n])}</p>" for n in range(8))
    assert table([framed(f"<ul>{cards}</ul>")], fields=["title", field])[0][field] == [None] * 8


def test_the_price_is_not_the_amount_per_kilo_or_before_tax():
    def card(n):
        amounts = f"<p>${n + 70}.10/kg</p><div>${n + 20}.00 excl. VAT</div><address>{PRICES[n]}</address>"
        return f"<li><h2>{NAMES[n]}</h2>{amounts}"

    assert table([framed(f"<ul>{''.join(map(card, range(8)))}</ul>")], fields=["price"])[0]["price"] == PRICES


def test_a_label_of_several_words_names_its_piece_of_a_line():
    lines = (f"Start date: {n + 1} May 2026 | End date: {n + 11} June 2026" for n in range(8))
    cards = "".join(f"<li><h2>{name}</h2><p>{line}</p>" for name, line in zip(NAMES, lines, strict=True))
    found, _ = table([framed(f"<ul>{cards}</ul>")], fields=["start_date", "end_date"])
    assert (found["start_date"][0], found["end_date"][0]) == ("1 May 2026", "11 June 2026")


def test_facts_that_a_word_leads_are_fields_though_they_have_no_colon():
    facts = "<p>Prep {0} mins</p><p>Cook 1 hr {0}0 mins</p><p>Serves 1{0}</p><div>ISBN-13: 978030640{0}157</div>"
    pages = [framed(f"<h1>{NAMES[n]}</h1>{facts.format(n + 2)}", NAMES[n]) for n in range(4)]
    fields = ["prep_time", "cook_time", "servings", "isbn_13"]
    found, _ = table(pages, fields=fields)
    assert [found[name][0] for name in fields] == ["2 mins", "1 hr 20 mins", "12", "9780306402157"]


def test_a_price_beside_its_sellers_name_is_no_salary():
    cards = "".join(f"<li><h2>{NAMES[n]}</h2><p>{MAKERS[n]} Ltd</p><div>{PRICES[n]}</div>" for n in range(8))
    found, _ = table([framed(f"<ul>{cards}</ul>")], fields=["salary", "price"])
    assert (found["price"], found["salary"]) == (PRICES, [None] * 8)
