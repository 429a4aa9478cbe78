"""Reads an `ImageTemplate`: a record for each address of an image, which says whether it is the page's content."""

from __future__ import annotations

import json
from collections.abc import Iterator
from urllib.parse import urlsplit

from untemplate.model.image_template import ImageTemplate
from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.templates.image import roles
from untemplate.templates.image.features import Evidence
from untemplate.templates.image.pictures import Picture, pictures
from untemplate.templates.image.sightings import Sighting, sightings
from untemplate.values.addresses import IMAGE_FILE

DESCRIPTION = "application/vnd.untemplate.image+json"  # a page that holds one downloaded image's record
DUPLICATE = "duplicate"
LEAST_ODDS = -1.0  # as a logarithm; to lose a picture is worse than to keep an ornament


def records(template: ImageTemplate, page: Page) -> list[Record]:
    if page.content_type == DESCRIPTION:
        return [Record(json.loads(page.body))]
    if template.weights:
        evidence = Evidence(page, template.repeated)
        return [each for picture in pictures(page) for each in _judged(template, evidence, picture)]
    by_address: dict[str, list[Sighting]] = {}
    for sighting in sightings(page):
        by_address.setdefault(sighting.address, []).append(sighting)
    return [_record(address, seen, _by_rules(seen)) for address, seen in by_address.items()]


def _judged(template: ImageTemplate, evidence: Evidence, picture: Picture) -> Iterator[Record]:
    """A picture is as good as the best place in which it stands."""
    seen = picture.sightings
    features = {each: evidence.features(picture, each) for each in telling(picture)}
    odds = {each: template.log_odds(found) for each, found in features.items()}
    best = max(odds, key=odds.__getitem__)
    noise = certain_noise(picture, evidence)
    if noise is None and odds[best] < LEAST_ODDS:
        noise = _by_rules(seen) or _kind(features[best], evidence.is_teaser(best))
    yield _record(picture.address, [best, *seen], noise)
    for address in picture.widths:
        if address != picture.address:
            record = _record(address, [each for each in seen if each.address == address] or seen, noise or DUPLICATE)
            record.values["duplicate_of"] = picture.address
            yield record


def telling(picture: Picture) -> list[Sighting]:
    """The sightings to judge it by."""
    return picture.sightings[:20]


def certain_noise(picture: Picture, evidence: Evidence) -> str | None:
    """What the markup gives away wherever the picture stands. A thumbnail is an icon only if it has no larger size."""
    kinds = [_noise(each) for each in picture.sightings]
    is_thumbnail = "icon" in kinds and not _path(picture.address).endswith((".svg", ".gif", ".png", ".ico"))
    is_subject = kinds[0] == "frame" and evidence.is_subject(picture)  # a gallery may stand in an <aside>
    return None if None in kinds or is_thumbnail or is_subject else kinds[0]


def _kind(features: dict[str, float], is_teaser: bool) -> str:
    if "in the frame" in features or "on most pages" in features:
        return "frame"
    if not {"a drawing's format", "stated small", "shown many times"}.isdisjoint(features):
        return "icon"
    is_ornament = not {"named an ornament", "path of an ornament", "key of an ornament"}.isdisjoint(features)
    is_anothers = is_teaser or "key of a side box" in features or "in the JSON" in features
    return "related" if is_anothers and not is_ornament else "decoration"


def _by_rules(seen: list[Sighting]) -> str | None:
    shown = [_noise(each) for each in seen if each.node] or [_noise(seen[0])]
    return None if None in shown else shown[0]


def _noise(sighting: Sighting) -> str | None:
    if sighting.node is None and IMAGE_FILE.search(sighting.keys[-1]):
        return "decoration"  # in a script's list of its own files
    if sighting.node is None:
        return roles.by_name(sighting.keys[-1], _path(sighting.address))
    if sighting.is_captioned:
        return None
    above, sides = roles.boxes(sighting.node), roles.stated_size(sighting.node)
    # A lazy image's size attributes may be its placeholder's, or only its proportions.
    is_own_size = len(sides) == 2 and sighting.written == (sighting.node.attr("src") or "").strip()
    if is_own_size and (noise := roles.by_size(*sides)):
        return noise
    if roles.is_advert(above):
        return "advert"
    named = roles.by_name(" ".join(map(roles.names, above[:3])), _path(sighting.written))
    return named or ("frame" if roles.in_landmark(above) else None)


def _record(address: str, seen: list[Sighting], noise: str | None) -> Record:
    nodes = [each.node for each in seen if each.node][:1]
    values = {name: next(filter(None, (getattr(each, name) for each in seen)), None) for name in ("alt", "caption")}
    return Record(values | {"address": address, "found_in": "dom" if nodes else "json", "filtered_as": noise}, nodes)


def _path(address: str) -> str:
    try:
        return urlsplit(address).path
    except ValueError:
        return ""
