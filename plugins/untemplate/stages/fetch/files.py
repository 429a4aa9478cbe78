"""Saved pages, read where they are."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import quote

from untemplate.hookspecs import hookimpl
from untemplate.model.fetching import FetchJob, Notice
from untemplate.model.page import PageRef
from untemplate.stages.fetch.paths import PathOptions, expand

MARKUP = (".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".jsp")
DATA = (".json", ".txt")
NO_SUFFIX = ("",)


class Options(PathOptions):
    """Files, folders or glob patterns, relative to the spec. A file may be compressed with gzip."""


@hookimpl
def fetch(options: Options, job: FetchJob) -> Iterator[PageRef | Notice]:
    if job.addresses is not None:
        return  # a page's links never choose a file to read
    # Beside HTML pages, a .txt or .json file is a note or a list of addresses, not a page.
    for found in expand(options.paths, job.folder, MARKUP, DATA, NO_SUFFIX):
        yield found if isinstance(found, Notice) else PageRef(f"file://{quote(found)}", found)
