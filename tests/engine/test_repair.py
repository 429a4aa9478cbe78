import json
import random

import pytest

from tests.engine.designs import FIELDS, NEW, OLD, Design, Learned, Site, books, examples, framed
from untemplate.model.page import Page

SELECTORS = {field: {"css": f".{field}"} for field in FIELDS}
TAUGHT = pytest.mark.parametrize("fields", [examples(books(1)), {}, SELECTORS], ids=["examples", "none", "selectors"])
TABLE = OLD.but(shape="table")
UNRELATED = [
    framed("<h1>About us</h1><p>We have sold books since 1990.</p><p>Come and see us in the High Street.</p>"),
    "<title>Tides</title><h1>Tide table</h1><table><tr><th>Day<th>High<th>Low"
    + "".join(f"<tr><td>{day}<td>{n}.4 m<td>0.{n} m" for n, day in enumerate(["Monday", "Tuesday", "Friday"], 1))
    + "</table>",
]


def known(rows):
    return [{field: row[field] for field in FIELDS} for row in rows]


def list_shop(fields, design=OLD, **keys):
    return Learned(design.listing(books(1)), design.listing(books(2)), fields=fields, **keys)


def detail_shop(fields):
    return Learned(*map(OLD.detail, books(1, 4)), fields=fields)


@TAUGHT
@pytest.mark.parametrize("design", [NEW, TABLE, NEW.but(shape="labelled")], ids=["cards", "table", "labelled"])
def test_a_redesigned_list_keeps_its_columns_though_no_record_is_shared(fields, design):
    assert known(list_shop(fields).run(design.listing(books(3)))) == books(3)


@TAUGHT
@pytest.mark.parametrize("count", [1, 4])
def test_redesigned_pages_of_one_record_keep_their_columns(fields, count):
    assert known(detail_shop(fields).run(*map(NEW.detail, books(3, count)))) == books(3, count)


def test_a_table_turned_into_cards_keeps_names_types_and_order(tmp_path):
    site = Site(tmp_path, types=True)
    site.run(TABLE.listing(books(1)), TABLE.listing(books(2)))
    columns = site.sql("DESCRIBE shop.records")
    result = site.run(NEW.listing(books(3)))
    assert (result.status, result.wrapper_change) == ("ok", "repaired")
    assert site.sql("DESCRIBE shop.records") == columns
    assert [(row["title"], f"${row['price']:.2f}") for row in site.rows()] == [
        (b["title"], b["price"]) for b in books(3)
    ]
    assert site.run(NEW.listing(books(4))).wrapper_version == result.wrapper_version


@pytest.mark.parametrize("fields", [examples(books(1)), {}])
def test_hashed_class_suffixes_raise_no_alarm(fields):
    def hashed(suffix):
        return OLD.but(classes=tuple(f"{field}_{suffix}" for field in FIELDS), record=f"book_{suffix}")

    shop = list_shop(fields, hashed("a8f3k"))
    assert known(shop.run(hashed("9zq1x").listing(books(3)))) == books(3)
    assert (shop.judgement.wrapper, shop.judgement.warnings, shop.warnings) == (None, [], [])


@TAUGHT
@pytest.mark.parametrize("pair", [("title", "price"), ("title", "author"), ("price", "published")])
def test_columns_that_trade_places_follow_their_profiles(fields, pair):
    one, other = pair
    page = OLD.listing([book | {one: book[other], other: book[one]} for book in books(3)])
    shop = list_shop(fields)
    assert shop.verdict(page).outcome == "mismatch"
    assert known(shop.run(page)) in ([], books(3))


def test_columns_that_trade_places_follow_their_headings():
    shop = list_shop({}, TABLE)
    assert known(shop.run(TABLE.but(order=FIELDS[::-1]).listing(books(3)))) == books(3)


def test_a_trade_that_no_single_page_shows_is_found_in_the_run():
    shop = detail_shop(examples(books(1)))
    traded = [book | {"title": book["author"], "author": book["title"]} for book in books(3, 8)]
    rows = shop.run(*map(OLD.detail, traded))
    assert shop.failures or known(rows) == books(3, 8)


@TAUGHT
@pytest.mark.parametrize("learn", [list_shop, detail_shop])
def test_an_unrelated_page_is_rejected_and_changes_nothing(fields, learn):
    shop = learn(fields)
    for page in UNRELATED:
        assert shop.verdict(page).outcome == "mismatch"
        assert shop.run(page) == []
        assert shop.judgement.wrapper is None
        assert "no repair was made" in shop.judgement.warnings[0]


def test_a_vanished_column_stays_null_and_is_reported():
    shop = list_shop({})
    rows = shop.run(NEW.but(order=("price", "title", "published")).listing(books(3)))
    assert known(rows) == [book | {"author": None} for book in books(3)]
    assert any("author" in warning for warning in shop.judgement.warnings)


def test_two_columns_that_nothing_tells_apart_are_null():
    def page(seed, classes):
        cards = (
            f"<li class={classes[0]}><h3>{a['title']}</h3><p class={classes[1]}>{a['author']}</p>"
            f"<p class={classes[2]}>{b['author']}</p><p>{a['price']}</p><p>{a['published']}</p>"
            for a, b in zip(books(seed), books(seed + 50), strict=True)
        )
        return framed(f"<{classes[3]}>{''.join(cards)}</{classes[3]}>")

    fields = examples(books(1)) | {"translator": examples(books(51))["author"]}
    shop = Learned(page(1, ("book", "author", "translator", "ul")), fields=fields)
    rows = shop.run(page(3, ("q", "k", "z", "ol")))
    assert [row["title"] for row in rows] == [book["title"] for book in books(3)]
    assert {(row["author"], row["translator"]) for row in rows} == {(None, None)}


@TAUGHT
def test_a_site_between_two_designs_gives_rows_from_both(fields):
    pages = [design.listing(books(seed)) for seed, design in enumerate([OLD, NEW, OLD, OLD, TABLE], 3)]
    assert known(list_shop(fields).run(*pages)) == [book for seed in range(3, 8) for book in books(seed)]


def test_from_the_tree_to_json_and_back():
    def in_json(records):
        items = [
            {"name": b["title"], "writer": b["author"], "cost": b["price"], "date": b["published"]} for b in records
        ]
        data = json.dumps({"props": {"pageProps": {"books": items}}})
        return OLD.listing([]) + f"<script id=__NEXT_DATA__ type=application/json>{data}</script>"

    assert list_shop(examples(books(1))).run(in_json(books(3))) == books(3)
    assert Learned(in_json(books(1)), fields=examples(books(1))).run(NEW.listing(books(3))) == books(3)


@TAUGHT
def test_a_column_that_moves_on_one_page_is_found_again(fields):
    *usual, moved = books(3, 5)
    rest = {field: value for field, value in moved.items() if field != "price"}
    box = f"<aside class=deal><span class=deal-price>{moved['price']}</span></aside>"
    page = OLD.detail(rest).replace("</main>", f"{box.replace('aside', 'section')}</main>")
    assert known(detail_shop(fields).run(*map(OLD.detail, usual), page)) == books(3, 5)


@TAUGHT
def test_a_page_without_a_price_does_not_get_the_banners(fields):
    *usual, sold_out = books(3, 4)
    del sold_out["price"]
    banner = "<section class=gift-price>$25.00</section></main>"
    shop = detail_shop(fields)
    rows = shop.run(*(OLD.detail(book).replace("</main>", banner) for book in [*usual, sold_out]))
    assert [row["price"] for row in rows] == [*(book["price"] for book in usual), None]


def test_a_repaired_selector_overrules_the_spec_until_it_is_edited(tmp_path):
    site = Site(tmp_path, fields=SELECTORS, records={"css": ".book"}, induce="selectors")
    site.run(OLD.listing(books(1)))
    site.run(NEW.listing(books(3)))
    assert site.rows() == books(3)
    assert site.run(NEW.listing(books(4))).wrapper_change is None
    assert site.rows() == books(4)
    site.run(NEW.listing(books(4)), records={"css": ".tile"}, fields={"title": {"css": ".x2"}})
    assert site.rows() == [{"title": book["author"]} for book in books(4)]


@pytest.mark.parametrize("repair", [False, "review"])
def test_without_leave_to_repair_the_run_fails_and_the_table_stays(tmp_path, repair):
    site = Site(tmp_path, repair=repair)
    site.run(OLD.listing(books(1)))
    stored, rows = site.stored(), site.rows()
    result = site.run(NEW.listing(books(3)))
    assert (result.status, result.pending_review, site.rows()) == ("failed", repair == "review", rows)
    assert stored.items() <= site.stored().items()
    assert (site.stored() == stored) == (repair is False)


@pytest.mark.parametrize("seed", range(24))
def test_no_random_redesign_puts_a_value_in_a_wrong_column(seed):
    pick = random.Random(seed)
    before, after = Design.random(pick).but(order=tuple(pick.sample(FIELDS, 4))), Design.random(pick)
    old, new = books(seed), books(seed + 1000, pick.choice([3, 6]))
    if seed % 2:
        shop, pages = Learned(before.listing(old), fields=examples(old)), [after.listing(new)]
    else:
        shop, pages = Learned(*map(before.detail, old[:2]), fields=examples(old)), list(map(after.detail, new))
    rows = shop.run(*pages)
    assert len(rows) == len(new)
    for row, book in zip(rows, new, strict=True):
        assert all(row[field] in (None, book[field]) for field in FIELDS)
        assert sum(row[field] is None for field in after.order) <= 1


def test_another_sites_page_is_no_redesign():
    shop = detail_shop(examples(books(1)))
    page = Page("https://parked.example/", NEW.detail(books(3)[0]).encode())
    assert shop.run(page) == []
    assert "another site, parked.example" in shop.judgement.warnings[0]


@pytest.mark.parametrize("design", [TABLE, NEW.but(shape="labelled"), OLD.but(shape="labelled", record="x")])
def test_the_fields_of_a_lone_record_are_not_taken_for_records(design):
    rows = list_shop(examples(books(1))).run(design.listing(books(3, 1)))
    assert rows in ([], books(3, 1))


def test_a_column_that_is_gone_is_not_found_in_the_text_of_the_others():
    def page(tagged):
        cards = (
            f"<li class=item><b class=sku>mug-{n}</b> <i class=price>${n}.50</i>"
            + f" <span class=tag>tag mug-{n}</span>" * tagged
            for n in range(4)
        )
        return framed(f"<ul>{''.join(cards)}</ul>")

    shop = Learned(page(True), fields={name: {"css": f".{name}"} for name in ("sku", "price", "tag")})
    assert [row["tag"] for row in shop.run(page(False))] == [None] * 4
