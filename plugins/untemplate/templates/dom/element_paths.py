"""An XPath that finds the element which stands on another page as this one does, in the parser's native code."""

from __future__ import annotations

import re

from untemplate.model.flat_tree import Element, elements_under, first_strings, string_before
from untemplate.templates.dom.labels import LabelWords

_DIGITS = re.compile(r"\d+", re.ASCII)
_LABEL = re.compile(r"""[^\s:："]+(?: [^\s:："]+)*""")


def path_to(element: Element, words: LabelWords) -> str | None:
    """From the root. Each step has its tag, class and id and, among like siblings, its label or else its rank."""
    steps = []
    while isinstance(parent := element.parent, Element):
        marks = _marks(element)
        if not element.tag.replace("-", "").isalnum() or any('"' in each for each in marks):
            return None
        step = element.tag + _same("class", element) + _same("id", element)
        alike = [each for each in elements_under(parent) if each.tag == element.tag and _marks(each) == marks]
        steps.append(step + (_told_apart(element, alike, words) if len(alike) > 1 else ""))
        element = parent
    return "/".join(reversed(steps)) or None


def _marks(element: Element) -> tuple[str, ...]:
    return tuple(_DIGITS.sub("", element.attr(name) or "") for name in ("class", "id"))


def _same(name: str, element: Element) -> str:
    """But for its digits, which tell of the page or the record."""
    value = element.attr(name)
    if value is None or not _DIGITS.search(value):
        return f"[not(@{name})]" if value is None else f'[@{name}="{value}"]'
    return f'[translate(@{name},"0123456789","")="{_DIGITS.sub("", value)}"]'


def _told_apart(element: Element, alike: list[Element], words: LabelWords) -> str:
    own = _label("".join(first_strings(element, 1, [])), words)
    if own and sum("".join(first_strings(each, 1, [])).lstrip().startswith(own) for each in alike) == 1:
        return f'[starts-with(normalize-space(descendant::text()[normalize-space(.)][1]),"{own}")]'
    if len(alike) > 2 and (before := _label(string_before(element), words)):
        return f'[starts-with(normalize-space(preceding-sibling::node()[normalize-space(.)][1]),"{before}")]'
    return f"[position()={alike.index(element) + 1} and last()={len(alike)}]"


def _label(text: str, words: LabelWords) -> str:
    """The words with which a text opens, if the template knows them."""
    found = _LABEL.match(text.lstrip())
    return found[0] if found and words.key(text).strip(": ") else ""
