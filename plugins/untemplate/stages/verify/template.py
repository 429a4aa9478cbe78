"""Checks that a page is of its template's design: the usual columns are there, in surroundings that are known.

Good pages differ in adverts, menus and optional parts, so only the elements on the way to the fields are looked at,
and no one of them decides.
"""

from __future__ import annotations

from itertools import islice
from statistics import fmean

from untemplate.hookspecs import hookimpl
from untemplate.learning.column_profile import profile_of
from untemplate.model.induction import Draft
from untemplate.model.selector_template import SelectorTemplate
from untemplate.model.template import DomTemplate, Element, Part, Set, inner, walk
from untemplate.model.tree import Node
from untemplate.model.verdict import Reading, Verdict
from untemplate.templates.dom.cues import NO_MARKUP, Likeness, markup
from untemplate.templates.dom.matcher import Match, match
from untemplate.templates.kinds import kind_of
from untemplate.values.profiles import cosine

by_markup = True

MIN_FOUND = 0.4  # of the columns that the page has or should have
MIN_KNOWN = 0.6  # of the classes and ids on the way to the fields
MIN_FOUND_AND_KNOWN = 0.38  # their product, since a little doubt of both kinds is much
MIN_MARKED = 3  # with fewer elements that have a class or an id, all the other cues count too
SAME_NAMES = 0.85
MAX_COMPARED = 80


@hookimpl
def verify(reading: Reading) -> Verdict | None:
    first = reading.layout.templates[0]
    if kind_of(first).fits_any_page:
        return None
    if not reading.rows:
        is_hollow = isinstance(first, DomTemplate) and _is_hollow(first, match(first, reading.page))
        return Verdict("empty", "the list is there, and has no records") if is_hollow else None
    lacking, usual = [column.name for column in reading.lacking], reading.usual
    present = len({name for row in reading.rows for name in row}) if lacking else 1
    found = present / (present + len(lacking))
    needed = {0, *(reading.layout.sources[column.id].template for column in usual)}
    trees = [each for place in needed if isinstance(each := reading.layout.templates[place], DomTemplate)]
    known, stranger = min(
        (_known(each, match(each, reading.page), reading.set_aside) for each in trees), default=(1.0, "")
    )
    if lacking and present == 1 and isinstance(first, SelectorTemplate) and not _stands_as_before(reading):
        found = 0.0
    if found >= MIN_FOUND and known >= MIN_KNOWN and found * known >= MIN_FOUND_AND_KNOWN:
        return None
    causes = [f"no values for {', '.join(lacking[:6])}{' and more' * (len(lacking) > 6)}"] * bool(lacking)
    causes += [f"the markup around the values has changed, such as {stranger}"] * (known < 1)
    return Verdict("mismatch", f"the page is not of the learned design: {'; '.join(causes)}")


def _stands_as_before(reading: Reading) -> bool:
    """A selector such as `h1` finds something on any page, so a lone value must have the markup that it had."""
    (column,) = (each for each in reading.table.columns if each.id in reading.rows[0])
    source = reading.layout.sources[column.id]
    nodes = [node for record in reading.records[source.template] for node in record.origins.get(source.field, ())]
    values = [row.get(column.id) for row in reading.rows]
    now = profile_of(Draft(reading.layout.templates[source.template], source, values, nodes=nodes), [reading.page])
    return column.profile.names.keys() <= now.names.keys() or cosine(column.profile.names, now.names) >= SAME_NAMES


def _known(template: DomTemplate, found: Match, set_aside: frozenset[Node]) -> tuple[float, str]:
    """The share of the placed elements that are as they were, and one that is not."""
    marks = _marks(template)
    own = (pair for pair in found.placed if not set_aside or set_aside.isdisjoint((pair[1], *pair[1].ancestors())))
    placed = [(slot.element, node) for slot, node in islice(own, MAX_COMPARED)]
    fits = [(each, not marks[id(each)].isdisjoint(markup(node))) for each, node in placed if id(each) in marks]
    if len(fits) < MIN_MARKED:
        fits += [(each, _is_like(each, node)) for each, node in placed if each.fields and id(each) not in marks]
    strangers = [each for each, fit in fits if not fit]
    if not strangers:
        return 1.0, ""
    return fmean(fit for _, fit in fits), strangers[-1].tag + min(marks.get(id(strangers[-1]), [""]))


def _marks(template: DomTemplate) -> dict[int, frozenset[str]]:
    """The markup of each element that always had some, by the element's id."""
    notes = template.__dict__
    if "marks" not in notes:
        elements = [part for part in walk(template.root) if isinstance(part, Element)]
        notes["marks"] = {
            id(each): frozenset(cue for cue in each.cues if cue[0] == ".")
            for each in elements
            if each.tag not in ("html", "body")
            and NO_MARKUP.isdisjoint(each.cues)
            and any(cue[0] == "." and share == 1 for cue, share in each.cues.items())
        }
    marks: dict[int, frozenset[str]] = notes["marks"]
    return marks


def _is_like(element: Element, node: Node) -> bool:
    return element.label is not None or Likeness(element.cues).score(node) > -1


def _is_hollow(template: DomTemplate, found: Match) -> bool:
    """Whether the element that held the records is surely there, with nothing in it."""
    way = _way_to(template.records, template.root)
    marks = _marks(template)
    placed = {id(slot.element): node for slot, node in found.placed}
    if not way or any(id(each) not in placed for each in way if each.tag != "tbody"):
        return False
    nodes = [(each, placed[id(each)]) for each in way if id(each) in placed]
    if any(id(each) in marks and marks[id(each)].isdisjoint(markup(node)) for each, node in nodes):
        return False
    holder = nodes[-1][1]
    is_sure = holder.tag in ("table", "tbody", "ul", "ol", "dl") or id(nodes[-1][0]) in marks
    if not is_sure or (holder.tag != "table" and len(holder.children) > 1):
        return False
    rows = [row for group in holder.children for row in group.children] if holder.tag == "table" else holder.children
    return all(
        row.text in template.headings or (row.tag == "tr" and all(cell.tag == "th" for cell in row.children))
        for row in rows
        if row.text
    )


def _way_to(set_id: str | None, part: Part) -> list[Element] | None:
    """The elements around a set, the outermost first."""
    if isinstance(part, Set) and part.id == set_id:
        return []
    for child in inner(part):
        if (way := _way_to(set_id, child)) is not None:
            return [part, *way] if isinstance(part, Element) else way
    return None
