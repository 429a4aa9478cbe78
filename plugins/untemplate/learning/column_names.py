"""Adds up the labellers' votes, and gives each column a unique snake_case name.

Names are handed out in the order of their votes. A column whose best name is taken gets its next, if that is nearly
as good, or else a number. Links and pieces of texts are named after their text.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from untemplate.model.induction import Candidate, Draft, Induction, Proposal
from untemplate.model.records import texts
from untemplate.model.wrapper import Alternative
from untemplate.registry import Configured
from untemplate.spec.names import MAX_NAME, column_name

MAX_WORDS = 4  # a name is typed in queries
MIN_SCORE = 0.1  # less than any labeller's last resort is chance
MIN_GROUP_SCORE = 0.15  # with less, "items" misleads no one
MIN_PIECE_SCORE = 0.25  # with less, "title_part" says more
SUPPORT = 0.25  # the share of its score that "date" gives to "date filed"
NEARLY_AS_GOOD = 0.6  # of the best name's score, for the next to beat a numbered one
WEAK_NAME = 0.4  # a name with less, which another column has too, would only mislead
UNNAMED = "text"

_SMALL_WORDS = frozenset({"a", "an", "and", "for", "in", "of", "on", "or", "the", "this", "to"})
_NUMBER = re.compile(r"_\d+$")
_FORMATS = frozenset({"url", "image", "number"})
_BY = frozenset({"by", "von", "par", "por", "door", "av"})
_MAIN_TEXTS = frozenset({"title", "name", "headline", UNNAMED})  # their link is the record's `url`
_KINDS = {"href": "url", "src": "image", "alt": "alt", "title": "tooltip", "class": "class"}
_SAYS_KIND = frozenset({"url", "link", "image", "photo", "picture", "logo", "thumbnail", "alt", "email", "phone"})


@dataclass(frozen=True)
class Name:
    name: str
    group: str | None
    evidence: tuple[str, ...]
    confidence: float | None = None
    runners_up: tuple[Alternative, ...] = ()


class Vote(NamedTuple):
    name: str
    score: float
    evidence: tuple[str, ...]
    is_concept: bool = False  # the field model gave it, so it is better than another's name with a number


def proposals_for(
    labellers: Sequence[Configured], candidate: Candidate, task: Induction
) -> dict[Draft, list[Proposal]]:
    proposals: dict[Draft, list[Proposal]] = {draft: [] for draft in candidate.drafts}
    for labeller in labellers:
        for proposal in labeller.call("label_assign", candidate=candidate, task=task) or ():
            proposals.get(proposal.draft, []).append(proposal)
    return proposals


def name_drafts(
    labellers: Sequence[Configured], candidate: Candidate, task: Induction, taken: Collection[str] = ()
) -> dict[Draft, Name]:
    """A name for each of the candidate's drafts. `taken` are the table's other columns."""
    return names_for(candidate.drafts, proposals_for(labellers, candidate, task), bases_of(candidate.drafts), taken)


def names_for(
    drafts: Sequence[Draft],
    proposals: Mapping[Draft, Sequence[Proposal]],
    bases: Mapping[Draft, Draft],
    taken: Collection[str] = (),
) -> dict[Draft, Name]:
    votes = {draft: tally(draft, proposals[draft]) for draft in drafts}
    members: dict[str | None, list[Draft]] = defaultdict(list)
    for draft in drafts:
        members[draft.group].append(draft)
    used = set(taken)
    plain = members.pop(None, [])
    # A list of structs competes for its name with the plain columns. Its best member stands in for it.
    leaders = {group: max(own, key=lambda draft: draft.worth) for group, own in members.items()}
    outer = votes | {leaders[group]: _group_votes(own, votes) for group, own in members.items()}
    chosen = _hand_out(plain, list(leaders.values()), outer, bases, used)
    names = {draft: Name(chosen[draft].name, None, chosen[draft].evidence) for draft in plain}
    for group, own in members.items():
        name = chosen[leaders[group]].name
        inner = _hand_out(own, [], {draft: _within(name, votes[draft]) for draft in own}, bases, set())
        names |= {draft: Name(vote.name, name, vote.evidence) for draft, vote in inner.items()}
    return {draft: names[draft] for draft in drafts}


def tally(draft: Draft, proposals: Sequence[Proposal]) -> list[Vote]:
    """The draft's names, the best first."""
    by_name: dict[str, list[Proposal]] = defaultdict(list)
    for proposal in proposals:
        if name := name_from(proposal.name, draft):
            by_name[name].append(proposal)
    own = {name: _combined([each.score for each in found]) for name, found in by_name.items()}
    votes = [
        Vote(
            name,
            score + SUPPORT * min(score, max((own[other] for other in own if _says_less(other, name)), default=0)),
            tuple(dict.fromkeys(part for each in by_name[name] for part in each.evidence.split("; ") if part)),
            any(each.source == "meaning" for each in by_name[name]),
        )
        for name, score in own.items()
        if score >= MIN_SCORE
    ]
    return sorted(votes, key=lambda vote: (-vote.score, vote.name))


def _combined(scores: list[float]) -> float:
    """Labellers often see the same cause, so each further vote counts half as much as the one before.

    A vote against a name defeats it, unless a stronger one is for it.
    """
    if -min(scores) > max(scores):
        return 0.0
    return sum(score / 2**rank for rank, score in enumerate(sorted(scores, reverse=True)) if score > 0)


def _stems(name: str) -> set[str]:
    return {word.removesuffix("s") for word in name.split("_")}


def _says_less(name: str, other: str) -> bool:
    return name != other and _stems(name) <= _stems(other)


def name_from(phrase: str, draft: Draft) -> str:
    return _name_from(phrase, draft.attribute)


@lru_cache(maxsize=4096)
def _name_from(phrase: str, attribute: str | None) -> str:
    words = column_name(phrase).split("_")
    if len(words) == 1 and words[0] in _BY:
        words = ["author"]
    if len(words) > MAX_WORDS:
        words = [word for word in words if word not in _SMALL_WORDS][:MAX_WORDS]
    kind = _KINDS.get(attribute or "")
    if kind and any(words) and kind not in words and (kind not in ("url", "image") or _SAYS_KIND.isdisjoint(words)):
        words = [*words[: MAX_WORDS - 1], kind]
    return column_name(" ".join(words))


def _group_votes(drafts: Sequence[Draft], votes: Mapping[Draft, list[Vote]]) -> list[Vote]:
    """The members' names, each weighed by its member's share of the text."""
    volumes = {draft: 0 if draft.attribute or draft.whole else sum(map(len, draft.texts)) for draft in drafts}
    found: dict[str, Vote] = {}
    for draft, volume in volumes.items():
        for vote in votes[draft]:
            known = found.get(vote.name, vote._replace(score=0))
            weight = volume / max(1, sum(volumes.values()))
            found[vote.name] = known._replace(score=known.score + vote.score * weight)
    good = [vote for vote in found.values() if vote.score >= MIN_GROUP_SCORE and vote.name not in _FORMATS]
    return sorted(good, key=lambda vote: (-vote.score, vote.name)) or [Vote("items", 0, ())]


def _within(group: str, votes: list[Vote]) -> list[Vote]:
    """A member's names, less the words that its group's name says already."""
    said = _stems(group)
    rests = ("_".join(w for w in vote.name.split("_") if w.removesuffix("s") not in said) for vote in votes)
    return [vote._replace(name=column_name(rest)) for vote, rest in zip(votes, rests, strict=True) if rest]


def _hand_out(
    drafts: Sequence[Draft],
    leaders: Sequence[Draft],
    votes: Mapping[Draft, list[Vote]],
    texts_of: Mapping[Draft, Draft],
    used: set[str],
) -> dict[Draft, Vote]:
    chosen = {draft: Vote(draft.name, 1, ("the spec's `fields`",)) for draft in drafts if draft.name}
    used.update(vote.name for vote in chosen.values())
    among = set(drafts)
    bases = {draft: texts_of[draft] for draft in drafts if texts_of.get(draft) in among}

    def rank(draft: Draft) -> tuple[int, float]:
        best = votes[draft][0].score if votes[draft] else 0.0
        # A piece with a label of its own competes as any column does: "12" is a better `pages` than "Pages: 12".
        waits = int(draft in bases and not _own_votes(draft, bases[draft], votes))
        if draft not in bases and draft.attribute == "href":
            waits = 2  # `url` is first the title's link
        weight = 0 if waits == 1 else 0.8 + 0.1 * min(draft.worth, 2) + 0.05 * draft.many  # pieces go in page order
        return waits, -best * weight

    for draft in sorted((draft for draft in (*drafts, *leaders) if draft not in chosen), key=rank):
        options = votes[draft]
        if draft in bases and bases[draft] in chosen:
            options = _derived(draft, chosen[bases[draft]].name, _own_votes(draft, bases[draft], votes), options)
        elif options and any(vote.name == options[0].name and _holds(draft, it) for it, vote in chosen.items()):
            options = [options[0]._replace(name=column_name(f"{options[0].name} text"))]
        chosen[draft] = _free(options or [Vote(UNNAMED, 0, ())], used)
        used.add(chosen[draft].name)
    return chosen


def bases_of(drafts: Sequence[Draft]) -> dict[Draft, Draft]:
    """For a draft, the one whose text it is cut from, or whose link it is."""
    wholes = [draft for draft in drafts if draft.attribute is None and draft.whole is None]
    holders = {node: at for at, draft in reversed(list(enumerate(wholes))) for node in draft.nodes[:20]}
    bases = {draft: draft.whole for draft in drafts if draft.whole}
    for draft in drafts:
        if draft.attribute == "href" and draft.nodes and (link := draft.nodes[0]).text:
            near = (*link.walk(), *(above for above in link.ancestors() if above.text == link.text))
            if places := [holders[node] for node in near if node in holders]:
                bases[draft] = wholes[min(places)]
    return bases


def _holds(draft: Draft, other: Draft) -> bool:
    """Whether the other's value is a part of this one's text, as a price is of its line."""
    pairs = zip(map(texts, draft.values[:20]), map(texts, other.values[:20]), strict=False)
    found = [inner[0] in outer[0] and inner != outer for outer, inner in pairs if outer and inner]
    return not draft.attribute and not draft.group and 2 * sum(found) > len(found)


def _own_votes(draft: Draft, base: Draft, votes: Mapping[Draft, list[Vote]]) -> list[Vote]:
    """A piece's names that fit it better than they fit the whole text."""
    whole = {vote.name: vote.score for vote in votes[base]}
    own = [vote for vote in votes[draft] if vote.score > max(whole.get(vote.name, 0), MIN_PIECE_SCORE)]
    return [] if draft.attribute else own


def _derived(draft: Draft, base: str, own: list[Vote], others: list[Vote]) -> list[Vote]:
    if own:
        return [own[0], own[0]._replace(name=column_name(f"{base} {own[0].name}"))] if own[0].name not in base else own
    if not draft.attribute and _NUMBER.sub("", base) == UNNAMED:
        return others
    if not draft.attribute:
        is_code = any(vote.name == "number" and vote.score > MIN_SCORE for vote in others)
        kind = "number" if is_code and "number" not in base else "part"
        return [Vote(column_name(f"{base} {kind}"), 1, (f"a piece of the column {base!r}",))]
    kind = next((vote.name for vote in others[:1] if vote.name in ("email", "phone")), "url")
    names = [kind, f"{base} {kind}"] if _NUMBER.sub("", base) in _MAIN_TEXTS or kind != "url" else [f"{base} {kind}"]
    names = ["link"] if base == "url" else names
    return [Vote(column_name(name), 1, (f"the link of the column {base!r}",)) for name in names]


def _free(options: list[Vote], used: set[str]) -> Vote:
    best = options[0]
    for vote in options:
        if vote.name not in used and (vote.score >= NEARLY_AS_GOOD * best.score or best.score < WEAK_NAME):
            return vote
    if concept := next((vote for vote in options if vote.is_concept and vote.name not in used), None):
        return concept
    if 0 < best.score < WEAK_NAME and best.name not in (*_FORMATS, "description"):
        return _free([Vote(UNNAMED, 0, ())], used)
    numbered = (f"{best.name[: MAX_NAME - 4].rstrip('_')}_{number}" for number in count(2))
    return best._replace(name=next(name for name in numbered if name not in used))
