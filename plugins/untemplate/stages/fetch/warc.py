"""Pages in WARC, WACZ and HAR archives, ours or another crawler's, read where they are."""

from __future__ import annotations

from collections.abc import Iterator

from untemplate.hookspecs import hookimpl
from untemplate.model.fetching import FetchJob, Notice
from untemplate.model.page import Page, PageRef
from untemplate.stages.fetch.paths import PathOptions, expand
from untemplate.stages.fetch.saved.archives import PAGE_TYPES, Archives, spelling
from untemplate.stages.fetch.saved.captures import SUFFIXES
from untemplate.stages.fetch.saved.links import handed_over, linked


class Options(PathOptions):
    """Archives (.warc, .warc.gz, .wacz or .har), folders of them or glob patterns, relative to the spec."""

    match: str = ""
    """Start from only the pages whose address holds this text. `follow` may reach the others."""
    types: tuple[str, ...] = PAGE_TYPES
    """The content types that are pages. A response that declares none counts as one."""


@hookimpl
def fetch(options: Options, job: FetchJob) -> Iterator[Page | PageRef | Notice]:
    archives = Archives(options.types)
    for found in expand(options.paths, job.folder, SUFFIXES):
        yield from [found] if isinstance(found, Notice) else archives.add(found)
    if job.addresses is None:
        yield from (
            each if isinstance(each, Notice) else handed_over(each, {}) for each in archives.pages(options.match)
        )
    else:
        captures = archives.by_address()
        yield from linked(job, lambda link: captures.get(spelling(link)))
