"""Saved pages: which files of a folder are pages, and the page in a file."""

# A folder may hold many thousands of files, and strings cost less than paths.
# ruff: noqa: PTH118, PTH122, PTH123

from __future__ import annotations

import gzip
import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from untemplate.model.errors import PageError
from untemplate.model.page import Page
from untemplate.page import mhtml

MAX_PAGE_BYTES = 50_000_000  # a page's tree takes some ten times its bytes
PIECE_BYTES = 120_000  # a larger buffer would cost the allocator a system call
MARKUP = (".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".jsp", *mhtml.SUFFIXES)
DATA = (".json", ".txt", ".xml", ".rss", ".atom", ".rdf")
NO_SUFFIX = ("",)
# Beside HTML pages, a .txt or .json file is a note or a list of addresses, not a page.
PAGE_SUFFIXES = (MARKUP, DATA, NO_SUFFIX)
NO_PAGES = ("warehouse", "wrapper_store", "__MACOSX")  # our own folders, and what unzipping leaves
# A browser saves a page's images and frames in a folder beside it, whose name ends in the user's word for "files".
_PARTS_FOLDER = re.compile(
    r"(?i)(.+)[._ -](?:files?|dateien|fichiers|bestanden|archivos|filer|tiedostot|pliki|soubory|elemei|ficheiros"
    r"|arquivos|dosyalar|datoteke|fitxers|failid|fails|bylos|fajlovi|fitxategiak)"
)
_CONTENT_TYPES = {"json": "application/json", "txt": "text/plain"}


def page_in(file: IO[bytes], path: str, url: str) -> Page:
    name = path.lower()
    body = limited(gzip.GzipFile(fileobj=file) if name.endswith(".gz") else file)
    if body and name.removesuffix(".gz").endswith(mhtml.SUFFIXES):
        page = mhtml.parts(body)[0]
        page.url = page.url if url.startswith("file:") and page.url.startswith(("http://", "https://")) else url
        return page
    content_type = _CONTENT_TYPES.get(name.removesuffix(".gz").rpartition(".")[2])
    return Page(url, body, content_type, error=None if body else "the file is empty", dated=False)


def address_of(path: str) -> str:
    """The file's own, unless it is a browser's copy of a page with all its parts."""
    if path.lower().endswith(mhtml.SUFFIXES):
        with suppress(OSError), open(path, "rb") as file:  # reading the page will report it
            if address := mhtml.saved_from(file.read(PIECE_BYTES)):
                return address
    return f"file://{quote(path)}" if os.sep == "/" else Path(path).as_uri()


def limited(stream: Any) -> bytes:
    pieces, size = [], 0
    while piece := stream.read(PIECE_BYTES):
        pieces.append(piece)
        if (size := size + len(piece)) > MAX_PAGE_BYTES:
            raise PageError(f"it is over the limit of {MAX_PAGE_BYTES // 1_000_000} MB for a page")
    return b"".join(pieces)


def files_in(folder: str, kinds: Iterable[Collection[str]] = PAGE_SUFFIXES) -> list[str]:
    """The files of the first kind of suffix that the folder has."""
    files: list[str] = []
    for parent, folders, names in os.walk(folder):
        stems = {name.rpartition(".")[0] for name in names} if folders else ()
        parts = [name for name in folders if (found := _PARTS_FOLDER.fullmatch(name)) and found[1] in stems]
        folders[:] = [name for name in folders if name[0] != "." and name not in (*NO_PAGES, *parts)]
        files += (os.path.join(parent, name) for name in names if name[0] != ".")
    for suffixes in kinds:
        if chosen := [file for file in files if os.path.splitext(file.lower().removesuffix(".gz"))[1] in suffixes]:
            return sorted(chosen, key=natural_order)
    return []


def natural_order(path: str) -> tuple[list[str | int], str]:
    """Puts page2 before page10."""
    pieces = re.split(r"([0-9]+)", path.casefold())
    return [int(piece) if number % 2 else piece for number, piece in enumerate(pieces)], path
