"""The label, unit or punctuation that all of a draft's texts start or end with, and that is no part of a value."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from untemplate.learning.headlines import open_headlines
from untemplate.learning.labelled_facts import fact_patterns
from untemplate.learning.text_tokens import (
    MARKS,
    SHARED,
    cut_from,
    literal_of,
    spelled,
    studied,
    tokens_of,
)
from untemplate.model.induction import Draft
from untemplate.templates.dom.labels import label_key, start_label
from untemplate.values.single import is_one_value

NAME_LENGTH = 45
END_LENGTH = 100  # no label or unit is longer


def without_label(draft: Draft, label: str | None = None) -> Draft:
    """The draft less a label, unit or punctuation that all its texts start or end with."""
    values = studied(draft)
    if not values or draft.source.pattern or fact_patterns(values):  # a first fact's label is not the line's
        return draft
    rows = [tokens_of(_ends_of(value)) for value in values]
    start = _shared_start(rows)
    start = start[: _label_length(start, values, label)]
    if is_of_headlines(spelled(start), values, draft) or _spans_blocks(spelled(start), draft):
        start = []
    end = _shared_start([row[len(start) :][::-1] for row in rows])[::-1]
    numeric = all(re.fullmatch(r"[\d.,]+[KkM]?", "".join(row[len(start) : len(row) - len(end)])) for row in rows)
    if not (numeric and len(values) >= 3 and len(end) <= 3 and "%" not in end):
        closes = end[-1:] == [")"] and "(" in start
        end = end[-1:] if closes or (end and end[-1] in MARKS - set(")]")) else []
    if not start and all(re.fullmatch(r"\([^()]*\)", value) for value in values):
        start, end = ["("], [")"]
    suffix = spelled(end)
    if end and numeric and is_one_value(f"1 {suffix}"):
        end = []  # a unit or a currency is part of the value
    if not start and not end:
        return replace(draft, suffix=suffix) if suffix else draft
    pattern = (
        "^"
        + (rf"(?:{literal_of(start)})?\s*" if start else "")
        + "(.*?)"
        + (rf"\s*(?:{literal_of(end)})?$" if end else "$")
    )
    return replace(cut_from(draft, pattern), prefix=spelled(start), suffix=suffix, whole=None)


def _spans_blocks(prefix: str, draft: Draft) -> bool:
    """A box's text may have a colon early on by chance, and a single record can't show that."""
    if not (len(draft.texts) == 1 == len(draft.nodes) and prefix.endswith(":")) or draft.attribute:
        return False
    label = start_label(draft.nodes[0])
    return label is not None and not label.explicit


def _ends_of(text: str) -> str:
    return text if len(text) <= 2 * END_LENGTH else f"{text[:END_LENGTH]} {text[-END_LENGTH:]}"


def _label_length(start: list[str], values: Sequence[str], label: str | None) -> int:
    """How many of the shared first tokens are no part of the value."""
    colons = [at for at, token in enumerate(start[:7]) if token[-1] in ":："]
    if colons:
        return colons[0] + 1
    if known := [size for size in range(1, len(start) + 1) if label and label_key(" ".join(start[:size])) == label]:
        return known[0]
    marks = next((at for at, token in enumerate(start) if token not in MARKS), len(start))
    if (
        len(values) >= 3
        and fmean(map(len, values)) < NAME_LENGTH
        and (found := next((at for at, token in enumerate(start[:3]) if token.lower() == "by"), -1)) >= 0
    ):
        return found + 1
    return marks if not {"(", "["} & set(start[:marks]) else 0


def _shared_start(rows: Sequence[list[str]]) -> list[str]:
    start: list[str] = []
    alive = list(rows)
    while alive := [row for row in alive if len(row) > len(start) + 1]:
        token, count = Counter(row[len(start)] for row in alive).most_common(1)[0]
        is_name = token[0].isalpha() and count == len(rows) and alive[0][len(start) + 1] == ":"  # as "ISBN-13:" is
        if count < SHARED * len(rows) or (any(map(str.isdigit, token)) and not is_name):
            break
        alive = [row for row in alive if row[len(start)] == token]
        start.append(token)
    return start


def is_of_headlines(prefix: str, values: Sequence[str], draft: Draft) -> bool:
    is_first_label = prefix.endswith((":", "：")) and values[0].startswith(prefix.split()[0].rstrip(":："))
    return is_first_label and open_headlines(values, draft.nodes)
