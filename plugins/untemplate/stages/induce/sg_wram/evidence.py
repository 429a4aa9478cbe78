"""Item recovery: the odds that an item continues an old column, against the column's being gone.

Two fitted models give them. The first sees the values alone. It spares the look at an item's surroundings where none
would make up for its values, and notices when an old place holds other values. The second sees every feature.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from untemplate.learning import fitted
from untemplate.learning.vocabulary import Vocabulary
from untemplate.model.wrapper import Column
from untemplate.stages.induce.sg_wram.items import Item
from untemplate.stages.induce.sg_wram.place_features import OWN_PLACE, Former, Surroundings, shape_features
from untemplate.stages.induce.sg_wram.value_features import value_features

VALUES_MODEL = "same_values"  # gives how much likelier such values are in the column than in any other item
MODEL = "continuation"
HOPELESS = log(1 / 200)
STRANGE = log(1 / 4)  # with such values in a column's old place, the markup there misleads
TOLD = 0.5  # a feature that moves the log odds by less is not worth a mention

_TIES = ("seen", "place", "label", "name", "meaning", "markup")
_WORDING = {
    "seen": "values seen before",
    "number_format": "the same format",
    "word_format": "like capitals",
    "words": "like words",
    "same_look": "the same kind of value",
    "lost_look": "not its kind of value",
    "new_look": "another kind of value",
    "address": "an address on one side only",
    "unreadable": "its type can't read them",
    "place": "the same place",
    "label": "its label",
    "name": "its name in the markup",
    "meaning": "markup that means the same",
    "other_meaning": "markup that means something else",
    "qualified": "marked as former or as an aside",
    "markup": "like markup or keys",
    "tag": "the same tag",
    "several": "several values to a record",
    "emptier": "fewer records have one",
    "moved": "another distance from the headline",
}


@dataclass(frozen=True, eq=False)
class Recovery:
    column: Column
    item: Item
    features: dict[str, float]
    score: float  # log odds

    @property
    def rank(self) -> tuple[float, float]:
        """Of the places that hold the same values, the first is the likeliest to hold them on other pages too."""
        return -round(self.score, 2), -sum(self.features.get(name, 0.0) for name in OWN_PLACE)

    @property
    def ties(self) -> float:
        """What names, markup and known values add to the score. The rest would fit another site's page as well."""
        return sum(fitted.model(MODEL).reasons({name: self.features.get(name, 0.0) for name in _TIES}).values())

    @property
    def reasons(self) -> str:
        shares = fitted.model(MODEL).reasons({name: v for name, v in self.features.items() if name != "crowd"})
        told = ((_WORDING.get(name, name.replace("_", " ")), share) for name, share in shares.items())
        return ", ".join(f"{words} {share:+.1f}" for words, share in told if abs(share) >= TOLD)


class Weigher:
    """Weighs the items of one division into records."""

    def __init__(
        self, items: Sequence[Item], columns: Sequence[Column], former: Former, is_list: bool, vocabulary: Vocabulary
    ) -> None:
        self._is_list, self._around = is_list, Surroundings(items, former, vocabulary)
        self._by_values, self._model = fitted.model(VALUES_MODEL), fitted.model(MODEL)
        self._misplaced = {
            _place_of(item)
            for column in columns
            for item in items
            if self._around.same_place(column, item) > 0.5
            and self._by_values.log_odds(value_features(column, item)) < STRANGE
        }

    def weigh(self, column: Column, item: Item) -> Recovery:
        features = value_features(column, item)
        if (by_values := self._by_values.log_odds(features)) < HOPELESS:
            return Recovery(column, item, features, by_values + HOPELESS)
        features |= shape_features(column, item, self._is_list)
        features["crowd"] = self._around.crowd  # the more items there are, the better the best fits by chance
        if _place_of(item) not in self._misplaced:
            features |= self._around.features(column, item)
        return Recovery(column, item, features, self._model.log_odds(features))


def _place_of(item: Item) -> tuple[int, str]:
    return id(item.draft.template), item.draft.source.field
