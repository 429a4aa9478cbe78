"""Finds the saved file that a link means. A page's links are not trusted, so only the spec's folders are looked in."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from untemplate.model.page import Page, PageRef
from untemplate.page import mhtml
from untemplate.page.files import DATA, MARKUP, NO_SUFFIX, address_of, files_in, limited, page_in
from untemplate.stages.fetch.saved.archives import spelling
from untemplate.stages.fetch.saved.captures import UNREADABLE, Capture
from untemplate.values.addresses import is_image

_ENDINGS = ("", ".html", "/index.html", "/index.htm")  # what wget and HTTrack add to an address
_ADDED = re.compile(r"[?@][^/\\]*=[^/\\]*$|\.html$")


class Folders:
    """`pages` are the files that the spec names."""

    def __init__(self, roots: Iterable[Path], pages: Sequence[str]) -> None:
        self.roots, self.pages = list(dict.fromkeys(roots)), pages
        self.outside: list[str] = []  # the links to files elsewhere
        self._real_roots = [root.resolve() for root in self.roots]
        self._parts = lru_cache(2)(_parts)

    def find(self, link: str) -> Capture | None:
        with suppress(ValueError, OSError):  # it can be no file's name
            address = urlsplit(link)
            if address.scheme == "file":
                return None if address.netloc else self._file(link, [url2pathname(address.path)])
            if spelling(link) in self._stated:
                return self._stated[spelling(link)]
            # A copy of a site has its host as a folder, or is that folder itself.
            bases = [root / address.netloc for root in self.roots if address.netloc]
            bases += [root for root in self.roots if address.netloc in ("", root.name, *self._hosts)]
            return self._file(link, [f"{base}{unquote(address.path)}" for base in bases])
        return None

    def _file(self, link: str, paths: list[str]) -> Capture | None:
        query = urlsplit(link).query
        # A page's query is part of its name, with "@" for "?" on Windows. An image's only gives its size or version.
        queries = [f"{sign}{each}" for sign in "?@" for each in (query, unquote(query))] if query else [""]
        queries += [""] * is_image(urlsplit(link).path)
        if query:  # a link such as "?page=3" is relative to the page's address, of which its file's name has more
            paths = [*paths, *(_ADDED.sub("", path) for path in paths)]
        names = (f"{path}{each}{ending}" for path in paths for each in queries for ending in _ENDINGS)
        file = next((Path(os.path.normpath(name)) for name in names if os.path.isfile(name)), None)  # noqa: PTH113
        if file is None:
            return None
        real = file.resolve()
        inner = [real.relative_to(root) for root in self._real_roots if real.is_relative_to(root)]
        self.outside += [] if inner else [link]
        name = re.sub(r"[?@].*=.*|\.gz$", "", real.name.lower())
        is_readable = is_image(name) or Path(name).suffix in (*MARKUP, *DATA, *NO_SUFFIX)
        if not is_readable or all(any(part.startswith(".") for part in each.parts) for each in inner):
            return None
        return in_file(str(file), "image/" if is_image(name) else "")

    @cached_property
    def _stated(self) -> dict[bytes, Capture]:
        """By the address that each page says it has, unless several say the same, as a list's pages may."""
        found: dict[bytes, list[Capture]] = {}
        parts: dict[bytes, Capture] = {}
        for path in dict.fromkeys(file for root in self.roots for file in files_in(str(root), [MARKUP])):
            with suppress(*UNREADABLE):
                capture = in_file(path)
                if address := stated_address(capture):
                    found.setdefault(spelling(address), []).append(capture)
                for number, part in enumerate(self._parts(path) if path.lower().endswith(mhtml.SUFFIXES) else ()):
                    if (part.content_type or "").startswith("image/"):
                        parts[spelling(part.url)] = Capture(part.url, partial(self._part, path, number), None, "image/")
        return parts | {address: captures[0] for address, captures in found.items() if len(captures) == 1}

    @cached_property
    def _hosts(self) -> set[str]:
        """The site that the pages were saved from, if that is one."""
        hosts = {urlsplit(stated_address(in_file(path)) or "").netloc for path in self.pages} - {""}
        return hosts if len(hosts) == 1 else set()

    def _part(self, path: str, number: int) -> Page:
        return self._parts(path)[number]


def in_file(path: str, content_type: str = "") -> Capture:
    url = address_of(path)

    def read() -> Page:
        with Path(path).open("rb") as file:
            return page_in(file, path, url)

    return Capture(url, read, PageRef(url, path), content_type)


def roots_of(entries: Iterable[str], folder: Path) -> Iterator[Path]:
    """The folder that each entry names or stands in. A pattern's is the part before its first wildcard."""
    for entry in entries:
        path = Path(os.path.normpath(folder.absolute() / os.path.expanduser(entry)))  # noqa: PTH111
        if path.exists():
            yield path if path.is_dir() else path.parent
        elif wild := [each for each in (path, *path.parents) if re.search(r"[*?\[]", each.name) and not each.exists()]:
            yield wild[-1].parent


def stated_address(capture: Capture) -> str | None:
    if not capture.url.startswith("file:"):
        return capture.url
    with suppress(*UNREADABLE):
        return capture.page().stated_address()
    return None


def _parts(path: str) -> list[Page]:
    with Path(path).open("rb") as file:
        return mhtml.parts(limited(file))
