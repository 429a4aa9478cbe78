"""Crawl a site over HTTP: start addresses, numbered addresses, sitemaps, and each list's next pages."""

from __future__ import annotations

from collections.abc import Iterator

from untemplate.crawling.options import StartOptions
from untemplate.hookspecs import hookimpl
from untemplate.model.fetching import FetchJob, Notice
from untemplate.model.page import Page


class Options(StartOptions):
    """`http: ADDRESS` is short for `http: {start: ADDRESS}`."""


@hookimpl
def fetch(options: Options, job: FetchJob) -> Iterator[Page | Notice]:
    from untemplate.crawling.addresses import Addresses
    from untemplate.crawling.crawl import Crawl

    addresses = Addresses(options, job)
    with Crawl(options, job, addresses.own) as crawl:
        yield from crawl.pages(addresses.starts(crawl))
