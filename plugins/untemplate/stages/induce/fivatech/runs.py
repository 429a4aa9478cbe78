"""Where a symbol stands in the rows of one level, and what its nodes look like."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence

from untemplate.model.tree import TEXT, Node
from untemplate.stages.induce.fivatech.units import Row, Unit
from untemplate.templates.dom.cues import Cues, layout, markup, shape, text_format

LONG_RUN = 8  # no tuple has this many alike parts
MEMBER_SHARE = 0.3  # of the items, for a symbol to be a part of them
MOST = 0.8  # a rule about a template holds for this share of its nodes; the rest are the site's slips
MAX_COMPARED = 30


def is_substantial(unit: Unit) -> bool:
    if unit.items:
        return False
    if unit.tag == TEXT:
        return any(character.isalnum() for character in unit.node.text)
    return bool(unit.node.text) or any(node.tag == "img" for node in unit.node.walk())


def occurrences(rows: Sequence[Row], symbol: Hashable) -> list[list[Node]]:
    return [nodes for row in rows if (nodes := [unit.node for unit in row if unit.symbol == symbol])]


def chunks_between(row: Row, rule: Hashable) -> list[Row]:
    chunks: list[Row] = [[]]
    for unit in row:
        if unit.symbol == rule:
            chunks.append([])
        else:
            chunks[-1].append(unit)
    return chunks


def gaps_between(rows: Sequence[Row], symbol: Hashable) -> list[Row]:
    return [chunk for row in rows for chunk in chunks_between(row, symbol)[1:-1]]


def look_of(node: Node) -> Cues:
    return markup(node) | shape(node) | text_format(node) | layout(node)


def fit_to(look: Cues, model: Counter[str]) -> float:
    most = max(model.values(), default=1)
    return sum(model[cue] for cue in look) / most / max(len(look), model.total() / most)
