"""Makes the drafts that may be columns: labels leave the values, texts are split, and repeats are screened out."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import replace
from statistics import fmean

from msgspec.structs import replace as replace_stored

from untemplate.learning.counted_things import counted_things
from untemplate.learning.field_positions import FieldPlace, field_places
from untemplate.learning.non_data import Screen, has_content, varies
from untemplate.learning.reduced_prices import reduced_prices
from untemplate.learning.sample import Sample
from untemplate.learning.text_affixes import without_label
from untemplate.learning.text_split import pieces
from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.model.records import Value, texts
from untemplate.model.template import DomTemplate
from untemplate.model.tree import LINE
from untemplate.templates.dom.cues import NO_MARKUP, markup
from untemplate.templates.dom.labels import column_label
from untemplate.values.patterns import squeezed

MIN_BROKEN_LINE = 25
NEARLY_ALL = 0.9
_IN_NAMES = frozenset({"of", "the", "and", "a", "with"})


def sift(candidate: Candidate, task: Induction) -> Candidate:
    """Gives a worth of 1 to each draft that may be data, and adds the pieces of texts. The others stay, with none."""
    is_list = candidate.template.is_list
    places = field_places(candidate.template) if isinstance(candidate.template, DomTemplate) else {}
    screen = Screen(candidate, places, Sample.of(task)) if places else None
    drafts = []
    for raw in _with_joined_lines(candidate.drafts, is_list):
        if screen is None:
            raw.worth = float(has_content(raw) and (varies(raw) or bool(raw.json_path)))
        else:
            raw.standing = screen.standing(raw)
            raw.worth = float((task.guided or not screen.is_hopeless(raw)) and screen.passes(raw))
        if raw.attribute not in (None, "content", "title") or not (raw.worth or task.guided):
            drafts.append(raw)
            continue
        place = places.get(raw.source.field)
        draft = without_label(raw, place.element.label if place and place.element.label_place == "start" else None)
        cut = pieces(raw, draft) if not raw.many and raw.attribute is None and raw.worth else []
        # Where the markup divides a text as finely as its punctuation does, the pieces only straddle the parts.
        divided = screen is not None and 0 < screen.parts_of(raw) >= len(cut) - 1
        for piece in cut:
            piece.worth = float(_says_something(piece) and not divided)
        counted = counted_things(raw) if raw.worth and screen else []
        # Of equal pieces the first stays, and one that its own word finds outlasts the loss of a neighbour.
        drafts += [draft, *(replace(each, whole=draft) for each in counted), *cut, *_opening_item(draft)]
        if task.guided and draft is not raw:
            drafts.append(replace(raw, worth=0.0))
    drafts += [each for line in candidate.drafts if screen for each in reduced_prices(line, drafts)]
    candidate.drafts = drafts
    drop_repeats(drafts, places)
    return candidate


def _says_something(piece: Draft) -> bool:
    """ "Point" and "points" are one word, and "The Salt of Riverton" is one name."""
    if not _IN_NAMES.isdisjoint((*piece.prefix.split(), *piece.suffix.split())) and piece.texts[0][-1].isalpha():
        return False
    if not piece.prefix and piece.suffix.isalpha() and piece.whole and piece.texts[0][-1].isalpha():
        rests = {whole.removeprefix(own).strip() for own, whole in zip(piece.texts, piece.whole.texts, strict=False)}
        if len(rests) == 1:  # the results of a search for "flat" all end in it
            return False
    return varies(piece) and (len(piece.values) == 1 or len({text.removesuffix("s") for text in piece.texts}) > 1)


def _with_joined_lines(drafts: list[Draft], is_list: bool) -> Iterator[Draft]:
    """In a record of a list, several lines of sentences are one text that was broken to fit."""
    for draft in drafts:
        lines = draft.many and draft.nodes and (draft.nodes[0].tag == LINE or _fills_line(draft))
        if is_list and lines and fmean(map(len, draft.texts)) > MIN_BROKEN_LINE:
            yield replace(draft, many=False, values=[" ".join(texts(value)) or None for value in draft.values])
        yield draft


def _opening_item(draft: Draft) -> list[Draft]:
    """A list that always opens with one of a few values that stand nowhere else in it starts with a field."""
    lists = [texts(value) for value in draft.values if value] if draft.many else []
    openers = {items[0] for items in lists}
    if not 1 < len(openers) <= len(lists) / 3 or any(openers.intersection(items[1:]) for items in lists):
        return []
    values: list[Value] = [next(iter(texts(value)), None) for value in draft.values]
    source = replace_stored(draft.source, item=0)
    return [replace(draft, source=source, values=values, many=False, whole=draft)]


def _fills_line(draft: Draft) -> bool:
    line = draft.nodes[0].parent
    return (
        line is not None
        and line.tag == LINE
        and len(line.children) == 1
        and draft.nodes[0].tag != "a"
        and not draft.attribute
    )


def drop_repeats(drafts: list[Draft], places: dict[str, FieldPlace]) -> None:
    """Of drafts with the same values the fullest stays, or else the best tied to its meaning."""

    holders = {outer for place in places.values() for outer in place.within}

    def preference(draft: Draft) -> tuple[object, ...]:
        place = places.get(draft.source.field)
        marked = bool(draft.nodes) and markup(draft.nodes[0]) is not NO_MARKUP
        cut = (draft.whole is not None, draft.source.pattern is not None)
        return (
            -len(draft.texts),
            cut[0],
            draft.attribute not in (None, "content"),
            -round(draft.standing, 1),
            bool(place and draft.source.field in holders),
            cut[1],
            not marked,
            len(place.within) if place else 0,
        )

    kept: dict[Hashable, list[tuple[Draft, list[Hashable]]]] = {}
    for draft in sorted((draft for draft in drafts if draft.worth), key=preference):
        cells: list[Hashable] = [tuple(map(squeezed, texts(value))) for value in draft.values[:300]]
        filled = [at for at, cell in enumerate(cells) if cell]
        rivals = kept.get((filled[0], cells[filled[0]]), []) if filled else []
        least = len(filled) * (NEARLY_ALL if draft.whole else 1.0)
        twins = (other for other, theirs in rivals if sum(cells[at] == theirs[at] for at in filled) >= least)
        if any(not _are_two_facts(draft, other) for other in twins):
            draft.worth = 0.0
            continue
        for at in filled:
            kept.setdefault((at, cells[at]), []).append((draft, cells))


def _are_two_facts(*drafts: Draft) -> bool:
    """Columns under different headings may agree on a small sample."""
    labels = [column_label(draft.nodes[0]) if draft.nodes and not draft.attribute else None for draft in drafts]
    return len({label.key for label in labels if label}) > 1
