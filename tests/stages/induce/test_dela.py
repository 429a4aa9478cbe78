import random
import re

import pytest

from tests.stages.library import Site, books, card, catalogue, framed
from tests.templates.notation import wrapper
from untemplate.stages.induce import dela
from untemplate.stages.induce.dela.patterns import MAX_PATTERN, Run, c_repeated, pruned


@pytest.mark.parametrize(
    ("rows", "expression"),
    [
        ("ABACCABBAABBACCC", "((AB*A)*C*)*"),  # figure 7: two objects of (AB*A)*C*
        ("ABCDXF BCEXF", "A?BC(D|E)XF"),
        ("ABCAABCCAACCAACA", "(AB?C*A)*"),
        ("ABCABCAX", "(ABC)*AX"),  # not BCA, which crosses the objects' boundary
        ("PatzatzTQPatzTQ", "(P(atz)*TQ)*"),  # figure 6: <P>(<A>text</A>)*text</P>
        ("titititptp", "(ti)*(tp)*"),  # independent patterns
    ],
)
def test_the_papers_examples(rows, expression):
    assert wrapper(dela, rows) == expression


def test_a_first_record_that_lacks_a_part_keeps_the_boundary():
    assert wrapper(dela, "ACABCABCACABC") == "(AB?C)*"


def test_plain_values_that_always_come_in_a_pair_are_no_list():
    assert wrapper(dela, "HPP HPP", plain="P") == "HPP"
    assert wrapper(dela, "HPP HPPP", plain="P") == "HP*"


def test_pruning_takes_an_inner_pattern_and_none_that_spans_a_seam():
    rows = ["ABACCABBAABBACCC"]
    found = c_repeated(rows)
    assert set(found) == {"A", "B", "C", "ABBA"}
    assert found["ABBA"] == [Run(0, 5, 2)]
    assert pruned(found, rows) == "C"
    assert pruned({name: found[name] for name in ("A", "ABBA")}, rows) == "ABBA"


def test_the_suffix_trie_finds_every_square():
    chance = random.Random(1)
    for _ in range(300):
        row = "".join(chance.choices("ABC", k=chance.randint(0, 2 * MAX_PATTERN)))
        squares = {
            row[at : at + size]
            for size in range(1, len(row))
            for at in range(len(row) - 2 * size + 1)
            if row[at : at + size] == row[at + size : at + 2 * size]
        }
        primitive = {square for square in squares if not re.fullmatch(r"(.+)\1+", square)}
        found = c_repeated([row])
        assert set(found) <= primitive
        assert all(any(len(label) == len(square) and square in label * 2 for label in found) for square in primitive)


def test_a_list_that_an_advert_cuts_in_two_is_one_table():
    advert = "<aside><a href=/join><img src=/join.png></a></aside>"
    cards = [[card(*book) for book in books(seed)] for seed in range(3)]
    pages = [framed("".join([*each[:3], advert, *each[3:]])) for each in cards]
    rows = Site(pages, induce="dela").rows(pages[0])
    assert [row["price"] for row in rows] == [book[2] for book in books(0)]


def test_as_a_challenger_it_is_scored_and_leaves_an_equal_table_to_the_first_inducer():
    site = Site([catalogue(books(seed)) for seed in range(3)], induce=["fivatech", "dela"])
    assert site.layout.inducer == "fivatech"
    assert any(score["inducer"] == "dela" and score["rows"] == 18 for score in site.learned.scores)
