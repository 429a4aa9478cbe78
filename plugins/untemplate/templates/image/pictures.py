"""A page's pictures: its sightings, with those of one picture in several sizes put together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from untemplate.model.memo import per_page
from untemplate.model.page import Page
from untemplate.templates.image.sightings import Sighting, sightings
from untemplate.templates.image.sizes import AS_UPLOADED, rendition

MAX_SIZES = 8
MOST_PAGES = 0.7


@dataclass(eq=False)
class Picture:
    sightings: list[Sighting] = field(default_factory=list)
    widths: dict[str, float] = field(default_factory=dict)  # by address
    names: set[str] = field(default_factory=set)  # its addresses, less their sizes

    @property
    def address(self) -> str:
        """Of its largest size. A saved page's own copy comes first, since the others can't be fetched."""
        return max(self.widths, key=lambda address: (address.startswith("file:"), self.widths[address]))


@per_page
def pictures(page: Page) -> list[Picture]:
    found = sightings(page)
    leaders: dict[str, str] = {}
    namesakes = _namesakes(found)

    def leader(address: str) -> str:
        name = rendition(address).picture
        name = address.partition("?")[0] if name in namesakes else name
        while name in leaders:
            name = leaders[name]
        return name

    larger = _own_larger(found)
    for sighting in found:
        for address, _ in larger[sighting]:
            if (name := leader(address)) != (first := leader(sighting.address)):
                leaders[name] = first
    by_name: dict[str, Picture] = {}
    for sighting in found:
        picture = by_name.setdefault(leader(sighting.address), Picture())
        picture.sightings.append(sighting)
        own = picture.widths.setdefault(sighting.address, rendition(sighting.address).width)
        picture.names.add(rendition(sighting.address).picture)
        for address, stated in larger[sighting]:
            name, width = rendition(address)
            picture.names.add(name)
            # Where the addresses don't say which is larger, the markup does.
            if sighting.node is None:
                picture.widths[address] = AS_UPLOADED + stated
            elif width > own or (width == own and stated > 1 and address != sighting.address):
                picture.widths.setdefault(address, width + 1)
    return list(by_name.values())


def _namesakes(found: list[Sighting]) -> set[str]:
    """Names of pictures that differ after all: side by side, "rug-120x180.jpg" and "rug-160x230.jpg" are two rugs."""
    rows: dict[tuple[str, Hashable], dict[str, Sighting]] = {}
    for each in found:
        rows.setdefault((rendition(each.address).picture, each.place), {})[each.address.partition("?")[0]] = each
    return {name for (name, _), row in rows.items() if len(row) > 1 and _differ(list(row.values()))}


def _differ(row: list[Sighting]) -> bool:
    """A list of JSON may have each size of a picture, or each of its proportions."""
    if len({(each.alt, each.link) for each in row}) > 1:
        return True
    is_shown = row[0].node is not None
    return is_shown and len({rendition(each.address).width for each in row}) == 1


def _own_larger(found: list[Sighting]) -> dict[Sighting, list[tuple[str, float]]]:
    """An address that the markup gives for many different images is a placeholder, or their gallery's first."""
    shown: dict[str, set[str]] = {}
    for sighting in found:
        for address, _ in sighting.larger:
            shown.setdefault(address, set()).add(rendition(sighting.address).picture)
    return {
        each: [other for other in each.larger if len(shown[other[0]]) <= (2 if each.node else MAX_SIZES)]
        for each in found
    }


def repeated_in(pages: Sequence[Page]) -> tuple[str, ...]:
    """The names of the pictures that most of these pages have. A page that is given twice counts once."""
    distinct = {frozenset(name for picture in pictures(page) for name in picture.names) for page in pages}
    counts = Counter(name for names in distinct for name in names)
    return tuple(sorted(name for name, count in counts.items() if count >= max(2, MOST_PAGES * len(distinct))))
