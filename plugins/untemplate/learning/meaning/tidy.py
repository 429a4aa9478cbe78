"""The table that a person would have typed: the wanted columns, each once, the main ones first, under true names."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from untemplate.learning import fitted
from untemplate.learning.column_names import UNNAMED, Name, name_from, names_for
from untemplate.learning.meaning.answers import Guess, guesses
from untemplate.learning.meaning.evidence import CLUE_SOURCES
from untemplate.learning.meaning.facts import Facts, facts_of
from untemplate.learning.meaning.field_features import FITS
from untemplate.learning.meaning.overlaps import adds_nothing
from untemplate.learning.meaning.question import question_for
from untemplate.learning.meaning.reasons import reasons_for
from untemplate.learning.meaning.repeats import repeats
from untemplate.learning.meaning.study import Study
from untemplate.learning.meaning.wanted_features import wanted_features
from untemplate.learning.vocabulary import Vocabulary
from untemplate.learning.vocabulary.lexicon import WEAK
from untemplate.model.induction import Draft, Proposal, WantedField
from untemplate.model.records import texts
from untemplate.spec.names import column_name

WANTED = 0.3  # a column too many costs its user less than one too few
WANTED_NAMED = 0.12  # where a label or a concept says what it is
WANTED_NAMELESS = 0.5  # where nothing does
WANTED_AMONG_MANY = 0.65  # and it is one of a large page's values
POSSIBLE = 0.03  # a draft that is wanted less is not asked what it is
CONFIDENT = 0.35  # for a draft to be named after a concept
CONFIDENT_UNSAID = 0.75  # where no word says so, and its look is that of any short text
CONFIDENT_MAIN = {"title": 0.08, "price": 0.2}  # most records have these
DOUBTED = 0.15  # with less, a class or a format alone doesn't give it a concept's name
NEARLY_ALL = 0.9
FEW_DRAFTS = 30  # among so few, whatever the site names with a known word is wanted
FRONT = 12  # columns that fit on a screen
# Votes. The page's own label or key has 0.9 or more, and so goes before a concept's name.
LAST_RESORT, AS_CONCEPT, AS_MAIN_CONCEPT = 0.3, 0.88, 2.0
OWN_LABEL, LABELLED, STYLE = 0.88, 0.6, 0.25
AGAINST, TAKEN = -0.85, -1.5
MAIN_CONCEPTS = ("title", "price")
PLAIN_CONCEPTS = (*MAIN_CONCEPTS, "image", "url")  # whatever stands around them
_NAMELESS = re.compile(rf"(^|_)({UNNAMED}|part|class|alt)(_\d+)?$|^number$|_\d$")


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
            if name not in given and guess.place not in found and self._is_surely(name, guess):
                found[guess.place] = (name, guess)
                given.add(name)
        return found

    @cached_property
    def choices(self) -> list[Choice]:
        """Every draft that may be data: those of the table in its order, and then those that are left out."""
        drafts, proposals, taken = self.study.drafts, self._proposals(), self._taken
        spare = self.study.spare
        ranked = sorted(self.facts, key=lambda at: (drafts[at] in spare, -self._worth(at), at))
        left_out = {at: "unlikely to be wanted" for at in ranked if self._worth(at) < WANTED or drafts[at] in spare}
        left_out |= repeats(ranked, self.facts, drafts, left_out, {*self.concepts, *filter(self.is_labelled, ranked)})
        left_out |= self._spelled_out([at for at in ranked if at not in left_out])
        kept = [at for at in sorted(ranked) if at not in left_out]
        names = names_for([drafts[at] for at in kept], proposals, self.study.bases, taken)
        nameless = [at for at in kept if self._is_nameless(at, names[drafts[at]])]
        named = set(kept) - set(nameless)
        left_out |= {at: "nothing on the pages says what it is" for at in nameless if not self._stays(at, named)}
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

    def _is_surely(self, name: str, guess: Guess) -> bool:
        facts, concept = self.facts[guess.place], self.vocabulary.concepts[name]
        features = guess.pairing.features
        if facts.traits.get("in_struct") or (name == "price" and features["has_a_look"] < FITS):
            return False
        if name in CONFIDENT_MAIN:
            return guess.probability >= CONFIDENT_MAIN[name]
        if facts.concepts.get(name, 0.0) > WEAK or concept.when in facts.qualifiers:
            return guess.probability >= CONFIDENT
        is_unsaid = name not in facts.concepts and concept.looks[:1] in (("name",), ("code",), ("place",))
        is_evident = concept.usual and (name in facts.concepts or features["has_the_look"] >= FITS)
        return is_evident and guess.probability >= (CONFIDENT_UNSAID if is_unsaid else CONFIDENT)

    def _worth(self, at: int) -> float:
        """The model's word, but that a table's own columns and a record's known fields are always wanted."""
        facts, concept, wanted = self.facts[at], self.concepts.get(at), self.wanted[at]
        if self.is_typed(at):
            return max(wanted, WANTED_NAMELESS)
        if facts.looks.get("slug", 0.0) > NEARLY_ALL:
            return min(wanted, WANTED_NAMELESS)  # so the title that it spells goes before it
        if concept and concept[0] in MAIN_CONCEPTS:
            return 1 + wanted
        in_list = facts.traits.get("in_list")
        is_aside = (facts.traits.get("in_frame") and not in_list) or "aside" in facts.qualifiers
        is_known = max(facts.concepts.values(), default=0.0) > WEAK or "former" in facts.qualifiers
        if wanted >= WANTED_NAMED and not facts.traits["constant"] and not is_aside:
            if concept:
                return max(wanted, WANTED) + concept[1].probability
            if self.is_labelled(at) or (in_list and is_known):
                return max(wanted, WANTED)
        return max(wanted, WANTED) if is_known and len(self.facts) <= FEW_DRAFTS and not is_aside else wanted

    def _spelled_out(self, kept: Sequence[int]) -> dict[int, str]:
        """The lines that say no more than their parts."""
        cells = {at: self.facts[at].evidence.cells for at in kept}
        lines = (at for at in kept if at not in self.concepts and not self.is_typed(at) and not self.is_labelled(at))
        return {
            at: "its parts are columns"
            for at in lines
            if adds_nothing(cells[at], [cells[part] for part in self.facts[at].parts if part in cells])
        }

    def _is_nameless(self, at: int, name: Name) -> bool:
        is_own = any(column_name(vote.name) == name.name for vote in self.study.proposals[self.study.drafts[at]])
        return bool(_NAMELESS.search(name.name)) and not (is_own and (self.is_labelled(at) or self.is_typed(at)))

    def _stays(self, at: int, named: Collection[int]) -> bool:
        """Whether a nameless value is likely to be wanted, and no column with a name has it or stands for it."""
        facts = self.facts[at]
        if self.is_typed(at):
            return True
        kinds = facts.looks.keys() & {"url", "image"}
        holders = (other for other in facts.holders if self.wanted[other] >= self.wanted[at] or other in self.concepts)
        if any(other in named for other in holders) or any(kinds & self.facts[other].looks.keys() for other in named):
            return False
        is_small = facts.traits.get("in_list") or len(self.facts) <= FEW_DRAFTS
        return self._worth(at) >= (WANTED_NAMELESS if is_small else WANTED_AMONG_MANY)

    def is_labelled(self, at: int) -> bool:
        votes = self.study.proposals[self.study.drafts[at]]
        return any(each.source == "label" and each.score >= LABELLED for each in votes)

    def is_typed(self, at: int) -> bool:
        """Whether the pages' author made it a column: it is a table's cell, or a key of a JSON response."""
        traits = self.facts[at].traits
        if traits.get("json_response") or not (traits.get("in_list") and traits.get("column_heading")):
            return bool(traits.get("json_response"))
        whole = not any(traits.get(name) for name in ("piece", "tooltip", "link_address", "image_address", "hidden"))
        return whole and any(clue.source == "label" and clue.strength > NEARLY_ALL for clue, _ in self.facts[at].clues)

    def _proposals(self) -> Mapping[Draft, Sequence[Proposal]]:
        """The labellers' votes, with the model's for each draft's concept and against those that it doubts."""
        found = {draft: list(own) for draft, own in self.study.proposals.items()}
        found |= {self.study.drafts[at]: self._votes(at) for at in self.facts if self.leads}
        concepts = self.vocabulary.concepts
        owners = {name: at for at, (name, _) in self.concepts.items()}
        likelihood = {(name, each.place): each.probability for name, ranked in self.guesses.items() for each in ranked}
        for at in self.facts:
            draft = self.study.drafts[at]
            if (concept := self.concepts.get(at)) and draft.group is None:
                name, guess = concept
                is_labelled = self.is_labelled(at)
                is_main = name in (MAIN_CONCEPTS if is_labelled else PLAIN_CONCEPTS) and not self.is_typed(at)
                if name == "title" and any(v.source in CLUE_SOURCES and v.score >= OWN_LABEL for v in found[draft]):
                    is_main, is_labelled = False, True  # "Station:" says more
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

    def _votes(self, at: int) -> list[Proposal]:
        """Less those for an unknown class among several, which names a style. Of namesakes, the more wanted leads."""
        classes = sum(clue.source == "class" for clue in self.facts[at].evidence.clues)
        return [
            replace(each, score=each.score * (1 - 0.05 * (1 - self.wanted[at])))
            for each in self.study.proposals[self.study.drafts[at]]
            if each.source != "markup"
            or each.score > STYLE
            or classes <= 2
            or self.vocabulary.meaning(each.name).concepts
        ]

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
