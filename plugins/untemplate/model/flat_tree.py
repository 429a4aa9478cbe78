"""A small part of the parser's tree as flat lists, which are many times cheaper to make than its nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple, cast

from turbohtml import Element, Text, XPath

from untemplate.model.hidden_text import is_blank
from untemplate.model.tags import HIDDEN, TEXT

__all__ = [
    "Element", "Skeleton", "XPath", "elements_under", "first_strings", "flattened", "holders_of", "is_larger",
    "string_before", "text_less_code", "ways_to",
]  # fmt: skip

_NO_CODE = XPath("descendant::text()[not(parent::script or parent::style)]")


class Skeleton(NamedTuple):
    """What is inside an element. Two with the same `form` have the same tree, but for the words in it."""

    form: tuple[str | None, ...]  # in page order: an element's mark, None for its end, and TEXT
    elements: list[Element]
    texts: list[str]


def is_larger(element: Element, size: int) -> bool:
    return next(islice(element.iter_elements(), size, None), None) is not None


def elements_under(element: Element) -> list[Element]:
    return [child for child in element.children if type(child) is Element and child.tag not in HIDDEN]


def text_less_code(element: Element) -> str:
    """All of its text as it is written, less scripts and styles, which are most of a modern page."""
    return "".join(cast("list[str]", _NO_CODE(element)))


def ways_to(elements: Iterable[Element]) -> set[Element]:
    """These, and all that are around them."""
    found: set[Element] = set()
    for each in elements:
        step: object = each
        while isinstance(step, Element) and step not in found:
            found.add(step)
            step = step.parent
    return found


def holders_of(root: Element, is_wanted: Callable[[str], bool]) -> Iterator[Element]:
    """The elements that have such a text of their own."""
    for each in root.descendants:
        if type(each) is Text and not each.data.isspace():
            holder = each.parent
            if type(holder) is Element and holder.tag not in HIDDEN and is_wanted(each.data):
                yield holder


def string_before(element: Element) -> str:
    """The text of the nearest sibling before it that has one, or the start of that."""
    for each in element.previous_siblings:
        if type(each) is Text and not is_blank(each.data):
            return each.data
        if type(each) is Element and each.tag not in HIDDEN and (found := first_strings(each, 3, [])):
            return "".join(found)
    return ""


def first_strings(element: Element, count: int, found: list[str]) -> list[str]:
    """Adds its first texts as they are written, until there are so many."""
    run = ""
    for child in element.children:
        if type(child) is Text:
            run += child.data
        elif type(child) is Element and child.tag not in HIDDEN:
            if run and not is_blank(run):
                found.append(run)
            run = ""
            if len(found) >= count or len(first_strings(child, count, found)) >= count:
                return found
    if run and not is_blank(run):
        found.append(run)
    return found


def flattened(element: Element, mark: Callable[[Element], str]) -> Skeleton:
    form: list[str | None] = []
    elements: list[Element] = []
    texts: list[str] = []
    _add(element, mark, form, elements, texts)
    return Skeleton(tuple(form), elements, texts)


def _add(
    element: Element, mark: Callable[[Element], str], form: list[str | None], elements: list[Element], texts: list[str]
) -> None:
    for child in element.children:
        if type(child) is Text:
            if (text := child.data.strip()) and not is_blank(text):
                form.append(TEXT)
                texts.append(text)
        elif type(child) is Element and child.tag not in HIDDEN:
            form.append(mark(child))
            elements.append(child)
            _add(child, mark, form, elements, texts)
            form.append(None)
