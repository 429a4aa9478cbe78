"""Numbers that a word explains, among a record's short facts: "3 beds", "86 m²" and "2 baths", in any order.

Such facts have one markup and come and go, so neither their place nor a delimiter tells them apart.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import replace

from untemplate.learning.meaning.overlaps import shared_start
from untemplate.learning.text_tokens import cut_from
from untemplate.model.induction import Draft
from untemplate.model.records import texts
from untemplate.values.single import is_one_value

RECORDS_STUDIED = 60
MAX_TEXT = 120  # of all a record's facts; more is prose
MIN_SHARE = 0.3  # of the records have the word
MOSTLY_COUNTS = 0.3  # of the texts' characters
STEM = 3  # letters that "bed" shares with "beds"
_NUMBER = r"(?<![\w.,:/$£€-])\d+(?:[.,]\d+)*\+?"
_AFTER_WORD = r"\d\S*(?: [^\sA-ZÀ-ÞА-Я]\S*)*"
_LED = re.compile(rf"([A-ZÀ-ÞА-Я][^\W\d_]{{2,}}(?: [^\W\d_]+)?) {_AFTER_WORD}")
_COUNTED = re.compile(rf"({_NUMBER}) ?([^\W\d_]{{2,}}[²2]?|[mм][²2])(?!\w| ago)")


def counted_things(draft: Draft) -> list[Draft]:
    if draft.attribute or draft.source.pattern or draft.source.item is not None or draft.source.separator:
        return []
    lines = [" ".join(texts(value)) for value in draft.values[:RECORDS_STUDIED] if value]
    if len(lines) < 3 or sum(map(len, lines)) > MAX_TEXT * len(lines) or all(map(is_one_value, lines)):
        return []
    if draft.many and (led := _led_by_words(draft)):
        return led
    found = [list(_COUNTED.finditer(line)) for line in lines]
    if sum(len(match[0]) for own in found for match in own) < MOSTLY_COUNTS * sum(map(len, lines)):
        return []
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for match in (match for own in found for match in own):
        forms[match[2][:STEM].lower()][match[2]] += 1
    usual = [own for own in forms.values() if max(2, MIN_SHARE * len(lines)) <= own.total() <= len(lines)]
    return [_piece(draft, own) for own in usual] if len(usual) > 1 else []


def _led_by_words(draft: Draft) -> list[Draft]:
    """Where each fact is a capitalised word and then its number, as "Prep 5 mins" and "Serves 2" are."""
    lists = [[_LED.fullmatch(text) for text in texts(value)] for value in draft.values[:RECORDS_STUDIED] if value]
    if not all(match for own in lists for match in own):
        return []
    words = [[match[1] for match in own if match] for own in lists]
    counts = Counter(word for own in words for word in own)
    usual = [word for word, count in counts.items() if 2 * count > len(lists)]
    if len(usual) < 2 or any(len(set(own)) < len(own) for own in words):
        return []
    return [_cut(draft, rf"(?<!\w){re.escape(word)} ({_AFTER_WORD})", prefix=word) for word in usual]


def _cut(draft: Draft, pattern: str, prefix: str = "", suffix: str = "") -> Draft:
    piece = cut_from(replace(draft, many=False), pattern)
    return replace(piece, group=None, whole=draft, prefix=prefix, suffix=suffix)


def _piece(draft: Draft, forms: Counter[str]) -> Draft:
    """A unit stays with its number, and any other word becomes the name."""
    word = forms.most_common(1)[0][0]
    stem = re.escape(shared_start([form.lower() for form in forms]).removesuffix("s"))
    is_unit = is_one_value(f"1 {word}")
    pattern = rf"(?i)({_NUMBER} ?{stem}s?)(?!\w)" if is_unit else rf"(?i)({_NUMBER}) ?{stem}"
    return _cut(draft, pattern, suffix="" if is_unit else word)
