import tomllib
from typing import get_args

import pytest

from untemplate.learning.vocabulary import FOLDER, NOT_THE_MAIN_VALUE, built_in, vocabulary
from untemplate.spec.concepts import ConceptSpec, Look


@pytest.mark.parametrize(
    ("text", "concept"),
    [
        ("Price:", "price"),
        ("Gesamtpreis", "price"),
        ("販売価格（税込）", "price"),
        ("productprice", "price"),
        ("Frais de port", "shipping"),
        ("Item #", "sku"),
        ("CATEGORÍAS", "category"),
        ("этажа", "floor"),
        ("Floors", "floors"),
        ("price--was", "old_price"),
        ("datePublished", "published"),
    ],
)
def test_a_text_names_its_concept(text, concept):
    assert vocabulary().meaning(text).concepts[concept] == 1


def test_the_longest_phrase_wins():
    assert set(vocabulary().meaning("Land size").concepts) == {"land_area"}


@pytest.mark.parametrize(
    ("text", "qualifier"), [("Was", "former"), ("UVP", "former"), ("per kg", "per_unit"), ("salePrice", "current")]
)
def test_qualifiers(text, qualifier):
    assert vocabulary().meaning(text).qualifiers == {qualifier}


def test_words_of_layout_say_nothing_in_markup_alone():
    assert not vocabulary().meaning("card__data wrapper", markup=True).terms
    assert vocabulary().meaning("Data").concepts == {"date": 1}
    assert vocabulary().meaning("card__tannin", markup=True).unknown == ("tannin",)


def test_a_spec_adds_words_and_concepts_to_its_own_copy():
    own = vocabulary({"price": ConceptSpec(words=["hind"]), "grape": ConceptSpec(words=["rypäle"], looks=["term"])})
    assert own.meaning("Hind").concepts == {"price": 1}
    assert own.meaning("Rypäle").concepts == {"grape": 1}
    assert own.concepts["price"].looks == vocabulary().concepts["price"].looks
    assert not vocabulary().meaning("Hind").concepts


def test_the_data_refers_only_to_what_it_defines():
    concepts = built_in().concepts
    qualifiers = {*NOT_THE_MAIN_VALUE, "current", "action"}
    for each in concepts.values():
        assert each.looks and set(each.looks) <= set(get_args(Look))
        assert {*each.near, each.of} <= {*concepts, ""} and each.when in {*qualifiers, ""}
    for path in (FOLDER / "words").glob("*.toml"):
        words = tomllib.loads(path.read_text("utf-8"))
        assert words["concepts"].keys() <= concepts.keys() and words.get("qualifiers", {}).keys() <= qualifiers
