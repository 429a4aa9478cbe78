from decimal import Decimal

import pytest

import untemplate
from tests.page.tables import ADDRESS, TEAS, cards, columns, page, table
from untemplate.model.tree import Document
from untemplate.page import drawn

STARS = [4, 2, 5, 1, 3]
TRUTHS = [True, False, True, True, False]


def icons(lit, unlit, count):
    return lit * count + unlit * (5 - count)


RATINGS = {
    "a word in a class": lambda n: f'<p class="star-rating {["", "One", "Two", "Three", "Four", "Five"][n]}"></p>',
    "a number in a class": lambda n: f'<span class="stars stars-{n}"></span>',
    "tenths in a class": lambda n: f'<span class="ui_bubble_rating bubble_{n}0"></span>',
    "a label": lambda n: f'<div role="img" aria-label="Rated {n} out of 5"><svg></svg></div>',
    "a label in German": lambda n: f'<span class="bewertung" title="{n} von 5 Sternen"></span>',
    "an attribute": lambda n: f'<div data-rating="{n}"></div>',
    "a picture": lambda n: f'<img src="/img/stars-{n}.png">',
    "a width": lambda n: f'<div class="rating"><span style="width: {n * 20}%"></span></div>',
    "lit icons": lambda n: "<div>" + icons('<i class="star on"></i>', '<i class="star"></i>', n) + "</div>",
    "unlit icons": lambda n: "<div>" + icons('<i class="fa-star"></i>', '<i class="fa-star-o"></i>', n) + "</div>",
    "only so many icons": lambda n: '<div class="rating">' + icons('<svg class="star"></svg>', "", n) + "</div>",
    "colours": lambda n: (
        f"<div>{icons('<svg class=text-yellow-400></svg>', '<svg class=text-gray-300></svg>', n)}</div>"
    ),
    "a meter": lambda n: f'<p class="score"><meter max="5" value="{n}"></meter></p>',
    "characters": lambda n: f"<span>{icons('★', '☆', n)}</span>",
}


@pytest.mark.parametrize("way", RATINGS)
def test_a_drawn_rating_is_a_number(way):
    assert STARS in columns(cards(map(RATINGS[way], STARS))).values()


def test_half_an_icon_is_half_a_star():
    half = '<i class="fas fa-star-half-alt"></i>'
    rows = (f'<p class="stars">{icons("<i class=fa-star></i>", "", n)}{half * (n % 2)}</p>' for n in (4, 3, 1, 2))
    assert [4, Decimal("3.5"), Decimal("1.5"), 2] in columns(cards(rows)).values()


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ('<input type="checkbox" checked disabled>', '<input type="checkbox" disabled>'),
        ('<i class="bi bi-check-lg"></i>', '<i class="bi bi-x-lg"></i>'),
        ('<svg><use href="#tick"></use></svg>', '<svg><use href="#cross"></use></svg>'),
        ("✅", "❌"),
        ('<img src="/1.gif" alt="Yes">', '<img src="/0.gif" alt="No">'),
        ('<span class="material-icons">check</span>', '<span class="material-icons">close</span>'),
        ('<span role="switch" aria-checked="true"></span>', '<span role="switch" aria-checked="false"></span>'),
    ],
)
def test_a_box_or_an_icon_says_yes_or_no(yes, no):
    assert columns(page(table(yes if each else no for each in TRUTHS)))["detail"] == TRUTHS


COUNTRIES = {"se": "Sweden", "no": "Norway", "dk": "Denmark", "is": "Iceland"}


@pytest.mark.parametrize(
    "flag",
    [
        '<span class="fi fi-{}" title="{}"></span>',
        '<i class="flag mod-{}" aria-label="{}"></i>',
        '<img src="/flags/{}.png" alt="{}">',
        '<i class="flag flag-{}"></i>',
    ],
)
def test_norways_flag_does_not_say_no(flag):
    found = columns(page(table(flag.format(*each) for each in COUNTRIES.items())))
    assert not {False, "no"} & {values[1] for values in found.values()}
    assert (list(COUNTRIES.values()) in found.values()) == (flag.count("{}") == 2)


def test_norways_flag_on_a_later_page_is_named_like_the_others():
    flags = [f'<i class="flag-{code}" title="{name}"></i>' for code, name in COUNTRIES.items()]
    wrapper = untemplate.learn([page(table(flags[:1] + flags[2:]))], fields={"land": {"examples": ["Sweden"]}})
    assert [each["land"] for each in wrapper.extract(page(table(flags))).records] == list(COUNTRIES.values())


def test_a_flag_that_is_also_yes_is_a_truth():
    cells = (f'<i class="flag-{"yes" if each else "no"}"></i>' for each in TRUTHS)
    assert columns(page(table(cells)))["detail"] == TRUTHS


MINUTES = [10, 45, 150, 25, 20, 35]
WEIGHTS = [("2", "kg"), ("250", "g"), ("n/a", ""), ("1", "kg"), ("40", "g")]
LABELS = ["<h4>Ready</h4>", "<div>Ready</div>", "<b>Ready</b>"]


def timed(label, units, numbers=MINUTES):
    return [
        f"<title>{tea}</title><h1>{tea}</h1><main><div class=fact>{label} <span class=big>{number}</span> "
        f"<span class=small>{unit}</span></div><p class=about>All about {tea} and its garden.</p></main>"
        for tea, number, unit in zip(TEAS, numbers, units, strict=False)
    ]


@pytest.mark.parametrize("keys", [{}, {"fields": ["ready"]}])
@pytest.mark.parametrize("label", LABELS)
def test_a_number_keeps_the_unit_in_the_next_element(label, keys):
    pages = timed(label, ["hr", "min", "min", "hrs", "min", "min"], [1, 45, 150, 2, 20, 35])
    found = untemplate.learn(pages, **keys).table(pages).to_pydict().values()
    assert [3600, 2700, 9000, 7200, 1200, 2100] in found
    assert not {1, "hr"} & {values[0] for values in found if values[1] in (45, "min")}


@pytest.mark.parametrize("label", LABELS)
def test_a_unit_that_the_sample_lacked_is_not_lost(label):
    wrapper = untemplate.learn(timed(label, ["min"] * 6), fields=["ready"])
    assert wrapper.extract(timed(label, ["hr"], [3])[0]).records == [{"ready": 3 * 3600}]


@pytest.mark.parametrize("label", LABELS)
def test_a_number_keeps_its_unit_after_a_redesign(label):
    old = [f"<h1>{tea}</h1><dl><dt>Ready<dd>{number} min</dl>" for tea, number in zip(TEAS, MINUTES, strict=True)]
    new = timed(label, ["min"] * 6)
    repaired = untemplate.learn(old, fields=["title", "ready"]).repair(new)
    assert repaired.table(new)["ready"].to_pylist() == [60 * each for each in MINUTES]


def test_a_bare_number_stays_bare_for_an_example_and_for_an_old_column():
    new, fields = timed(LABELS[1], ["min"] * 6), {"title": {"examples": ["Assam"]}, "ready": {"examples": ["45"]}}
    assert untemplate.learn(new, fields=fields).table(new)["ready"].to_pylist() == MINUTES
    old = [f"<h1>{tea}</h1><dl><dt>Ready<dd>{number}</dl>" for tea, number in zip(TEAS, MINUTES, strict=True)]
    assert untemplate.learn(old, fields=["title", "ready"]).repair(new).table(new)["ready"].to_pylist() == MINUTES


def test_a_number_keeps_its_unit_where_other_records_have_none():
    lines = (f"<p class=weight><b>{each[0]}</b> {each[1] and f'<i>{each[1]}</i>'}</p>" for each in WEIGHTS)
    found = columns(cards(lines), fields=["weight"], types=False)
    assert found["weight"] == [" ".join(each).strip() for each in WEIGHTS]


def test_a_number_with_its_unit_is_named_by_the_numbers_markup():
    lines = (f"<p><b class=prep-time>{n}</b> min</p><p><b class=cook-time>{n + 7}</b> min</p>" for n in MINUTES)
    found = columns(cards(lines))
    assert (found["prep_time"][0], found["cook_time"][0]) == (600, 17 * 60)


def test_a_number_keeps_a_unit_with_a_power():
    found = columns(cards(f"<p><b>{n}</b> m<sup>2</sup></p>" for n in MINUTES))
    assert (list(found), found["area_unit"][0]) == (["title", "area", "area_unit"], "m²")


def test_amounts_of_mixed_measures_stay_apart_from_their_units():
    parts = [(2, "kg"), (250, "ml"), (3, "tbsp"), (1, "l"), (40, "g")]
    lines = (f"<p><b class=amount>{number}</b> <i class=unit>{unit}</i></p>" for number, unit in parts)
    assert columns(cards(lines), fields=["unit"])["unit"] == [unit for _, unit in parts]


def test_controls_give_what_they_show():
    assert columns(page(table(f'<input name="n" value="{n}">' for n in STARS)))["detail"] == STARS
    selects = (f"<select><option>Loose<option {'selected' * each}>Bags</select>" for each in TRUTHS)
    assert columns(page(table(selects)))["detail"] == ["Bags", "Loose", "Bags", "Bags", "Loose"]
    secret = columns(page(table(f'{n} <input type="password" value="s{n}">' for n in STARS)))
    assert "s4" not in str(secret)


@pytest.mark.parametrize(
    "markup",
    [
        "<div class=photo style=\"background-image: url('{}')\"></div>",
        '<div class=photo style="background: #fff url(&quot;{}&quot;) no-repeat"></div>',
        '<div class=photo data-bg="{}"></div>',
        '<img src="{}" data-src="false">',
        '<img src="/blank.gif" data-src="{}">',
        "<div class=more onclick=\"location.href='{}'\">More</div>",
        "<a href=\"javascript:void(0)\" onclick=\"window.open('{}', '_blank')\">More</a>",
        '<div class=more data-href="{}">More</div>',
    ],
)
def test_an_address_is_found_where_a_script_or_a_style_has_it(markup):
    found = columns(cards(markup.format(f"{tea}.jpg") for tea in TEAS))
    assert [f"{ADDRESS}{tea}.jpg" for tea in TEAS] in found.values()


def test_a_sign_in_the_next_cell_or_element_belongs_to_the_amount():
    cells = ["$</td><td>1,200</td><td>", "$</td><td>(350</td><td>)", "$</td><td>75</td><td>", "$</td><td>9</td><td>"]
    assert [1200, -350, 75, 9] in columns(page(table(cells))).values()
    spans = [f'<p class="price"><span class="sign">£</span><span class="sum">{n}.50</span></p>' for n in STARS]
    wrapper = untemplate.learn([cards(spans)])
    (first, *_) = wrapper.extract(cards(spans).replace("£", "€")).records
    assert (first["price"], first["price_currency"]) == (Decimal("4.5"), "EUR")


def test_a_masked_e_mail_address_is_null_and_told():
    masked = '<a href="/cdn-cgi/l/email-protection#6b0a" data-cfemail="6b0a">[email&#160;protected]</a>'
    plain = [f"{tea.lower()}@shop.example" for tea in TEAS]
    wrapper = untemplate.learn([page(table(plain))])
    reading = wrapper.extract(page(table([masked, *plain[1:]])))
    assert [record["detail"] for record in reading.records] == [None, *plain[1:]]
    assert "masks" in reading.warnings[0]
    assert "protect" not in str(columns(page(table([masked] * 3 + plain[3:]))))


def test_a_raised_two_stays_with_its_unit():
    found = columns(cards(f"<p>{n}0 m<sup>2</sup> <b>{n} beds</b></p>" for n in STARS))
    assert {values[0] for name, values in found.items() if name.endswith("_unit")} == {"m²"}


@pytest.mark.parametrize(
    "markup",
    [
        "<b>{}€</b><sup>95</sup>",
        "{}€<span>95</span>",
        '<span class="raised">$</span>{}<span class="raised">95</span><span class="unit">/each</span>',
        "<b>£{}</b><small>95</small>",
        "<big>{}</big>95 €",
        "{}<span>95</span> zł",
        '<i>€</i><span class="whole">{}<i>,</i></span><span class="part">95</span>',
        '<span class="euros">{}</span><span class="cents">95</span><i>€</i>',
    ],
)
def test_no_amount_lacks_its_cents(markup):
    found = columns(cards(f'<p class="price">{markup.format(n)}</p>' for n in STARS))
    amounts = {found[name.removesuffix("_currency")][0] for name in found if name.endswith("_currency")}
    assert amounts == {Decimal("4.95")}


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("$1,299<span>00</span>", "$1,299 00"),
        ("Model 20<b>24</b>", "Model 2024"),
        ("$12<b>500</b>", "$12500"),
        ("$1,2<b>99</b>", "$1,299"),
        ("$1<b>29</b>.99", "$129.99"),
        ("$1<b>29</b>9", "$1299"),
    ],
)
def test_only_an_amounts_last_two_digits_are_set_apart_as_cents(markup, text):
    found = untemplate.learn([page(f"<h1>Tea</h1><p>{markup}</p>")], fields={"line": {"css": "h1 + p"}}, types=False)
    assert found.extract(page(f"<h1>Tea</h1><p>{markup}</p>")).records[0]["line"] == text


@pytest.mark.parametrize("text", ["{0}0.000 – {0}5.000 € pro Jahr", "A{0}00 – {0}5.000 € pro Jahr"])
def test_no_dash_between_two_parts_becomes_a_minus(text):
    found = columns(cards((f'<p class="salary">{text.format(n)}</p>' for n in STARS), lang="de"))
    assert [name for name, values in found.items() if isinstance(values[0], Decimal) and values[0] < 0] == []


def test_a_bracket_around_more_than_a_number_is_no_part_of_it():
    document = Document("<p>Paperback (<span>396</span> pp.)</p><p>(<span>1,200</span>)</p>")
    assert [drawn.amount(node) for node in document.root.walk() if node.tag == "span"] == ["396", "(1,200)"]
