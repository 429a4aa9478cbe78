"""A wrapper's columns in words: what each holds, where it is read, and what a new version did to it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from untemplate.engine.repair import LIKELY
from untemplate.engine.revision import SURE
from untemplate.engine.typed_rows import label
from untemplate.model.wrapper import Column, Layout, Table, Wrapper
from untemplate.templates.kinds import kind_of

METHODS = {
    "fivatech": "by merging the pages' trees, and folding what repeats",
    "dela": "by finding the runs of tags that repeat",
    "roadrunner": "by comparing pages, and generalising where they differ",
    "json": "from the JSON that the pages carry",
    "plain_text": "from the lines and columns of plain text",
    "images": "by collecting the pictures, less those of the site's frame",
    "examples": "from the spec's examples",
    "selectors": "from the spec's selectors",
    "sg_wram": "in a repair, by finding the old columns in the new design",
}
_ATTRIBUTES = {"href": "the address of a link", "src": "the address of a picture"}
_SCORED = re.compile(r"(probability|score) (-?[\d.]+): (.*)")
_SCALES = {"probability": (SURE, LIKELY), "score": (7.0, 3.5)}  # format 1 has scores
_TERM = re.compile(r"([^,]+) ([+-])[\d.]+")


@dataclass(frozen=True)
class Described:
    name: str
    type: str
    fill: float
    samples: tuple[str, ...]
    named_by: tuple[str, ...]
    place: str | None  # in the newest layout


@dataclass(frozen=True)
class Change:
    table: str
    column: str
    change: str  # "added", "removed", "lost", "moved", "renamed" or "retyped", or several of them; "" for none
    before: str | None
    after: str | None
    evidence: str


@dataclass(frozen=True)
class Evidence:
    """Why an example or a repair bound a column where it did."""

    strength: str  # "sure", "likely" or "weak"; "" where there is no score
    text: str


def described(table: Table) -> list[Described]:
    return [
        Described(
            label(column),
            type_name(column),
            column.profile.fill,
            column.profile.samples,
            column.evidence,
            place(table.layouts[0], column),
        )
        for column in table.columns
    ]


def type_name(column: Column) -> str:
    return f"list of {column.type.name}" if column.many else column.type.name


def method(table: Table) -> str:
    layout, older = table.layouts[0], len(table.layouts) - 1
    records = "a list on each page" if layout.templates[0].is_list else "one record on each page"
    others = f"; it also reads {older} other layout{'s' * (older > 1)}" if older else ""
    return f"{records}, learned by {layout.inducer}{others}"


def explained_method(table: Table) -> str:
    layout, older = table.layouts[0], len(table.layouts) - 1
    records = "Each page has a list of records" if layout.templates[0].is_list else "Each page is one record"
    how = f"{METHODS[layout.inducer]} (`{layout.inducer}`)" if layout.inducer in METHODS else ""
    others = f" It also reads {older} other design{'s' * (older > 1)} of the site." if older else ""
    return f"{records}. The wrapper was learned {how or f'by the plugin `{layout.inducer}`'}.{others}"


def origin(table: Table, column: Column) -> str:
    """Where the newest layout reads the column, in a sentence."""
    layout = table.layouts[0]
    source = layout.sources.get(column.id)
    if source is None:
        if any(column.id in each.sources for each in table.layouts):
            return "It was not found in the site's new design, so it is null on such pages."
        return "It was not found on the pages, so it is null."
    kind = layout.templates[source.template].kind
    attribute = re.search(r" @([\w:-]+)", place(layout, column) or "")
    what = {
        "json": "the page's JSON",
        "text": "a line of plain text",
        "selector": "what the spec's selector matches",
        "image": "a picture's markup",
        "dom": _ATTRIBUTES.get(attribute[1], f"the attribute `{attribute[1]}`") if attribute else "the page's text",
    }.get(kind, f"the page, by the plugin `{kind}`")
    return f"It is {'split' if source.separator else 'cut' if source.pattern else 'read'} from {what}."


def evidence(stored: str) -> Evidence | None:
    """A repair's score, on the scale by which the repair itself is judged."""
    scored = _SCORED.fullmatch(stored)
    if scored is None:
        return Evidence("", stored) if stored else None
    (sure, likely), score, terms = _SCALES[scored[1]], float(scored[2]), _TERM.findall(scored[3])
    sides = {side: [name.strip() for name, sign in terms if sign == side] for side in "+-"}
    told = (f"{word}: {', '.join(sides[side])}." for side, word in (("+", "For"), ("-", "Against")) if sides[side])
    return Evidence("sure" if score >= sure else "likely" if score >= likely else "weak", " ".join(told))


def changes(old: Wrapper, new: Wrapper) -> list[Change]:
    """An entry for each column of either version."""
    names = dict.fromkeys(table.name for table in (*new.tables, *old.tables))
    return [change for name in names for change in _changes(name, old.table(name), new.table(name))]


def _changes(name: str, old: Table | None, new: Table | None) -> Iterator[Change]:
    earlier = {column.id: (column, place(old.layouts[0], column)) for column in old.columns} if old else {}
    for column in new.columns if new else ():
        assert new is not None
        was, before = earlier.pop(column.id, (None, None))
        after, source = place(new.layouts[0], column), new.layouts[0].sources.get(column.id)
        found = ["added"] if was is None else ["moved" if after else "lost"] * (before != after)
        if was and label(was) != label(column):
            found.append(f"renamed from {label(was)}")
        if was and type_name(was) != type_name(column):
            found.append(f"retyped from {type_name(was)}")
        yield Change(name, label(column), ", ".join(found), before, after, source.evidence if source else "")
    for column, before in earlier.values():
        yield Change(name, label(column), "removed", before, None, "")


def place(layout: Layout, column: Column) -> str | None:
    """Where the layout reads the column. It looks like CSS, and is a description, not a selector."""
    source = layout.sources.get(column.id)
    if source is None:
        return None
    item = "" if source.item is None else f", text {source.item + 1}"
    cut = ", split" if source.separator else ", a part" if source.pattern else ""
    template = layout.templates[source.template]
    return kind_of(template).describe(template, source.field) + item + cut
