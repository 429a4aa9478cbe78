"""WEIDJ (Sabri and Man 2019): a table of the content images of one site or many, with noise filtered and twins merged.

The first round lists each page's images. The round `images` downloads those that the markup doesn't give away as
noise, and describes each. The paper names no rules, so they and the model are ours; it also reads no JSON from the
page, and merges by file name where this merges by content and by what an address says of a size.
"""

from __future__ import annotations

import hashlib
import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from untemplate.crawling.guards import host_of
from untemplate.hookspecs import PluginOptions, hookimpl
from untemplate.learning import fitted
from untemplate.model.errors import RunError
from untemplate.model.fetching import LINK, PARENT_URL, SECONDS, FetchJob, Notice
from untemplate.model.image_template import ImageTemplate
from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.model.wrapper import Source
from untemplate.templates.image import records as image_records
from untemplate.templates.image import roles
from untemplate.templates.image.pictures import repeated_in
from untemplate.templates.image.sizes import rendition

Row: TypeAlias = Mapping[str, Any]

further_round = "images"
further_columns = {
    "address": "image",
    "page": "url",
    "alt": "text",
    "caption": "text",
    "format": "text",
    "width": "integer",
    "height": "integer",
    "bytes": "integer",
    "sha256": "text",
    "seconds": "decimal",
    "duplicates": "image",
    "file": "text",
}
further_lists = ("duplicates",)

MODEL = "picture"
MIN_FRAME_PAGES = 5  # an image on nearly all of so many pages of a site belongs to its template
MIN_FRAME_SHARE = 0.9  # not all, since an error page lacks the frame

_SIGNATURES = {
    "jpeg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "avif": rb"....ftypavi[fs]",
    "heic": rb"....ftyp(?:hei[cx]|mif1)",
    "tiff": rb"II\*\x00|MM\x00\*",
    "bmp": rb"BM....\x00\x00",
    "ico": rb"\x00\x00\x01\x00",
    "svg": rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^>]*>\s*)*<svg",
}


class Options(PluginOptions):
    rules: bool = True
    """Filter logos, icons, trackers and adverts, and merge images with the same bytes. `false` keeps all."""
    store: str | None = None
    """A folder, relative to the spec, or an object store address, where each image is kept as `SHA256.FORMAT`."""


@hookimpl
def induce(options: Options, task: Induction) -> list[Candidate]:
    """Nothing needs to be learned, so a sample with no image gives the same columns as any other."""
    are_described = task.pages[0].content_type == image_records.DESCRIPTION
    template = ImageTemplate()
    if options.rules and not are_described:
        model = fitted.model(MODEL)
        template = ImageTemplate(model.weights, model.bias, repeated_in(task.pages))
    found = [(at, record) for at, page in enumerate(task.pages) for record in image_records.records(template, page)]
    found = found or [(0, Record({}))]
    names = ["address", "alt", "caption", "found_in", *(["filtered_as", "duplicate_of"] if options.rules else [])]
    if are_described:
        names = list(further_columns)
    drafts = [
        Draft(
            template,
            Source(name),
            [record.values.get(name) for _, record in found],
            many=name in further_lists,
            attribute="src" if name in ("address", "duplicate_of") else None,
            worth=1.0,
            name=name,
        )
        for name in names
    ]
    return [Candidate("images", template, drafts, [number for number, _ in found], score=1.0)]


def download(
    options: Options, job: FetchJob, rows: Iterable[Row], fetch: Callable[[FetchJob, Mapping[str, str]], Iterable[Any]]
) -> Iterator[Page | Notice]:
    """The pages of the round `images`: a description of each image that is kept, and each download that failed."""
    rows = list(rows)
    wanted, filtered = _sift(rows, options.rules)
    smaller = _merge_sizes(rows, wanted, filtered) if options.rules else defaultdict(list)
    found = len(wanted) + filtered.total()
    store = _Store(options.store, job)
    kept: dict[str, tuple[Page, dict[str, Any]]] = {}
    parents = {address: row["_url"] for address, row in wanted.items()}
    for page in fetch(replace(job, earlier=lambda url: store.complete(job.earlier(url))), parents):
        if not isinstance(page, Page) or page.error or page.status >= 400:
            yield page
            continue
        row, facts = wanted[page.meta[LINK]], _facts(page)
        if facts is None and row.get("found_in") == "json":
            filtered["no image"] += 1
        elif facts is None:
            yield replace(page, error=f"this is no image, but {page.content_type or 'of an unknown type'}")
        elif options.rules and (noise := _noise(facts, row)):
            filtered[noise] += 1
        elif options.rules and facts["sha256"] in kept:
            filtered["duplicate"] += 1
            first = kept[facts["sha256"]][1]
            first["duplicates"] += [row["address"], *smaller[row["address"]]]
            first |= {name: first[name] or row.get(name) for name in ("alt", "caption")}
        else:
            facts |= {name: row.get(name) for name in ("address", "alt", "caption")}
            facts |= {
                "page": page.meta[PARENT_URL],
                "duplicates": smaller[row["address"]],
                "file": store.put(page, facts),
            }
            kept[facts["sha256"] if options.rules else row["address"]] = replace(page, body=b""), facts
    for page, facts in kept.values():
        texts = {name: value if value is None or name == "duplicates" else str(value) for name, value in facts.items()}
        yield replace(page, body=json.dumps(texts).encode(), content_type=image_records.DESCRIPTION)
    kinds = ", ".join(f"{count} {kind}" for kind, count in filtered.most_common())
    missed = found - len(kept) - filtered.total()
    yield Notice(
        f"images: {found} found, {len(kept)} retrieved, {filtered.total()} filtered"
        + (f" ({kinds})" if kinds else "")
        + (f", {missed} not fetched" if missed else "")
    )


def _sift(rows: Iterable[Row], rules: bool) -> tuple[dict[str, Row], Counter[str]]:
    """The addresses to download, each with its first row that isn't noise, and a count of the others by kind."""
    first: dict[str, Row] = {}
    shown: Counter[str] = Counter()
    pages: dict[str | None, set[str]] = defaultdict(set)
    for row in rows:
        if "address" not in row:
            raise RunError("`images` needs the column `address`; don't rename or drop it")
        address = row["address"]
        if address not in first or (first[address].get("filtered_as") and not row.get("filtered_as")):
            first[address] = row
        shown[address] += 1
        pages[host_of(row["_url"])].add(row["_url"])
    wanted, filtered = {}, Counter[str]()
    for address, row in first.items():
        everywhere = shown[address] >= max(MIN_FRAME_PAGES, MIN_FRAME_SHARE * len(pages[host_of(row["_url"])]))
        if rules and (row.get("filtered_as") or everywhere):
            filtered[row.get("filtered_as") or "frame"] += 1
        else:
            wanted[address] = row
    return wanted, filtered


def _merge_sizes(rows: list[Row], wanted: dict[str, Row], filtered: Counter[str]) -> dict[str, list[str]]:
    """The smaller sizes of each wanted picture. Those that another page has a larger size of leave `wanted`."""
    sized = (address for address, row in wanted.items() if "duplicate_of" in row)
    names = {each: (host_of(wanted[each]["_url"]), wanted[each].get("alt"), rendition(each).picture) for each in sized}
    on_one_page = Counter((name, wanted[each]["_url"]) for each, name in names.items())
    apart = {name for (name, _), count in on_one_page.items() if count > 1}  # that page knew them to differ
    names = {each: (*name[:2], each) if name in apart else name for each, name in names.items()}
    largest = {names[each]: each for each in sorted(names, key=lambda each: -rendition(each).width)[::-1]}
    larger = {row["address"]: row.get("duplicate_of") for row in rows if row.get("duplicate_of")}
    smaller: dict[str, list[str]] = defaultdict(list)
    for address in dict.fromkeys(row["address"] for row in rows):
        own = address if address in names else larger.get(address)
        if own in names and (kept := largest[names[own]]) != address:
            smaller[kept].append(address)
            if wanted.pop(address, None):
                filtered[image_records.DUPLICATE] += 1
    return smaller


def _facts(page: Page) -> dict[str, Any] | None:
    """What the bytes say, or what they said in the last run if the site reports no change. None for no image."""
    import imagesize

    if page.content_type == image_records.DESCRIPTION:
        return dict(json.loads(page.body))
    kind = next((kind for kind, start in _SIGNATURES.items() if re.match(start, page.body[:2000], re.DOTALL)), None)
    if kind is None:
        return None
    width, height = (round(side) if side > 0 else None for side in imagesize.get(io.BytesIO(page.body)))
    digest, seconds = hashlib.sha256(page.body).hexdigest(), f"{page.meta.get(SECONDS, 0):.4f}"
    return {
        "format": kind,
        "width": width,
        "height": height,
        "bytes": len(page.body),
        "sha256": digest,
        "seconds": seconds,
    }


def _noise(facts: Row, row: Row) -> str | None:
    if facts["format"] == "ico":
        return "icon"
    if row.get("caption") and row.get("found_in") == "dom" and int(facts["width"] or 0) > roles.MAX_ICON_SIDE:
        return None
    return roles.by_size(int(facts["width"]), int(facts["height"])) if facts["width"] and facts["height"] else None


class _Store:
    """Keeps files by their hash, if the spec asks for it."""

    def __init__(self, place: str | None, job: FetchJob) -> None:
        import fsspec

        self.place = place and (place if "://" in place else str((job.folder / place).expanduser())).rstrip("/")
        self.files = fsspec.url_to_fs(self.place)[0] if self.place else None

    def complete(self, earlier: Page | None) -> Page | None:
        """An earlier description spares a download only if its file is here."""
        if earlier is None or earlier.content_type != image_records.DESCRIPTION:
            return None
        return earlier if not self.files or self.files.exists(self._path(json.loads(earlier.body))) else None

    def put(self, page: Page, facts: Row) -> str | None:
        if not self.files:
            return None
        path = self._path(facts)
        try:
            if not self.files.exists(path):
                self.files.makedirs(self.place, exist_ok=True)
                self.files.pipe_file(f"{path}.part", page.body)
                self.files.mv(f"{path}.part", path)
        except OSError as error:
            raise RunError(f"the image can't be stored at {path}: {error}") from error
        return path

    def _path(self, facts: Row) -> str:
        return f"{self.place}/{facts['sha256']}.{facts['format']}"
