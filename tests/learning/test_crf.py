import random
import subprocess
import sys

import pytest
from msgspec.structs import replace

from tests.stages.library import WORDS, Site, books, catalogue, framed, page
from untemplate.learning.crf.features import text_features
from untemplate.model.errors import RunError
from untemplate.stages.extract import crf, tree

PAGES = [catalogue(books(seed)) for seed in range(4)]
GAPS = {(1, "code"), (2, "colour"), (5, "code")}


def stock(seed, lacking=()):
    """Two paragraphs with the same markup and the same outline: a shelf's code in capitals, and a colour."""
    chance = random.Random(seed)
    cards = []
    for number in range(8):
        values = {"code": chance.choice(WORDS).upper(), "colour": chance.choice(WORDS)}
        lines = "".join(f"<p>{text}</p>" for name, text in values.items() if (number, name) not in lacking)
        cards.append(f"<div class=item><h2>{' '.join(chance.sample(WORDS, 4))}</h2>{lines}</div>")
    return framed("".join(cards))


def mixed_columns(rows):
    """How many columns hold both codes and colours."""
    codes, colours = (
        {name for row in rows for name, text in row.items() if text.lower() in WORDS and looks(text)}
        for looks in (str.isupper, str.islower)
    )
    assert codes and colours
    return len(codes & colours)


def test_the_papers_densities():
    assert text_features("iPhone 8 256 GB") == {
        "letters": 8 / 15,
        "digits": 4 / 15,
        "punctuation": 0,
        "capitals": 1 / 4,
        "currency": 0,
        "http": 0,
        "preceded": 0,
    }
    assert text_features("$80")["currency"] == text_features("https://library.test")["http"] == 1


@pytest.mark.parametrize(("features", "mixed"), [("both", False), ("emission", False), ("transition", True)])
def test_named_in_a_spec_it_labels_values_by_their_looks(features, mixed):
    site = Site([stock(seed) for seed in range(3)], extract={"crf": {"features": features}})
    assert bool(mixed_columns(site.rows(stock(9, GAPS)))) == mixed


def test_by_default_it_settles_what_the_tree_match_cannot():
    template = Site([stock(seed) for seed in range(3)]).layout.templates[0]
    options = crf.Options(only_ambiguous=True)
    files = crf.fit(options, template, [page(stock(0)), page(stock(1)), page(stock(2, {(3, "code")}))])
    later = page(stock(9, GAPS))
    assert mixed_columns([record.values for record in tree.extract(template, later)])
    assert not mixed_columns([record.values for record in crf.extract(options, template, later, files)])
    assert crf.extract(options, template, page(stock(8)), files) is None


def test_by_default_a_template_with_no_ambiguous_path_costs_no_training_and_no_import():
    script = (
        "import sys; from tests.stages.library import *; pages = [catalogue(books(n)) for n in range(3)];"
        "site = Site(pages); assert site.rows(pages[0]) and not site.wrapper.artefacts;"
        "assert not {'sklearn', 'pycrfsuite'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=__file__.rpartition("tests")[0])


def test_the_same_pages_give_the_same_files():
    first, second = (Site(PAGES, verify="crf").wrapper.artefacts for _ in range(2))
    assert first == second
    assert any(name.endswith(".crfsuite") for name in first)


@pytest.mark.parametrize("stage", ["verify", "extract"])
@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.9])
def test_a_cut_or_empty_model_file_is_a_clear_error(stage, share):
    site = Site(PAGES, **{stage: "crf"})
    files = site.wrapper.artefacts
    cut = {name: data[: int(share * len(data))] for name, data in files.items() if name.endswith(".crfsuite")}
    site.wrapper = replace(site.wrapper, artefacts=files | cut)
    with pytest.raises(RunError, match=r"\.crfsuite .* is cut or damaged"):
        site.read(PAGES[0])


def test_the_verifier_passes_new_pages_and_rejects_values_that_traded_places():
    site = Site(PAGES, verify="crf")
    assert all(site.read(catalogue(books(seed))).verdict.outcome == "ok" for seed in range(10, 30))
    verdict = site.read(catalogue([(price, by, title, tags) for title, by, price, tags in books(9)])).verdict
    assert verdict.outcome == "mismatch"
    assert "unlike its training values" in verdict.reason


def test_an_unseen_transition_rejects_only_under_strict():
    later = catalogue(books(0)).replace(f"<p class=price>{books(0)[1][2]}</p>", "")
    assert Site(PAGES, verify="crf").read(later).verdict.outcome == "ok"
    strict = Site(PAGES, verify={"crf": {"strict": True}})
    assert strict.read(PAGES[0]).verdict.outcome == "ok"
    assert "follows `author`, as it never did" in strict.read(later).verdict.reason


def test_one_odd_value_rejects_only_under_strict():
    shown = books(0)
    later = catalogue([*shown, ("Oak and ash", "Ann Lee", "Ask At The Desk", ["oak"])])
    assert Site(PAGES, verify="crf").read(later).verdict.outcome == "ok"
    assert "Ask At The Desk" in Site(PAGES, verify={"crf": {"strict": True}}).read(later).verdict.reason
