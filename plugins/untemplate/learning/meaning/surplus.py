"""The columns that say nothing beside a better one, whichever of the two was admitted first."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from itertools import takewhile

from untemplate.learning.column_names import UNNAMED
from untemplate.learning.meaning.facts import Facts
from untemplate.learning.meaning.overlaps import adds_nothing
from untemplate.learning.meaning.repeats import KINDS, Kept
from untemplate.learning.meaning.votes import EXPLICIT

PART = "it is a part of a column"
VERSION = "it is another version of a column"
SPELLED_OUT = "its parts are columns"
NEARLY_ALL = 0.85  # of a column's words
MAX_NUMBERS = 3  # in one value, as in a date
_NAMELESS = re.compile(rf"(^|_)({UNNAMED}|part|class|alt|number)(_\d+)?$|_\d$")
_WHOLES = ("date", "time", "money")  # a bare number in one of these is its day, its minutes or its cents


def surplus(names: Mapping[int, str], table: Mapping[int, Facts], kept: Kept, sure: Collection[int]) -> dict[int, str]:
    """Why, by place. `names` are in the order of admission. The `sure` have a concept, or a label of their own."""
    named = {at for at, name in names.items() if not _NAMELESS.search(name) or (at in sure and name[-1].isalpha())}
    found: dict[int, str] = {}
    for at in list(names)[::-1]:
        facts = table[at]
        rivals = names if facts.traits.get("lacks_fixed_words") else named
        others = [other for other in kept.holding(at, NEARLY_ALL) if other in rivals and other not in found]
        holders = [other for other in others if other in facts.holders]
        earlier = (other for other in takewhile(at.__ne__, names) if other in named)
        if at not in named and (holders or (others and not _is_bare_number(facts))):
            found[at] = PART if holders else VERSION
        elif at not in sure and (facts.evidence.stamp in named or any(kept.is_version(at, it) for it in earlier)):
            found[at] = VERSION
        elif any(_is_scrap(facts, table[other], other in sure) for other in holders):
            found[at] = PART
    for at in names.keys() - found.keys():
        facts = table[at]
        parts = [table[part] for part in facts.parts if part in named and part not in found]
        is_line = at not in sure and not _is_whole(facts)
        if not facts.traits.get("heading") and (
            (is_line and adds_nothing(facts.evidence.cells, [part.evidence.cells for part in parts]))
            or any(_is_label_and(part, facts) for part in parts)
        ):
            found[at] = SPELLED_OUT
    return found


def _is_scrap(part: Facts, whole: Facts, is_sure: bool) -> bool:
    """As the 12 of "12 Mill Lane" or of "12 May" is, and the "$3" of "$3 million". A date's time is a value."""
    if _is_bare_number(part) and _is_whole(whole):
        return True
    if not is_sure or not part.traits.get("piece") or whole.traits.get("many") or _is_label_and(part, whole):
        return False
    own = (each for each in part.clues if each[0].source == "affix" and each[0] not in whole.evidence.clues)
    if any(clue.strength >= EXPLICIT or 1 in meaning.concepts.values() for clue, meaning in own):
        return False
    is_one_of_many = _kinds(part) and whole.traits["numbers_in_text"] > MAX_NUMBERS
    return _kinds(part) <= _kinds(whole) and not is_one_of_many


def _is_label_and(part: Facts, line: Facts) -> bool:
    """Whether the line is the same few words and then the part, as "Save $2" is. In "EUR 2" they are no label."""
    pairs = [pair for pair in zip(line.evidence.cells, part.evidence.cells, strict=True) if pair[0]]
    starts = {outer[0].removesuffix(inner[0]) if inner else outer[0] for outer, inner in pairs}
    return len(starts) == 1 < len(pairs) and _kinds(line) <= _kinds(part) and part.traits["digits"] > 0


def _kinds(facts: Facts) -> set[str]:
    kinds = KINDS if facts.looks.get("count", 0) > 0.5 else (*KINDS, "code", "citation", "phone")
    return {look for look in kinds if facts.looks.get(look, 0) > 0.5}


def _is_bare_number(facts: Facts) -> bool:
    return facts.traits["digits"] == 1 and facts.traits["length"] < 2


def _is_whole(facts: Facts) -> bool:
    return facts.traits["words"] < 2.1 and any(facts.looks.get(look, 0) > 0.5 for look in _WHOLES)
