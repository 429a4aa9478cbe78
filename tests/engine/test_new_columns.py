from tests.engine.designs import OLD, Learned, Site, books, examples
from untemplate.engine import new_columns


def with_extra(records, extras):
    return [book | {"extra": extras.get(number, "")} for number, book in enumerate(records)]


def test_an_unseen_part_becomes_the_last_column(tmp_path):
    site = Site(tmp_path)
    site.run(OLD.listing(books(1)), OLD.listing(books(2)))
    columns = list(site.rows()[0])
    page = OLD.listing(with_extra(books(3), {1: "<p class=award>Gold</p>", 4: "<p class=award>Silver</p>"}))
    result = site.run(page)
    assert (result.pages, result.wrapper_change) == ({"ok": 1}, "widened")
    assert list(site.rows()[0]) == [*columns, "award"]
    assert [row["award"] for row in site.rows()] == [None, "Gold", None, None, "Silver", None]
    assert site.run(page, OLD.listing(books(4))).wrapper_version == result.wrapper_version


def test_a_new_labelled_value_on_one_page_becomes_a_column():
    shop = Learned(*map(OLD.detail, books(1, 4)))
    rows = shop.run(*map(OLD.detail, with_extra(books(3, 3), {1: "<div><b>Series:</b> The Long Road</div>"})))
    assert [row["series"] for row in rows] == [None, "The Long Road", None]


def test_a_new_column_is_named_after_what_it_is():
    shop = Learned(OLD.listing(books(1)), OLD.listing(books(2)))
    extras = {n: f"<p class=verlag>{name} Ltd</p>" for n, name in enumerate(["Harkin", "Velde", "Orme", "Sayle"])}
    assert shop.run(OLD.listing(with_extra(books(3), extras)))[1]["publisher"] == "Velde Ltd"


def test_listed_fields_are_not_added_to():
    shop = Learned(OLD.listing(books(1)), fields=examples(books(1)))
    assert shop.run(OLD.listing(with_extra(books(3), {1: "<p class=award>Gold</p>"}))) == books(3)
    assert shop.judgement.wrapper is None


def test_repair_false_passes_the_page_and_changes_nothing():
    shop = Learned(OLD.listing(books(1)), repair=False)
    assert len(shop.run(OLD.listing(with_extra(books(3), {1: "<p class=award>Gold</p>"})))) == 6
    assert shop.judgement.wrapper is None


def test_a_column_that_gains_several_values_gains_a_list():
    page = OLD.but(order=("title", "price", "author"))
    for fields in ({}, {"title": {"css": ".title"}, "author": {"css": ".author"}}):
        shop = Learned(page.listing(books(1)), page.listing(books(2)), fields=fields)
        rows = shop.run(page.listing(with_extra(books(3), {2: "<p class=author>Zoe Marsh</p>"})))
        assert [row["author"] for row in rows] == [book["author"] for book in books(3)]
        assert rows[2]["author_list"] == [books(3)[2]["author"], "Zoe Marsh"]
        assert rows[3]["author_list"] == [books(3)[3]["author"]]


def test_pages_with_the_samples_markup_are_not_read_again(monkeypatch):
    shop = Learned(OLD.listing(books(1)), OLD.listing(books(2)))
    searched = []
    monkeypatch.setattr(new_columns, "_add_new_parts", lambda revision, numbers: searched.append(numbers))
    shop.run(OLD.listing(books(3)), OLD.listing(books(4)))
    assert searched == []
    shop.run(OLD.listing(books(3)), OLD.listing(with_extra(books(4), {1: "<em>Gold</em>"})))
    assert searched == [[0, 1]]


def test_among_many_pages_a_rarity_starts_no_learning_and_a_change_does():
    shop = Learned(*map(OLD.detail, books(1, 4)))
    series = {number: f"<div><b>Series:</b> {name}</div>" for number, name in enumerate(["Road", "Sea", "Sky", "Hill"])}
    assert "series" not in shop.run(*map(OLD.detail, with_extra(books(2, 12), {1: series[1]})))[0]
    assert shop.run(*map(OLD.detail, with_extra(books(2, 12), series)))[0]["series"] == "Road"
