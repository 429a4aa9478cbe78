"""Finds a vocabulary's phrases in a text: the longest first, inside compounds, and in scripts that have no spaces."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import msgspec

WEAK = 0.5  # the strength of a phrase that often means something else
MAX_WORDS = 24  # of a text; a longer one is no name
MAX_PHRASE = 6  # words, or characters of a script without spaces
MIN_PART = 4  # letters of a known word inside a compound; shorter ones are there by chance
MAX_ENDING = 2  # letters that inflect a known word

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]|(?<![^\W\d_])[mм]2|[^\W\d_{_UNSPACED}]+")
_ACCENTS = re.compile("[\u0300-\u036f'’]")
_SPELLED = str.maketrans({"#": " number ", "№": " number ", "ı": "i"})

Words = tuple[str, ...]


class Concept(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """See concepts.toml."""

    name: str
    looks: tuple[str, ...] = ()
    usual: bool = False
    evident: bool = False
    many: bool = False
    of: str = ""
    when: str = ""
    near: tuple[str, ...] = ()
    beside: tuple[str, ...] = ()


class Term(NamedTuple):
    """A known phrase, or a word that the vocabulary lacks."""

    words: Words
    concepts: Mapping[str, float]


class Meaning(NamedTuple):
    concepts: Mapping[str, float]  # those that the text names, each with a strength of WEAK or 1
    qualifiers: frozenset[str]
    terms: tuple[Term, ...]  # in the text's order, less the words that say nothing and those that only qualify
    words: Words  # all of them

    @property
    def unknown(self) -> Words:
        return tuple(term.words[0] for term in self.terms if not term.concepts)

    @property
    def is_a_name(self) -> bool:
        """Whether the text plainly names a concept, and says nothing unknown."""
        return 1 in self.concepts.values() and not self.unknown


@lru_cache(maxsize=16384)
def words_of(text: str) -> Words:
    """In a form that case, accents and punctuation don't change."""
    spaced = _HUMP.sub(" ", text[: 20 * MAX_WORDS].translate(_SPELLED))
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", spaced).casefold()))
    return tuple(_WORD.findall(bare)[:MAX_WORDS])


def singular(word: str) -> str:
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    return word[:-3] + "y" if word.endswith("ies") else word[:-1]


class Vocabulary:
    def __init__(self) -> None:
        self.concepts: dict[str, Concept] = {}
        self._phrases: dict[Words, dict[str, float]] = {}
        self._singulars: dict[Words, dict[str, float]] = {}  # for a text that has no phrase as it is written
        self._qualifiers: dict[Words, str] = {}
        self._in_phrases: set[str] = set()
        self._neutral: set[str] = set()
        self._idle: set[str] = set()
        self.meaning = lru_cache(maxsize=16384)(self._meaning)

    def add_concept(self, concept: Concept) -> None:
        self.concepts[concept.name] = concept
        self.add_phrases(concept.name, [concept.name])

    def add_phrases(self, concept: str, phrases: Iterable[str]) -> None:
        for phrase in phrases:
            words, strength = words_of(phrase), WEAK if phrase.rstrip().endswith("?") else 1.0
            self._in_phrases.update(words)
            for index, key in ((self._phrases, words), (self._singulars, tuple(map(singular, words)))):
                named = index.setdefault(key, {})
                named[concept] = max(strength, named.get(concept, 0.0))

    def add_qualifier(self, name: str, phrases: Iterable[str]) -> None:
        self._qualifiers |= {tuple(map(singular, words_of(phrase))): name for phrase in phrases}

    def add_idle(self, phrases: Iterable[str], everywhere: bool) -> None:
        (self._neutral if everywhere else self._idle).update(w for phrase in phrases for w in words_of(phrase)[:1])

    def _meaning(self, text: str, markup: bool = False) -> Meaning:
        """With `markup`, the text is a class, an id or a key, in which words of layout and style say nothing."""
        words = tuple(part for word in words_of(text) for part in self._parts(word))
        stems = tuple(map(singular, words))
        marked = [
            (name, range(at, at + size))
            for at in range(len(stems))
            for size in range(1, min(MAX_PHRASE, len(stems) - at) + 1)
            if (name := self._qualifiers.get(stems[at : at + size]))
        ]
        qualifiers = frozenset(name for name, _ in marked)
        terms = tuple(self._terms(words, stems, {at for _, span in marked for at in span}, markup))
        concepts: dict[str, float] = {}
        for term in terms:
            concepts |= {name: max(strength, concepts.get(name, 0.0)) for name, strength in term.concepts.items()}
        for each in self.concepts.values() if qualifiers else ():
            if each.when in qualifiers:
                concepts[each.name] = max(concepts.get(each.name, 0.0), concepts.get(each.of, WEAK))
        return Meaning(concepts, qualifiers, terms, stems)

    def _terms(self, words: Words, stems: Words, qualifying: set[int], markup: bool) -> Iterator[Term]:
        at = 0
        while at < len(words):
            for size in range(min(MAX_PHRASE, len(words) - at), 0, -1):
                if named := self._phrases.get(words[at : at + size]) or self._singulars.get(stems[at : at + size]):
                    break
            word = words[at]
            if size > 1 or not self._says_nothing(word, markup, bool(named)):
                if named:
                    yield Term(stems[at : at + size], named)
                elif at not in qualifying and (len(word) > 1 or not word.isascii()):
                    yield Term(stems[at : at + 1], {})
            at += size

    def _says_nothing(self, word: str, markup: bool, is_known: bool) -> bool:
        if markup and word in self._idle:
            return True
        # "offer" is a word for a record, and "offers" a count.
        forms = {word} if is_known else {word, singular(word)}
        return not forms.isdisjoint(self._neutral) or (markup and not forms.isdisjoint(self._idle))

    def _is_known(self, word: str) -> bool:
        stem = singular(word)
        return (stem,) in self._singulars or (stem,) in self._qualifiers or stem in self._neutral or stem in self._idle

    def _parts(self, word: str) -> Words:
        """ "kaufpreis" is "kauf" and "preis", "productprice" is "product" and "price", and "этажа" is "этаж"."""
        if len(word) <= MIN_PART or self._is_known(word) or word in self._in_phrases:
            return (word,)
        cuts = [(word[:at], word[at:]) for at in range(3, len(word) - 2)]
        if both := [(head, tail) for head, tail in cuts if self._is_known(head) and self._is_known(tail)]:
            return both[0]
        for head, tail in cuts:
            if len(tail) > MIN_PART and (singular(tail),) in self._singulars:
                return (head, tail)
        stems = (word[:-size] for size in range(1, MAX_ENDING + 1) if len(word) - size >= MIN_PART)
        return (next((stem for stem in stems if (stem,) in self._phrases and not stem.isascii()), word),)
