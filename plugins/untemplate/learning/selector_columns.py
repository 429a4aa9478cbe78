"""Drafts for the spec's fields that have a selector."""

from __future__ import annotations

import re
from collections.abc import Sequence

from msgspec.structs import replace

from untemplate.model.induction import Candidate, Draft, WantedField
from untemplate.model.page import Page
from untemplate.model.records import Record, texts
from untemplate.model.selector_template import Selection, SelectorTemplate
from untemplate.model.wrapper import Source
from untemplate.templates.rows import joined, shaped
from untemplate.templates.selector.matches import select
from untemplate.templates.selector.records import attribute_of, records

_ALL_TEXTS = re.compile(r"(?<=[^\s,>+~])\s+\*?::text$|(?<=.)//text\(\)$")
# Selectors written for a parser that, unlike a browser, implies no <tbody>.
_CHILD_ROW = {"css": (r">\s*tr\b", "> * > tr"), "xpath": (r"(?<![/.])/tr\b", "/*/tr")}


def selection_of(field: WantedField, pages: Sequence[Page]) -> Selection | None:
    """The field's selector, in the form in which it is stored."""
    expression = field.css or field.xpath
    if expression is None:
        return None
    if not field.many:
        expression = _ALL_TEXTS.sub("", expression)  # all of an element's texts are its text
    return with_row_groups(Selection("css" if field.css else "xpath", expression, many=field.many), pages)


def with_row_groups(how: Selection, pages: Sequence[Page]) -> Selection:
    other = replace(how, expression=re.sub(*_CHILD_ROW[how.language], how.expression))
    if other == how or any(select(how, page) for page in pages):
        return how
    return other if any(select(other, page) for page in pages) else how


def drafts_for(fields: Sequence[WantedField], candidate: Candidate, pages: Sequence[Page]) -> list[Draft]:
    """For any candidate's records, the fields that have a selector: what it matches inside each record or, if it
    matches in none and once a page, the page's value. One that gives nothing adds a warning to the candidate."""
    places = candidate.record_nodes or [[] for _ in candidate.record_pages]
    owners: list[list[Record]] = [[] for _ in pages]
    for number, nodes in zip(candidate.record_pages, places, strict=True):
        owners[number].append(Record({}, nodes))

    def beside(template: SelectorTemplate) -> list[Record]:
        added = [
            iter(joined(own, records(template, page), template.is_list))
            for own, page in zip(owners, pages, strict=True)
        ]
        return [next(added[number]) for number in candidate.record_pages]

    drafts = []
    for field in fields:
        if how := selection_of(field, pages):
            template = SelectorTemplate({field.name: how}, scattered=candidate.template.is_list)
            found = beside(template)
            if template.scattered and not any(record.values for record in found) and is_page_value(how, pages):
                template = replace(template, scattered=False)
                found = beside(template)
            drafts.append(draft_of(template, field.name, found, pages))
    candidate.warnings += warnings_for(drafts)
    return drafts


def is_page_value(how: Selection, pages: Sequence[Page]) -> bool:
    """Whether the selector gives each page one value, which all its records may then share."""
    found = [record.values[""] for page in pages for record in records(SelectorTemplate({"": how}), page)]
    return bool(found) and (how.many or all(isinstance(value, str) for value in found))


def draft_of(template: SelectorTemplate, name: str, found: Sequence[Record], pages: Sequence[Page]) -> Draft:
    how = template.fields[name]
    values = [record.values.get(name) for record in found]
    counts = [(len(texts(value)), len(set(texts(value)))) for value in values]
    many = how.many or any(distinct > 1 for _, distinct in counts)
    # A picture's link and the title's, matched one by one, are one value.
    source = Source(name, item=0 if not many and any(count > 1 for count, _ in counts) else None)
    first = next((match for page in pages for match in select(how, page)), None)
    return Draft(
        template,
        source,
        [shaped(value, source, many) for value in values],
        many,
        nodes=[node for record in found for node in record.origins.get(name, ())],
        attribute=first and attribute_of(first),
        worth=1.0,
        name=name,
    )


def warnings_for(drafts: Sequence[Draft]) -> list[str]:
    return [
        f"fields.{draft.name}: the selector {draft.template.fields[draft.source.field].expression!r} "
        "gives no record of the sample a value, so the column is null; try it on the page as it was fetched"
        for draft in drafts
        if isinstance(draft.template, SelectorTemplate) and not any(draft.values)
    ]
