"""Further rounds: the same steps again, on the pages or images that the main table's rows point to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeAlias
from urllib.parse import urldefrag, urlsplit

import msgspec

from untemplate.model.errors import RunError, UntemplateError
from untemplate.model.fetching import LINK, PARENT_URL, FetchJob, Notice
from untemplate.model.page import Page, PageRef
from untemplate.model.wrapper import MAIN_TABLE, Wrapper
from untemplate.registry import Configured, configure
from untemplate.spec.site import Spec
from untemplate.spec.table import TableSpec, Use

Fetched: TypeAlias = Iterator[Page | PageRef | Notice]
Rows: TypeAlias = Iterable[Mapping[str, Any]]

ROWS_TO_CHOOSE_BY = 200
FILE_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".svg", ".pdf", ".zip")


def names(spec: Spec) -> list[str]:
    """The run's rounds, in order. Each is named after the table that it fills."""
    return [MAIN_TABLE, *([spec.follow.table] if spec.follow else []), *_downloading_inducers(spec)]


def table_spec(spec: Spec, round: str) -> TableSpec:
    if round == MAIN_TABLE:
        return spec
    if spec.follow and round == spec.follow.table:
        return spec.follow
    inducer = _downloading_inducers(spec)[round]
    uses = tuple(use for use in spec.induce or () if use.name == inducer.name)
    fields = {name: {"type": kind} for name, kind in inducer.plugin.module.further_columns.items()}
    return TableSpec.model_validate({"fields": fields}).model_copy(
        update={"induce": uses, "rich_block": (), "verify": ()}
    )


def fetch(spec: Spec, round: str, job: FetchJob, rows: Rows) -> Fetched:
    """A further round's pages, for the main table's rows."""
    if spec.follow and round == spec.follow.table:
        return _fetch_links(spec, job, _links(spec.follow.link, iter(rows)))
    inducer = _downloading_inducers(spec)[round]
    pages: Fetched = inducer.plugin.module.download(inducer.options, job, rows, partial(_fetch_links, spec))
    return pages


def fetch_with(use: Use, job: FetchJob) -> Fetched:
    fetcher = configure("fetch", use.name, use.options)
    try:
        yield from fetcher.call("fetch", job=job) or ()
    except UntemplateError:
        raise
    except Exception as error:  # a generator's error comes after `call` has returned
        raise fetcher.failure(error) from error


def known_records(spec: Spec, wrapper: Wrapper | None, earlier: Iterable[Page]) -> Callable[[Page], bool] | None:
    """Tells whether a page shows a record that the `earlier` pages did: by `publish.key`, or else by all values."""
    if spec.publish.mode == "replace":
        return None
    table = wrapper.table() if wrapper else None
    if wrapper is None or table is None:
        return lambda page: False
    ids = [column.id for column in table.columns if column.name in spec.publish.key or not spec.publish.key]

    @cache
    def reader() -> Any:
        from untemplate.pipeline.reading import Reader

        return Reader(spec, wrapper)

    def keys(page: Page) -> list[str]:
        values = ([row.get(column) for column in ids] for row in reader().read(page).rows.get(MAIN_TABLE, ()))
        return [repr(key) for key in values if any(key)]

    @cache
    def known() -> set[str]:
        return {key for page in earlier for key in keys(page)}

    # Only the last record counts, since old ones may be pinned to the top of a list.
    return lambda page: not known().isdisjoint(keys(page)[-1:])


def _downloading_inducers(spec: Spec) -> dict[str, Configured]:
    """An inducer may name a `further_round`, with `further_columns`, whose pages its `download` function brings."""
    inducers = (configure("induce", use.name, use.options) for use in spec.induce or ())
    return {name: inducer for inducer in inducers if (name := getattr(inducer.plugin.module, "further_round", None))}


def _fetch_links(spec: Spec, job: FetchJob, parents: Mapping[str, str]) -> Fetched:
    """Each of the spec's fetchers takes the addresses that those before it passed over."""
    pending = dict(parents)
    for use in spec.fetch:
        if not pending:
            return
        for item in fetch_with(use, replace(job, addresses=list(pending), is_known=None)):
            if isinstance(item, Notice):
                if item.incomplete:
                    pending.clear()  # the notice explains them
                yield item
            elif (link := item.meta.get(LINK, item.url)) in pending:
                meta = {**item.meta, LINK: link, PARENT_URL: pending.pop(link)}
                yield replace(item, meta=meta) if isinstance(item, Page) else msgspec.structs.replace(item, meta=meta)
    if pending:
        hosts = ", ".join(host for host, _ in Counter(_host(link) for link in pending).most_common(5))
        yield Notice(
            f"{len(pending)} of {len(parents)} addresses were not fetched, as they are not on the spec's hosts: "
            f"{hosts}; list those that you want under the fetcher's `hosts`"
        )


def _links(column: str, rows: Iterator[Mapping[str, Any]]) -> dict[str, str]:
    """Each distinct address in the column, with the first page that shows it."""
    first = [row for _, row in zip(range(ROWS_TO_CHOOSE_BY), rows, strict=False)]
    if not first:
        return {}
    worth = {name: _link_worth(name, first) for name in first[0] if not name.startswith("_")}
    choices = [name for name in worth if worth[name]]
    if column == "auto" and choices:
        column = max(choices, key=worth.__getitem__)
    elif column not in worth or (not worth[column] and any(row[column] for row in first)):
        wanted = "no column" if column == "auto" else f"no column named {column!r}"
        remedy = f"choose one of {', '.join(choices)}" if choices else "add the records' link to `fields`"
        raise RunError(f"follow.link: {wanted} holds web addresses; {remedy}")
    parents: dict[str, str] = {}
    for part in (first, rows):
        for row in part:
            for link in _addresses(row.get(column)):
                parents.setdefault(link, row["_url"])
    return parents


def _link_worth(column: str, rows: list[Mapping[str, Any]]) -> float:
    """A record's own link is one for each record, on the list's host, to a page and with no action in its query."""
    worth: dict[str, float] = {}
    for row in rows:
        links = _addresses(row.get(column))
        for link in links:
            address = urlsplit(link)
            worth[urldefrag(link).url] = (
                (1.0 if _host(link) == _host(row["_url"]) else 0.3)
                * (0.1 if address.path.lower().endswith(FILE_SUFFIXES) else 1.0)
                * (0.9 if address.query else 1.0)
                / len(links) ** 2
            )
    return sum(worth.values())


def _addresses(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [
        text for text in values if isinstance(text, str) and text.startswith(("http://", "https://")) and _host(text)
    ]


def _host(address: str) -> str:
    try:
        return urlsplit(address).netloc
    except ValueError:
        return ""
