"""What a page says of each of its pictures, as features of the model "picture": is it the page's own content?"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable
from functools import cached_property
from urllib.parse import urlsplit

from untemplate.model.page import Page
from untemplate.model.tree import Node
from untemplate.page.json.blocks import is_json, main_item
from untemplate.templates.image import roles
from untemplate.templates.image.pictures import Picture, pictures
from untemplate.templates.image.sightings import Sighting
from untemplate.templates.image.sizes import AS_UPLOADED, rendition
from untemplate.values.addresses import IMAGE_FILE

MIN_CARDS = 3
FEW_CARDS = 6
MAX_CARD_LEVELS = 8
MIN_LIST_SHARE = 0.1  # of the page's text
SMALL = 100  # pixels

_DRAWINGS = (".svg", ".gif", ".ico")
_LEAD = 'meta[property="og:image"], meta[name="og:image"], meta[name="twitter:image"], link[rel="image_src"]'
_ITEM_TYPE = re.compile(r"product|article|recipe|movie|video|book", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]{2,}")
_TOKEN = re.compile(r"\d{5,}|[a-z]{4,}")
_ASSETS = re.compile(
    r"/(?:assets?|static|themes?|layout|skins?|common|ui|build|templates?|css|cms|footer|header|menu)\w*/"
)


class Evidence:
    """`repeated` names the pictures that most of the site's sample pages have."""

    def __init__(self, page: Page, repeated: Collection[str] = ()) -> None:
        self._page, self._repeated, self._pictures = page, set(repeated), pictures(page)
        self._headings = [] if is_json(page) else [node for node in page.root.walk() if node.tag == "h1" and node.text]
        self._groups: dict[Hashable, dict[Picture, Sighting]] = defaultdict(dict)
        self._places = {each: each.place for picture in self._pictures for each in picture.sightings}
        for picture in self._pictures:
            for each in picture.sightings:
                self._groups[self._places[each]].setdefault(picture, each)
        self._teasers: dict[Sighting, bool] = {}
        self._cards = {place: _cards(list(group.values())) for place, group in self._groups.items()}

    def features(self, picture: Picture, sighting: Sighting) -> dict[str, float]:
        place, path = self._places[sighting], _path(sighting.address)
        group = self._groups[place]
        is_lead = picture in self._leads
        found = {
            "lead": is_lead,
            "not the lead of an item's page": self._is_item and bool(self._leads) and self._leads.isdisjoint(group),
            "named like a lead": not is_lead and not self._lead_tokens.isdisjoint(_TOKEN.findall(path)),
            "described as the title": self._like_title(sighting.alt or sighting.caption)
            * (not self.is_teaser(sighting)),
            "on most pages": not self._repeated.isdisjoint(picture.names),
            "beside those on most pages": sum(not self._repeated.isdisjoint(each.names) for each in group) / len(group),
            "a drawing's format": path.endswith(_DRAWINGS),
            "png among photos": self._has_photos and all(_path(it.address).endswith(".png") for it in group.values()),
            "among the site's assets": bool(_ASSETS.search(path)),
            "path of an ornament": roles.is_ornaments_path(path) and not sighting.is_captioned,
            "shown many times": sum(self._places[each] == place for each in picture.sightings) >= MIN_CARDS,
        }
        own = (
            self._shown(sighting.node, sighting, self.is_subject(picture)) if sighting.node else self._in_json(sighting)
        )
        return {name: float(value) for name, value in (found | own).items() if value}

    def _shown(self, node: Node, sighting: Sighting, is_subject: bool) -> dict[str, float]:
        place = sighting.place
        above = roles.boxes(node)
        is_teaser = self.is_teaser(sighting)
        is_main_list = place in self._main_places and not self._is_item
        may_be_own = not is_teaser and not _path(sighting.address).endswith(_DRAWINGS)
        sides = roles.stated_size(node) if sighting.written == (node.attr("src") or "").strip() else ()
        return {
            "in the frame": roles.in_frame(above) and not is_subject,
            "in a side box": roles.in_side_box(above) and not (is_main_list or is_subject),
            "named an ornament": _is_named_ornament(sighting),
            "in a gallery": roles.in_gallery(above) and may_be_own,
            "in an article": roles.in_article(above) and may_be_own,
            "captioned": sighting.is_captioned and not is_teaser,
            "links to a picture": bool(IMAGE_FILE.search(sighting.link or "")),
            "teaser outside the main list": is_teaser and not is_main_list,
            "teaser on an item's page": is_teaser and self._is_item,
            "in the main list": is_main_list,
            "outside the main list": not is_main_list and self._is_index,
            "in a row of its kind": len(self._groups[place]) >= MIN_CARDS and may_be_own,
            "stated small": bool(sides) and max(sides) < SMALL and not sighting.larger,
        }

    def _in_json(self, sighting: Sighting) -> dict[str, float]:
        keys = " ".join(sighting.keys[-3:])
        return {
            "in the JSON": not is_json(self._page) and any(each.node for it in self._pictures for each in it.sightings),
            "under another name": self._is_item
            and bool(sighting.caption)
            and not self._like_title(sighting.caption) > 0.1,
            "of the main item": self._is_of_item(sighting),
            "key of an ornament": roles.is_ornament(keys),
            "key of a side box": roles.is_aside(" ".join(sighting.keys)),
            "key of a gallery": "/" not in keys and roles.is_gallery(keys),
        }

    def is_subject(self, picture: Picture) -> bool:
        """Whether the page names it as its own, or describes it in the words of its title."""
        titled = (each for each in picture.sightings if self._like_title(each.alt) > 0.5 and not self.is_teaser(each))
        return picture in self._leads or any(titled)

    def is_teaser(self, sighting: Sighting) -> bool:
        """Whether it, or its card among others, leads to another page."""
        if sighting.node is None:
            return False
        if sighting not in self._teasers:
            self._teasers[sighting] = self._is_linked(sighting, sighting.node)
        return self._teasers[sighting]

    def _is_linked(self, sighting: Sighting, node: Node) -> bool:
        card = self._cards[self._places[sighting]].get(sighting)
        links = [box.attr("href") for box in roles.boxes(node) if box.tag == "a"]
        if not links and card is not None and card.element is not None and card.text:
            links = [each.attr("href") for each in card.element.select("a[href]")[:3]]
        return any(self._leads_away(link or "") for link in links)

    def _leads_away(self, link: str) -> bool:
        if link.startswith(("#", "javascript:", "?")) or not link or IMAGE_FILE.search(link):
            return False
        own = {_path(each) for each in (self._page.url, self._page.base_url)}
        address = self._page.absolute(link) or ""
        is_own = _path(address) in own and (_path(address) != "/" or "?" not in link)
        return not is_own and address not in self._addresses

    def _is_of_item(self, sighting: Sighting) -> bool:
        item = main_item(self._page)
        keys = sighting.keys
        return bool(item) and keys[:2] == ("item", item and item["@type"]) and not roles.is_ornament(" ".join(keys[2:]))

    def _like_title(self, text: str | None) -> float:
        words = set(_WORD.findall((text or "").lower()))
        shares = [len(words & title) / max(len(title), len(words) / 2) for title in self._titles]
        return max(shares, default=0.0) ** 2

    @cached_property
    def _titles(self) -> list[set[str]]:
        stated = self._metas('meta[property="og:title"]')
        titles = [
            *(node.text for node in self._headings[:3]),
            *stated,
            str((main_item(self._page) or {}).get("name") or ""),
        ]
        return [words for title in titles if (words := set(_WORD.findall(title.lower())))]

    @cached_property
    def _addresses(self) -> set[str]:
        return {address for picture in self._pictures for address in picture.widths}

    @cached_property
    def _has_photos(self) -> bool:
        return not all(_path(each).endswith((".png", *_DRAWINGS)) for each in self._addresses)

    @cached_property
    def _leads(self) -> set[Picture]:
        """The pictures that the page names as its own, and that are not the whole site's."""
        stated = {rendition(self._page.absolute(each) or "").picture for each in self._metas(_LEAD)}
        return {
            picture
            for picture in self._pictures
            if not roles.is_ornament(_path(picture.address))
            and (
                not stated.isdisjoint(picture.names)
                or any(self._is_of_item(each) and len(each.keys) == 3 for each in picture.sightings)
            )
        }

    @cached_property
    def _lead_tokens(self) -> set[str]:
        """The ids and words of the leads' and the page's addresses, less those that pictures in most places have."""
        own = [*(picture.address for picture in self._leads), *self._metas(_LEAD), self._page.base_url]
        tokens = {token for address in own for token in _TOKEN.findall(_path(address)) if token[0].isdigit()}
        spread = Counter(token for picture in self._pictures for token in set(_TOKEN.findall(_path(picture.address))))
        return {
            token for token in tokens if spread[token] <= max(20, len(self._pictures) / 2) and int(token) > AS_UPLOADED
        }

    @cached_property
    def _shares(self) -> dict[Hashable, float]:
        """For each list of cards, its share of the page's text."""
        lists = {place: set(cards.values()) for place, cards in self._cards.items() if len(cards) >= MIN_CARDS}
        return {
            place: sum(len(it.text) for it in cards) / (len(self._page.root.text) or 1)
            for place, cards in lists.items()
        }

    @cached_property
    def _main_list(self) -> Hashable | None:
        """Where cards have a seller's logo beside their photos, it is the photos' place."""
        large = [place for place, share in self._shares.items() if share >= MIN_LIST_SHARE]
        photos = [place for place in large if not all(map(_is_named_ornament, self._groups[place].values()))]
        return max(photos or large, key=self._shares.__getitem__, default=None)

    @cached_property
    def _main_places(self) -> set[Hashable]:
        """The main list's, and those of its cards' further pictures, which are stored as the first ones are."""
        if self._main_list is None:
            return set()
        first = self._cards[self._main_list]
        cards, stores = set(first.values()), {_store(each.address) for each in first}

        def is_further(sighting: Sighting) -> bool:
            above = roles.boxes(sighting.node) if sighting.node else []
            return (
                _store(sighting.address) in stores and not cards.isdisjoint(above) and not _is_named_ornament(sighting)
            )

        further = (
            place for place, group in self._groups.items() if 2 * sum(map(is_further, group.values())) > len(group)
        )
        return {self._main_list, *further}

    @cached_property
    def _is_index(self) -> bool:
        """Whether it is a list of other pages. Beside a gallery, a further picture is as much its own."""
        cards = self._cards[self._main_list] if self._main_list else {}
        return not self._is_item and any(map(self.is_teaser, cards))

    @cached_property
    def _is_item(self) -> bool:
        """Whether the page is about one thing that has a picture of its own, and is no list."""
        own = [each for each in self._places if each.node and not self.is_teaser(each)]
        own = [each for each in own if each.node and not roles.is_banner(each.node)]
        has_photo = any(each.node and roles.may_be_photo(each.node, _path(each.address)) for each in own)
        is_shown = has_photo or any(not set(own).isdisjoint(each.sightings) for each in self._leads)
        if self._leads and main_item(self._page) is not None and (is_shown or self._main_list is None):
            return True
        is_typed = any(map(_ITEM_TYPE.search, self._metas('meta[property="og:type"]')))
        has_own = any(self._like_title(each.alt) > 0.5 for each in own) or any(
            is_typed or not set(own).isdisjoint(each.sightings) for each in self._leads
        )
        is_short = self._shares.get(self._main_list, 0) < 0.5 or len(self._cards[self._main_list]) <= FEW_CARDS
        return (has_own and is_short) or self._opens_with_photo(own)

    def _opens_with_photo(self, own: list[Sighting]) -> bool:
        """Whether a photo stands by the title, and the list only further down, under a heading of its own."""
        if self._main_list is None or not self._headings:
            return False
        photos = {each.node for each in own if each.node and roles.may_be_photo(each.node, _path(each.address))}
        cards, has_photo = set(self._cards[self._main_list].values()), False
        for node in self._page.root.walk():
            if node in cards:
                break
            if has_photo and node.tag in ("h2", "h3", "h4"):
                return True
            has_photo |= node in photos
        return False

    def _metas(self, selector: str) -> list[str]:
        found = [] if is_json(self._page) else self._page.document.select(selector)
        return [text for each in found if (text := each.attr("content") or each.attr("href"))]


def _is_named_ornament(sighting: Sighting) -> bool:
    above = roles.boxes(sighting.node) if sighting.node else []
    return any(roles.is_ornament(roles.names(box)) for box in above[:3])


def _cards(group: list[Sighting]) -> dict[Sighting, Node]:
    """For each picture of a group, the largest box around it that doesn't hold most of the others."""
    chains = {each: roles.boxes(each.node)[: MAX_CARD_LEVELS + 4] for each in group if each.node}
    held = Counter(box for chain in chains.values() for box in chain)
    if len(chains) < 2:
        return {}
    own = {each: [box for box in chain if 2 * held[box] <= len(chains)] for each, chain in chains.items()}
    return {each: boxes[-1] for each, boxes in own.items() if boxes}


def _store(address: str) -> tuple[str, bool]:
    """The host and the first folder, and whether it is a drawing."""
    return "/".join(address.split("/")[2:-1][:2]), _path(address).endswith((".png", *_DRAWINGS))


def _path(address: str) -> str:
    try:
        return urlsplit(address).path.lower()
    except ValueError:
        return ""
