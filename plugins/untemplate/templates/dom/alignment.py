"""Aligns one node's children with one slot's children.

The alignment is the best path through the row of slots, where a set may loop back, any slot may be passed at a
cost, and any node may be left out. It takes time in proportion to nodes times slots, and never backtracks.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from itertools import islice

from untemplate.model.template import LabelPlace
from untemplate.model.tree import FORMATTING, INLINE, TEXT, Node
from untemplate.templates.dom.cues import NO_MARKUP, markup
from untemplate.templates.dom.labels import column_label, first_word, label_at, may_hold, may_open_with, start_label
from untemplate.templates.dom.slots import CONTENT_UNSEEN, Loop, Slot

# A node's slot among its siblings' slots, and the set of which it begins a further item, if any.
Step = tuple[Node, int, Loop | None]
Aligner = Callable[[Slot, list[Node]], list[Step]]

LABEL_FITS = 4.0
PART_OF_TEXT = 0.2  # any real slot for an inline element beats its being part of a text
NEW_ITEM = 0.01  # of two equal readings, the one with fewer items
FORMAT_SWING = 1.5  # the most that a text's format changes a fit by
_NO_PATH = float("-inf")
_RUNNING = FORMATTING | {TEXT, "a", "abbr", "code", "sub", "sup", "span", "q", "var", "kbd", "cite", "time"}


def align(parent: Slot, nodes: list[Node], thorough: bool = False) -> list[Step]:
    """Unless `thorough`, the steps may leave out slots that lead to no field."""
    steps = None if thorough else _at_a_glance(parent, nodes)
    return _by_fit(parent, nodes, (choices(parent, node) for node in nodes)) if steps is None else steps


def align_and_tell(parent: Slot, nodes: list[Node]) -> tuple[list[Step], list[Node]]:
    """With the nodes whose texts' formats may have decided the steps."""
    if (steps := _at_a_glance(parent, nodes)) is not None:
        return steps, []
    options, slots = {node: choices(parent, node) for node in nodes}, parent.slots
    takers = Counter(number for found in options.values() for number, _ in found if not slots[number].loops)

    def is_close(node: Node, number: int, score: float) -> bool:
        return len(options[node]) > 1 or takers[number] > 1 or (score < FORMAT_SWING and node.tag != TEXT)

    close = [node for node in nodes if any(slots[at].wanted and is_close(node, at, fit) for at, fit in options[node])]
    return _by_fit(parent, nodes, options.values()), close


def _by_fit(parent: Slot, nodes: list[Node], options: Iterable[list[tuple[int, float]]]) -> list[Step]:
    return with_moved_labels(parent, nodes, _best_path(parent, zip(nodes, options, strict=True)))


def _at_a_glance(parent: Slot, nodes: list[Node]) -> list[Step] | None:
    """The common case: a label, or the tag, the markup and the count of like siblings, settle every wanted slot."""
    slots = parent.slots
    if TEXT in parent.by_tag:
        same = len(nodes) == len(slots) and all(map(_is_plainly, slots, nodes))
        return [(node, number, None) for number, node in enumerate(nodes)] if same else None
    steps: list[Step] = []
    siblings = _Siblings(nodes)
    for number in parent.wanted_slots:
        slot = slots[number]
        tag, loop = slot.tag, slot.loops[-1] if slot.loops else None
        kin = siblings.by_tag.get(tag)
        if loop is not None and (len(slot.loops) > 1 or loop.first != loop.last):
            return None
        if not kin:
            continue
        if slot.label is not None:
            labelled = (node for node in siblings.with_label_of(slot) if not _has_nearer_label(parent, slot, node))
            found = list(islice(labelled, None if loop else 1))
            if slot.rank is None or (not found and slot.element.label_place == "column"):
                return None
            steps += [(node, number, loop) for node in found]
            continue
        found = siblings.with_markup_of(slot)
        if loop is None and slot.rank is not None and len(found) == slot.rank[1]:
            steps.append((found[slot.rank[0]], number, None))
        elif loop is not None and slot.distinct and len(found) == len(kin) and NO_MARKUP not in map(markup, found):
            steps += [(node, number, loop) for node in found]
        elif loop is None and len(sure := _with_its_words(slot, found)) == 1:
            steps.append((sure[0], number, None))
        else:
            return None
    return steps


class _Siblings:
    """Sorts nodes once for all the slots that ask, so that a row's cost grows only with its length."""

    def __init__(self, nodes: list[Node]) -> None:
        self.by_tag: dict[str, list[Node]] = {}
        for node in nodes:
            self.by_tag.setdefault(node.tag, []).append(node)
        self._by_label: dict[tuple[str, LabelPlace], dict[str, list[Node]]] = {}
        self._by_word: dict[str, dict[str, list[Node]]] = {}
        self._by_markup: dict[Hashable, list[Node]] = {}

    def with_label_of(self, slot: Slot) -> Iterable[Node]:
        kin, where = self.by_tag[slot.tag], slot.element.label_place
        if where == "start":
            return (node for node in self._opening_with(slot) if is_surely(slot, node))
        known = self._by_label.get((slot.tag, where))
        if known is None:
            known = self._by_label[slot.tag, where] = {}
            for node in kin:
                if label := label_at(node, where):
                    known.setdefault(label.key, []).append(node)
        return known.get(slot.label or "", ())

    def _opening_with(self, slot: Slot) -> list[Node]:
        """Those whose first word begins the label, which is known without building their trees."""
        by_word, label = self._by_word.get(slot.tag), slot.label or ""
        if by_word is None:
            by_word = self._by_word[slot.tag] = {}
            for node in self.by_tag[slot.tag]:
                by_word.setdefault(first_word(node), []).append(node)
        starts = (label[:end] for end in range(len(label.partition(" ")[0]) + 1))
        return sorted((node for start in starts for node in by_word.get(start, ())), key=lambda node: node.index)

    def with_markup_of(self, slot: Slot) -> list[Node]:
        found = self._by_markup.get(slot.markup_key)
        if found is None:
            fits = slot.likeness.same_markup
            found = self._by_markup[slot.markup_key] = [node for node in self.by_tag[slot.tag] if fits(markup(node))]
        return found


def _has_nearer_label(parent: Slot, slot: Slot, node: Node) -> bool:
    """Under a heading, a fact with a label of its own is not part of the heading's text."""
    if slot.element.label_place != "before" or first_word(node) not in parent.label_starts:
        return False
    own = start_label(node)
    return own is not None and own.explicit and (node.tag, "start", own.key) in parent.labelled


def _with_its_words(slot: Slot, nodes: list[Node]) -> list[Node]:
    if slot.opening is not None:
        nodes = [node for node in nodes if may_open_with(node, (slot.opening,))]
        return [node for node in nodes if (label := start_label(node)) and label.key == slot.opening]
    return [node for node in nodes if may_hold(node, slot.needed_label)] if slot.needed_label else []


def _is_plainly(slot: Slot, node: Node) -> bool:
    if slot.tag != node.tag or slot.loops:
        return False
    if slot.label is not None:
        return is_surely(slot, node)
    return node.tag == TEXT or slot.likeness.same_markup(markup(node))


def fit(slot: Slot, node: Node) -> float | None:
    """How well a node of the slot's tag fits it; None if its label rules it out."""
    if slot.label is not None:
        label = label_at(node, slot.element.label_place)
        if label is not None and label.key == slot.label:
            return LABEL_FITS + max(0.0, slot.likeness.score(node))
        if label is not None or slot.element.label_place != "column":
            return None
    score: float = (slot.shortcuts or slot.likeness).score(node)
    if slot.tag == TEXT:
        return max(score, PART_OF_TEXT)
    return score


def choices(parent: Slot, node: Node) -> list[tuple[int, float]]:
    """The slots that a node may take, with its fit."""
    slots, by_tag = parent.slots, parent.by_tag
    numbers, settled = parent.open_to(node.tag, markup(node))
    if len(numbers) > 1 and (label := column_label(node)):
        numbers = parent.under_heading(node.tag, markup(node), label.key)
    is_open = bool(numbers)
    for where in parent.label_places.get(node.tag, ()):
        if (where != "start" or first_word(node) in parent.label_starts) and (label := label_at(node, where)):
            labelled = parent.labelled.get((node.tag, where, label.key), [])
            numbers = numbers + [each for each in labelled if not _has_nearer_label(parent, slots[each], node)]
    if len(numbers) == 1 and not is_open and parent.is_fact(only := slots[numbers[0]]) and node.tag not in INLINE:
        by_markup = max(0.0, only.likeness.markup_score(markup(node)))
        return [*settled, (numbers[0], LABEL_FITS + CONTENT_UNSEEN + by_markup)]
    found = settled + [(number, score) for number in numbers if (score := fit(slots[number], node)) is not None]
    if node.tag != TEXT and node.tag in INLINE and _may_run_on(node):
        found += [(number, PART_OF_TEXT) for number in by_tag.get(TEXT, ()) if slots[number].element.text is None]
    return found


def _may_run_on(node: Node) -> bool:
    if node.tag not in _RUNNING:
        return False
    siblings = node.parent.children[max(0, node.index - 1) : node.index + 2] if node.parent else []
    return markup(node) is NO_MARKUP or node.tag in FORMATTING or any(near.tag == TEXT for near in siblings)


def _best_path(parent: Slot, nodes: Iterable[tuple[Node, list[tuple[int, float]]]]) -> list[Step]:
    slots, before = parent.slots, parent.costs_before
    # best[n] is the best score of a path whose last node went to slot n - 1, and trails[n] its steps, last first.
    best = [0.0] + [_NO_PATH] * len(slots)
    trails: list[tuple[Step, object] | None] = [None] * len(best)
    # For each slot, the best state to move on from, and the earliest of equals: its worth, and minus its number.
    reach = [(0.0, 0)] * len(best)
    for node, options in nodes:
        updates = []
        for number, score in options:
            state = -reach[number][1]
            top, again = best[state] + before[state] - before[number], None
            for loop in reversed(slots[number].loops):
                entry = before[number] - before[loop.first] + before[loop.last + 1] + NEW_ITEM
                for end in range(max(number, loop.first) + 1, loop.last + 2):
                    if best[end] + before[end] - entry > top:
                        top, state, again = best[end] + before[end] - entry, end, loop
            if slots[number].tag == TEXT and (trail := trails[number + 1]) and trail[0][0].index == node.index - 1:
                gain = best[number + 1] + PART_OF_TEXT - score
                if gain > top:
                    top, state, again = gain, number + 1, None
            if top + score > best[number + 1]:
                updates.append((number + 1, top + score, ((node, number, again), trails[state])))
        for state, total, longer in updates:
            best[state], trails[state] = total, longer
            end = bisect_left(reach, worth := (total + before[state], -state), state)
            reach[state:end] = [worth] * (end - state)
    steps = []
    link: object = trails[-reach[-1][1]]
    while isinstance(link, tuple):
        step, link = link
        steps.append(step)
    return steps[::-1]


def with_moved_labels(parent: Slot, nodes: list[Node], steps: list[Step]) -> list[Step]:
    """Gives each labelled or distinctly marked slot that the path passed the node that stands out of order."""
    filled = {number for _, number, _ in steps}
    for number in parent.wanted_slots:
        slot = parent.slots[number]
        if number in filled or not (slot.stands_anywhere or (slot.distinct and not slot.loops)):
            continue
        settled = {node for node, at, _ in steps if slot.label is None or parent.slots[at].label is not None}
        found = [node for node in nodes if node.tag == slot.tag and node not in settled and is_surely(slot, node)]
        moved = found if slot.loops else found[:1]
        steps = [step for step in steps if step[0] not in moved]
        steps += [(node, number, slot.loops[-1] if slot.loops else None) for node in moved]
    return steps


def is_surely(slot: Slot, node: Node) -> bool:
    if slot.label is None:
        return markup(node) is not NO_MARKUP and slot.likeness.same_markup(markup(node))
    if slot.element.label_place == "start" and not may_open_with(node, (slot.label,)):
        return False
    label = label_at(node, slot.element.label_place)
    return label is not None and label.key == slot.label
