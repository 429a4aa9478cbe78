"""Crawl a site or an API over HTTP: start addresses, numbered addresses, sitemaps, and each list's next pages."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from untemplate.crawling.options import BodyOptions, StartOptions
from untemplate.hookspecs import hookimpl
from untemplate.model.fetching import FetchJob, Notice
from untemplate.model.page import Page
from untemplate.spec.pagination import AnswerPath


class Options(StartOptions, BodyOptions):
    """`http: ADDRESS` is short for `http: {start: ADDRESS}`."""

    html: AnswerPath | None = None
    """Where an API's answer has its records as HTML, such as `data.html`. That HTML is then the page."""


@hookimpl
def fetch(options: Options, job: FetchJob) -> Iterator[Page | Notice]:
    from untemplate.crawling.addresses import Addresses
    from untemplate.crawling.crawl import Crawl

    addresses = Addresses(options, job)
    request = partial(options.request, headers=options.headers)
    with Crawl(options, job, addresses.own, request("").body.decode()) as crawl:
        crawl.shows_bodies = options.has_body and job.addresses is None
        crawl.markup_place = options.html
        yield from crawl.pages(addresses.starts(crawl, request))
