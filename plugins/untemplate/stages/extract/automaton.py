"""Reads records with an automaton (DeLa 4.1), in time linear in the page.

Each element of a DOM template becomes an automaton over its node's children, and these call one another as the tags
nest. The sets' items that the best path goes through are DeLa's data tree. A text template is read line by line.
"""

from __future__ import annotations

from weakref import WeakKeyDictionary

from untemplate.dom.alignment import PART_OF_TEXT, Step, choices, with_moved_labels
from untemplate.dom.matching import match_by
from untemplate.dom.places import Place
from untemplate.dom.reading import records_in
from untemplate.hookspecs import hookimpl
from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.model.template import DomTemplate
from untemplate.model.text_template import TextTemplate
from untemplate.model.tree import TEXT, Node
from untemplate.model.wrapper import Template
from untemplate.plaintext import reading
from untemplate.tokens.automaton import Automaton

accepts = ("dom", "text")

_automata: WeakKeyDictionary[Place, Automaton] = WeakKeyDictionary()


@hookimpl
def extract(template: Template, page: Page) -> list[Record] | None:
    if isinstance(template, DomTemplate):
        return records_in(template, match_by(template, page, _steps).top, page)
    return reading.records(template, page) if isinstance(template, TextTemplate) else None


def _steps(parent: Place, nodes: list[Node]) -> list[Step]:
    places = parent.places
    if parent not in _automata:
        _automata[parent] = Automaton(parent.element.children, [place.missing_cost for place in places])
    running = dict.fromkeys(parent.by_tag.get(TEXT, ()), PART_OF_TEXT)
    steps: list[Step] = [
        (
            nodes[move.token],
            move.place,
            next((loop for loop in places[move.place].loops if loop.id == move.again), None),
        )
        for move in _automata[parent].run((choices(parent, node) for node in nodes), running)
    ]
    return with_moved_labels(parent, nodes, steps)
