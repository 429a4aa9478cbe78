"""What is pointed out in the report becomes lines that, put in the spec, give the corrected table."""

import re
from decimal import Decimal

import pytest
import yaml

from tests.cli.driver import TEAS, call, save, tea_pages
from tests.report import market
from tests.report.viewer import PHONE, carried, opened, report, stored


def columns(home, table="teas.records"):
    return [name for name in stored(home, f"FROM {table}")[0] if not name.startswith("_")]


def values(home, column, table="teas.records"):
    return [row[column] for row in stored(home, f"FROM {table} ORDER BY _page, _position")]


def test_columns_are_renamed_and_dropped_and_then_corrected_again(tmp_path, browser):
    spec = market.run(tmp_path, "teas", tea_pages())
    before = columns(tmp_path)
    with opened(browser, report(tmp_path), "teas") as viewer:
        viewer.rename("title", "Price")
        assert "Another column is called price" in viewer.text(".mistake")
        viewer.rename("title", "Tea's name")
        viewer.choose("url")
        viewer.press("Drop")
        viewer.choose("price")
        viewer.press("Drop")
        viewer.press("Keep it after all")
        assert viewer.copied() == "drop: [url]\nrename:\n  title: tea_s_name\n"
        assert columns(tmp_path) == before
        viewer.apply(spec)
    assert columns(tmp_path) == [name.replace("title", "tea_s_name") for name in before if name != "url"]
    with opened(browser, report(tmp_path), "teas") as viewer:
        viewer.rename("tea_s_name", "tea")
        viewer.choose("weight")
        viewer.press("Drop")
        viewer.apply(spec)
    assert values(tmp_path, "tea") == list(TEAS)
    assert {"url", "weight"}.isdisjoint(columns(tmp_path))


def test_a_wrong_column_is_pointed_at_the_right_value_and_a_new_one_is_added(tmp_path, browser):
    keys = 'fields: {title: {examples: [Assam], required: true}, price: {examples: ["£15.00"]}}'
    spec = market.run(tmp_path, "teas", market.pages(), keys)
    with opened(browser, report(tmp_path), "teas") as viewer:
        viewer.choose("price")
        viewer.press("Point at the right value")
        viewer.copy.get_by_text("£5.32").click()
        viewer.press("Use it")
        viewer.copy.get_by_text("Weight: 50 g").click()
        viewer.page.get_by_label("This text").fill("50 g")
        viewer.page.get_by_label("is an example of").fill("Weight")
        viewer.keys("Enter")
        viewer.apply(spec)
    assert values(tmp_path, "price") == [Decimal(market.price(at)[1:]) for at in range(9)]
    assert values(tmp_path, "weight") == list(range(50, 275, 25))
    assert values(tmp_path, "title") == list(TEAS)
    assert yaml.safe_load(spec.read_text("utf-8"))["fields"]["title"]["required"]


def test_by_keyboard_alone_a_site_with_no_spec_gets_a_whole_one(tmp_path, browser, monkeypatch):
    monkeypatch.chdir(tmp_path)
    call("run", save(tmp_path / "teas", tea_pages()), "--home", tmp_path)
    before = columns(tmp_path)
    with opened(browser, report(tmp_path)) as viewer:
        viewer.tab_to("teas")
        viewer.keys("Enter")
        viewer.page.locator(".grid").wait_for()
        viewer.tab_to("Assam")
        viewer.keys("ArrowDown")
        assert viewer.outlined("[data-chosen=cell]") == ["Sencha"]
        viewer.tab_to("Rename")
        viewer.keys("Enter", *"tea", "Enter")
        viewer.tab_to("A copy of the page")
        viewer.keys("ArrowDown", "ArrowDown")
        assert viewer.outlined("[data-pointed]") == ["£5.32"]
        viewer.keys("ArrowUp")
        viewer.tab_to("Point at the right value", "Shift+Tab")
        viewer.keys("Enter", "Enter", "Control+a", *"label", "Enter")
        viewer.tab_to("Copy the lines")
        viewer.keys("Enter")
        assert yaml.safe_load(viewer.page.evaluate("navigator.clipboard.readText()"))["name"] == "teas"
        viewer.apply(tmp_path / "teas.yaml")
    assert columns(tmp_path) == [*(name.replace("title", "tea") for name in before), "label"]
    assert values(tmp_path, "tea") == values(tmp_path, "label") == list(TEAS)


def test_on_a_phone_flawed_cells_are_settled_where_they_stand(tmp_path, browser):
    for pages in (market.pages(), market.flawed_pages()):
        spec = market.run(tmp_path, "teas", pages, market.FIELDS)
    with opened(browser, report(tmp_path), "teas", PHONE) as viewer:
        viewer.page.get_by_label("NULL, in doubt").tap()
        viewer.press("It is right: use it as an example")
        viewer.page.get_by_label("NULL, not parsed").tap()
        viewer.press("Keep the column as text")
        assert viewer.page.evaluate("document.documentElement.scrollWidth") <= 390
        viewer.apply(spec)
    assert values(tmp_path, "price") == [Decimal(market.price(at)[1:]) for at in range(9)]
    assert values(tmp_path, "weight")[6:8] == ["200 g", "ask us"]


def test_a_followed_table_is_counted_and_corrected_under_its_own_key(tmp_path, browser):
    lists = [re.sub(r"https://tea.example/(\d)", r"own/tea\1.html", page) for page in tea_pages()]
    (tmp_path / "teas/own").mkdir(parents=True)
    for at, name in enumerate(TEAS):
        own = f"<main><h1>{name}</h1><dl><dt>Garden<dd>Plot {at * 3}<dt>Harvest<dd>{2011 + at}</dl></main>"
        (tmp_path / f"teas/own/tea{at}.html").write_text(f"<!doctype html><title>Tea</title>{own}")
    spec = market.run(tmp_path, "teas", lists, "follow: url")
    with opened(browser, report(tmp_path), "teas/details") as viewer:
        assert viewer.text("#site .standing").startswith("18 rows (9 in records and 9 in details)")
        assert viewer.outlined("[data-chosen=cell]") == ["Assam"]
        viewer.rename("harvest", "year")
        assert viewer.copied() == "follow:\n  link: url\n  rename:\n    harvest: year\n"
        viewer.apply(spec)
    assert values(tmp_path, "year", "teas.details") == list(range(2011, 2020))


@pytest.mark.parametrize("keys", ["", "fields: [title]"])
def test_a_column_that_was_left_out_is_added(tmp_path, browser, keys):
    spec = market.run(tmp_path, "teas", market.pages(), keys)
    before = columns(tmp_path)
    with opened(browser, report(tmp_path), "teas") as viewer:
        for more in viewer.page.locator(".left-out summary").all():
            more.click()
        choice = viewer.page.locator(".left-out .choice", has_text="“50”, “75”")
        name = choice.locator("code").inner_text()
        choice.get_by_role("button").click()
        viewer.apply(spec)
    assert sorted(columns(tmp_path)) == sorted([*before, name])
    assert values(tmp_path, name) == list(range(50, 275, 25))


@pytest.mark.parametrize("way", ["candidate", "pointing"])
def test_another_list_is_taken_for_the_records(tmp_path, browser, way):
    pots = [f"{size} {kind}" for kind in ("kettle", "caddy", "strainer") for size in ("Small", "Tall", "Wide")]
    items = [f'<div class="pot"><h3>{name}</h3><b>{at + 2} in stock</b></div>' for at, name in enumerate(pots)]
    pages = [f"{page}<aside>{''.join(items[3 * at : 3 * at + 3])}</aside>" for at, page in enumerate(tea_pages())]
    spec = market.run(tmp_path, "teas", pages, "drop: [url]")
    with opened(browser, report(tmp_path), "teas") as viewer:
        viewer.rename("title", "tea")
        if way == "candidate":
            viewer.page.locator(".lists .choice", has_text="Tall kettle").get_by_role("button").click()
        else:
            viewer.copy.get_by_text("Tall kettle").click()
            viewer.press("Take its list as the records")
        assert "Apply the choice of records first" in viewer.text(".of-column")
        assert list(yaml.safe_load(viewer.copied())) == ["records", "drop"]
        viewer.apply(spec)
    assert values(tmp_path, columns(tmp_path)[0]) == pots


def test_a_renamed_column_keeps_its_type_and_default_and_other_keys_that_name_it_are_pointed_out(tmp_path, browser):
    keys = market.FIELDS + "columns: {was: {default: 0}}\npublish: {key: title}"
    spec = market.run(tmp_path, "teas", market.pages(), keys)
    with opened(browser, report(tmp_path), "teas") as viewer:
        viewer.choose("was", 0)
        assert "this is the spec's default" in viewer.text(".of-cell")
        viewer.rename("was", "before")
        viewer.rename("title", "tea")
        assert "The spec's publish.key names title: change it there too." in viewer.text(".dock")
        viewer.press("Undo", ".dock li:last-child")
        viewer.apply(spec)
    assert values(tmp_path, "before")[:3] == [0, 15, 0]


def test_pointing_at_one_item_of_a_list_column_takes_all_of_the_record(tmp_path, browser):
    keys = "fields: {title: {examples: [Assam]}, notes: {css: .story, many: true}}"
    spec = market.run(tmp_path, "teas", market.pages(), keys)
    with opened(browser, report(tmp_path), "teas") as viewer:
        viewer.choose("notes")
        viewer.press("Point at the right value")
        viewer.copy.get_by_text("grassy").click()
        viewer.press("Use it")
        assert "examples: [[grassy, floral]]" in viewer.copied()
        viewer.apply(spec)
    assert values(tmp_path, "notes")[:4] == [["malty"], ["grassy", "floral"], ["floral"], ["malty", "grassy"]]


def test_a_runner_up_is_taken_for_a_field_that_was_asked_for_by_name(tmp_path, browser):
    later = [f"£{30 + 3 * at}.10" for at in range(9)]
    cards = {
        at: market.card(at, name).replace("<p>Weight", f'<p class="amount">{later[at]}</p><p>Weight')
        for at, name in enumerate(TEAS)
    }
    spec = market.run(tmp_path, "teas", market.pages(changed=cards), "fields: [title, price]")
    with opened(browser, report(tmp_path), "teas") as viewer:
        viewer.choose("price")
        assert re.search(r"\d+% likely to be what its name says", viewer.text(".of-column"))
        viewer.page.locator(".of-column .choice", has_text=later[0]).get_by_role("button").click()
        viewer.apply(spec)
    assert columns(tmp_path) == ["title", "price", "price_currency"]
    assert values(tmp_path, "price") == [Decimal(each[1:]) for each in later]


@pytest.mark.parametrize("fate", ["dropped", "renamed"])
def test_a_column_takes_the_name_of_another(tmp_path, browser, fate):
    spec = market.run(tmp_path, "teas", market.pages(), market.FIELDS if fate == "renamed" else "")
    weights, prices = values(tmp_path, "weight"), values(tmp_path, "price")
    with opened(browser, report(tmp_path), "teas") as viewer:
        viewer.choose("price")
        viewer.press("Drop") if fate == "dropped" else viewer.rename("price", "cost")
        viewer.rename("weight", "price")
        viewer.apply(spec)
    assert values(tmp_path, "price") == weights
    assert "weight" not in columns(tmp_path)
    assert fate == "dropped" or values(tmp_path, "cost") == prices


def test_a_doubtful_choice_of_records_needs_attention_until_it_is_confirmed(tmp_path, browser):
    filters = "".join(f"<li><a href=?f={at}>{name}</a> <span>({at + 2})</span>" for at, name in enumerate(TEAS))
    spec = market.run(tmp_path, "teas", [f"<title>Teas</title><h1>No results</h1><ul class=filters>{filters}</ul>"])
    with opened(browser, report(tmp_path), "teas") as viewer:
        viewer.page.locator(".finding.attention", has_text="Confirm it").get_by_role("link").click()
        viewer.page.locator(".lists button:focus").click()
        viewer.apply(spec)
    assert carried(report(tmp_path))["teas"]["state"] == "healthy"
