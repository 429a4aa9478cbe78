"""Calls the spec's fetchers: for the main table's pages, or for those that its rows point to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import msgspec

from untemplate.model.errors import UntemplateError
from untemplate.model.fetching import LINK, PARENT_URL, FetchJob, Notice
from untemplate.model.page import Page, PageRef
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
