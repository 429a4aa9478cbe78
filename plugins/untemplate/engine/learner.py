"""Brings a wrapper in line with its spec: learns it, or learns again only what an edit of the spec touches."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from untemplate.engine import declared_types, page_sample
from untemplate.engine.baselines import with_baselines
from untemplate.engine.gc_pause import collector_paused
from untemplate.engine.layouts import extended, fitted, free_ids
from untemplate.engine.learning_pages import known_texts, prepared
from untemplate.engine.table_learner import TableLearner
from untemplate.model.errors import RunError
from untemplate.model.induction import WantedField
from untemplate.model.page import Page
from untemplate.model.value_type import ValueType
from untemplate.model.wrapper import MAIN_TABLE, Column, Table, Wrapper
from untemplate.spec.mistakes import nearest
from untemplate.spec.rounds import table_spec
from untemplate.spec.site import Spec
from untemplate.spec.table import FieldSpec, TableSpec

SAMPLE_SIZE = 20


@dataclass(frozen=True)
class Learned:
    wrapper: Wrapper
    scores: list[dict[str, Any]]
    warnings: list[str]


def is_current(spec: Spec, wrapper: Wrapper, round: str = MAIN_TABLE) -> bool:
    return _settings(spec, round).items() <= wrapper.settings.items()


@collector_paused()
def sample_for(spec: Spec, count: int, load: Callable[[int], Page], round: str = MAIN_TABLE) -> dict[int, Page]:
    """The pages to learn from, by number, among so many."""
    return page_sample.choose(count, load, SAMPLE_SIZE, known_texts(table_spec(spec, round)))


@collector_paused()
def learn(spec: Spec, pages: Sequence[Page], previous: Wrapper | None = None, round: str = MAIN_TABLE) -> Learned:
    keys, settings = table_spec(spec, round), _settings(spec, round)
    wrapper = previous or Wrapper(())
    edited = {name.rpartition(".")[2] for name, digest in settings.items() if wrapper.settings.get(name) != digest}
    known = [table for table in wrapper.tables if table.round == round]
    old = wrapper.table(round)
    pages = prepared(keys, pages, None if "method" in edited else old)
    learner = TableLearner(spec, keys, round, pages)
    if old is None or "method" in edited:
        main, *further = [_with_fields(learner, None)] if keys.fields else learner.everything()
        main = _continuing(main, old) if old else main
    elif keys.fields:
        main, further = _with_fields(learner, old), [table for table in known if table is not old]
    else:
        main, further = old, [table for table in known if table is not old]
        if any(column.definition for column in old.columns):
            main, *further = learner.everything()
            main = _continuing(main, old)
        elif asked := _left_out_and_asked(keys, old):
            again = learner.everything((*old.columns, *old.dropped))[0]
            main = _added(old, again, asked, to_layout=True)
            main = replace(main, left_out=tuple(each for each in old.left_out if each.name not in asked))
    main = main if keys.fields else _renamed(learner, main)
    main = replace(main, choice=learner.choice or main.choice)
    artefacts = dict(wrapper.artefacts)
    if old is None or edited & {"method", "training"}:
        layout, files = fitted(keys, main.layouts[0], pages)
        main, artefacts = replace(main, layouts=(layout, *main.layouts[1:])), artefacts | files
    main = declared_types.retyped(learner, main, replace(wrapper, artefacts=artefacts), "types" in edited)
    tables = (*(table for table in wrapper.tables if table.round != round), main, *further)
    tables = tuple(sorted(tables, key=lambda table: table.round != MAIN_TABLE))
    used = {key for table in tables for layout in table.layouts for key in layout.artefacts.values()}
    kept = {name: digest for name, digest in wrapper.settings.items() if not name.startswith(f"{round}.")}
    learned = Wrapper(
        tables,
        reason="learned" if old is None else "edited",
        settings=kept | settings,
        artefacts={key: data for key, data in artefacts.items() if key in used},
    )
    return Learned(with_baselines(spec, learned, round, pages), learner.scores, learner.warnings)


def _left_out_and_asked(keys: TableSpec, table: Table) -> list[str]:
    known = {column.learned_as or column.name for column in (*table.columns, *table.dropped)}
    renamed = (each.name for each in table.left_out if each.name in keys.asked)
    return [name for name in dict.fromkeys((*keys.keep, *renamed)) if name not in known]


def _settings(spec: Spec, round: str) -> dict[str, str]:
    keys = table_spec(spec, round)
    parts: dict[str, Any] = {
        "method": keys.model_dump(mode="json", include={"records", "rich_block", "induce"}, exclude_defaults=True),
        "training": keys.model_dump(mode="json", include={"verify", "extract"}, exclude_defaults=True),
        "columns": [[[name, _definition(field)] for name, field in keys.fields.items()], keys.rename, keys.drop],
        "types": [spec.types, spec.locale],
    }
    if keys.keep or keys.vocabulary:  # a wrapper that was stored with neither is still current
        parts["columns"] += [keys.model_dump(mode="json", include={"keep", "vocabulary"})]
    parts["columns"] += [[name, it.default] for name, it in keys.columns.items()]
    parts["columns"] += [[name, it.default] for name, it in keys.fields.items() if it.default is not None]
    parts["types"] += filter(None, [spec.dates])
    forced = declared_types.settings(keys, round)
    return {f"{round}.{name}": _digest(part) for name, part in parts.items()} | forced


def _definition(field: FieldSpec) -> str:
    return _digest([field.examples, field.css, field.xpath, field.many, *filter(None, [field.description])])


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]


def _with_fields(learner: TableLearner, old: Table | None) -> Table:
    """The spec's fields in its order. A column whose entry is as it was keeps its place in the layouts."""
    given = learner.keys.fields
    wanted = learner.keys.wanted()
    table = _under_new_names(old, wanted) if old else Table(learner.round, (), (), learner.round)
    stored = _by_name(table)
    taught = [each for each in wanted if each.examples or each.css or each.xpath]
    fresh = [f for f in taught if f.name not in stored or stored[f.name].definition != _definition(given[f.name])]
    if fresh:
        stays = any(name in stored and all(name != each.name for each in fresh) for name in given)
        is_list = table.layouts[0].templates[0].is_list if stays else None
        table = _added(table, learner.fields(fresh, stored.values(), is_list), [each.name for each in fresh], stays)
    if bare := [each for each in wanted if each not in taught and _is_open(each, given[each.name], stored, table)]:
        names = [each.name for each in bare]
        stays = bool(table.layouts) and any(name not in names for name in given)
        is_list = table.layouts[0].templates[0].is_list if stays else None
        learned = learner.named(bare, (*table.columns, *table.dropped), is_list)
        if learned.layouts:
            table = replace(_added(table, learned, names, stays), left_out=learned.left_out)
    stored = _by_name(table)
    ids = free_ids(stored.values())
    columns = [
        stored.get(each.name) or Column(next(ids), each.name, ValueType(given[each.name].type or "text"), each.many)
        for each in wanted
    ]
    found = [column for column in columns if any(column.id in layout.sources for layout in table.layouts)]
    lost = [column.name for column in columns if column not in found]
    if not found or any(given[name].required for name in lost):
        raise RunError("; ".join([f"found no values for {', '.join(lost)}", *learner.warnings]))
    columns = [_as_given(each, given[each.name], each in found) for each in columns]
    columns = [replace(each, learned_as=field.learned_as) for each, field in zip(columns, wanted, strict=True)]
    dropped = tuple(column for column in stored.values() if column.name not in given)
    named = {*given, *learner.keys.rename}
    unknown = [old for old, new in learner.keys.rename.items() if new not in given and old not in learner.keys.drop]
    learner.warnings += [f"`rename` names {old!r}, which is none of the `fields`" for old in unknown]
    learner.warnings += [
        f"`keep` has no effect beside `fields`; add {n!r} to those" for n in learner.keys.keep if n not in named
    ]
    return replace(table, columns=tuple(columns), dropped=dropped)


def _by_name(table: Table) -> dict[str, Column]:
    """A plain column goes before a struct's member of the same name."""
    columns = sorted((*table.dropped, *table.columns), key=lambda column: column.group is None)
    return {column.name: column for column in columns}


def _under_new_names(table: Table, wanted: Sequence[WantedField]) -> Table:
    """`rename` passes a stored column on to the field of its new name, which forgets the one that it had."""
    names = {field.learned_as: field.name for field in wanted if field.learned_as}

    def renamed(columns: Sequence[Column]) -> tuple[Column, ...]:
        own = ((each, names.get(each.learned_as or each.name)) for each in columns)
        return tuple(
            replace(each, name=new or each.name) for each, new in own if new or each.name not in names.values()
        )

    table = replace(table, columns=renamed(table.columns), dropped=renamed(table.dropped))
    ids = {each.id for each in (*table.columns, *table.dropped)}
    kept = (replace(each, sources={id: at for id, at in each.sources.items() if id in ids}) for each in table.layouts)
    return replace(table, layouts=tuple(kept))


def _is_open(field: WantedField, given: FieldSpec, stored: Mapping[str, Column], table: Table) -> bool:
    """Whether a field that has only its name is still to be found, or is now asked for in other words."""
    column = stored.get(field.name)
    if column is None or not any(column.id in layout.sources for layout in table.layouts):
        return True
    is_other = field.description or (field.many and not column.many)
    return column.definition != _definition(given) and bool(is_other)


def _as_given(column: Column, given: FieldSpec, is_found: bool) -> Column:
    column = replace(column, definition=_definition(given), on_request=False)
    return column if is_found else replace(column, type=ValueType(given.type or "text"), many=column.many or given.many)


def _added(table: Table, learned: Table, names: Sequence[str], to_layout: bool) -> Table:
    """The table with these columns of a newly learned one: read beside its newest layout, or instead of all."""
    learned = _continuing(replace(learned, columns=tuple(c for c in learned.columns if c.name in names)), table)
    stale = {column.id for column in (*table.columns, *table.dropped) if column.name in names}
    layouts = learned.layouts
    if to_layout:
        newest, *older = (
            replace(layout, sources={name: source for name, source in layout.sources.items() if name not in stale})
            for layout in table.layouts
        )
        layouts = (extended(newest, layouts[0]) if layouts[0].sources else newest, *older)
    kept = [column for column in (*table.columns, *table.dropped) if to_layout and column.name not in names]
    return replace(table, columns=(*kept, *learned.columns), dropped=(), layouts=layouts)


def _continuing(learned: Table, old: Table) -> Table:
    """A column learned again under its old name keeps its id, and the others get ids that were never used."""
    before = (*old.columns, *old.dropped)
    known = {(column.learned_as or column.name, column.many, column.group): column.id for column in before}
    unused = free_ids(before)
    ids = {each.id: known.get((each.name, each.many, each.group)) or next(unused) for each in learned.columns}
    layouts = tuple(
        replace(layout, sources={ids[name]: source for name, source in layout.sources.items() if name in ids})
        for layout in learned.layouts
    )
    return replace(learned, columns=tuple(replace(each, id=ids[each.id]) for each in learned.columns), layouts=layouts)


def _renamed(learner: TableLearner, table: Table) -> Table:
    """Applies `rename` and `drop` to the learned names, so that taking an entry out of the spec undoes it."""
    keys = learner.keys
    learned = sorted((*table.columns, *table.dropped), key=lambda column: int(column.id[1:]))
    names = _as_in_spec(learner, [column.learned_as or column.name for column in learned])
    shown: list[Column] = []
    dropped: list[Column] = []
    for name, column in zip(names, learned, strict=True):
        new = keys.rename.get(name, name)
        column = replace(column, name=new, learned_as=name if new != name else None)
        is_unasked = column.on_request and name not in keys.asked
        (dropped if is_unasked or {name, new, column.group} & set(keys.drop) else shown).append(column)
    groups = [column.group for column in learned if column.group]
    learner.warnings += [_unknown(learner, "rename", name, names) for name in keys.rename if name not in names]
    left_out = [each.name for each in table.left_out]
    learner.warnings += [_unknown(learner, "keep", name, left_out) for name in keys.keep if name not in names]
    known = [*names, *groups, *keys.rename.values(), *left_out]
    learner.warnings += [_unknown(learner, "drop", name, names) for name in keys.drop if name not in known]
    places = [(column.group, column.name) for column in shown]
    if twins := sorted({name for group, name in places if places.count((group, name)) > 1}):
        raise RunError(f"`rename` gives two columns the name {twins[0]!r}; rename or drop the other one too")
    if not shown:
        raise RunError("`drop` leaves no column")
    return replace(table, columns=tuple(shown), dropped=tuple(dropped))


def _as_in_spec(learner: TableLearner, names: list[str]) -> list[str]:
    """A column that is now learned under another name takes the one by which the spec renames or drops it."""
    asked = {*learner.keys.rename, *learner.keys.drop}
    former = {learner.successor(name): name for name in sorted(asked - set(names))}
    taken = {name: former[name] for name in names if name in former and name not in asked}
    learner.warnings += [f"the spec's {old!r} is the column now learned as {new!r}" for new, old in taken.items()]
    return [taken.get(name, name) for name in names]


def _unknown(learner: TableLearner, key: str, name: str, names: Sequence[str]) -> str:
    if successor := learner.successor(name):
        return f"`{key}` names {name!r}, which is now learned as {successor!r}; write that instead"
    return (
        f"`{key}` names {name!r}, which is no learned column; {nearest(name, names)}the columns are {', '.join(names)}"
    )
