"""The value that a field has on a node: its text, an attribute, or the address that it leads to."""

from __future__ import annotations

import re

from untemplate.model.page import Page
from untemplate.model.template import Field
from untemplate.model.tree import Node, joined

ADDRESS_ATTRIBUTES = frozenset({"href", "src"})
_LAZY_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-lazy")
_PLACEHOLDER = re.compile(
    r"^data:|(?:^|/)(?:placeholder|blank|spacer|pixel|loading|lazy|transparent|1x1)(?:[-_]?(?:image|img|load))?\.\w+(?:\?.*)?$",
    re.I,
)
_CANDIDATE = re.compile(r"\s*(\S*[^\s,])(?:\s+(\d+(?:\.\d+)?)[wx])?\s*(?:,|$)")


def value_of(field: Field, nodes: list[Node], page: Page) -> str | None:
    node = nodes[0]
    if field.attribute is None:
        return node.text if len(nodes) == 1 else " ".join(joined(nodes).split())
    value = image_address(node) if field.attribute == "src" and node.tag == "img" else node.attr(field.attribute)
    if value and field.attribute in ADDRESS_ATTRIBUTES:
        return None if value.lstrip().lower().startswith("javascript:") else page.absolute(value)
    return " ".join(value.split()) if value else None


def image_address(image: Node) -> str | None:
    """The picture that a reader ends up seeing, not the placeholder that lazy loading leaves in `src`."""
    for name in _LAZY_SOURCES:
        if (address := (image.attr(name) or "").strip()) and not address.startswith("data:"):
            return address
    if (address := (image.attr("src") or "").strip()) and not _PLACEHOLDER.search(address):
        return address
    picture = image.parent.element if image.parent and image.parent.tag == "picture" else None
    for element in (image.element, *(picture.select("source") if picture else ())):
        if element and (candidates := element.attr("data-srcset") or element.attr("srcset")):
            sized: list[tuple[float, str]] = [
                (float(size or 1), address) for address, size in _CANDIDATE.findall(candidates)
            ]
            if sized and not (largest := max(sized)[1]).startswith("data:"):
                return largest
    return None if address.startswith("data:") else address
