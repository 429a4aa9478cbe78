"""Measures each layout's baseline, by reading the pages that it was learned from as a run would."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from untemplate.engine.accounting import bare_items, counts, endings, novelty, surroundings
from untemplate.engine.accounting.account import expectations_of, source_key
from untemplate.engine.accounting.entries import Entry
from untemplate.engine.accounting.evidence import Expectation
from untemplate.engine.accounting.intrusions import ends_of, pieces_of
from untemplate.engine.accounting.lookalikes import formats_of, lookalikes
from untemplate.engine.accounting.places import (
    Stand,
    elements_in,
    holder_of,
    is_struck,
    marks,
    narrowed,
    siblings_like,
    signature,
    stand_of,
    text_leaves,
    wording,
)
from untemplate.engine.accounting.records import call_over, key_of
from untemplate.engine.accounting.scopes import scope_of, scope_without, stand_in, way_to
from untemplate.engine.reader import Reader
from untemplate.engine.spares import Spare
from untemplate.model.baseline import Baseline, ListBaseline, Spot
from untemplate.model.errors import PageError
from untemplate.model.page import Page
from untemplate.model.records import texts
from untemplate.model.tree import Node
from untemplate.model.verdict import Reading
from untemplate.model.wrapper import Column, Layout, Source, Table, Wrapper
from untemplate.spec.site import Spec
from untemplate.templates.kinds import kind_of

MAX_CELLS = 6000  # that are looked at, over all columns
MIN_RECORDS = 60  # however many columns there are
MAX_STRANGERS = 20  # in the records' markup, beyond one for each record
MAX_KEPT = 60  # places or names of one column
MAX_PLACES = 300
MAX_LABELS = 6
NEARLY_ALL = 0.9
MOSTLY = 0.7
STEADY = 3  # values before which the same words must stand, to be their label
SHORT_TEXT = 250

Sampled = Sequence[tuple[Reading, list[Entry]]]


def lacks_baseline(wrapper: Wrapper, round: str) -> bool:
    layouts = (each for table in wrapper.tables if table.round == round for each in table.layouts)
    return any(each.baseline is None and not kind_of(each.templates[0]).fits_any_page for each in layouts)


def with_baselines(spec: Spec, wrapper: Wrapper, round: str, pages: Sequence[Page]) -> Wrapper:
    """Measures only what is not measured yet: a new layout, or a column that is read from a new place."""
    reader = Reader(spec, wrapper, round)
    tables = (
        replace(table, layouts=tuple(_measured(reader, table, each, pages) for each in table.layouts))
        if table.round == round
        else table
        for table in wrapper.tables
    )
    return replace(wrapper, tables=tuple(tables))


def _measured(reader: Reader, table: Table, layout: Layout, pages: Sequence[Page]) -> Layout:
    old = layout.baseline or Baseline()
    sources = {column.id: layout.sources[column.id] for column in table.columns if column.id in layout.sources}
    spots = {name: it for name, it in old.spots.items() if name in sources and it.source == source_key(sources[name])}
    if (layout.baseline and len(spots) == len(sources)) or kind_of(layout.templates[0]).fits_any_page:
        return layout
    sample = list(_read(reader, replace(table, layouts=(replace(layout, baseline=None),)), pages))
    if not sample:
        return layout
    entries = [each for _, found in sample for each in found]
    some = entries[:: 1 + len(entries) // max(MIN_RECORDS, MAX_CELLS // len(sources or [0]))]
    is_list = layout.templates[0].is_list
    for column in (each for each in table.columns if each.id in sources and each.id not in spots):
        spots[column.id] = _spot(column, sources[column.id], some, is_list, reader)
        if spares := sources[column.id].spares:
            measured = tuple(_with_spot(reader, Spare.of(column, each), pages) for each in spares)
            layout = replace(layout, sources=layout.sources | {column.id: replace(sources[column.id], spares=measured)})
    signs = b""
    if kind_of(layout.templates[0]).finds_strays and (old.signs or not layout.baseline):
        signs = novelty.remembered((reading.page for reading, _ in sample), is_list, old.signs)
    if layout.baseline:
        return replace(layout, baseline=replace(old, spots=spots, signs=signs))
    ending, unclosed = endings.ending_of([reading.page for reading, _ in sample])
    baseline = Baseline(spots, ListBaseline(places=_places(some)) if is_list else None, ending, unclosed, signs)
    if baseline.list and table.name == table.round:
        expectations = expectations_of(table, layout, baseline, reader.vocabulary)
        baseline = replace(baseline, list=_of_list(baseline.list, sample, expectations))
    return replace(layout, baseline=baseline)


def _with_spot(reader: Reader, spare: Spare, pages: Sequence[Page]) -> Layout:
    (column,), (layout,) = spare.table.columns, spare.table.layouts
    if layout.baseline:
        return layout
    entries: list[Entry] = []
    for page in pages:
        with suppress(PageError):
            entries += reader.entries(page, spare.table, layout)[1]
    spot = _spot(column, layout.sources[column.id], entries, False, reader)
    return replace(layout, baseline=Baseline({column.id: spot}))


def _read(reader: Reader, table: Table, pages: Sequence[Page]) -> Iterable[tuple[Reading, list[Entry]]]:
    for page in pages:
        try:
            result = reader.read_table(page, table)
        except PageError:
            continue
        if result.reading and result.account:
            yield result.reading, result.account.entries


def _spot(column: Column, source: Source, entries: Sequence[Entry], is_list: bool, reader: Reader) -> Spot:
    cells = [
        (each, texts(each.row[column.id])[0]) for each in entries if column.id in each.row and column.id in each.origins
    ]
    if not cells:
        return Spot(source_key(source))
    shown = 2 * sum(narrowed(each.origins[column.id], value) is not None for each, value in cells) > len(cells)
    shown &= column.profile.attribute is None or source.evidence != ""
    expected = Expectation(column, source, Spot("", shown=shown), reader.vocabulary, set())
    stands = [(each, value, stand) for each, value in cells if (stand := stand_in(each, expected))]
    values = [value for _, value, _ in stands]
    formats = formats_of(values, [stand.node.text if shown else value for _, value, stand in stands])
    formats = () if column.profile.attribute in ("href", "src") else formats
    places: Counter[str] = Counter()
    others: Counter[str] = Counter()
    for entry, _, stand in stands:
        near = _neighbours(entry, stand, formats, is_list) if shown and expected.is_plain else Counter()
        places[stand.place] = max(places[stand.place], near[stand.place], 1)
        others |= near
    for entry in (each for each in entries if formats and is_list and column.id not in each.row):
        found = lookalikes(scope_without(entry), formats)
        others |= Counter(stand_of(each.node, entry.nodes, each.text).place for each in found)
    inner = {signature(part) for _, _, it in stands for part in (pieces_of if formats else ends_of)(it)}
    counted = Counter(mark for _, _, stand in stands for mark in {m for node in stand.chain for m in marks(node)})
    worded = [wording(stand, entry.nodes) for entry, _, stand in {each[2].place: each for each in stands}.values()]
    leads = (
        [said for _, _, it in stands[:MAX_KEPT] for each in lookalikes([it.node], formats) for said in each[2:]]
        if formats
        else []
    )
    is_short = shown and not formats and max(map(len, values)) <= SHORT_TEXT
    ways = Counter(way_to(stand.chain[-1]) for _, _, stand in stands) if shown and not is_list else Counter()
    return Spot(
        source_key(source),
        places=_some({place: max(count, others[place]) for place, count in places.items()}),
        marks=tuple(sorted(mark for mark, count in counted.items() if count >= NEARLY_ALL * len(stands))),
        names=tuple(sorted({name for classes, words in worded for name in (*classes, *words, *leads) if name}))[
            :MAX_KEPT
        ],
        labels=_labels([stand for _, _, stand in stands]),
        formats=formats,
        others=_some({place: count for place, count in others.items() if place not in places}),
        inner=tuple(sorted(inner))[:MAX_KEPT] if is_short or formats else None,
        struck=any(is_struck(stand) for _, _, stand in stands),
        shown=shown,
        unique=is_list and len(values) >= STEADY and len(set(values)) >= MOSTLY * len(values),
        way=ways.most_common(1)[0][0] if ways else (),
        items=bare_items.measure((it[0], it[2]) for it in stands) if is_short and expected.is_plain else None,
    )


def _neighbours(entry: Entry, stand: Stand, formats: tuple[str, ...], is_list: bool) -> Counter[str]:
    """The places of the values around one that might be taken for it, its own too."""
    if formats:
        found = lookalikes(scope_of(entry, stand, is_list), formats)
        return Counter(stand_of(each.node, entry.nodes, each.text).place for each in found)
    alike = siblings_like(stand.chain[-1])
    return Counter(stand.place for each in alike if stand_of(each, entry.nodes).place == stand.place)


def _labels(stands: Sequence[Stand]) -> tuple[str, ...]:
    counted = Counter(each.label for each in stands)
    explicit = {each.label for each in stands if each.explicit}
    steady = {label: count for label, count in counted.items() if label and (label in explicit or count >= STEADY)}
    is_labelled = sum(steady.values()) >= NEARLY_ALL * len(stands) and len(steady) <= (MAX_LABELS if explicit else 1)
    return tuple(sorted(steady, key=lambda label: -steady[label])) if is_labelled else ()


def _some(places: dict[str, int]) -> dict[str, int]:
    return dict(sorted(places.items())[:MAX_KEPT])


def _places(entries: Sequence[Entry]) -> tuple[str, ...]:
    some = entries[:: 1 + len(entries) // (2 * MIN_RECORDS)]
    leaves = ((leaf, each.nodes) for each in some for node in each.nodes for leaf in text_leaves(node))
    counted = Counter(stand_of(leaf, roots).place for leaf, roots in leaves)
    return tuple(sorted(place for place, _ in counted.most_common(MAX_PLACES)))


def _of_list(baseline: ListBaseline, sample: Sampled, expectations: dict[str, Expectation]) -> ListBaseline:
    if all(each.nodes for _, entries in sample for each in entries):
        baseline = _with_surroundings(baseline, sample, expectations)
    rows = [(reading.page, reading.rows) for reading, _ in sample]
    is_drawn = bool(baseline.forms)
    return replace(baseline, statement=counts.true_statement(rows), listed=counts.true_list(rows) if is_drawn else ())


def _with_surroundings(baseline: ListBaseline, sample: Sampled, expectations: dict[str, Expectation]) -> ListBaseline:
    firsts = [[each.nodes[0] for each in entries] for _, entries in sample]
    roots = [[node for each in entries for node in each.nodes] for _, entries in sample]
    parts = [{holder_of(node): node for node in reversed(nodes)} for nodes in firsts]
    headings = {
        surroundings.heading_of(first, set(nodes))
        for part, nodes in zip(parts, roots, strict=True)
        for first in [*part.values()][:MAX_KEPT]
    }
    baseline = replace(
        baseline,
        forms=tuple(sorted({surroundings.form_of(node) for nodes in firsts for node in nodes}))[:MAX_PLACES],
        selector=_telling_selector(firsts, sample[0][0].page),
        holders=max(map(len, parts)),
        headings=tuple(sorted(headings - {""}))[:MAX_KEPT],
    )
    # What looks like a record on the sample is one if it stands in the list and can be read. The rest is no news.
    forms, ignored = set(baseline.forms), set[str]()
    around: Counter[str] = Counter()
    for (reading, entries), nodes in zip(sample, roots, strict=True):
        stands = {each: {name: stand_in(each, it) for name, it in expectations.items()} for each in entries}
        unread = call_over(reading, stands, expectations, replace(baseline, forms=())).unread
        wanted = [each for each, _ in unread if each.is_among and each.is_whole]
        forms.update(each.form for each in wanted)
        ignored.update(key_of(each, form) for each, form in unread if each not in wanted)
        holding = {above for each in wanted for above in (each.root, *each.root.ancestors())}
        around |= Counter(
            surroundings.outline_of(it) for it, _ in surroundings.blocks_around(nodes) if it not in holding
        )
    known = dict(sorted(around.items())[:MAX_PLACES])
    return replace(baseline, forms=tuple(sorted(forms)), ignored=tuple(sorted(ignored))[:MAX_PLACES], around=known)


def _telling_selector(firsts: Sequence[Sequence[Node]], page: Page) -> str:
    """Classes that only style a block are on much else too. Then the records must be told by their first child."""
    roots, own = [node for nodes in firsts for node in nodes], {node.element for node in firsts[0]}

    def tells(css: str) -> bool:
        return sum(each not in own for each in page.document.select(css)) <= MAX_STRANGERS + len(own)

    selector = _selector(roots)
    if not selector or tells(selector):
        return selector
    children = [each for node in roots for each in elements_in(node)[:1]]
    inner = _selector(children) if len(children) == len(roots) else ""
    narrower = f"{selector}:has(> {inner})"
    return narrower if inner and tells(narrower) else ""


def _selector(roots: Sequence[Node]) -> str:
    """For the classes that all the records have. It is empty if they have none that CSS can name as it is."""
    if any(each.element is None or each.tag != roots[0].tag for each in roots):
        return ""
    shared = set.intersection(*(set((each.attr("class") or "").split()) for each in roots))
    names = sorted(
        name for name in shared if name.isascii() and name.replace("-", "_").isidentifier() and name[0] != "-"
    )
    return f"{roots[0].tag}.{'.'.join(names)}" if names and roots[0].tag.replace("-", "").isalnum() else ""
