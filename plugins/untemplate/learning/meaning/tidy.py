"""The table that a person would have typed: the wanted columns, each once, the main ones first, under true names."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from untemplate.learning import fitted
from untemplate.learning.column_names import UNNAMED, Name, name_from, names_for
from untemplate.learning.meaning.answers import ASKED, Guess, guesses, is_likely
from untemplate.learning.meaning.facts import Facts, facts_of
from untemplate.learning.meaning.field_features import FITS, VAGUE
from untemplate.learning.meaning.overlaps import adds_nothing
from untemplate.learning.meaning.question import is_single, question_for
from untemplate.learning.meaning.reasons import reasons_for
from untemplate.learning.meaning.repeats import OWN_VERSION, repeats
from untemplate.learning.meaning.study import Study
from untemplate.learning.meaning.votes import AGAINST, FIRST, LAST, MAIN, PLAIN, TAKEN, credible_votes, keeps_own_name
from untemplate.learning.meaning.wanted_features import wanted_features
from untemplate.learning.vocabulary import Vocabulary
from untemplate.learning.vocabulary.lexicon import WEAK
from untemplate.model.induction import Draft, Proposal, WantedField
from untemplate.model.records import texts
from untemplate.spec.names import column_name

# The least probabilities. A column too many costs its user less than one too few.
WANTED = 0.3
WANTED_LABELLED = 0.15
WANTED_NAMELESS = 0.4
WANTED_SPARE = 0.55  # for a further link or tooltip, and for a column with one value throughout
UNSAID = 0.8  # for a concept that no word surely names, and whose look is that of any short text
POSSIBLE = 0.03  # a draft that is wanted less is not asked what it is
DOUBTED = 0.3  # with less, a class or a format alone doesn't give it a concept's name
VARIED = 5  # records, among which a column of data has two values
FEW_DRAFTS = 30
FRONT = 12  # columns that fit on a screen
LABELLED = 0.55  # of a vote, for it to be the value's own label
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
        likely = {
            at: self.facts[at] for at, wanted in self.wanted.items() if wanted >= POSSIBLE and drafts[at] not in spare
        }
        named = {name for at in likely for name in self.facts[at].concepts}
        concepts = [name for name, each in self.vocabulary.concepts.items() if each.usual or name in named]
        asked = (question_for(WantedField(name), self.vocabulary) for name in concepts)
        return {each.name: guesses(each, likely, self.vocabulary, ASKED * (each.name in PLAIN)) for each in asked}

    @cached_property
    def concepts(self) -> dict[int, tuple[str, Guess]]:
        """By place. A concept has one draft, and a draft one concept."""
        found: dict[int, tuple[str, Guess]] = {}
        given: set[str] = set()
        every = [(name, guess) for name, ranked in self.guesses.items() for guess in ranked[:4]]

        def sureness(entry: tuple[str, Guess]) -> float:
            """Of concepts that fit about as well, the one that the page itself names."""
            name, guess = entry
            said = max(
                self.facts[guess.place].concepts.get(name, 0), any(v.name == name for v in self._votes[guess.place])
            )
            return guess.probability + 0.2 * (name in MAIN) + 0.2 * said

        taken: set[int] = set()
        for name, guess in sorted((each for each in every if self._is_surely(*each)), key=sureness, reverse=True):
            if name not in given and guess.place not in taken and guess is self._best_form(name, guess):
                found[guess.place] = (name, guess)
                given.add(name)
                taken |= {guess.place, *self.facts[guess.place].evidence.twins}
        return found

    @cached_property
    def choices(self) -> list[Choice]:
        """Every draft that may be data: those of the table in its order, and then those that are left out."""
        drafts, proposals, taken = self.study.drafts, self._proposals(), self._taken
        worth = {at: self._worth(at) for at in self.facts}
        ranked = sorted(self.facts, key=lambda at: (drafts[at] in self.study.spare, -worth[at], at))
        unlikely = (at for at in ranked if worth[at] < self._least(at) or drafts[at] in self.study.spare)
        left_out = dict.fromkeys(unlikely, "unlikely to be wanted")
        sure = {*self.concepts, *filter(self.is_labelled, ranked)}
        left_out |= repeats(ranked, self.facts, drafts, left_out, sure, self.wanted)
        left_out |= self._spelled_out([at for at in ranked if at not in left_out])
        kept = [at for at in sorted(ranked) if at not in left_out]
        names = names_for([drafts[at] for at in kept], proposals, self.study.bases, taken)
        nameless = [at for at in kept if self._is_nameless(at, names[drafts[at]])]
        named = set(kept) - set(nameless)
        left_out |= {at: "nothing on the pages says what it is" for at in nameless if not self._stays(at, named, kept)}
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

    def names_of(self, drafts: Sequence[Draft]) -> dict[Draft, Name]:
        """For some of the drafts, as columns beside the `taken` ones."""
        return names_for(drafts, self._proposals(), self.study.bases, self._taken)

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
        """A related word, or a look that many concepts have, doesn't give a column a concept's name."""
        facts, features = self.facts[guess.place], guess.pairing.features
        concept = self.vocabulary.concepts[name]
        if facts.traits.get("in_struct"):
            return False
        said = max(features.get("named", 0), features.get("copy_is_named", 0))
        is_evident = concept.usual and features["has_the_look"] >= FITS
        is_telling = is_evident and (name == "title" or concept.looks[0] not in (*VAGUE, "parties"))
        is_said = said > WEAK and (features["has_a_look"] >= FITS or not concept.looks)
        return is_likely(guess) if is_said or is_telling else (is_evident or said > 0) and guess.probability >= UNSAID

    def _best_form(self, name: str, guess: Guess) -> Guess:
        """Of the drafts that share their probability with it."""
        facts = self.facts[guess.place]
        return next(each for each in self.guesses[name] if each.place in facts.kin or each.place in facts.copies)

    def _worth(self, at: int) -> float:
        """The model's word, but that a table's own columns and a record's known fields are always wanted."""
        wanted = self.wanted[at]
        if concept := self.concepts.get(at):
            wanted += concept[1].probability * wanted**0.5 + (concept[0] in MAIN)
        return max(wanted, WANTED_SPARE) if self.is_typed(at) or at in self._steady_facts else wanted

    @cached_property
    def _steady_facts(self) -> set[int]:
        """A sample is often of one brand or one town. A usual field under its own label will differ on later pages."""
        owned = {name for name, _ in self.concepts.values()}
        usual = (name for name, each in self.vocabulary.concepts.items() if each.usual and name not in owned)
        firsts = (each for name in usual for each in self.guesses.get(name, ())[:1] if self._is_fixed(each.place))
        return {
            each.place
            for each in firsts
            if self.is_labelled(each.place)
            and each.probability >= DOUBTED
            and each.pairing.features.get("named", 0) > WEAK
        }

    def _is_fixed(self, at: int) -> bool:
        cells = self.facts[at].evidence.cells
        return len(cells) >= VARIED and len(set(cells) - {()}) == 1

    def _least(self, at: int) -> float:
        traits = self.facts[at].traits
        is_extra = any(traits.get(name) for name in ("link_address", "image_address", "tooltip"))
        if self._is_fixed(at) or (is_extra and at not in self.concepts and not traits.get("column_heading")):
            return WANTED_SPARE
        is_member = traits.get("in_struct") and traits.get("schema_org")
        return WANTED_LABELLED if is_member or self.is_labelled(at) else WANTED

    def _spelled_out(self, kept: Sequence[int]) -> dict[int, str]:
        """The lines that say no more than their parts. A piece that nothing names is no better than its line."""
        cells = {at: self.facts[at].evidence.cells for at in kept}
        parts = {at for at in kept if at in self.concepts or not self._is_bare_piece(at)}
        lines = (at for at in kept if at not in self.concepts and not self.is_typed(at) and not self.is_labelled(at))
        return {
            at: "its parts are columns"
            for at in lines
            if adds_nothing(cells[at], [cells[part] for part in self.facts[at].parts if part in parts])
        }

    def _is_bare_piece(self, at: int) -> bool:
        return bool(self.facts[at].traits.get("piece")) and all(vote.score < 0.4 for vote in self._votes[at])

    def _is_nameless(self, at: int, name: Name) -> bool:
        is_own = any(column_name(vote.name) == name.name for vote in self.study.proposals[self.study.drafts[at]])
        return bool(_NAMELESS.search(name.name)) and not (is_own and (self.is_labelled(at) or self.is_typed(at)))

    def _stays(self, at: int, named: Collection[int], kept: Collection[int]) -> bool:
        """Whether a nameless value is likely to be wanted, and no column with a name has it or stands for it."""
        facts = self.facts[at]
        if self.is_typed(at):
            return True
        kinds = facts.looks.keys() & {"url", "image"}
        holders = (other for other in facts.holders if self.wanted[other] >= self.wanted[at] or other in self.concepts)
        wholes = kept if self._is_bare_piece(at) else named
        if any(other in wholes for other in holders) or any(kinds & self.facts[other].looks.keys() for other in named):
            return False
        if not self.is_labelled(at):
            return self.wanted[at] >= WANTED_NAMELESS
        # It has another column's label, so it is likely that one in another form or place.
        is_form = any(self.is_labelled(other) for other in (*facts.parts, *facts.copies) if other in named)
        return not is_form and self.wanted[at] >= (WANTED_NAMELESS if self._is_small else OWN_VERSION)

    @cached_property
    def _is_small(self) -> bool:
        return len(self.facts) <= FEW_DRAFTS or any(facts.traits.get("in_list") for facts in self.facts.values())

    def is_labelled(self, at: int) -> bool:
        return any(each.source == "label" and each.score >= LABELLED for each in self._votes[at])

    def is_typed(self, at: int) -> bool:
        """Whether the pages' author made it a column: it is a table's cell, or a key of a JSON response."""
        traits = self.facts[at].traits
        if traits.get("json_response") or not (traits.get("in_list") and traits.get("column_heading")):
            return bool(traits.get("json_response"))
        whole = not any(traits.get(name) for name in ("piece", "tooltip", "link_address", "image_address", "hidden"))
        return whole and any(clue.source == "label" and clue.strength > 0.9 for clue, _ in self.facts[at].clues)

    @cached_property
    def _votes(self) -> dict[int, list[Proposal]]:
        if not self.leads:
            return {at: self.study.proposals[self.study.drafts[at]] for at in self.facts}
        return credible_votes(self.study, self.facts, self.wanted, self.vocabulary)

    def _proposals(self) -> Mapping[Draft, Sequence[Proposal]]:
        """The labellers' votes, with the model's for each draft's concept and against those that it doubts."""
        found, concepts = dict(self.study.proposals), self.vocabulary.concepts
        owners = {name: at for at, (name, _) in self.concepts.items()}
        likelihood = {(name, each.place): each.probability for name, ranked in self.guesses.items() for each in ranked}
        for at, votes in self._votes.items():
            draft = self.study.drafts[at]
            found[draft] = own = list(votes)
            if draft.group is not None:
                continue
            if concept := self.concepts.get(at):
                name, guess = concept
                leads = self.leads and not (self.is_typed(at) or keeps_own_name(name, votes, self.vocabulary))
                own += [Proposal(draft, name, FIRST if leads else LAST, "; ".join(reasons_for(guess)), "meaning")]
            if self.leads and not self.is_typed(at):
                for name in {name_from(each.name, draft) for each in votes} & concepts.keys():
                    # A list of prices is those of other offers.
                    if owners.get(name, at) != at or (draft.many and name not in owners and is_single(concepts[name])):
                        own += [Proposal(draft, name, TAKEN, "", "meaning")]
                    elif likelihood.get((name, at), 0.0) < DOUBTED and (concepts[name].usual or concepts[name].near):
                        own += [Proposal(draft, name, AGAINST, "", "meaning")]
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
        main = {at: MAIN.index(name) for at, (name, _) in self.concepts.items() if name in MAIN}
        return sorted(kept, key=lambda at: (main.get(at, len(MAIN)), at not in front, at))
