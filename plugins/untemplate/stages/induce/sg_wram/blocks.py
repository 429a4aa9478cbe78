"""Block configuration: gives each column its item, for each way to divide the pages into records, and takes the best.

A column is placed only if its item is probable, against both the column's being gone and the next best arrangement.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import exp, inf, log
from typing import NamedTuple

from untemplate.learning.field_positions import field_places
from untemplate.learning.record_divisions import pools
from untemplate.learning.vocabulary import vocabulary
from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.model.json_template import EACH, JsonTemplate
from untemplate.model.page import Page
from untemplate.model.records import Record, Value, texts
from untemplate.model.selector_template import SelectorTemplate
from untemplate.model.template import DomTemplate
from untemplate.model.wrapper import Column, Source, Table, Template
from untemplate.stages.induce.sg_wram.evidence import Recovery, Weigher
from untemplate.stages.induce.sg_wram.items import WORDY, Shapes
from untemplate.templates.dom import records as dom_records
from untemplate.templates.rows import shaped
from untemplate.values.profiles import value_key

PROBABLE = 0.6
FAR_BEHIND = 8.0  # in log odds; such a rival leaves the probability as it is
VARIED = 0.8
WIDE_TABLE = 20  # so many learned columns were the worthiest drafts, and are sought among those alone
CONTENDERS = 40
MORE_RECORDS = 0.3  # of two lists that fit, the longer is the whole, and the shorter a part or a box of teasers


@dataclass
class Blocks:
    base: Candidate
    placed: list[Recovery] = field(default_factory=list)
    probabilities: dict[str, float] = field(default_factory=dict)  # by column id
    doubts: list[str] = field(default_factory=list)

    @property
    def score(self) -> float:
        """The parts of a record may pass for records, each with all of its values, so only different rows count."""
        values = (map(str, each.item.all_values()) for each in self.placed)
        rows = len(set(zip(self.base.record_pages, *values, strict=True))) or 1
        size = 1 + MORE_RECORDS * (log(rows) - log(max(rows, len(self.base.record_pages)) / rows))
        return sum(each.score for each in self.placed) * max(size, MORE_RECORDS) + self.base.score


class Weighed(NamedTuple):
    """One division into records."""

    base: Candidate
    ranked: dict[str, list[Recovery]]  # by column id, the likeliest first
    weigher: Weigher


def configure_blocks(task: Induction, table: Table) -> Blocks | None:
    found = (_arranged(each, table) for each in weighed(task, table))
    return max(found, key=lambda blocks: blocks.score, default=None)


def weighed(task: Induction, table: Table, most: int | None = CONTENDERS) -> Iterator[Weighed]:
    is_list = table.layouts[0].templates[0].is_list
    former = _former_values(table, task.pages)
    columns = [column for column in table.columns if column.profile.length]
    for base, drafts in pools(task):
        if base.template.is_list == is_list:
            if is_list and all(_told_records_apart(column) for column in columns):
                drafts = [draft for draft in drafts if not _is_the_pages(draft.values, base)]
            if len(columns) > WIDE_TABLE and not any(column.definition for column in columns):
                drafts = [draft for draft in drafts if draft.worth or (draft.standing > 1 and not draft.whole)]
            shapes = Shapes(drafts, task.pages)
            weigher = Weigher(shapes.items, columns, former, is_list, vocabulary(task.vocabulary))
            ranked = {
                column.id: sorted(
                    (weigher.weigh(column, item) for item in shapes.for_column(column, table)),
                    key=lambda each: each.rank,
                )[:most]
                for column in columns
            }
            yield Weighed(base, ranked, weigher)


def _arranged(division: Weighed, table: Table) -> Blocks:
    base, ranked, weigher = division
    chosen: dict[str, Recovery] = {}
    for each in sorted((each for found in ranked.values() for each in found), key=lambda each: each.rank):
        is_free = each.score > 0 and each.column.id not in chosen and not _holders(each, chosen)
        if not is_free or _is_scrap(each, chosen.values(), table):
            continue
        if not (_told_records_apart(each.column) and _is_the_pages(each.item.all_values(), base)):
            chosen[each.column.id] = each
    chosen = {name: each for name, each in chosen.items() if not _is_scrap(each, chosen.values(), table)}
    blocks = Blocks(base)
    for each in (chosen[column_id] for column_id in ranked if column_id in chosen):
        lead, doubt = min(_leads(each, chosen, ranked, weigher), default=(inf, ""))
        probability = 1 / (1 + exp(-each.score) + exp(-lead))
        if probability >= PROBABLE:
            blocks.placed.append(each)
            blocks.probabilities[each.column.id] = round(probability, 3)
        else:
            doubt = doubt if lead < each.score else f"that is only {probability:.0%} probable"
            blocks.doubts.append(f"{each.column.name} may be {_shown(each)}, but {doubt}")
    blocks.placed = _in_step(_with_their_wholes(blocks.placed, table))
    return blocks


def _holders(recovery: Recovery, chosen: Mapping[str, Recovery]) -> list[Recovery]:
    """The other columns that have the item. Two that had the same values may share one again."""
    samples = recovery.column.profile.samples
    others = (each for each in chosen.values() if each.column.profile.samples != samples)
    return [each for each in others if each.item.repeats(recovery.item)]


def _is_scrap(recovery: Recovery, chosen: Iterable[Recovery], table: Table) -> bool:
    """Whether it is some words out of another column's text, for a column that was no such thing."""
    draft, old = recovery.item.draft, table.layouts[0].sources.get(recovery.column.id)
    if draft.source.pattern is None or (old and old.pattern) or recovery.column.profile.digits >= WORDY:
        return False
    wholes = (each.item for each in chosen if each.item.draft.source.pattern is None)
    return any(whole.overlaps(recovery.item) for whole in wholes)


def _told_records_apart(column: Column) -> bool:
    return column.profile.variety >= VARIED and column.profile.count > 1


def _is_the_pages(values: Sequence[Value], base: Candidate) -> bool:
    """Whether there is one value a page, though the pages are divided into more records."""
    pages = base.record_pages
    distinct = {(page, str(value)) for page, value in zip(pages, values, strict=True) if value}
    return len(pages) > len(set(pages)) and len(distinct) == len({page for page, _ in distinct})


def _leads(
    own: Recovery, chosen: Mapping[str, Recovery], ranked: Mapping[str, list[Recovery]], weigher: Weigher
) -> Iterator[tuple[float, str]]:
    """What the whole would lose if the column took another item, or another column took this one."""
    for rival in ranked[own.column.id]:
        if own.score - rival.score >= FAR_BEHIND + max(each.score for each in chosen.values()):
            break
        if not rival.item.overlaps(own.item):
            holders = [each for each in chosen.values() if each is not own and each.item.overlaps(rival.item)]
            if holders and rival.item.draft.source.pattern and not holders[0].item.repeats(rival.item):
                continue  # a scrap of another column's text
            loss = sum(each.score - max(0.0, weigher.weigh(each.column, own.item).score) for each in holders)
            yield own.score - rival.score + max(0.0, loss), f"{_shown(rival)} fits as well"
    for column_id, found in ranked.items():
        for rival in found if column_id not in chosen else ():
            if rival.item.repeats(own.item):
                yield own.score - rival.score, f"that fits {rival.column.name} as well"


def _shown(recovery: Recovery) -> str:
    return repr(recovery.item.draft.texts[0][:40])


def _with_their_wholes(placed: Sequence[Recovery], table: Table) -> list[Recovery]:
    """A column that was a piece of another's text is cut from no other text now."""
    sources = table.layouts[0].sources
    wholes = {(each.template, each.field): name for name, each in sources.items() if each.pattern is None}
    items = {each.column.id: each.item for each in placed}

    def is_astray(piece: Recovery) -> bool:
        old = sources.get(piece.column.id)
        whole = wholes.get((old.template, old.field)) if old and old.pattern else None
        if whole is None or piece.item.draft.source.pattern is None:
            return False
        return whole not in items or not items[whole].overlaps(piece.item)

    return [each for each in placed if not is_astray(each)]


def _in_step(placed: Sequence[Recovery]) -> list[Recovery]:
    """The members of a list of structs must come from one set, or their items would be paired at random."""
    leaders: dict[str | None, object] = {}
    for each in sorted(placed, key=lambda each: -each.score):
        leaders.setdefault(each.column.group, _set_of(each.item.draft))
    return [each for each in placed if not each.column.group or leaders[each.column.group] == _set_of(each.item.draft)]


def _set_of(draft: Draft) -> object:
    template = draft.template
    if isinstance(template, DomTemplate):
        sets = field_places(template)[draft.source.field].sets
        return id(template), [name for name in sets if name != template.records][:1]
    if isinstance(template, JsonTemplate):
        path = template.fields[draft.source.field].path
        return id(template), path[: path.index(EACH)] if EACH in path else None
    return id(template)


def _former_values(table: Table, pages: Sequence[Page]) -> dict[str, set[str]]:
    """What the old layouts still read on the new pages, by column id."""
    found: dict[str, set[str]] = {}
    for layout in table.layouts:
        records = [[record for page in pages for record in _records(each, page)] for each in layout.templates]
        for column in table.columns:
            if (source := layout.sources.get(column.id)) and not found.get(column.id):
                values = (_value(column, source, record) for record in records[source.template])
                found[column.id] = {value_key(text) for value in values for text in value}
    return found


def _value(column: Column, source: Source, record: Record) -> list[str]:
    return texts(shaped(record.values.get(source.field), source, column.many, column.group is not None))


def _records(template: Template, page: Page) -> list[Record]:
    if isinstance(template, DomTemplate):
        return dom_records.records(template, page)
    if isinstance(template, JsonTemplate):
        from untemplate.templates.json.records import records

        return records(template, page)
    if isinstance(template, SelectorTemplate):
        from untemplate.templates.selector.records import records as selector_records

        return selector_records(template, page)
    return []
