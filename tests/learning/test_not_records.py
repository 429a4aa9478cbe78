"""What stands in a list and is no record, and what looks like that and is one."""

import pytest

from tests.learning.sites import NAMES, columns, framed, learned

PRICES = [f"${3 + 2 * n}.50" for n in range(len(NAMES))]
COUNTS = [12, 5, 8, 3, 9, 2, 14, 7]


def card(name, price, classes="card", more=""):
    return f"<div class='{classes}'{more}><h3><a href='/p/{name[:3]}'>{name}</a></h3><p class=price>{price}</p></div>"


CARDS = list(map(card, NAMES, PRICES))


def table(body, head="<tr><th>Item<th>Sold<th>Income"):
    return framed(f"<table>{head}{''.join(body)}</table>")


def row(name, count):
    return f"<tr><td>{name}<td>{count}<td>{count * 1150:,}"


ROWS = list(map(row, NAMES, COUNTS))


@pytest.mark.parametrize("head", ["<thead><tr><th>Name<th>Seat</thead>", "<tr><th>Name<th>Seat"])
def test_a_first_row_with_a_word_for_a_number_is_a_record(head):
    body = [f"<tr><td>{name}<td>{f'Ward {n}' if n else 'Mayor'}" for n, name in enumerate(NAMES)]
    assert NAMES in columns(learned(table(body, head)))


def test_a_first_card_with_no_number_is_a_record():
    assert NAMES in columns(learned(framed("".join([card(NAMES[0], "Free"), *CARDS[1:]]))))


@pytest.mark.parametrize("cell", ["<td>{}", "<td><b>{}</b>"])
def test_headings_in_plain_cells_name_the_columns(cell):
    found = learned(table(ROWS, "<tr>" + "".join(map(cell.format, ["Item", "Sold", "Income"]))))
    assert [each["item"] for each in found] == NAMES


def test_headings_that_are_repeated_at_the_foot_are_no_record():
    assert NAMES in columns(learned(table([*ROWS, "<tr><td>Item<td>Sold<td>Income"])))


@pytest.mark.parametrize(
    "body",
    [
        [*ROWS, "<tfoot>" + row("All", 999)],
        [*ROWS, row("Total", sum(COUNTS))],
        [*ROWS, row("Insgesamt", 999)],
        [*ROWS, row("Whole shop", sum(COUNTS))],
        [row("Total", sum(COUNTS)), *ROWS],
        [*ROWS[:4], row("Indoor total", sum(COUNTS[:4])), *ROWS[4:], row("Outdoor total", sum(COUNTS[4:]))],
    ],
    ids=["foot", "word", "of all pages", "arithmetic", "on top", "subtotals"],
)
def test_a_total_is_no_record(body):
    assert NAMES in columns(learned(table(body)))


@pytest.mark.parametrize("at", [0, 3, 8])
def test_a_record_may_be_called_total(at):
    names = [*NAMES[:at], "Total", *NAMES[at:]]
    assert names in columns(learned(table([*ROWS[:at], row("Total", 6), *ROWS[at:]])))


@pytest.mark.parametrize(
    "control",
    [
        "<a href=?p=1>1</a> <a href=?p=2>2</a> <a href=?p=3>3</a> <a href=?p=2>Next</a>",
        "<a href=#top>Top of page</a>",
        "Showing 1–8 of 312",
        "<a href=?s=1>Sort by date</a> | <a href=?m=0>Hide summaries</a> <a href=?p=2>Next 10</a>",
        "<a href=?p=2>Load more</a>",
    ],
)
@pytest.mark.parametrize("first", [True, False])
def test_a_pager_or_a_count_in_the_list_is_no_record(control, first):
    items = [f"<li><a href=/p/{n}>{name}</a> {PRICES[n]}" for n, name in enumerate(NAMES)]
    items.insert(0 if first else len(items), f"<li>{control}")
    assert NAMES in columns(learned(framed(f"<h1>Results</h1><ul>{''.join(items)}</ul>")))


def test_a_record_may_be_called_next():
    names = [*NAMES, "Next"]
    assert names in columns(learned(framed("".join([*CARDS, card("Next", "$4.00")]))))


@pytest.mark.parametrize(
    ("classes", "more"), [("card slide-duplicate", ""), ("card", " aria-hidden=true"), ("card", "")]
)
def test_a_carousels_clones_are_no_records(classes, more):
    clones = [card(name, price, classes, more) for name, price in zip(NAMES, PRICES, strict=True)]
    slides = "".join([*clones[-2:], *CARDS, *clones[:2]])
    assert NAMES in columns(learned(framed(f"<div class=carousel>{slides}</div>")))


@pytest.mark.parametrize(("wide", "narrow"), [("d-none d-md-block", "d-md-none"), ("desktop", "mobile"), ("a", "b")])
def test_a_copy_for_another_screen_is_read_once(wide, narrow):
    cards = "".join(CARDS)
    assert NAMES in columns(learned(framed(f"<div class='{wide}'>{cards}</div><div class='{narrow}'>{cards}</div>")))


def test_the_same_records_under_another_heading_are_kept():
    days = "".join(f"<section><h2>{day}</h2>{''.join(CARDS)}</section>" for day in ("Monday", "Tuesday", "Friday"))
    assert NAMES * 3 in columns(learned(framed(days)))


def test_what_stands_above_the_list_and_again_below_is_no_record():
    headings = "<div class=row><b>Name</b> <i>Price in pounds</i></div>"
    items = "".join(f"<div class=row><b>{name}</b> <i>{PRICES[n]}</i></div>" for n, name in enumerate(NAMES))
    assert NAMES in columns(learned(framed(headings.replace("div", "header") + items + headings)))
