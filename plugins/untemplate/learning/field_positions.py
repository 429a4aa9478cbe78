"""Where each field stands in a DOM template."""

from __future__ import annotations

from dataclasses import dataclass, replace

from untemplate.model.memo import per_template
from untemplate.model.template import DomTemplate, Element, Part, Set, inner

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
    found: dict[str, FieldPlace] = {}

    def visit(part: Part, around: FieldPlace, label_reach: int) -> None:
        if isinstance(part, Set):
            around = replace(around, element=Element(SIBLINGS), sets=(*around.sets, part.id))
        elif isinstance(part, Element):
            label_reach = LABEL_REACH if part.label is not None else label_reach - 1
            around = replace(around, element=part, identity=_identity(part, around.identity), labelled=label_reach > 0)
        if isinstance(part, Set | Element) and part.fields:
            for field in part.fields:
                found.setdefault(field.id, replace(around, attribute=field.attribute))
            around = replace(around, within=(*around.within, *(each.id for each in part.fields if not each.attribute)))
        for child in inner(part):
            visit(child, around, label_reach)

    visit(template.root, FieldPlace(template.root, None, (), (), (), False), 0)
    return found


def _identity(element: Element, around: tuple[str, ...]) -> tuple[str, ...]:
    if element.label is not None:
        return (f"{element.label_place}:{element.label}", element.tag)
    marks = [cue for cue, share in element.cues.items() if cue[0] == "." and cue != "." and share > 0.5]
    if marks and not (around and ":" in around[0]):
        return ("".join(marks), element.tag)
    return (*around, element.tag + "".join(marks)) if 0 < len(around) <= LABEL_REACH else ()
