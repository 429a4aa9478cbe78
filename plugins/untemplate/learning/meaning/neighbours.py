"""How a draft stands among the others: which of them share its label, its key's parent or its line."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from math import log2
from statistics import fmean

from untemplate.learning.meaning.evidence import Clue, Evidence
from untemplate.learning.meaning.overlaps import RECORDS_COMPARED, rest_of
from untemplate.learning.vocabulary import Vocabulary

NEAR = 8  # places
SURE_LABEL = 0.6
_CRYPTIC = re.compile(r"\d|^[a-zA-Z]{1,2}([_ -][a-zA-Z]{1,3})*$|[_ -][a-z]$")

Traits = Iterator[tuple[int, str, float]]  # place, name, value


def traits_among(table: Mapping[int, Evidence], parts: Mapping[int, list[int]], vocabulary: Vocabulary) -> Traits:
    yield from _label_traits(table, vocabulary)
    yield from _key_traits(table)
    yield from _line_traits(table, parts)
    sizes = {at: fmean(sum(map(len, cell)) for cell in each.cells) for at, each in table.items()}
    largest = max(sizes.values(), default=0)
    yield from ((at, "share_of_longest", size / largest) for at, size in sizes.items() if 10 * size > largest > 0)


def _strongest(evidence: Evidence, *sources: str) -> Clue | None:
    return max((clue for clue in evidence.clues if clue.source in sources), key=lambda c: c.strength, default=None)


def _label_traits(table: Mapping[int, Evidence], vocabulary: Vocabulary) -> Traits:
    """A table of facts has a short label for each value. A section's heading stands over many."""
    labels = {at: clue for at, each in table.items() if (clue := _strongest(each, "label", "affix"))}
    under: dict[str, list[int]] = defaultdict(list)
    for at, clue in sorted(labels.items(), key=lambda entry: -entry[1].strength):
        yield at, "label_rivals", log2(1 + len(under[clue.text]))
        under[clue.text].append(at)
    for at, clue in labels.items():
        meaning = vocabulary.meaning(clue.text)
        yield at, "under_its_label", log2(len(under[clue.text]))
        yield at, "label_words", min(6, len(clue.text.split()))
        yield at, "label_is_known", clue.strength * bool(meaning.terms and not meaning.unknown)
    sure = {at: clue.text for at, clue in labels.items() if clue.strength >= SURE_LABEL}
    for at in table:
        around = {sure[other] for other in range(at - NEAR, at + NEAR + 1) if other in sure}
        yield at, "labels_around", log2(1 + len(around - {sure.get(at)}))


def _key_traits(table: Mapping[int, Evidence]) -> Traits:
    """An object with scores of keys is a program's state, and few of them are for people."""
    keyed = {at: each for at, each in table.items() if each.traits.get("json")}
    parents = {at: tuple(clue.text for clue in each.clues if clue.source == "around") for at, each in keyed.items()}
    counts = Counter(parents.values())
    for at, each in keyed.items():
        yield at, "keys_beside", log2(counts[parents[at]])
        if key := _strongest(each, "key"):
            yield at, "cryptic_key", key.text != "id" and bool(_CRYPTIC.search(key.text))


def _line_traits(table: Mapping[int, Evidence], parts: Mapping[int, list[int]]) -> Traits:
    """ "by Ada Abara" is "Ada Abara" with a fixed word, and "Kiln Ltd Leeds" is two values."""
    for at, inner in parts.items():
        records = [number for number, cell in enumerate(table[at].cells) if cell][:RECORDS_COMPARED]
        cells = {each: [table[each].cells[number] for number in records] for each in (at, *inner)}
        yield at, "share_in_parts", 1 - rest_of(cells[at], [cells[part] for part in inner]).share
        for part in inner:
            rest = rest_of(cells[at], [cells[part]])
            yield part, "share_of_holder", 1 - rest.share
            if rest.is_fixed and rest.share:
                yield at, "adds_fixed_words", 1.0
                yield part, "lacks_fixed_words", 1.0
