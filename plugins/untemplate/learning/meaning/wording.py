"""How well the words around a draft say what a question asks for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from rapidfuzz.distance import Indel

from untemplate.learning.meaning.evidence import Clue
from untemplate.learning.meaning.facts import OWN, Facts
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


class Wording:
    """One question against many drafts, whose clues repeat."""

    def __init__(self, question: Question, vocabulary: Vocabulary) -> None:
        self._question, self._name = question, squeezed(question.name)
        bases = {base: 1.0 for name in question.concepts if (base := vocabulary.concepts[name].of)}
        self._explained = {**bases, **question.concepts}
        self._digits = re.findall(r"(?<![a-z])\d+", question.name)
        self._known: dict[tuple[str, str], Match] = {}

    def features(self, facts: Facts) -> tuple[dict[str, float], Clue | None]:
        """With the clue that says it best."""
        found: dict[str, float] = {}

        def note(name: str, value: float) -> None:
            if value > found.get(name, 0.0):
                found[name] = value

        best, best_score = None, 0.0
        for clue, meaning in facts.clues:
            match = self._match(clue, meaning)
            score = match.asked * clue.strength
            note(f"{clue.source}_says_it", score * (1 + match.said) / 2)
            if clue.source in OWN:
                other = max((s for name, s in meaning.concepts.items() if not self._allows(name)), default=0.0)
                note("named", score)
                note("named_exactly", score * match.said)
                note("named_last", score * match.last)
                note("named_in_full", clue.strength * (match.asked == 1))
                note("same_name", clue.strength * (squeezed(clue.text) == self._name if score else 0))
                note(
                    "named_nearly",
                    clue.strength * max((meaning.concepts.get(n, 0) for n in self._question.near), default=0),
                )
                note("also_named_otherwise" if score else "named_otherwise", other * clue.strength * (1 - match.said))
                if clue.source in STATED and meaning.terms:
                    note("stated_otherwise", clue.strength * (1 - match.said))
            if score * (1 + match.said) > best_score:
                best, best_score = clue, score * (1 + match.said)
        found["sources_that_say_it"] = sum(found.get(f"{source}_says_it", 0) > 0.3 for source in OWN)
        unasked = NOT_THE_MAIN_VALUE - self._question.qualifiers
        for name in unasked:
            note("qualified", facts.qualifiers.get(name, 0.0))
            note("qualified_around", facts.qualifiers.get(f"{name}_around", 0.0))
        note("marked_current", facts.qualifiers.get("current", 0.0) * (not self._question.qualifiers))
        return found, best

    def _allows(self, concept: str) -> bool:
        return concept in self._explained or concept in self._question.near

    def _match(self, clue: Clue, meaning: Meaning) -> Match:
        key = (clue.source, clue.text)
        if key not in self._known:
            self._known[key] = self._measured(clue, meaning)
        return self._known[key]

    def _measured(self, clue: Clue, meaning: Meaning) -> Match:
        question = self._question
        if squeezed(clue.text) == self._name:
            return Match(1.0, 1.0, True)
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
