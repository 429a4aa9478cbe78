"""The table that a person would have typed: the wanted columns, each once, the main ones first, under true names."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from untemplate.learning import fitted
from untemplate.learning.column_names import UNNAMED, Name, name_from, names_for
from untemplate.learning.meaning.answers import Guess, guesses
from untemplate.learning.meaning.facts import Facts, facts_of
from untemplate.learning.meaning.overlaps import adds_nothing, parts_of
from untemplate.learning.meaning.question import question_for
from untemplate.learning.meaning.reasons import reasons_for
from untemplate.learning.meaning.study import Study
from untemplate.learning.meaning.twins import value_key
from untemplate.learning.meaning.wanted_features import wanted_features
from untemplate.learning.vocabulary import Vocabulary
from untemplate.learning.vocabulary.lexicon import WEAK
from untemplate.model.induction import Draft, Proposal, WantedField
from untemplate.model.records import texts
from untemplate.model.wrapper import REPEATS
from untemplate.spec.names import column_name

WANTED = 0.3  # a column too many costs its user less than one too few
WANTED_NAMELESS = 0.5
POSSIBLE = 0.03  # a draft that is wanted less is not asked what it is
CONFIDENT = 0.5  # for a draft to be named after a concept
DOUBTED = 0.15  # with less, a class or a format alone doesn't give it a concept's name
NEARLY_ALL = 0.9
RECORDS_COMPARED = 100
FEW_DRAFTS = 30  # among so few, whatever the site names with a known word is wanted
FRONT = 12  # columns that fit on a screen
# Votes. The page's own label or key has 0.9 or more, and so goes before a concept's name.
LAST_RESORT, AS_CONCEPT, AS_MAIN_CONCEPT = 0.3, 0.88, 1.5
LABELLED = 0.6
AGAINST, TAKEN = -0.85, -1.5
MAIN_CONCEPTS = ("title", "price")
_NAMELESS = re.compile(rf"(^|_)({UNNAMED}|part|number)(_\d+)?$|_\d+$")


@dataclass(frozen=True)
class Choice:
    place: int  # in the study
    draft: Draft
    name: Name
    wanted: float
    left_out: str = ""  # why


class Columns:
    """A study's drafts, as the models see them."""

    def __init__(self, study: Study, vocabulary: Vocabulary, leads: bool = True, taken: Collection[str] = ()) -> None:
        """Unless the model `leads`, it names only what no labeller does. `taken` are the table's other columns."""
        self.study, self.vocabulary, self.leads, self._taken = study, vocabulary, leads, taken
        self.facts: dict[int, Facts] = facts_of(study.evidence, vocabulary)

    @cached_property
    def wanted(self) -> dict[int, float]:
        model = fitted.model("wanted")
        return {at: model.probability(features) for at, features in wanted_features(self.facts).items()}

    @cached_property
    def guesses(self) -> dict[str, list[Guess]]:
        """By concept."""
        drafts, spare = self.study.drafts, self.study.spare
        likely = {at for at, wanted in self.wanted.items() if wanted >= POSSIBLE and drafts[at] not in spare}
        named = {name for at in likely for name in self.facts[at].concepts}
        concepts = [name for name, each in self.vocabulary.concepts.items() if each.usual or name in named]
        asked = (question_for(WantedField(name), self.vocabulary) for name in concepts)
        return {each.name: guesses(each, self.facts, self.vocabulary, likely) for each in asked}

    @cached_property
    def concepts(self) -> dict[int, tuple[str, Guess]]:
        """By place. A concept has one draft, and a draft one concept."""
        found: dict[int, tuple[str, Guess]] = {}
        given: set[str] = set()
        every = [(name, guess) for name, ranked in self.guesses.items() for guess in ranked[:4]]

        def sureness(entry: tuple[str, Guess]) -> float:
            """Of concepts that fit about as well, the one that the page itself names."""
            name, guess = entry
            return (
                guess.probability + 0.2 * (name in MAIN_CONCEPTS) + 0.2 * self.facts[guess.place].concepts.get(name, 0)
            )

        for name, guess in sorted(every, key=sureness, reverse=True):
            facts, usual = self.facts[guess.place], self.vocabulary.concepts[name].usual
            is_own = usual or facts.concepts.get(name, 0.0) > WEAK
            is_plain = facts.traits.get("in_struct", 0) < 1 or not usual
            if (
                guess.probability >= CONFIDENT
                and name not in given
                and guess.place not in found
                and is_own
                and is_plain
            ):
                found[guess.place] = (name, guess)
                given.add(name)
        return found

    @cached_property
    def choices(self) -> list[Choice]:
        """Every draft that may be data: those of the table in its order, and then those that are left out."""
        drafts, proposals, taken = self.study.drafts, self._proposals(), self._taken
        ranked = sorted(self.facts, key=lambda at: (drafts[at] in self.study.spare, -self._worth(at), at))
        left_out = self._repeats(ranked)
        for at in ranked:
            if self._worth(at) < WANTED or drafts[at] in self.study.spare:
                left_out.setdefault(at, "unlikely to be wanted")
        left_out |= self._spelled_out([at for at in ranked if at not in left_out])
        kept = [at for at in sorted(ranked) if at not in left_out]
        names = names_for([drafts[at] for at in kept], proposals, self.study.bases, taken)
        for at in kept:
            if _NAMELESS.search(names[drafts[at]].name) and self._worth(at) < WANTED_NAMELESS:
                left_out[at] = "nothing on the pages says what it is"
        kept = [at for at in kept if at not in left_out] or ranked[:1]
        self._dissolve_groups(kept)
        names = names_for([drafts[at] for at in kept], proposals, self.study.bases, taken)
        rest = [at for at in ranked if at not in kept]
        used = {*taken, *(name for each in names.values() for name in (each.name, each.group) if name)}
        used |= self.vocabulary.concepts.keys() if self.leads else set()
        names |= names_for([drafts[at] for at in rest], proposals, self.study.bases, used)
        for at, (concept, guess) in self.concepts.items():
            if names[drafts[at]].name == concept:
                names[drafts[at]] = replace(names[drafts[at]], confidence=round(guess.probability, 2))
        front = [Choice(at, drafts[at], names[drafts[at]], self.wanted[at]) for at in self._ordered(kept)]
        return front + [Choice(at, drafts[at], names[drafts[at]], self.wanted[at], left_out[at]) for at in rest]

    def successor(self, name: str) -> str | None:
        """The name of the column that the pages' own words would call so."""
        votes = [
            (vote.score, choice.name.name)
            for choice in self.choices
            for vote in self.study.proposals[choice.draft]
            if column_name(vote.name) == name != choice.name.name and not choice.draft.attribute
        ]
        return max(votes)[1] if votes and name not in self.vocabulary.concepts else None

    def _worth(self, at: int) -> float:
        """The model's word, but that a table's own columns and a record's known fields are always wanted."""
        facts, concept = self.facts[at], self.concepts.get(at)
        traits = facts.traits
        if self.is_typed(at):
            return max(self.wanted[at], WANTED_NAMELESS)
        if self.facts[at].looks.get("slug", 0.0) > NEARLY_ALL:
            return min(self.wanted[at], WANTED_NAMELESS)  # so the title that it spells goes before it
        if concept and (concept[0] in MAIN_CONCEPTS or not traits["constant"]):
            return (1 + self.wanted[at]) * concept[1].probability
        if len(self.facts) <= FEW_DRAFTS and max(facts.concepts.values(), default=0.0) > WEAK:
            return max(self.wanted[at], WANTED * (not traits.get("in_frame") and "aside" not in facts.qualifiers))
        return self.wanted[at]

    def _spelled_out(self, kept: Sequence[int]) -> dict[int, str]:
        """The lines that say no more than their parts."""
        parts = parts_of({at: self.facts[at] for at in kept})
        return {
            at: "its parts are columns"
            for at, own in parts.items()
            if at not in self.concepts
            and not self.is_typed(at)
            and adds_nothing(self.facts[at], (self.facts[part] for part in own))
        }

    def is_typed(self, at: int) -> bool:
        """Whether the pages' author made it a column: it is a table's cell, or a key of a JSON response."""
        traits = self.facts[at].traits
        if traits.get("json_response") or not (traits.get("in_list") and traits.get("column_heading")):
            return bool(traits.get("json_response"))
        whole = not any(traits.get(name) for name in ("piece", "tooltip", "link_address", "image_address", "hidden"))
        return whole and any(clue.source == "label" and clue.strength > NEARLY_ALL for clue, _ in self.facts[at].clues)

    def _repeats(self, ranked: Sequence[int]) -> dict[int, str]:
        """The drafts that say no more than a better one."""
        found: dict[int, str] = {}
        kept: dict[tuple[int, str], list[tuple[int, list[str]]]] = {}
        for at in ranked:
            values = self.study.drafts[at].values
            keys = [
                value_key(tuple(texts(v)[:12])) if v else "" for v in values[:: 1 + len(values) // RECORDS_COMPARED]
            ]
            filled = [record for record, key in enumerate(keys) if key]
            rivals = {other: theirs for record in filled[:3] for other, theirs in kept.get((record, keys[record]), ())}
            same = (
                o
                for o, theirs in rivals.items()
                if sum(keys[r] == theirs[r] for r in filled) >= NEARLY_ALL * len(filled)
            )
            if any(not self._are_two_facts(at, other) for other in same):
                found[at] = REPEATS
            elif self._worth(at) >= WANTED:
                for record in filled:
                    kept.setdefault((record, keys[record]), []).append((at, keys))
        return found

    def _are_two_facts(self, *places: int) -> bool:
        """Short values under different labels may agree on a small sample, as a width and a height do."""
        facts = [self.facts[at] for at in places]
        if all(each.traits.get("in_list") and each.traits.get("column_heading") for each in facts):
            labels = [{clue.text for clue in each.evidence.clues if clue.source == "label"} for each in facts]
            return all(labels) and labels[0] != labels[1]
        if len({cell for cell in facts[0].evidence.cells if cell}) > 3 or facts[0].traits["length"] > 4:
            return False
        labels = [{clue.text for clue in each.evidence.clues if clue.source in ("label", "key")} for each in facts]
        same_source = facts[0].traits.get("json") == facts[1].traits.get("json")
        return same_source and all(labels) and labels[0].isdisjoint(labels[1])

    def _proposals(self) -> Mapping[Draft, Sequence[Proposal]]:
        """The labellers' votes, with the model's for each draft's concept and against those that it doubts."""
        found = {draft: list(own) for draft, own in self.study.proposals.items()}
        concepts = self.vocabulary.concepts
        owners = {name: at for at, (name, _) in self.concepts.items()}
        likelihood = {(name, each.place): each.probability for name, ranked in self.guesses.items() for each in ranked}
        for at in self.facts:
            draft = self.study.drafts[at]
            if (concept := self.concepts.get(at)) and draft.group is None:
                name, guess = concept
                is_main = name in MAIN_CONCEPTS and not self.is_typed(at)
                is_labelled = any(each.source == "label" and each.score >= LABELLED for each in found[draft])
                score = AS_MAIN_CONCEPT if is_main else LAST_RESORT if is_labelled else AS_CONCEPT
                score = score if self.leads else LAST_RESORT
                found[draft] += [Proposal(draft, name, score, "; ".join(reasons_for(guess)), "meaning")]
            if not self.leads or self.is_typed(at) or draft.group is not None:
                continue
            for name in {name_from(each.name, draft) for each in self.study.proposals[draft]} & concepts.keys():
                if owners.get(name, at) != at:
                    found[draft] += [Proposal(draft, name, TAKEN, "", "meaning")]
                elif likelihood.get((name, at), 0.0) < DOUBTED and (concepts[name].usual or concepts[name].near):
                    found[draft] += [Proposal(draft, name, AGAINST, "", "meaning")]
        return found

    def _dissolve_groups(self, kept: Sequence[int]) -> None:
        """A struct needs two members, and a column that is left out is asked for alone."""
        drafts = self.study.drafts
        groups = [drafts[at].group for at in kept]
        for at in self.facts:
            if (draft := drafts[at]).group is not None and (at not in kept or groups.count(draft.group) == 1):
                draft.values = [list(texts(value)) or None for value in draft.values]
                draft.many, draft.group = True, None

    def _ordered(self, kept: Sequence[int]) -> list[int]:
        """A table with headings keeps its order. Elsewhere the title leads, and the likeliest follow in page order."""
        if 2 * sum(self.is_typed(at) for at in kept) > len(kept):
            return sorted(kept, key=lambda at: not self.is_typed(at) and len(kept) > FRONT)
        front = set(sorted(kept, key=lambda at: -self._worth(at))[:FRONT])
        main = {at: MAIN_CONCEPTS.index(name) for at, (name, _) in self.concepts.items() if name in MAIN_CONCEPTS}
        return sorted(kept, key=lambda at: (main.get(at, len(MAIN_CONCEPTS)), at not in front, at))
