"""Weighs the evidence that a text on the page is a column's value. Above 0 it is more likely than not."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from untemplate.engine.accounting.places import Stand, is_struck, marks, wording
from untemplate.learning.contradiction import Sense, other_concept, sense_of, set_apart, unit_in
from untemplate.learning.vocabulary import Vocabulary
from untemplate.model.baseline import Spot
from untemplate.model.doubt import Cause
from untemplate.model.tree import HEADINGS, Node
from untemplate.model.wrapper import Column, Source
from untemplate.page.currencies import SHARED_SIGNS, SIGNS
from untemplate.templates.dom.cues import stem

MARKED_PLACE = 4.0  # where the sample's values stood, with a class or a label
BARE_PLACE = 2.5
KEPT_MARKS = 2.5
SAME_MEANING = 2.0  # new markup that names the column's concept
SAME_LABEL = 3.0
SEEN_VALUE = 3.0
CURRENT = 2.0  # "now", "special"
ANOTHERS_PLACE = -3.0
STRANGE_WORD = -1.5
CONTRADICTED = -9.0  # more than all that can speak for a value
_CURRENCY = re.compile(rf"¤|(?<![^\W\d])(?:{'|'.join(map(re.escape, (*SIGNS, *SHARED_SIGNS)))})(?![^\W\d])", re.I)
_CENTS = re.compile(r"^[\d.,' ]*\d[.,]\d\d$")


@dataclass
class Weight:
    score: float = 0.0
    is_current: bool = False
    objection: tuple[Cause, str] | None = None  # the strongest
    _strongest: float = field(default=0.0, repr=False)

    def against(self, score: float, cause: Cause, reason: str) -> None:
        self.score += score
        if score < self._strongest:
            self._strongest, self.objection = score, (cause, reason)


class Expectation:
    """What one column's values are expected to be like in one layout."""

    def __init__(
        self, column: Column, source: Source, spot: Spot, vocabulary: Callable[[], Vocabulary], taken: set[str]
    ) -> None:
        """`taken` are the places of the layout's columns. A normal page needs no vocabulary, so it is loaded late."""
        self.whole_source = replace(source, item=None)  # for a text that is taken by its place
        self.column, self.source, self.spot = column, source, spot
        self.is_plain = not column.many and column.group is None
        self._load_vocabulary = vocabulary
        self._taken = (taken | spot.others.keys()) - spot.places.keys()

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return self._load_vocabulary()

    @cached_property
    def _name(self) -> Sense:
        return sense_of(self._vocabulary, words=filter(None, (self.column.name, self.column.learned_as)))

    @cached_property
    def _known(self) -> Sense:
        names = filter(None, (self.column.name, self.column.learned_as))
        return sense_of(self._vocabulary, self.spot.names, (*names, *self.spot.labels, *self.spot.formats))

    @cached_property
    def _identity(self) -> Sense:
        """Its name says what it is, if the vocabulary has it. Otherwise the words around its values do."""
        said = self._name if self._name.hinted else self._known
        former = frozenset({"former"} if self.spot.struck else ())
        return Sense(said.concepts, said.hinted, said.qualifiers | former, said.unknown)

    @cached_property
    def _old_names(self) -> list[str]:
        return [short for name in (*self.spot.names, *self.spot.labels) if (short := stem(name).casefold())]

    def _is_new(self, name: str) -> bool:
        """A site's `list-price` may be its price in a list, so what the sample's own names say doesn't count."""
        said, qualifiers = stem(name).casefold(), sense_of(self._vocabulary, [name]).qualifiers
        return not any(
            old == said or (old in said and qualifiers <= sense_of(self._vocabulary, [old]).qualifiers and qualifiers)
            for old in self._old_names
        )

    @cached_property
    def _is_named_by_marks(self) -> bool:
        return sense_of(self._vocabulary, self.spot.marks).shares(self._name)

    @cached_property
    def is_fact(self) -> bool:
        """Whether its label says which number it is. A price may keep its label when another is the one to pay."""
        return bool(self.spot.labels) and not any(map(_CURRENCY.search, self.spot.formats)) and not self._is_money

    @property
    def _is_money(self) -> bool:
        return self.column.type.name == "money" or any(_CENTS.search(each) for each in self.column.profile.samples)

    @property
    def is_former(self) -> bool:
        return "former" in self._identity.qualifiers

    def marks_former(self, stand: Stand, roots: Collection[Node], said: Collection[str]) -> bool:
        classes, words = wording(stand, roots)
        return is_struck(stand) or "former" in sense_of(self._vocabulary, classes, (*words, *said)).qualifiers

    def tells_to_act(self, text: str) -> bool:
        return "action" in self._vocabulary.meaning(text).qualifiers

    def is_another_value(self, piece: Node) -> bool:
        """Whether a piece of a text has classes that call it something else, as `rating` does after a name."""
        found = sense_of(self._vocabulary, (piece.attr("class") or "").split())
        return self._other(found.less(self._known), alike_only=False) is not None

    def is_familiar(self, stand: Stand) -> bool:
        return stand.place in self.spot.places and (not self.spot.labels or stand.label in self.spot.labels)

    def weigh(self, stand: Stand, text: str, roots: Collection[Node], said: Collection[str], odd: bool) -> Weight:
        """`said` are the words beside it in its own text. It is `odd` if other records still stand as they did."""
        weight, spot = Weight(), self.spot
        classes, words = wording(stand, roots)
        found = sense_of(self._vocabulary, classes, (*words, *said))
        new, own = found.less(self._known), {mark for node in stand.chain for mark in marks(node)}
        kept = sum(mark in own for mark in spot.marks) / len(spot.marks) if spot.marks else 0.0
        is_known, agrees = stand.place in spot.places, found.shares(self._identity)
        called = f"it stands as {' '.join(classes[:3] or words or said) or stand.place!r}"
        if is_known:
            weight.score += MARKED_PLACE if own or stand.explicit else BARE_PLACE
        else:
            is_heading = any(node.tag in HEADINGS for node in stand.chain) and self._was_heading
            weight.score += max(KEPT_MARKS * kept, SAME_MEANING * (agrees or is_heading))
            if stand.place in self._taken and own and kept < 1:
                weight.against(ANOTHERS_PLACE, "markup", f"{called}, which was another value's place")
        if spot.formats:
            fresh = sense_of(self._vocabulary, filter(self._is_new, classes), filter(self._is_new, (*words, *said)))
            self._weigh_number(weight, stand, fresh, new, called, bool(kept))
        elif text in self.column.profile.samples:
            weight.score += SEEN_VALUE
        elif not (is_known or kept or agrees) and (other := self._other(new, alike_only=False)):
            weight.against(CONTRADICTED / 3, "markup", f"{called}, which means {other}")
        is_lost = bool(spot.marks) and not (is_known or kept or agrees or weight.is_current)
        # A class that repeats the text, as `out-of-stock` does, is a state and no name.
        if is_lost and (odd or self._is_named_by_marks) and any(word not in text.casefold() for word in new.unknown):
            weight.against(STRANGE_WORD, "markup", f"{called}, and no longer as {spot.marks[0].lstrip('.#')!r}")
        if spot.formats and stand.explicit and not (spot.labels or is_known) and self._is_new(stand.label):
            said_so = sense_of(self._vocabulary, words=[stand.label])
            if not (said_so.shares(self._identity) or "current" in said_so.qualifiers):
                weight.against(STRANGE_WORD, "label", f"it has the new label {stand.label!r}")
        self._weigh_label(weight, stand)
        return weight

    @cached_property
    def _was_heading(self) -> bool:
        return all(any(part[:2] in HEADINGS for part in place.split()) for place in self.spot.places)

    def _other(self, new: Sense, alike_only: bool) -> str | None:
        return other_concept(self._vocabulary, self._identity, new, alike_only)

    def _weigh_number(self, weight: Weight, stand: Stand, found: Sense, new: Sense, called: str, kept: bool) -> None:
        if not self.spot.struck and is_struck(stand):
            weight.against(CONTRADICTED, "markup", "it is struck out")
        elif what := set_apart(self._identity, found):
            weight.against(CONTRADICTED, "markup", f"{called}, which marks {what}")
        elif other := self._other(new, alike_only=kept or bool(self._identity.hinted)):
            weight.against(CONTRADICTED, "markup", f"{called}, which means {other}")
        elif "current" in found.qualifiers and not any(form.count("a") > 1 for form in self.spot.formats):
            weight.score += CURRENT
            weight.is_current = True

    def _weigh_label(self, weight: Weight, stand: Stand) -> None:
        labels = self.spot.labels
        if not labels or not stand.label:
            return
        if stand.label in labels:
            weight.score += SAME_LABEL * any(map(str.isalpha, stand.label))  # a number before it is another value
            return
        changed = f"its label is {stand.label!r}, and was {labels[0]!r}"
        old, new = sense_of(self._vocabulary, words=labels), sense_of(self._vocabulary, words=[stand.label])
        is_same = new.shares(old) or new.shares(self._name)
        units, unit = {unit_in(label) for label in labels}, unit_in(stand.label)
        if self.spot.formats and unit not in units and (is_same or stand.explicit) and (unit or stand.explicit):
            weight.against(CONTRADICTED, "unit" if is_same else "label", changed)
        elif is_same and not self._other(new.less(old), alike_only=True):
            weight.score += SAME_LABEL
        elif stand.explicit or _is_keyed(stand) or (self.spot.formats and self._other(new, alike_only=True)):
            weight.against(CONTRADICTED / 2, "label", changed)


def _is_keyed(stand: Stand) -> bool:
    """Whether it is the second of a row's two cells, of which the first says what it is."""
    cell = stand.chain[-1]
    return cell.tag == "td" and cell.index == 1 and cell.parent is not None and len(cell.parent.children) == 2
