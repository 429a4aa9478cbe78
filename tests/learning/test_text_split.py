import pytest

from untemplate.learning.text_affixes import without_label
from untemplate.learning.text_split import pieces
from untemplate.model.induction import Draft
from untemplate.model.template import DomTemplate, Element
from untemplate.model.wrapper import Source


def draft(values):
    return Draft(DomTemplate(Element("html")), Source("f1"), list(values))


def cut(values):
    return [piece.values for piece in pieces(draft(values), draft(values))]


def test_a_shared_separator_gives_a_column_for_each_piece():
    found = cut(["Paperback | Apr 2002 | Scholastic", "Hardcover | Sep 1998 | Arthur Levine"])
    assert found == [["Paperback", "Hardcover"], ["Apr 2002", "Sep 1998"], ["Scholastic", "Arthur Levine"]]


def test_labels_inside_a_text_divide_it_and_are_left_out():
    found = cut([f"Size: {n} kB, Added: 0{n}/02/2024" for n in range(1, 7)])
    assert [f"{n} kB" for n in range(1, 7)] in found
    assert [f"0{n}/02/2024" for n in range(1, 7)] in found


def test_a_free_piece_may_hold_the_separator():
    titles = ["Emma", "Dune - the sequel", "Ulysses", "Beloved", "Walden", "Ivanhoe", "Persuasion", "Kim"]
    assert titles in cut([f"{title} - {1900 + n}" for n, title in enumerate(titles)])


@pytest.mark.parametrize(
    "values",
    [
        [f"$1,{n}99.00" for n in range(6)],
        [f"user{n}@mail.example" for n in range(6)],
        [f"1{n}:30" for n in range(6)],
        [f"March {n + 1}, 2024" for n in range(6)],
        [f"https://a.example/{n}/b-c" for n in range(6)],
        [f"It rained for {n} days, and then " + "the river rose over the fields " * (5 + n) for n in range(6)],
    ],
    ids=["prices", "mail", "times", "dates", "addresses", "prose"],
)
def test_single_values_are_not_cut_up(values):
    assert cut(values) == []


def test_a_label_leaves_the_value():
    found = without_label(draft(["Price: $5", "Price: $7"]))
    assert (found.prefix, found.values) == ("Price:", ["$5", "$7"])


@pytest.mark.parametrize("values", [["-116.2", "-97.5", "-3"], ["-$6.50", "-$7.00", "-$1.25"], ["Low: -4", "Low: -9"]])
def test_a_shared_sign_stays(values):
    assert all(value.startswith("-") for value in without_label(draft(values)).values)
