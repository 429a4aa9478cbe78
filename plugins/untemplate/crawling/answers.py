"""What an API's answer holds: its list of records, and what it says of the records after them.

The signs are looked for beside the list, in objects such as `meta` and `pageInfo`, and in the headers. Those in a
record or a facet say nothing of the list.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeAlias

from untemplate.crawling.answer_data import XmlParts, at_path, data_of, plain_name, whole
from untemplate.model.fetching import HEADERS
from untemplate.model.page import Page
from untemplate.spec.pagination import HEADER, Paging

Path: TypeAlias = tuple[str, ...]

MAX_DEPTH = 6  # GraphQL puts its lists about four deep
NAMED_LIST = 20  # a list that is called "results" wins over a larger one that isn't, up to this factor

PAGING_HEADER = re.compile(r"total|page|cursor|next|more|content-range|continuation")

# Names are compared in lower case, with only their letters and digits.
_LISTS = (
    r"items?|results?|data|records|hits|edges|nodes|rows|entries|docs|content|values?|list|objects|products|features"
)
_NO_LISTS = r"facet.*|filters?|aggregations?|.*links|link|included|errors|warnings|breadcrumbs?|sort.*|suggest.*|pages"
_HOLDERS = (
    r"(?:response|search|result|query|page|paging|pagination)?(?:meta|metadata|info|information|data|context)?"
    r"|pager|pages|links?|cursors?|next|nextpage|total|summary|nav|navigation|extensions|hydraview|stats"
)
_MORE = (
    r"(?:x|is)?(?:has|have)(?:more|next).*|more|more(?:available|results|items|records|pages)|istruncated"
    r"|exceededtransferlimit"
)
_LAST = r"(?:is)?last(?:page)?|done|isend|endof(?:records|stream|results|list)|nomore.*"
_TOTAL = (
    r"(?:x|xwp|xpagination|hydra)?total(?:count|items?|results?|records?|hits|elements|rows|entries|matches|size|value"
    r"|products|found|docs|itemcount|resultcount|recordcount)?|numfound|nbhits|odatacount"
    r"|numbermatched|(?:results?|records?|items?|hits?)(?:count|total)|count|found|numresults"
)
_BARE_TOTAL = r"total|count|found|totalvalue|totalsize|items?total"  # an order has a total too
_PAGES = r"(?:x|xwp|xpagination)?(?:totalpages?|pagecount|totalpagecount|numpages|nbpages|lastpage|pagestotal|pages)"
_PAGE = r"(?:x|xpagination)?(?:current)?page(?:number|num|no|index)?|number|current"
_OFFSET = r"(?:current)?offset|skip|start(?:index|at)?"
_NEXT = r"(?:x|odata|hydra)?next(?:page|records|results)?(?:url|uri|link|href|path|number)?|nextoffset|nextstart"
_CURSORS = (  # the plainest first
    r"x?next.*(?:cursor|cursormark|token|key|id|marker|after)|(?:end|after)cursor|cursors?next",
    r"(?:xms)?continuation(?:token|key)?|continue|resumptiontoken|after(?:key)?|searchafter|last(?:evaluatedkey|key|id)",
    r"cursor|(?:page|paging|pagination)(?:token|cursor|state)|scrollid|bookmark|marker",
)
_NEXT_PARAMETERS = r"continue|next(?:page)?(?:params|parameters|query)|nextbody"
_MESSAGE = r"errors?|err|error(?:message|msg|description|code)|message|msg|detail|reason|fault(?:string)?|code|status"
_COMPLAINT = re.compile(
    r"(?i)^(?:40[13]|429|5\d\d)$|error|fail|limit|too many|quota|throttl|denied|forbidden|unauth|expired|timeout"
    r"|unavailable|busy|try again"
)
_NO_MORE = re.compile(r"(?i)empty|not found|\bno ?(?:\w+ )?(?:more|data|result|record|item)|out of range|invalid page")
_OF_ONE_RECORD = frozenset({"id", "sku", "slug", "uuid", "name", "title"})
_IS_SIGN = re.compile(
    "|".join([_MORE, _LAST, _TOTAL, _PAGES, _PAGE, _OFFSET, _NEXT, *_CURSORS, "meta|paging|pagination"])
)
_PASSING = re.compile(r"(?i)score|token|track|position|request|nonce|signature")


class Answer:
    """`listed_at` is where the chain's first answer had its list."""

    def __init__(self, page: Page, paging: Paging, listed_at: Path | None = None) -> None:
        self.page, self.paging, self.data = page, paging, data_of(page)
        if paging.items:
            listed_at = tuple(paging.items.split("."))
        elif listed_at is None:
            listed_at = max(_lists(self.data, ()), key=lambda found: found[0], default=(0, None))[1]
        self.listed_at = listed_at
        found = None if listed_at is None else at_path(page, ".".join(listed_at))
        if isinstance(found, dict):  # XML's list of one, or records by their ids
            found = [found] if isinstance(found, XmlParts) else list(found.values())
        self.items: list[Any] | None = found if isinstance(found, list) else None

    @cached_property
    def identities(self) -> set[int]:
        """Of the records, less what may differ between two requests for them."""
        if self.items is None:
            rest = self.data
            if self._is_object:
                rest = {key: each for key, each in rest.items() if not _IS_SIGN.fullmatch(plain_name(key))}
            return {hash(json.dumps(_lasting(rest), default=str) if rest is not None else self.page.body)}
        return {hash(json.dumps(_lasting(item), default=str)) for item in self.items}

    @property
    def is_one_record(self) -> bool:
        return self._is_object and not _OF_ONE_RECORD.isdisjoint(map(plain_name, self.data))

    @property
    def is_error(self) -> bool:
        """It has a complaint in the place of its list. One that says "no more results" is the list's end."""
        if self.items or not self._is_object:
            return False
        said = {plain_name(key): value for key, value in self.data.items()}
        messages = [str(value) for name, value in said.items() if value and re.fullmatch(_MESSAGE, name)]
        complains = self.items is None and any(map(_COMPLAINT.search, messages))
        has_failed = complains or said.get("error") or said.get("success") is False
        return bool(said.get("errors") or (has_failed and not any(map(_NO_MORE.search, messages))))

    @property
    def more(self) -> bool | None:
        if self.paging.more is not None:
            return _truth(at_path(self.page, self.paging.more)) if self.paging.more else None
        said = (_truth(value) for _, value in self._named(_MORE))
        last = (not value for _, value in self._named(_LAST) if isinstance(value, bool))
        return next((each for each in (*said, *last) if each is not None), None)

    @property
    def total(self) -> int | None:
        if self.paging.total is not None:
            return whole(at_path(self.page, self.paging.total)) if self.paging.total else None
        named = self._named(r"recordsfiltered|i?totaldisplayrecords") or self._named(_TOTAL)  # after a table's filter
        found = [(bool(re.fullmatch(_BARE_TOTAL, name)), whole(value)) for name, value in named]
        found += [(False, whole(str(value).rpartition("/")[2])) for _, value in self._named("contentrange")]
        totals = [(bare, -total) for bare, total in found if total is not None and not (bare and self.is_one_record)]
        return -min(totals)[1] if totals else None

    @property
    def page_count(self) -> int | None:
        return None if self.paging.total is False or self.is_one_record else self._number(_PAGES)

    @property
    def page_number(self) -> int | None:
        return self._number(_PAGE)

    @property
    def offset(self) -> int | None:
        return self._number(_OFFSET)

    @property
    def link(self) -> str | None:
        if self.paging.link not in (None, f"{HEADER}link"):
            found = at_path(self.page, self.paging.link or "")
            return self.page.absolute(found) if isinstance(found, str) and found else None
        addresses = [value for _, value in self._named(_NEXT) if isinstance(value, str) and _is_address(value)]
        address = declared_next(self.page) or next(iter(addresses), None)
        return self.page.absolute(address) if address else None

    @property
    def cursor(self) -> tuple[str, Any] | None:
        """The cursor for the next page, with its key. It may be that page's number or offset."""
        if self.paging.source:
            value = at_path(self.page, self.paging.source)
            return (self.paging.source.rpartition(".")[2], value) if _is_cursor(value) else None
        for names in (_CURSORS[0], _NEXT, *_CURSORS[1:], "offset"):
            named = [(path[-1], value) for name, (path, value) in self._signs.items() if re.fullmatch(names, name)]
            for key, value in named:
                is_echo = names == "offset" and whole(value) is not None
                is_link = isinstance(value, str) and _is_address(value)
                is_holder = isinstance(value, XmlParts if names != _NEXT and key != "continue" else dict)
                if _is_cursor(value) and not (is_echo or is_link or is_holder):
                    return key, value
            if named and names == _CURSORS[0]:
                return None  # a plain `cursor` beside an empty `next_cursor` is this page's own
        return None

    @property
    def next_parameters(self) -> dict[str, Any] | None:
        """What to change in the request, where the answer spells that out."""
        return next((value for _, value in self._named(_NEXT_PARAMETERS) if isinstance(value, dict) and value), None)

    @property
    def keys(self) -> list[str]:
        """Those beside the list."""
        return [path[-1] for path, _ in self._signs.values() if path[0] != HEADER]

    @property
    def _is_object(self) -> bool:
        return isinstance(self.data, dict)

    @cached_property
    def _signs(self) -> dict[str, tuple[Path, Any]]:
        """By name. Of two with one name, the one nearer to the list counts."""
        headers = self.page.meta.get(HEADERS, {})
        signs: dict[str, tuple[Path, Any]] = {plain_name(name): ((HEADER, name), headers[name]) for name in headers}
        way = self.listed_at or ()
        for depth in range(max(len(way), 1)):
            for path, value in _beside(at_path(self.page, ".".join(way[:depth])), way[:depth]):
                name = plain_name(path[-1])
                if len(path) > 1 and plain_name(path[-2]) in ("next", "nextpage", "total") and len(path) > depth + 1:
                    name = plain_name(path[-2]).removesuffix("page") + name
                signs[name] = path, value
        return signs

    def _named(self, names: str) -> list[tuple[str, Any]]:
        return [(name, value) for name, (_, value) in self._signs.items() if re.fullmatch(names, name)]

    def _number(self, names: str) -> int | None:
        return next((number for _, value in self._named(names) if (number := whole(value)) is not None), None)


def declared_next(page: Page) -> str | None:
    """The next page in the `Link` header."""
    found = re.search(r'(?i)<([^>]*)>[^<]*;\s*rel\s*=\s*(?:"(?:[^"]* )?)?next(?![\w-])', page.meta.get("link", ""))
    return found[1] if found else None


def _lists(value: Any, path: Path) -> Iterator[tuple[float, Path]]:
    """Each list outside the records, with how likely it is to be theirs."""
    name = plain_name(path[-1]) if path else "items"
    if len(path) > MAX_DEPTH or re.fullmatch(_NO_LISTS, name):
        return
    if isinstance(value, dict) and _is_by_ids(value):
        value = list(value.values())
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _lists(inner, (*path, key))
    elif isinstance(value, list) and not path and [type(each) for each in value] == [dict, list]:  # signs, and records
        yield from _lists(value[1], ("1",))
    elif isinstance(value, list):
        only = value[0] if len(value) == 1 and isinstance(value[0], dict) else {}
        if any(re.fullmatch(f"{_TOTAL}|{_MORE}|data", plain_name(key)) for key in only):  # a batch of one answer
            inner = [each for each in _lists(only, (*path, "0")) if re.fullmatch(_LISTS, plain_name(each[1][-1]))]
            if inner and _OF_ONE_RECORD.isdisjoint(only):
                yield from inner
                return
        size = sum(len(item) if isinstance(item, dict | list) else 0.2 for item in value)
        yield (size + 0.1) * (NAMED_LIST if re.fullmatch(_LISTS, name) else 1), path


def _is_by_ids(value: dict[str, Any]) -> bool:
    return len(value) > 1 and all(isinstance(inner, dict) and re.search(r"\d", key) for key, inner in value.items())


def _beside(holder: Any, path: Path, depth: int = 0) -> Iterator[tuple[Path, Any]]:
    if isinstance(holder, list) and [type(each) for each in holder] == [dict, list]:
        holder, path = holder[0], (*path, "0")
    for key, value in holder.items() if isinstance(holder, dict) else ():
        yield (*path, key), value
        if depth < 3 and re.fullmatch(_HOLDERS, plain_name(key)):
            yield from _beside(value, (*path, key), depth + 1)
            for link in value if isinstance(value, list) and plain_name(key) in ("link", "links") else ():
                if isinstance(link, dict) and "next" in (link.get("rel"), link.get("relation")):
                    yield (*path, key, "next"), link.get("href") or link.get("url")
                    yield (*path, key, "next_body"), link.get("body")


def _lasting(value: Any, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:
        return None  # linked data may lead back to itself
    if isinstance(value, dict):
        kept = {key: _lasting(inner, depth + 1) for key, inner in value.items() if not _PASSING.search(key)}
        return kept if len(kept) > 1 else {key: _lasting(inner, depth + 1) for key, inner in value.items()}
    return [_lasting(inner, depth + 1) for inner in value] if isinstance(value, list) else value


def _truth(value: Any) -> bool | None:
    return {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}.get(str(value).lower())


def _is_address(text: str) -> bool:
    """A cursor in Base64 may begin with a slash too."""
    return bool(re.match(r"https?://|\?|[\w./-]*\?[^=]+=|/[a-z][\w.-]*/[\w./-]*$|/[a-z_.-]+\d*$|\S+\.json$", text))


def _is_cursor(value: Any) -> bool:
    return not isinstance(value, bool) and bool(value) and value not in ("0", -1, "-1", "null")
