"""Walks several lists side by side, in one thread, and gives their pages as if they had been walked in turn.

A site may keep the list in hand in its session, and then "page 2" is that of whichever list was opened last. So lists
go one at a time until a second page's request has been seen to name its list.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from untemplate.crawling.chain import Steps
from untemplate.crawling.messages import Request
from untemplate.crawling.ways import list_parameters
from untemplate.model.fetching import SECONDS, SESSION, Notice
from untemplate.model.page import Page

MAX_WAITING = 100  # pages that wait for an earlier list to end; they take memory, and a kill loses them


@dataclass
class _Lane:
    steps: Steps
    waiting: list[Page | Notice] = field(default_factory=list)
    has_ended: bool = False

    def step(self) -> None:
        """Goes on until the list has sent its next request."""
        for item in self.steps:
            if item is None:
                return
            self.waiting.append(item)
        self.has_ended = True


class Lanes:
    """`delay` is the time between two requests to a host. If it answers within that, a second lane gains nothing."""

    def __init__(self, most: int, delay: float) -> None:
        self._most, self._delay = most, delay
        self._is_worth_it = False
        self._lanes: deque[_Lane] = deque()
        self.mixed_up: str | None = None  # a list that may have been given another's pages

    def note(self, first_request: Request, first: Page, second_request: Request) -> None:
        if _restates(second_request, first_request):
            self._is_worth_it |= first.meta.get(SECONDS, 0) >= self._delay
        elif SESSION in first.meta and not _restates(second_request, Request(first.url)):
            self._most = 1
            self.mixed_up = self.mixed_up or (first.url if len(self._lanes) > 1 else None)

    def pages(self, lists: Iterator[Steps]) -> Iterator[Page | Notice]:
        lanes = self._lanes
        while True:
            while self._has_room() and (steps := next(lists, None)):
                lanes.append(_Lane(steps))
            if not lanes:
                return
            if len(lanes) == 1 and not self._is_worth_it:  # each page is handed on at once
                yield from (item for item in lanes[0].steps if item is not None)
                lanes.clear()
                continue
            for lane in list(lanes):
                if not lane.has_ended and (lane is lanes[0] or self._waiting < MAX_WAITING):
                    lane.step()
                while lanes and (lanes[0].waiting or lanes[0].has_ended):
                    ready, lanes[0].waiting = lanes[0].waiting, []
                    yield from ready
                    if lanes[0].has_ended:
                        lanes.popleft()

    @property
    def _waiting(self) -> int:
        return sum(len(lane.waiting) for lane in self._lanes)

    def _has_room(self) -> bool:
        busy = sum(not lane.has_ended for lane in self._lanes)
        return busy < (self._most if self._is_worth_it else 1) and self._waiting < MAX_WAITING


def _restates(second: Request, first: Request) -> bool:
    """Whether it says all that the first request did, and so needs no memory of that."""
    stem = re.sub(r"(?i)(?:/page[/-]\d+)?(?:/index)?(?:\.\w+|/)?$", "", re.split("[?#]", first.url)[0], count=1)
    later = list_parameters(second)
    has_path = re.match(rf"{re.escape(stem)}(?![^\W_])", second.url) is not None
    return has_path and all(later.get(slot) == value for slot, value in list_parameters(first).items())
