"""The columns that say nothing beside a better one, whichever of the two was admitted first."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from itertools import takewhile

from untemplate.learning.column_names import UNNAMED
from untemplate.learning.meaning.facts import Facts
from untemplate.learning.meaning.overlaps import adds_nothing
from untemplate.learning.meaning.repeats import Kept

PART = "it is a part of a column"
VERSION = "it is another version of a column"
SPELLED_OUT = "its parts are columns"
NEARLY_ALL = 0.85  # of a column's words
_NAMELESS = re.compile(rf"(^|_)({UNNAMED}|part|class|alt|number)(_\d+)?$|_\d$")
_WHOLES = ("date", "time", "money")  # a bare number in one of these is its day, its minutes or its cents


def surplus(names: Mapping[int, str], table: Mapping[int, Facts], kept: Kept, sure: Collection[int]) -> dict[int, str]:
    """Why, by place. `names` are in the order of admission. The `sure` have a concept, or a label of their own."""
    named = {at for at, name in names.items() if not _NAMELESS.search(name) or (at in sure and name[-1].isalpha())}
    found: dict[int, str] = {}
    for at in list(names)[::-1]:
        holders = [other for other in kept.holding(at, NEARLY_ALL) if other in named and other not in found]
        is_inside = not set(holders).isdisjoint(table[at].holders)
        if at not in named and holders and (is_inside or not _is_bare_number(table[at])):
            found[at] = PART if is_inside else VERSION
        elif at not in sure and any(
            kept.is_version(at, other) for other in takewhile(at.__ne__, names) if other in named
        ):
            found[at] = VERSION
        elif _is_bare_number(table[at]) and any(_is_whole(table[o]) for o in holders if o in table[at].holders):
            found[at] = PART
    for at in names.keys() - found.keys():
        facts = table[at]
        parts = [table[part].evidence.cells for part in facts.parts if part in named and part not in found]
        is_line = at not in sure and not facts.traits.get("heading") and not _is_whole(facts)
        if is_line and adds_nothing(facts.evidence.cells, parts):
            found[at] = SPELLED_OUT
    return found


def _is_bare_number(facts: Facts) -> bool:
    return facts.traits["digits"] == 1 and facts.traits["length"] < 2


def _is_whole(facts: Facts) -> bool:
    return facts.traits["words"] < 2.1 and any(facts.looks.get(look, 0) > 0.5 for look in _WHOLES)
