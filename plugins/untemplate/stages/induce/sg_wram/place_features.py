"""What an item's shape and surroundings say for and against its being an old column. Most features run from 0 to 1."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import takewhile
from math import asinh, exp, log
from typing import NamedTuple

from untemplate.learning.column_profile import Names, meaning_of, words_of
from untemplate.learning.vocabulary import NOT_THE_MAIN_VALUE, Vocabulary
from untemplate.learning.vocabulary.lexicon import WEAK
from untemplate.model.tree import Node
from untemplate.model.wrapper import Column
from untemplate.stages.induce.sg_wram.items import MAX_COMPARED, Item

NEAR = 200  # characters from the headline, within which all positions are much alike
CLOSE = 0.6  # the nearness from which a word is of the value, and not of the box around it
OWN_PLACE = ("own_name", "own_markup", "anchored")  # the features that differ among the places of one value
# What HTML itself says that these elements hold.
_TAG_CONCEPTS = {
    "<h1>": "title",
    "<h2>": "subtitle",
    "<h3>": "subtitle",
    "<p>": "body",
    "<time>": "date",
    "<address>": "address",
    "<figcaption>": "caption",
}

Former = Mapping[str, set[str]]  # by column id, the keys of what the old layouts still read


class Said(NamedTuple):
    """What some names and labels mean, each with its nearness."""

    concepts: Names
    qualifiers: Names


def shape_features(column: Column, item: Item, is_list: bool) -> dict[str, float]:
    """Several values in a record for a plain column are an over match, and records with none a partial match."""
    old, new, draft = column.profile, item.profile, item.draft
    is_plain, sizes = not (column.many or column.group), min(1.0, abs(log(new.size / old.size)) / 3)
    found = {
        "several": is_plain and new.size > old.size,
        "other_pieces" if is_plain else "other_count": sizes,
        "no_list": not is_plain and new.size == 1 < old.size,
        "emptier": max(0.0, old.fill - new.fill),
        "attribute": new.attribute not in (None, "content", old.attribute),
        "in_frame": min(1.0, -log(min(1.0, max(0.1, draft.standing))) / 2),
        "is_label": item.is_label,
        "piece": draft.whole is not None,
    }
    if item.cut:
        found[item.cut] = 1.0
    if old.link is not None and new.link is not None:
        found["other_link"] = abs(old.link - new.link)
    if old.position is not None and not is_list:
        if new.position is None:
            found["not_shown"] = 1.0
        else:
            found["moved"] = min(1.0, abs(asinh(old.position / NEAR) - asinh(new.position / NEAR)) / 4)
    return found


class Surroundings:
    """Compares labels and markup within one division into records. A name counts the more, the fewer items have it."""

    def __init__(self, items: Sequence[Item], former: Former, vocabulary: Vocabulary) -> None:
        self._former, self._vocabulary = former, vocabulary
        self._of_item, self._of_place = cache(self._item_says), cache(self._place_says)
        self._columns: dict[str, tuple[set[str], Names, Said]] = {}
        distinct = {tuple(item.wholes): item for item in items if item.draft.whole is None}.values()
        self.crowd = log(max(1, len(distinct))) / 6
        self._bearers = Counter(name for item in distinct for name in _close(item.profile.names))
        self._concept_bearers = Counter(name for item in distinct for name in _close(self._of_item(item).concepts))

    def same_place(self, column: Column, item: Item) -> float:
        """How far the item has the values that the old layout reads for the column."""
        former = self._former.get(column.id)
        return len(former & item.keys) / max(len(item.keys), min(len(former), MAX_COMPARED / 2)) if former else 0.0

    def features(self, column: Column, item: Item) -> dict[str, float]:
        old, new = column.profile, item.profile
        words, concepts, before = self._column(column)
        now, own = self._of_item(item), self._of_place(item)
        label = _shared_words(old.labels, new.labels)
        name = max((new.names.get(word, 0.0) * _rarity(self._bearers[word]) for word in words), default=0.0)
        own_name = max([self._means(concepts, own.concepts), *(item.own_names.get(word, 0.0) for word in words)])
        known = concepts.keys() | before.concepts.keys()
        strange = (near for each, near in own.concepts.items() if each not in known)
        return {
            "place": self.same_place(column, item),
            "label": label,
            "other_label": bool(old.labels and new.labels) and not label,
            "name": max(name, self._means(concepts, now.concepts)),
            "meaning": self._means(before.concepts, now.concepts),
            "other_meaning": max(strange, default=0.0) * (1 - own_name),
            "qualified": max((n for each, n in own.qualifiers.items() if each not in before.qualifiers), default=0.0),
            "markup": 1.0 - exp(-0.6 * self._common(old.names, new.names, tags=False)),
            "tag": min(1.0, self._common(old.names, new.names, tags=True)),
            "own_name": own_name,
            "own_markup": 1.0 - exp(-0.6 * self._common(old.names, item.own_names, tags=False)),
            "anchored": min(1.0, max(0.0, item.draft.standing - 1)),
        }

    def _column(self, column: Column) -> tuple[set[str], Names, Said]:
        """The words of its name, what they mean, and what its old surroundings said."""
        if column.id not in self._columns:
            names = [column.name, column.learned_as or ""]
            meant = self._said({}, names)
            known = self._vocabulary.concepts
            near = {other: WEAK * strength for each, strength in meant.concepts.items() for other in known[each].near}
            before = self._said(column.profile.names, [*column.profile.labels, *names])
            self._columns[column.id] = set(words_of(" ".join(names))), near | meant.concepts, before
        return self._columns[column.id]

    def _item_says(self, item: Item) -> Said:
        return self._said(item.profile.names, item.profile.labels)

    def _place_says(self, item: Item) -> Said:
        """Tags apart, since any text may stand in a <p>. Strike-through is a qualifier, as is a class "was"."""
        said = self._said({word: near for word, near in item.own_names.items() if word[0] != "<"}, item.profile.labels)
        if item.draft.nodes and self._is_former(item.draft.nodes[0]):
            said.qualifiers["former"] = 1.0
        return said

    def _is_former(self, place: Node) -> bool:
        while len(place.children) == 1:
            place = place.children[0]
        return any(
            node.tag in ("del", "s", "strike")
            or "former" in self._vocabulary.meaning(node.attr("class") or "", True).qualifiers
            for node in takewhile(lambda each: each.text == place.text, (place, *place.ancestors()))
        )

    def _said(self, names: Mapping[str, float], labels: Sequence[str]) -> Said:
        found = Said({_TAG_CONCEPTS[tag]: near for tag, near in names.items() if tag in _TAG_CONCEPTS}, {})
        marked = ((meaning_of(word, self._vocabulary, True), near) for word, near in names.items() if word[0] != "<")
        for each, near in (*marked, *((meaning_of(text, self._vocabulary), 1.0) for text in labels)):
            for name, strength in each.concepts.items():
                found.concepts[name] = max(near * strength, found.concepts.get(name, 0.0))
            for name in each.qualifiers & NOT_THE_MAIN_VALUE:
                found.qualifiers[name] = max(near, found.qualifiers.get(name, 0.0))
        return found

    def _means(self, wanted: Names, found: Names) -> float:
        shared = wanted.keys() & found.keys()
        return max((wanted[each] * found[each] * _rarity(self._concept_bearers[each]) for each in shared), default=0.0)

    def _common(self, old: Mapping[str, float], new: Mapping[str, float], tags: bool) -> float:
        return sum(
            (weight * new[name]) ** 1.5 * _rarity(self._bearers[name])
            for name, weight in old.items()
            if name in new and name.startswith("<") == tags
        )


def _close(names: Mapping[str, float]) -> list[str]:
    return [name for name, near in names.items() if near > CLOSE]


def _rarity(bearers: int) -> float:
    return 1.0 / (1.0 + 0.35 * log(max(1, bearers)))


def _shared_words(old: Sequence[str], new: Sequence[str]) -> float:
    pairs = [(set(one.split()), set(other.split())) for one in old for other in new]
    return max((len(one & other) / len(one | other) for one, other in pairs), default=0.0)
