"""The outline of a text: "$1,299.00" is "$9,9.9", and "Ada Lovelace (1815)" is "a (9)"."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

_WORDS = re.compile(r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*")
_DIGITS = re.compile(r"\d+")
_ALPHANUMERIC = re.compile(r"[^\W_]+")
OUTLINED_LENGTH = 60  # the start of a text says enough about its format


@lru_cache(maxsize=8192)
def outline(text: str) -> str:
    return _DIGITS.sub("9", _WORDS.sub("a", text[:OUTLINED_LENGTH]))


@lru_cache(maxsize=8192)
def squeezed(text: str) -> str:
    """The letters and digits alone, so that texts compare whatever their case, spacing and punctuation."""
    return "".join(_ALPHANUMERIC.findall(unicodedata.normalize("NFKC", text).casefold()))
