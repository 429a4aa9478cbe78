"""What a field's name, description and type ask for."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from untemplate.learning.vocabulary import NOT_THE_MAIN_VALUE, Concept, Meaning, Term, Vocabulary
from untemplate.learning.vocabulary.lexicon import singular
from untemplate.model.induction import WantedField
from untemplate.page.currencies import SIGNS

LOOKS_OF_TYPES = {
    "integer": ("count", "number"),
    "decimal": ("number", "count", "money", "rating"),
    "money": ("money", "number"),
    "percent": ("percent", "number"),
    "date": ("date",),
    "timestamp": ("date",),
    "time": ("time",),
    "duration": ("duration",),
    "url": ("url", "image"),
    "image": ("image", "url"),
}
TELLING_TYPES = frozenset({"money", "percent", "date", "timestamp", "time", "duration", "url", "image"})
# A record has one of these. Where a draft has several, the others are its copies or belong to something else.
SINGLE_LOOKS = frozenset({"title", "parties", "money", "date", "url", "image", "rating", "area", "time"})
# Concepts whose words may only say what kind of value another concept has, with the looks of which they say so.
KIND_WORDS = {
    "title": ("name", "place", "term"),
    "date": ("date", "year"),
    "url": ("image", "website", "file"),
    "id": ("count", "code", "isbn", "gtin", "phone", "citation"),
    "price": ("money",),
    "status": ("term",),
}
_NEGATED = re.compile(r"\b(?:not|never|without|except|excluding|rather than)\b[^,;.]*", re.I)
_CLAUSE = re.compile(r"[,;(]|\b(?:that|which|who|whose|as|including|such)\b", re.I)
_PREPOSITION = re.compile(rf"{_CLAUSE.pattern}|\b(?:of|in|for|on|at|with|from|before|after)\b", re.I)


@dataclass(frozen=True, eq=False)
class Question:
    name: str
    concepts: Mapping[str, float]  # those that the whole name stands for
    terms: tuple[Term, ...]  # the name's parts
    qualifiers: frozenset[str] = frozenset()
    looks: tuple[str, ...] = ()
    usual: bool = False  # its look alone may give it away
    near: tuple[str, ...] = ()
    many: bool = False  # the spec asks for a list
    usually_many: bool = False
    described: tuple[Term, ...] = ()
    typed: tuple[str, ...] = ()  # the values must have one of these looks
    beside: tuple[str, ...] = ()

    @property
    def is_plain(self) -> bool:
        """Whether only a concept's words can say it."""
        return bool(self.concepts and self.terms[0].concepts and not self.described)

    @property
    def is_single(self) -> bool:
        return not self.many and not SINGLE_LOOKS.isdisjoint(self.looks[:1]) and not self.usually_many


def question_for(field: WantedField, vocabulary: Vocabulary) -> Question:
    name = _shortened(field.name, vocabulary)
    told = vocabulary.meaning(_NEGATED.sub(" ", field.description))
    terms = name.terms or (Term(name.words, {}),)
    qualifiers = (name.qualifiers | told.qualifiers) & NOT_THE_MAIN_VALUE
    if field.name in vocabulary.concepts:
        concepts = {field.name: 1.0} | _whole(name, vocabulary) | {field.name: 1.0}
        qualifiers = name.qualifiers & NOT_THE_MAIN_VALUE
    else:
        concepts = _whole(name, vocabulary)
    if not name.concepts and told.concepts:
        concepts = _described(_NEGATED.sub(" ", field.description), vocabulary)
    main = _likeliest(concepts, vocabulary)
    # "kitchen size" has the values of a size.
    kind = main or _likeliest(next((t.concepts for t in reversed(terms) if t.concepts), {}), vocabulary)
    typed = LOOKS_OF_TYPES.get(field.type or "", ())
    return Question(
        field.name,
        concepts,
        terms,
        qualifiers | {main.when} if main and main.when else qualifiers,
        kind.looks if kind and kind.looks else typed,
        main.usual or main.evident if main else not kind and field.type in TELLING_TYPES,
        main.near if main else (),
        field.many,
        bool(main and main.many) or (field.name not in vocabulary.concepts and singular(field.name) != field.name),
        told.terms,
        typed,
        main.beside if main else (),
    )


def is_single(concept: Concept) -> bool:
    return not concept.many and not SINGLE_LOOKS.isdisjoint(concept.looks[:1])


def only_says_kind(term: Term, looks: Sequence[str]) -> bool:
    """Whether it adds nothing to a concept with these looks, as "name" does in "brand name"."""
    kinds = (
        KIND_WORDS.get(concept, ()) for concept, strength in term.concepts.items() if concept != "title" or strength < 1
    )
    return any(look in kind for kind in kinds for look in looks[:1]) or (
        term.words[0].upper() in SIGNS and "money" in looks
    )


def _described(description: str, vocabulary: Vocabulary) -> dict[str, float]:
    """The concepts of a description's first noun phrase, or else of its only known word."""
    heads = (_shortened(end.split(description)[0], vocabulary) for end in (_CLAUSE, _PREPOSITION))
    told = vocabulary.meaning(description)
    known = told._replace(terms=tuple(term for term in told.terms if term.concepts))
    wholes = (_whole(each._replace(concepts=told.concepts, qualifiers=told.qualifiers), vocabulary) for each in heads)
    return next(filter(None, wholes), None) or _whole(known, vocabulary)


def _shortened(name: str, vocabulary: Vocabulary) -> Meaning:
    """`main_image_url` asks for an image, and `area_sqm` for an area."""
    meaning = vocabulary.meaning(name)
    if len(meaning.terms) > 1 and (plain := vocabulary.meaning(name, True)).terms:
        meaning = meaning._replace(terms=plain.terms)
    for term in sorted(meaning.terms, key=lambda term: not KIND_WORDS.keys().isdisjoint(term.concepts)):
        others = [other for other in meaning.terms if other is not term]
        shared = {name: 1.0 for name in term.concepts if all(name in other.concepts for other in others)}
        concept = _likeliest(shared or term.concepts, vocabulary)
        if others and concept and (shared or all(only_says_kind(other, concept.looks) for other in others)):
            return meaning._replace(terms=(Term(term.words, shared or term.concepts),))
    return meaning


def _whole(meaning: Meaning, vocabulary: Vocabulary) -> dict[str, float]:
    """The concepts of a phrase that is one term, with or without a qualifier. The likeliest has a strength of 1."""
    if len(meaning.terms) != 1:
        return {}
    qualified = {name: 1.0 for name in meaning.concepts if vocabulary.concepts[name].when in meaning.qualifiers}
    found = qualified or meaning.terms[0].concepts
    return {name: strength / max(found.values()) for name, strength in found.items()}


def _likeliest(concepts: Mapping[str, float], vocabulary: Vocabulary) -> Concept | None:
    return vocabulary.concepts[max(concepts, key=concepts.__getitem__)] if concepts else None
