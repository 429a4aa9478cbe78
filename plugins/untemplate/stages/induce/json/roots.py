"""Finds the root of the data in the sample's JSON: the object that a page is about, or a list of records."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from math import ceil
from statistics import fmean

from untemplate.learning.sample import text_volume
from untemplate.model.induction import Induction
from untemplate.model.json_template import EACH, Path, spelled
from untemplate.page.json import schema_org
from untemplate.page.json.blocks import BODY, ITEM, LINKED, blocks, main_item
from untemplate.page.json.scripts import cut
from untemplate.stages.induce.json import keys
from untemplate.stages.induce.json.shapes import Shape, shape_of
from untemplate.templates.json.records import lines
from untemplate.templates.json.shown import Shown
from untemplate.values.patterns import squeezed

PAGES_SEEN = 8  # enough to see which values vary
VALUES_SEEN = 15_000  # on each page; with ITEMS_SEEN, this bounds the time that megabytes of JSON take
ITEMS_SEEN = 12  # of each list
UNSHOWN = 0.1  # what a text counts for if the page doesn't show it
ASIDE = 0.02  # not nothing, since a site of classified ads keeps its records under "ads"
ROOT_SHARE = 0.8  # of the data must be under an object for it to be the root
MIN_TITLE = 4  # a shorter name is in a page's title by chance
OWN_VALUES = 3  # an object with fewer is a heading or an envelope


@dataclass(frozen=True)
class Weight:
    volume: float  # of the texts that differ between the pages
    shown: float  # the share of the texts that their pages show

    @property
    def evidence(self) -> float:
        return self.volume * (UNSHOWN + self.shown)


class Survey:
    def __init__(self, task: Induction) -> None:
        self.pages = task.pages[:: -(-len(task.pages) // PAGES_SEEN)]
        self._pages_differ = len({(page.body, str(page.meta)[:10_000]) for page in self.pages}) > 1
        self.top = shape_of(map(blocks, self.pages), VALUES_SEEN, ITEMS_SEEN)
        self.weights = {leaf: self._weigh(leaf) for leaf in self.top.leaves()}
        self._evidence: Counter[Shape] = Counter()
        for leaf, weight in self.weights.items():
            shape: Shape | None = leaf
            while shape is not None:
                self._evidence[shape] += ceil(100 * weight.evidence)
                shape = shape.parent

    def _weigh(self, leaf: Shape) -> Weight:
        same = len({tuple(texts) for texts in leaf.texts.values()}) == 1 and len(leaf.texts) > 1
        path = leaf.path
        if (same and self._pages_differ and path[0] != BODY) or keys.is_plumbing(path):
            return Weight(0.0, 0.0)
        glance = [(number, text) for number, texts in list(leaf.texts.items())[:3] for text in texts[:4]]
        shown = fmean(path[0] == BODY or " ".join(lines(text[:300])) in Shown.on(self.pages[n]) for n, text in glance)
        distinct = {text[:1000] for texts in leaf.texts.values() for text in texts}
        volume = sum(
            text_volume(text) if " " in text or not text.isascii() else text_volume(text[:10]) for text in distinct
        )
        return Weight(volume * (ASIDE if keys.is_aside(path[:-1] or path) else 1.0), shown)

    def item(self) -> Shape | None:
        """The schema.org item that most of the pages are about."""
        found = [item for page in self.pages if (item := main_item(page))]
        types = Counter(item["@type"] for item in found)
        declared = self.top.children.get(ITEM, Shape()).children
        rivals = [shape for name, shape in declared.items() if name not in schema_org.FURNITURE | schema_org.LISTINGS]
        rivals = [shape for shape in rivals if self._evidence[shape] and (types[shape.key] or len(shape.children) > 8)]
        return max(rivals, key=lambda shape: (types[shape.key], self._evidence[shape]), default=None)

    def subject(self, titled_only: bool) -> Shape | None:
        """Outside JSON-LD, the object that has the page's title, or else the smallest that has most of its data."""
        tops = [shape for name, shape in self.top.children.items() if name not in (ITEM, LINKED)]
        single = [each for top in tops for each in top.walk() if each.objects and not each.repeats]
        single = [each for each in single if self._evidence[each] and 2 * len(each.objects) >= len(self.pages)]
        single = [each for each in single if not keys.is_aside(each.path[1:] or each.path) or self._is_shown(each)]
        titles = [squeezed(schema_org.title_of(cut(page).markup)) for page in self.pages]
        titled = [each for each in single if self._has_title(each, titles)]
        rivals = titled if titled or titled_only else single
        most = max((self._evidence[each] for each in rivals), default=0)
        chain = [each for each in rivals if self._evidence[each] >= (0.5 if titled else ROOT_SHARE) * most]
        chain.sort(key=lambda each: len(each.path))
        if titled:
            return max(chain, key=lambda each: (len(each.children) > OWN_VALUES, len(each.path)))
        named = (each for each in chain if self._is_shown(each) or any(keys.is_title((key,)) for key in each.children))
        return next(named, chain[-1] if chain else None)

    def _is_shown(self, shape: Shape) -> bool:
        """Whether the page shows several values of the object's own."""
        own = [self.weights[child] for child in shape.children.values() if child in self.weights]
        return sum(weight.shown == 1 for weight in own) >= OWN_VALUES

    def _has_title(self, shape: Shape, titles: list[str]) -> bool:
        for key, child in shape.children.items():
            if keys.is_title((key,)) and child in self.weights and self.weights[child].volume:
                names = [(number, squeezed(" ".join(lines(texts[0])))) for number, texts in child.texts.items()]
                if 2 * sum(len(name) >= MIN_TITLE and name in titles[number] for number, name in names) > len(names):
                    return True
        return False

    def lists(self) -> list[Path]:
        """The paths to the items of all lists of objects, those with the most data first."""
        return self._paths([each for each in self.top.walk() if each.path and _is_set(each)])

    def likeliest_lists(self, most: int) -> list[Path]:
        found = [
            each for each in self.top.walk() if each.path[:1] != (ITEM,) and self._evidence[each] and _is_list(each)
        ]
        return self._paths(found)[:most]

    def _paths(self, lists: list[Shape]) -> list[Path]:
        ranked = sorted(lists, key=lambda each: -self._evidence[each])
        return [(*each.path, EACH) if each.listed else each.path for each in ranked]


def is_spelled_so(path: Path, written: str) -> bool:
    """Whether the user's path is this one or its end. It may be written as `$.hits[*]` or as `hits`."""
    own, given = (re.sub(r"\[\*?]", "", each.strip()).strip("$.") for each in (spelled(path), written))
    return f".{own}".endswith(f".{given}") if given else own == BODY


def _is_set(shape: Shape) -> bool:
    return (shape.listed or "*" in str(shape.key)) and bool(shape.objects)


def _is_list(shape: Shape) -> bool:
    """A response's list of one item is a last page. Elsewhere, it is one object in brackets."""
    return _is_set(shape) and (shape.repeats or shape.path[0] == BODY)
