"""Drafts that find an example by its id or its label alone, wherever that stands on a one-record page.

A template follows the way down from the page's top, and so loses a value that some pages have in another box.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from untemplate.model.induction import Draft, WantedField
from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.model.selector_template import Selection, SelectorTemplate
from untemplate.model.tree import Node
from untemplate.model.wrapper import Source
from untemplate.templates.dom.labels import first_texts, start_label
from untemplate.templates.selector.records import records
from untemplate.values.patterns import squeezed

FIELD = "value"
MAX_EXAMPLES = 3
MAX_NODES = 6  # of one example on one page
MAX_SELECTORS = 12
MAX_AROUND = 40  # letters beside the example in its element
MAX_LEVELS = 6  # up to an element with an id
_NAME = re.compile(r"[A-Za-z](?:[\w-](?!\d\d))*", re.ASCII)  # one with a long number is this page's own
_UNSEEN = "\xa0\u200e\u200f"
_AROUND_LABEL = f":：{_UNSEEN}"


def landmark_drafts(field: WantedField, pages: Sequence[Page]) -> list[Draft]:
    wanted = [text for example in field.examples[:MAX_EXAMPLES] if (text := squeezed(example[0]))]
    nodes = [node for text in wanted for page in pages for node in islice(_holders(page.root, text), MAX_NODES)]
    labelled = [each for node in nodes for each in (*_after_label(node, pages), *_behind_label(node))]
    named = [(each, "") for node in nodes for each in _by_name(node, field.many)]
    labels = dict(named if field.many else labelled + named)
    drafts = (_draft(*each, pages) for each in islice(labels.items(), MAX_SELECTORS))
    return [each for each in drafts if field.many or not any(isinstance(value, list) for value in each.values)]


def _holders(node: Node, text: str) -> Iterator[Node]:
    """The innermost nodes that have the text, and little else."""
    inner = [child for child in node.children if text in squeezed(child.text)]
    for child in inner:
        yield from _holders(child, text)
    if not inner and text in (own := squeezed(node.text)) and len(own) <= len(text) + MAX_AROUND:
        yield node


def _by_name(node: Node, many: bool) -> Iterator[Selection]:
    own, *above = (each for each in (node, *node.ancestors()) if each.element is not None)
    if len(own.text) > len(node.text) + MAX_AROUND:
        return
    for each in (own, *takewhile(lambda it: it.text == own.text, above)):
        for key in ("id", "itemprop", "data-testid"):
            if _NAME.fullmatch(name := each.attr(key) or ""):
                yield Selection("css", f'{each.tag}[{key}="{name}"]', many=many)
                return
    classes = [name for name in (own.attr("class") or "").split() if _NAME.fullmatch(name)]
    named = (name for each in above[:MAX_LEVELS] if _NAME.fullmatch(name := each.attr("id") or ""))
    if classes and _NAME.fullmatch(own.tag) and (holder := next(named, None)):
        yield Selection("css", f"#{holder} {own.tag}.{classes[0]}", many=many)


def _after_label(node: Node, pages: Sequence[Page]) -> Iterator[tuple[Selection, str]]:
    """The element after one that says no more than a label. Words that nothing marks as one must be on two pages."""
    for each in takewhile(lambda it: it.text == node.text, (node, *node.ancestors())):
        before = each.previous
        if before is None or before.element is None or each.element is None or len(first_texts(before, 2)) > 1:
            continue
        label = start_label(before)
        if label is None or not label.alone or re.search(r'["\d]', words := label.text.strip(_AROUND_LABEL + " ")):
            continue
        if label.explicit or each.tag == "td" or sum(words in page.root.text for page in pages) > 1:
            text = f'//text()[normalize-space(translate(., "{_AROUND_LABEL}", "")) = "{words}"]'
            holder = "ancestor::*[position() <= 3][following-sibling::*][1]"
            yield Selection("xpath", f"{text}/{holder}/following-sibling::*[1]"), words


def _behind_label(node: Node) -> Iterator[tuple[Selection, str]]:
    """The element that has "Label: value", from which the value is then cut."""
    for each in takewhile(lambda it: len(it.text) <= len(node.text) + MAX_AROUND, (node, *node.ancestors())):
        label = start_label(each) if each.element is not None and _NAME.fullmatch(each.tag) else None
        words = label.text.strip(_AROUND_LABEL + " ") if label and label.explicit and not label.alone else ""
        if words and not re.search(r'["\d]', words) and re.match(rf"\W*{re.escape(words)}\W*?:", each.text):
            opens = f'starts-with(translate(normalize-space(), " {_UNSEEN}", ""), "{words.replace(" ", "")}:")'
            yield Selection("xpath", f"//{each.tag}[{opens}][not(.//{each.tag}[{opens}])]"), words
            return


def _draft(selection: Selection, label: str, pages: Sequence[Page]) -> Draft:
    # Other letters may be written as entities.
    needs = max(re.findall("[A-Za-z]+", label or selection.expression), key=len, default="")
    template = SelectorTemplate({FIELD: selection}, keeps_empty=True, needs=needs)
    found = [next(iter(records(template, page)), Record({})) for page in pages]
    nodes = [node for each in found for node in each.origins.get(FIELD, ())]
    values = [each.values.get(FIELD) for each in found]
    return Draft(template, Source(FIELD), values, selection.many, nodes=nodes, heading=label)
