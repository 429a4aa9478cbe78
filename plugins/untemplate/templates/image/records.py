"""Reads an `ImageTemplate`: the images that a page shows or names in its JSON, each with what its markup says of it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.model.tree import Node
from untemplate.page.field_values import image_address
from untemplate.page.frame import FRAME_TAGS, MASTHEAD
from untemplate.page.json.blocks import is_json
from untemplate.page.json.blocks import objects as json_objects
from untemplate.values.addresses import IMAGE_FILE

DESCRIPTION = "application/vnd.untemplate.image+json"  # a page that holds one downloaded image's record
MAX_TRACKER_SIDE = 3  # pixels
MAX_ICON_SIDE = 64  # the smallest thumbnails of content are larger
MAX_ELONGATION = 7  # a longer strip is a rule, a border or a banner

_ADVERT_SIZES = {(728, 90), (468, 60), (320, 50), (970, 90), (970, 250), (160, 600), (120, 600), (300, 600), (336, 280)}
_NAMED = {
    "logo": re.compile(r"(?<![a-z])logos?(?![a-z])"),
    "icon": re.compile(r"(?<![a-z])(?:(?:fav)?icons?|sprites?|avatars?|emoji|spinner|spacer)(?![a-z])"),
    "advert": re.compile(r"(?<![a-z])(?:ads?|adverts?|advertisement|adserver|doubleclick|sponsor(?:ed|s)?)(?![a-z])"),
}
_ADVERT_BOX = re.compile(r"(?i)(?:^|\s)(?:ads?|advert\w*|sponsor\w*|ad[-_](?:slot|unit|box|banner|container))(?:\s|$)")
_PHOTO = re.compile(r"(?i)\.jpe?g$")
_IMAGE_KEY = re.compile(r"(?i)(?:image|photo|picture|thumbnail|logo)s?(?:_?(?:url|src))?$")
_ADDRESS = re.compile(r"(?:https?:)?/\S+")
_BACKGROUND = re.compile(r"""background(?:-image)?\s*:[^;]*?url\(\s*["']?([^"')]+)""", re.I)


def records(page: Page) -> list[Record]:
    if page.content_type == DESCRIPTION:
        return [Record(json.loads(page.body))]
    found: dict[str, Record] = {}
    # Only a saved page may show a file.
    beginnings = ("http://", "https://", *(("file:", "/") if page.url.startswith("file:") else ()))
    for written, record in (*_shown(page), *_in_json(page)):
        address = page.absolute(written) or ""
        if address.startswith(beginnings):
            known = found.setdefault(address, record).values
            known["address"] = address
            for name in ("alt", "caption"):
                known[name] = known[name] or record.values[name]
            if record.nodes and record.values["filtered_as"] is None:  # such as a picture that the menu shows too
                known["filtered_as"] = None
    return list(found.values())


def noise_by_size(width: int, height: int) -> str | None:
    """What an image of this size is, unless it may be content."""
    if max(width, height) <= MAX_TRACKER_SIDE:
        return "tracker"
    if max(width, height) <= MAX_ICON_SIDE:
        return "icon"
    if (width, height) in _ADVERT_SIZES:
        return "advert"
    return "decoration" if max(width, height) > MAX_ELONGATION * min(width, height) else None


def _record(found_in: str, alt: Any, caption: Any, noise: str | None, *nodes: Node) -> Record:
    alt, caption = (" ".join(text.split()) or None if isinstance(text, str) else None for text in (alt, caption))
    return Record({"alt": alt, "caption": caption, "found_in": found_in, "filtered_as": noise}, list(nodes))


def _shown(page: Page) -> Iterator[tuple[str, Record]]:
    if is_json(page):
        return
    for node in page.root.walk():
        background = _BACKGROUND.search(node.attr("style") or "")
        address = image_address(node) if node.tag == "img" else node.attr("poster") or (background and background[1])
        if address:
            caption, alt = _caption(node), node.attr("alt") or node.attr("aria-label")
            noise = None if caption else _noise(node, address)
            yield address, _record("dom", alt, caption or node.attr("title"), noise, node)


def _caption(image: Node) -> str | None:
    """The caption of the nearest box around the image that holds no other."""
    for box in list(image.ancestors())[:5]:
        if box.element is not None:
            caption = box.element.select_one("figcaption, [class*=caption i]:not(:has(img))")
            if box.tag == "body" or (box.tag != "figure" and len(box.element.select("img")) > 1):
                return None
            if caption is not None and (box.tag == "figure" or caption.closest("figure") is None):
                return str(caption.text)
    return None


def _noise(image: Node, address: str) -> str | None:
    above = list(image.ancestors())
    sides = [(image.attr(side) or "").removesuffix("px") for side in ("width", "height")]
    size = noise_by_size(*map(int, sides)) if all(side.isdecimal() and len(side) < 6 for side in sides) else None
    # A lazy image's size attributes may be its placeholder's, or only its proportions.
    if size and address == (image.attr("src") or "").strip():
        return size
    if any(_ADVERT_BOX.search(_names(box)) or "sponsored" in (box.attr("rel") or "") for box in above):
        return "advert"
    if named := _named(" ".join(map(_names, (image, *above[:2]))), address):
        return named
    in_frame = any(box.tag == MASTHEAD or box.tag in FRAME_TAGS for box in above)
    return "frame" if in_frame and not any(box.tag in ("article", "main", "li") for box in above) else None


def _names(node: Node) -> str:
    return "" if node.tag in ("body", "html") else f"{node.attr('class') or ''} {node.attr('id') or ''}"


def _named(names: str, address: str) -> str | None:
    """By its markup's names and its path. A photograph's path says what it shows ("logo-shirt.jpg"), not its role."""
    try:
        path = urlsplit(address).path
    except ValueError:
        path = ""
    # A hash is cut into words too, and "ad" is among them often enough.
    words = "" if _PHOTO.search(path) else re.sub(r"/ad/(?=[0-9a-f]{2})|\w*\d\w*ad\w*|ad\d\w*", "/", path)
    return next((kind for kind, pattern in _NAMED.items() if pattern.search(f"{names} {words}".lower())), None)


def _is_image_in_json(key: str, text: str) -> bool:
    """A key alone doesn't vouch for an address with a fragment, which is how JSON-LD names its items."""
    return bool(_ADDRESS.fullmatch(text) and (IMAGE_FILE.search(text) or (_IMAGE_KEY.search(key) and "#" not in text)))


def _in_json(page: Page) -> Iterator[tuple[str, Record]]:
    for owner in json_objects(page):
        for key, value in owner.items():
            for item in value if isinstance(value, list) else [value]:
                # In {"image": {"url": ...}} the outer key says what the address is.
                holder = item if isinstance(item, dict) else owner
                address = (item.get("contentUrl") or item.get("url") or item.get("src")) if holder is item else item
                if isinstance(address, str) and _is_image_in_json(key, address):
                    alt = holder.get("alt") or holder.get("altText")
                    caption = holder.get("caption") or holder.get("title") or holder.get("name")
                    yield address, _record("json", alt, caption, _named(key, address))
