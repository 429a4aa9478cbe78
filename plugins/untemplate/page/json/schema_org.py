"""Brings JSON-LD into one form, however a page orders, types, nests and links its items."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence
from typing import Any

from untemplate.page.json.frameworks import containers

Item = dict[str, Any]

# One site uses several types of a family, for pages of one template.
_FAMILIES = {
    "Article": re.compile(r".*Article|.*BlogPosting|Report"),
    "Event": re.compile(r".*Event|Festival"),
    "Product": re.compile(r"Product(?:Group|Model)|IndividualProduct"),
    "WebPage": re.compile(r"(?:Item|About|Profile|MedicalWeb)Page"),
}
SECTIONS = "@sections"  # the names of the sections that a step opens
LISTINGS = frozenset({"ItemList", "OfferCatalog", "CollectionPage", "SearchResultsPage"})
FURNITURE = frozenset(
    {"WebSite", "WebPage", "BreadcrumbList", "SiteNavigationElement", "ImageObject", "SearchAction", "FAQPage"}
    | {"WPHeader", "WPFooter", "WPSideBar", "Thing"}
)
_PUBLISHERS = frozenset({"Organization", "NewsMediaOrganization", "Corporation", "OnlineStore", "Person"})
_IDENTITY = ("id", "sku", "startDate")  # namesakes that differ in these are different things
_WORD = re.compile(r"[^\W_]+")
_TITLE = re.compile(r"<(title|h1)\b[^<>]*>((?:[^<]++|<(?!/?(?:title|h1)\b)){0,200}+)</\1", re.I | re.S)
_SHARED_TITLE = re.compile(r"<meta [^<>]*og:title[^<>]*>")
_CONTENT = re.compile(r"""content=(["'])(.*?)\1""")
NAMED_IN_TITLE = 0.5  # the share of a name's words; titles are often reworded for search engines


def by_type(blocks: Sequence[Any]) -> dict[str, list[Item]]:
    """The top items. A reference by `@id` is replaced with its item, and a recipe's sections with their steps."""
    objects = [each for each in containers(list(blocks)) if isinstance(each, dict)]
    known = {each["@id"]: each for each in objects if isinstance(each.get("@id"), str) and not _is_reference(each)}

    def settled(value: Any) -> Any:
        if isinstance(value, list):
            return [step for inner in value for step in _listed(settled(inner))]
        if not isinstance(value, dict):
            return value
        if value.get("@type") in ("HowToSection", "HowToStep") and "itemListElement" in value:
            steps = _listed(settled(value["itemListElement"]))
            if steps and isinstance(steps[0], dict):
                steps[0] = steps[0] | {SECTIONS: [value.get("name"), *_listed(steps[0].get(SECTIONS))]}
            return steps
        return known.get(value["@id"], value) if _is_reference(value) else value

    for each in objects:
        each.update({key: settled(value) for key, value in each.items()})
    tops = [item for block in blocks for item in _listed(block) if isinstance(item, dict)]
    for key in ("@graph", "mainEntity"):
        tops += [item for top in tops for item in _listed(top.get(key)) if isinstance(item, dict)]
    found: dict[str, list[Item]] = {}
    for item in {id(top): top for top in tops}.values():
        for name in dict.fromkeys(_family(name) for name in _listed(item.get("@type")) if isinstance(name, str)):
            found.setdefault(name, []).append(item)
    return found


def subjects(items: dict[str, list[Item]], markup: str) -> dict[str, Item]:
    """For each type, the item that is about the page itself: the only one, or the one that its title names."""
    found = {name: rivals[0] if len(rivals) == 1 else titled(rivals, markup) for name, rivals in items.items()}
    return {name: item for name, item in found.items() if item}


def titled(rivals: Sequence[Item], markup: str) -> Item | None:
    """Objects of one name, or of none, are parts of one: a widget adds a product's rating in a block of its own."""
    title = title_of(markup) if rivals else ""
    best = max(rivals, key=lambda item: (_named_in(item, title), len(_name(item)), len(item)), default={})
    namesakes = [item for item in rivals if _name(item) in (_name(best), "")]
    parts = [
        item
        for item in namesakes
        if all(item.get(key, best.get(key)) == best.get(key, item.get(key)) for key in _IDENTITY)
    ]
    if not _name(best) or (len(parts) < len(rivals) and (len(parts) < len(namesakes) or _named_in(best, title) < 1)):
        return None
    return {key: value for item in sorted(parts, key=len) for key, value in item.items()}


def main_type(found: dict[str, Item], markup: str) -> str | None:
    """Which of the page's subjects it is about. A page that lists things has none."""
    anywhere = title_of(markup)
    heading = _words(" ".join(text for tag, text in _TITLE.findall(markup) if tag.lower() == "h1"))
    named = [
        name
        for name, item in found.items()
        if name not in FURNITURE | LISTINGS
        and (_named_in(item, heading) == 1 if name in _PUBLISHERS else _named_in(item, anywhere) >= NAMED_IN_TITLE)
    ]
    # Blogs call every page an article, whatever else it is.
    best = max(named, key=lambda name: (name not in _PUBLISHERS, name != "Article", len(found[name])), default=None)
    if best is None or found.keys() & {"CollectionPage", "SearchResultsPage"}:
        return None
    listed = sum(len(_listed(found[name].get("itemListElement"))) for name in LISTINGS & found.keys())
    return best if listed < len(found[best]) else None


def title_of(markup: str) -> str:
    """The words of a page's titles and top headings."""
    shared = (content[2] for tag in _SHARED_TITLE.findall(markup) if (content := _CONTENT.search(tag)))
    return _words(" ".join([*(text for _, text in _TITLE.findall(markup)), *shared]))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _is_reference(item: Item) -> bool:
    return isinstance(item.get("@id"), str) and item.keys() <= {"@id", "@type"}


def _family(type_name: str) -> str:
    name = re.split("[/:#]", type_name)[-1]
    name = name[:1].upper() + name[1:]
    return next((family for family, members in _FAMILIES.items() if members.fullmatch(name)), name)


def _name(item: Item) -> str:
    return next((name for key in ("headline", "name", "title") if isinstance(name := item.get(key), str)), "")


def _words(text: str) -> str:
    return " ".join(_WORD.findall(html.unescape(re.sub(r"<[^<>]*>", " ", text)).casefold()))


def _named_in(item: Item, title: str) -> float:
    words = _words(_name(item)).split()
    spaced = f" {title} "
    return sum((f" {word} " if word.isascii() else word) in spaced for word in words) / len(words) if words else 0.0
