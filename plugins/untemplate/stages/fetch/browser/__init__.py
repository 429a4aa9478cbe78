"""Render pages in Chromium: wait for their scripts, scroll, press "load more", and keep the JSON that they fetch."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from importlib.util import find_spec

from pydantic import Field

from untemplate.crawling.options import StartOptions
from untemplate.hookspecs import hookimpl
from untemplate.model.errors import RunError
from untemplate.model.fetching import FetchJob, Notice
from untemplate.model.page import Page
from untemplate.spec.pagination import Control, Selector

CHROMIUM_NAMES = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)


class Options(StartOptions):
    """`browser: ADDRESS` is short for `browser: {start: ADDRESS}`."""

    wait: Selector | None = None
    """A CSS or XPath selector that a page must come to show."""
    scroll: bool = False
    """Scroll to the end until the page stops growing."""
    more: Control = None
    """Press the "load more" button until it is gone: `auto`, or a CSS or XPath selector for it."""
    max_steps: int = Field(100, ge=1)
    """The most scrolls or presses on one page. The run says when a page had more to show."""
    load_images: bool = False
    """Let pages load their images, where their layout depends on them."""
    chromium: str | None = None
    """The browser's program. By default it is looked for on PATH."""


@hookimpl
def fetch(options: Options, job: FetchJob) -> Iterator[Page | Notice]:
    program = find_chromium(options.chromium)

    from untemplate.crawling.addresses import Addresses
    from untemplate.stages.fetch.browser.crawl import RenderedCrawl

    addresses = Addresses(options, job)
    with RenderedCrawl(options, job, addresses.own, program) as crawl:
        yield from crawl.pages(addresses.starts(crawl))
        yield from crawl.notices()


def find_chromium(setting: str | None = None) -> str:
    if find_spec("playwright") is None:
        raise RunError("the `browser` fetcher needs Playwright: pip install 'untemplate[browser]'")
    program = next(filter(None, map(shutil.which, [setting] if setting else CHROMIUM_NAMES)), None)
    if program is None:
        raise RunError(
            f"the `browser` fetcher finds no {setting or 'Chromium'}; install it (Debian: apt-get install chromium), "
            "or set `chromium` to its program"
        )
    return program
