"""Item recovery: one score for an item's being a column, as a sum of terms that each read as log-odds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import asinh, exp, log

from untemplate.learning.column_profile import words_of
from untemplate.model.profile import Profile
from untemplate.model.wrapper import Column
from untemplate.stages.induce.sg_wram.items import MAX_COMPARED, Item
from untemplate.values import parser
from untemplate.values.profiles import resemblance, seen_before

LEAST_SCORE = 1.0
CROWD = 0.58  # the more items there are, the better the best of them fits by chance
SEEN = 9.0  # the very values that the column had
SAME_PLACE = 2.5  # the old template still leads there; columns that trade places do too
STRANGE = -2.0  # with values so unlike the old ones in the old place, its markup misleads
HOPELESS = -7.0  # no surroundings would make up for such values
LABEL = 3.0
NAME = 4.0  # the column's own name, in the markup, a key or a label
MARKUP = 5.0
TAG = 2.0
POSITION = 1.2
PIECE = 0.5
IN_FRAME = 1.4
IS_LABEL = -4.0
UNREADABLE = -5.0  # the column's type can't read the values
NEAR = 200  # characters from the headline, within which all positions are much alike

# Words that sites and users take for the same thing. The first of each row stands for the others.
_SYNONYMS = (
    "title name headline heading <h1>",
    "subheading subhead subtitle <h2> <h3>",
    "description summary abstract dek deck standfirst teaser intro lead lede excerpt synopsis",
    "author byline creator writer contributor",
    "paragraph body <p>",
    "instruction direction step method preparation",
    "topic tag keyword",
    "category genre department",
    "price cost amount",
    "image img photo picture thumbnail",
    "url link href",
    "date published <time>",
    "yield serving portion serve",
    "phone telephone tel",
    "brand manufacturer maker",
    "rating star score",
    "location addres",
    "availability stock",
)
_MEANING = {word: row.split()[0] for row in _SYNONYMS for word in row.split()}
_WORDING = {
    "seen": "values seen before",
    "place": "the same place",
    "label": "its label",
    "name": "its name in the markup",
    "markup": "like markup or keys",
    "tag": "the same tag",
    "words": "like words",
}

Former = Mapping[str, set[str]]  # by column id, the keys of what the old layouts still read


@dataclass(frozen=True, eq=False)
class Recovery:
    column: Column
    item: Item
    terms: dict[str, float]

    @cached_property
    def score(self) -> float:
        return sum(self.terms.values())

    @property
    def explained(self) -> str:
        terms = sorted(self.terms.items(), key=lambda term: -abs(term[1]))
        told = [f"{_WORDING.get(name, name)} {weight:+.1f}" for name, weight in terms if abs(weight) >= 0.5]
        return f"score {self.score:.1f}: {', '.join(told)}"


class Weigher:
    """Weighs the items of one division into records. A name counts the more, the fewer of them have it."""

    def __init__(self, items: Sequence[Item], columns: Sequence[Column], former: Former, is_list: bool) -> None:
        self._former, self._is_list = former, is_list
        distinct = {tuple(item.wholes): item for item in items if item.draft.whole is None}.values()
        self.needed = LEAST_SCORE + CROWD * log(max(1, len(distinct)))
        self._bearers = Counter(name for item in distinct for name, near in item.profile.names.items() if near > 0.6)
        self._misplaced = {
            (id(item.draft.template), item.draft.source.field)
            for column in columns
            for item in items
            if self._place(column, item) > 0.5 and sum(_values(column, item).values()) < STRANGE
        }

    def weigh(self, column: Column, item: Item) -> Recovery:
        terms = _values(column, item)
        if sum(terms.values()) < HOPELESS:
            return Recovery(column, item, terms)
        old, new, draft = column.profile, item.profile, item.draft
        terms |= _shape(column, new, self._is_list)
        terms["standing"] = IN_FRAME * min(0.0, log(max(0.1, draft.standing)))
        terms["is label"] = IS_LABEL * item.is_label
        terms["cut"] = -item.assumed - PIECE * (draft.whole is not None)
        if (id(draft.template), draft.source.field) in self._misplaced:
            return Recovery(column, item, terms)
        terms["place"] = SAME_PLACE * self._place(column, item)
        terms["label"] = LABEL * _same_label(old.labels, new.labels)
        terms["name"] = NAME * self._bears_name(column, new.names)
        terms["markup"] = MARKUP * self._shared(old.names, new.names, tags=False)
        terms["tag"] = TAG * self._shared(old.names, new.names, tags=True)
        # Of the places that hold the same values, the one that is likeliest to hold them on other pages too.
        terms["own"] = 0.2 * self._bears_name(column, item.own_names) + 0.05 * min(2.0, draft.standing)
        terms["own"] += 0.1 * self._shared(old.names, item.own_names, False) - 0.1 * bool(draft.source.pattern)
        return Recovery(column, item, terms)

    def _place(self, column: Column, item: Item) -> float:
        """How far the item has the values that the old layout reads for the column."""
        former = self._former.get(column.id)
        return len(former & item.keys) / max(len(item.keys), min(len(former), MAX_COMPARED / 2)) if former else 0.0

    def _rarity(self, name: str) -> float:
        return 1.0 / (1.0 + 0.35 * log(max(1, self._bearers[name])))

    def _bears_name(self, column: Column, names: Mapping[str, float]) -> float:
        words = words_of(column.name) + words_of(column.learned_as or "")
        wanted = {_MEANING.get(word, word) for word in words}
        weights = (
            weight * self._rarity(name) * (1.0 if name in words else 0.8)
            for name, weight in names.items()
            if _MEANING.get(name, name) in wanted
        )
        return max(weights, default=0.0)

    def _shared(self, old: Mapping[str, float], new: Mapping[str, float], tags: bool) -> float:
        """From 0 to 1. Each further word in common adds less."""
        common = sum(
            (weight * new[name]) ** 1.5 * self._rarity(name)
            for name, weight in old.items()
            if name in new and name.startswith("<") == tags
        )
        return min(1.0, common) if tags else 1.0 - exp(-0.6 * common)


def _values(column: Column, item: Item) -> dict[str, float]:
    terms = resemblance(column.profile, item.measured)
    terms["seen"] = SEEN * seen_before(column.profile, item.keys)
    if column.type.name != "text":
        read, some = parser(column.type), item.draft.texts[:5]
        terms["type"] = UNREADABLE * max(0.0, sum(read(text) is None for text in some) / len(some) - 0.4)
    return terms


def _shape(column: Column, new: Profile, is_list: bool) -> dict[str, float]:
    """Several values in a record for a plain column are an over match, and records with none a partial match."""
    old = column.profile
    sizes = abs(log(new.size / old.size))
    terms = {
        "size": -0.7 * max(0.0, sizes - 0.6) - (new.size == 1 < old.size)
        if column.many or column.group
        else -2.0 * sizes - (new.size > old.size),
        "fill": -4.0 * max(0.0, old.fill - new.fill),
        "attribute": -3.0 * (_kind(old) != _kind(new)) - 1.0 * (new.attribute not in (None, "content", old.attribute)),
    }
    if old.link is not None and new.link is not None:
        terms["link"] = 0.3 - abs(old.link - new.link)
    if old.position is not None and new.position is not None and not is_list:
        terms["position"] = POSITION * max(
            -2.0, 1.0 - 0.7 * abs(asinh(old.position / NEAR) - asinh(new.position / NEAR))
        )
    elif old.position is not None and not is_list:
        terms["position"] = -POSITION  # the old values were on show, and these are not
    return terms


def _kind(profile: Profile) -> bool:
    return bool(profile.samples) and profile.samples[0].startswith(("http://", "https://", "file://"))


def _same_label(old: Sequence[str], new: Sequence[str]) -> float:
    """1 for the same label, less for one that shares words, and a little below 0 for another."""
    pairs = [(set(one.split()), set(other.split())) for one in old for other in new]
    shared = max((len(one & other) / len(one | other) for one, other in pairs), default=0.0)
    return shared or -0.2 * bool(pairs)
