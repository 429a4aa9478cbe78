"""Of two forms of a value, such as a text and its piece, one is plainly the better answer to some questions.

The corpus's truth counts either as right, or has too few such values, so no model learns this from it.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence

from untemplate.learning.looks import looks_of
from untemplate.learning.meaning.facts import Facts
from untemplate.learning.text_tokens import TIME
from untemplate.values.single import is_one_value

WEEKDAY = 12  # characters; more beside a date are another value
_OF_A_MOMENT = {"date": {"date", "time", "year"}, "time": {"time"}}
_STAMP = re.compile(r"(\d{4})-\d\d-\d\d(.*)")
_RANGE = re.compile(r"\s-\s|[–—]")


def better_forms(sought: Sequence[str], table: Mapping[int, Facts], among: Collection[int]) -> dict[int, int]:
    """For each draft that should give way, the place of the one that it gives way to."""
    if sought and sought[0] in _OF_A_MOMENT:
        return _exact_parts(sought[0], table, among) | (_stamps(table, among) if sought[0] == "date" else {})
    if sought and sought[0] in ("count", "number"):
        return _counts_in_headings(table, among)
    return _whole_headings(table, among) if "title" in sought[:1] else {}


def _stamps(table: Mapping[int, Facts], among: Collection[int]) -> dict[int, int]:
    """The date is the `datetime` of "3 hours ago" or "3 May", which says which day is meant."""
    stamps = {at: stamp for at in among if (stamp := table[at].evidence.stamp) is not None and stamp in among}
    return {at: stamp for at, stamp in stamps.items() if _says_more(table[stamp], table[at])}


def _says_more(stamp: Facts, shown: Facts) -> bool:
    """It has the year that some text lacks, and no text has a time or a last day that it lacks."""
    lacks_year = False
    for given, texts in zip(stamp.evidence.cells, shown.evidence.cells, strict=True):
        if texts:
            found = _STAMP.fullmatch(given[0]) if len(given) == len(texts) == 1 else None
            if not found or _RANGE.search(texts[0]) or (not found[2] and re.search(TIME, texts[0])):
                return False
            lacks_year |= found[1] not in texts[0]
    return lacks_year


def _headings_of_pieces(table: Mapping[int, Facts], among: Collection[int]) -> dict[int, int]:
    """For each draft that is cut from a heading, the place of that heading."""
    found: dict[int, int] = {}
    for at in (each for each in among if table[each].traits.get("piece") and table[each].traits.get("heading")):
        holders = (table[at].evidence.whole, *table[at].holders)
        for whole in (each for each in holders if each is not None and each in among):
            if table[whole].traits.get("heading") and not table[whole].traits.get("piece"):
                found.setdefault(at, whole)
    return found


def _whole_headings(table: Mapping[int, Facts], among: Collection[int]) -> dict[int, int]:
    """The title is "2 bed flat in Leeds", and not the "Leeds" that is cut from it."""
    found = {}
    for at, whole in _headings_of_pieces(table, among).items():
        pairs = zip(table[at].evidence.cells, table[whole].evidence.cells, strict=True)
        texts = [(own[0], outer[0]) for own, outer in pairs if own and outer]
        is_minor = 2 * sum(len(own) for own, _ in texts) < sum(len(outer) for _, outer in texts)
        if is_minor and not any(outer.startswith(own) for own, outer in texts):
            found[at] = whole
    return found


def _counts_in_headings(table: Mapping[int, Facts], among: Collection[int]) -> dict[int, int]:
    """That title has the word for bedrooms, but their number is its piece "2"."""
    numbers = [pair for pair in _headings_of_pieces(table, among).items() if table[pair[0]].traits["digits"] == 1]
    return {whole: at for at, whole in numbers} if len(numbers) == 1 else {}


def _exact_parts(look: str, table: Mapping[int, Facts], among: Collection[int]) -> dict[int, int]:
    """The date is "3 May 2025", and not the line "Ann Lee on 3 May 2025"."""
    found = {}
    for at in (each for each in among if table[each].looks.get(look, 0) > 0.5):
        parts = [part for part in table[at].parts if part in among and _is_just(look, table[part])]
        longest = max(parts, key=lambda part: table[part].traits["length"], default=None)
        if longest is not None and _holds_another_value(table[at], table[longest], look):
            found[at] = longest
    return found


def _is_just(look: str, facts: Facts) -> bool:
    if facts.looks.get(look, 0) <= 0.5 or (look == "time" and "date" in facts.looks):
        return False
    return all(len(cell) == 1 and is_one_value(cell[0]) for cell in facts.evidence.cells if cell)


def _holds_another_value(line: Facts, part: Facts, look: str) -> bool:
    """Not if the rest may belong to the same moment, or if the part is missing where the line is not."""
    pairs = [pair for pair in zip(line.evidence.cells, part.evidence.cells, strict=True) if pair[0]]
    if not all(inner for _, inner in pairs):
        return False
    rests = {outer[0].replace(inner[0], "").strip() for outer, inner in pairs} - {""}
    is_other = all(_OF_A_MOMENT[look].isdisjoint(looks_of(rest)) for rest in rests)
    return len(rests) > 1 and is_other and max(map(len, rests)) > WEEKDAY
