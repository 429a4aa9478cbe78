"""Schema-guided wrappers (SG-WRAM's generation step): the spec's examples pick the records and the columns.

The paper's user maps nodes to the schema by hand. Here the other inducers propose every reading of the sample, and
the one wins whose columns give the examples back and are most like them on the other records.
"""

from __future__ import annotations

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from msgspec.structs import replace as replace_stored
from rapidfuzz import fuzz, process

from untemplate.hookspecs import hookimpl
from untemplate.learning.record_divisions import pools
from untemplate.model.induction import Candidate, Draft, Induction, WantedField
from untemplate.model.tree import LINE, Node
from untemplate.stages.induce.examples.answers import Answer, answers
from untemplate.stages.induce.examples.places import Place, places_for
from untemplate.stages.induce.examples.spares import layout_of, spares_for

OWN_SCORE = 1.5  # what a reading scored without examples decides between those that give them equally well
MORE_RECORDS = 0.4  # a list that has all the examples is more likely meant than a box that features one item
SAME_RECORDS = 0.5  # for an answer whose examples are in the records that hold the other fields' examples
WELL_GIVEN = 0.9  # of an example; a long list may well lack an item
OF_THE_PAGE = 1.0  # against a list's column that is the same on all of a page's records


@hookimpl
def induce(task: Induction) -> list[Candidate]:
    fields = [_absolute(field, task) for field in task.fields if field.examples and not (field.css or field.xpath)]
    if not fields:
        return []
    offered = [(each, {field.name: answers(field, drafts) for field in fields}) for each, drafts in pools(task)]
    readings = [(each, _best_of(options, each), options) for each, options in offered]
    if not readings:
        return []
    base, chosen, options = max(readings, key=lambda reading: _merit(reading[0], reading[1], len(fields)))
    spares: dict[str, list[Place]] = {name: [] for name in chosen}
    refused: dict[str, str] = {}
    for field in () if base.template.is_list else fields:
        if places := places_for(field, options[field.name], task):
            first, *others = places
            if first.is_refuted:
                refused[field.name] = _refusal(first)
                chosen.pop(field.name, None)
            else:
                chosen[field.name], spares[field.name] = first.answer, spares_for(first, others)
    drafts = [_with_spares(answer.draft(), spares[name]) for name, answer in chosen.items()]
    for name, answer in chosen.items():  # an example that a spare place gives is given
        found = zip(answer.found, *(each.answer.found for each in spares[name]), strict=True)
        chosen[name] = replace(answer, found=tuple(map(max, found)))
    # A one-record page needs no template but those that give its values.
    own = sorted((each.template for each in drafts), key=lambda each: each.kind == "selector")
    template = own[0] if own and not base.template.is_list else base.template
    candidate = Candidate(
        "examples", template, drafts, base.record_pages, base.record_nodes, round(1.0 + base.score, 4)
    )
    candidate.score_parts = {name: round(answer.score, 2) for name, answer in chosen.items()}
    candidate.warnings = [*refused.values()]
    for field in (each for each in fields if each.name not in refused):
        candidate.warnings += _not_found(field, chosen.get(field.name), task)
    candidate.warnings += [each for name, own in chosen.items() for each in _contradictions(own, options[name])]
    if selected := [field for field in task.fields if field.css or field.xpath]:
        from untemplate.learning.selector_columns import drafts_for

        candidate.drafts += drafts_for(selected, candidate, task.pages)
    return [candidate]


def _with_spares(draft: Draft, spares: Sequence[Place]) -> Draft:
    return replace(draft, source=replace_stored(draft.source, spares=tuple(layout_of(each.draft) for each in spares)))


def _absolute(field: WantedField, task: Induction) -> WantedField:
    """An example that is copied from a link's markup stands for the address that the link leads to."""

    def address(text: str) -> str:
        if not re.fullmatch(r"\S*[./?]\S*", text):
            return text
        written = re.compile(rf"""\b(?:href|src)=["']?(?:{re.escape(text)}|{re.escape(html.escape(text))})["'\s>]""")
        page = next((page for page in task.pages if written.search(page.text)), None)
        return page.absolute(text) or text if page and text not in page.root.text else text

    return replace(field, examples=tuple(tuple(map(address, example)) for example in field.examples))


def _merit(base: Candidate, chosen: dict[str, Answer], wanted: int) -> float:
    # A list of facts has each field's example in one column. That column can be only one of those fields.
    places: dict[object, list[Answer]] = defaultdict(list)
    for answer in chosen.values():
        places[id(answer.base.template), answer.source].append(answer)
    answered = sum(_of_one_place(each) for each in places.values()) / wanted
    return answered + OWN_SCORE * base.score + MORE_RECORDS * base.template.is_list


def _of_one_place(rivals: Sequence[Answer]) -> float:
    best = max(rivals, key=lambda each: each.score)
    return sum(each.score for each in rivals if not each.records.isdisjoint(best.records) or each is best)


def _best_of(offered: Mapping[str, list[Answer]], base: Candidate) -> dict[str, Answer]:
    options = {name: found for name, found in offered.items() if found}
    votes = Counter(at for found in options.values() for at in max(found, key=lambda each: each.score).records)

    covered = {node for nodes in base.record_nodes for node in nodes} if base.template.is_list else set()

    def adjusted(answer: Answer) -> Answer:
        agreed = sorted((votes[at] for at in answer.records), reverse=True)[: len(answer.found)]
        bonus = SAME_RECORDS * (sum(agreed) / len(answer.found) / len(options) - 1)
        return replace(answer, prior=answer.prior + bonus - OF_THE_PAGE * _is_the_pages(answer.base, covered))

    return {name: max(map(adjusted, found), key=lambda each: each.score) for name, found in options.items()}


def _is_the_pages(draft: Draft, covered: set[Node]) -> bool:
    return bool(draft.nodes and covered) and covered.isdisjoint((draft.nodes[0], *draft.nodes[0].ancestors()))


def _contradictions(chosen: Answer, options: Sequence[Answer]) -> Iterator[str]:
    """Examples that the column gives only in part, and another place on the page gives well."""
    field = chosen.field
    for at, example in enumerate(field.examples):
        if 0 < chosen.found[at] < WELL_GIVEN <= max((each.found[at] for each in options), default=0):
            yield (
                f"{field.name}: its examples contradict each other, as no one place on the pages gives them all; "
                f"the column has {_shown(chosen.nearest(at))} where the example is {_shown(example)}. "
                "Copy all examples from the same place, with as much around each"
            )


def _refusal(place: Place) -> str:
    field, found = place.answer.field, place.answer.found
    given, missed = (_shown(field.examples[found.index(pick(found))]) for pick in (max, min))
    return (
        f"{field.name} is null: the place that has {given} has another value on the page of {missed}. "
        "Copy all examples from the same place, or give the field a selector"
    )


def _shown(texts: Sequence[str]) -> str:
    return ", ".join(repr(text[:60]) for text in texts[:3]) + ", ..." * (len(texts) > 3)


def _not_found(field: WantedField, answer: Answer | None, task: Induction) -> list[str]:
    missing = [each for at, each in enumerate(field.examples) if answer is None or not answer.found[at]]
    if not missing:
        return []
    lines = sorted({node.text for page in task.pages for node in page.root.walk() if node.tag == LINE})
    garbled = next((page for page in task.pages if "\ufffd" in page.root.text), None)
    warnings = []
    for example in missing:
        nearest = process.extractOne(example[0], lines, scorer=fuzz.ratio, processor=str.casefold)
        where = "in no column of the sample" if answer is None else "not in the column that has the other examples"
        hint = f"; the nearest text on the pages is {nearest[0][:120]!r}" if nearest else ""
        if garbled and not example[0].isascii():
            hint += f"; some of {garbled.url} is not {garbled.encoding}, so see that it declares the right charset"
        warnings.append(f"{field.name}: the example {example[0][:120]!r} is {where}{hint}")
    return warnings
