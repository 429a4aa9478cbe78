import csv
import io
import random

import pytest

import untemplate
from tests.stages.library import WORDS, Site, books, catalogue

TIDES = """\
Harbour tides, as measured at the north pier
-------------------------------
  HOUR  HEIGHT   WIND  Sea state
            m      kn
-------------------------------
     1   -0.25     12  very calm
     2    1.50         rough
    13   12.75      7  calm
    14    2.00     31
"""
ROWS = [
    {"hour": "1", "height": "-0.25", "wind": "12", "sea_state": "very calm"},
    {"hour": "2", "height": "1.50", "sea_state": "rough"},
    {"hour": "13", "height": "12.75", "wind": "7", "sea_state": "calm"},
    {"hour": "14", "height": "2.00", "wind": "31"},
]


def site(*texts, **keys):
    return Site(texts, induce="plain_text", **keys)


def pre(text):
    return f"<title>Report</title><p><a href=/>Home</a></p><pre>\n{text}</pre>"


@pytest.mark.parametrize("saved", [str, pre, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_fixed_width_columns_keep_their_empty_cells(saved):
    learned = Site([saved(TIDES)])
    assert learned.layout.inducer == "plain_text"
    assert learned.rows(saved(TIDES)) == ROWS


def test_columns_follow_their_headings_when_widths_and_order_change():
    later = "Sea state      WIND   HOUR   HEIGHT\nvery rough       44      5     3.10\n\nEnd of the report\n"
    assert site(TIDES).rows(later) == [{"hour": "5", "height": "3.10", "wind": "44", "sea_state": "very rough"}]


def test_a_value_that_overflows_its_column_is_read_or_named():
    good = "".join(f"{word:8}{n:4}  {n * 7:5}\n" for n, word in enumerate(WORDS))
    learned = site("name     qty  price\n" + good)
    rows = learned.rows(f"name     qty  price\n{good}rhododendron   3     21\n{good}")
    assert len(rows) == 25
    assert rows[12] == {"name": "rhododendron", "qty": "3", "price": "21"}
    verdict = learned.read(f"name     qty  price\n{good}rhododendron      21\n{good}").verdict
    assert verdict.outcome == "error"
    assert "rhododendron 21" in verdict.reason


def test_columns_with_no_headings_lose_no_line():
    text = "Ann Lee      31  Oslo\nBo Marsh      7  New York\nCy Young    104  Lima\n"
    assert site(text).cells(text) == [
        ["Ann Lee", "31", "Oslo"],
        ["Bo Marsh", "7", "New York"],
        ["Cy Young", "104", "Lima"],
    ]


def test_wide_characters_take_two_positions():
    text = "city      pop  river\n東京都     14  隅田川\nOslo        1  Aker\n大阪        3  淀川\n"
    assert [row["pop"] for row in site(text).rows(text)] == ["14", "1", "3"]


def test_a_listings_links_and_its_heading_are_columns():
    def listing(folder, names):
        lines = "".join(f"<a href='{n}.txt'>{n}.txt</a>{' ' * (12 - len(n))}{len(n) * 111:5}\n" for n in names)
        return f"<h1>Index of {folder}</h1><pre>File             Size\n{lines}</pre>"

    rows = site(listing("east", WORDS[:7]), listing("west", WORDS[7:])).rows(listing("north", ["oak", "willow"]))
    assert [(row["file"], row["size"], row["url"]) for row in rows] == [
        ("oak.txt", "333", "https://library.test/oak.txt"),
        ("willow.txt", "666", "https://library.test/willow.txt"),
    ]
    assert "north" in rows[0]["heading"]


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
def test_delimited_lines_are_read_as_csv(delimiter):
    rows = [["name", "note", "count"], ["Ann", f"one{delimiter}two", "3"], ["Bo", "", "4"], ["Cy", 'a "b"\nc', "15"]]
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    found = site(text.getvalue()).rows(text.getvalue())
    assert [row["count"] for row in found] == ["3", "4", "15"]
    assert [row.get("note") for row in found] == [" ".join(rows[1][1].split()), None, 'a "b" c']


def test_a_csv_file_of_words_alone_has_headings():
    text = "Name,City\nAnn,Oslo\nBo,Lima\n"
    assert site(text).rows(text) == [{"name": "Ann", "city": "Oslo"}, {"name": "Bo", "city": "Lima"}]


def test_a_title_right_above_the_headings_is_no_row():
    text = "Sales   Spring\nITEM      QTY     PRICE\n=========\nOak desk    2  1,200.00\nElm        10      5.50\n"
    assert site(text).cells(text) == [["Oak desk", "2", "1,200.00"], ["Elm", "10", "5.50"]]


def test_a_drawn_table_loses_its_borders():
    rule = "+------+-------+\n"
    text = f"{rule}| name | city  |\n{rule}| ann  | oslo  |\n| bo   | lima  |\n{rule}2 rows in set\n"
    assert site(text).rows(text) == [{"name": "ann", "city": "oslo"}, {"name": "bo", "city": "lima"}]


def test_a_line_with_a_cell_too_many_rejects_its_page():
    verdict = site("a,b,c\n1,2,3\n4,5,6\n").read("a,b,c\n1,2,3\n4,5,5,6\n").verdict
    assert (verdict.outcome, "4 cells" in verdict.reason) == ("error", True)


@pytest.mark.parametrize("gap", ["\n", "-----\n", ""])
def test_labelled_records_may_lack_any_line_and_wrap_or_repeat_one(gap):
    records = [
        "Package: oak\nVersion: 1.2\nNeeds: soil\nNeeds: rain\nAbout: A tree\n  that lives long\n",
        "Version: 3.0\nAbout: Unnamed\n",
        "Package: elm\nVersion: 0.9\nNeeds: sun\nAbout: Rare now\n",
        "Package: ash\nVersion: 2.1\nAbout: Burns well\n",
    ]
    text = gap.join(records)
    assert site(text).rows(text) == [
        {"package": "oak", "version": "1.2", "needs": ["soil", "rain"], "about": "A tree that lives long"},
        {"version": "3.0", "about": "Unnamed"},
        {"package": "elm", "version": "0.9", "needs": ["sun"], "about": "Rare now"},
        {"package": "ash", "version": "2.1", "about": "Burns well"},
    ]


def test_one_labelled_text_on_each_page_is_one_record():
    pages = [pre(f"   Station: {word}\n Elevation: {n}00\nOpened: 19{n}0\n") for n, word in enumerate(WORDS[:4], 1)]
    learned = Site(pages)
    assert not learned.layout.templates[0].is_list
    assert learned.rows(pre("Opened: 1999\nStation: oak\n")) == [{"station": "oak", "opened": "1999"}]


def test_it_proposes_nothing_for_prose_and_ordinary_pages():
    prose = pre("It was late, and the rain fell.  We walked\nhome, slowly, and said nothing at all.  Then\nwe slept.\n")
    for pages in ([prose + catalogue(books(0))], [catalogue(books(seed)) for seed in range(3)]):
        assert all(score["inducer"] != "plain_text" for score in Site(pages).learned.scores)


def test_random_fixed_width_tables_come_back():
    chance = random.Random(5)
    kinds = [
        lambda: str(chance.randint(-99, 9999)),
        lambda: " ".join(chance.sample(WORDS, chance.randint(1, 2))),
        lambda: f"{chance.random() * 100:.2f}",
    ]
    for _ in range(40):
        makers = [kinds[0], *chance.choices(kinds, k=chance.randint(2, 4))]
        names = chance.sample(WORDS, len(makers))
        rows = [
            [make() if at < 2 or chance.random() < 0.85 else "" for at, make in enumerate(makers)] for _ in range(14)
        ]
        widths = [max(map(len, column)) for column in zip(names, *rows, strict=True)]
        pads = [str.ljust if make is kinds[1] else str.rjust for make in makers]
        text = "\n".join(
            "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True))
            for row in [[name.upper() for name in names], *rows]
        )
        found = site(text).rows(text)
        assert [[row.get(name, "") for name in names] for row in found] == rows, text


def test_a_second_text_on_a_page_that_had_one_is_a_second_row():
    def text(name, town):
        return f"<pre>Name: {name}\nTown: {town}\nRoom: {len(name + town)}</pre>"

    site = Site([text("Ada", "Bath"), text("Bertha", "York"), text("Cy", "Hull")])
    assert [row["name"] for row in site.rows(text("Di", "Ely") + text("Emil", "Rye"))] == ["Di", "Emil"]


STOCK = "name,price,stock\nAlder,3.50,4\nBirch,12.00,9\n{}Cedar,7.25,1\nElm,40.00,2\n{}"


@pytest.mark.parametrize("lines", [("Damson\n", ""), ("", "Damson")])
def test_a_line_of_one_cell_is_told_of(lines):
    reading = untemplate.learn([STOCK.format("", "")]).extract(STOCK.format(*lines))
    assert len(reading.records) == 4
    assert "'Damson'" in "".join(reading.warnings)


@pytest.mark.parametrize("lines", [("# imported\n", ""), ("", "(4 rows)"), ("name,price,stock\n", "\nAll prices net")])
def test_remarks_and_repeated_headings_are_no_lost_records(lines):
    reading = untemplate.learn([STOCK.format("", "")]).extract(STOCK.format(*lines))
    assert (len(reading.records), list(reading.warnings)) == (4, [])
