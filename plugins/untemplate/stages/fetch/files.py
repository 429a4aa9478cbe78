"""Saved pages, read where they are."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import quote

from untemplate.hookspecs import hookimpl
from untemplate.model.fetching import FetchJob, Notice
from untemplate.model.page import PageRef
from untemplate.page.files import PAGE_SUFFIXES
from untemplate.stages.fetch.paths import PathOptions, expand


class Options(PathOptions):
    """Files, folders or glob patterns, relative to the spec. A file may be compressed with gzip."""


@hookimpl
def fetch(options: Options, job: FetchJob) -> Iterator[PageRef | Notice]:
    if job.addresses is not None:
        return  # a page's links never choose a file to read
    for found in expand(options.paths, job.folder, *PAGE_SUFFIXES):
        yield found if isinstance(found, Notice) else PageRef(f"file://{quote(found)}", found)
