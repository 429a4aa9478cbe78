"""Where each field stands in a DOM template."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from untemplate.model.memo import per_template
from untemplate.model.template import DomTemplate, Element, Part, Set, inner

Names = tuple[str, ...]

LABEL_REACH = 4  # levels below a label that it still speaks for
SIBLINGS = "#siblings"  # the tag of the element that stands for a set's whole item


@dataclass(frozen=True)
class FieldPlace:
    element: Element
    attribute: str | None
    sets: tuple[str, ...]  # the ids of the sets around it, the outermost first
    within: tuple[str, ...]  # the text fields of the elements around it, the outermost first
    identity: tuple[str, ...]  # the nearest label or marked element around it, and the tags from there down
    labelled: bool  # it or an element close around it has a label


@per_template
def field_places(template: DomTemplate) -> dict[str, FieldPlace]:
    """By field id, in page order."""
    return _places_under(_Root(template.root))


@dataclass(frozen=True, eq=False)
class _Root:
    """The candidates from one template share its root, and with it their places."""

    element: Element

    def __hash__(self) -> int:
        return id(self.element)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Root) and other.element is self.element


@lru_cache(maxsize=2)
def _places_under(root: _Root) -> dict[str, FieldPlace]:
    found: dict[str, FieldPlace] = {}

    def visit(part: Part, sets: Names, within: Names, identity: Names, label_reach: int) -> None:
        if isinstance(part, Set):
            sets = (*sets, part.id)
        elif isinstance(part, Element):
            if not part.fields and not part.children:
                return
            label_reach = LABEL_REACH if part.label is not None else label_reach - 1
            identity = _identity(part, identity)
        if isinstance(part, Set | Element) and part.fields:
            element = part if isinstance(part, Element) else Element(SIBLINGS)
            for each in part.fields:
                found.setdefault(each.id, FieldPlace(element, each.attribute, sets, within, identity, label_reach > 0))
            within = (*within, *(each.id for each in part.fields if not each.attribute))
        for child in inner(part):
            visit(child, sets, within, identity, label_reach)

    visit(root.element, (), (), (), 0)
    return found


def _identity(element: Element, around: tuple[str, ...]) -> tuple[str, ...]:
    if element.label is not None:
        return (f"{element.label_place}:{element.label}", element.tag)
    marks = [cue for cue, share in element.cues.items() if cue[0] == "." and cue != "." and share > 0.5]
    if marks and not (around and ":" in around[0]):
        return ("".join(marks), element.tag)
    return (*around, element.tag + "".join(marks)) if 0 < len(around) <= LABEL_REACH else ()
