"""Several archives as one: the last capture of each address, with revisits and redirects resolved."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote_to_bytes

from untemplate.model.addresses import normalised, resolve
from untemplate.model.errors import PageError
from untemplate.model.fetching import LED_TO, LINK, QUERY, SENT, Notice
from untemplate.model.page import Page
from untemplate.page.warc import NO_PAYLOAD
from untemplate.stages.fetch.saved.captures import Capture, captures_in

PAGE_TYPES = ("text/html", "application/xhtml+xml")
MAX_REDIRECTS = 20  # as in a browser


class Archives:
    def __init__(self, types: Collection[str] = PAGE_TYPES) -> None:
        self.types = types
        self._captures: list[Capture] = []

    def add(self, path: str) -> Iterator[Notice]:
        try:
            for capture in captures_in(Path(path)):
                self._captures.append(capture)
        except PageError as error:
            yield Notice(f"{path} can't be read to its end: {str(error)[:200]}", incomplete=True)

    def pages(self, match: str = "") -> Iterator[Capture | Notice]:
        """In our own archives, a page with a link was followed from another, and belongs to a further round."""
        own = [each for each in self._latest() if not _redirects(each) and LINK not in each.meta]
        own = [each for each in own if match in each.url and not each.url.endswith("/robots.txt")]
        pages = [each for each in own if self._is_page(each)]
        yield from pages
        if own and not pages:
            types = ", ".join(name for name, _ in Counter(each.content_type for each in own).most_common(5))
            yield Notice(f"the archives hold no {' or '.join(self.types)}; the `types` of `warc` can name {types}")

    def by_address(self) -> dict[bytes, Capture]:
        """What a link leads to, by its `spelling`: a page, data or an image."""
        found: dict[bytes, Capture] = {}
        targets: dict[bytes, str] = {}
        for each in sorted(self._latest(), key=lambda each: each.date):
            if _redirects(each):
                targets[spelling(each.url)] = resolve(each.location or "", each.url) or ""
            elif SENT not in each.meta:
                if self._is_page(each) or each.content_type.startswith("image/") or each.content_type.endswith("json"):
                    found[spelling(each.url)] = each
                if LINK in each.meta and LED_TO not in each.meta:
                    targets[spelling(each.meta[LINK])] = each.url
        for address in targets:
            end, hops = address, 0
            while end not in found and end in targets and hops < MAX_REDIRECTS:
                end, hops = spelling(targets[end]), hops + 1
            found |= {address: found[end]} if end in found else {}
        return found

    def _is_page(self, capture: Capture) -> bool:
        return not capture.content_type or capture.content_type in self.types

    def _latest(self) -> list[Capture]:
        """A crawler that retries stores an address twice, and the later capture counts. It keeps the first's place."""
        originals = [each for each in self._captures if not each.is_revisit]
        named = {name: each for each in originals for name in each.names}
        latest: dict[tuple[object, ...], Capture] = {}
        whole: dict[tuple[object, ...], Capture] = {}  # the last with a payload so far
        for each in sorted(self._captures, key=lambda each: each.date):
            key = _identity(each)
            if each.is_revisit and not _redirects(each):
                referred = [named[name] for name in each.names if name in named]
                each = _revisited(each, referred[0] if referred else None if each.names else whole.get(key))
            if each.status == 200 and not each.is_revisit:
                whole[key] = each
            latest[key] = each
        return [latest[key] for key in dict.fromkeys(map(_identity, self._captures))]


def spelling(address: str) -> bytes:
    """The same however a page or a crawler escaped it, and with no fragment."""
    return unquote_to_bytes((normalised(address) or address).partition("#")[0].encode(errors="replace"))


def _identity(capture: Capture) -> tuple[object, ...]:
    meta = capture.meta
    return capture.url, str(meta.get(QUERY)), meta.get(SENT), meta.get(LINK), _redirects(capture)


def _redirects(capture: Capture) -> bool:
    return 300 <= capture.status < 400 and not (capture.status == 304 and capture.is_revisit)


def _revisited(revisit: Capture, original: Capture | None) -> Capture:
    """The original's payload, under the revisit's address, date and status."""
    status = revisit.status if revisit.status != 304 else original.status if original else 200

    def read() -> Page:
        page = original.read() if original else Page(revisit.url, b"", error=NO_PAYLOAD)
        return replace(page, status=status, fetched_at=max(revisit.date, page.fetched_at), meta={})

    content_type = original.content_type if original else revisit.content_type
    return replace(revisit, read=read, place=None, status=status, content_type=content_type, is_revisit=not original)
