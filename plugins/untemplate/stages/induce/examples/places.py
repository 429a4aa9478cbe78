"""Which of the places that give a field's examples on one-record pages will give its values on other pages too.

A page shows its price in the heading, the buy box, a `<meta>` and the JSON, and a house's title is often its address.
The examples can't tell these apart, so a fitted model does, by what is around each.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import islice, takewhile
from statistics import fmean
from typing import NamedTuple

from untemplate.learning import fitted
from untemplate.learning.column_profile import labels_of, meaning_of, own_names, words_of
from untemplate.learning.vocabulary import NOT_THE_MAIN_VALUE, Vocabulary, vocabulary
from untemplate.model.induction import Draft, Induction, WantedField
from untemplate.model.records import Value, texts
from untemplate.model.tree import LINE, TEXT, Node
from untemplate.stages.induce.examples.answers import Answer, answers
from untemplate.stages.induce.examples.landmarks import landmark_drafts
from untemplate.templates.dom.cues import markup
from untemplate.values.patterns import squeezed
from untemplate.values.profiles import measure

MODEL = "example_place"
AS_WELL = 0.02  # of the examples
MAX_COMPARED = 60
NAMED = 0.5
FAR_ITEM = 4  # so many before it will not stay so many
UNSURE = 0.25  # log odds; of two places that are so close, one outside a list goes first
TELLING = 4  # letters of the examples; fewer stand anywhere by chance

Cell = tuple[str, ...]


class Place(NamedTuple):
    answer: Answer
    draft: Draft
    is_best: bool  # no other gives more of the examples
    misleads: bool  # it has other values on the pages of half the examples or more
    features: dict[str, float]

    @property
    def is_named(self) -> bool:
        return max(self.features["its_label"], self.features["its_name"]) >= NAMED

    @property
    def is_refuted(self) -> bool:
        """Nothing but the examples speaks for it, and they speak as much against it."""
        return self.misleads and not self.is_named


def places_for(field: WantedField, known: Sequence[Answer], task: Induction) -> list[Place]:
    """The best first. Of the ways to cut the same values from one place, one is kept."""
    offered = [*known, *answers(field, landmark_drafts(field, task.pages))]
    distinct: dict[object, tuple[Answer, Draft]] = {}
    for answer in sorted(offered, key=lambda each: -each.score):
        draft = answer.draft()
        distinct.setdefault((id(draft.template), draft.source.field, *map(cell_of, draft.values)), (answer, draft))
        if len(distinct) == MAX_COMPARED:
            break
    enough = max((fmean(answer.found) for answer, _ in distinct.values()), default=0.0) - AS_WELL
    voters = [draft for answer, draft in distinct.values() if fmean(answer.found) >= enough]
    # A list's items change places from page to page, so they can't outvote a text that is shown by itself.
    of_all, of_unnumbered = _votes(voters), _votes([each for each in voters if each.source.item is None])
    shown_on = [_pages_with(example, [draft for _, draft in distinct.values()]) for example in field.examples]
    words, model = vocabulary(task.vocabulary), fitted.model(MODEL)
    places = []
    for answer, draft in distinct.values():
        votes = of_unnumbered if _is_shown_alone(draft) else of_all
        features = _of_values(answer, draft, votes) | _of_names(answer, draft, words) | _of_place(draft)
        places.append(Place(answer, draft, fmean(answer.found) >= enough, _misleads(answer, draft, shown_on), features))
    places.sort(key=lambda each: -round(model.log_odds(each.features) - UNSURE * _is_listed(each.draft), 6))
    named = (each.draft for each in places if each.is_best and each.is_named)
    has_named = any(not _is_landmark(each) and each.source.item is None for each in named)
    places.sort(key=lambda it: (not it.is_best, it.misleads, _gives_way(it, has_named)))
    for goes_before in (_is_fuller, _is_inside):
        while better := next((each for each in places if goes_before(each, places[0])), None):
            places = [better, *(each for each in places if each is not better)]
    return places


def _gives_way(place: Place, has_named: bool) -> bool:
    """To a template's place with the field's name: that is read faster than a landmark, and a heading is the title."""
    if _is_landmark(place.draft):
        return has_named or not place.is_named
    return has_named and bool(place.features["other_heading"]) and not place.is_named


def _is_landmark(draft: Draft) -> bool:
    return draft.template.kind == "selector"


def _is_shown_alone(draft: Draft) -> bool:
    return draft.template.kind in ("dom", "selector") and not draft.attribute and draft.source.item is None


def _is_listed(draft: Draft) -> bool:
    """It is in an item of a list, such as a row of tabs, and no label tells that item from the others."""
    return not draft.heading and not draft.many and any(each.tag == "li" for each in _around(draft))


def _is_fuller(place: Place, first: Place) -> bool:
    """It has the field's name or is the first's box, and has all of the first's values and one for a further page."""
    is_tied = place.is_named or holds(place.draft, first.draft)
    if not is_tied or place.features["qualified"] or place.features["filled"] <= first.features["filled"]:
        return False
    return all(theirs in (None, own) for own, theirs in zip(place.draft.values, first.draft.values, strict=True))


def _votes(drafts: Sequence[Draft]) -> list[Counter[Cell]]:
    """For each page, how many places have each value. A box and what is in it are one, and a fixed text is none.

    Nor are attributes, which repeat one another.
    """
    read = ((it, list(map(cell_of, it.values))) for it in drafts if not _is_landmark(it) and not it.attribute)
    cells = {draft: found for draft, found in read if len(set(found)) > 1}
    own = [
        found
        for draft, found in cells.items()
        if not any(found == theirs and holds(draft, other) for other, theirs in cells.items())
    ]
    return [Counter(filter(None, page)) for page in zip(*own, strict=True)]


def _pages_with(example: Sequence[str], drafts: Sequence[Draft]) -> set[int]:
    wanted = cell_of(list(example))
    return {at for draft in drafts for at, value in enumerate(draft.values) if cell_of(value) == wanted}


def _misleads(answer: Answer, draft: Draft, shown_on: Sequence[set[int]]) -> bool:
    """So does a pattern that cuts nothing but its own example, since any text can be cut to order."""
    missed = (pages - answer.records for pages, found in zip(shown_on, answer.found, strict=True) if not found)
    is_made_to_order = answer.source.pattern is not None and sum(map(bool, draft.values)) == 1
    failed = (pages for pages in missed if pages and (is_made_to_order or all(draft.values[at] for at in pages)))
    return 2 * sum(1 for _ in failed) >= len(shown_on)


def _is_inside(inner: Place, box: Place) -> bool:
    """Other pages may put a button or a note into a box, and seldom into the element that has the text itself."""
    own, theirs, source = inner.draft, box.draft, inner.answer.source
    if own.template.kind != "dom" or own.attribute or source.pattern or source.item is not None:
        return False
    is_same = list(map(cell_of, own.values)) == list(map(cell_of, theirs.values))
    is_as_many = not inner.features["joined"] and inner.features["no_list"] <= box.features["no_list"]
    return is_same and is_as_many and holds(theirs, own) and own.nodes[0].element is not None


def holds(box: Draft, inner: Draft) -> bool:
    return bool(box.nodes and inner.nodes) and box.nodes[0] in inner.nodes[0].ancestors()


def cell_of(value: Value) -> Cell:
    return tuple(map(squeezed, texts(value)))


def _of_values(answer: Answer, draft: Draft, votes: Sequence[Counter[Cell]]) -> dict[str, float]:
    cells, source = list(map(cell_of, draft.values)), answer.source
    shares = [page[cell] / max(page.values()) for cell, page in zip(cells, votes, strict=False) if cell and page]
    return {
        "prior": answer.prior,
        "filled": fmean(map(bool, cells)),
        "outvoted": 1 - min(shares, default=1.0),  # on some page, most places that give the examples say otherwise
        "constant": len(set(cells)) == 1 < len(cells),
        "cut": source.pattern is not None,
        "counted": min(1.0, abs(source.item) / FAR_ITEM) if source.item is not None else 0.0,
        "split": source.separator is not None,
        "joined": answer.base.many and not answer.field.many and source.item is None,
        "no_list": answer.field.many and not answer.base.many and source.separator is None,
    }


def _of_names(answer: Answer, draft: Draft, words: Vocabulary) -> dict[str, float]:
    """Whether the label, the markup or the key says what the field's name says."""
    field, profile = answer.field, measure(draft.values)
    labels = labels_of(draft, draft.nodes[:4], profile.length * profile.size)
    names = {word: near for word, near in own_names(draft, profile).items() if word[0] != "<"}
    wanted, own = words.meaning(f"{field.name} {field.description}"), set(words_of(field.name))
    marked = [(meaning_of(word, words, True), near) for word, near in names.items()]
    labelled = [(meaning_of(text, words), 1.0) for text in labels]
    by_label, by_markup = (
        max((near * it.concepts.get(name, 0.0) for it, near in found for name in wanted.concepts), default=0.0)
        for found in (labelled, marked)
    )
    by_label = max(by_label, any(not own.isdisjoint(words_of(text)) for text in labels))
    by_markup = max([by_markup, *(names.get(word, 0.0) for word in own)])
    aside = NOT_THE_MAIN_VALUE - wanted.qualifiers
    letters = sum(map(len, {squeezed(text) for example in field.examples for text in example}))
    return {
        "by_chance": (1 - max(by_label, by_markup)) * min(1.0, TELLING / max(1, letters)),
        "its_label": by_label,
        "its_name": by_markup,
        "other_label": not by_label and bool(wanted.concepts) and any(it.concepts for it, _ in labelled),
        "qualified": max((near for it, near in (*marked, *labelled) if it.qualifiers & aside), default=0.0),
        "other_heading": "title" not in wanted.concepts and any(each.tag == "h1" for each in _around(draft)),
    }


def _of_place(draft: Draft) -> dict[str, float]:
    if not draft.nodes:
        return {}
    node = draft.nodes[0]
    inner = [each for each in node.children if each.text]
    inner = [each for line in inner for each in (line.children if line.tag == LINE else [line]) if each.text]
    alone = takewhile(lambda each: each.text == node.text, (node, *node.ancestors()))
    return {
        "in_head": any(each.tag in ("meta", "title") for each in _around(draft)),
        "identified": any(mark.startswith((".#", ".itemprop", ".data-")) for each in alone for mark in markup(each)),
        "box": not draft.attribute and any(each.tag != TEXT for each in inner),
    }


def _around(draft: Draft) -> list[Node]:
    return [draft.nodes[0], *islice(draft.nodes[0].ancestors(), 3)] if draft.nodes else []
