"""Where each field stands in a DOM template."""

from __future__ import annotations

from dataclasses import dataclass

from untemplate.model.template import Element, Part, Set, inner


@dataclass(frozen=True)
class FieldPlace:
    element: Element
    attribute: str | None
    sets: tuple[str, ...]  # the ids of the sets around it, the outermost first
    within: tuple[str, ...]  # the text fields of the elements around it, the outermost first
    labelled: bool  # it or an element close around it has a label


def field_places(root: Element) -> dict[str, FieldPlace]:
    """By field id, in page order."""
    found: dict[str, FieldPlace] = {}

    def visit(part: Part, sets: tuple[str, ...], within: tuple[str, ...], label_reach: int) -> None:
        if isinstance(part, Set):
            sets = (*sets, part.id)
        elif isinstance(part, Element):
            label_reach = 4 if part.label is not None else label_reach - 1
            for field in part.fields:
                found.setdefault(field.id, FieldPlace(part, field.attribute, sets, within, label_reach > 0))
            within = (*within, *(field.id for field in part.fields if field.attribute is None))
        for child in inner(part):
            visit(child, sets, within, label_reach)

    visit(root, (), (), 0)
    return found
