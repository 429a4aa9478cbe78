"""Decides which drafts a user would want: labels leave the values, texts are split, repeats and noise are dropped."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import islice
from statistics import fmean

from untemplate.dom.cues import NO_MARKUP, markup
from untemplate.drafting.fields import FieldPlace, field_places
from untemplate.drafting.sample import Sample
from untemplate.drafting.splitting import pieces, without_label
from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.model.records import texts
from untemplate.model.template import DomTemplate
from untemplate.model.tree import HEADINGS, INLINE, LINE, Node
from untemplate.values.patterns import squeezed

MAX_LIST_COLUMNS = 30
MAX_PAGE_COLUMNS = 58
MIN_WORTH = 0.12
MIN_BROKEN_LINE = 25
FEW_RECORDS = 5  # so few may share a value by chance

# What a draft is worth before its surroundings count, by the attribute that it reads.
_BY_ATTRIBUTE = {
    None: 1.0,
    "href": 0.6,
    "src": 0.6,
    "content": 0.8,
    "datetime": 0.8,
    "alt": 0.3,
    "title": 0.3,
    "class": 0.3,
}
COMPOSITE = 0.6  # the whole text of a line or cell whose parts are columns too
PIECE = 0.7
LABELLED = 1.6
MARKED = 1.2
TITLE = 3.0
IN_FRAME = 0.25
IN_HEAD = 0.7
_TRACKING = re.compile(r"^[\w-]{24,}$|doubleclick|/(?:pixel|beacon|track(?:ing)?)\b", re.I)


def sift(candidate: Candidate, task: Induction) -> Candidate:
    """Sets each draft's worth, and adds the pieces of texts. Drafts of no worth stay, for examples and repairs."""
    places = field_places(candidate.template.root) if isinstance(candidate.template, DomTemplate) else {}
    is_list = candidate.template.is_list
    sample = Sample.of(task)
    varying = {draft.source.field for draft in candidate.drafts if draft.attribute is None and _distinct(draft) > 1}
    parts_in: dict[str, int] = {}
    for name in varying & places.keys():
        for outer in places[name].within[-1:]:
            parts_in[outer] = parts_in.get(outer, 0) + 1
    drafts = []
    for raw in _with_joined_lines(candidate.drafts, is_list):
        place = places.get(raw.source.field) if raw.nodes else None
        raw.standing = _standing(raw, place, sample) if place else 1.0
        raw.worth = _worth(raw, place, is_list) * _as_whole(raw, place, parts_in, places)
        if raw.attribute not in (None, "content", "title") or (raw.worth < MIN_WORTH and not task.guided):
            drafts.append(raw)
            continue
        draft = without_label(raw)
        if draft is not raw and draft.prefix and not (place and place.labelled):
            draft.worth *= LABELLED if ":" in draft.prefix else 1.0
        cut = pieces(raw, draft) if not raw.many and raw.attribute is None and raw.worth else []
        for piece in cut:
            piece.worth = raw.worth * PIECE * (_distinct(piece) > 1) * (0.6 if raw.source.field in parts_in else 1.0)
        drafts += [draft, *cut]
        if task.guided and draft is not raw:
            drafts.append(replace(raw, worth=0.0))
    candidate.drafts = drafts
    drop_repeats(drafts, places)
    keep_best(drafts, MAX_LIST_COLUMNS if is_list else MAX_PAGE_COLUMNS)
    return candidate


def _with_joined_lines(drafts: list[Draft], is_list: bool) -> Iterator[Draft]:
    """In a record of a list, several lines of sentences are one text that was broken to fit."""
    for draft in drafts:
        lines = draft.many and draft.nodes and draft.nodes[0].tag == LINE
        if is_list and lines and fmean(map(len, draft.texts)) > MIN_BROKEN_LINE:
            yield replace(draft, many=False, values=[" ".join(texts(value)) or None for value in draft.values])
        yield draft


def keep_best(drafts: list[Draft], most: int) -> None:
    for rank, draft in enumerate(sorted(drafts, key=lambda draft: -draft.worth)):
        if rank >= most or draft.worth < MIN_WORTH:
            draft.worth = 0.0


def _distinct(draft: Draft) -> int:
    return len({value if isinstance(value, str) else str(value) for value in draft.values if value})


def _standing(draft: Draft, place: FieldPlace, sample: Sample) -> float:
    near = _near(draft)
    standing = 1.0
    if draft.attribute is None:
        standing = TITLE if any(n.tag == "h1" for n in near) else LABELLED if place.labelled or _named(draft) else 1.0
        standing *= MARKED if any(markup(n) is not NO_MARKUP or n.tag in HEADINGS for n in near[:2]) else 1.0
    if fmean(map(sample.in_frame, draft.nodes)) > 0.5:
        standing *= IN_HEAD if near[0].tag in ("title", "meta") else IN_FRAME
    return standing


def _near(draft: Draft) -> list[Node]:
    return [draft.nodes[0], *islice(draft.nodes[0].ancestors(), 3)]


def _named(draft: Draft) -> bool:
    return any(node.attr("itemprop") for node in _near(draft)[:3])


def _worth(draft: Draft, place: FieldPlace | None, is_list: bool) -> float:
    values = draft.texts
    filled = sum(map(bool, draft.values))
    if not any(character.isalnum() for value in values[:20] for character in value):
        return 0.0
    if draft.attribute and all(_TRACKING.search(value) for value in values[:20]):
        return 0.0
    worth = _BY_ATTRIBUTE.get(draft.attribute, 0.0) * (filled / len(draft.values)) ** (0.35 if is_list else 0.7)
    if place is None:
        return worth if _distinct(draft) > 1 or len(draft.values) == 1 or draft.json_path else 0.0
    if place.element.label_place == "start" and place.element.label and all(_is_label(t, place) for t in values[:5]):
        return 0.0
    if _distinct(draft) == 1 and len(draft.values) > 1:
        worth *= _as_constant(draft, place, _named(draft), filled, is_list)
    if is_list:
        return worth
    if draft.attribute not in (None, "content"):
        worth *= 0.5
    if draft.many:
        worth *= 1.0 - 0.3 * fmean(
            any(up.tag == "a" for up in (n, *islice(n.ancestors(), 2))) for n in draft.nodes[:30]
        )
    return worth * draft.standing


def _is_label(text: str, place: FieldPlace) -> bool:
    return len(squeezed(text)) <= len(squeezed(place.element.label or "")) + 1


def _as_constant(draft: Draft, place: FieldPlace, named: bool, filled: int, is_list: bool) -> float:
    """A text that never varies is the template's own, unless a label or the markup says that it is a value."""
    text = draft.texts[0]
    if draft.attribute not in (None, "content") or text.endswith(":"):
        return 0.0
    if filled == 1:
        return 0.7
    if is_list:
        under_heading = place.element.label_place == "column" or draft.heading
        badge = filled < 0.8 * len(draft.values) and "a" not in (place.element.tag, draft.nodes[0].children[:1])
        return 0.4 if under_heading or named else 0.25 if badge or place.labelled else 0.0
    few = len(draft.values) <= FEW_RECORDS
    if named or (place.labelled and not _starts_label(draft)):
        return 0.6 if few else 0.3
    return 0.2 if few and len(text) <= 40 else 0.0


def _starts_label(draft: Draft) -> bool:
    from untemplate.dom.labels import start_label

    node = draft.nodes[0]
    label = start_label(node)
    return label is not None and label.alone and (label.explicit or node.tag in HEADINGS)


def _as_whole(draft: Draft, place: FieldPlace | None, parts_in: dict[str, int], places: dict[str, FieldPlace]) -> float:
    """A line's or a cell's whole text is a value beside its parts. A whole card's text is not."""
    if place is None or draft.attribute or draft.source.field not in parts_in or not draft.nodes:
        return 1.0
    lines = fmean(len([line for line in node.raw.split("\n") if line.strip()]) for node in draft.nodes[:20])
    if place.element.tag in INLINE or place.element.tag in HEADINGS or lines < 1.5:
        return 1.0 if draft.many or place.element.tag in HEADINGS else 0.8
    simple = all(child.tag in ("#line", "br", "p") for node in draft.nodes[:20] for child in node.children)
    if simple or place.element.label or (draft.many and place.element.tag in ("li", "tr")):
        return COMPOSITE
    return COMPOSITE / 2 if lines <= 3 else 0.0


def drop_repeats(drafts: list[Draft], places: dict[str, FieldPlace]) -> None:
    """Of drafts with the same values, the fullest stays, in the earliest place and with the greatest worth."""

    def preference(draft: Draft) -> tuple[object, ...]:
        place = places.get(draft.source.field)
        depth = len(place.within) if place else 0
        marked = bool(draft.nodes) and markup(draft.nodes[0]) is not NO_MARKUP
        return (-len(draft.texts), -round(draft.worth, 1), draft.source.pattern is not None, not marked, depth)

    kept: dict[Hashable, list[tuple[Draft, list[Hashable]]]] = {}
    for draft in sorted((draft for draft in drafts if draft.worth), key=preference):
        cells: list[Hashable] = [tuple(map(squeezed, texts(value))) for value in draft.values[:300]]
        filled = [at for at, cell in enumerate(cells) if cell]
        rivals = kept.get((filled[0], cells[filled[0]]), []) if filled else []
        twin = next((other for other, theirs in rivals if _repeats(draft, other, cells, theirs, filled)), None)
        if twin is not None:
            twin.worth, draft.worth = max(twin.worth, draft.worth), 0.0
            continue
        for at in filled:
            kept.setdefault((at, cells[at]), []).append((draft, cells))


def _repeats(draft: Draft, other: Draft, cells: list[Hashable], theirs: list[Hashable], filled: list[int]) -> bool:
    if any(cells[at] != theirs[at] for at in filled):
        return False
    # Two labelled columns may agree on a small sample and still be two facts.
    return not (_own_label(draft) and _own_label(other) and _own_label(draft) != _own_label(other))


def _own_label(draft: Draft) -> str | None:
    from untemplate.dom.labels import column_label

    label = column_label(draft.nodes[0]) if draft.nodes and draft.attribute is None else None
    return label.key if label else None
