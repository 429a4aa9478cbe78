"""Adds the fields of partial JSON to the DOM's candidate, so that the table has the best of both."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping

from msgspec.structs import replace

from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.model.json_template import JsonTemplate
from untemplate.model.records import Record
from untemplate.page.json.blocks import ITEM
from untemplate.stages.induce.json.cotypes import Cotype, Pairs
from untemplate.stages.induce.json.drafts import field_of, group
from untemplate.stages.induce.json.fullness import is_composed
from untemplate.templates.json.records import records as json_records
from untemplate.templates.rows import joined, shaped

NEARLY_ALL = 0.9  # of the DOM's records must be in the JSON; the others are adverts and headings


def extend_page(dom: Candidate, json: Candidate, found: Mapping[Draft, Cotype], task: Induction) -> None:
    """Of two drafts with the same values the JSON's stays, but a price is read where it is shown."""
    added = [draft for draft in json.drafts if draft.worth and field_of(draft).path[0] == ITEM]
    others = [draft for draft in json.drafts if draft.worth and draft not in added]
    if any(each.json in others for each in found.values()):
        # Beside a schema.org item, another object with the page's title is often what analytics are told.
        added += [draft for draft in others if not added or field_of(draft).shown]
    for draft, each in found.items():
        if draft.worth and each.json in added:
            if field_of(each.json).price and each.agreed == 1 and not each.json.many:
                draft.worth, each.json.worth = max(draft.worth, each.json.worth), 0.0
            elif each.same and each.json.worth and draft.group is None:
                draft.worth, each.json.worth = 0.0, max(draft.worth, each.json.worth)
    dom.drafts = added + dom.drafts
    group(added, task)


def extend_list(dom: Candidate, json: Candidate, found: Mapping[Draft, Cotype], pairs: Pairs, task: Induction) -> None:
    """The DOM keeps the values that it shows, and gains the others, and exact times in the place of worded ones."""
    if len(pairs) < NEARLY_ALL * len(dom.record_pages) or any(each.template.kind == "json" for each in dom.drafts):
        return
    moments = [draft for draft in json.drafts if draft.worth and all(map(_is_moment, draft.texts))]
    shown = {each.json for draft, each in found.items() if draft.worth and (each.same or each.json not in moments)}
    wanted = (draft for draft in json.drafts if task.guided or (draft.worth and len(set(draft.texts)) > 1))
    new = [draft for draft in wanted if draft not in shown]
    anchors = [each.json for each in found.values() if each.same and not each.json.many]
    for anchor in sorted(dict.fromkeys(anchors), key=lambda draft: draft.attribute != "href")[:3] if new else ():
        assert isinstance(json.template, JsonTemplate)
        template = replace(json.template, anchor=field_of(anchor))
        records = _beside(dom, template, task)
        added = [_read(draft, template, records) for draft in new]
        agreeing = [
            all(a.values[ours] == b.values[theirs] for a, b in zip(added, new, strict=True)) for ours, theirs in pairs
        ]
        if all(agreeing):
            if not task.guided:
                _drop_worded(dom, [draft for draft in moments if draft in new], pairs)
            dom.drafts += added
            return


def _is_moment(text: str) -> bool:
    return text[:4].isdecimal() and text[4:11:3] == "--T"


def _beside(dom: Candidate, template: JsonTemplate, task: Induction) -> list[Record]:
    """What the template adds to each of the DOM's records, as extraction will join them."""
    places = list(zip(dom.record_pages, dom.record_nodes, strict=False))
    by_page = [[Record({}, nodes) for at, nodes in places if at == number] for number in range(len(task.pages))]
    found = [joined(own, json_records(template, page), True) for own, page in zip(by_page, task.pages, strict=True)]
    return [record for records in found for record in records] or [Record({})] * len(dom.record_pages)


def _read(draft: Draft, template: JsonTemplate, records: list[Record]) -> Draft:
    values = [shaped(record.values.get(draft.source.field), draft.source, draft.many) for record in records]
    return dataclasses.replace(draft, template=template, values=values)


def _drop_worded(dom: Candidate, moments: list[Draft], pairs: Pairs) -> None:
    for draft in dom.drafts if moments else ():
        if draft.worth and draft.attribute not in ("href", "src") and is_composed(draft, moments, pairs):
            draft.worth = 0.0
