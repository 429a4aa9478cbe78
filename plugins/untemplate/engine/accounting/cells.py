"""Decides whether each cell's value is its column's, and takes another of the record's texts where that one is."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence

from untemplate.engine.accounting.bare_items import moved_term, rightful, row_of
from untemplate.engine.accounting.contest import Contest, Rival
from untemplate.engine.accounting.entries import Entry
from untemplate.engine.accounting.evidence import CONTRADICTED, SAME_MEANING, Expectation, Weight
from untemplate.engine.accounting.intrusions import pieces_of, strip_appendage, strip_badges, text_without
from untemplate.engine.accounting.lookalikes import Lookalike, expression, lookalikes, numbers_in
from untemplate.engine.accounting.places import (
    Stand,
    has_text,
    is_second_value,
    is_short,
    is_within,
    marks,
    siblings_like,
    signature,
    stand_of,
    text_leaves,
    vicinity,
)
from untemplate.engine.accounting.scopes import at_end_of, own_line, scope_of, scope_without, stand_in
from untemplate.model.page import Page
from untemplate.model.records import texts
from untemplate.model.tree import INLINE, LINE, TEXT, Node
from untemplate.model.verdict import ALWAYS_FILLED, USUAL_FILL
from untemplate.values.profiles import measure, resemblance

FAR = -2.0  # for a rival in another part of the record
MAX_HOLDERS = 2  # more elements on the way to a missing value tell nothing of where it would be
_DIGIT = re.compile(r"\d")


class CellCheck(Contest):
    """Checks one column on one page."""

    def __init__(self, expected: Expectation, page: Page, known_places: Collection[str] | None) -> None:
        """`known_places` are those inside a list's records. There are none where the page is the record."""
        super().__init__(expected)
        self._page, self._known = page, known_places
        self._twins: dict[Entry, list[Node]] = {}
        self._texts: dict[str, int] = {}  # the page's values and their twins, of a column whose values don't repeat

    def is_routine(self, entry: Entry) -> bool:
        """Whether the record's cell stands as the sample's did, with nothing beside it to weigh."""
        trial, stand = Entry(dict(entry.row), entry.nodes, dict(entry.origins)), stand_in(entry, self._expected)
        if stand and not (self._expected.is_familiar(stand) and is_within(stand.node, entry.nodes)):
            return False
        self.check([trial], [stand])
        return not (self._looked or trial.settled or trial.doubts)

    def check(self, entries: Sequence[Entry], stands: Sequence[Stand | None]) -> None:
        expected, name = self._expected, self._column.id
        self._odd = any(name in entry.routine and name in entry.row for entry in entries)
        self._odd = self._odd or any(stand and expected.is_familiar(stand) for stand in stands)
        if expected.is_plain and self._spot.shown and not self._spot.formats:
            self._survey(list(zip(entries, stands, strict=True)))
        for entry, stand in zip(entries, stands, strict=True):
            if name in entry.routine or name in entry.doubts:
                continue
            if stand is not None and stand.chain[0].children and self._spot.shown:
                self._looked |= strip_appendage(expected, entry, stand)
            if not expected.is_plain or not self._spot.shown:
                if stand is not None and not expected.is_familiar(stand):
                    self._check_lightly(entry, stand)
            elif stand is None:
                if self._column.id not in entry.row and self._column.profile.fill >= USUAL_FILL / 2:
                    self._look_for(entry)
            elif len(entry.origins[self._column.id]) > 1 and self._check_several(entry):
                continue
            elif self._spot.formats:
                self._check_number(entry, stand)
            else:
                self._check_text(entry, stand)

    def _survey(self, cells: list[tuple[Entry, Stand | None]]) -> None:
        """A text may be anything, so much of the evidence on it is what the page's other records have."""
        if self._spot.inner is not None:
            self._looked |= strip_badges(self._column.id, self._spot, cells)
        self._twins = {entry: found for entry, stand in cells if (found := self._twins_of(entry, stand))}
        if self._twins and self._spot.unique:
            values = [str(entry.row.get(self._column.id)) for entry, _ in cells]
            self._texts = Counter([*values, *(each.text for found in self._twins.values() for each in found)])

    def _check_lightly(self, entry: Entry, stand: Stand) -> None:
        """Lists, links and attributes have no rivals to compare, so only a plain contradiction counts."""
        weight = self._weigh(entry, stand, texts(entry.row[self._column.id])[0])
        if weight.objection and weight.score < -SAME_MEANING and (self._spot.formats or self._spot.shown):
            last = entry.origins[self._column.id][-1]
            if self._weigh(entry, stand_of(last, entry.nodes), last.text).score < 0:
                entry.doubt(self._column, *weight.objection)

    def _check_several(self, entry: Entry) -> bool:
        """A selector or a set may find two values where the sample had one. Says whether that is dealt with."""
        nodes, formats = entry.origins[self._column.id], self._spot.formats
        if self._column.profile.pieced or self._expected.source.item is not None:
            return False
        if any(each.tag == TEXT or (formats and not lookalikes([each], formats)) for each in nodes):
            return False
        self._looked = True
        if len({each.text for each in nodes}) == 1:
            return False
        rivals = []
        for node in nodes:
            stand, found = stand_of(node, entry.nodes), lookalikes([node], formats) if formats else []
            if value := self._cut(node.text):
                said = self._said(found[0]) if found else []
                rivals.append(Rival(stand, value, self._weigh(entry, stand, value, said, taken=False)))
        if not rivals or (not formats and sum(each.stand.place in self._spot.places for each in rivals) != 1):
            return False  # several texts are joined, and the table is widened with a list of them
        self._choose(entry, rivals)
        return True

    def _check_number(self, entry: Entry, stand: Stand) -> None:
        spot, roots = self._spot, entry.nodes
        if stand.chain[0].children and self._mend_pieces(entry, stand):
            return
        value = " ".join(texts(entry.row[self._column.id]))
        is_fact = self._known is None and self._expected.is_fact and self._expected.is_familiar(stand)
        if is_fact and stand.chain[-1].tag == "dd" and (twins := self._twins_of(entry, stand)):
            self._choose_twin(entry, stand, twins)
        scope = own_line(stand) if is_fact else scope_of(entry, stand, self._known is not None)
        found = lookalikes(scope, spot.formats)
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
                is_cut = self._expected.source.pattern is not None and any(each.value not in value for each in rivals)
                rivals = rivals if is_cut else []
            elif self._lacks_former(entry, own, rivals):
                del entry.row[self._column.id]
                entry.settled.add(self._column.id)
                return
        else:
            rivals = []
        if not rivals:
            # "$4/kg" is the price where it is the only amount.
            said = self._said(own[0], with_tail=bool(others) or "/" not in value) if len(own) == 1 else []
            rivals = [Rival(stand, value, self._weigh(entry, stand, value, said), is_taken=True)]
        near = list(vicinity(stand.chain[-1], roots)) if others else []
        for rival in filter(None, (self._rival(entry, each) for each in others)):
            rival.weight.score += 0.0 if is_within(rival.stand.node, near) else FAR
            rivals.append(rival)
        self._choose(entry, rivals)

    def _lacks_former(self, entry: Entry, amounts: list[Lookalike], rivals: list[Rival]) -> bool:
        """In "$11 + $3 delivery" one amount is a fee, so the other is the price, and there is no former one."""
        if not self._expected.is_former or sum(not each.weight.objection for each in rivals) > 1:
            return False
        found = zip(rivals, map(self._said, amounts), strict=True)
        return not any(self._expected.marks_former(each.stand, entry.nodes, said) for each, said in found)

    def _mend_pieces(self, entry: Entry, stand: Stand) -> bool:
        """Where an amount is in pieces, the old price may stand between the currency's sign and the new one."""
        whole, pattern = stand.chain[0], expression(self._spot.formats)
        pieces = pieces_of(stand)
        if pattern.fullmatch(whole.text) and all(signature(each) in (self._spot.inner or ()) for each in pieces):
            return False
        weights = {each: self._weigh_piece(entry, each) for each in pieces}
        foreign = [each for each in pieces if weights[each].objection and weights[each].score < CONTRADICTED / 2]
        if not foreign:
            return not pattern.fullmatch(whole.text) and self._drop_one(entry, whole, pieces)
        rest = text_without(whole, foreign)
        if len(list(pattern.finditer(rest))) == 1 and (value := self._cut(rest)):
            self._settle(entry, value)
            return True
        if _DIGIT.search(rest):
            return False
        entry.doubt(self._column, *(weights[foreign[0]].objection or ("markup", "")))
        return True

    def _weigh_piece(self, entry: Entry, piece: Node) -> Weight:
        found = lookalikes([piece], self._spot.formats) or numbers_in(piece)
        if signature(piece) in (self._spot.inner or ()) and not (found and found[0].tail):
            return Weight()
        said = self._said(found[0]) if len(found) == 1 else []
        return self._weigh(entry, stand_of(piece, entry.nodes), piece.text, said, taken=False)

    def _drop_one(self, entry: Entry, whole: Node, pieces: list[Node]) -> bool:
        """The text has the column's format again if one piece is left out. That piece must be the new one."""
        pattern = expression(self._spot.formats)
        rests = {each: rest for each in pieces if pattern.fullmatch(rest := text_without(whole, [each]))}
        new = {rest for each, rest in rests.items() if signature(each) not in (self._spot.inner or ())}
        if len(set(rests.values())) == len(new) == 1 and not pattern.search(next(iter(rests)).text):
            if value := self._cut(new.pop()):
                self._settle(entry, value)
                return True
        elif len(set(rests.values())) > 1 and not lookalikes([whole], self._spot.formats)[1:]:
            if len(new) == 1 and (value := self._cut(new.pop())):
                self._settle(entry, value)
            else:
                entry.doubt(self._column, "rival", "its element has one more number than it had")
            return True
        return False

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
        if (items := self._spot.items) and len(row := row_of(stand)) != items.size:
            self._looked = True
            if self._take(entry, rightful(self._expected, items, entry, stand.chain[-1], row)):
                return
        if twins := self._twins.get(entry):
            self._choose_twin(entry, stand, twins)
        if not is_familiar:
            taken = Rival(stand, value, self._weigh(entry, stand, value), is_taken=True)
            scope = scope_of(entry, stand, self._known is not None)
            # A text may be anything, so only markup that speaks for it makes it a rival.
            others = [each for each in self._new_texts(entry, scope) if each.weight.score > taken.weight.score]
            others = [each for each in others if each.weight.score >= SAME_MEANING and self._may_be_own(each.stand)]
            self._choose(entry, [taken, *(each for each in others if not _overlap(each.stand.node, stand.node))])

    def _twins_of(self, entry: Entry, stand: Stand | None) -> list[Node]:
        """The siblings with the value's markup, if the sample never had any."""
        if stand is None or self._spot.places.get(stand.place) != 1 or not self._expected.is_familiar(stand):
            return []
        top = stand.chain[-1]
        alike = [] if top in entry.nodes else [each for each in siblings_like(top) if each is not top]
        alike = [each for each in alike if stand_of(each, entry.nodes).place == stand.place]
        self._looked |= bool(alike)
        taken = [node for nodes in entry.origins.values() for node in nodes] if alike else []
        return [
            each
            for each in alike
            if each.text not in ("", top.text) and not each.hidden and not any(_overlap(each, it) for it in taken)
        ]

    def _choose_twin(self, entry: Entry, stand: Stand, twins: list[Node]) -> None:
        """Where each record has a value of its own, a text that several have is a notice."""
        top = stand.chain[-1]
        own = [each for each in twins if self._texts.get(each.text, 0) <= 1]
        is_notice = self._texts.get(str(entry.row[self._column.id]), 0) > 1
        if len(own) == 1 and is_notice and (value := self._cut(own[0].text)):
            self._settle(entry, value, own[0])
        elif own := [each for each in own if is_second_value(each, top)]:
            entry.doubt(self._column, "second", "another value stands beside it in the same markup", own[0].text)

    def _look_for(self, entry: Entry) -> None:
        """A record lacks the value. Mostly it has none, but it may show it in a new way."""
        scope = scope_without(entry) if self._known is not None else self._where_it_stood()
        if (items := self._spot.items) and items.own_terms:
            self._looked = True
            if self._take(entry, moved_term(self._expected, items, entry, scope)):
                return
        if self._spot.formats:
            new = self._new_among(lookalikes(scope, self._spot.formats), None, entry.nodes)
            rivals = [each for lookalike in new if (each := self._rival(entry, lookalike))]
        else:
            rivals = [each for each in self._new_texts(entry, scope) if self._resembles(each.value)]
        taken = [node for name, nodes in entry.origins.items() if name in entry.row for node in nodes]
        rivals = [each for each in rivals if not any(each.stand.node.text == node.text for node in taken)]
        if self._column.profile.fill < USUAL_FILL:  # the template has seen these places, and took none
            rivals = [each for each in rivals if each.stand.place not in self._spot.places]
        if not (rivals := [each for each in rivals if self._may_be_own(each.stand)]):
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

    def _may_be_own(self, stand: Stand) -> bool:
        """Where the column's markup is that of other values too, as in a table of facts, it tells nothing."""
        spot = self._spot
        if stand.place in spot.places:
            return self._expected.is_familiar(stand) and bool(spot.marks or spot.labels)
        if spot.formats or not spot.labels or stand.label in spot.labels:
            return True
        return not stand.label and len(siblings_like(stand.chain[-1])) < 2

    def _where_it_stood(self) -> list[Node]:
        holders = at_end_of(self._page, self._spot.way)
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
