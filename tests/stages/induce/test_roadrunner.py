import random
import re

import pytest

from tests.stages.library import Site
from tests.templates.notation import wrapper
from untemplate.stages.induce import dela, roadrunner
from untemplate.stages.induce.roadrunner import mismatches


@pytest.mark.parametrize(
    ("rows", "expression"),
    [
        ("HBU HBIU", "HBI?U"),
        ("HBIU HBU", "HBI?U"),
        ("HLLF HLLLF", "HL*F"),
        ("HLLLF HLF", "HL*F"),
        ("XABY XABABABY XY", "X(AB)*Y"),
        ("HABHABAB HABABAB", "(H(AB)*)*"),
        ("ABCABC ABCAC", "(AB?C)*"),
        ("HLL HLL", "HLL"),
    ],
)
def test_a_tag_mismatch_gives_an_iterator_or_else_an_optional(rows, expression):
    assert wrapper(roadrunner, rows, plain="L") == expression


def test_string_mismatches_become_fields_and_equal_strings_stay_fixed():
    def page(author, titles, portrait=""):
        items = "".join(f"<li><i>Title:</i> {title}</li>" for title in titles)
        return f"<p>Books of: <b>{author}</b></p>{portrait}<ul>{items}</ul>"

    pages = [
        page("Ada Byron", ["On Engines", "On Looms"]),
        page("Alan Moor", ["On Numbers", "On Minds", "On Stripes"], "<img src=moor.png>"),
    ]
    cells = Site(pages, induce="roadrunner", records="page").cells(page("Eva Lund", ["Maps", "Tides", "Ice", "Rope"]))
    assert "Eva Lund" in cells[0]
    assert ["Maps", "Tides", "Ice", "Rope"] in cells[0]
    assert not {"Books of:", "Title:"} & set(map(str, cells[0]))


def test_a_spent_budget_leaves_the_wrapper_as_it_was(monkeypatch):
    monkeypatch.setattr(mismatches, "MAX_STEPS", 3)
    assert wrapper(roadrunner, "ABCDEF ABCDXEF") == "ABCDEF"


@pytest.mark.parametrize("method", [dela, roadrunner])
def test_the_expression_covers_the_rows_that_it_was_learned_from(method):
    chance = random.Random(2)
    for _ in range(150):
        parts = [(chance.choice("1?+"), piece) for piece in ("A", "BC", "D", "EFG", "H")]
        times = {"1": (1, 1), "?": (0, 1), "+": (1, 4)}
        rows = ["Z" + "".join(piece * chance.randint(*times[kind]) for kind, piece in parts) for _ in range(4)]
        expression = wrapper(method, " ".join(rows))
        lenient = re.sub(r"(\([^()]*\|[^()]*\))", r"\1?", expression)  # a choice may be absent too
        assert all(re.fullmatch(lenient, row) for row in rows), (rows, expression)
