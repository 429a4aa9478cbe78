import random

import pytest

from tests.stages.library import Site, books, card, catalogue, framed, page
from untemplate.learning.dom.levels import letters
from untemplate.model.template import Choice, Element, Option, Set
from untemplate.stages.extract import automaton, tree
from untemplate.templates.dom.automaton import Automaton

A, B, C, D, F = map(Element, "ABCDF")


def parse(parts, text):
    places = letters(parts)
    fits = ([(at, 1.0) for at, letter in enumerate(places) if letter == token] for token in text)
    return [(move.token, places[move.slot], move.again) for move in Automaton(parts, [0.3] * len(places)).run(fits)]


def test_the_data_tree_of_the_papers_figure():
    parts = (A, Set("pairs", (B, Choice((Option((C,)), Option((F,)))))), Set("ds", (D,)))
    moves = parse(parts, "ABCBFDDD")
    assert "".join(letter for _, letter, _ in moves) == "ABCBFDDD"
    assert [(token, again) for token, _, again in moves if again] == [(3, "pairs"), (6, "ds"), (7, "ds")]


def test_a_stranger_is_passed_over_and_a_missing_part_moves_nothing():
    moves = parse((Set("s", (A, B, C)),), "ABCxACBC")
    assert [(token, again) for token, _, again in moves if again] == [(4, "s"), (6, "s")]
    assert len(moves) == 7


def test_an_expression_that_makes_backtracking_explode_is_read_in_one_pass():
    parts = (Set("outer", (Set("inner", (Option((A,)), Option((A,)))),)), B)
    assert len(parse(parts, "A" * 3000 + "C")) == 3000


@pytest.mark.parametrize("inducer", ["fivatech", "dela", "roadrunner"])
def test_it_gives_the_tree_extractors_records(inducer):
    template = Site([catalogue(books(seed)) for seed in range(3)], induce=inducer).layout.templates[0]
    chance = random.Random(3)
    for seed in range(20):
        cards = [card(*book) for book in books(seed, chance.randint(1, 9))]
        count = len(cards)
        cards.insert(chance.randint(0, count), "<aside>Join us</aside>")
        shown = page(framed("".join(cards)))
        found = automaton.extract(template, shown)
        assert len(found) == count
        assert found == tree.extract(template, shown)
