"""Turns an API's pages by link, cursor, offset or page number.

An answer seldom says which parameter takes its cursor. So the likely ways are tried in order for the second page, and
the first that brings new records is kept for the rest of the chain.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

from untemplate.crawling.answers import Answer, plain_name, whole
from untemplate.crawling.messages import Request
from untemplate.crawling.parameters import ADDRESS, BODY, Slot, has_body, parameters, slot_named, with_value
from untemplate.model.page import Page
from untemplate.spec.paging import Paging

Way: TypeAlias = Callable[[Request, Answer], Request | None]  # from a request and its answer to the next request

MAX_GUESSES = 10  # each wrong one costs the site a request
MAX_EMPTY = 10  # answers in a row; a filtered scan may give a few before its next records
SEARCH_CAPS = (1_000, 10_000)  # where search engines stop counting

_PAGE = r"(?:current)?(?:page|pg|pagina|seite)(?:number|num|no|nr|index|id)?|paged|p|pn"
_OFFSET = r"(?:page|result)?offset|skip|start(?:index|at|row|from)?|from|firstresult"
_SIZE = r"(?:page|max|hits|items|results)?(?:limit|size|perpage|results|count)|rows|top|first|take|length|num"
_CURSOR = (
    r"(?:next|start|page|end)?(?:cursor|cursormark|after|marker)|(?:next|page|nextpage|pagination)token|next|bookmark"
    r"|continuation(?:token)?|scrollid|searchafter|(?:starting|start)after|(?:since|after|last|max|min)id"
)


class ApiPager:
    """Follows one chain's answers."""

    def __init__(self, paging: Paging, request: Request, page: Page) -> None:
        self.paging = paging
        self.answer = Answer(page, paging)
        self.way: Way | None = None  # once one has worked
        self.rows = self._skipped(request) + len(self.answer.items or ())
        self._first_number = self._page_number(request)
        self._pages, self._empty = 1, 0
        self._total = self.answer.total
        self._seen = set(self.answer.identities)

    def read(self, page: Page) -> Answer:
        return Answer(page, self.paging, self.answer.listed_at)

    def is_new(self, answer: Answer) -> bool:
        """A list may shift a little between two requests, but a wrong guess brings mostly the same records."""
        new = len(answer.identities - self._seen)
        return new > 0 if self.way or self._is_spelled else 2 * new >= max(len(answer.identities), 1)

    def accept(self, way: Way, answer: Answer) -> None:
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
        return "it has a next link" if self.answer.link else "it has a cursor" if self.answer.cursor else None

    def is_full(self, request: Request) -> bool:
        """Whether it has just as many records as were asked for."""
        count, given = len(self.answer.items or ()), parameters(request)
        return count > 0 and any(whole(given[slot]) == count for slot in _slots(request, _SIZE))

    def requests(self, request: Request) -> Iterator[tuple[Way, Request]]:
        """The next page's request or, until one way has worked, each that may be it."""
        if self._has_ended():
            return
        tried = [request]
        for way in [self.way] if self.way else self._ways(request):
            following = way(request, self.answer)
            if following and following not in tried and len(tried) <= MAX_GUESSES:
                tried.append(following)
                yield way, following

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
            return not (answer.cursor or answer.link) or (self.way is None and not self.promise)
        if answer.link or answer.cursor or self.promise:
            return False
        # A total that is only this page's own count settles nothing.
        counted = self._has_all and self._pages > 1 and self.rows == self._total not in SEARCH_CAPS
        return counted or self._pages_left() == 0

    def _pages_left(self) -> int | None:
        count = self.answer.page_count
        return None if count is None else max(0, count - max(self._first_number, 1) + 1 - self._pages)

    def _page_number(self, request: Request) -> int:
        given = parameters(request)
        slots = [slot_named(request, self.paging.page, None)] if self.paging.page else _slots(request, _PAGE)
        numbers = (*(whole(given.get(slot)) for slot in slots), self.answer.page_number, 1)
        return next(number for number in numbers if number is not None)

    def _skipped(self, request: Request) -> int:
        """The records before the first answer's, where the spec starts in mid-list."""
        given = parameters(request)
        slots = [slot_named(request, self.paging.offset, None)] if self.paging.offset else _slots(request, _OFFSET)
        offset = next((number for slot in slots if (number := whole(given.get(slot)))), 0)
        return offset if offset > 1 else max(self._page_number(request) - 1, 0) * len(self.answer.items or ())

    def _ways(self, request: Request) -> Iterator[Way]:
        paging, answer = self.paging, self.answer
        slot = slot_named(request, paging.page or paging.offset or paging.cursor or "", paging.place)
        if paging.page:
            yield from self._by_pages(request, slot)
        elif paging.offset:
            yield partial(_by_offset, slot, paging.step)
        elif paging.cursor:
            yield partial(_by_cursor, slot) if paging.source or answer.cursor else partial(_by_last_record, slot)
        elif paging.link:
            yield from (_by_link, _by_link_alone)
        else:
            yield from self._guesses(request)

    def _guesses(self, request: Request) -> Iterator[Way]:
        answer, given = self.answer, parameters(request)
        pages, offsets = (
            [slot for slot in _slots(request, names) if whole(given[slot]) is not None] for names in (_PAGE, _OFFSET)
        )
        if answer.link:
            yield from (_by_link, _by_link_alone)
        if answer.cursor:
            own, names = _slots(request, _CURSOR), _cursor_names(*answer.cursor)
            own += [slot for slot in (*pages, *offsets) if slot[-1] in names]
            new = [_new_slot(request, name) for name in names]
            elsewhere = [(ADDRESS, name) for name in names[:2] if has_body(request)]
            yield from (partial(_by_cursor, slot) for slot in [*own, *new[:4], *elsewhere, *new[4:]][: MAX_GUESSES - 2])
        yield from (partial(_by_offset, slot, None) for slot in offsets)
        yield from (partial(_by_page, slot, 1, 1) for slot in pages)
        yield from (partial(_by_last_record, slot) for slot in _slots(request, _CURSOR) if not answer.cursor)
        if self.promise or (self.is_full(request) and not self._has_all):
            yield from (partial(_by_offset, slot, None) for slot in pages)
            yield from (partial(_by_page, slot, 1, 1) for slot in offsets)
            if not (pages or offsets):
                yield from self._unnamed(request)

    def _unnamed(self, request: Request) -> Iterator[Way]:
        """The request has no such parameter. An answer often echoes the one that it takes."""
        echoed = [key for key in self.answer.keys if re.fullmatch(f"{_OFFSET}|{_PAGE}", plain_name(key))]
        for name in dict.fromkeys([*echoed, "page", "offset", "skip", "start", "from"]):
            if re.fullmatch(_PAGE, plain_name(name)):
                yield from self._by_pages(request, _new_slot(request, name))
            else:
                yield partial(_by_offset, _new_slot(request, name), None)
        yield from (partial(_by_last_record, _new_slot(request, name)) for name in ("starting_after", "after"))

    def _by_pages(self, request: Request, slot: Slot) -> Iterator[Way]:
        """If the first page's number is not known, 1 is tried before 2, so that no page is skipped."""
        firsts = (0, 1) if self.answer.page_number is None else (self.answer.page_number,)
        yield from (partial(_by_page, slot, self.paging.step or 1, first) for first in firsts)


def numbered_requests(request: Request, paging: Paging | None) -> Iterator[Request] | None:
    """The requests after this one for pages that are not JSON: as the spec says, or by a body's page number."""
    given = parameters(request)
    if paging and (name := paging.page or paging.offset):
        slot, first = slot_named(request, name, paging.place), int(bool(paging.page))
    elif slots := [slot for slot in _slots(request, _PAGE) if slot[0] == BODY and whole(given[slot]) is not None]:
        slot, first = slots[0], 1
    else:
        return None
    sizes = [whole(given[each]) for each in _slots(request, _SIZE)]
    step = (paging.step if paging else None) or (1 if first else next(filter(None, sizes), None))
    start = first if (number := whole(given.get(slot))) is None else number
    return None if step is None else (with_value(request, slot, n) for n in range(start + step, 2**62, step))


def list_of(request: Request) -> str:
    """The same for the requests for all pages of one list."""
    turning = _slots(request, f"{_PAGE}|{_OFFSET}|{_CURSOR}")
    rest = {slot: value for slot, value in parameters(request).items() if slot not in turning}
    return re.sub(r"\d+", "", request.url.partition("?")[0]) + repr(rest)


def _by_link(request: Request, answer: Answer) -> Request | None:
    """A link to the same place goes on with the same search, so it takes the body along."""
    link = answer.link
    if link and link.partition("?")[0] == answer.page.url.partition("?")[0]:
        return Request(link, request.method, request.headers, request.body)
    return _by_link_alone(request, answer)


def _by_link_alone(request: Request, answer: Answer) -> Request | None:
    headers = {name: each for name, each in request.headers.items() if name == "Accept"}
    return Request(answer.link, headers=headers) if answer.link else None


def _by_cursor(slot: Slot, request: Request, answer: Answer) -> Request | None:
    return with_value(request, slot, answer.cursor[1]) if answer.cursor else None


def _by_last_record(slot: Slot, request: Request, answer: Answer) -> Request | None:
    last = (answer.items or [None])[-1]
    keys = ("sort",) if plain_name(slot[-1]) == "searchafter" else ("cursor", "id", "_id", "ID", "uuid")
    value = next((last[key] for key in keys if last.get(key) is not None), None) if isinstance(last, dict) else None
    return None if value is None else with_value(request, slot, value)


def _by_offset(slot: Slot, step: int | None, request: Request, answer: Answer) -> Request | None:
    step = step or len(answer.items or ())
    now = whole(parameters(request).get(slot, request.headers.get(slot[-1])))
    return with_value(request, slot, ((answer.offset or 0) if now is None else now) + step) if step else None


def _by_page(slot: Slot, step: int, first: int, request: Request, answer: Answer) -> Request:
    now = whole(parameters(request).get(slot, request.headers.get(slot[-1])))
    return with_value(request, slot, (first if now is None else now) + step)


def _slots(request: Request, names: str) -> list[Slot]:
    """`{page: {number: 1}}` goes by both of its keys."""
    return [
        slot
        for slot in parameters(request)
        if any(re.fullmatch(names, plain_name("".join(slot[1:][-length:]))) for length in (1, 2))
    ]


def _new_slot(request: Request, name: str) -> Slot:
    """Beside the parameter for the page's size, and in its style; or else among GraphQL's variables."""
    given = parameters(request)
    if graph := [slot for slot, value in given.items() if slot[-1] == "query" and "{" in str(value)]:
        declared = re.search(r"\b(?:after|cursor)\s*:\s*\$(\w+)", given[graph[0]])
        is_cursor = re.fullmatch(_CURSOR, plain_name(name))
        return (*graph[0][:-1], "variables", declared[1] if declared and is_cursor else name)
    for *holder, size in _slots(request, _SIZE):
        if size.startswith("page[") or holder[-1] == "page":
            name = "number" if name == "page" else name
        return (*holder, f"page[{name}]" if size.startswith("page[") else size[0] * (size[0] in "$_") + name)
    return (BODY if has_body(request) else ADDRESS, name)


def _cursor_names(key: str, value: Any) -> list[str]:
    """The parameters that may take it: `pageToken` for `nextPageToken`, and then the usual ones."""
    rest = re.sub(r"(?i)^(?:x-)?_?(?:next|end)?[_-]?", "", key)
    rest = rest[:1].lower() + rest[1:] if key[0].islower() else rest
    own = [key, rest] if plain_name(rest) in ("token", "key", "id") else [rest, key]
    if plain_name(key) == "lastevaluatedkey":
        own = ["ExclusiveStartKey"]
    if plain_name(key) == "next" and whole(value) is not None:
        own = ["cursor", *(["page"] if whole(value) in (1, 2) else ["offset", "start"]), "next"]
    usual = ["cursor", "after", "start_cursor", "page_token", "pagination_token"]
    return list(dict.fromkeys(filter(None, own + usual)))
