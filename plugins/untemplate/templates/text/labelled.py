"""`Label: value` lines. The label fixes the column, and an indented line carries on the value above it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from untemplate.model.text_template import Labelled
from untemplate.templates.text.blocks import Entry, is_blank

MIN_LABELLED = 0.7  # of a text's lines, with those that carry on a value
_PAIR = re.compile(r"\s*(?P<label>[^\W_](?:[^\s:|;,]| (?! )){0,60}?)[ .]*(?::(?:\s+|$)|：\s*)(?P<value>.*)")


class Pair(NamedTuple):
    line: int
    label: str
    value: list[str]  # its lines
    after_gap: bool


def discover(texts: Sequence[Sequence[str]]) -> Labelled | None:
    """From the lines of all the texts in one place, since it is across pages that a label recurs."""
    paired = [
        pairs
        for lines in texts
        if len(pairs := _pairs(lines)) > 1
        and sum(len(pair.value) for pair in pairs) >= MIN_LABELLED * sum(not is_blank(line) for line in lines)
    ]
    paragraphs = [record for pairs in paired for record in _records(pairs, Labelled((), "gap"))]
    if _is_one_record(paired):
        shape, records = Labelled(()), paired
    elif len(paragraphs) > len(paired) and _is_one_record(paragraphs):
        shape, records = Labelled((), "gap"), paragraphs
    else:
        shape = Labelled((), "restart")
        records = [record for pairs in paired for record in _records(pairs, shape)]
    seen = Counter(label for record in records for label in {pair.label for pair in record})
    if sum(count >= min(2, len(records)) for count in seen.values()) < 2:
        return None
    return Labelled(_in_order(records), shape.until)


def read(shape: Labelled, lines: Sequence[str]) -> list[Entry]:
    found: list[Entry] = []
    for record in _records(_pairs(lines), shape):
        values: dict[str, list[str]] = {}
        for pair in record:
            if pair.label in shape.labels and (text := " ".join(" ".join(pair.value).split())):
                values.setdefault(pair.label, []).append(text)
        if values and 2 * sum(pair.label in shape.labels for pair in record) >= len(record):
            found.append((record[0].line, {key: each[0] if len(each) == 1 else each for key, each in values.items()}))
    return found


def _pairs(lines: Sequence[str]) -> list[Pair]:
    pairs: list[Pair] = []
    indent = value_indent = -1  # of the pair that is still open
    for at, line in enumerate(lines):
        own = len(line) - len(line.lstrip())
        found = _PAIR.fullmatch(line)
        if is_blank(line):
            indent = -1
        elif found and (indent < 0 or own < value_indent) and not found["label"].isdigit():
            pairs.append(Pair(at, found["label"], [found["value"]], indent < 0 and is_blank(lines[at - 1])))
            indent, value_indent = own, found.start("value")
        elif 0 <= indent < own:
            pairs[-1].value.append(line)
    return pairs


def _records(pairs: Sequence[Pair], shape: Labelled) -> list[list[Pair]]:
    rank = {label: at for at, label in enumerate(shape.labels)}
    records: list[list[Pair]] = []
    for pair in pairs:
        starts = not records or (shape.until == "gap" and pair.after_gap)
        if records and shape.until == "restart" and pair.label != records[-1][-1].label:
            reached = max(rank.get(earlier.label, -1) for earlier in records[-1])
            starts = rank.get(pair.label, reached) < reached or any(pair.label == each.label for each in records[-1])
        if starts:
            records.append([])
        records[-1].append(pair)
    return records


def _is_one_record(groups: Sequence[Sequence[Pair]]) -> bool:
    """Whether few labels come back after others have stood between."""
    runs = [[p.label for at, p in enumerate(pairs) if not at or p.label != pairs[at - 1].label] for pairs in groups]
    return sum(len(set(labels)) for labels in runs) >= MIN_LABELLED * sum(map(len, runs))


def _in_order(records: Sequence[Sequence[Pair]]) -> tuple[str, ...]:
    """The commonest row of labels, with each further label after the one that it follows."""
    order: list[str] = []
    for labels, _ in Counter(tuple(dict.fromkeys(pair.label for pair in record)) for record in records).most_common():
        for at, label in enumerate(labels):
            if label not in order:
                order.insert(order.index(labels[at - 1]) + 1 if at else 0, label)
    return tuple(order)
