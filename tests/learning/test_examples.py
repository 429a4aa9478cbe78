import pytest

import untemplate
from tests.learning.sites import NAMES, framed, rows, run
from tests.page import tables


def shop(names=NAMES, dollars=3):
    cards = "".join(
        f"<li class=card data-sku=W{n}{len(name)}><h2><a href=/p/{n}>{name}</a></h2>"
        f"<p class=cost>Now <b>${dollars + n}.50</b>, was ${dollars + n + 9}.00</p>"
        f"<p class=about>Lot {n + 40}; sent from {['York', 'Leeds', 'Bath'][n % 3]} in <em>{n + 2}</em> days</p>"
        f"<p class=tags>{', '.join(['oak', 'new', 'gift'][: 1 + n % 3])}</p></li>"
        for n, name in enumerate(names)
    )
    return framed(f"<aside>Best seller: <a href=/p/0>{names[0]}</a></aside><ul>{cards}</ul>")


@pytest.mark.parametrize(
    ("examples", "expected"),
    [
        (["Alder"], NAMES),
        (["BIRCH   BOWL"], NAMES),
        (["$12.00", "$13.00"], [f"${12 + n}.00" for n in range(8)]),
        (["York", "Leeds"], ["York", "Leeds", "Bath"] * 2 + ["York", "Leeds"]),
        (
            ["sent from York in 2 days"],
            [f"sent from {['York', 'Leeds', 'Bath'][n % 3]} in {n + 2} days" for n in range(8)],
        ),
        (["W05"], [f"W{n}{len(name)}" for n, name in enumerate(NAMES)]),
        ([["oak", "new"]], [["oak", "new", "gift"][: 1 + n % 3] for n in range(8)]),
    ],
    ids=[
        "twice on the page",
        "case and spacing",
        "part of a text",
        "word in a text",
        "across markup",
        "attribute",
        "list",
    ],
)
def test_an_example_teaches_its_column(tmp_path, examples, expected):
    found = rows(tmp_path, shop(), fields={"value": {"examples": examples}, "price": {"examples": ["$3.50"]}})
    assert found == [{"value": value, "price": f"${3 + n}.50"} for n, value in enumerate(expected)]


def test_an_example_may_be_only_in_the_json(tmp_path):
    def page(n, name):
        data = f'{{"@type": "Product", "name": "{name}", "gtin": "400{n}771"}}'
        return framed(f"<h1>{name}</h1><p>${n + 5}.00</p>", name, f"<script type=application/ld+json>{data}</script>")

    fields = {"price": {"examples": ["$5.00"]}, "gtin": {"examples": ["4000771"]}}
    found = rows(tmp_path, *(page(n, name) for n, name in enumerate(NAMES[:3])), fields=fields)
    assert found == [{"price": f"${n + 5}.00", "gtin": f"400{n}771"} for n in range(3)]


@pytest.mark.parametrize("item", ["<li>{}</li>", "<span class=step>{}</span>"])
def test_a_list_example_of_one_item_reads_all_the_items_of_later_pages(tmp_path, item):
    def page(name, steps):
        return framed(f"<h1>{name}</h1><ol class=steps>{''.join(map(item.format, steps))}</ol>", name)

    fields = {"title": {"examples": ["Alder tea"]}, "steps": {"examples": [["Boil the bark"]]}}
    rows(tmp_path, page("Alder tea", ["Boil the bark"]), fields=fields)
    assert rows(tmp_path, page("Birch tea", ["Cut", "Dry", "Steep"]), fields=fields, repair=False) == [
        {"title": "Birch tea", "steps": ["Cut", "Dry", "Steep"]}
    ]


def test_examples_without_their_numbers_cost_unnumbered_steps_no_word():
    def page(*steps):
        return framed(f"<h1>Tea</h1><div class=steps>{''.join(f'<p class=step>{each}</p>' for each in steps)}</div>")

    steps = ["Cut the bark. Wash it", "Dry it well", "Steep for an hour"]
    numbered = page(*(f"{n}. {each}" for n, each in enumerate(steps, 1)))
    wrapper = untemplate.learn([numbered], fields={"steps": {"examples": [steps]}})
    assert wrapper.extract(page(*steps)).records == [{"steps": steps}]


def test_an_example_found_nowhere_is_reported_with_the_nearest_text(tmp_path):
    fields = {"name": {"examples": ["Alder"]}, "maker": {"examples": ["Hazy road"]}}
    result, found = run(tmp_path, [shop()], fields=fields)
    assert [row["maker"] for row in found] == [None] * 8
    assert any("Hazy road" in warning and "Hazel rod" in warning for warning in result.warnings)


@pytest.mark.parametrize(("second", "contradicts"), [(["Nutmeg", "Oats 2 cups"], True), (["Nutmeg", "Oats"], False)])
def test_examples_that_only_different_places_give_are_reported(second, contradicts):
    def page(name, parts):
        items = "".join(f"<li><b class=what>{what}</b> <i class=amount>{amount}</i>" for what, amount in parts)
        return framed(f"<h1>{name}</h1><ul class=parts>{items}</ul>", name)

    pages = [
        page("Alder tea", [("Bark", "5 g"), ("Water", "1 l"), ("Salt", "")]),
        page("Birch cake", [("Nutmeg", ""), ("Oats", "2 cups")]),
    ]
    wrapper = untemplate.learn(pages, fields={"parts": {"examples": [["Bark", "Water", "Salt"], second]}})
    assert ["parts: its examples contradict each other" in each for each in wrapper.warnings] == [True] * contradicts


def test_an_example_on_a_page_with_a_wrong_charset_is_told_why_it_is_not_found():
    page = shop(["杉の箱と丸い盆", *NAMES[1:]]).replace("charset=utf-8", "charset=shift_jis").encode()
    fields = {"title": {"examples": ["杉の箱と丸い盆"]}, "price": {"examples": ["$3.50"]}}
    assert "see that it declares the right charset" in untemplate.learn([page], fields=fields).warnings[0]


def test_a_required_example_found_nowhere_fails_the_run(tmp_path):
    fields = {"name": {"examples": ["Alder"]}, "maker": {"examples": ["Nobody at all"], "required": True}}
    result, _ = run(tmp_path, [shop()], fields=fields)
    assert result.status == "failed"
    assert "maker" in result.reason


def test_a_field_added_later_keeps_those_whose_examples_are_gone(tmp_path):
    fields = {"name": {"examples": ["Alder"]}, "price": {"examples": ["$3.50"]}}
    rows(tmp_path, shop(), fields=fields)
    names = [f"{name} two" for name in NAMES[::-1]]
    found = rows(tmp_path, shop(names, 50), fields=fields | {"lot": {"examples": ["40", "41"]}})
    assert found == [{"name": name, "price": f"${50 + n}.50", "lot": str(40 + n)} for n, name in enumerate(names)]


def test_an_edited_field_is_learned_again(tmp_path):
    rows(tmp_path, shop(), fields={"name": {"examples": ["Alder"]}, "price": {"examples": ["$3.50"]}})
    found = rows(tmp_path, shop(), fields={"name": {"examples": ["Alder"]}, "price": {"examples": ["$12.00"]}})
    assert [row["price"] for row in found] == [f"${12 + n}.00" for n in range(8)]


def test_publishing_keys_relearn_nothing(tmp_path):
    first, _ = run(tmp_path, [shop()])
    second, _ = run(tmp_path, [shop(NAMES[::-1])], schedule="@daily", publish={"max_rejected": 0.5})
    assert second.wrapper_version == first.wrapper_version


def test_rename_and_drop_can_be_undone(tmp_path):
    before = rows(tmp_path, shop())
    first, second, *_ = before[0]
    edited = rows(tmp_path, shop(), rename={first: "thing"}, drop=[second])
    assert [row["thing"] for row in edited] == [row[first] for row in before]
    assert second not in edited[0]
    assert rows(tmp_path, shop()) == before


def test_a_bare_field_is_the_learned_column_of_that_name(tmp_path):
    before = rows(tmp_path, shop())
    name = next(iter(before[0]))
    assert rows(tmp_path, shop(), fields={name: {}}) == [{name: row[name]} for row in before]


@pytest.mark.parametrize("example", ["../tea/Assam?a=1&b=2", "https://shop.example/tea/Assam?a=1&b=2"])
def test_an_example_that_is_a_link_gives_absolute_addresses(example):
    html = tables.cards(f'<a href="../tea/{tea}?a=1&amp;b=2">More</a>' for tea in tables.TEAS)
    found = tables.columns(html, fields={"link": {"examples": [example]}})
    assert found["link"] == [f"https://shop.example/tea/{tea}?a=1&b=2" for tea in tables.TEAS]


@pytest.mark.parametrize("keys", [{}, {"fields": ["title", "rating"]}])
def test_drawn_stars_are_the_rating(keys):
    html = tables.cards(f'<div role="img" aria-label="{n} out of 5 stars"></div>' for n in (4, 2, 5, 1))
    assert tables.columns(html, **keys)["rating"] == [4, 2, 5, 1]
