"""Reads records with an automaton (DeLa 4.1), in time linear in the page.

Each element of a DOM template becomes an automaton over its node's children, and these call one another as the tags
nest. The sets' items that the best path goes through are DeLa's data tree. A text template is read line by line.
"""

from __future__ import annotations

from weakref import WeakKeyDictionary

from untemplate.hookspecs import hookimpl
from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.model.template import DomTemplate
from untemplate.model.text_template import TextTemplate
from untemplate.model.tree import TEXT, Node
from untemplate.model.wrapper import Template
from untemplate.templates.dom.alignment import PART_OF_TEXT, Step, choices, with_moved_labels
from untemplate.templates.dom.automaton import Automaton
from untemplate.templates.dom.matcher import match_by
from untemplate.templates.dom.records import records_in
from untemplate.templates.dom.slots import Slot
from untemplate.templates.text import records as text_records

accepts = ("dom", "text")
by_markup = True

_automata: WeakKeyDictionary[Slot, Automaton] = WeakKeyDictionary()


@hookimpl
def extract(template: Template, page: Page) -> list[Record] | None:
    if isinstance(template, DomTemplate):
        return records_in(template, match_by(template, page, _steps).top, page)
    return text_records.records(template, page) if isinstance(template, TextTemplate) else None


def _steps(parent: Slot, nodes: list[Node]) -> list[Step]:
    slots = parent.slots
    if parent not in _automata:
        _automata[parent] = Automaton(parent.element.children, [slot.missing_cost for slot in slots])
    running = dict.fromkeys(parent.by_tag.get(TEXT, ()), PART_OF_TEXT)
    steps: list[Step] = [
        (
            nodes[move.token],
            move.slot,
            next((loop for loop in slots[move.slot].loops if loop.id == move.again), None),
        )
        for move in _automata[parent].run((choices(parent, node) for node in nodes), running)
    ]
    return with_moved_labels(parent, nodes, steps)
