"""What the columns that a table has so far already say of a further draft."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from untemplate.learning.meaning.facts import Facts
from untemplate.learning.meaning.overlaps import RECORDS_COMPARED, is_version, rest_of
from untemplate.learning.meaning.twins import value_key
from untemplate.model.induction import Draft
from untemplate.model.records import texts

NEARLY_ALL = 0.9
KEYS_COMPARED = 100
LONG = 3.8  # log2 of a text's length, for it to have versions
KINDS = ("url", "image", "date", "time", "money", "prose", "rating", "duration", "area")
_TOKEN = re.compile(r"0*(\d+|[^\W\d_]+)")


class Kept:
    """The places of the drafts that are in the table."""

    def __init__(self, table: Mapping[int, Facts], drafts: Sequence[Draft]) -> None:
        self.places: list[int] = []
        self._table, self._drafts = table, drafts
        self._keys, self._words = cache(self._keys_of), cache(self._words_of)
        self._by_key: dict[tuple[int, str], list[int]] = defaultdict(list)
        self._by_word: dict[tuple[int, str], list[int]] = defaultdict(list)
        self._kinds: Counter[str] = Counter()

    def add(self, at: int) -> None:
        self.places.append(at)
        self._kinds.update(self._kinds_of(at))
        for cell in enumerate(self._keys(at)):
            self._by_key[cell].append(at)
        for word in self._words(at):
            self._by_word[word].append(at)

    def repeats(self, at: int) -> bool:
        keys = self._keys(at)
        filled = [record for record, key in enumerate(keys) if key]
        rivals = {other for record in filled[:3] for other in self._by_key.get((record, keys[record]), ())}
        agreeing = {other: sum(keys[record] == self._keys(other)[record] for record in filled) for other in rivals}
        return any(
            count >= NEARLY_ALL * len(filled)
            and not _are_two_facts(self._table[at], self._table[other], ever_differ=count < len(filled))
            for other, count in agreeing.items()
        )

    def holding(self, at: int, share: float) -> list[int]:
        """The other columns that have this share of its words, in the same records."""
        words = self._words(at)
        return [other for other, count in self._shared(at).items() if other != at and count >= share * len(words)]

    def is_version(self, at: int, other: int) -> bool:
        """Whether it is a long text that is mostly the other's, cut short or with a little added."""
        return (
            self._table[at].traits["length"] > LONG
            and not self._words(at).isdisjoint(self._words(other))
            and is_version(self._keys(at), self._keys(other))
        )

    def features(self, at: int) -> dict[str, float]:
        """Each from 0 to 1."""
        facts, words, group = self._table[at], self._words(at), self._drafts[at].group
        shared = self._shared(at)
        parts = [self._table[part].evidence.cells for part in facts.parts if part in self.places]
        return {
            "copies_a_column": max((share for o, share in facts.copies.items() if o in self.places), default=0.0),
            "version_of_a_column": any(self.is_version(at, other) for other, _ in shared.most_common(3)),
            "words_in_the_table": sum(word in self._by_word for word in words) / max(1, len(words)),
            "inside_a_column": any(holder in self.places for holder in facts.holders),
            "share_in_columns": 1 - rest_of(facts.evidence.cells, parts).share if parts else 0.0,
            "joins_a_struct": group is not None and any(self._drafts[other].group == group for other in self.places),
            "kind_is_there": min(1.0, max((self._kinds[kind] for kind in self._kinds_of(at)), default=0) / 2),
        }

    def _shared(self, at: int) -> Counter[int]:
        return Counter(other for word in self._words(at) for other in self._by_word.get(word, ()))

    def _kinds_of(self, at: int) -> list[str]:
        return [kind for kind in KINDS if self._table[at].looks.get(kind, 0) > 0.5]

    def _keys_of(self, at: int) -> list[str]:
        values = self._drafts[at].values
        return [value_key(tuple(texts(v)[:12])) if v else "" for v in values[:: 1 + len(values) // KEYS_COMPARED]]

    def _words_of(self, at: int) -> set[tuple[int, str]]:
        """Each with its record. An address is one word."""
        facts = self._table[at]
        cells = [cell for cell in enumerate(facts.evidence.cells[: 2 * RECORDS_COMPARED]) if cell[1]]
        if facts.looks.keys() & {"url", "image"}:
            return {(record, cell[0].rpartition("/")[2].partition("?")[0]) for record, cell in cells}
        return {(record, word) for record, cell in cells for word in _TOKEN.findall(" ".join(cell)[:400].casefold())}


def _are_two_facts(*facts: Facts, ever_differ: bool) -> bool:
    """Values under different labels may agree on a small sample, as a film's director and its writer do."""
    if all(each.traits.get("in_list") and each.traits.get("column_heading") for each in facts):
        labels = [{clue.text for clue in each.evidence.clues if clue.source == "label"} for each in facts]
        return all(labels) and labels[0] != labels[1]
    are_few = len({cell for cell in facts[0].evidence.cells if cell}) <= 3 and facts[0].traits["length"] <= 4
    labels = [{clue.text for clue in each.evidence.clues if clue.source in ("label", "key")} for each in facts]
    same_source = facts[0].traits.get("json") == facts[1].traits.get("json")
    is_labelled = all(each.traits.get("labelled") for each in facts)
    return (
        (are_few or (ever_differ and is_labelled)) and same_source and all(labels) and labels[0].isdisjoint(labels[1])
    )
