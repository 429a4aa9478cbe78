"""Each record is read once, or else it is counted and reported."""

import json
from functools import cache

import pytest

import untemplate
from tests.engine.teas import (
    NEW_CARD,
    TAUGHT,
    Tea,
    fields_for,
    known,
    learned,
    listing,
    shelf,
    teas,
    truth,
    with_changed,
)

shop = cache(learned)
TODAY = teas(3)
WRAPPED = f'<div class="promoted">{Tea.card}</div>'
NEW_FORMS = {
    "in a wrapper": listing(with_changed(TODAY, card=WRAPPED)),
    "in a new design": listing(with_changed(TODAY, card=NEW_CARD)),
    "in a second list": listing(TODAY[:6], after=f"<h2>More results</h2>{shelf(TODAY[6:])}"),
    "above the list": listing(TODAY[1:], before=f'<section class="top"><h2>Best match</h2>{TODAY[0]}</section>'),
    "behind a button": listing([*TODAY[:6], f'<div class="more" hidden>{"".join(map(str, TODAY[6:]))}</div>']),
    "in groups": listing(
        f"<section><h2>{name}</h2><div>{''.join(map(str, TODAY[at : at + 3]))}</div></section>"
        for at, name in zip((0, 3, 6), ("Black", "Green", "White"), strict=True)
    ),
}
NO_RECORDS = {
    "a box of its own records": listing(TODAY, before=f"<h2>Popular this week</h2>{shelf(TODAY[-3:])}"),
    "a box of other records": listing(TODAY, after=f"<h2>You may also like</h2>{shelf(teas(4)[:3])}"),
    "an advert": listing([*TODAY[:4], '<div class="banner"><b>Free delivery</b> from $30.00</div>', *TODAY[4:]]),
    "a notice": listing([*TODAY[:4], '<div class="info"><b>Free delivery</b> from $30.00</div>', *TODAY[4:]]),
    "a pager": listing([*TODAY, '<div class="pages"><a href="?p=1">1</a> <a href="?p=2">2</a> <a>Next</a></div>']),
    "a hidden blank": listing([*TODAY, f"<div hidden>{Tea('Name of the tea', 'Land', '$0.00', card=NEW_CARD)}</div>"]),
}


@TAUGHT
@pytest.mark.parametrize("page", NEW_FORMS.values(), ids=NEW_FORMS)
def test_a_record_in_a_new_form_is_read_or_reported_and_a_repair_reads_it(taught, page):
    before = shop(taught).extract(page)
    if before.outcome == "ok":
        assert all(row in truth(TODAY) for row in known(before.records))
        assert len(before.records) + sum(each.cause == "unread" for each in before.doubts) == len(TODAY)
    after = shop(taught).repair([page]).extract(page)
    assert (known(after.records), after.doubts) == (truth(TODAY), [])


@TAUGHT
@pytest.mark.parametrize("page", NO_RECORDS.values(), ids=NO_RECORDS)
def test_what_is_no_record_gives_no_row_and_no_doubt(taught, page):
    reading = shop(taught).repair([page]).extract(page)
    assert (known(reading.records), reading.doubts) == (truth(TODAY), [])


@TAUGHT
def test_a_design_that_spreads_day_by_day_loses_no_record(taught):
    wrapper = shop(taught)
    for seed, changed in enumerate((3, 8, 14, 20), 5):
        today = [each.but(card=NEW_CARD) if at * 7 % 20 < changed else each for at, each in enumerate(teas(seed, 20))]
        wrapper = wrapper.repair([listing(today)])
        assert known(wrapper.extract(listing(today)).records) == truth(today)


def test_a_repair_keeps_the_word_with_which_most_old_values_began():
    def cases(seed):
        return [each.but(title=f"State v. {each.title}") if at else each for at, each in enumerate(teas(seed))]

    wrapper = untemplate.learn([listing(cases(1)), listing(cases(2))], types=False, **fields_for("examples", cases(1)))
    for share in (3, 1):
        page = listing(each.but(card=NEW_CARD) if at % share == 0 else each for at, each in enumerate(cases(3)))
        assert known(wrapper.repair([page]).extract(page).records) == truth(cases(3))


def counted(found, said):
    return listing(found, before=f"<p>Showing 1–{said} of 312 teas</p>")


def with_json(found, listed):
    state = {"results": [{"name": each.title} for each in listed]}
    return listing(found, after=f'<script type="application/json" id="state">{json.dumps(state)}</script>')


@pytest.mark.parametrize(("page", "amount"), [(counted, len), (with_json, list)])
def test_fewer_records_than_the_page_says_it_has_are_a_doubt(page, amount):
    sample = [page(teas(seed), amount(teas(seed))) for seed in (1, 2)]
    wrapper = untemplate.learn(sample, types=False, **fields_for("examples", teas(1)))
    assert wrapper.extract(page(TODAY[:5], amount(TODAY[:5]))).doubts == []
    (doubt,) = wrapper.extract(page(TODAY[:5], amount(TODAY))).doubts
    assert doubt.cause == "count"
    assert "9, and 5 were found" in doubt.reason


def test_numbers_in_a_script_say_nothing_of_the_records():
    def page(found, key):
        return listing(found, after=f'<script>sign("{key}")</script>')

    sample = [page(teas(seed), f"1s{len(teas(seed))}qgb77") for seed in (1, 2)]
    wrapper = untemplate.learn(sample, types=False, **fields_for("examples", teas(1)))
    assert wrapper.extract(page(TODAY, "1s40qgb77")).doubts == []


@TAUGHT
def test_a_page_that_is_cut_anywhere_in_its_list_is_an_error(taught):
    page = listing(TODAY)
    for end in range(page.index('class="shelf"'), page.index("</main>") - len("</div>"), 23):
        reading = shop(taught).extract(page[:end])
        assert (reading.outcome, reading.records) == ("error", []), page[:end]
        assert "cut off" in reading.reason


@pytest.mark.parametrize(
    "ending", ["", "</body>", "</body></html>\n<!-- served in 12 ms -->", "</html><script>a()</script>"]
)
def test_a_whole_page_may_end_in_a_new_way(ending):
    assert shop("examples").extract(listing(TODAY).removesuffix("</body></html>") + ending).outcome == "ok"


def test_a_record_elsewhere_is_noticed_though_the_records_class_is_on_much_else():
    def card(number):
        inside = f'<h2>Post {"ABCDEFGHIJ"[number]}{number % 3}x</h2><p class="pay">${number + 11}.50</p>'
        return f'<div class="box"><article class="job">{inside}<a href="/{number}">See</a></article></div>'

    def page(numbers, elsewhere=""):
        frame = '<footer><div class="box"><i>Help</i></div></footer>' * 40
        deep = f"<section><p>More</p><div><p>Also</p><div><p>Jobs</p><main>{''.join(map(card, numbers))}</main>"
        return f"<body>{deep}</div></div></section><section>{elsewhere}</section>{frame}</body>"

    wrapper = untemplate.learn([page(range(5)), page(range(3, 9))], types=False)
    assert not wrapper.extract(page(range(1, 7))).doubts
    assert [each.cause for each in wrapper.extract(page(range(1, 7), card(9))).doubts] == ["unread"]
