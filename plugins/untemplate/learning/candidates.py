"""From a template of the whole page to candidate tables: the page as one record, or the items of one of its sets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Sequence
from itertools import groupby, islice

from msgspec.structs import replace

from untemplate.learning.example_texts import ExampleTexts
from untemplate.learning.field_positions import FieldPlace, field_places
from untemplate.learning.fitted import Features
from untemplate.learning.heading_rows import heading_rows
from untemplate.learning.possible_columns import sift
from untemplate.learning.sample import Sample
from untemplate.learning.struct_columns import group
from untemplate.learning.table_score import rate
from untemplate.learning.variants import same_columns, with_fields_joined
from untemplate.model.arrangements import arrangement_of
from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.model.records import Record, texts
from untemplate.model.template import DomTemplate, Element
from untemplate.model.tree import INLINE, TEXT
from untemplate.model.wrapper import Source
from untemplate.templates.dom.matcher import match
from untemplate.templates.dom.records import only_records, read_items
from untemplate.templates.rows import shaped
from untemplate.values.patterns import squeezed

LISTS_TRIED = 5
LISTS_TRIED_WHEN_GUIDED = 12
PARTS_TRIED = 3
MOST_RECORDS = 0.6
MAX_NODES = 200  # of a draft, for the labellers


def tabulate(inducer: str, root: Element, task: Induction, **known: float) -> list[Candidate]:
    """Rated candidates for a template whose fields came from `learning.dom.elements`. `known` is for `rate`."""
    template = DomTemplate(root, arrangement=arrangement_of(task.pages[0]))
    places = field_places(template)
    set_ids: list[str | None] = [] if task.records == "list" else [None]
    if task.records != "page":
        most = LISTS_TRIED_WHEN_GUIDED if task.guided else LISTS_TRIED
        set_ids += _varied(_largest_sets(template, task), most, places)
    found = [_candidate(inducer, template, set_id, places, task, known) for set_id in set_ids]
    return [candidate for candidate in found if candidate.drafts]


def _varied(set_ids: list[str], most: int, places: dict[str, FieldPlace]) -> list[str]:
    """The first few, and one from another part of the page where these lie within one another, as in a long essay."""
    outermost = {name: place.sets[0] for place in places.values() for name in place.sets}
    parts = {outermost.get(name) for name in set_ids[:most]}
    others = [name for name in set_ids[most:] if outermost.get(name) not in parts]
    return set_ids[:most] + others[: max(0, PARTS_TRIED - len(parts))]


def _largest_sets(template: DomTemplate, task: Induction) -> list[str]:
    """By the data in their items, less each page's largest item, which may be all the rest of the page."""
    sample = Sample.of(task)
    by_set: Counter[str] = Counter()
    text, showing = squeezed(task.record_text or ""), set()
    for page in task.pages:
        volumes: dict[str, list[float]] = {}
        for item in match(template, page).top.descendants():
            assert item.set_id is not None
            volumes.setdefault(item.set_id, []).append(sum(map(sample.volume, item.nodes)))
            if text and any(text in squeezed(node.text) for node in item.nodes):
                showing.add(item.set_id)
        by_set.update({set_id: sum(found) - 0.9 * max(found) for set_id, found in volumes.items()})
    return [set_id for set_id, volume in by_set.most_common() if volume > 0 and (set_id in showing or not text)]


def _candidate(
    inducer: str,
    whole: DomTemplate,
    set_id: str | None,
    places: dict[str, FieldPlace],
    task: Induction,
    known: Features,
) -> Candidate:
    found = [
        (number, record)
        for number, page in enumerate(task.pages)
        for record in read_items(set_id, match(whole, page).top, page)
    ]
    path = next((place.sets[: place.sets.index(set_id) + 1] for place in places.values() if set_id in place.sets), ())
    template = replace(whole, records=set_id)
    if set_id is not None and not path:
        return Candidate(inducer, template, [], [])
    if joined := same_columns([record for _, record in found], places, path):
        template = replace(template, root=with_fields_joined(whole.root, joined))
        places = field_places(template)
        for _, record in found:
            record.values = {joined.get(name, name): value for name, value in record.values.items()}
            record.origins = {joined.get(name, name): nodes for name, nodes in record.origins.items()}
    headings: dict[str, str] = {}
    if set_id is not None:
        own = [name for name, place in places.items() if set_id in place.sets]
        template = replace(template, usual=_usual([record for _, record in found], own, places))
        items, found = found, _records(template, found)
        titles = heading_rows(found, list(template.usual))
        headings = {name: " ".join(texts(v)) for row in titles[:1] for name, v in row.values.items() if name in own}
        heading_texts = {" ".join(node.text for node in row.nodes) for row in titles}
        template = replace(template, headings=tuple(sorted(heading_texts)))
        found = _records(template, items) if titles else found
    else:
        found = _records(template, found)
    records = [record for _, record in found]
    filled = {name for record in records for name in record.values}
    around = _page_fields(found, places, task) if path else places
    drafts = [
        _draft(template, name, place, path, records, headings.get(name, ""))
        for name, place in places.items()
        if name in filled and (place.sets or name in around)
    ]
    candidate = Candidate(inducer, template, drafts, [number for number, _ in found], [each.nodes for each in records])
    if drafts:
        sift(rate(candidate, task, **known), task)
    if not task.guided:
        group(candidate.drafts, records, places, len(path))
    return candidate


def _page_fields(found: Sequence[tuple[int, Record]], places: dict[str, FieldPlace], task: Induction) -> Container[str]:
    """Of the fields outside a list, those that an old column or an example may want beside each of its records."""
    if task.previous or not task.fields:
        return places if task.previous else ()
    examples = ExampleTexts(task.fields)
    return {
        name
        for record in dict(found).values()
        for name, value in record.values.items()
        if name in places and not places[name].sets and any(map(examples.may_be_in, texts(value)))
    }


def _records(template: DomTemplate, items: Sequence[tuple[int, Record]]) -> list[tuple[int, Record]]:
    by_page = groupby(items, key=lambda entry: entry[0])
    return [(number, each) for number, own in by_page for each in only_records(template, [item for _, item in own])]


def _usual(records: Sequence[Record], names: Sequence[str], places: dict[str, FieldPlace]) -> dict[str, float]:
    """The fields that most records fill, but not two that stand or fall together because one holds the other."""
    fills = Counter(name for record in records for name in record.values)
    usual = [name for name in names if fills[name] >= MOST_RECORDS * len(records) and places[name].attribute is None]
    varying = [name for name in usual if len({str(record.values.get(name)) for record in records} - {"None"}) > 1]
    # Lines and cells come and go less than the markup inside them, so they decide where there are several.
    blocks = [name for name in varying if places[name].element.tag not in INLINE | {TEXT}]
    for choice, least in ((blocks, 2), (varying, 1), (usual, 0)):
        holders = {outer for name in choice for outer in places[name].within}
        if len(leaves := [name for name in choice if name not in holders]) >= least:
            break
    return {name: round(fills[name] / len(records), 2) for name in leaves}


def _draft(
    template: DomTemplate, name: str, place: FieldPlace, path: tuple[str, ...], records: Sequence[Record], heading: str
) -> Draft:
    source = Source(name)
    raw = [record.values.get(name) for record in records]
    many = len(place.sets) > len(path) and any(len(texts(value)) > 1 for value in raw)
    return Draft(
        template,
        source,
        [shaped(value, source, many) for value in raw],
        many,
        nodes=list(islice((node for record in records for node in record.origins.get(name, ())), MAX_NODES)),
        attribute=place.attribute,
        heading=heading,
    )
