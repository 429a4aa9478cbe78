import json
import random
from decimal import Decimal

import pytest

import untemplate
from tests.stages import library
from untemplate.model.errors import RunError
from untemplate.model.page import Page

ADJECTIVES = ["Amber", "Brisk", "Coral", "Dusky", "Ember", "Frosty", "Gilded", "Hazel", "Ivory", "Jade", "Khaki"]
NOUNS = ["kettle", "lantern", "mortar", "napkin", "pitcher", "quilt", "ramekin", "saucer", "tureen", "urn", "vase"]
SETTINGS = {"locale": "en-GB", "apiHost": "https://api.example", "features": [{"key": k, "on": True} for k in NOUNS]}


def goods(number, count=6):
    chance = random.Random(number)
    names = chance.sample([f"{adjective} {noun}" for adjective in ADJECTIVES for noun in NOUNS], count)
    return [
        {
            "sku": f"K{number}-{place:03}",
            "slug": name.lower().replace(" ", "-"),
            "productName": name,
            "price": f"{chance.randrange(10, 900)}.{chance.randrange(10, 99)}",
            "stock": chance.randrange(1000, 2000),
            "trackingId": f"t{chance.random()}",
            "__typename": "Product",
        }
        for place, name in enumerate(names)
    ]


def script(data):
    return (
        f'<script id="__NEXT_DATA__" type="application/json">{json.dumps({"props": data, "config": SETTINGS})}</script>'
    )


def listing(shown, held=None, more=lambda item: ""):
    cards = "".join(
        f'<li class=a><h3><a href="/p/{each["slug"]}">{each["productName"]}</a></h3>'
        f"<p class=b>${each['price']}</p>{more(each)}"
        for each in shown
    )
    data = {"goods": shown if held is None else held}
    return f"<title>Shop</title><nav><a href=/>Home</a></nav><main><ul class=c>{cards}</ul></main>{script(data)}"


def shell(data):
    return f"<title>Shop</title><div id=root>Loading…</div>{script(data)}"


def detail(number, price=None, struck=False, extra=""):
    each = goods(number)[0]
    item = {
        "@type": "Product",
        "name": each["productName"],
        "gtin": f"40063813339{number}",
        "brand": {"name": NOUNS[number]},
    }
    item["offers"] = {"@type": "Offer", "price": price or each["price"], "priceCurrency": "USD"}
    item["review"] = [
        {"@type": "Review", "author": ADJECTIVES[number + n], "reviewBody": f"Fine {NOUNS[number + n]}"} for n in (0, 1)
    ]
    old = f"<del>${price}</del>" if struck else ""
    return (
        f"<title>{each['productName']} | Shop</title>"
        f"<script type=application/ld+json>{json.dumps(item)}</script>{extra}"
        f"<main><h1>{each['productName']}</h1><p class=a>{old}</p><p class=b>${each['price']}</p>"
        f"<dl><dt>Shelf</dt><dd>{ADJECTIVES[number]} aisle</dd><dt>Weight</dt><dd>{number + 3} kg</dd></dl></main>"
    )


def page_of(text, number=0):
    return Page(f"https://shop.example/{number}", text.encode(), "text/html; charset=utf-8")


class Site(library.Site):
    page = staticmethod(page_of)

    def __init__(self, texts, **keys):
        super().__init__(texts, **{"verify": None} | keys)
        self.table = self.wrapper.table()
        self.kinds = [template.kind for template in self.layout.templates]


@pytest.fixture(scope="module")
def full():
    return Site([listing(goods(number)) for number in range(3)])


def test_full_json_is_read_alone_with_its_extra_fields_and_no_tree(full):
    page, first = page_of(listing(goods(7))), goods(7)[0]
    rows = full.rows(page)
    assert full.kinds == ["json"]
    assert len(rows) == 6
    assert rows[0] == {
        **{key: str(first[key]) for key in ("sku", "price", "stock")},
        "title": first["productName"],
        "url": f"https://shop.example/p/{first['slug']}",
    }
    assert "document" not in vars(page)


def test_an_advert_in_the_list_is_no_record(full):
    assert len(full.rows(listing(goods(7), [{"banner": "Sale", "slug": "sale"}, *goods(7)]))) == 6


@pytest.mark.parametrize(
    ("held", "reason"),
    [
        ([*goods(7)[:5], goods(7)[5] | {"price": "1.23"}], "price is 1.23"),
        ([each | {"productName": "Old stock"} for each in goods(7)], "doesn't show the JSON's productName"),
        ([{key.upper(): value for key, value in each.items()} for each in goods(7)], "lack the keys"),
        ("moved", "has no script:__NEXT_DATA__.props.goods"),
    ],
)
def test_json_that_changed_or_that_the_page_contradicts_is_a_mismatch(full, held, reason):
    verdict = full.read(listing(goods(7), held)).verdict
    assert verdict.outcome == "mismatch"
    assert reason in verdict.reason


def test_an_empty_list_is_an_empty_page(full):
    assert full.read(listing([])).verdict.outcome == "empty"


def test_partial_json_names_the_columns_of_the_dom_and_adds_its_own_to_the_right_records():
    def colour(item):
        return f"<p class=d>{ADJECTIVES[item['stock'] % 11]} glaze {item['stock'] % 97}</p>"

    site = Site([listing(goods(number), more=colour) for number in range(3)])
    row, first = site.rows(listing(goods(7), more=colour))[0], goods(7)[0]
    assert site.kinds == ["dom", "json"]
    assert (row["title"], row["price"]) == (first["productName"], f"${first['price']}")
    assert any(ADJECTIVES[first["stock"] % 11] + " glaze" in value for value in row.values())
    shuffled = site.rows(listing(goods(7), goods(7)[:0:-1], more=colour))
    assert [each.get("sku") for each in shuffled] == [None, *(each["sku"] for each in goods(7)[1:])]


@pytest.mark.parametrize(
    "held",
    [
        lambda shown: shown[:10],
        lambda shown: [],
        lambda shown: [each | {"price": "5.55"} for each in shown[:1]] + shown[1:],
    ],
    ids=["the first records", "settings", "a stale price"],
)
def test_json_that_is_not_the_data_is_not_taken(held):
    pages = [listing(goods(number, 40), held(goods(number, 40))) for number in range(2)]
    site = Site(pages)
    assert site.kinds[0] == "dom"
    assert "5.55" not in site.rows(pages[0])[0].values()
    assert [row["price"] for row in site.rows(pages[0])] == [f"${each['price']}" for each in goods(0, 40)]


def test_one_record_gains_the_fields_of_its_item():
    site = Site([detail(number) for number in range(4)])
    (row,), each = site.rows(detail(6)), goods(6)[0]
    assert site.kinds == ["dom", "json"]
    assert (row["title"], row["gtin"], row["brand"]) == (each["productName"], "400638133396", "ramekin")
    assert (row["price"], row["shelf"]) == (f"${each['price']}", "Gilded aisle")
    assert row["review.author"] == ["Gilded", "Hazel"]
    assert list(row.values()).count(each["productName"]) == 1


@pytest.mark.parametrize("struck", [False, True])
def test_a_stale_price_of_one_record_is_not_taken(struck):
    site = Site([detail(number, f"99{number}.00", struck) for number in range(4)])
    (row,) = site.rows(detail(6, "996.00", struck))
    assert "996.00" not in row.values()
    assert f"${goods(6)[0]['price']}" in row.values()
    assert "gtin" in row


def test_a_hopeless_block_gives_a_warning():
    site = Site([detail(number, extra='<script type=application/ld+json>{"a": "b</script>') for number in range(3)])
    assert "gtin" in site.rows(detail(6))[0]
    assert [warning for warning in site.learned.warnings if "can't be read" in warning]


def test_a_shell_is_read_from_its_list():
    site = Site([shell({"goods": goods(number), "page": number}) for number in range(2)])
    assert [row["sku"] for row in site.rows(shell({"goods": goods(7)}))] == [each["sku"] for each in goods(7)]


def test_a_shell_is_read_from_its_record_under_any_id():
    def one(number):
        specs = [{"label": "Colour", "value": ADJECTIVES[number]}, {"label": "Depth", "value": f"{number} cm"}]
        own = goods(number)[0] | {"specs": specs[:: (-1) ** number], "related": goods(number + 20)}
        return shell({"byId": {str(500 + number): own}})

    site = Site([one(number) for number in range(4)])
    (row,) = site.rows(one(7))
    assert (row["sku"], row["colour"], row["depth"]) == ("K7-000", "Hazel", "7 cm")
    assert not [name for name in row if "related" in name]
    two = shell({"byId": {"507": goods(7)[0], "508": goods(8)[0]}})
    assert site.read(two).verdict.outcome == "mismatch"


def test_a_shell_with_only_settings_gives_no_json_table():
    with pytest.raises(RunError, match="found no data"):
        Site([shell({})] * 2, induce="json")


def test_an_example_may_be_only_in_the_json():
    site = Site([detail(number) for number in range(3)], fields={"code": {"examples": ["400638133391"]}})
    assert site.rows(detail(6)) == [{"code": "400638133396"}]


def test_json_responses_are_published_with_types_and_nested_lists(tmp_path):
    for number in range(2):
        rows = [
            {"id": 10 * number + n, "position": "keeper", "fee": {"amount": 12.5 + n}, "tags": NOUNS[n : n + 2]}
            | {
                "display_name": f"{ADJECTIVES[n]} {number}",
                "clubs": [{"name": "Rovers", "year": 2001 + n}, {"name": "City"}],
            }
            for n in range(3)
        ]
        (tmp_path / f"{number}.json").write_text(
            json.dumps({"title": "Players", "total": 6, "page": number, "data": rows})
        )
    result = untemplate.run({"name": "api", "fetch": {"files": str(tmp_path / "*.json")}}, tmp_path / "home")
    assert result.status == "ok", result.reason
    with untemplate.connect(tmp_path / "home") as db:
        rows = db.sql("SELECT display_name, position, fee_amount, tags, clubs FROM api.records").fetchall()
    clubs = [{"name": "Rovers", "year": 2001}, {"name": "City", "year": None}]
    assert len(rows) == 6
    assert rows[0] == ("Amber 0", "keeper", Decimal("12.5"), ["kettle", "lantern"], clubs)
