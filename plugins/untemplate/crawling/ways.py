"""The ways to make the request for a list's next page, and the parameters that they set."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from untemplate.crawling.answer_data import plain_name, whole
from untemplate.crawling.answers import Answer
from untemplate.crawling.messages import Request
from untemplate.crawling.parameters import ADDRESS, BODY, PATH, Slot, has_body, parameters, slot_named, with_value
from untemplate.spec.pagination import Paging

Way: TypeAlias = Callable[[Request, Answer], Request | None]  # from a request and its answer to the next request

MAX_WINDOW = 1000  # records between `from` and `to`; a larger `to` is a filter

PAGE = r"(?:current)?(?:page|pg|pagina|seite)(?:number|num|no|nr|index|id)?|paged|p|pn"
OFFSET = r"(?:page|result)?offset|skip|start(?:index|at|row|from)?|from|firstresult"
_ONE = r"(?i)p|page_?id"  # these may name one page of a site
_UP_TO = r"to|end(?:index|row|at)?|lastrow"
SIZE = r"(?:page|max|hits|items|results)?(?:limit|size|perpage|results|count)|rows|top|first|take|length|num"
CURSOR = (
    r"(?:next|start|page|end)?(?:cursor|cursormark|after|marker)|(?:next|page|nextpage|pagination)token|next|bookmark"
    r"|continue|continuation(?:token)?|aftercursor|scrollid|searchafter|(?:starting|start)after|(?:since|after|last|max|min)id"
)


def numbered_requests(request: Request, paging: Paging | None) -> Iterator[Request] | None:
    """The requests after this one for pages that are no API's answers: as the spec says, or by the request's own
    page number or offset. `?p=7` may be a post, so in an address only a list's first number counts."""
    given = parameters(request)

    def starting(names: str, numbers: tuple[int, ...]) -> list[Slot]:
        counted = [slot for slot in slots(request, names) if whole(given[slot]) is not None]
        return [slot for slot in counted if slot[0] == BODY or whole(given[slot]) in numbers]

    if paging and (name := paging.page or paging.offset):
        slot, first = slot_named(request, name, paging.place), int(bool(paging.page))
    elif found := [slot for slot in starting(PAGE, (0, 1)) if slot[0] == BODY or not re.fullmatch(_ONE, slot[-1])]:
        slot, first = found[0], 1
    elif found := starting(OFFSET, (0,)):
        slot, first = found[0], 0
    else:
        return None
    sizes = [whole(given[each]) for each in slots(request, SIZE)]
    step = (paging.step if paging else None) or (1 if first else next(filter(None, sizes), None))
    start = first if (number := whole(given.get(slot))) is None else number
    return None if step is None else (with_value(request, slot, n) for n in range(start + step, 2**62, step))


def list_parameters(request: Request) -> dict[Slot, Any]:
    """Those that say which list is wanted, and not which of its pages."""
    turning = slots(request, f"{PAGE}|{OFFSET}|{CURSOR}")
    return {slot: value for slot, value in parameters(request).items() if slot not in turning and slot[0] != PATH}


def list_of(request: Request) -> str:
    """The same for the requests for all pages of one list."""
    return re.sub(r"\d+", "", request.url.partition("?")[0]) + repr(list_parameters(request))


def by_link(request: Request, answer: Answer) -> Request | None:
    """A link to the same place goes on with the same search, so it takes the body along."""
    link = answer.link
    if link and link.partition("?")[0] == answer.page.url.partition("?")[0]:
        return Request(link, request.method, request.headers, request.body)
    return by_link_alone(request, answer)


def by_link_alone(request: Request, answer: Answer) -> Request | None:
    headers = {name: each for name, each in request.headers.items() if name == "Accept"}
    return Request(answer.link, headers=headers) if answer.link else None


def by_cursor(slot: Slot, request: Request, answer: Answer) -> Request | None:
    return with_value(request, slot, answer.cursor[1]) if answer.cursor else None


def by_cursor_in_query(slot: Slot, request: Request, answer: Answer) -> Request | None:
    """For a GraphQL query with no variable for it: as an argument of the field that has the list."""
    query = str(parameters(request)[slot])
    for field in reversed((answer.listed_at or ())[1:]):
        found = re.search(rf"\b{re.escape(field)}\s*(?::\s*\w+\s*)?\((?:\s*after\s*:\s*\"(?:[^\"\\]|\\.)*\",)?", query)
        if found and answer.cursor:
            opening = found[0].partition("(")[0]
            after = f"{opening}(after: {json.dumps(str(answer.cursor[1]))},"
            return with_value(request, slot, query[: found.start()] + after + query[found.end() :])
    return None


def by_parameters(request: Request, answer: Answer) -> Request | None:
    for name, value in (answer.next_parameters or {}).items():
        request = with_value(request, (BODY if has_body(request) else ADDRESS, name), value)
    return request if answer.next_parameters else None


def by_last_record(slot: Slot, request: Request, answer: Answer) -> Request | None:
    last = (answer.items or [None])[-1]
    keys = ("sort",) if plain_name(slot[-1]) == "searchafter" else ("cursor", "id", "_id", "ID", "uuid")
    value = next((last[key] for key in keys if last.get(key) is not None), None) if isinstance(last, dict) else None
    return None if value is None else with_value(request, slot, value)


def by_offset(slot: Slot, step: int | None, request: Request, answer: Answer) -> Request | None:
    step = step or len(answer.items or ())
    now = whole(parameters(request).get(slot, request.headers.get(slot[-1])))
    if not step:
        return None
    for end in slots(request, _UP_TO) if now is not None else ():
        last = whole(parameters(request)[end])
        if last is not None and 0 < last - (now or 0) <= MAX_WINDOW:
            request = with_value(request, end, last + step)
    return with_value(request, slot, ((answer.offset or 0) if now is None else now) + step)


def by_page(slot: Slot, step: int, first: int, request: Request, answer: Answer) -> Request:
    now = whole(parameters(request).get(slot, request.headers.get(slot[-1])))
    return with_value(request, slot, (first if now is None else now) + step)


def slots(request: Request, names: str) -> list[Slot]:
    """`{page: {number: 1}}` goes by both of its keys."""
    return [
        slot
        for slot in parameters(request)
        if any(re.fullmatch(names, plain_name("".join(slot[1:][-length:]))) for length in (1, 2))
    ]


def graph_queries(request: Request) -> list[Slot]:
    return [slot for slot, value in parameters(request).items() if slot[-1] == "query" and "{" in str(value)]


def new_slot(request: Request, name: str) -> Slot:
    """Beside the parameter for the page's size, and in its style; or else among GraphQL's variables."""
    given = parameters(request)
    if graph := graph_queries(request):
        declared = re.search(r"\b(?:after|cursor)\s*:\s*\$(\w+)", given[graph[0]])
        is_cursor = re.fullmatch(CURSOR, plain_name(name))
        return (*graph[0][:-1], "variables", declared[1] if declared and is_cursor else name)
    for *holder, size in slots(request, SIZE):
        if size.startswith("page[") or holder[-1] == "page":
            name = "number" if name == "page" else name
        return (*holder, f"page[{name}]" if size.startswith("page[") else size[0] * (size[0] in "$_") + name)
    return (BODY if has_body(request) else ADDRESS, name)


def cursor_names(key: str, value: Any) -> list[str]:
    """The parameters that may take it: `pageToken` for `nextPageToken`, and then the usual ones."""
    rest = re.sub(r"(?i)^(?:x-)?_?(?:next|end)?[_-]?", "", key)
    rest = rest[:1].lower() + rest[1:] if key[0].islower() else rest
    own = [key, rest] if plain_name(rest) in ("token", "key", "id") else [rest, key]
    if plain_name(key) == "lastevaluatedkey":
        own = ["ExclusiveStartKey"]
    if plain_name(key) == "next" and whole(value) is not None:
        own = ["cursor", *(["page"] if whole(value) in (1, 2) else ["offset", "start"]), "next"]
    if plain_name(rest) == "continuationtoken":
        own.append("continuation-token")
    usual = ["cursor", "after", "start_cursor", "page_token", "pagination_token"]
    return list(dict.fromkeys(filter(None, own + usual)))
