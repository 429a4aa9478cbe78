"""What docs/fields.md says of a table that has no `fields`."""

import json

import pytest

import untemplate
from tests.learning.sites import NAMES, framed, learned, run
from tests.learning.test_fields_by_name import CODES, FORMER, MAKERS, PRICES, details, shop, table


def test_the_main_columns_lead_under_true_names():
    found = learned(*shop())
    assert list(found[0])[:2] == ["title", "price"]
    assert [(row["price"], row["old_price"]) for row in found] == list(zip(PRICES, FORMER, strict=True))


def test_a_value_that_stands_in_several_places_is_one_column():
    def head(n):
        return f"<meta property=og:title content='{NAMES[n]}'><meta itemprop=price content={PRICES[n][1:]}>"

    assert list(learned(*details(("Price", PRICES), ("Code", CODES), head=head))[0]) == ["title", "price", "code"]


def test_a_tables_own_headings_and_order_stay():
    rows = "".join(f"<tr><td>{CODES[n]}<td>{MAKERS[n]}<td>{NAMES[n]}<td>{PRICES[n]}" for n in range(8))
    page = framed(f"<table><tr><th>Lot<th>Consignor<th>Piece<th>Estimate{rows}</table>")
    assert list(learned(page)[0]) == ["lot", "consignor", "piece", "estimate"]


def test_a_plain_name_is_not_given_to_another_amount():
    pages = details(("Delivery", [f"${n + 2}.99" for n in range(6)]), ("Code", CODES))
    assert "price" not in learned(*pages)[0]


def test_keep_brings_in_a_column_that_was_left_out_until_it_is_taken_out(tmp_path):
    pages = details(("Price", PRICES), ("Code", CODES))
    assert "page_title" not in run(tmp_path, pages)[1][0]
    assert run(tmp_path, pages, keep=["page_title"])[1][0]["page_title"] == "Alder | Woodshop"
    assert "page_title" not in run(tmp_path, pages)[1][0]


def test_a_field_is_the_plain_column_and_not_a_structs_member_of_its_name(tmp_path):
    def card(n):
        offers = (
            f"<li><b class=seller>{MAKERS[n - k]}</b>, <i class=price>${n + k + 2}.10</i>" for k in range(1 + n % 3)
        )
        return f"<li><h2>{NAMES[n]}</h2><p class=price>{PRICES[n]}</p><ol class=offers>{''.join(offers)}</ol>"

    pages = [framed(f"<ul>{''.join(map(card, range(8)))}</ul>")]
    first = run(tmp_path, pages)[1][0]
    assert any("price" in value[0] for value in first.values() if isinstance(value, list))
    assert [row["price"] for row in run(tmp_path, pages, fields=["price"])[1]] == PRICES


def test_a_button_before_a_value_is_not_its_name():
    cards = (f"<li><h2>{NAMES[n]}</h2><div><span>Read more</span><span>{CODES[n]}</span></div>" for n in range(8))
    assert "read_more" not in learned(framed(f"<ul>{''.join(cards)}</ul>"))[0]


def test_an_unknown_name_to_keep_gets_the_nearest():
    _, warnings = table(details(("Price", PRICES)), keep=["page_titel"])
    assert "page_title" in warnings[0]


def test_a_spec_that_renames_a_name_that_is_no_longer_learned_still_works():
    def item(n):
        return f"<script type=application/ld+json>{json.dumps({'@type': 'Product', 'name': NAMES[n]})}</script>"

    pages = [page.replace("<h1>", "<h1 itemprop=name>") for page in details(("Price", PRICES), head=item)]
    found, warnings = table(pages, rename={"name": "piece"})
    assert found["piece"] == NAMES[:6]
    assert warnings == ["the spec's 'name' is the column now learned as 'title'"]


def test_a_wide_table_keeps_every_column():
    labels = [f"{first} {second}" for first in MAKERS[:4] for second in [*NAMES, *MAKERS[5:], *"VWXYZ"]]
    labels = list(dict.fromkeys(labels))
    head = "".join(f"<th>{label}" for label in labels)
    rows = "".join("<tr>" + "".join(f"<td>{1000 * n + 7 * at}" for at in range(len(labels))) for n in range(1, 7))
    assert len(learned(framed(f"<table><tr>{head}{rows}</table>"))[0]) == len(labels) > 60


def test_numbers_that_a_word_explains_become_columns_wherever_they_stand():
    facts = ["86 m²,3 beds,2 baths", "40 m²,1 bath", "2 beds,1 bath", "120 m²,4 beds,3 baths", "55 m²,1 bed"]
    cards = "".join(
        f"<li><h2>{NAMES[n]}</h2><p class=price>{PRICES[n]}</p><ul><li>{own.replace(',', '<li>')}</ul>"
        for n, own in enumerate(facts)
    )
    found, _ = table([framed(f"<ul>{cards}</ul>")], fields=["area", "bedrooms", "bathrooms"])
    assert found["area"] == ["86 m²", "40 m²", None, "120 m²", "55 m²"]
    assert (found["bedrooms"], found["bathrooms"]) == (["3", None, "2", "4", "1"], ["2", "1", "1", "3", None])


@pytest.mark.parametrize("keys", [{}, {"fields": ["title", "price", "old_price"]}])
@pytest.mark.parametrize("reduced", ["<del>{}</del> <ins>{}</ins>", "<s>{}</s> {}"])
def test_the_price_is_the_present_one_though_a_struck_one_takes_its_place(reduced, keys):
    amount = "<span class=amount>{}</span>".format

    def page(former):
        pairs = zip(former, map(amount, PRICES), strict=True)
        lines = [reduced.format(amount(old), now) if old else now for old, now in pairs]
        return framed(f"<ul>{''.join(map('<li><h3>{}</h3><p class=price>{}</p>'.format, NAMES, lines))}</ul>")

    wrapper = untemplate.learn([page(FORMER)], types=False, **keys)
    for former in (FORMER, ["$150.00", "$151.00", *[None] * 6], ["$150.00"] * 8):
        reading = wrapper.extract(page(former))
        assert [(row["price"], row["old_price"]) for row in reading.records] == list(zip(PRICES, former, strict=True))
        assert (wrapper.columns, reading.warnings) == (["title", "price", "old_price"], [])


def test_titles_that_share_a_small_word_stay_whole():
    titles = [f"The {name} of {maker}" for name, maker in zip(NAMES, MAKERS, strict=True)]
    cards = "".join(map("<li><h3>{}</h3><p class=price>{}</p>".format, titles, PRICES))
    assert learned(framed(f"<ul>{cards}</ul>")) == [
        {"title": t, "price": p} for t, p in zip(titles, PRICES, strict=True)
    ]


def test_a_copy_with_a_few_more_words_and_a_dates_own_day_are_left_out():
    def card(n):
        title = f"The care and keeping of {NAMES[n]}"
        day = f"<b>{n + 10}</b> May 2025"
        return f"<li><h2><a href=/p/{n}>{title}</a></h2><div class=q>{title} ({MAKERS[n]})</div><p class=date>{day}</p>"

    first = learned(framed(f"<ul>{''.join(map(card, range(8)))}</ul>"))[0]
    assert (first["title"], first["date"]) == ("The care and keeping of Alder", "10 May 2025")
    assert "10" not in first.values()
    assert sum("care and keeping" in value for value in first.values()) == 1


def test_another_columns_value_is_not_taken_for_a_label():
    def card(n):
        town = "Leeds" if n % 4 else "Graz"
        return f"<li><h2>{NAMES[n]}</h2><div class=town>{town}</div><div>{CODES[n]}</div>"

    assert "leeds" not in learned(framed(f"<ul>{''.join(map(card, range(8)))}</ul>"))[0]


def test_a_value_is_one_column_and_its_scraps_are_none():
    def card(n):
        facts = f"<ul><li>{n % 4 + 1} bed<li>{n % 2 + 1} bath</ul><p>Save ${n + 2}.00</p>"
        return f"<div class=flat><h2>{NAMES[n]}</h2><address>{n + 31} Mill Lane, Leeds</address>{facts}</div>"

    first = learned(framed(f"<div>{''.join(map(card, range(8)))}</div>"))[0]
    assert first["address"] == "31 Mill Lane, Leeds"
    assert "31" not in first.values()
    assert sum("$2.00" in value for value in first.values()) == 1
    assert first.get("bed") != "1 bath"
