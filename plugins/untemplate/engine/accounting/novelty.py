"""Finds the pages with markup or labels that the sample lacked, from their source alone, with no tree.

A sign is two start tags in a row, with their classes, or a label. The sample's signs are kept as a Bloom filter.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from hashlib import sha256
from itertools import pairwise
from zlib import crc32

from untemplate.model.page import Page
from untemplate.templates.dom.cues import stem

BITS_A_SIGN = 16  # one new sign in 16 passes for an old one, and a new element makes two or more
MIN_BYTES, MAX_BYTES = 128, 8192
FEW_PAGES = 8  # among more, a sign that few pages show is one of a site's many rarities, and no change
COMMON = 0.25
_TAG = re.compile(r"""<([a-zA-Z]\w*+)(?:[^<>]{0,300}?\s(?:class|itemprop)=["']?([^"'<>=]*+))?""")
_LABEL = re.compile(r">\s*+([^<>:：\d]{2,45}+)[:：]")
_ROW_HEADING = re.compile(
    r"<(?:dt|tr\b[^<>]*+>\s*+<t[hd])\b[^<>]*+>\s*+(?:<[^<>/]*+>\s*+){0,2}+([^<>\d]{2,45}+)<", re.I
)


def remembered(pages: Iterable[Page], is_list: bool, known: bytes = b"") -> bytes:
    signs = {sign for page in pages for sign in _signs(page, is_list)}
    bits = bytearray(known or min(MAX_BYTES, max(MIN_BYTES, BITS_A_SIGN * len(signs) // 8)))
    for sign in signs:
        place, bit = _address(sign, len(bits))
        bits[place] |= bit
    return bytes(bits)


def grown(pages: Mapping[int, Page], is_list: bool, known: bytes) -> list[int]:
    """The numbers of those with new signs. If nothing is `known`, any may have some."""
    if not known:
        return list(pages)
    new = {
        number: [sign for sign in _signs(page, is_list) if not known[(at := _address(sign, len(known)))[0]] & at[1]]
        for number, page in pages.items()
    }
    counts = Counter(sign for signs in new.values() for sign in signs)
    least = 1 if is_list or len(pages) < FEW_PAGES else COMMON * len(pages)
    return [number for number, signs in new.items() if any(counts[sign] >= least for sign in signs)]


def digest(page: Page, *conditions: object) -> str:
    """The same for a page that has only other data, while the conditions are the same."""
    return sha256(repr((conditions, sorted(_signs(page, False)))).encode()).hexdigest()[:16]


def _signs(page: Page, is_list: bool) -> set[str]:
    text = page.text
    signs = {_step(*one) + _step(*other) for one, other in set(pairwise(_TAG.findall(text)))}
    if is_list:  # a record's title may have a colon too, but only a label recurs
        return signs | {label for label, count in Counter(_LABEL.findall(text)).items() if count > 1}
    return signs.union(_LABEL.findall(text), _ROW_HEADING.findall(text))


@lru_cache(maxsize=8192)
def _step(tag: str, classes: str) -> str:
    return f"<{tag.lower()} {' '.join(map(stem, classes.split()))}"


def _address(sign: str, size: int) -> tuple[int, int]:
    place, bit = divmod(crc32(sign.encode(errors="replace")) % (8 * size), 8)
    return place, 1 << bit
