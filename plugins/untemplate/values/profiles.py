"""Measures a column's values, and weighs how far other values resemble them.

The features are RAPTURE's (Kushmerick 1999) and SG-WRAM's value patterns. A profile may rest on a single value, so
each term allows for more variation than the sample showed.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import lru_cache
from math import exp, hypot, log, sqrt
from statistics import fmean, pstdev

from msgspec.structs import replace

from untemplate.model.profile import Profile
from untemplate.model.records import Value, texts
from untemplate.values.patterns import outline, squeezed

MAX_MEASURED = 200
MAX_SAMPLES = 20
SAMPLE_LENGTH = 80
MAX_FORMATS = 4
FORMAT_LENGTH = 14
FORMAT_WORDS = 4
MAX_WORDS = 16
MAX_NAMES = 24
STRAY_DIGITS = 0.03  # any text may mention a number
LEAST_SPREAD = 0.3  # the lengths of any column's texts may differ by a third
UNKNOWN_SPREAD = 0.5  # what is assumed where there was one text to measure

_WORD = re.compile(r"[^\W\d_]+")
_NO_DIGITS = re.compile(r"\D+")
_NO_ALPHANUMERICS = re.compile(r"[\W_]+")
_SENTENCE = re.compile(r"\w\w[.!?…。！？][\"'”“’»)]*$")


def measure(cells: Sequence[Value]) -> Profile:
    """The part of a profile that the values alone decide. There is a cell for each record."""
    filled = [found for cell in cells if (found := texts(cell))]
    if not filled:
        return Profile(len(cells))
    every = [text for found in filled for text in found]
    some = every[:: 1 + len(every) // MAX_MEASURED]
    distinct = list(dict.fromkeys(some))
    lengths = [log(len(text)) for text in distinct]
    words = [_WORD.findall(text[:400]) for text in distinct]
    shared = Counter(word for found in words for word in dict.fromkeys(map(str.casefold, found)))
    return Profile(
        count=len(cells),
        fill=round(len(filled) / len(cells), 3),
        samples=tuple(text for text, _ in Counter(text[:SAMPLE_LENGTH] for text in some).most_common(MAX_SAMPLES)),
        size=round(exp(fmean(log(len(found)) for found in filled)), 1),
        variety=round(len(set(map(tuple, filled))) / len(filled), 2),
        formats=_commonest(Counter(map(format_of, some)), len(some), MAX_FORMATS),
        length=round(exp(fmean(lengths)), 1),
        spread=round(pstdev(lengths), 2) if len(lengths) > 1 else 0.0,
        digits=round(fmean(map(digit_share, some)), 2),
        capitals=_mean(fmean(word[0].isupper() for word in found) for found in words if found),
        sentences=_mean(bool(_SENTENCE.search(text[-8:])) for text in distinct),
        words=_commonest(Counter({word: n for word, n in shared.items() if n > 1}), len(distinct), MAX_WORDS),
    )


def format_of(text: str) -> str:
    """The outline of a text with digits, as in "$9.9", or else the case of its first words, as in "A a A"."""
    form = outline(text)
    if "9" in form:
        return form[:FORMAT_LENGTH]
    return " ".join("A" if word[0].isupper() else "a" for word in _WORD.findall(text[:SAMPLE_LENGTH])[:FORMAT_WORDS])


def digit_share(text: str) -> float:
    digits = len(_NO_DIGITS.sub("", text[:SAMPLE_LENGTH]))
    return digits and digits / len(_NO_ALPHANUMERICS.sub("", text[:SAMPLE_LENGTH]))


def _mean(numbers: Iterable[float]) -> float:
    return round(fmean(list(numbers) or [0.0]), 2)


def _commonest(counts: Counter[str], total: int, most: int) -> dict[str, float]:
    return {key: round(count / total, 2) for key, count in counts.most_common(most) if 20 * count >= total}


@lru_cache(maxsize=1 << 14)
def value_key(text: str) -> str:
    """Equal for a text and for the sample that was kept of it, whatever their case and punctuation."""
    return squeezed(text[:SAMPLE_LENGTH])[: SAMPLE_LENGTH // 2]


def length_spread(profile: Profile) -> float:
    return hypot(profile.spread, LEAST_SPREAD, UNKNOWN_SPREAD / max(1, len(profile.samples)))


def seen_before(old: Profile, keys: Set[str]) -> float:
    """From 0 to 1: how far these `value_key`s are of texts that the column had.

    Short ones, and numbers, recur by chance.
    """
    known = _keys_of(old.samples)
    common = sum(min(1.0, len(key) / (10 if key.isdigit() else 6)) for key in sorted(known & keys))
    return min(1.0, common / sqrt(len(known) * min(len(keys), MAX_SAMPLES))) if common else 0.0


@lru_cache(maxsize=256)
def _keys_of(samples: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(value_key, samples))


def resemblance(old: Profile, new: Profile) -> dict[str, float]:
    """What speaks for (above 0) and against the values of `new` being of the column that `old` describes."""
    apart = abs(log(new.length / old.length)) / length_spread(old) if old.length and new.length else 0.0
    same_format = sum(min(share, new.formats.get(form, 0.0)) for form, share in old.formats.items())
    telling = sum(share for form, share in old.formats.items() if "9" in form)
    support = min(old.count * old.fill, new.count * new.fill)
    repeats = abs(repetition(old) - repetition(new)) if support > 1.5 else 0.0
    return {
        "format": same_format * (0.5 + 1.5 * telling + min(1.0, 0.25 * (len(old.samples) - 1))),
        "length": max(-6.0, 1.0 - 0.5 * apart * min(apart, 3.0)),
        "digits": 0.5 - 7.0 * abs(sqrt(old.digits + STRAY_DIGITS) - sqrt(new.digits + STRAY_DIGITS)),
        "wording": 0.5 - 1.5 * abs(old.capitals - new.capitals) - 1.0 * abs(old.sentences - new.sentences),
        "words": 3.0 * cosine(old.words, new.words),
        "variety": -min(5.0, 1.5 * support) * repeats**2,
    }


def repetition(profile: Profile) -> float:
    """0 where all values differ, and 1 where all are the same."""
    filled = profile.count * profile.fill
    return min(1.0, (1 - profile.variety) * filled / (filled - 1))


def cosine(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    common = sum(share * other.get(key, 0.0) for key, share in one.items())
    return common and common / (hypot(*one.values()) * hypot(*other.values()))


def blended(old: Profile, new: Profile) -> Profile:
    """The profile of a column that a repair has found again: its values as they are now, and all that it has been."""
    names = {name: max(old.names.get(name, 0.0), new.names.get(name, 0.0)) for name in old.names | new.names}
    now = new if len(new.samples) >= min(len(old.samples), MAX_SAMPLES / 2) else old
    return replace(
        now,
        fill=min(old.fill, max(new.fill, old.fill / 2)),
        samples=tuple(dict.fromkeys([*new.samples[: MAX_SAMPLES // 2], *old.samples, *new.samples]))[:MAX_SAMPLES],
        site=new.site or old.site,
        link=new.link,
        position=new.position,
        labels=tuple(dict.fromkeys([*new.labels, *old.labels]))[:4],
        names=strongest(names),
    )


def strongest(names: Mapping[str, float]) -> dict[str, float]:
    ranked = sorted(names.items(), key=lambda entry: (-round(entry[1], 2), entry[0]))
    return {name: round(weight, 2) for name, weight in ranked[:MAX_NAMES] if weight >= 0.2}
