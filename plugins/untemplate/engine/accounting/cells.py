"""Decides whether each cell's value is its column's, and takes another of the record's texts where that one is."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from untemplate.engine.accounting.entries import Entry
from untemplate.engine.accounting.evidence import CONTRADICTED, SAME_MEANING, Expectation, Weight
from untemplate.engine.accounting.lookalikes import Lookalike, expression, lookalikes, magnitude
from untemplate.engine.accounting.places import (
    STRUCK,
    Stand,
    elements_in,
    has_text,
    is_short,
    is_within,
    marks,
    narrowed,
    short_signature,
    signature,
    stand_of,
    text_leaves,
    vicinity,
)
from untemplate.model.page import Page
from untemplate.model.records import texts
from untemplate.model.tree import INLINE, LINE, TEXT, Node, joined
from untemplate.model.verdict import USUAL_FILL
from untemplate.templates.rows import shaped
from untemplate.values.profiles import measure, resemblance

LEAD = 1.5  # by which the best of several texts must beat the next
LOWER = 1.5  # a reduced price is the lower one
FAR = -2.0  # for a rival in another part of the record
ANALOGY = 3.0  # for standing where the value does in a record of the same build
ALWAYS_FILLED = 0.98
MAX_HOLDERS = 2  # more elements on the way to a missing value tell nothing of where it would be
MAX_TAIL_WORDS = 2
MAX_BADGE = 30
_DIGIT = re.compile(r"\d")
_BADGE = re.compile(
    r"(?i)badge|ribbon|sticker|pill|chip|flag|promo|sponsor|(?<![a-z])(?:new|tag|label|hot|sale)(?![a-z])"
)


@dataclass
class Rival:
    stand: Stand
    value: str
    weight: Weight
    is_taken: bool = False  # it is the one that the template took


def stand_in(entry: Entry, expected: Expectation) -> Stand | None:
    """Where the entry's value for a column stands, or its first."""
    nodes, found = entry.origins.get(expected.column.id), texts(entry.row.get(expected.column.id))
    if not nodes or not found:
        return None
    node = narrowed(nodes, found[0]) if expected.spot.shown else None
    return stand_of(node, entry.nodes, found[0]) if node else stand_of(nodes[0], entry.nodes)


def scope_of(entry: Entry, stand: Stand, is_list: bool) -> list[Node]:
    """Where a value's rivals may be."""
    if is_list and is_within(stand.node, entry.nodes):
        return entry.nodes
    return list(vicinity(stand.chain[-1], entry.nodes))


def ends_of(stand: Stand) -> list[Node]:
    """The marked elements with which a text begins or ends."""
    inside = [each for each in elements_in(stand.chain[0]) if has_text(each)]
    return [each for each in (inside[0], inside[-1]) if each.tag != TEXT and marks(each)] if len(inside) > 1 else []


def pieces_of(stand: Stand) -> list[Node]:
    """The elements inside a value's own that have a number, and a class or a tag that may say something of it."""
    inside = (each for child in stand.chain[0].children for each in child.walk() if each.element is not None)
    return [each for each in inside if (marks(each) or each.tag in STRUCK) and _DIGIT.search(each.text)]


def _without(node: Node, left_out: Collection[Node]) -> str:
    if not any(each in left_out for each in node.walk()):
        return node.raw
    kept = [each for each in node.children if each not in left_out]
    if all(_without(each, left_out) == each.raw for each in kept):
        return joined(kept)
    return " ".join(_without(each, left_out) for each in kept)


def way_to(node: Node) -> tuple[str, ...]:
    return tuple(short_signature(each) for each in reversed([*node.ancestors()]) if each.tag != LINE)[1:]


class CellCheck:
    """Checks one column on one page."""

    def __init__(self, expected: Expectation, page: Page, known_places: Collection[str] | None) -> None:
        """`known_places` are those inside a list's records. There are none where the page is the record."""
        self._expected, self._page, self._known = expected, page, known_places
        self._column, self._spot = expected.column, expected.spot
        self._odd = False

    def check(self, entries: Sequence[Entry], stands: Sequence[Stand | None]) -> None:
        expected = self._expected
        self._odd = any(stand and expected.is_familiar(stand) for stand in stands)
        for entry, stand in zip(entries, stands, strict=True):
            if self._column.id in entry.doubts:
                continue
            if not expected.is_plain or not self._spot.shown:
                if stand is not None and not expected.is_familiar(stand):
                    self._check_lightly(entry, stand)
            elif stand is None:
                if self._column.id not in entry.row and self._column.profile.fill >= USUAL_FILL / 2:
                    self._look_for(entry)
            elif self._spot.formats:
                self._check_number(entry, stand)
            else:
                self._check_text(entry, stand)

    def _check_lightly(self, entry: Entry, stand: Stand) -> None:
        """Lists, links and attributes have no rivals to compare, so only a plain contradiction counts."""
        weight = self._weigh(entry, stand, texts(entry.row[self._column.id])[0])
        if weight.objection and weight.score < -SAME_MEANING and (self._spot.formats or self._spot.shown):
            last = entry.origins[self._column.id][-1]
            if self._weigh(entry, stand_of(last, entry.nodes), last.text).score < 0:
                entry.doubt(self._column, *weight.objection)

    def _check_number(self, entry: Entry, stand: Stand) -> None:
        spot, roots = self._spot, entry.nodes
        if stand.chain[0].children and self._mend_pieces(entry, stand):
            return
        value = " ".join(texts(entry.row[self._column.id]))
        found = lookalikes(scope_of(entry, stand, self._known is not None), spot.formats)
        origins = entry.origins[self._column.id] if len(texts(entry.row[self._column.id])) > 1 else []
        own = [each for each in found if is_within(each.node, [stand.node, *origins]) or each.node in stand.chain]
        is_plain = bool(expression(spot.formats).fullmatch(stand.node.text)) and not origins
        if is_plain and len(found) <= 1 and self._expected.is_familiar(stand):
            return
        others = self._new_among([each for each in found if each not in own], stand, roots)
        if is_plain and not others and self._expected.is_familiar(stand):
            return
        if len(own) > 1 and not is_plain:
            rivals = [each for lookalike in own if (each := self._rival(entry, lookalike))]
            if not any(each.weight.objection or each.weight.is_current for each in rivals):
                # The text of a range, or of several values, says what it is. A value that is cut from it doesn't.
                is_cut = self._expected.source.pattern is not None and stand.node.text != value
                rivals = rivals if is_cut else []
        else:
            rivals = []
        if not rivals:
            said = self._said(own[0], value) if len(own) == 1 else []
            rivals = [Rival(stand, value, self._weigh(entry, stand, value, said), is_taken=True)]
        near = list(vicinity(stand.chain[-1], roots)) if others else []
        for rival in filter(None, (self._rival(entry, each) for each in others)):
            rival.weight.score += 0.0 if is_within(rival.stand.node, near) else FAR
            rivals.append(rival)
        self._choose(entry, rivals)

    def _mend_pieces(self, entry: Entry, stand: Stand) -> bool:
        """Where an amount is in pieces, the old price may stand between the currency's sign and the new one."""
        known, whole = self._spot.inner or (), stand.chain[0]
        new = [stand_of(each, entry.nodes) for each in pieces_of(stand) if signature(each) not in known]
        weights = {each.chain[-1]: self._weigh(entry, each, each.node.text, taken=False) for each in new}
        foreign = {node: each for node, each in weights.items() if each.objection and each.score < CONTRADICTED / 2}
        if not foreign:
            return False
        rest = " ".join(_without(whole, foreign).split())
        if len(list(expression(self._spot.formats).finditer(rest))) == 1 and (value := self._cut(rest)):
            entry.row[self._column.id] = value
            entry.settled.add(self._column.id)
            return True
        if _DIGIT.search(rest):
            return False
        entry.doubt(self._column, *(next(iter(foreign.values())).objection or ("markup", "")))
        return True

    def _new_among(self, found: list[Lookalike], taken: Stand | None, roots: Collection[Node]) -> list[Lookalike]:
        """Those that the sample didn't have there, and those that stand as the column's values did."""
        places = [stand_of(each.node, roots, each.text).place for each in found]
        counts = Counter([*places, *([taken.place] if taken else [])])
        is_astray = taken is None or not self._expected.is_familiar(taken)
        usual = self._spot.others | self._spot.places
        return [
            each
            for each, place in zip(found, places, strict=True)
            if counts[place] > usual.get(place, 0) or (is_astray and self._spot.places.get(place) == 1)
        ]

    def _check_text(self, entry: Entry, stand: Stand) -> None:
        value, is_familiar = entry.row[self._column.id], self._expected.is_familiar(stand)
        if not isinstance(value, str):
            return
        if self._spot.inner is not None and stand.node.text == value:
            self._strip_badge(entry, stand)
        twins = self._twins(entry, stand) if is_familiar else []
        if twins:
            entry.doubt(self._column, "second", "another value stands beside it in the same markup", twins[0].text)
        if not is_familiar:
            taken = Rival(stand, value, self._weigh(entry, stand, value), is_taken=True)
            scope = scope_of(entry, stand, self._known is not None)
            # A text may be anything, so only markup that speaks for it makes it a rival.
            others = [each for each in self._new_texts(entry, scope) if each.weight.score > taken.weight.score]
            others = [each for each in others if each.weight.score >= SAME_MEANING]
            self._choose(entry, [taken, *(each for each in others if not _overlap(each.stand.node, stand.node))])

    def _twins(self, entry: Entry, stand: Stand) -> list[Node]:
        """The siblings with the value's markup, if the sample never had any."""
        top = stand.chain[-1]
        if not marks(top) or top.parent is None or top in entry.nodes or self._spot.places[stand.place] > 1:
            return []
        origins, name = entry.origins[self._column.id], signature(top)
        alike = (each for each in top.parent.children if each is not top and signature(each) == name)
        return [
            each
            for each in alike
            if each.text not in ("", top.text)
            and stand_of(each, entry.nodes).place == stand.place
            and not any(_overlap(each, origin) for origin in origins)
        ]

    def _strip_badge(self, entry: Entry, stand: Stand) -> None:
        """A badge that is new inside a title is no part of it."""
        assert self._spot.inner is not None
        new = [each for each in ends_of(stand) if signature(each) not in self._spot.inner]
        badges = [each for each in new if len(each.text) <= MAX_BADGE and _BADGE.search(signature(each))]
        rest = [each for each in elements_in(stand.chain[0]) if each not in badges]
        if badges and (text := " ".join(joined(rest).split())):
            entry.row[self._column.id] = text
            entry.settled.add(self._column.id)

    def _look_for(self, entry: Entry) -> None:
        """A record lacks the value. Mostly it has none, but it may show it in a new way."""
        scope = entry.nodes if self._known is not None else self._where_it_stood()
        if self._spot.formats:
            new = self._new_among(lookalikes(scope, self._spot.formats), None, entry.nodes)
            rivals = [each for lookalike in new if (each := self._rival(entry, lookalike))]
        else:
            rivals = [each for each in self._new_texts(entry, scope) if self._resembles(each.value)]
        taken = [node for name, nodes in entry.origins.items() if name in entry.row for node in nodes]
        rivals = [each for each in rivals if not any(each.stand.node.text == node.text for node in taken)]
        if not rivals:
            return
        best = max(rivals, key=lambda each: each.weight.score)
        # What is left when its neighbour is the former price is the price.
        is_left = bool(self._spot.formats) and any("former" in str(each.weight.objection) for each in rivals)
        is_left |= any(each.weight.objection == ("markup", "it is struck out") for each in rivals)
        if best.weight.score >= SAME_MEANING or (is_left and best.weight.score >= 0):
            self._choose(entry, rivals)
        elif unit := next((each for each in rivals if (each.weight.objection or "-")[0] == "unit"), None):
            entry.doubt(self._column, *(unit.weight.objection or ("unit", "")), unit.value)
        elif self._odd and self._column.profile.fill >= ALWAYS_FILLED and best.weight.score > -SAME_MEANING:
            reason = f"the record lacks it, and has a like value in the new place {best.stand.place!r}"
            entry.doubt(self._column, "markup", reason, best.value)

    def _where_it_stood(self) -> list[Node]:
        holders = [self._page.root] if self._spot.way else []
        for step in self._spot.way:
            holders = [each for node in holders for each in elements_in(node) if short_signature(each) == step]
        holders = holders if len(holders) <= MAX_HOLDERS else []
        return [each for node in holders for each in node.children if is_short(each)]

    def _new_texts(self, entry: Entry, scope: Sequence[Node]) -> list[Rival]:
        found: dict[Node, Rival] = {}
        for leaf in (leaf for node in scope for leaf in text_leaves(node)):
            stand = stand_of(_whole_text(leaf, entry.nodes), entry.nodes)
            is_new = stand.place not in (self._known or ()) or self._spot.places.get(stand.place) == 1
            if is_new and stand.node not in found and (value := self._cut(stand.node.text)):
                found[stand.node] = Rival(stand, value, self._weigh(entry, stand, value, taken=False))
        return list(found.values())

    def _resembles(self, text: str) -> bool:
        return sum(resemblance(self._column.profile, measure([text])).values()) > 0

    def _cut(self, text: str) -> str | None:
        value = shaped(text, self._expected.whole_source, many=False)
        return value if isinstance(value, str) else None

    def _rival(self, entry: Entry, found: Lookalike) -> Rival | None:
        value = self._cut(found.text) or found.text
        stand = stand_of(found.node, entry.nodes, found.text)
        return Rival(stand, value, self._weigh(entry, stand, value, self._said(found, value), taken=False))

    def _said(self, found: Lookalike, value: str) -> list[str]:
        """The words beside a number in its text. Those after it count if they are few: "$5 delivery"."""
        is_brief = len(found.tail.split()) <= MAX_TAIL_WORDS and "+" not in found.tail and "/" not in value
        return [each for each in (found.lead, found.tail * is_brief) if each]

    def _weigh(self, entry: Entry, stand: Stand, value: str, said: Collection[str] = (), taken: bool = True) -> Weight:
        is_copied = entry.copied is not None
        weight = self._expected.weigh(stand, value, entry.nodes, said, self._odd and not is_copied)
        if entry.copied is not None and taken:
            weight = replace(weight, score=weight.score + ANALOGY * entry.copied.get(self._column.id, 0.0))
        return weight

    def _choose(self, entry: Entry, rivals: list[Rival]) -> None:
        for each in (each for each in rivals if each.weight.is_current):
            is_lower = all(magnitude(each.value) <= magnitude(other.value) for other in rivals if other.is_taken)
            each.weight.score += LOWER if is_lower and not each.is_taken else 0.0
        best, *rest = sorted(rivals, key=lambda each: -each.weight.score)
        close = [each for each in rest if each.value != best.value and best.weight.score - each.weight.score < LEAD]
        taken = next((each for each in rivals if each.is_taken), None)
        if best.weight.score < 0:
            shown = taken or best
            entry.doubt(self._column, *(shown.weight.objection or ("markup", "its markup is new")), shown.value)
        elif close and close[0].weight.score >= 0:
            both = f"{best.value} | {close[0].value}"
            entry.doubt(self._column, "rival", f"{close[0].stand.place!r} beside it fits as well", both)
        elif not best.is_taken and best.value != entry.row.get(self._column.id):
            entry.row[self._column.id], entry.origins[self._column.id] = best.value, [best.stand.node]
            entry.settled.add(self._column.id)


def _overlap(one: Node, other: Node) -> bool:
    return is_within(one, [other]) or is_within(other, [one])


def _whole_text(leaf: Node, roots: Collection[Node]) -> Node:
    """The running text that a piece is part of: a word in bold is no value by itself."""
    node = leaf
    while (parent := node.parent) is not None and parent not in roots and (parent.tag in INLINE or parent.tag == LINE):
        if marks(node) or any(marks(each) and has_text(each) for each in parent.children) or ":" in parent.text[:45]:
            break
        node = parent
    return node
