"""A crawl's start addresses: as written, numbered, in a file, or in sitemaps."""

from __future__ import annotations

import itertools
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator

from w3lib.encoding import html_to_unicode

from untemplate.crawling.chain import Start, failure
from untemplate.crawling.crawl import Crawl
from untemplate.crawling.guards import host_of
from untemplate.crawling.messages import Request
from untemplate.crawling.options import StartOptions, checked_address
from untemplate.crawling.variables import located
from untemplate.model.errors import PageError, RunError
from untemplate.model.fetching import FetchJob, Notice
from untemplate.model.page import Page

MAX_SITEMAPS = 5_000  # an index may name further indexes without end

_RANGE = re.compile(r"\{(\d+)\.\.(\d*)(?:\.\.([1-9]\d*))?\}")
_PAGE_NUMBER = re.compile(r"(?:page|offset|start|[?&]pg?)[=/_-]?$", re.IGNORECASE)


class Addresses:
    """The addresses that the options name."""

    def __init__(self, options: StartOptions, job: FetchJob) -> None:
        self.match = options.match
        self.start = [located(address, job) for address in options.start]
        self.listed = _read_file(options.file, job) if options.file else []
        self.sitemaps = [located(address, job) for address in options.sitemap]
        self.own = [*self.start, *self.listed, *self.sitemaps]

    def starts(self, crawl: Crawl, request: Callable[[str], Request] = Request) -> Iterator[Start | Notice]:
        for address in self.start:
            yield from _numbered(address, request)
        for address in self.listed:
            yield Start(request(address))
        yield from self._in_sitemaps(crawl)

    def _in_sitemaps(self, crawl: Crawl) -> Iterator[Start | Notice]:
        pending, seen = self.sitemaps[::-1], set(self.sitemaps)
        elsewhere: Counter[str] = Counter()
        for _ in range(MAX_SITEMAPS):
            if not pending:
                break
            page = crawl.download(Request(pending.pop()))()
            try:
                is_index, entries = _sitemap(page, crawl.options.max_size)
            except PageError as error:
                yield Notice(f"the sitemap {page.url} can't be read: {error}", incomplete=True)
                continue
            entries = [entry for entry in dict.fromkeys(entries) if entry not in seen]
            seen.update(entries)
            if is_index:
                pending += reversed(entries)
                continue
            for entry in filter(self.match.search if self.match else None, entries):
                if crawl.hosts.allow(entry):
                    yield Start(Request(entry))
                else:
                    elsewhere[host_of(entry) or "no web address"] += 1
        if pending:
            yield Notice(f"stopped after {MAX_SITEMAPS} sitemaps", incomplete=True)
        if elsewhere:
            hosts = ", ".join(host for host, _ in elsewhere.most_common(5))
            yield Notice(f"passed over {elsewhere.total()} of the sitemap's addresses, which `hosts` lacks: {hosts}")


def _numbered(pattern: str, request: Callable[[str], Request]) -> Iterator[Start]:
    """A list's page numbers make one chain, which ends where the list does. Other numbers may have gaps."""
    found = _RANGE.search(pattern)
    if found is None:
        yield Start(request(pattern))
        return
    first, last, step = found[1], found[2], int(found[3] or 1)
    before, after = pattern[: found.start()], pattern[found.end() :]
    if last:
        direction = 1 if int(last) >= int(first) else -1
        numbers: Iterator[int] = iter(range(int(first), int(last) + direction, step * direction))
    else:
        numbers = itertools.count(int(first), step)
    width = len(first) if first.startswith("0") else 0
    addresses = (f"{before}{number:0{width}}{after}" for number in numbers)
    if _RANGE.search(after) or (last and not _PAGE_NUMBER.search(before)):
        for address in addresses:
            yield from _numbered(address, request)
    else:
        yield Start(request(next(addresses)), numbered=addresses)


def _read_file(name: str, job: FetchJob) -> list[str]:
    path = job.folder / name
    try:
        lines = html_to_unicode(None, path.expanduser().read_bytes())[1].splitlines()
    except OSError as error:
        raise RunError(f"the file of addresses {path} can't be read: {error.strerror}") from error
    addresses = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith("#"):
            try:
                addresses.append(located(checked_address(line), job))
            except ValueError as error:
                raise RunError(f"{path}, line {number}: {error}") from None
    return list(dict.fromkeys(addresses))


def _sitemap(page: Page, max_size: int) -> tuple[bool, list[str]]:
    """Whether it lists further sitemaps, and its addresses."""
    from lxml import etree

    if cause := failure(page):
        raise PageError(cause)
    body = page.body
    try:
        if body.startswith(b"\x1f\x8b"):
            unzipper = zlib.decompressobj(wbits=31)
            body = unzipper.decompress(body, max_size)
            if not unzipper.eof:
                raise PageError("it is cut short, or larger than `max_size` once decompressed")
        text = html_to_unicode(page.content_type, body)[1].strip()
        if not text.startswith("<"):
            named = re.findall(r"(?im)^\s*sitemap:\s*(\S+)", text)
            entries = named or re.findall(r"(?m)^https?://\S+", text)
            if not entries:
                raise PageError("it names no address")
            return bool(named), [page.absolute(entry) or entry for entry in entries]
        # Sites leave a bare "&" in their addresses, which a strict parser refuses and a lenient one drops.
        xml = re.sub(r"&(?!#?\w+;)(?![^<]*\]\]>)", "&amp;", text).encode()
        root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, encoding="utf-8"))
    except (zlib.error, etree.XMLSyntaxError) as error:
        raise PageError(f"it is not a whole sitemap ({error})") from error
    kind = etree.QName(root).localname
    if kind not in ("urlset", "sitemapindex"):
        raise PageError("it is not a sitemap")
    return kind == "sitemapindex", [(loc.text or "").strip() for loc in root.iterfind("*/{*}loc")]
