"""Counts and values in words, for the report and the terminal."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, get_args

from untemplate.model.verdict import REJECTED, Outcome

OUTCOMES: tuple[str, ...] = get_args(Outcome)
MONEY_PLACES = 4
OUTCOME_WORDS = {
    "ok": "read",
    "empty": "with no results",
    "gone": "gone from the site",
    "blocked": "blocked by the site",
    "error": "not fetched whole",
    "mismatch": "in an unknown design",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def outcomes(pages: Mapping[str, int]) -> str:
    return ", ".join(f"{pages[outcome]:,} {outcome}" for outcome in OUTCOMES if pages.get(outcome))


def shown(value: Any) -> str:
    """A table's value as a person would write it."""
    match value:
        case None:
            return "NULL"
        case bool():
            return str(value).lower()
        case list() | tuple():
            return f"[{', '.join(map(shown, value))}]"
        case dict():
            return f"{{{', '.join(f'{key}: {shown(inner)}' for key, inner in value.items())}}}"
        case Decimal():
            whole, _, fraction = f"{value:f}".partition(".")
            least = 2 if len(fraction) == MONEY_PLACES else 1
            return f"{whole}.{fraction.rstrip('0').ljust(least, '0')}" if fraction else whole
        case datetime():
            return value.isoformat(" ", "seconds")
    return str(value)


def squeezed(text: str) -> str:
    return " ".join(text.split())


def listed(names: Sequence[str], most: int = 6) -> str:
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M}"


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def percent(share: float) -> str:
    """Never rounded to all or to nothing."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def rejected(pages: Mapping[str, int]) -> int:
    return sum(pages.get(outcome, 0) for outcome in REJECTED)
