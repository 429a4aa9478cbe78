"""What a fetch plugin is told, and what it may report besides pages."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from untemplate.model.page import Page

# Keys of `Page.meta`. Those that begin with "_" become system columns.
LINK = "_link"  # in a further round: the entry of `FetchJob.addresses` that led here, perhaps by a redirect
PARENT_URL = "_parent_url"  # the page that showed that link
QUERY = "_query"  # what was entered in a form, by each element's label
BODY = "_body"  # the body of the request, as the spec wrote it, with its page number or cursor
RESPONSES = "responses"  # the JSON that a rendered page fetched: [{"url": ..., "text": ...}]
BOXES = "boxes"  # a rendered page's [x, y, width, height] for each element, in the order of the page's markup
CHAIN_END = "chain_end"  # the last page of a chain; if it is rejected, the chain broke
LED_TO = "led_to"  # a next link led here, so the page should exist, unlike one past a list's last number
SECONDS = "seconds"  # how long the download took
CHAIN = "chain"  # on a chain's last page: its `key`, its number of `pages`, and whether it `overran` or `stopped`
ENVELOPE = "envelope"  # the API's answer that carried this HTML, with a mark for each record in its place
HEADERS = "headers"  # those of the response's that may speak of its list's other pages
REFUSED = "refused"  # why the login doesn't open this page
REQUEST = "request"  # names the request, so that a later attempt can take the page; empty if it must not
SENT = "sent"  # a digest of the request's body, which tells apart the pages of one address
SESSION = "session"  # cookies went with the request or came with the page

META_HEADER = "Untemplate-Meta"  # holds `Page.meta` in a WARC record


def system_columns(meta: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in meta.items() if key.startswith("_")}


@dataclass(frozen=True)
class FetchJob:
    """In a further round a fetcher brings the `addresses` that it may, each with `LINK`, and passes over the rest."""

    folder: Path  # the spec's, for relative paths
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)  # for ${NAME}; may hold secrets
    addresses: Sequence[str] | None = None  # in a further round: fetch these, not the options' own
    earlier: Callable[[str], Page | None] = lambda url: None  # an address's page in the last published run
    is_known: Callable[[Page], bool] | None = None  # whether a page shows a known record; None if rows don't add up
    next: Any = None  # in a further round: that level's `next`
    earlier_chain: Callable[[str], Mapping[str, Any] | None] = lambda key: None  # its `CHAIN` in the last published run
    is_empty: Callable[[Page], bool | None] = lambda page: None  # whether a page has no records; None with no wrapper
    resumed: Callable[[str, float], Page | None] = lambda key, seconds: None  # by `REQUEST`, from a cut-off attempt


@dataclass(frozen=True)
class Notice:
    """Something that the run should tell its user about a fetch."""

    message: str
    incomplete: bool = False  # pages were lost, so the rows must not pass for the whole site
    partial: bool = False  # the fetch stopped early because the spec says so: a missing record may still exist
    caught_up: bool = False  # it stopped where the last run's records begin, and so leaves no gap
