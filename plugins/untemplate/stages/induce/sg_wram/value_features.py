"""What an item's values alone say for and against its being an old column. Each feature runs from 0 to 1."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from math import log, sqrt

from untemplate.learning import looks
from untemplate.model.profile import Profile
from untemplate.model.wrapper import Column
from untemplate.stages.induce.sg_wram.items import Item
from untemplate.values import parser
from untemplate.values.profiles import STRAY_DIGITS, cosine, length_spread, repetition, seen_before

TEXTS_READ = 5
MOST_SPREADS = 6  # lengths that are further apart are no more unlike
# A value has these in any notation, so they outlast a change of format.
TELLING_LOOKS = frozenset(
    {"money", "date", "time", "duration", "phone", "email", "isbn", "percent", "area", "weight", "address", "parties"}
)


def value_features(column: Column, item: Item) -> dict[str, float]:
    old, new = column.profile, item.measured
    apart = min(MOST_SPREADS, abs(log(new.length / old.length)) / length_spread(old)) / MOST_SPREADS
    formats = {form: min(share, new.formats.get(form, 0.0)) for form, share in old.formats.items()}
    seen = seen_before(old, item.keys)
    old_looks, new_looks = _looks(old.samples[:TEXTS_READ]), _looks(item.first_texts[:TEXTS_READ])
    return {
        "seen": sqrt(seen),
        "number_format": sum(share for form, share in formats.items() if "9" in form),
        "word_format": sum(share for form, share in formats.items() if "9" not in form),
        "words": cosine(old.words, new.words),
        "same_look": max((min(share, new_looks.get(look, 0.0)) for look, share in old_looks.items()), default=0.0),
        "lost_look": _gain(new_looks, old_looks),
        "new_look": _gain(old_looks, new_looks),
        "other_length": apart,
        "other_digits": abs(sqrt(old.digits + STRAY_DIGITS) - sqrt(new.digits + STRAY_DIGITS)),
        "other_capitals": abs(old.capitals - new.capitals),
        "other_sentences": abs(old.sentences - new.sentences),
        "other_variety": _other_variety(old, new),
        "address": _is_address(old) != _is_address(new),
        "unreadable": _unreadable(column, item),
    }


@lru_cache(maxsize=4096)
def _looks(texts: tuple[str, ...]) -> dict[str, float]:
    return {look: share for look, share in looks.shares(texts).items() if look in TELLING_LOOKS}


def _gain(before: Mapping[str, float], after: Mapping[str, float]) -> float:
    return max((max(0.0, share - before.get(look, 0.0)) for look, share in after.items()), default=0.0)


def _other_variety(old: Profile, new: Profile) -> float:
    """One repeats its values and the other doesn't. Two records show that less well than four."""
    support = min(old.count * old.fill, new.count * new.fill)
    return min(1.0, support / 4) * (repetition(old) - repetition(new)) ** 2 if support > 1.5 else 0.0


def _is_address(profile: Profile) -> bool:
    return bool(profile.samples) and profile.samples[0].startswith(("http://", "https://", "file://"))


def _unreadable(column: Column, item: Item) -> float:
    if column.type.name == "text":
        return 0.0
    read, some = parser(column.type), item.first_texts[:TEXTS_READ]
    return sum(read(text) is None for text in some) / len(some)
