"""Records that don't stand one after another."""

import pytest

import untemplate
from tests.learning.sites import NAMES, columns, framed, learned

RADIOS = [
    ("Wren 2", "£249", "180", "Steel", "2022"),
    ("Kite Pro", "£399", "215", "Plastic", "2023"),
    ("Osprey", "£629", "240", "Titanium", "2021"),
]
LABELS = ("Model", "Price", "Weight", "Case", "Year")


def table(rows, first="td"):
    return "<table>" + "".join(f"<tr><{first}>" + "<td>".join(row) for row in rows) + "</table>"


def comparison(radios, first="th"):
    return framed(table(zip(LABELS, *radios, strict=True), first))


def named(radios):
    return [dict(zip(map(str.lower, LABELS), radio, strict=True)) for radio in radios]


def values(records):
    return [tuple(record.values()) for record in records]


@pytest.mark.parametrize("first", ["th", "td"])
def test_a_comparisons_columns_are_its_records(first):
    assert set(zip(*RADIOS, strict=True)) <= set(map(tuple, columns(learned(comparison(RADIOS, first)))))


def test_a_stored_wrapper_transposes_a_comparison_of_one(tmp_path):
    fields = {label.lower(): {"examples": [value]} for label, value in zip(LABELS, RADIOS[0], strict=True)}
    untemplate.learn([comparison(RADIOS)], types=False, fields=fields).save(tmp_path / "radios.json")
    assert untemplate.load(tmp_path / "radios.json").extract(comparison(RADIOS[2:])).records == named(RADIOS[2:])


def test_rows_with_headings_of_their_own_stay_records():
    rows = [(name, f"{n}1", f"{n}24", f"{n}7") for n, name in enumerate(NAMES, 1)]
    assert NAMES in columns(learned(framed(table(rows, "th"))))


def test_examples_down_the_side_keep_the_rows():
    found = learned(comparison(RADIOS, "td"), fields={"feature": {"examples": ["Price", "Weight"]}})
    assert [row["feature"] for row in found][-4:] == list(LABELS[1:])


def test_records_side_by_side_are_read_in_order_up_to_an_empty_place():
    cells = [*(f"<td>{name}<td>{7 * n}" for n, name in enumerate(NAMES, 1)), "<td><td>"]
    rows = "".join("<tr>" + "".join(cells[at : at + 3]) for at in (0, 3, 6))
    found = learned(framed(f"<table><tr>{'<th>Spice<th>Jars' * 3}{rows}</table>"))
    assert values(found) == [(name, str(7 * n)) for n, name in enumerate(NAMES, 1)]


def test_headings_that_repeat_under_others_are_one_records():
    rows = "".join(f"<tr><td>{name}<td>{n}<td>{name} B<td>{n + 2}" for n, name in enumerate(NAMES))
    head = f"<tr><th colspan=2>Home<th colspan=2>Away<tr>{'<th>Team<th>Goals' * 2}"
    assert len(learned(framed(f"<table>{head}{rows}</table>"))) == len(NAMES)


def post(number, *replies):
    answers = f"<ol class=replies>{''.join(replies)}</ol>" if replies else ""
    name = NAMES[number]
    return f"<li class='comment depth'><a href=/u/{number}>{name}</a><p>I am fond of my {name.lower()}.</p>{answers}"


def test_each_reply_is_a_record_however_deep():
    sample = framed(f"<ol>{post(0, post(1), post(2))}{post(3)}{post(4, post(5))}</ol>")
    later = framed(f"<ol>{post(0, post(1, post(2, post(3, post(4)))), post(5))}{post(6)}</ol>")
    wrapper = untemplate.learn([sample], types=False)
    assert NAMES[:6] in columns(wrapper.extract(sample).records)
    assert NAMES[:7] in columns(wrapper.extract(later).records)
