"""Facts on one line, as in "Beds: 3 | Baths: 2". They come and go, so each is found by its own label."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from untemplate.templates.rows import cut_text

MIN_SHARE = 0.2  # of the lines have a label
MAX_LINE = 400
MOSTLY = 0.75
_BAR = r"[|•·]"
_MARK = r"[;,]|\s[-–—/]\s"  # it divides facts only where a label follows
_NAME = r"[^\W\d_]+(?:\.?[ /'-][^\W\d_]+){0,3}\.?"
_COLON = r"\s*(?::\s|：)"
_LABEL = re.compile(rf"(?:^|{_BAR}|{_MARK})\s*({_NAME}){_COLON}")
_BETWEEN = re.compile(rf"{_BAR}|(?:{_MARK})\s*(?={_NAME}{_COLON})")


def has_several_facts(line: str) -> bool:
    return len(line) <= MAX_LINE and len(_LABEL.findall(line)) > 1


def facts_on(line: str) -> list[str]:
    """Each with its label. There are none unless several have one."""
    facts = [each.strip() for each in _BETWEEN.split(line)] if len(line) <= MAX_LINE else []
    return facts if sum(bool(re.search(_COLON, each)) for each in facts) > 1 else []


def fact_patterns(lines: Sequence[str]) -> dict[str, str]:
    """For each label, an expression for its value. There are none unless the lines have several labels."""
    if fmean(map(len, lines)) > MAX_LINE or (len(lines) == 1 and not re.search(_BAR, lines[0])):
        return {}
    if 2 * sum(map(has_several_facts, lines)) < len(lines):
        return {}
    counts = Counter(label for line in lines for label in _LABEL.findall(line))
    least = max(min(2, len(lines)), MIN_SHARE * len(lines))
    usual = [label for label, count in counts.items() if least <= count <= len(lines)]
    patterns = {label: pattern for label in usual if _gives_one_fact(pattern := _pattern(label), lines)}
    return patterns if len(usual) > 1 else {}


def _pattern(label: str) -> str:
    return rf"(?:^|{_BAR}|{_MARK})\s*{re.escape(label)}\s*[:：]\s*(.*?)\s*(?:{_BETWEEN.pattern}|$)"


def _gives_one_fact(pattern: str, lines: Sequence[str]) -> bool:
    """It doesn't if the next label follows with only a space between."""
    values = [value for line in lines if (value := cut_text(pattern, line))]
    return bool(values) and fmean(not re.search(_COLON, value) for value in values) >= MOSTLY
