"""From words in any script to a column's name."""

import re
import sys
import unicodedata
from typing import Annotated, TypeAlias

from pydantic import AfterValidator

MAX_NAME = 63  # PostgreSQL cuts longer names, and tables get copied there

_SYMBOLS = str.maketrans(
    {"%": " percent ", "#": " number ", "№": " number ", "&": " and ", "'": "", "’": ""}
    | {"$": " dollars ", "€": " euros ", "£": " pounds "}
)
_PLURAL_MARK = re.compile(r"(?<=\w)\((e?s)\)")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_INITIALS = re.compile(r"\b(?:[A-Za-z]\.){2,}")


def column_name(words: str) -> str:
    """The words in snake_case, beginning with a letter; "" if they hold no letter or digit."""
    text = unicodedata.normalize("NFKC", _PLURAL_MARK.sub(r"\1", words).translate(_SYMBOLS))
    text = _INITIALS.sub(lambda initials: initials[0].replace(".", "") + " ", _HUMP.sub(" ", text)).lower()
    # Marks are kept: they are the vowels of Hindi and Thai.
    kept = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in text)
    name = "_".join(kept.split())
    return (f"n_{name}" if name[:1].isdigit() else name)[:MAX_NAME].rstrip("_")


def device_free(name: str) -> str:
    """A site's or a table's name is a folder's too."""
    if sys.platform == "win32" and re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", name):
        raise ValueError(f"Windows keeps the name {name!r} for a device; choose another")
    return name


def _column(words: str) -> str:
    if not (name := column_name(words)):
        raise ValueError(f"{words!r} can't name a column; use letters or digits")
    return name


ColumnName: TypeAlias = Annotated[str, AfterValidator(_column)]
