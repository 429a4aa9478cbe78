"""The grid has the stored rows, and each value leads to its place on the page."""

import json

import pytest

from tests.cli.driver import TEAS, tea_pages
from tests.report import market
from tests.report.viewer import PHONE, carried, opened, report, stored
from untemplate.report import stored_rows

AS_TEXT = """
    SELECT title, link, price::DECIMAL(9, 2)::TEXT AS price, price_currency, was::DECIMAL(9, 2)::TEXT AS was,
        was_currency, weight::DECIMAL(9, 1)::TEXT AS weight, weight_unit, notes::TEXT AS notes, story
    FROM teas.records ORDER BY _page, _position"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    for pages in (market.pages(), market.flawed_pages()):
        market.run(home, "teas", pages, market.FIELDS)
    report(home)
    return home


@pytest.fixture
def teas(home, browser):
    with opened(browser, home / "report.html", "teas") as viewer:
        yield viewer


def test_the_rows_and_counts_on_screen_are_the_stored_ones(home, teas):
    rows, shown = stored(home, AS_TEXT), teas.grid()
    for row, own in zip(rows, shown, strict=True):
        assert row["story"].startswith(own["story"].removesuffix("…"))
        assert own == {name: value or "NULL" for name, value in row.items()} | {"story": own["story"]}
    assert teas.text(".count") == "9 rows"
    types = {each["column_name"]: each["column_type"] for each in stored(home, "DESCRIBE teas.records")}
    for name in rows[0]:
        teas.choose(name)
        assert f"{sum(row[name] is not None for row in rows)} of 9" in teas.head(name).inner_text()
        assert teas.text(".of-column .line code") == types[name]
    teas.choose("price")
    assert "8 of 9 rows (89%)" in teas.text(".of-column")


def test_it_opens_at_the_first_record_and_each_column_is_outlined_or_explained(teas):
    assert teas.outlined("[data-chosen=cell]") == ["Assam"]
    place, frame = teas.copy.locator("[data-tag]").bounding_box(), teas.page.locator("iframe").bounding_box()
    assert frame["y"] < place["y"] < frame["y"] + frame["height"] / 2
    expected = {
        "link": TEAS[:3],
        "price": map(market.price, range(3)),
        "was": ["£15.00"],
        "weight": ["50 g", "75 g", "100 g"],
        "notes": ["malty", "grassy", "floral", "floral"],
    }
    for name, values in expected.items():
        teas.choose(name)
        assert teas.outlined() == list(values)
    assert "the page's text" in teas.text(".origin")
    teas.choose("price_currency")
    assert teas.text(".origin") == "It is the currency of price."
    assert teas.outlined()[0] == "£4.25"


def test_a_cell_leads_to_its_page_and_a_value_on_the_page_to_its_cell(teas):
    teas.choose("price", 6)
    assert teas.outlined("[data-chosen=cell]") == [market.price(6)]
    assert teas.text("figcaption").endswith("page3.html")
    teas.copy.get_by_text("Nilgiri", exact=True).click()
    assert teas.text(".grid [aria-selected]") == "Nilgiri"


def test_doubtful_and_unparsed_cells_are_marked_and_say_why(teas):
    assert teas.page.locator(".grid td.flawed").count() == 2
    teas.page.locator(".finding", has_text="in doubt").get_by_role("link").click()
    teas.page.locator(".of-cell .remark").wait_for()
    assert teas.focused() == "NULL, in doubt"
    assert "The page has “£8.53”, but it stands as 'shipping'" in teas.text(".of-cell")
    assert teas.outlined("[data-doubt]") == ["£8.53"]
    assert "£8.53" in teas.run(teas.command("List them") + " --format csv").output
    teas.choose("weight", 7)
    assert "The page has “ask us”, which can't be read as quantity" in teas.text(".of-cell")


def test_on_a_phone_a_touch_shows_a_long_value_whole(home, browser):
    with opened(browser, home / "report.html", "teas", PHONE) as teas:
        assert [row["title"] for row in teas.grid()] == list(TEAS)
        teas.page.locator(".grid td", has_text="Lot 42 of").tap()
        assert teas.text(".value") == stored(home, AS_TEXT)[1]["story"]
        assert teas.page.locator(".value").evaluate("value => value.scrollWidth <= value.clientWidth")
        assert teas.outlined("[data-chosen=cell]") == [teas.text(".value")]


def test_values_from_json_are_outlined_where_the_page_shows_them_or_say_that_it_does_not(tmp_path, browser):
    teas = [{"name": name, "price": market.price(at), "batch": f"B-{at * 37}"} for at, name in enumerate(TEAS)]
    blocks = (json.dumps({"teas": teas[first : first + 3]}) for first in range(0, 9, 3))
    pages = [
        f'{page}<script type="application/json">{block}</script>'
        for page, block in zip(tea_pages(), blocks, strict=True)
    ]
    market.run(tmp_path, "teas", pages, "induce: json\nrecords: list\nfields: [name, batch]")
    with opened(browser, report(tmp_path), "teas") as viewer:
        viewer.choose("name")
        assert viewer.outlined() == list(TEAS[:3])
        viewer.choose("batch")
        assert viewer.outlined() == []
        assert viewer.text(".origin") == (
            "It is read from the page's JSON. The page doesn't show it as text, so it has no outline."
        )


def test_values_in_a_text_are_outlined_in_their_own_lines(tmp_path, browser):
    lines = [f"{name:<12}{at % 2 + 1:>6}{at + 1:>8}" for at, name in enumerate(TEAS)]
    pages = ["\n".join(["<pre>Tea           Tins   Shelf", *lines[at : at + 5], "</pre>"]) for at in (0, 4)]
    market.run(tmp_path, "teas", pages, "induce: plain_text")
    with opened(browser, report(tmp_path), "teas") as viewer:
        viewer.choose("shelf")
        assert viewer.outlined() == ["1", "2", "3", "4", "5"]
        edges = viewer.copy.locator("[data-chosen]").evaluate_all("all => all.map(each => each.offsetLeft)")
        assert len(set(edges)) == 1


def test_a_long_table_shows_its_flawed_rows_and_counts_them_all(tmp_path, monkeypatch):
    monkeypatch.setattr(stored_rows, "FIRST_ROWS", 2)
    for pages in (market.pages(), market.flawed_pages()):
        market.run(tmp_path, "teas", pages, market.FIELDS + "publish: {mode: append}")
    (table,) = carried(report(tmp_path))["teas"]["tables"]
    assert [row["cells"][0]["value"] for row in table["rows"]] == ["Assam", "Sencha", "Rooibos", "Matcha"]
    assert (table["count"], table["columns"][2]["filled"], table["columns"][2]["doubts"]) == (18, 17, 1)


def test_a_computed_column_and_a_page_that_changed_since_are_explained(tmp_path, browser):
    keys = market.FIELDS + "transform: {add: {per_kg: price * 1000 / weight}, where: \"title != 'Assam'\"}"
    market.run(tmp_path, "teas", market.pages(), keys)
    with opened(browser, report(tmp_path), "teas") as viewer:
        assert viewer.outlined("[data-chosen=cell]") == ["Sencha"]
        viewer.choose("per_kg")
        assert "transform computes it" in viewer.text(".origin")
    market.run(tmp_path, "teas", market.pages(TEAS[::-1]), keys)
    (tmp_path / "teas/page1.html").unlink()
    with opened(browser, report(tmp_path), "teas") as viewer:
        assert viewer.grid()[0]["title"] == "Nilgiri"
        viewer.choose("title", 0)
        assert "The page's copy gives “Assam”" in viewer.text(".of-cell")
