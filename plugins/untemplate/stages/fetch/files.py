"""Saved pages, read where they are."""

from __future__ import annotations

from collections.abc import Iterator

from untemplate.hookspecs import hookimpl
from untemplate.model.fetching import FetchJob, Notice
from untemplate.model.page import Page, PageRef
from untemplate.page.files import DATA, MARKUP, NO_SUFFIX, address_of
from untemplate.stages.fetch.paths import PathOptions, expand
from untemplate.stages.fetch.saved.archives import Archives, spelling
from untemplate.stages.fetch.saved.captures import SUFFIXES
from untemplate.stages.fetch.saved.links import handed_over, linked


class Options(PathOptions):
    """Files, folders or glob patterns, relative to the spec. A file may be compressed with gzip."""

    root: str | None = None
    """The folder within which `follow` and images may read the files that pages link to. By default, each folder that
    `paths` names or has a file in."""


@hookimpl
def fetch(options: Options, job: FetchJob) -> Iterator[Page | PageRef | Notice]:
    archives, pages = Archives(), list[str]()
    for found in expand(options.paths, job.folder, MARKUP, SUFFIXES, DATA, NO_SUFFIX):
        if isinstance(found, Notice):
            yield found
        elif found.lower().removesuffix(".gz").endswith(SUFFIXES):
            yield from archives.add(found)
        elif job.addresses is None:
            yield PageRef(address_of(found), found)
        else:
            pages.append(found)
    if job.addresses is None:
        yield from (each if isinstance(each, Notice) else handed_over(each, {}) for each in archives.pages())
        return
    from untemplate.stages.fetch.saved.folders import Folders, roots_of

    captures = archives.by_address()
    folders = Folders(roots_of([options.root] if options.root else options.paths, job.folder), pages)
    yield from linked(job, lambda link: captures.get(spelling(link)) or folders.find(link))
    if folders.outside:
        count, first = len(folders.outside), folders.outside[0]
        yield Notice(f"{count} links lead out of the spec's folders, such as {first}; `root` names a folder to read in")
