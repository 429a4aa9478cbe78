"""The drafts that say no more than a better one."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from untemplate.learning.meaning.facts import Facts
from untemplate.learning.meaning.overlaps import is_version
from untemplate.learning.meaning.twins import value_key
from untemplate.model.induction import Draft
from untemplate.model.records import texts
from untemplate.model.wrapper import REPEATS

NEARLY_ALL = 0.9
MOSTLY = 0.6  # of its values, for one that nothing names to be a copy
RECORDS_COMPARED = 100
OWN_VERSION = 0.8  # wanted so surely, a short text stays beside another version of it, as a name with its brand
PROSE = 7.0
LONG = 3.8  # log2 of a text's length, for it to have versions


def repeats(
    ranked: Sequence[int],
    table: Mapping[int, Facts],
    drafts: Sequence[Draft],
    unwanted: Collection[int],
    sure: Collection[int],
    wanted: Mapping[int, float],
) -> dict[int, str]:
    """By place. The best comes first in `ranked`. One that is `sure` gives way only to its very copy."""
    found: dict[int, str] = {}
    kept: dict[tuple[int, str], list[tuple[int, list[str]]]] = {}
    places: list[int] = []
    long: list[list[str]] = []
    for at in ranked:
        values = drafts[at].values
        keys = [value_key(tuple(texts(v)[:12])) if v else "" for v in values[:: 1 + len(values) // RECORDS_COMPARED]]
        filled = [record for record, key in enumerate(keys) if key]
        rivals = {other: theirs for record in filled[:3] for other, theirs in kept.get((record, keys[record]), ())}
        same = (
            o for o, theirs in rivals.items() if sum(keys[r] == theirs[r] for r in filled) >= NEARLY_ALL * len(filled)
        )
        if any(not _are_two_facts(table[at], table[other]) for other in same):
            found[at] = REPEATS
        elif at not in unwanted:
            if at not in sure and any(table[at].copies.get(other, 0) >= MOSTLY for other in places):
                found[at] = REPEATS
                continue
            is_long = table[at].traits["length"] > LONG
            is_own = at in sure or (wanted[at] >= OWN_VERSION and _is_short_text(table[at]))
            if is_long and not is_own and any(is_version(keys, theirs) for theirs in long):
                found[at] = "it is another version of a column"
                continue
            places.append(at)
            long += [keys] if is_long else []
            for record in filled:
                kept.setdefault((record, keys[record]), []).append((at, keys))
    return found


def _is_short_text(facts: Facts) -> bool:
    return facts.traits["length"] < PROSE and not any(map(facts.traits.get, ("tooltip", "title_tag", "meta_content")))


def _are_two_facts(*facts: Facts) -> bool:
    """Short values under different labels may agree on a small sample, as a width and a height do."""
    if all(each.traits.get("in_list") and each.traits.get("column_heading") for each in facts):
        labels = [{clue.text for clue in each.evidence.clues if clue.source == "label"} for each in facts]
        return all(labels) and labels[0] != labels[1]
    if len({cell for cell in facts[0].evidence.cells if cell}) > 3 or facts[0].traits["length"] > 4:
        return False
    labels = [{clue.text for clue in each.evidence.clues if clue.source in ("label", "key")} for each in facts]
    same_source = facts[0].traits.get("json") == facts[1].traits.get("json")
    return same_source and all(labels) and labels[0].isdisjoint(labels[1])
