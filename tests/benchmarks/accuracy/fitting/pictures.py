"""The model "picture": whether a picture is its page's own content. The labels are in picture_labels.json.

A picture counts as its best sighting, so each round of fitting learns from those that the last one found best.
"""

from __future__ import annotations

import json
import zlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from corpus import read_site

from fitting.estimators import Example, linear
from untemplate.engine.given_pages import pages_from
from untemplate.learning import fitted
from untemplate.stages.induce.images import MODEL
from untemplate.templates.image.features import Evidence
from untemplate.templates.image.pictures import pictures, repeated_in
from untemplate.templates.image.records import LEAST_ODDS, certain_noise, telling

SETS = ("details", "modern", "listings")
LABELS = json.loads(Path(__file__).with_name("picture_labels.json").read_text("utf-8"))["sites"]
PAGES = 4
FREEDOM = 2.0
ROUNDS = 3


class Labelled(NamedTuple):
    address: str
    is_content: bool
    sightings: list[fitted.Features]  # none if the markup gives it away
    alone: list[fitted.Features]  # the same, with no other page of the site known


def examples(folder: Path) -> list[Labelled] | None:
    if (labels := LABELS.get(f"{folder.parent.name}/{folder.name}")) is None:
        return None
    pages = list(pages_from(sorted(page.path for page in read_site(folder).pages)[:PAGES]))
    views = Evidence(pages[0], repeated_in(pages)), Evidence(pages[0])
    found = []
    for picture in pictures(pages[0]):
        digests = {f"{zlib.crc32(each.written.encode()):08x}" for each in picture.sightings}
        is_content, is_unsure = (not digests.isdisjoint(labels.get(key, "").split()) for key in ("content", "unsure"))
        seen = [] if certain_noise(picture, views[0]) else telling(picture)
        features = ([view.features(picture, each) for each in seen] for view in views)
        if is_content or not is_unsure:
            found.append(Labelled(picture.address, is_content, *features))
    return found


def fit(sites: list[list[Labelled]]) -> dict[str, fitted.Model]:
    model = None
    for _ in range(ROUNDS):
        rows = []
        for site in sites:
            counts = Counter(each.is_content for each in site if each.sightings)
            for each in site:
                for seen in filter(None, (each.sightings, each.alone)):
                    used = [max(seen, key=model.log_odds)] if model else seen
                    # A site with a hundred pictures should not outweigh ten with a few.
                    weight = 1 / counts[each.is_content] ** 0.5 / len(used)
                    rows += [Example(features, each.is_content, weight) for features in used]
        model = linear(rows, FREEDOM)
    return {MODEL: model}


def is_kept(picture: Labelled) -> bool:
    return any(fitted.model(MODEL).log_odds(each) >= LEAST_ODDS for each in picture.sightings)


def score(folder: Path, site: list[Labelled]) -> dict[str, float] | None:
    """`content`: the share of the kept pictures that are content. `kept`: the share of the content that is kept."""
    kept, content = list(filter(is_kept, site)), [each for each in site if each.is_content]
    hits = sum(each.is_content for each in kept)
    return {"content": hits / len(kept) if kept else 1.0, "kept": hits / len(content)} if content else None
