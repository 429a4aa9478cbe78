"""DeLa's form crawler (Wang and Lochovsky 2003, sections 2 and 6): query a site through its search form.

As in the paper, one element varies in each query, so that a column that echoes it can take its label. The paper sends
one query for each element; this sends every value and every option, and pages through each query's results.
"""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator, Field

from untemplate.crawling.entries import Entry, element_called, entry, is_called, labels
from untemplate.crawling.forms import Element, Form, is_in_page
from untemplate.crawling.messages import Request
from untemplate.crawling.options import Address, CrawlOptions
from untemplate.hookspecs import hookimpl
from untemplate.model.errors import RunError
from untemplate.model.fetching import QUERY, FetchJob, Notice
from untemplate.model.page import Page
from untemplate.page.frame import FRAME_SELECTOR
from untemplate.spec.base import listed
from untemplate.spec.pagination import Next, Selector

if TYPE_CHECKING:
    from untemplate.crawling.chain import Start
    from untemplate.crawling.crawl import Crawl

_SEARCH = re.compile(r"search|find|filter|query|lookup|such|busca|recherch|cerca|zoek|поиск|検索|搜索|검색", re.I)
_ARRANGES = re.compile(r"sort|order.?by|^order$|per.?page|page.?size|^limit$|^show$|^display$|^view$", re.I)
_SENDS_SOMETHING = "input[type=password i], input[type=email i], input[type=file i], textarea"


class Options(CrawlOptions):
    """`form: ADDRESS` is short for `form: {start: ADDRESS}`."""

    start: Address
    """The page with the form."""
    form: Selector | None = None
    """A CSS or XPath selector for the form, if the search form is not meant or not found."""
    values: dict[str, Annotated[tuple[str | bool, ...], BeforeValidator(listed)]] = {}
    """What to enter, one value in each query, by an element's label or name."""
    fixed: dict[str, str | bool] = {}
    """What to enter in every query."""
    selects: bool = True
    """Also query each option of the other `<select>`s, but for those that only sort or size the results."""
    cross: bool = False
    """Query every combination of the values, not one element at a time."""
    max_queries: int = Field(500, ge=1)
    """More queries than this are refused before any is sent."""
    next: Next = "auto"
    """How to find the results' next page: `auto`, a CSS or XPath selector for its link, or `false`."""


@hookimpl
def fetch(options: Options, job: FetchJob) -> Iterator[Page | Notice]:
    from untemplate.crawling.crawl import Crawl
    from untemplate.crawling.variables import located

    address = located(options.start, job)
    entered = map(str, itertools.chain(options.fixed.values(), *options.values.values()))
    with Crawl(options, job, [address], *entered) as crawl:
        page = _open(crawl, address)  # in a further round too, for the session's cookie
        if job.addresses is None:
            crawl.ahead = 0
        yield from crawl.pages(_searches(crawl, options, address, page))


def _open(crawl: Crawl, address: str) -> Page:
    return crawl.page_of(crawl.ask(Request(address))())


def _searches(crawl: Crawl, options: Options, address: str, page: Page) -> Iterator[Start]:
    from untemplate.crawling.chain import Start

    form = _find_form(page, options)
    elements = form.elements()
    fixed = [entry(element_called(elements, name), value) for name, value in options.fixed.items()]
    has_token = any(element.kind == "hidden" for element in elements)
    for number, query in enumerate(_queries(options, elements, {element.name for element, _ in fixed})):
        if number and has_token:  # it may be good for one use
            form = _find_form(_open(crawl, address), options)
        request = form.request({element.name: value for element, value in (*fixed, *query)})
        yield Start(request, {QUERY: {element.label: _shown(element, value) for element, value in query}})


def _find_form(page: Page, options: Options) -> Form:
    from untemplate.crawling.chain import failure
    from untemplate.crawling.next_page import selected

    if cause := failure(page):
        blocked = "blocked: " if page.status in (401, 403, 429) else ""
        raise RunError(f"{blocked}the form's page {page.url} can't be fetched: {cause}")
    forms = [Form(page, element) for element in page.document.select("form") if is_in_page(element)]
    names = [*options.values, *options.fixed]
    if options.form:
        picked = [found.closest("form") for found in selected(page, options.form) if not isinstance(found, str)]
        fitting = [form for form in forms if form.element in picked]
    else:
        fitting = [form for form in forms if _likeness(form, names) > 0]
    if not fitting:
        sought = f"form that {options.form!r} selects" if options.form else "search form"
        listing = "; ".join(labels(form.elements()) or "no elements" for form in forms)
        remedy = f"its forms have: {listing}. Set `form` to a selector for one" if forms else "a script may add it"
        raise RunError(f"{page.url} has no {sought}; {remedy}")
    return max(fitting, key=lambda form: _likeness(form, names))


def _likeness(form: Form, names: list[str]) -> float:
    """To a search form. One that would send a message or change an account is never taken unasked."""
    elements = [element for element in form.elements() if element.kind != "hidden"]
    named = sum(any(is_called(element, name) for element in elements) for name in names)
    posts = (form.element.attr("method") or "").lower() == "post"
    says_search = bool(_SEARCH.search(form.element.html))
    if not named and (form.element.select(_SENDS_SOMETHING) or not elements or (posts and not says_search)):
        return 0.0
    in_frame = form.element.closest(FRAME_SELECTOR) is not None
    return 100 * named + 3 * says_search + min(len(elements), 5) + 2 * (not in_frame)


def _queries(options: Options, elements: list[Element], fixed: set[str]) -> Iterator[tuple[Entry, ...]]:
    varied: dict[str, list[Entry]] = {}
    for name, values in options.values.items():
        element = element_called(elements, name)
        varied[element.name] = [entry(element, value) for value in dict.fromkeys(values)]
    for element in elements if options.selects else ():
        arranges = _ARRANGES.search(element.name) or _ARRANGES.search(element.label)
        if element.kind == "select" and not arranges and not varied.get(element.name) and element.name not in fixed:
            varied[element.name] = [(element, value) for value in element.choices if value]
    groups = [entries for entries in varied.values() if entries]
    count = math.prod(map(len, groups)) if options.cross else sum(map(len, groups))
    if count > options.max_queries:
        raise RunError(
            f"the form would take {count:,} queries, and `max_queries` is {options.max_queries}; "
            "raise it, or list fewer `values` and set `selects: false`"
        )
    if options.cross or not groups:
        return itertools.product(*groups)
    return ((each,) for entries in groups for each in entries)


def _shown(element: Element, value: str | None) -> str:
    if element.kind == "checkbox" and len(element.choices) == 1:
        return "false" if value is None else "true"
    return element.choices.get(value or "") or value or ""
