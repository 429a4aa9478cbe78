"""What a spec enters in a form: elements by their label or name, and choices by their text or value."""

from __future__ import annotations

from typing import TypeAlias

from untemplate.crawling.forms import Element
from untemplate.model.errors import RunError
from untemplate.spec.mistakes import nearest

Entry: TypeAlias = tuple[Element, str | None]  # None leaves a checkbox clear


def element_called(elements: list[Element], name: str) -> Element:
    called = [element for element in elements if element.name == name]
    called = called or [element for element in elements if is_called(element, name)]
    if len(called) > 1:
        raise RunError(f"the form has several elements called {name!r}; use one's name: {labels(called)}")
    if not called:
        hint = nearest(name, [element.label for element in elements])
        raise RunError(f"the form has no element {name!r}; {hint}it has: {labels(elements)}")
    return called[0]


def entry(element: Element, value: str | bool) -> Entry:
    """A choice may be given by its value or by its text, and a lone checkbox as true or false."""
    text = str(value).lower() if isinstance(value, bool) else value
    if not element.choices or text in element.choices:
        return element, text
    if element.kind == "checkbox" and len(element.choices) == 1 and text in ("true", "yes", "false", "no"):
        return element, next(iter(element.choices)) if text in ("true", "yes") else None
    for choice, shown in element.choices.items():
        if _plain(shown) == _plain(text):
            return element, choice
    texts = list(element.choices.values())
    raise RunError(f"{element.label!r} has no choice {text!r}; {nearest(text, texts)}it has: {', '.join(texts[:30])}")


def is_called(element: Element, name: str) -> bool:
    return _plain(name) in (_plain(element.label), _plain(element.name))


def labels(elements: list[Element]) -> str:
    return ", ".join(f"{element.label!r} ({element.name})" for element in elements if element.kind != "hidden")


def _plain(text: str) -> str:
    return " ".join(text.replace("_", " ").split()).strip(":").casefold()
