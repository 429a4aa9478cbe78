"""The table that a person would have typed: the wanted columns, each once, the main ones first, under true names."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from untemplate.learning import fitted
from untemplate.learning.column_names import WEAK_NAME, Name, name_from, names_for, tally
from untemplate.learning.meaning import selection
from untemplate.learning.meaning.answers import ASKED, Guess, guesses
from untemplate.learning.meaning.assignment import Concepts, assigned
from untemplate.learning.meaning.facts import Facts, facts_of
from untemplate.learning.meaning.question import is_single, question_for
from untemplate.learning.meaning.reasons import reasons_for
from untemplate.learning.meaning.repeats import Kept
from untemplate.learning.meaning.selection import Entrant
from untemplate.learning.meaning.study import Study
from untemplate.learning.meaning.surplus import surplus
from untemplate.learning.meaning.votes import AGAINST, FIRST, LAST, MAIN, PLAIN, TAKEN, credible_votes, keeps_own_name
from untemplate.learning.meaning.wanted_features import wanted_features
from untemplate.learning.vocabulary import Vocabulary
from untemplate.learning.vocabulary.lexicon import WEAK
from untemplate.model.induction import Draft, Proposal, WantedField
from untemplate.model.records import texts
from untemplate.model.wrapper import REPEATS
from untemplate.spec.names import column_name

POSSIBLE = 0.03  # a draft that is wanted less is not asked what it is
DOUBTED = 0.3  # with less, a class or a format alone doesn't give it a concept's name
DOUBTED_RARE = 0.1  # for a concept that only its words can show
FRONT = 12  # columns that fit on a screen
LABELLED = 0.55  # of a vote, for it to be the value's own label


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

    @cached_property
    def facts(self) -> dict[int, Facts]:
        return facts_of(self.study.evidence, self.vocabulary)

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
        concepts = [
            name for name, each in self.vocabulary.concepts.items() if each.usual or name in named or each.beside
        ]
        asked = (question_for(WantedField(name), self.vocabulary) for name in concepts)
        return {each.name: guesses(each, likely, self.vocabulary, ASKED * (each.name in PLAIN)) for each in asked}

    @cached_property
    def concepts(self) -> Concepts:
        return assigned(self.guesses, self.facts, self._votes, self.vocabulary)

    @cached_property
    def entrants(self) -> list[Entrant]:
        """The drafts that have a chance, the likeliest first."""
        drafts, proposals = self.study.drafts, self._proposals(self.concepts)
        concepts = {at: name for at, (name, _) in self.concepts.items()}
        firsts = sorted((ranked[0] for ranked in self.guesses.values() if ranked), key=lambda each: each.probability)
        best = {each.place: each.probability for each in firsts}
        return [
            Entrant(
                at,
                self.wanted[at],
                vote=next(iter(tally(drafts[at], proposals[drafts[at]])), None),
                concept=concepts.get(at, ""),
                guess=best.get(at, 0.0),
                is_rival=any(self.facts[at].concepts.get(name, 0) > WEAK for name in concepts.values()),
                is_labelled=self.is_labelled(at),
                is_owed=concepts.get(at) in MAIN or self.is_typed(at),
            )
            for at in self._ranked
            if drafts[at] not in self.study.spare and (self.wanted[at] >= POSSIBLE or self.is_typed(at))
        ]

    @cached_property
    def choices(self) -> list[Choice]:
        """Every draft that may be data: those of the table in its order, and then those that are left out."""
        drafts, ranked, taken = self.study.drafts, self._ranked, self._taken
        table = Kept(self.facts, drafts)
        left_out = selection.left_out(self.entrants, self.facts, table)
        names = self._names(table.places, self._concepts_among(table.places))
        sure = {at for at in table.places if at in self.concepts or self.is_typed(at) or self.is_labelled(at)}
        found = surplus({at: names[drafts[at]].name for at in table.places}, self.facts, table, sure)
        owed = {each.place for each in self.entrants if each.is_owed}
        left_out |= {at: reason for at, reason in found.items() if at not in owed}
        hopeless = set(ranked).difference(table.places, left_out)
        left_out |= {at: REPEATS if table.repeats(at) else selection.UNLIKELY for at in hopeless}
        kept = sorted(set(ranked).difference(left_out)) or ranked[:1]
        self._dissolve_groups(kept)
        concepts = self._concepts_among(kept)
        proposals = self._proposals(concepts)
        names = names_for([drafts[at] for at in kept], proposals, self.study.bases, taken)
        rest = [at for at in ranked if at not in kept]
        used = {*taken, *(name for each in names.values() for name in (each.name, each.group) if name)}
        used |= self.vocabulary.concepts.keys() if self.leads else set()
        names |= names_for([drafts[at] for at in rest], proposals, self.study.bases, used)
        for at, (concept, guess) in concepts.items():
            if names[drafts[at]].name == concept:
                names[drafts[at]] = replace(names[drafts[at]], confidence=round(guess.probability, 2))
        front = [Choice(at, drafts[at], names[drafts[at]], self.wanted[at]) for at in self._ordered(kept, concepts)]
        return front + [Choice(at, drafts[at], names[drafts[at]], self.wanted[at], left_out[at]) for at in rest]

    def names_of(self, drafts: Sequence[Draft]) -> dict[Draft, Name]:
        """For some of the drafts, as columns beside the `taken` ones."""
        return names_for(drafts, self._proposals(self.concepts), self.study.bases, self._taken)

    def successor(self, name: str) -> str | None:
        """The name of the column that the pages' own words would call so."""
        votes = [
            (vote.score, choice.name.name)
            for choice in self.choices
            for vote in self.study.proposals[choice.draft]
            if column_name(vote.name) == name != choice.name.name and not choice.draft.attribute
        ]
        return max(votes)[1] if votes and name not in self.vocabulary.concepts else None

    def _names(self, places: Sequence[int], concepts: Concepts) -> dict[Draft, Name]:
        drafts = [self.study.drafts[at] for at in sorted(places)]
        return names_for(drafts, self._proposals(concepts), self.study.bases, self._taken)

    def _concepts_among(self, kept: Sequence[int]) -> Concepts:
        """A concept whose draft is left out passes to another, and a likely one serves a draft with no other name."""
        among = {name: [each for each in ranked if each.place in kept] for name, ranked in self.guesses.items()}
        nameless = {at for at in kept if not self._has_name(at)}
        return assigned(among, self.facts, self._votes, self.vocabulary, nameless)

    @cached_property
    def _ranked(self) -> list[int]:
        """By how much each is wanted, but that a record's known fields and a table's own columns go first."""

        def worth(at: int) -> float:
            wanted = self.wanted[at]
            if concept := self.concepts.get(at):
                wanted += concept[1].probability * wanted**0.5 + (concept[0] in MAIN)
            return max(wanted, 0.5 * self.is_typed(at))

        return sorted(self.facts, key=lambda at: (self.study.drafts[at] in self.study.spare, -worth(at), at))

    def _has_name(self, at: int) -> bool:
        return any(vote.score >= WEAK_NAME for vote in self._votes[at])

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

    def _proposals(self, concepts: Concepts) -> Mapping[Draft, Sequence[Proposal]]:
        """The labellers' votes, with the model's for each draft's concept and against those that it doubts."""
        found, known = dict(self.study.proposals), self.vocabulary.concepts
        owners = {name: at for at, (name, _) in concepts.items()}
        likelihood = {(name, each.place): each.probability for name, ranked in self.guesses.items() for each in ranked}
        for at, votes in self._votes.items():
            draft = self.study.drafts[at]
            found[draft] = own = list(votes)
            if draft.group is not None:
                continue
            keys = [each for each in votes if each.source == "key"]
            if self.facts[at].traits.get("in_struct") and len(keys) == 2:  # alone, a review's author is no `review`
                words = dict.fromkeys(f"{keys[0].name} {keys[1].name}".split())
                own[:] = [replace(keys[0], name=" ".join(words)), *(each for each in votes if each not in keys)]
            if concept := concepts.get(at):
                name, guess = concept
                leads = self.leads and not (self.is_typed(at) or keeps_own_name(name, votes, self.vocabulary))
                own += [Proposal(draft, name, FIRST if leads else LAST, "; ".join(reasons_for(guess)), "meaning")]
            if self.leads and not self.is_typed(at):
                for name in {name_from(each.name, draft) for each in votes} & known.keys():
                    least = DOUBTED if known[name].usual or known[name].near else DOUBTED_RARE
                    # A list of prices is those of other offers.
                    if owners.get(name, at) != at or (draft.many and name not in owners and is_single(known[name])):
                        own += [Proposal(draft, name, TAKEN, "", "meaning")]
                    elif likelihood.get((name, at), 0.0) < least:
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

    def _ordered(self, kept: Sequence[int], concepts: Concepts) -> list[int]:
        """A table with headings keeps its order. Elsewhere the title leads, and the likeliest follow in page order."""
        if 2 * sum(self.is_typed(at) for at in kept) > len(kept):
            return sorted(kept, key=lambda at: not self.is_typed(at) and len(kept) > FRONT)
        front = [at for at in self._ranked if at in kept][:FRONT]
        main = {at: MAIN.index(name) for at, (name, _) in concepts.items() if name in MAIN}
        return sorted(kept, key=lambda at: (main.get(at, len(MAIN)), at not in front, at))
