"""Turns an API's pages by link, cursor, offset or page number.

An answer seldom says which parameter takes its cursor. So the likely ways are tried in order for the second page, and
the first that brings new records is kept for the rest of the chain.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from untemplate.crawling.answer_data import plain_name, whole
from untemplate.crawling.answers import Answer
from untemplate.crawling.messages import Request
from untemplate.crawling.parameters import ADDRESS, HEADER, Slot, has_body, parameters, slot_named
from untemplate.crawling.ways import (
    CURSOR,
    OFFSET,
    PAGE,
    SIZE,
    Way,
    by_cursor,
    by_cursor_in_query,
    by_last_record,
    by_link,
    by_link_alone,
    by_offset,
    by_page,
    by_parameters,
    cursor_names,
    graph_queries,
    new_slot,
    slots,
)
from untemplate.model.page import Page
from untemplate.spec.pagination import Paging

MAX_GUESSES = 10  # each wrong one costs the site a request
MAX_WILD = 2  # further guesses, at any parameter that is 0 or 1
MAX_EMPTY = 10  # answers in a row; a filtered scan may give a few before its next records
ROUND = (5, 12, 16)  # a page's size is nearly always a multiple of one of these
SEARCH_CAPS = (1_000, 10_000)  # where search engines stop counting


class ApiPager:
    """Follows one chain's answers. `worked` names the ways that have turned pages in this crawl."""

    def __init__(self, paging: Paging, request: Request, page: Page, worked: set[str] | None = None) -> None:
        self.paging, self._worked = paging, set() if worked is None else worked
        self.answer = Answer(page, paging)
        self.way: Way | None = None  # once one has worked
        self.rows = self._skipped(request) + len(self.answer.items or ())
        self._first_number = self._page_number(request)
        self._pages, self._empty = 1, 0
        self._total = self.answer.total
        self._seen = set(self.answer.identities)
        self._repeated = self._lost = 0  # records, between one answer and the next
        self._has_parameter = bool(slots(request, f"{PAGE}|{OFFSET}|{CURSOR}"))
        self._needs_same_count = False

    def read(self, page: Page) -> Answer:
        return Answer(page, self.paging, self.answer.listed_at)

    def is_new(self, answer: Answer) -> bool:
        """A list may shift a little between two requests, but a wrong guess brings mostly the same records."""
        if self.way is None and self._needs_same_count and _counts(answer) != _counts(self.answer):
            return False
        new = len(answer.identities - self._seen)
        return new > 0 if self.way or self._is_spelled else 2 * new >= max(len(answer.identities), 1)

    def accept(self, way: Way, answer: Answer) -> None:
        if answer.items:
            self._worked.add(repr(way))
            self._repeated += len(answer.identities & self._seen)
            before, now = self.answer.total, answer.total
            # Some APIs count only what is left, or only this answer's records.
            if before and now and now != len(answer.items) and before - now != len(self.answer.items or ()):
                self._lost += max(before - now, 0)
        self.way, self.answer = way, answer
        self._pages += 1
        self._empty = 0 if answer.items else self._empty + (answer.items is not None)
        self._seen |= answer.identities
        self.rows += len(answer.items or ())
        # Records come and go during a crawl, so only those that every answer counted are missed.
        totals = [total for total in (self._total, answer.total) if total is not None]
        self._total = min(totals) if totals and answer.items else self._total

    @property
    def promise(self) -> str | None:
        """The answers' word that there are more records."""
        answer = self.answer
        if answer.more:
            return "it says that there is more"
        if self._total is not None and answer.listed_at is not None and self.rows < self._total:
            return f"it counts {self._total:,} records, and {self.rows:,} have come"
        if answer.more is None and (left := self._pages_left()) and not self._has_all:
            return f"it counts {left:,} more {'page' if left == 1 else 'pages'}"
        return None

    @property
    def hint(self) -> str | None:
        """Less than a promise, since some APIs give one with their last page too."""
        if self.answer.more is False or self._has_all or self.answer.items == []:
            return None
        has_cursor = self.answer.cursor or self.answer.next_parameters
        return "it has a next link" if self.answer.link else "it has a cursor" if has_cursor else None

    @property
    def is_blind(self) -> bool:
        """Whether nothing says that there is a next page, so that a refusal may only mean that there is none."""
        return not (self.way or self._is_spelled or self._has_parameter or self.promise or self.hint)

    @property
    def slip(self) -> tuple[str, bool] | None:
        """How the list moved while it was read, and whether a record may have slipped between two pages."""
        if self._lost and _is_by_number(self.way) and self.paging.total is not False:
            return f"its count fell by {self._lost:,} while it was read, so a record may have been passed over", True
        if self._repeated:
            is_short = self._total is not None and self.rows - self._repeated < self._total
            said = f"{self._repeated:,} of its records came on two pages"
            return (f"{said}, and others may have been passed over", True) if is_short else (said, False)
        return None

    @property
    def is_round(self) -> bool:
        """Whether it gives no sign at all of its length, and has as many records as a page often does."""
        answer, count = self.answer, len(self.answer.items or ())
        is_mute = answer.more is None and _counts(answer) == (None, None) and not answer.is_one_record
        return is_mute and count > 0 and any(count % size == 0 for size in ROUND)

    def would_skip(self, way: Way, refusal: Page) -> bool:
        """Whether this may be the right way, and only its page failed. A later number would then work, past a hole."""
        return _is_by_number(way) and (self._has_parameter or refusal.status == 200)

    def is_full(self, request: Request) -> bool:
        """Whether it has just as many records as were asked for."""
        count, given = len(self.answer.items or ()), parameters(request)
        return count > 0 and any(whole(given[slot]) == count for slot in slots(request, SIZE))

    def requests(self, request: Request) -> Iterator[tuple[Way, Request]]:
        """The next page's request or, until one way has worked, each that may be it."""
        if self._has_ended():
            return
        if self.way:
            following = self.way(request, self.answer)
            # A scroll's cursor stays the same, and the server keeps the place.
            yield from [(self.way, following)] if following and (following != request or self.promise) else []
            return
        tried = [request]
        for way, is_wild in self._likeliest_first(request):
            following, self._needs_same_count = way(request, self.answer), is_wild
            if following and following not in tried and len(tried) <= MAX_GUESSES + MAX_WILD * is_wild:
                tried.append(following)
                yield way, following

    def _likeliest_first(self, request: Request) -> list[tuple[Way, bool]]:
        """A wild guess may change a filter, so its answer must count as many records as the first did."""
        ways = [(way, False) for way in self._ways(request)]
        if self.promise and not self._is_spelled and _counts(self.answer) != (None, None):
            wild = [slot for slot, value in parameters(request).items() if whole(value) in (0, 1)]
            wild = [slot for slot in wild if slot not in slots(request, f"{PAGE}|{OFFSET}|{SIZE}")]
            ways += [(partial(by_page, slot, 1, 1), True) for slot in wild]
        known = [each for each in ways if repr(each[0]) in self._worked]
        return known + [each for each in ways if each not in known and (not known or self.promise or self.hint)]

    @property
    def _is_spelled(self) -> bool:
        return bool(self.paging.page or self.paging.offset or self.paging.cursor or self.paging.link)

    @property
    def _has_all(self) -> bool:
        return self._total is not None and self.rows >= self._total > 0 and self._pages_left() in (0, None)

    def _has_ended(self) -> bool:
        answer = self.answer
        if answer.more is False or self._empty >= MAX_EMPTY:
            return True
        if answer.more or (self._empty and self.promise and (answer.cursor or answer.link)):
            return False
        if answer.items == []:
            return self._has_all or not (answer.cursor or answer.link) or (self.way is None and not self.promise)
        if answer.link or answer.cursor or answer.next_parameters or self.promise:
            return False
        # A total that is only this page's own count settles nothing.
        counted = self._has_all and self._pages > 1 and self.rows == self._total not in SEARCH_CAPS
        return counted or self._pages_left() == 0

    def _pages_left(self) -> int | None:
        count = self.answer.page_count
        return None if count is None else max(0, count - max(self._first_number, 1) + 1 - self._pages)

    def _page_number(self, request: Request) -> int:
        given = parameters(request)
        named = [slot_named(request, self.paging.page, None)] if self.paging.page else slots(request, PAGE)
        numbers = (*(whole(given.get(slot)) for slot in named), self.answer.page_number, 1)
        return next(number for number in numbers if number is not None)

    def _skipped(self, request: Request) -> int:
        """The records before the first answer's, where the spec starts in mid-list."""
        given = parameters(request)
        named = [slot_named(request, self.paging.offset, None)] if self.paging.offset else slots(request, OFFSET)
        offset = next((number for slot in named if (number := whole(given.get(slot)))), 0)
        return offset if offset > 1 else max(self._page_number(request) - 1, 0) * len(self.answer.items or ())

    def _ways(self, request: Request) -> Iterator[Way]:
        paging, answer = self.paging, self.answer
        slot = slot_named(request, paging.page or paging.offset or paging.cursor or "", paging.place)
        if paging.page:
            yield from self._by_pages(request, slot)
        elif paging.offset:
            yield partial(by_offset, slot, paging.step)
        elif paging.cursor:
            yield partial(by_cursor, slot) if paging.source or answer.cursor else partial(by_last_record, slot)
        elif paging.link:
            yield from (by_link, by_link_alone)
        else:
            yield from self._guesses(request)

    def _guesses(self, request: Request) -> Iterator[Way]:
        answer, given = self.answer, parameters(request)
        pages, offsets = (
            [slot for slot in slots(request, names) if whole(given[slot]) is not None] for names in (PAGE, OFFSET)
        )
        if answer.next_parameters:
            yield by_parameters
        if answer.link:
            yield from (by_link, by_link_alone)
        if answer.cursor:
            for slot in graph_queries(request):
                if not re.search(r"\b(?:after|cursor)\s*:", given[slot]):
                    yield partial(by_cursor_in_query, slot)
            if answer.cursor[0].startswith("x-") and "continuation" in answer.cursor[0]:
                yield partial(by_cursor, (HEADER, answer.cursor[0]))
            own, names = slots(request, CURSOR), cursor_names(*answer.cursor)
            own += [slot for slot in (*pages, *offsets) if slot[-1] in names]
            new = [new_slot(request, name) for name in names]
            elsewhere = [(ADDRESS, name) for name in names[:2] if has_body(request)]
            yield from (partial(by_cursor, slot) for slot in [*own, *new[:4], *elsewhere, *new[4:]][: MAX_GUESSES - 2])
        last = (answer.items or [None])[-1]
        if isinstance(last, dict) and isinstance(last.get("sort"), list) and has_body(request) and not offsets:
            yield partial(by_last_record, slot_named(request, "search_after", None))
        yield from (partial(by_offset, slot, None) for slot in offsets)
        yield from (partial(by_page, slot, 1, 1) for slot in pages)
        yield from (partial(by_last_record, slot) for slot in slots(request, CURSOR) if not answer.cursor)
        if self.promise or (self.is_full(request) and not self._has_all):
            yield from (partial(by_offset, slot, None) for slot in pages)
            yield from (partial(by_page, slot, 1, 1) for slot in offsets)
            if not (pages or offsets):
                yield from self._unnamed(request)
        elif self.is_blind and self.is_round:
            yield from self._by_pages(request, new_slot(request, "page"))

    def _unnamed(self, request: Request) -> Iterator[Way]:
        """The request has no such parameter. An answer often echoes the one that it takes."""
        echoed = [key for key in self.answer.keys if re.fullmatch(f"{OFFSET}|{PAGE}", plain_name(key))]
        for name in dict.fromkeys([*echoed, "page", "offset", "skip", "start", "from", "resultOffset"]):
            if re.fullmatch(PAGE, plain_name(name)):
                yield from self._by_pages(request, new_slot(request, name))
            else:
                yield partial(by_offset, new_slot(request, name), None)
        yield from (partial(by_last_record, new_slot(request, name)) for name in ("starting_after", "after"))

    def _by_pages(self, request: Request, slot: Slot) -> Iterator[Way]:
        """If the first page's number is not known, 1 is tried before 2, so that no page is skipped."""
        firsts = (0, 1) if self.answer.page_number is None else (self.answer.page_number,)
        yield from (partial(by_page, slot, self.paging.step or 1, first) for first in firsts)


def _is_by_number(way: Way | None) -> bool:
    return getattr(way, "func", None) in (by_page, by_offset)


def _counts(answer: Answer) -> tuple[int | None, int | None]:
    return answer.total, answer.page_count
