"""A value is its column's, or else it is null and a doubt says why."""

from datetime import date
from decimal import Decimal
from functools import cache

import pytest

import untemplate
from tests.engine.designs import framed
from tests.engine.teas import TAUGHT, fields_for, known, learned, listing, teas, truth, with_changed

shop = cache(learned)

SALES = {
    "old and special": '<span class="old-price">$59.00</span><span class="special-price">{price}</span>',
    "was and now": '<span class="was">$59.00</span> <span class="now">{price}</span>',
    "struck inside": '<span class="price"><del>$59.00</del> <ins>{price}</ins></span>',
    "struck beside": '<s class="price">$59.00</s> <span class="price">{price}</span>',
    "a modifier": '<span class="price price--was">$59.00</span> <span class="price price--now">{price}</span>',
    "by style": '<span class="price" style="text-decoration: line-through">$59.00</span> <b>{price}</b>',
    "in words": '<span class="price">Was $59.00</span> <span class="price">Now {price}</span>',
    "in German": '<span class="streichpreis">$59.00</span> <span class="preis">{price}</span>',
    "for a unit": '<span class="price">$59.00/kg</span> <span class="price">{price}</span>',
}


@TAUGHT
def test_a_normal_day_has_no_doubt(taught):
    for seed in range(3, 9):
        reading = shop(taught).extract(listing(teas(seed)))
        assert (known(reading.records), reading.doubts, reading.warnings) == (truth(teas(seed)), [], [])


@TAUGHT
@pytest.mark.parametrize("amount", SALES.values(), ids=SALES)
def test_the_price_to_pay_is_taken_and_not_the_one_beside_it(taught, amount):
    reading = shop(taught).extract(listing(with_changed(teas(3), amount=amount)))
    found = [row | {"price": row["price"] and row["price"].removeprefix("Now ")} for row in known(reading.records)]
    assert found == truth(teas(3))


@TAUGHT
@pytest.mark.parametrize(
    "amount",
    [
        '<span class="shipping">$4.95</span>',
        '<span class="versandkosten">$4.95</span>',
        '<span class="price">Delivery $4.95</span>',
        '<span class="price"><del>$4.95</del></span>',
        '<span class="zqx-surcharge">$4.95</span>',
    ],
)
def test_another_amount_in_its_place_is_not_the_price(taught, amount):
    today = with_changed(teas(3), price=None, amount=amount)
    reading = shop(taught).extract(listing(today))
    assert known(reading.records) == truth(today)
    assert all((each.column, each.position % 3) == ("price", 2) and "4.95" in each.text for each in reading.doubts)


def test_a_doubt_names_the_column_the_page_the_cause_and_what_to_do():
    today = with_changed(teas(3), amount='<span class="shipping">$4.95</span>')
    (warning,) = shop("examples").extract(listing(today), url="https://tea.example/all").warnings
    assert warning == (
        "records.price: 3 values are in doubt, and null: it stands as 'shipping', which means shipping "
        "('$4.95' on https://tea.example/all); if the value is right, give it as an example of the field"
    )


@TAUGHT
def test_two_amounts_that_fit_equally_are_both_withheld(taught):
    today = with_changed(teas(3), amount='<span class="price">$59.00</span> <span class="price">{price}</span>')
    reading = shop(taught).extract(listing(today))
    assert known(reading.records) == truth(with_changed(teas(3), price=None))
    assert [(each.cause, each.position) for each in reading.doubts] == [("rival", 2), ("rival", 5), ("rival", 8)]


@TAUGHT
def test_a_record_with_no_price_is_null_with_no_doubt(taught):
    today = with_changed(teas(3), price=None, amount="")
    reading = shop(taught).extract(listing(today))
    assert (known(reading.records), reading.doubts) == (truth(today), [])


@TAUGHT
@pytest.mark.parametrize(
    "heading",
    [
        '<h3 class="title"><span class="badge">New</span> {title}</h3>',
        '<h3 class="title"><span class="zq">Staff pick</span> {title}</h3>',
        '<h3 class="notice">Only a few left</h3><h3 class="title">{title}</h3>',
    ],
)
def test_a_badge_is_no_part_of_the_title(taught, heading):
    assert known(shop(taught).extract(listing(with_changed(teas(3), heading=heading))).records) == truth(teas(3))


@TAUGHT
@pytest.mark.parametrize("control", ["<button>Copy</button>", "<a href=/b>Buy now</a>", "· <a href=/m>Read more</a>"])
def test_a_new_button_after_a_value_is_no_part_of_it(taught, control):
    heading, amount = f'<h3 class="title">{{title}} {control}</h3>', f'<span class="price">{{price}} {control}</span>'
    reading = shop(taught).extract(listing(with_changed(teas(3), heading=heading, amount=amount)))
    assert (known(reading.records), reading.doubts) == (truth(teas(3)), [])


@TAUGHT
def test_a_new_rating_after_a_name_is_no_part_of_it(taught):
    today = teas(3)
    today[1] = today[1].but(heading='<h3 class="title">{title} <span class="rating">4.2</span></h3>')
    assert known(shop(taught).extract(listing(today)).records) == truth(teas(3))


def test_a_link_after_a_bar_is_no_part_of_a_number_but_may_be_a_second_name():
    def inn(n, after_phone="", after_host=""):
        facts = f"<li><b>Phone:</b> 555-01{n}7 {after_phone}</li><li><b>Host:</b> {hosts[n]} {after_host}</li>"
        return framed(f"<h1>Inn at bridge {n}</h1><ul>{facts}</ul>")

    hosts = ["Ann Lee", "Bo Chen", "Carla Diaz", "Dev Patel"]
    wrapper = untemplate.learn([inn(n) for n in range(3)], types=False)
    (record,) = wrapper.extract(inn(3, "| <a href=/t>Tables</a>", "| <a href=/e>Eve Marsh</a>")).records
    assert (record["phone"], record["host"]) == ("555-0137", "Dev Patel | Eve Marsh")


@TAUGHT
def test_a_word_that_a_search_marks_stays_in_the_title(taught):
    today = [each.but(title=f"Green {each.title}") for each in teas(3)]
    marked = [
        each.but(heading=f'<h3 class="title"><span class="hit">Green</span> {each.title}</h3>') for each in teas(3)
    ]
    assert known(shop(taught).extract(listing(marked)).records) == truth(today)


@TAUGHT
def test_a_second_value_is_not_dropped_in_silence(taught):
    where = '<p class="origin">{origin}</p><p class="origin">Peru</p>'
    reading = shop(taught).extract(listing(with_changed(teas(3), where=where)))
    assert "Peru" in str(reading.records) or [each.cause for each in reading.doubts] == ["second"] * 3


@pytest.mark.parametrize(("name", "further"), [("host", "Eve Marsh"), ("phone", "555-0199")])
def test_a_terms_second_value_is_not_dropped_in_silence(name, further):
    def facts(n):
        return {"host": ["Ann Lee", "Bo Chen", "Carla Diaz", "Dev Patel"][n], "phone": f"555-01{n}7"}

    def inn(n, more=""):
        terms = (f"<dt>{key.title()}<dd>{value}{more * (key == name)}" for key, value in facts(n).items())
        return framed(f"<h1>Inn at bridge {n}</h1><dl>{''.join(terms)}</dl>")

    fields = {key: {"examples": [value]} for key, value in facts(0).items()}
    wrapper = untemplate.learn([inn(n) for n in range(3)], types=False, fields=fields)
    assert wrapper.extract(inn(3)).doubts == []
    reading = wrapper.extract(inn(3, f"<dd>{further}"))
    assert (reading.records, [(each.column, each.cause) for each in reading.doubts]) == ([facts(3)], [(name, "second")])


@pytest.mark.parametrize(("address", "causes"), [("/people/eve", ["second"]), ("/share", [])])
def test_a_second_link_is_a_second_value_if_it_leads_into_the_same_folder(address, causes):
    def story(n, more=""):
        return framed(f"<h1>Flood at bridge {n}</h1><p>By <a href=/people/{n}>{people[n]}</a>{more}</p>")

    people = ["Ann Lee", "Bo Chen", "Carla Diaz", "Dev Patel"]
    wrapper = untemplate.learn([story(n) for n in range(3)], fields={"author": {"examples": people[:1]}})
    assert wrapper.extract(story(3)).doubts == []
    reading = wrapper.extract(story(3, f" and <a href={address}>Eve Marsh</a>"))
    assert (reading.records, [each.cause for each in reading.doubts]) == ([{"author": "Dev Patel"}], causes)


def parcels(rows, weight="Weight (kg)"):
    cells = "".join(f"<tr><td>{tea.title}</td><td>{mass}</td><td>{sent}</td></tr>" for tea, mass, sent in rows)
    return framed(f"<table><thead><tr><th>Parcel<th>{weight}<th>Sent</thead><tbody>{cells}</tbody></table>")


def parcel_rows(seed, days, month=3, form="{day:02}/{month:02}/2026"):
    return [(tea, f"{day}.5", form.format(day=day, month=month)) for tea, day in zip(teas(seed), days, strict=False)]


@pytest.fixture(scope="module")
def post():
    return untemplate.learn([parcels(parcel_rows(1, [2, 14, 25, 7, 19, 30]))])


def test_a_heading_with_another_unit_withholds_the_column(post):
    reading = post.extract(parcels(parcel_rows(2, [3, 15, 26, 8]), "Weight (lb)"))
    weight = post.columns[1]
    assert [row[weight] for row in reading.records] == [None] * 4
    assert {(each.column, each.cause) for each in reading.doubts} == {(weight, "unit")}


def test_a_reworded_heading_with_the_same_unit_keeps_the_column(post):
    page = parcels(parcel_rows(2, [3, 15, 26, 8]), "Weight in kg")
    assert post.repair([page]).extract(page).records[0][post.columns[1]] == Decimal("3.5")


def test_day_and_month_that_trade_places_are_withheld_and_then_repaired(post):
    page = parcels(parcel_rows(2, [4, 15, 26, 8], form="{month:02}/{day:02}/2026"))
    reading = post.extract(page)
    assert [row["sent"] for row in reading.records] == [None] * 4
    assert [(each.cause, each.text) for each in reading.doubts] == [("format", "03/04/2026"), ("format", "03/08/2026")]
    assert [row["sent"] for row in post.repair([page]).extract(page).records] == [
        date(2026, 3, day) for day in (4, 15, 26, 8)
    ]


def product(tea):
    offer = f'<div class="offer">{tea.amount.format(price=tea.price)}<a href="/cart">Add</a></div>'
    return framed(f'<article><h1>{tea.title}</h1><p class="origin">{tea.origin}</p>{offer}</article>', tea.title)


@pytest.fixture(scope="module", params=["examples", "selectors", "not at all"])
def products(request):
    first = teas(1, 5)[0]
    fields = {
        "examples": {name: {"examples": [value]} for name, value in truth([first])[0].items()},
        "selectors": {"title": {"css": "h1"}, "origin": {"css": ".origin"}, "price": {"css": ".offer span"}},
    }.get(request.param, {})
    return untemplate.learn(map(product, teas(1, 5)), types=False, fields=fields)


@pytest.mark.parametrize("sale", ["old and special", "struck inside", "a modifier"])
def test_a_product_page_on_sale_gives_the_price_to_pay(products, sale):
    tea = teas(3)[0]
    assert known(products.extract(product(tea.but(amount=SALES[sale]))).records) == truth([tea])


def test_a_product_page_with_a_deposit_alone_has_no_price(products):
    reading = products.extract(product(teas(3)[0].but(amount='<span class="deposit">$5.00</span>')))
    assert reading.records[0]["price"] is None


def test_a_reduced_amount_keeps_the_currency_that_stands_beside_it():
    def page(found, number="{}"):
        amounts = (f'<span class="sign">$</span><span class="sum">{number.format(it.price[1:])}</span>' for it in found)
        return listing(each.but(amount=amount) for each, amount in zip(found, amounts, strict=True))

    wrapper = untemplate.learn([page(teas(1)), page(teas(2))], types=False, **fields_for("examples", teas(1)))
    records = wrapper.extract(page(teas(3), "<del>77.00</del> <ins>{}</ins>")).records
    assert [each["price"].replace(" ", "") for each in records] == [each.price for each in teas(3)]


def test_a_fact_that_a_page_lacks_is_not_taken_from_a_row_with_another_label():
    def sheet(tea, label="Grown in"):
        facts = {"Packed in": "Tins", label: tea.origin, "Cut": tea.title.split()[2]}
        rows = "".join(f'<tr><td class="key">{key}</td><td class="fact">{it}</td></tr>' for key, it in facts.items())
        return framed(f'<h1>{tea.title}</h1><p class="price">{tea.price}</p><table>{rows}</table>', tea.title)

    wrapper = untemplate.learn([*map(sheet, teas(1))], types=False, **fields_for("examples", teas(1)))
    reading = wrapper.extract(sheet(teas(1)[3].but(origin="Harris"), "Blended by"))
    assert [(each["title"], each["origin"]) for each in reading.records] == [(teas(1)[3].title, None)]


def test_a_reduced_price_has_its_own_cents():
    def page(n, start="<span class=price>"):
        return framed(f"<h1>Tea {'ABCD'[n]}</h1><div>{start}{11 + n},<sup class=cents>{n}5</sup></span> euro</div>")

    fields = {"title": {"examples": ["Tea A"]}, "price": {"examples": ["11,05", "12,15"]}}
    wrapper = untemplate.learn([page(n) for n in range(3)], fields=fields, types=False)
    reading = wrapper.extract(page(3, "<span class=was>95,50</span><span class=now>"))
    assert reading.records == [{"title": "Tea D", "price": "14,35"}]
