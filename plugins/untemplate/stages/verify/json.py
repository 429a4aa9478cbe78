"""Checks a page's JSON against its template (GenDE 4.2): the root is there, and so are the keys.

Beyond the paper, it compares the JSON with what the page shows: all prices, and the texts of a few records.
"""

from __future__ import annotations

from collections.abc import Sequence

from untemplate.hookspecs import hookimpl
from untemplate.model.json_template import EACH, JsonTemplate, spelled
from untemplate.model.page import Page
from untemplate.model.records import Record, texts
from untemplate.model.verdict import Reading, Verdict
from untemplate.page.json.blocks import block, unreadable
from untemplate.templates.json import records as json_reading
from untemplate.templates.json.shown import Shown

accepts = ("json",)
RECORDS_COMPARED = 5  # on each page; prices are compared in all
MIN_SHOWN = 0.5  # of the values that the sample's pages always showed


@hookimpl
def verify(reading: Reading) -> Verdict | None:
    page = reading.page
    for place, (template, records) in enumerate(zip(reading.layout.templates, reading.records, strict=True)):
        if isinstance(template, JsonTemplate):
            verdict = _keys(reading, template, place) or _prices(template, records, page)
            if verdict := verdict or (None if place else _texts(template, records, page)):
                return verdict
    return None


def _keys(reading: Reading, template: JsonTemplate, place: int) -> Verdict | None:
    page, sources = reading.page, reading.layout.sources
    if template.records is not None and not place and not reading.records[place]:
        root = template.records[:-1] if template.records[-1] == EACH else template.records
        if json_reading.follow(page, root) == []:
            return Verdict("empty", f"the JSON list {spelled(root)} is empty")
        if json_reading.listed(page, root):
            return Verdict("mismatch", f"the items of {spelled(root)} lack the keys {', '.join(template.keys)}")
        return Verdict("mismatch", _absent(page, str(root[0])) or f"the page's JSON has no {spelled(root)}")
    # Pages do without a key now and then, or without JSON that only adds to their DOM's values.
    lacking = [column for column in reading.lacking if sources[column.id].template == place]
    if 2 * len(lacking) > len(reading.usual):
        paths = [template.fields[sources[column.id].field].path for column in lacking]
        absent = None if template.is_list else _absent(page, str(paths[0][0]))
        return Verdict("mismatch", absent or f"the page's JSON has no {', '.join(map(spelled, paths[:5]))}")
    return None


def _absent(page: Page, name: str) -> str | None:
    if block(page, name) is not None:
        return None
    name = "ld+json" if name == "item" else name
    return f"the JSON block {name} can't be read" if name in unreadable(page) else f"the page has no JSON block {name}"


def _prices(template: JsonTemplate, records: Sequence[Record], page: Page) -> Verdict | None:
    for name in (name for name, field in template.fields.items() if field.price and field.shown):
        for record in records:
            if Shown.on(page).denies_price(amounts := texts(record.values.get(name))):
                return Verdict("mismatch", f"the JSON's {name} is {amounts[0]}, and the page shows other prices")
    return None


def _texts(template: JsonTemplate, records: Sequence[Record], page: Page) -> Verdict | None:
    """A list is judged field by field. One value may be worded otherwise, so a single record is judged as a whole."""
    spread = records[:: -(-len(records) // RECORDS_COMPARED) or 1]
    columns = [
        [(name, found[:3]) for record in spread if (found := texts(record.values.get(name)))]
        for name, field in template.fields.items()
        if field.shown
    ]
    for cells in [each for each in columns if len(each) > 2] or [[cell for each in columns for cell in each]]:
        unseen = [(name, cell[0]) for name, cell in cells if not any(text in Shown.on(page) for text in cell)]
        if len(unseen) > max(1, MIN_SHOWN * len(cells)):
            name, text = unseen[0]
            return Verdict("mismatch", f"the page doesn't show the JSON's {name}, such as {text[:60]!r}")
    return None
