"""Makes candidates of the JSON at a root, and decides which of its fields are data."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from math import sqrt
from statistics import fmean

from msgspec.structs import replace

from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.model.json_template import EACH, JsonField, JsonTemplate, Path, spelled
from untemplate.model.records import Record, texts
from untemplate.model.wrapper import Source
from untemplate.page.json.blocks import BODY, ITEM, LINKED, is_json
from untemplate.stages.induce.json import keys
from untemplate.stages.induce.json.roots import Survey
from untemplate.stages.induce.json.shapes import Shape, shape_of
from untemplate.templates.json import records as json_records
from untemplate.templates.json.paths import WRAPPERS
from untemplate.templates.json.shown import Shown
from untemplate.templates.rows import shaped

MAX_FIELDS = 250  # each is read on all pages, and a table keeps far fewer
MAX_FIELDS_WHEN_GUIDED = 1000
RECORDS_SEEN = 1000
VALUES_SEEN = 300  # in each record of a list
USUAL = 0.8  # of a list's items have the keys that tell a record from an advert
PARAGRAPHS = 3  # a text with so many, on average, is a list of them
FEW_RECORDS = 5  # so few may share a value by chance
GLANCE = 40  # records

# What a field is worth, on the scale of the DOM's drafts, where a plain text has 1 and a labelled one 1.6.
DECLARED = 2.5  # by schema.org
SHOWN = 1.3
UNSHOWN = 0.5
DEEPER = 0.7  # for each object further down
_OPAQUE = re.compile(r"(?=.*\d)[\w+/=-]{24,}|data:.*", re.S)


def page_candidate(survey: Survey, task: Induction) -> Candidate | None:
    """The page as one record."""
    item = survey.item()
    roots = [root for root in (item, survey.subject(titled_only=item is not None)) if root is not None]
    depths = {leaf: len(_keys(leaf.path)) - len(_keys(root.path)) for root in roots for leaf in root.leaves()}
    declared = survey.top.children.get(ITEM, Shape()).children
    leaves = [
        leaf
        for leaf in (survey.weights if task.guided else depths)
        if not (leaf.path[0] == LINKED and leaf.path[1] in declared)
    ]
    likeliest = sorted(leaves, key=lambda leaf: (depths.get(leaf, 9) > 2, -survey.weights[leaf].evidence))
    chosen = set(likeliest[: MAX_FIELDS_WHEN_GUIDED if task.guided else MAX_FIELDS])
    leaves = sorted((leaf for leaf in leaves if leaf in chosen), key=lambda leaf: leaf not in depths)
    own = {leaf.path: leaf.path[len(root.path) :] for root in roots for leaf in root.leaves()}
    fields = {
        name: replace(field, root=len(field.path) - len(own.get(field.path, field.path[1:])))
        for name, field in _fields(leaves, task).items()
    }
    return _candidate(JsonTemplate(fields), own, task)


def list_candidate(path: Path, task: Induction) -> Candidate | None:
    entries = [entry for page in task.pages for entry in json_records.listed(page, path)]
    shape = shape_of(entries[:: -(-len(entries) // RECORDS_SEEN) or 1], VALUES_SEEN, FEW_RECORDS)
    usual = [key for key, child in shape.children.items() if child.visits >= USUAL * shape.visits]
    leaves = shape.leaves()
    chosen = set(sorted(leaves, key=lambda leaf: (-len(leaf.texts), len(leaf.path)))[:MAX_FIELDS])
    fields = _fields([leaf for leaf in leaves if leaf in chosen], task)
    plain = tuple(key for key in usual if isinstance(key, str) and "*" not in key and not keys.is_plumbing((key,)))
    return _candidate(JsonTemplate(fields, path, plain), {how.path: how.path for how in fields.values()}, task)


def field_of(draft: Draft) -> JsonField:
    assert isinstance(draft.template, JsonTemplate)
    return draft.template.fields[draft.source.field]


def _keys(path: Path) -> tuple[str, ...]:
    return tuple(step if isinstance(step, str) else step[1] for step in path if step not in (EACH, "*"))


def _fields(leaves: Sequence[Shape], task: Induction) -> dict[str, JsonField]:
    fields = {}
    for leaf in leaves:
        path, found = leaf.path, [text for each in list(leaf.texts.values())[:GLANCE] for text in each]
        field = JsonField(path, address=keys.attribute_for(path, found) is not None, price=keys.is_price(path))
        paragraphs = 1.0 if leaf.listed or field.address else fmean(len(json_records.lines(text)) for text in found[:8])
        if paragraphs < PARAGRAPHS or task.guided:
            fields[spelled(path)] = field
        if paragraphs >= PARAGRAPHS or (task.guided and paragraphs > 1):
            fields[spelled(path) + " lines"] = replace(field, lines=True)
        if path[0] == ITEM and path[-1] in ("recipeInstructions", "step") and leaf.listed:
            fields[spelled(path) + " headed"] = replace(field, headed=True)
    return fields


def _records(template: JsonTemplate, task: Induction) -> list[tuple[int, Record]]:
    """Each with its page's number. Where a page is one record, every page has one, as in the DOM's candidate."""
    blank = [] if template.is_list else [Record({})]
    pages = enumerate(task.pages)
    return [(number, record) for number, page in pages for record in json_records.records(template, page) or blank]


def _candidate(template: JsonTemplate, own: dict[Path, Path], task: Induction) -> Candidate | None:
    """`own` gives the path from the record's root, for the fields that are under it."""
    found = _records(template, task)
    candidate = Candidate("json", template, [], [number for number, _ in found])
    for name, field in template.fields.items():
        raw = [record.values.get(name) for _, record in found]
        if not any(raw) or (field.headed and any(texts(raw) == each.texts for each in candidate.drafts[-1:])):
            continue
        many = any(isinstance(value, list) and len(texts(value)) > 1 for value in raw)
        source = Source(name)
        path = own.get(field.path, field.path[1:])
        draft = Draft(template, source, [shaped(value, source, many) for value in raw], many, json_path=_keys(path))
        draft.attribute = (
            keys.attribute_for(field.path, texts(draft.values[:GLANCE]) or draft.texts) if field.address else None
        )
        if field.headed:
            draft.json_path = (*draft.json_path[:-1], f"{draft.json_path[-1]} with headings")
        seen = _seen(draft, candidate, task)
        template.fields[name] = replace(field, shown=bool(seen) and all(seen) and not field.address)
        if field.path in own and not (field.price and _is_stale(draft, candidate, task)):
            draft.worth = _worth(draft, path, (template.records or field.path)[0], fmean(seen or [0]))
        candidate.drafts.append(draft)
    _drop_repeats(candidate)
    return candidate if candidate.drafts else None


def _seen(draft: Draft, candidate: Candidate, task: Induction) -> list[bool]:
    """For some records, whether the page shows the value."""
    if draft.attribute or is_json(task.pages[0]):
        return []
    cells = [(number, value) for number, value in zip(candidate.record_pages, draft.values, strict=True) if value]
    spread = cells[:: -(-len(cells) // GLANCE)]
    return [any(text in Shown.on(task.pages[number]) for text in texts(value)[:3]) for number, value in spread]


def _is_stale(draft: Draft, candidate: Candidate, task: Induction) -> bool:
    cells = zip(candidate.record_pages, draft.values, strict=True)
    pages = task.pages
    return not is_json(pages[0]) and any(Shown.on(pages[n]).denies_price(texts(value)) for n, value in cells)


def _worth(draft: Draft, path: Path, block: object, shown: float) -> float:
    values = draft.texts[:GLANCE]
    depth = max(0, len([key for key in draft.json_path if key not in WRAPPERS]) - 1)
    share = pow(DEEPER, depth) * sqrt(sum(map(bool, draft.values)) / len(draft.values))
    if keys.is_plumbing(path) or (keys.is_aside(path[:-1]) and shown < 1) or not draft.json_path:
        return 0.0
    if block == BODY:
        return DECLARED * share
    is_opaque = not draft.attribute and draft.json_path != ("id",) and all(map(_OPAQUE.fullmatch, values))
    if is_opaque or (keys.is_internal(path, values) and shown < 1):
        return 0.0
    constant = len({str(value) for value in draft.values}) == 1 and len(draft.values) > 1
    few = len(draft.values) <= FEW_RECORDS
    if block in (ITEM, LINKED):
        if draft.json_path == ("position",) or (draft.json_path[0] == "publisher" and constant):
            return 0.0
        return DECLARED * share * (1.0 if not constant else 0.7 if few else 0.3) * (DEEPER if draft.attribute else 1.0)
    if constant and "currency" not in draft.json_path[-1].lower():
        return UNSHOWN / 2 if shown == 1 and len(values[0]) > 2 else 0.0
    return 0.0 if keys.is_id(path) and depth else (UNSHOWN + (SHOWN - UNSHOWN) * shown) * share


def _drop_repeats(candidate: Candidate) -> None:
    """Short values under two keys of one block, such as two times or two dates, may agree and still be two facts."""
    kept: dict[str, Draft] = {}
    for draft in sorted((draft for draft in candidate.drafts if draft.worth), key=lambda draft: -draft.worth):
        twin = kept.setdefault(str(draft.values).casefold(), draft)
        if twin is not draft:
            ours, theirs = field_of(draft).path, field_of(twin).path
            worded = any(draft.attribute or (" " in text and not text[0].isdigit()) for text in draft.texts[:3])
            if worded or ours[:-1] != theirs[:-1] or len(set(draft.texts)) > 2 * FEW_RECORDS:
                draft.worth = 0.0


def group(drafts: Sequence[Draft], task: Induction) -> None:
    """The fields of the objects in one list become the members of a list of structs. All are of one template."""
    by_set: dict[Path, list[Draft]] = defaultdict(list)
    for draft in (draft for draft in drafts if draft.worth):
        field = field_of(draft)
        sets = [at for at, step in enumerate(field.path[:-1]) if at >= field.root and (step == EACH or "*" in step)]
        if sets:
            by_set[field.path[: sets[0] + 1]].append(draft)
    for path, members in by_set.items():
        template = members[0].template
        if len(members) < 2 or not any(draft.many for draft in members) or not isinstance(template, JsonTemplate):
            continue
        found = _records(template.keeping({draft.source.field for draft in members}), task)
        raws = [[record.values.get(draft.source.field) for _, record in found] for draft in members]
        if any(isinstance(value, list) and sum(map(bool, value)) > 1 for raw in raws for value in raw):
            for draft, raw in zip(members, raws, strict=True):
                draft.group = spelled(path)
                draft.many = any(len(texts(item)) > 1 for value in raw if isinstance(value, list) for item in value)
                draft.values = [shaped(value, draft.source, draft.many, grouped=True) for value in raw]
