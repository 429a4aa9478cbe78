"""The value that a field has on a node: its text, an attribute, or the address that it leads to."""

from __future__ import annotations

import re

from untemplate.model.page import Page
from untemplate.model.template import Field
from untemplate.model.tree import Node, joined
from untemplate.page.drawn import READERS

ADDRESS_ATTRIBUTES = frozenset({"href", "src"})
_LAZY_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-lazy")
_LAZY_BACKGROUNDS = ("data-bg", "data-background", "data-background-image", "data-bg-src", "data-image-src")
LINK_ATTRIBUTES = ("data-href", "data-url", "data-link", "onclick")
PICTURE_ATTRIBUTES = (*_LAZY_BACKGROUNDS, "data-src", "style")
_PLACEHOLDER = re.compile(
    r"^data:|(?:^|/)(?:placeholder|blank|spacer|pixel|loading|lazy|transparent|1x1)(?:[-_]?(?:image|img|load))?\.\w+(?:\?.*)?$",
    re.I,
)
_CANDIDATE = re.compile(r"\s*(\S*[^\s,])(?:\s+(\d+(?:\.\d+)?)[wx])?\s*(?:,|$)")
# "false", "1" and "{{src}}" are flags and blanks in a script's template.
_ADDRESS = re.compile(r"(?!data:|javascript:|#)(?![^{]*\{[{\w])(?=[^/?]*[/?]|.*\.[a-z]\w{1,4}$).+", re.I | re.S)
_CSS_ADDRESS = re.compile(r"""url\(\s*(?:"([^"]*)"|'([^']*)'|([^)]*))\s*\)""", re.IGNORECASE)
# A whole literal: an address that the script puts together from pieces can't be known without running it.
_GOES_TO = re.compile(
    r"""(?:\blocation(?:\.href)?\s*=|\blocation\.(?:assign|replace)\s*\(|\bopen\s*\()\s*"""
    r"""(["'`])((?:(?!\1|\$\{)[^\\]|\\.)+)\1\s*(?:[,;)}]|$)"""
)


def value_of(field: Field, nodes: list[Node], page: Page) -> str | None:
    node = nodes[0]
    if field.attribute is None:
        if len(nodes) > 1:
            return node.tidied(joined(nodes))
        return node.text if field.drawn is None else READERS[field.drawn](node)
    if field.attribute in ADDRESS_ATTRIBUTES:
        address = image_address(node) if field.attribute == "src" else link_address(node)
        return page.absolute(address) if address else None
    value = node.attr(field.attribute)
    return node.tidied(value) if value else None


def link_address(node: Node) -> str | None:
    """Where a click leads: a link's own address, or the one that a script would open."""
    written = (node.attr("href") or "").strip()
    is_script = written[:11].lower() == "javascript:"
    if written not in ("", "#", "#!") and not is_script:
        return written
    for name in LINK_ATTRIBUTES[:-1]:
        if _ADDRESS.fullmatch(address := (node.attr(name) or "").strip()):
            return address
    if found := _GOES_TO.search(node.attr("onclick") or "") or _GOES_TO.search(written):
        return re.sub(r"\\([/'\"])", r"\1", found[2])
    return None if is_script else written


def image_address(image: Node) -> str | None:
    """The picture that a reader ends up seeing, not the placeholder that lazy loading leaves in `src`."""
    if image.tag != "img":
        return image.attr("src") or _background(image)
    for name in _LAZY_SOURCES:
        if _ADDRESS.fullmatch(address := (image.attr(name) or "").strip()):
            return address
    if (address := (image.attr("src") or "").strip()) and not _PLACEHOLDER.search(address):
        return address
    if largest := largest_source(image):
        return largest[0]
    return _background(image) or (None if address.startswith("data:") else address)


def largest_source(image: Node) -> tuple[str, float] | None:
    """Of its `srcset`, with the width or the density that is given for it."""
    picture = image.parent.element if image.parent and image.parent.tag == "picture" else None
    for element in (image.element, *(picture.select("source") if picture else ())):
        if element and (candidates := element.attr("data-srcset") or element.attr("srcset")):
            sized = [(float(size or 1), address) for address, size in _CANDIDATE.findall(candidates)]
            if sized and not (largest := max(sized))[1].startswith("data:"):
                return largest[1], largest[0]
    return None


def _background(node: Node) -> str | None:
    for name in PICTURE_ATTRIBUTES:
        written = (node.attr(name) or "").strip()
        addresses = ["".join(found).strip() for found in _CSS_ADDRESS.findall(written)]
        if name == "style":
            addresses *= "background" in written.lower() or "--" in written
        elif not addresses and (name != "data-src" or re.search(r"\.(?:jpe?g|png|webp|avif|gif)\b", written, re.I)):
            addresses = [written]
        for address in addresses:
            if _ADDRESS.fullmatch(address) and not _PLACEHOLDER.search(address):
                return address
    return None
