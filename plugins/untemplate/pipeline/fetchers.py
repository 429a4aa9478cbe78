"""Calls the spec's fetchers: for the main table's pages, or for those that its rows point to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeAlias

import msgspec

from untemplate.engine.reader import Reader
from untemplate.model.errors import UntemplateError
from untemplate.model.fetching import LINK, PARENT_URL, FetchJob, Notice
from untemplate.model.page import Page, PageRef
from untemplate.model.wrapper import MAIN_TABLE, Wrapper
from untemplate.pipeline.links import host, links
from untemplate.registry import configure
from untemplate.spec.rounds import downloading_inducers
from untemplate.spec.site import Spec
from untemplate.spec.stage import Use

Fetched: TypeAlias = Iterator[Page | PageRef | Notice]


def main_round(spec: Spec, job: FetchJob) -> Fetched:
    for use in spec.fetch:
        yield from _fetch_with(use, job)


def further_round(spec: Spec, round: str, job: FetchJob, rows: Iterable[Mapping[str, Any]]) -> Fetched:
    """`rows` are the main table's."""
    if spec.follow and round == spec.follow.table:
        return _fetch_links(spec, job, links(spec.follow.link, iter(rows)))
    inducer = downloading_inducers(spec)[round]
    pages: Fetched = inducer.plugin.module.download(inducer.options, job, rows, partial(_fetch_links, spec))
    return pages


def known_records(spec: Spec, wrapper: Wrapper | None, earlier: Iterable[Page]) -> Callable[[Page], bool] | None:
    """Tells whether a page shows a record that the `earlier` pages did: by `publish.key`, or else by all values."""
    if spec.publish.mode == "replace":
        return None
    table = wrapper.table() if wrapper else None
    if wrapper is None or table is None:
        return lambda page: False
    ids = [column.id for column in table.columns if column.name in spec.publish.key or not spec.publish.key]

    reader = cache(partial(Reader, spec, wrapper))

    def keys(page: Page) -> list[str]:
        values = ([row.get(column) for column in ids] for row in reader().read(page).rows.get(MAIN_TABLE, ()))
        return [repr(key) for key in values if any(key)]

    @cache
    def known() -> set[str]:
        return {key for page in earlier for key in keys(page)}

    # Only the last record counts, since old ones may be pinned to the top of a list.
    return lambda page: not known().isdisjoint(keys(page)[-1:])


def _fetch_with(use: Use, job: FetchJob) -> Fetched:
    fetcher = configure("fetch", use.name, use.options)
    try:
        yield from fetcher.call("fetch", job=job) or ()
    except UntemplateError:
        raise
    except Exception as error:  # a generator's error comes after `call` has returned
        raise fetcher.failure(error) from error


def _fetch_links(spec: Spec, job: FetchJob, parents: Mapping[str, str]) -> Fetched:
    """Each of the spec's fetchers takes the addresses that those before it passed over."""
    pending = dict(parents)
    for use in spec.fetch:
        if not pending:
            return
        for item in _fetch_with(use, replace(job, addresses=list(pending), is_known=None)):
            if isinstance(item, Notice):
                if item.incomplete:
                    pending.clear()  # the notice explains them
                yield item
            elif (link := item.meta.get(LINK, item.url)) in pending:
                meta = {**item.meta, LINK: link, PARENT_URL: pending.pop(link)}
                yield replace(item, meta=meta) if isinstance(item, Page) else msgspec.structs.replace(item, meta=meta)
    if pending:
        hosts = ", ".join(name for name, _ in Counter(host(link) for link in pending).most_common(5))
        yield Notice(
            f"{len(pending)} of {len(parents)} addresses were not fetched, as they are not on the spec's hosts: "
            f"{hosts}; list those that you want under the fetcher's `hosts`"
        )
