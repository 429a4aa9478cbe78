"""Each place at which a page shows an image, or names one in its JSON."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from untemplate.model.page import Page
from untemplate.model.tree import LINE, Node
from untemplate.page.field_values import image_address, largest_source
from untemplate.page.json.blocks import blocks, is_json
from untemplate.templates.image import roles
from untemplate.templates.image.sizes import AS_UPLOADED, size_named
from untemplate.values.addresses import IMAGE_FILE

_IMAGE_KEY = re.compile(r"(?i)(?:image|photo|picture|thumbnail|logo)s?(?:_?(?:url|src))?$")
_ADDRESS = re.compile(r"(?:https?:)?/\S+")
_OTHER_FILE = re.compile(
    r"(?i)\.(?:mp4|m4v|webm|mov|m3u8|mpd|ogv|mp3|pdf|html?|js|css|glb|usdz)(?:$|[?#])|//(?:[\w-]+\.)?(?:youtu|vimeo\.)"
)
_VIDEO = re.compile(r"(?i)^video")
_BACKGROUND = re.compile(r"""background(?:-image)?\s*:[^;]*?url\(\s*["']?([^"')]+)""", re.I)
_ZOOM = re.compile(r"data-.*(?:zoom|large|full|hi-?res|big)")


@dataclass(eq=False)
class Sighting:
    written: str
    address: str
    alt: str | None
    caption: str | None
    node: Node | None = None
    is_captioned: bool = False  # by a caption that is shown
    larger: tuple[tuple[str, float], ...] = ()  # other addresses that the markup gives for it, each with its width
    keys: tuple[str, ...] = ()  # the way to it in the JSON, from the block's name
    holder: int = 0  # the identity of the JSON list that it is an item of, or a part of an item of

    @cached_property
    def place(self) -> Hashable:
        """What the pictures of one gallery or one list have in common."""
        if self.node is None:
            return self.holder or self, self.keys[-1]
        boxes = [box for box in roles.boxes(self.node) if box.tag != LINE]
        classes = (re.sub(r"\d+", "", (box.attr("class") or "").strip().partition(" ")[0]) for box in boxes[4:])
        return *(box.tag for box in boxes), *classes

    @property
    def link(self) -> str | None:
        return next((box.attr("href") for box in roles.boxes(self.node) if box.tag == "a"), None) if self.node else None


def sightings(page: Page) -> list[Sighting]:
    # Only a saved page may show a file.
    beginnings = ("http://", "https://", *(("file:", "/") if page.url.startswith("file:") else ()))
    return [each for each in (*_shown(page), *_in_json(page)) if each.address.startswith(beginnings)]


def _shown(page: Page) -> Iterator[Sighting]:
    for node in () if is_json(page) else page.root.walk():
        background = _BACKGROUND.search(node.attr("style") or "")
        written = image_address(node) if node.tag == "img" else node.attr("poster") or (background and background[1])
        if written:
            caption, alt = _words(_caption(node)), _words(node.attr("alt") or node.attr("aria-label"))
            larger = tuple((address, width) for each, width in _larger(node) if (address := page.absolute(each)))
            title = _words(node.attr("title"))
            yield Sighting(written, page.absolute(written) or "", alt, caption or title, node, bool(caption), larger)


def _larger(image: Node) -> Iterator[tuple[str, float]]:
    if image.tag == "img" and (largest := largest_source(image)):
        yield largest
    link = next((box for box in list(image.ancestors())[:4] if box.tag == "a"), None)
    named = [image.attr(name) for name in image.attribute_names if _ZOOM.match(name)]
    for written in (*named, link and link.attr("href")):
        # A wiki's page about a picture is called File:Heron.jpg.
        if written and IMAGE_FILE.search(written) and not re.search(r"[\s{]|/\w+:[^/]+$", written):
            yield written, float("inf")


def _caption(image: Node) -> str | None:
    """The caption of the nearest box around the image that holds no other."""
    for box in list(image.ancestors())[:5]:
        if box.element is not None:
            if box.tag == "body" or (box.tag != "figure" and len(box.element.select("img")) > 1):
                return None
            caption = box.element.select_one("figcaption, [class*=caption i]:not(:has(img))")
            if caption is not None and (box.tag == "figure" or caption.closest("figure") is None):
                return str(caption.text)
    return None


def _in_json(page: Page) -> Iterator[Sighting]:
    pending: list[tuple[Any, tuple[str, ...], int]] = [(it, (name,), 0) for name, it in reversed(blocks(page).items())]
    seen: set[int] = set()  # references may have made it cyclic
    while pending:
        owner, keys, holder = pending.pop()
        if id(owner) in seen or not isinstance(owner, dict | list):
            continue
        seen.add(id(owner))
        if isinstance(owner, list):
            pending += [(item, keys, id(owner)) for item in reversed(owner)]
            continue
        pending += [(value, (*keys[-7:], key), holder) for key, value in reversed(owner.items())]
        sizes = _sizes(owner, page)
        for key, value in owner.items():
            for item in value if isinstance(value, list) else [value]:
                # In {"image": {"url": ...}} the outer key says what the address is.
                about = item if isinstance(item, dict) else owner
                written = (item.get("contentUrl") or item.get("url") or item.get("src")) if about is item else item
                if isinstance(written, str) and _is_image(key, written, about):
                    alt = _words(about.get("alt") or about.get("altText"))
                    caption = _words(about.get("caption") or about.get("title") or about.get("name"))
                    among = id(value) if isinstance(value, list) else holder
                    address, larger = page.absolute(written) or "", tuple(sizes.values()) if key in sizes else ()
                    yield Sighting(written, address, alt, caption, larger=larger, keys=(*keys, key), holder=among)


def _sizes(owner: dict[str, Any], page: Page) -> dict[str, tuple[str, float]]:
    """In {"thumb": ..., "large": ...} the keys tell sizes of one picture."""
    files = {key: value for key, value in owner.items() if isinstance(value, str) and IMAGE_FILE.search(value)}
    widths = {key: width for key in files if (width := size_named(key))}
    if len(files) == 2 and list(widths.values()) == [size_named("thumb")] and not any(map(roles.is_ornament, files)):
        widths = dict.fromkeys(files, AS_UPLOADED) | widths
    return {key: (page.absolute(files[key]) or "", width) for key, width in widths.items() if len(widths) > 1}


def _is_image(key: str, text: str, about: dict[str, Any]) -> bool:
    """A key alone doesn't vouch for an address with a fragment, which is how JSON-LD names its items."""
    if not _ADDRESS.fullmatch(text):
        return False
    if IMAGE_FILE.search(text):
        return True
    is_video = "thumb" not in key.lower() and _VIDEO.match(str(about.get("@type") or about.get("type")))
    return bool(_IMAGE_KEY.search(key)) and "#" not in text and not _OTHER_FILE.search(text) and not is_video


def _words(text: Any) -> str | None:
    return " ".join(text.split()) or None if isinstance(text, str) else None
