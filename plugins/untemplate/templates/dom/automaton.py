"""A row of template parts as a nondeterministic automaton (DeLa 4.1), run in time O(tokens * parts).

All paths advance together, and of those that meet in a state the best survives, so nothing is ever tried twice.
Unlike the paper's, the automaton is weighted: it may pass over a token, or over a slot at a cost. A choice is read
as a row of options, so that a page which shows both branches loses neither.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from untemplate.model.template import Element, Part, Set

NEW_ITEM = 0.01  # of two equal readings, the one with fewer items
LATER = 1e-8  # and then the one with earlier slots


class Move(NamedTuple):
    token: int
    slot: int  # the elements of the row are numbered from 0, through all its sets and options
    again: str | None  # the set of which the token begins a further item
    earlier: Move | None


_Path = tuple[float, Move | None, str | None]  # its score, its last move, and the set that it has gone round since
_DEAD: _Path = (float("-inf"), None, None)


class Automaton:
    def __init__(self, parts: Sequence[Part], missing_costs: Sequence[float]) -> None:
        self._missing_costs = missing_costs
        self._entries: list[int] = []  # a slot reads a token on the way from its entry to the next state
        self._onward: list[list[tuple[int, float]]] = [[]]  # each state's moves that read no token, with their costs
        self._back: list[tuple[int, int, str]] = []
        self._add(parts)
        self._start = [_DEAD] * len(self._onward)
        self._start[0] = (0.0, None, None)
        self._spread(self._start, 0)

    def run(self, tokens: Iterable[Sequence[tuple[int, float]]], running: Mapping[int, float] = {}) -> list[Move]:
        """Each token is the slots that it fits, with scores. A `running` slot takes a run of tokens, at a gain."""
        paths = list(self._start)
        for token, choices in enumerate(tokens):
            longer: list[tuple[int, _Path]] = []
            for slot, score in choices:
                entry = self._entries[slot]
                total, last, again = paths[entry]
                longer.append((entry + 1, (total + score - LATER * slot, Move(token, slot, again, last), None)))
                total, last, _ = paths[entry + 1]
                if slot in running and last and (last.token, last.slot) == (token - 1, slot):
                    longer.append((entry + 1, (total + running[slot], Move(token, slot, None, last), None)))
            if improved := [state for state, path in longer if _offer(paths, state, path)]:
                self._spread(paths, min(improved))
                rounds = [
                    start
                    for end, start, set_id in self._back
                    if _offer(paths, start, (paths[end][0] - NEW_ITEM, paths[end][1], set_id))
                ]
                self._spread(paths, min(rounds, default=len(paths)))
        moves, last = [], paths[-1][1]
        while last is not None:
            moves.append(last)
            last = last.earlier
        return moves[::-1]

    def _add(self, parts: Sequence[Part]) -> None:
        for part in parts:
            before = len(self._onward) - 1
            if isinstance(part, Element):
                self._step(self._missing_costs[len(self._entries)])
                self._entries.append(before)
                continue
            start = self._step(0.0)
            self._add(part.parts)
            if isinstance(part, Set):
                self._back.append((len(self._onward) - 1, start, part.id))
            self._onward[before].append((self._step(0.0), 0.0))

    def _step(self, cost: float) -> int:
        state = len(self._onward)
        self._onward[-1].append((state, cost))
        self._onward.append([])
        return state

    def _spread(self, paths: list[_Path], first: int) -> None:
        for state in range(first, len(paths)):
            total, last, again = paths[state]
            for target, cost in self._onward[state]:
                if total - cost > paths[target][0]:
                    paths[target] = (total - cost, last, again)


def _offer(paths: list[_Path], state: int, path: _Path) -> bool:
    better = path[0] > paths[state][0]
    if better:
        paths[state] = path
    return better
