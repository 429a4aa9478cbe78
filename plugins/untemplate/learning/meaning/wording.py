"""How well the words around a draft say what a question asks for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from rapidfuzz.distance import Indel

from untemplate.learning.meaning.evidence import Clue
from untemplate.learning.meaning.facts import OWN, Facts, damped
from untemplate.learning.meaning.question import Question, only_says_kind
from untemplate.learning.vocabulary import NOT_THE_MAIN_VALUE, Meaning, Term, Vocabulary
from untemplate.values.patterns import squeezed

MIN_SPELLED = 5  # letters of a word that may be known by its spelling: "vocations", "Formel" for "formula"
NEARLY = 0.75
STATED = frozenset({"label", "affix", "property", "key"})  # written to name a value, which a class need not be


class Match(NamedTuple):
    asked: float  # the share of the question that the clue says
    said: float  # the share of the clue that the question explains
    last: bool  # whether that includes its last word: a "price label" is a label


NO_MATCH = Match(0.0, 0.0, False)


class _Reading(NamedTuple):
    """Of a clue at full strength."""

    score: float
    features: list[tuple[str, float]]


class Wording:
    """One question against many drafts, whose clues repeat."""

    def __init__(self, question: Question, vocabulary: Vocabulary) -> None:
        self._question, self._name = question, squeezed(question.name)
        bases = {base: 1.0 for name in question.concepts if (base := vocabulary.concepts[name].of)}
        self._explained = {**bases, **question.concepts}
        self._is_plain = question.is_plain
        self._digits = re.findall(r"(?<![a-z])\d+", question.name)
        self._known: dict[tuple[str, str], _Reading] = {}
        self._unasked = NOT_THE_MAIN_VALUE - question.qualifiers

    def features(self, facts: Facts) -> tuple[dict[str, float], Clue | None]:
        """With the clue that says it best."""
        found: dict[str, float] = {}
        best, best_score = None, 0.0
        for clue, meaning in facts.clues:
            if (key := clue[:2]) not in self._known:
                self._known[key] = self._read(clue, meaning)
            score, notes = self._known[key]
            for name, value in notes:
                if (value := value * clue.strength) > found.get(name, 0.0):
                    found[name] = value
            if score * clue.strength > best_score:
                best, best_score = clue, score * clue.strength
        if best:
            found["sources_that_say_it"] = damped(sum(found.get(f"{source}_says_it", 0) > 0.3 for source in OWN))
        if qualifiers := facts.qualifiers:
            found["qualified"] = max((qualifiers.get(name, 0.0) for name in self._unasked), default=0)
            found["qualified_around"] = max((qualifiers.get(f"{n}_around", 0.0) for n in self._unasked), default=0)
            found["marked_current"] = qualifiers.get("current", 0.0) * (not self._question.qualifiers)
        return found, best

    def _read(self, clue: Clue, meaning: Meaning) -> _Reading:
        match = self._measured(clue, meaning)
        notes = {f"{clue.source}_says_it": match.asked * (1 + match.said) / 2}
        if clue.source in OWN:
            other = max((s for name, s in meaning.concepts.items() if not self._allows(name)), default=0.0)
            notes |= {
                "named": match.asked,
                "named_exactly": match.asked * match.said,
                "named_last": match.asked * match.last,
                "named_in_full": match.asked == 1,
                "same_name": squeezed(clue.text) == self._name,
                "named_nearly": max((meaning.concepts.get(name, 0) for name in self._question.near), default=0),
                "also_named_otherwise" if match.asked else "named_otherwise": other * (1 - match.said),
                "stated_otherwise": (1 - match.said) * (clue.source in STATED and bool(meaning.terms)),
            }
        return _Reading(match.asked * (1 + match.said), [note for note in notes.items() if note[1]])

    def _allows(self, concept: str) -> bool:
        return concept in self._explained or concept in self._question.near

    def _measured(self, clue: Clue, meaning: Meaning) -> Match:
        question = self._question
        if squeezed(clue.text) == self._name:
            return Match(1.0, 1.0, True)
        if self._is_plain and question.concepts.keys().isdisjoint(meaning.concepts):
            return NO_MATCH
        if self._digits and (theirs := re.findall(r"\d+", clue.text)) and theirs != self._digits:
            return NO_MATCH  # "ISBN-10" is not `isbn_13`
        asked = _shared(question.concepts, meaning.concepts)
        if not question.qualifiers or not question.concepts:
            parts = [max((_alike(term, other) for other in meaning.terms), default=0.0) for term in question.terms]
            parts += [float(name in meaning.qualifiers) for name in question.qualifiers]
            if not question.concepts or not question.terms[0].concepts:
                # "size" alone is hardly the kitchen's size.
                asked = max(asked, (sum(parts) / len(parts)) ** (1 if all(parts) else 3))
        own = (*question.terms, *question.described)
        explained = [
            any(name in self._explained for name in term.concepts) or any(_alike(each, term) for each in own)
            for term in meaning.terms
        ]
        if any(explained):
            kinds = [only_says_kind(term, question.looks) for term in meaning.terms]
            explained = [known or is_kind for known, is_kind in zip(explained, kinds, strict=True)]
        said = sum(explained) / len(explained) if explained else 1.0
        if question.described and explained and all(explained):
            asked = max(asked, min(1.0, 2 * len(explained) / len(question.described)))
        return Match(asked, said, not explained or explained[-1]) if asked else NO_MATCH


def _shared(ours: Mapping[str, float], theirs: Mapping[str, float]) -> float:
    return max((strength * theirs[name] for name, strength in ours.items() if name in theirs), default=0.0)


def _alike(ours: Term, theirs: Term) -> float:
    if ours.words == theirs.words:
        return 1.0
    if ours.concepts and theirs.concepts:
        return _shared(ours.concepts, theirs.concepts) / max(ours.concepts.values())
    one, other = "".join(ours.words), "".join(theirs.words)
    if min(len(one), len(other)) < MIN_SPELLED:
        return 0.0
    return NEARLY * (one in other) or Indel.normalized_similarity(one, other, score_cutoff=NEARLY) * NEARLY
