"""The ways in which a draft can give a field's examples, and how well each would do on other records."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import fmean

from msgspec.structs import replace as replace_stored
from rapidfuzz import fuzz, process

from untemplate.learning.example_texts import NEARLY
from untemplate.model.induction import Draft, WantedField
from untemplate.model.records import texts
from untemplate.model.wrapper import Source
from untemplate.stages.induce.examples.patterns import locate, patterns
from untemplate.templates.dom.cues import NO_MARKUP, markup
from untemplate.templates.rows import shaped
from untemplate.values.patterns import outline, squeezed

VERBATIM = 0.3  # for giving the examples with their own case and punctuation
SURE = 2.35  # the prior of an answer that no cut can beat
FORMAT_WEIGHT = 0.7
MIN_FOUND = 0.3
FOUND_WEIGHT = 6.0  # giving the examples counts for more than all that speaks of other records
MAX_CUT = 4  # drafts on which patterns are tried, the tightest first
MAX_AROUND = 600  # characters around an example in a text that it is cut from
MAX_JUDGED = 40
MAX_PATTERNS = 60
MAX_LIKELY = 6

# What a step takes for granted, against a prior of about 2.5. A value as it stands assumes nothing.
AS_LIST, JOINED, SEPARATED = 0.3, 0.55, 0.1
FIRST_ITEM, LAST_ITEM, OTHER_ITEM = 0.5, 0.7, 0.8
CUT, CUT_FROM_JOINED = 0.35, 0.75
_SEPARATORS = (r",", r";", r"\|", r"\s/\s", r"[•·]", r",|\band\b|&")


@dataclass(frozen=True)
class Answer:
    field: WantedField
    base: Draft
    source: Source
    found: tuple[float, ...]  # for each example, how nearly a record has it
    records: frozenset[int]  # those that have an example
    prior: float  # how well it is likely to do on other records

    @property
    def score(self) -> float:
        return FOUND_WEIGHT * fmean(self.found) + self.prior

    def nearest(self, at: int) -> list[str]:
        """The value that is most like the field's example at this place."""
        cells = map(texts, self.draft().values)
        return max(cells, key=lambda cell: _nearness(self.field.examples[at], [squeezed(text) for text in cell]))

    def draft(self) -> Draft:
        step, many = _further_steps(self.base, self.source), self.field.many
        evidence = f"gives {self.found.count(1)} of {len(self.found)} examples"
        return replace(
            self.base,
            source=replace_stored(self.source, evidence=evidence),
            values=[shaped(value, step, many) for value in self.base.values],
            many=many,
            group=None,
            name=self.field.name,
            worth=1.0,
        )


def answers(field: WantedField, drafts: Sequence[Draft]) -> list[Answer]:
    wanted = [squeezed(text) for example in field.examples for text in example if squeezed(text)]
    longest = max(map(len, wanted), default=0) + MAX_AROUND
    found: list[Answer] = []
    holding: list[tuple[int, Draft]] = []
    for draft in drafts:
        cells = {squeezed(text) for text in draft.texts}
        lengths = [len(cell) for cell in cells if len(cell) <= longest and any(text in cell for text in wanted)]
        joins = draft.many and any(cell in text for cell in cells if len(cell) > 2 for text in wanted)
        if lengths or joins or _nearly_holds(cells, wanted):
            found += _judged(field, draft, _selections(field, draft))
        if lengths and draft.source.pattern is None and fmean(map(len, cells)) <= longest:
            holding.append((min(lengths), draft))
    if not any(min(answer.found) == 1 and answer.prior > SURE for answer in found):
        holding.sort(key=lambda entry: entry[0] / (0.5 + entry[1].worth))
        for _, draft in holding[:MAX_CUT]:
            found += _judged(field, draft, _cuts(field, draft))
    return [answer for answer in found if max(answer.found) >= MIN_FOUND]


def _nearly_holds(cells: set[str], wanted: Sequence[str]) -> bool:
    return any(
        process.extractOne(text, cells, scorer=fuzz.ratio, score_cutoff=NEARLY) for text in wanted[:6] if len(text) > 7
    )


def _selections(field: WantedField, draft: Draft) -> Iterator[tuple[Source, float]]:
    """The draft as it is, one of its items, or its text as a list; each with what it assumes."""
    source = draft.source
    yield source, (JOINED if draft.many else AS_LIST) * (draft.many != field.many)
    if field.many and not draft.many and source.separator is None:
        for rank, separator in enumerate(_SEPARATORS):
            if any(re.search(separator, text) for text in draft.texts[:MAX_JUDGED]):
                yield replace_stored(source, separator=separator), SEPARATED + rank / 100
    if draft.many and not field.many:
        wanted = {squeezed(example[0]) for example in field.examples}
        places = {at for value in draft.values for at, text in enumerate(texts(value)) if squeezed(text) in wanted}
        for at in sorted(places)[:3]:
            yield replace_stored(source, item=at), OTHER_ITEM if at else FIRST_ITEM
        yield replace_stored(source, item=-1), LAST_ITEM


def _cuts(field: WantedField, draft: Draft) -> Iterator[tuple[Source, float]]:
    costs: dict[tuple[str, int | None], float] = {}
    for example in field.examples[:3]:
        spots = (
            (at, text, span)
            for value in draft.values
            for at, text in enumerate(texts(value))
            if len(text) <= len(example[0]) + 2 * MAX_AROUND
            and squeezed(example[0]) in squeezed(text)
            and squeezed(example[0]) != squeezed(text)
            and (span := locate(example[0], text))
        )
        for at, text, span in islice(spots, 2):
            item = at if draft.many and not field.many else None
            for pattern, cost in patterns(text, *span):
                costs[pattern, item] = CUT + cost + (0 if item is None else OTHER_ITEM if item else FIRST_ITEM)
                if item is not None:
                    costs[pattern, None] = CUT_FROM_JOINED + cost
    for (pattern, item), cost in sorted(costs.items(), key=lambda entry: entry[1])[:MAX_PATTERNS]:
        yield replace_stored(draft.source, pattern=pattern, item=item), cost


def _judged(field: WantedField, draft: Draft, sources: Iterator[tuple[Source, float]]) -> Iterator[Answer]:
    standing = _standing(draft)
    likely = _likely_records(field, draft)
    others = draft.values[:: 1 + len(draft.values) // MAX_JUDGED]
    for source, assumed in sources if likely else ():
        step = _further_steps(draft, source)
        shown = {at: texts(shaped(draft.values[at], step, field.many)) for at in likely}
        cells = {at: [squeezed(text) for text in found] for at, found in shown.items()}
        nearness = [{at: _nearness(example, cell) for at, cell in cells.items()} for example in field.examples]
        found = tuple(max(near.values()) for near in nearness)
        if max(found) < MIN_FOUND:
            continue
        records = frozenset(at for near, top in zip(nearness, found, strict=True) for at in near if near[at] == top > 0)
        values = [shaped(value, step, field.many) for value in others]
        fill = sum(map(bool, values)) / len(values)
        assumed -= VERBATIM * fmean(any(example[0] in found for found in shown.values()) for example in field.examples)
        yield Answer(
            field, draft, source, found, records, standing + fill + _resemblance(field, texts(values)) - assumed
        )


def _further_steps(draft: Draft, source: Source) -> Source:
    """The source less the steps that the draft's values have been through."""
    done = draft.source
    return replace_stored(
        source, pattern=None if done.pattern else source.pattern, item=None if done.item is not None else source.item
    )


def _likely_records(field: WantedField, draft: Draft) -> list[int]:
    """For each example, the few records whose text is most like it."""
    cells = [squeezed(" ".join(texts(value))) for value in draft.values]
    if len(cells) <= MAX_LIKELY:
        return list(range(len(cells)))
    likely: set[int] = set()
    for example in field.examples:
        wanted = squeezed(" ".join(example))
        holding = sorted((at for at, cell in enumerate(cells) if wanted in cell), key=lambda at: len(cells[at]))
        nearest = process.extract(wanted, cells, scorer=fuzz.ratio, limit=2, score_cutoff=50)
        likely.update(holding[:MAX_LIKELY] or (at for _, _, at in nearest))
    return sorted(likely)


def _nearness(example: Sequence[str], cell: Sequence[str]) -> float:
    """From 0 to 1: the harmonic mean of the share of the example in the cell, and of the cell in the example."""
    wanted = [squeezed(text) for text in example]
    if not cell or len(cell) > 4 * len(wanted) + 4:
        return 0.0
    shared = sum(1.0 if text in cell else _slip(text, cell) for text in wanted)
    return min(1.0, 2 * shared / (len(wanted) + len(cell)))


def _slip(text: str, cell: Sequence[str]) -> float:
    """Numbers that nearly agree are different numbers."""
    if len(text) < 8 or sum(map(str.isdigit, text)) > len(text) / 3:
        return 0.0
    return 0.8 * max(fuzz.ratio(text, other, score_cutoff=NEARLY) for other in cell) / 100


def _resemblance(field: WantedField, values: Sequence[str]) -> float:
    """From 0 to 1: how like the examples the column's values are, in format and in length."""
    examples = [text for example in field.examples for text in example[:3]]
    judged = values[:: 1 + len(values) // MAX_JUDGED]
    return fmean([max(_alike(value, example) for example in examples) for value in judged] or [0])


def _alike(value: str, example: str) -> float:
    lengths = min(len(value), len(example)) / max(len(value), len(example))
    return FORMAT_WEIGHT * fuzz.ratio(outline(value), outline(example)) / 100 + (1 - FORMAT_WEIGHT) * lengths


def _standing(draft: Draft) -> float:
    """How firmly the draft is tied to its meaning: by a label, by markup or by a key, and outside the site's frame."""
    if not draft.nodes:
        return 0.35 + 0.1 * bool(draft.worth)
    node = draft.nodes[0]
    marked = markup(node) is not NO_MARKUP
    return (
        0.3 * min(3.0, draft.standing)
        + 0.05 * marked
        + 0.001 * node.depth * marked
        - 0.15 * (draft.attribute is not None)
    )
