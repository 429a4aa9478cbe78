"""Names a column after the fixed words that its values begin or end with (DeLa's third heuristic)."""

from __future__ import annotations

import re
from collections.abc import Iterator

from untemplate.hookspecs import hookimpl
from untemplate.learning.headlines import open_headlines
from untemplate.learning.surroundings import Hint, Holder, agreed, climbs, record_tops, to_name
from untemplate.model.induction import Candidate, Draft, Proposal
from untemplate.model.tree import TEXT
from untemplate.page.currencies import SYMBOL
from untemplate.values.dates import ENGLISH_MONTH

LABEL = 0.95  # "Price:"
LEADING_WORDS = 0.6  # "Published"
UNIT = 0.55  # "reviews", after a number
KEPT = 0.75  # words that stay in the values say less than words that were cut off
SHARED = 0.8  # of the values; a few may be worded otherwise
MAX_WORDS = 4  # more make a sentence

_LINKING = frozenset({"a", "an", "and", "as", "at", "for", "from", "in", "is", "of", "on", "or", "the", "to"})
_MONTH = re.compile(rf"(?=[A-Z][a-z])(?i:{ENGLISH_MONTH})")
_NUMBER = re.compile(r"(?<![A-Z]{2}-)(?<!\d)\d")  # but that of a name such as "ISBN-13"
# Part of the value: a code's letters, a currency, a scheme, "versus", a form of address.
_NO_LABEL = re.compile(rf"^[A-Z]{{0,3}}{SYMBOL}?$|(?i:^https?$|\bvs?\.?$|^([a-z]|[ap]m|mrs?|ms|dr|hon|prof)\.?$)")


@hookimpl
def label_assign(candidate: Candidate) -> list[Proposal]:
    tops = record_tops(candidate)
    proposals = [
        Proposal(draft, *hint, "affix")
        for draft in candidate.drafts
        if draft.name is None
        for hint in _own_affixes(draft)
    ]
    for draft in to_name(candidate):
        if not draft.prefix and not draft.whole and sum(map(bool, draft.values)) > 1:
            proposals += agreed(draft, map(_texts_beside, climbs(draft, tops)), "affix")
    return proposals


def _own_affixes(draft: Draft) -> Iterator[Hint]:
    texts = list(dict.fromkeys(draft.texts))[:100]
    if draft.attribute in ("href", "src") or not texts:
        return
    is_count = all(re.fullmatch(r"[\d.,/ -]+[KkM]?", text) for text in texts)
    units = list(_after(draft.suffix)) if is_count else []
    yield from units
    if not units or draft.prefix.endswith(":"):  # in "27 city 36 highway", the word before 36 is the unit of 27
        yield from _before(draft.prefix)
    if len(texts) > 1:
        start = _shared([re.match(r"\D{0,40}?(?=:|\s\d)|\S+", text) for text in texts])
        end = _shared([re.fullmatch(r"[\d.,/ -]+[KkM]?\s(\D{1,25})", text) for text in texts], group=1)
        ends_label = bool(start) and f"{start}:" in texts[0] and not open_headlines(texts, draft.nodes)
        if ends_label or start.lower() == "by" or all(re.search(r"\d", text[: len(start) + 3]) for text in texts):
            yield from (hint._replace(score=hint.score * KEPT) for hint in _before(start + ":" * ends_label))
        yield from (hint._replace(score=hint.score * KEPT) for hint in _after(end))


def _shared(matches: list[re.Match[str] | None], group: int = 0) -> str:
    found = [match[group].strip() for match in matches if match]
    commonest = max(found, key=found.count, default="")
    return commonest if found.count(commonest) >= SHARED * len(matches) else ""


def _texts_beside(climb: list[Holder]) -> Iterator[Hint]:
    """Bare text in the same line, as in "by <a>Austen</a>" and "<b>12</b> reviews"."""
    for holder in climb[:4]:
        node, line = holder.node, holder.node.parent
        if holder.share() < 0.9 or line is None:
            return
        if node.previous and node.previous.tag == TEXT:
            yield from _before(node.previous.text)
        following = line.children[node.index + 1 : node.index + 2]
        if following and following[0].tag == TEXT and node.text[-1:].isdigit():
            yield from _after(following[0].text)


def _before(text: str) -> Iterator[Hint]:
    """The last phrase of the text."""
    phrase = re.split(r"[|•·,;(\[)\]]|\s[-–—/](?!\S)|:(?=.*\w)", text)[-1].strip()
    words = re.findall(r"[^\W\d_][^\s:：]*|#", phrase)
    is_label = phrase.endswith((":", "："))
    while words and (words[-1].lower() in _LINKING or _MONTH.fullmatch(words[-1])) and not is_label:
        words.pop()
    name = " ".join(words)
    is_chance = _NO_LABEL.search(name) and not (is_label and name.isupper())
    if 0 < len(words) <= MAX_WORDS and not _NUMBER.search(phrase) and not is_chance:
        yield Hint(name, LABEL if is_label else LEADING_WORDS, f"the words {phrase!r} before each value")


def _after(text: str) -> Iterator[Hint]:
    """The first phrase of the text."""
    words = re.split(r"[|•·,;()\[\]/]|\s[-–—]\s", text)[0].split()
    is_unit = all(word.rstrip(".").isalpha() for word in words) and 0 < len(words) <= 2
    if is_unit and words[0].lower() not in {*_LINKING, "by"} and not _NO_LABEL.search(words[0]):
        yield Hint(" ".join(words), UNIT, f"the words {' '.join(words)!r} after each value")
