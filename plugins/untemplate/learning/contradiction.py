"""What the words around a value say against its being a column's: that it is a former price, or the delivery fee."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from untemplate.learning.vocabulary import NOT_THE_MAIN_VALUE, Vocabulary
from untemplate.page.currencies import CODES, SYMBOL

MIN_WORD = 4  # letters; shorter ones in markup are abbreviations or hashes
# "bound" and "aside" also name styles and wrappers of the right value: `price-high`, `add-to-cart-price`.
_AGAINST = NOT_THE_MAIN_VALUE - {"bound", "aside"}
_QUALIFIED = {"former": "a former value", "per_unit": "one for a unit", "saving": "a saving"}
_HASH = re.compile(r"(?<![^\W_])[^\W_]*(?:\d[^\W\d_]|[^\W\d_]\d{3})[^\W_]*|^(?:css|sc|jsx|svelte)-\w+$|__[\w-]{5}$")
_SPOKEN = re.compile(r"(?!.*[bcdfghjklmnpqrstvwxz]{5})(?=.*[aeiouy])|[^a-z]")
_PER_UNIT = re.compile(r"(?i)^\W*/\s*\d*\s*(?:[kк]?[gг]|[mc]?l|lb|oz|[mм][2²]|ft[2²]?|sq ?ft|each|unit|шт)\b")
_BRACKETS = re.compile(r"[(\[（]([^()\[\]（）]{1,20})[)\]）]")
_UNIT = re.compile(
    rf"{SYMBOL}|%|°\w?|(?<![^\W\d_])(?:{CODES.lower().replace(' ', '|')}|[kmµ]?g|lbs?|oz|[kcm]?m[2²3³]?|mi(?:les)?|ft"
    r"|sq\.? ?(?:ft|m)|inch(?:es)?|[mc]?l|gal|[kmgt]b|[km]wh?|hp|mph|km/h|min(?:ute)?s?|hours?|days?|weeks?|months?"
    r"|years?|thousands?|millions?|billions?|net|gross|[ei](?:x|n)cl)(?![^\W\d_])"
)


@dataclass(frozen=True)
class Sense:
    """What some classes and labels say."""

    concepts: frozenset[str] = frozenset()
    hinted: frozenset[str] = frozenset()  # these too, with those that a word only may mean
    qualifiers: frozenset[str] = frozenset()
    unknown: frozenset[str] = frozenset()  # real words that the vocabulary lacks

    def less(self, known: Sense) -> Sense:
        return Sense(
            self.concepts - known.hinted,
            self.hinted - known.hinted,
            self.qualifiers - known.qualifiers,
            self.unknown - known.unknown,
        )

    def shares(self, other: Sense) -> bool:
        return not self.hinted.isdisjoint(other.hinted) or not self.unknown.isdisjoint(other.unknown)


def sense_of(vocabulary: Vocabulary, classes: Iterable[str] = (), words: Iterable[str] = ()) -> Sense:
    meanings = [vocabulary.meaning(_HASH.sub(" ", each), True) for each in classes]
    meanings += [vocabulary.meaning(_PER_UNIT.sub(" per unit ", each)) for each in words]
    return Sense(
        frozenset(name for each in meanings for name, strength in each.concepts.items() if strength >= 1),
        frozenset(name for each in meanings for name in each.concepts),
        frozenset(name for each in meanings for name in each.qualifiers),
        frozenset(word for each in meanings for word in each.unknown if len(word) >= MIN_WORD and _SPOKEN.match(word)),
    )


def set_apart(own: Sense, found: Sense) -> str | None:
    """What the words make of a number that the column's own never did."""
    new = found.qualifiers - own.qualifiers
    if against := sorted(new & _AGAINST):
        return _QUALIFIED.get(against[0], f"an {against[0]}")
    return "the current value" if "current" in new and own.qualifiers & _AGAINST - found.qualifiers else None


def other_concept(vocabulary: Vocabulary, own: Sense, found: Sense, alike_only: bool) -> str | None:
    """A concept that the words name, and that the column is not. With `alike_only`, one whose values look like its."""
    known = [vocabulary.concepts[name] for name in own.hinted]
    kin = {name for each in known for name in (each.name, each.of, *each.near)}
    looks = {look for each in known for look in each.looks[:1]}
    for concept in (vocabulary.concepts[name] for name in sorted(found.concepts - kin)):
        if own.hinted.isdisjoint(concept.near) and (not alike_only or looks & set(concept.looks)):
            return concept.name.replace("_", " ")
    return None


@lru_cache(maxsize=1024)
def unit_in(label: str) -> str:
    """What a heading says of its numbers' unit or scale: "kg" in "Weight (kg)" and in "Weight in kg"."""
    label = label.casefold()
    found = _UNIT.findall(label) or [each.strip() for each in _BRACKETS.findall(label) if each not in ("s", "9")]
    return " ".join(sorted(each.removesuffix("s") for each in found))
