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
from untemplate.pipeline.links import host
from untemplate.registry import configure
from untemplate.spec.rounds import downloading_inducers
from untemplate.spec.site import Spec
from untemplate.spec.stage import Use

Fetched: TypeAlias = Iterator[Page | PageRef | Notice]


def main_round(spec: Spec, job: FetchJob) -> Fetched:
    for use in spec.fetch:
        yield from _fetch_with(use, job)


def downloads(spec: Spec, round: str, job: FetchJob, rows: Iterable[Mapping[str, Any]]) -> Fetched:
    """The pages of an inducer's own round. `rows` are the main table's."""
    inducer = downloading_inducers(spec)[round]
    pages: Fetched = inducer.plugin.module.download(inducer.options, job, rows, partial(linked, spec))
    return pages


def _fetch_with(use: Use, job: FetchJob) -> Fetched:
    fetcher = configure("fetch", use.name, use.options)
    try:
        yield from fetcher.call("fetch", job=job) or ()
    except UntemplateError:
        raise
    except Exception as error:  # a generator's error comes after `call` has returned
        raise fetcher.failure(error) from error


def linked(spec: Spec, job: FetchJob, parents: Mapping[str, str]) -> Fetched:
    """Each of the spec's fetchers takes the addresses that those before it passed over. A list gives several pages."""
    pending = dict(parents)
    for use in spec.fetch:
        asked, has_gap = dict(pending), False
        for item in _fetch_with(use, replace(job, addresses=list(asked), is_known=None)) if asked else ():
            if isinstance(item, Notice):
                has_gap |= item.incomplete
                yield item
            elif (link := item.meta.get(LINK, item.url)) in (asked if job.next else pending):
                pending.pop(link, None)
                meta = {**item.meta, LINK: link, PARENT_URL: asked[link]}
                yield replace(item, meta=meta) if isinstance(item, Page) else msgspec.structs.replace(item, meta=meta)
        if has_gap:
            return  # the notice explains the rest
    if pending:
        yield Notice(f"{len(pending)} of {len(parents)} addresses were not fetched, as {_why_not(spec, pending)}")


def _why_not(spec: Spec, links: Mapping[str, str]) -> str:
    hosts = ", ".join(name for name, _ in Counter(filter(None, map(host, links))).most_common(5))
    if hosts and any(hasattr(configure("fetch", use.name, use.options).options, "hosts") for use in spec.fetch):
        return f"they are not on the spec's hosts: {hosts}; list those that you want under the fetcher's `hosts`"
    return f"they are not among the saved pages, such as {next(iter(links))}"
