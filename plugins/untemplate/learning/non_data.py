"""Which drafts can't be data: labels, the template's fixed texts, whole cards. A fitted model judges the others."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice
from statistics import fmean

from untemplate.learning.dom.side_parts import BREADCRUMBS
from untemplate.learning.field_positions import SIBLINGS, FieldPlace
from untemplate.learning.looks import looks_of
from untemplate.learning.sample import Sample
from untemplate.model.induction import Candidate, Draft
from untemplate.model.tree import HEADINGS, INLINE, LINE, TEXT, Node
from untemplate.templates.dom.cues import NO_MARKUP, markup
from untemplate.templates.dom.labels import first_texts, label_key, start_label
from untemplate.values.patterns import squeezed

READ_ATTRIBUTES = frozenset({None, "content", "datetime", "href", "src", "alt", "title", "class"})
ITEM_TAGS = frozenset({"li", "tr", SIBLINGS})
# A draft's standing, by which examples and repairs choose among drafts that have the same values.
TITLE = 3.0
LABELLED = 1.7
NEAR_TITLE = 1.5
MARKED = 1.15
IN_FRAME = 0.25
IN_HEAD = 1.2  # the page's own summary of itself
MOSTLY_CARDS = 0.6
NEARLY_ALL = 0.9
EMPHASIS = frozenset({"b", "strong", "em", "i", "u", "mark"})
MAX_LINES = 3  # of a block that is one value
FEW_RECORDS = 5  # so few may share a value by chance
MANY_DRAFTS = 200
RARE = 0.3  # of the records
SHORT = 60  # characters of a value that a label or a title can vouch for
_RATING = re.compile(r"star|rat(?:e|ing)|score|status", re.I)
_NUMBER_AFTER_COLON = re.compile(r"[:：]\D*\d")  # a label's key leaves numbers out
_TRACKING = re.compile(r"^[\w-]{24,}$|doubleclick|/(?:pixel|beacon|track(?:ing)?)\b", re.I)


def distinct(draft: Draft) -> int:
    if len(set(draft.texts)) < 2:
        return len(set(draft.texts))
    return len({value if isinstance(value, str) else str(value) for value in draft.values if value})


def varies(draft: Draft) -> bool:
    return distinct(draft) > 1 or (len(draft.values) == 1 and len(set(draft.texts)) == len(draft.texts))


def has_content(draft: Draft) -> bool:
    """What the values alone say."""
    values = draft.texts
    if not any(map(squeezed, values)) or (draft.attribute and all(map(_TRACKING.search, values))):
        return False
    return draft.attribute in READ_ATTRIBUTES and (draft.attribute != "class" or all(map(_RATING.search, values)))


class Screen:
    def __init__(self, candidate: Candidate, places: dict[str, FieldPlace], sample: Sample) -> None:
        self._places, self._sample, self._is_list = places, sample, candidate.template.is_list
        self._between = _between_cards(candidate.record_nodes) if self._is_list else set()
        self._is_crowded = not self._is_list and len(candidate.drafts) > MANY_DRAFTS
        self._cards = {nodes[0] for nodes in candidate.record_nodes if len(nodes) == 1}
        self._parts: dict[str, list[Draft]] = {}
        for draft in candidate.drafts:
            if draft.attribute is None and (varies(draft) or draft.many) and any(map(squeezed, draft.texts)):
                for outer in places[draft.source.field].within[-1:]:
                    self._parts.setdefault(outer, []).append(draft)
        self._sentences = {outer for outer, parts in self._parts.items() if _run_together(parts)}

    def parts_of(self, draft: Draft) -> int:
        return len(self._parts.get(draft.source.field, ()))

    def standing(self, draft: Draft) -> float:
        near = _near(draft)
        if near[0].tag in ("title", "meta") and near[1].tag == "head":
            return IN_HEAD * IN_FRAME if draft.many else IN_HEAD / 2
        standing = IN_FRAME if fmean(map(self._sample.in_frame, draft.nodes[:20])) > 0.5 else 1.0
        if draft.attribute is not None:
            return standing
        if any(node.tag == "h1" for node in near):
            return standing * TITLE
        short = fmean(map(len, draft.texts[:20])) <= 2 * SHORT
        standing *= LABELLED if self._is_labelled(draft) and (short or draft.many) else 1.0
        standing *= NEAR_TITLE if short and self._sample.near_title(near[0]) else 1.0
        return standing * (MARKED if any(markup(n) is not NO_MARKUP or n.tag in HEADINGS for n in near[:2]) else 1.0)

    def passes(self, draft: Draft) -> bool:
        place = self._places[draft.source.field]
        if not has_content(draft) or _is_label(draft, place) or _only_connects(draft) or self._is_advert(draft):
            return False
        if not draft.attribute and (not self._sentences.isdisjoint(place.within[-1:]) or _lacks_cents(draft)):
            return False
        return (varies(draft) or self._is_fixed_value(draft, place)) and not self._only_holds_values(draft, place)

    def is_hopeless(self, draft: Draft) -> bool:
        """Among a large page's many values: one that is rare, fixed or in the frame, with nothing to vouch for it."""
        node = draft.nodes[0]
        filled, count = sum(map(bool, draft.values)), len(draft.values)
        is_unproven = count == 1 and not self._is_list and self._sample.in_frame(node)  # one page can't show it fixed
        is_vouched_for = self._is_labelled(draft) or (self._sample.near_title(node) and not is_unproven)
        if not (self._is_crowded or is_unproven) or is_vouched_for:
            return False
        is_rare = (filled == 1 and count > 2) or filled < RARE * count
        if not (is_rare or (filled > 1 and distinct(draft) == 1) or self._sample.in_frame(node)):
            return False
        holder = next(each.element for each in (node, *node.ancestors()) if each.element is not None)
        return holder.closest(f"head, {BREADCRUMBS}") is None

    def _is_advert(self, draft: Draft) -> bool:
        return bool(self._between) and not self._between.isdisjoint((draft.nodes[0], *draft.nodes[0].ancestors()))

    def _is_labelled(self, draft: Draft) -> bool:
        return self._places[draft.source.field].labelled or any(node.attr("itemprop") for node in _near(draft)[:3])

    def _is_fixed_value(self, draft: Draft, place: FieldPlace) -> bool:
        """A text that never varies is the template's own, unless its surroundings say that it may be a value."""
        text, filled, node = draft.texts[0], sum(map(bool, draft.values)), draft.nodes[0]
        if draft.attribute not in (None, "content") or text.endswith(":"):
            return False
        if filled == 1:
            # What only a long list's first record has stood above the list.
            return not (self._is_list and draft.values[0] and len(draft.values) > 2 * FEW_RECORDS)
        if self._is_list:
            if place.element.label_place == "column" or draft.heading:
                return not all(map(is_link, draft.nodes[:5]))
            is_badge = filled < 0.8 * len(draft.values) and not is_link(node)
            return (is_badge or _is_named(node)) and len(squeezed(text)) > 2 and not _leads_value(node)
        if _leads_value(node) or draft.many or len(text) > SHORT:
            return False
        few = len(draft.values) <= FEW_RECORDS and not self._sample.in_frame(node)
        return few or self._is_labelled(draft) or self._sample.near_title(node) or node.tag == "meta"

    def _only_holds_values(self, draft: Draft, place: FieldPlace) -> bool:
        """A line's or a cell's whole text is a value beside its parts. A whole card's text is not."""
        parts = self._parts.get(draft.source.field)
        if draft.attribute or not parts or draft.source.field in self._sentences:
            return False
        nodes, tag = draft.nodes[:20], place.element.tag
        if not place.element.label and sum(bool(self._places[p.source.field].element.label) for p in parts) > 1:
            return True
        if (len(parts) == 1 and _adds_nothing(draft, parts[0])) or _is_list_spelled_out(draft, parts):
            return True
        if (self._is_list and nodes[0] in self._cards and len(parts) > 1) or (
            tag in ("tr", SIBLINGS) and not draft.many
        ):
            return True
        lines = fmean(sum(bool(line.strip()) for line in node.raw.split("\n")) for node in nodes)
        simple = all(child.tag in (LINE, "br", "p") for node in nodes for child in node.children)
        is_item = draft.many and tag in ITEM_TAGS
        return lines > MAX_LINES and not (simple or is_item or place.element.label or tag in INLINE | HEADINGS)


def _between_cards(records: Sequence[Sequence[Node]]) -> set[Node]:
    """Where most records are one card each, what else stands among the cards belongs to none of them."""
    cards = [shown[0] for nodes in records if len(shown := [node for node in nodes if node.text]) == 1]
    if len(cards) < MOSTLY_CARDS * len(records) or not cards or cards[0].tag in ("tr", "dt", "dd", "p", LINE):
        return set()
    if fmean(len(first_texts(card, 3)) for card in cards[:20]) < 2:
        return set()
    kinds = {(card.tag, markup(card)) for card in cards}
    several = [nodes for nodes in records if sum(bool(node.text) for node in nodes) > 1]
    odd = [[node for node in nodes if (node.tag, markup(node)) not in kinds] for nodes in several]
    return {
        node for nodes, all_nodes in zip(odd, several, strict=True) if len(nodes) < len(all_nodes) for node in nodes
    }


def _only_connects(draft: Draft) -> bool:
    """The "by", "and" and commas between a list's items."""
    words = {squeezed(text) for text in draft.texts}
    return draft.many and draft.nodes[0].tag == TEXT and len(words) <= 4 and max(map(len, words)) <= 4


def _is_named(node: Node) -> bool:
    return markup(node) is not NO_MARKUP or node.tag in ("del", "s", "time")


def _near(draft: Draft) -> list[Node]:
    return [draft.nodes[0], *islice(draft.nodes[0].ancestors(), 3)]


def is_link(node: Node) -> bool:
    while len(node.children) == 1 and node.tag != "a":
        node = node.children[0]
    return any(up.tag in ("a", "button") for up in (node, *islice(node.ancestors(), 3)))


def _is_label(draft: Draft, place: FieldPlace) -> bool:
    element = place.element
    if len(draft.texts) == 1 and not draft.attribute and _opens_labelled_part(draft.nodes[0], place):
        return True
    return (
        element.label_place == "start"
        and all(label_key(text) == element.label and not _NUMBER_AFTER_COLON.search(text) for text in draft.texts[:5])
        and (len(set(draft.texts)) <= 2)
    )


def _opens_labelled_part(node: Node, place: FieldPlace) -> bool:
    label = start_label(node.parent) if node.parent is not None and node.index == 0 else None
    if label is None or label.text != node.text:
        return False
    return label.explicit or place.identity[:1] == (f"start:{label.key}",)


def _leads_value(node: Node) -> bool:
    """Whether the node is a label or a heading, or fixed words at the start of a longer line."""
    label = start_label(node)
    if label is not None and label.alone and (label.explicit or node.tag in HEADINGS):
        return True
    while node.parent is not None and node.parent.text == node.text:
        node = node.parent
    return (
        node.parent is not None
        and node.index == 0
        and (node.parent.tag in (LINE, "tr") or len(node.parent.children) == 2)
    )


def _adds_nothing(whole: Draft, part: Draft) -> bool:
    """Whether a text is its one varying part with the same words around it in every record."""
    pairs = [(outer, inner) for outer, inner in zip(whole.values, part.values, strict=True) if outer]
    if len(pairs) <= FEW_RECORDS or not all(isinstance(text, str) for pair in pairs for text in pair):
        return False
    rests = {str(outer).replace(str(inner), "", 1) for outer, inner in pairs} - {""}
    # A sample's days are often all of one month.
    outer, inner = map(str, pairs[0])
    return len(rests) == 1 and not (inner.isdigit() and "date" in looks_of(outer))


def _run_together(parts: Sequence[Draft]) -> bool:
    """Whether they are one sentence with stressed words here and there, as a search's terms are in its results."""
    tags = [part.nodes[0].tag for part in parts]
    if TEXT not in tags or not EMPHASIS.issuperset(set(tags) - {TEXT}) or EMPHASIS.isdisjoint(tags):
        return False
    shapes = {tuple(bool(part.values[at]) for part in parts) for at in range(min(100, len(parts[0].values)))}
    return len({shape.index(True) for shape in shapes if any(shape)}) > 1 and sum(map(any, shapes)) > 2


def _lacks_cents(draft: Draft) -> bool:
    """Whether it is only the 19 of "19<sup>99</sup>" in some record."""
    numbers = (node for node in draft.nodes[:200] if node.text[-1:].isdigit())
    after = (
        other for node in numbers if node.parent for other in node.parent.children[node.index + 1 : node.index + 2]
    )
    return any(other.tag == "sup" and other.text.lstrip(".,")[:2].isdigit() for other in after)


def _is_list_spelled_out(draft: Draft, parts: Sequence[Draft]) -> bool:
    """Whether a text is no more than the short items of a list column, with commas or the like between them."""
    longest = max(parts, key=lambda part: sum(map(len, part.texts)))
    if draft.many or not longest.many or not longest.nodes or longest.nodes[0].tag not in INLINE | {"li"}:
        return False
    letters = [sum(len(squeezed(text)) for text in each.texts) for each in (longest, draft)]
    return letters[0] >= NEARLY_ALL * letters[1]
