"""The language that a page is written in, where it declares none, or only the one that its software came with."""

from __future__ import annotations

import re
from collections import Counter

MIN_WORDS = 4
MAX_TEXT = 20_000

# Frequent words that no other of these languages has.
_COMMON = {
    word: language
    for language, words in {
        "en": "the and with your you from this that",
        "de": "und für mit der die das von zum zur nicht auf",
        "fr": "pour avec une dans sur vous est aux",
        "es": "los las más una y el",
        "it": "della che gli delle alla di",
        "pt": "não uma você em ao mais",
        "nl": "het voor een van naar niet",
        "pl": "dla się oraz jest przez w",
        "cs": "pro nebo jsou při více",
        "sv": "och för att är",
        "tr": "için ve bir ile",
        "id": "yang untuk dengan",
        "ru": "и что это или как",
        "uk": "та що це або і",
    }.items()
    for word in words.split()
}
_SCRIPTS = {"ja": "[ぁ-ヿ]", "ko": "[가-힣]", "th": "[ก-๛]", "el": "[ά-ω]", "he": "[א-ת]", "fa": "[پچژگی]"}


def language_of(text: str) -> str | None:
    text = text[:MAX_TEXT].lower()
    votes = Counter(_COMMON[word] for word in text.split() if word in _COMMON)
    if not text.isascii():
        votes.update({language: len(re.findall(letters, text)) // 10 for language, letters in _SCRIPTS.items()})
    (best, count), *others = votes.most_common(2) or [("", 0)]
    return best if count >= MIN_WORDS and all(count > 2 * fewer for _, fewer in others) else None
