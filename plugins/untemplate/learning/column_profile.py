"""SG-WRAM's data features: a draft's values, and the annotations, links and markup around them.

A value often stands several times on a page: in a heading, a `<meta>` and the JSON. A redesign may keep any one of
these places, so a profile takes its names from all of them.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice
from math import sqrt
from statistics import fmean

from msgspec.structs import replace

from untemplate.learning.vocabulary import Meaning, Vocabulary
from untemplate.model.induction import Draft
from untemplate.model.page import Page
from untemplate.model.profile import Profile
from untemplate.model.records import texts
from untemplate.model.tree import HEADINGS, LINE, TEXT, Node
from untemplate.page.json.blocks import blocks
from untemplate.templates.dom.cues import markup
from untemplate.templates.dom.labels import Label, column_label, is_heading, label_before, label_key, start_label
from untemplate.templates.dom.node_memo import noted
from untemplate.templates.json.records import lines
from untemplate.values.patterns import squeezed
from untemplate.values.profiles import measure, strongest

STUDIED = 4  # values whose surroundings are looked at
INDEXED_PAGES = 3
MIN_TWIN_LENGTH = 4  # shorter texts are equal by chance
MAX_TWINS = 12
MAX_LABEL_WORDS = 2  # more, with no colon, are a heading of this page's own
MIN_NEARNESS = 0.2
MAX_JSON_VALUES = 10_000
MAX_JSON_TEXT = 2000
BYLINE = r"^(?i:(?:(?:written|posted|submitted|recipe|story|text|words) )?by|von|par|por|door|av|di):? (.+)$"
_TELLING_TAGS = HEADINGS | {"title", "time", "address", "cite", "li", "ol", "p", "figcaption", "button"}
_HOST = re.compile(r"https?://(?:www\.)?([^/:?#\s]+)", re.IGNORECASE)
_NAME = re.compile(r"[A-Z]{2,}(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
# Words of page layout and of data plumbing, which say nothing of a value's meaning.
_IDLE = frozenset(
    """and app auto base black block bold border bottom box btn center child col color column comp component container
    content css data default desktop div element entry field flex font for full gap graph gray grey grid hidden hover
    inline inner item itemprop justify large leading left light line list margin max medium min mobile module node
    none normal outer padding page primary prop property qa relative right row section semibold size small span style
    styled test testid text the top tracking typography value view white wrap wrapper""".split()  # noqa: SIM905
)

Names = dict[str, float]


def profile_of(draft: Draft, pages: Sequence[Page] = ()) -> Profile:
    """With the `pages` that the draft is from, the other places of its values count too."""
    return with_surroundings(measure(draft.values), draft, pages)


def with_surroundings(profile: Profile, draft: Draft, pages: Sequence[Page]) -> Profile:
    nodes = draft.nodes[:: 1 + len(draft.nodes) // STUDIED]
    extent = profile.length * profile.size
    labels = labels_of(draft, nodes, extent)
    twins = _twins(draft, pages)
    names = _strongest_of(
        [
            own_names(draft, profile),
            _mean([_strongest_of(_names_of(twin, extent) for twin in found) for found in twins]),
            dict.fromkeys(words_of(" ".join(labels)), 1.0),
        ]
    )
    shown = nodes if draft.attribute != "content" else []
    shown = shown or [twin for found in twins[:1] for twin in found if isinstance(twin, Node) and _is_shown(twin)][:1]
    return replace(
        profile,
        pieced=not draft.many and len(draft.nodes) > len(draft.texts),
        attribute=draft.attribute,
        link=round(fmean(map(_is_link, shown)), 2) if shown else None,
        position=_offset(shown[0]) - _headline_offset([shown[0], *shown[0].ancestors()][-1]) if shown else None,
        site=site_of(pages[0]) if pages else "",
        labels=labels or labels_of(draft, shown, extent),
        names=strongest(names),
    )


def own_names(draft: Draft, profile: Profile) -> Names:
    """The names of the one place that the draft reads."""
    nodes = draft.nodes[:: 1 + len(draft.nodes) // STUDIED]
    around = _mean([_names_of(node, profile.length * profile.size) for node in nodes])
    return _strongest_of([around, _names_of(draft.json_path, 0)])


def site_of(page: Page) -> str:
    """The host of the page's address or, for a saved page, of the address that it gives as its own."""
    if site_of not in page.memo:
        own = page.document.select('link[rel="canonical"], meta[property="og:url"]')
        addresses = (page.url, *(each.attr("href") or each.attr("content") or "" for each in own))
        hosts = (found[1].lower() for each in addresses if (found := _HOST.match(each)))
        page.memo[site_of] = next(hosts, "")
    return str(page.memo[site_of])


@lru_cache(maxsize=8192)
def words_of(name: str) -> tuple[str, ...]:
    words = (word.casefold().removesuffix("s") for word in _NAME.findall(name))
    return tuple(word for word in words if (len(word) > 2 or not word.isascii()) and word not in _IDLE)


def meaning_of(key: str, vocabulary: Vocabulary, markup: bool = False) -> Meaning:
    """Of a profile's name or label. These have lost any last "s", also that of "address" and "Preis"."""
    found = vocabulary.meaning(key, markup)
    return (
        max(found, vocabulary.meaning(key + "s", markup), key=lambda each: len(each.concepts))
        if found.unknown
        else found
    )


def _names_of(place: Node | tuple[str, ...], extent: float) -> Names:
    """An element names a value the more, the less else it holds. A key names it the more, the later it is."""
    if isinstance(place, tuple):
        keys = [words for key in place if (words := words_of(key))]
        return {word: 0.7**rank for rank, words in reversed(list(enumerate(keys[:-4:-1]))) for word in words}
    names: Names = {}
    for node in (place, *place.ancestors()):
        nearness = 1.0 if node is place else min(1.0, sqrt(extent / max(1, len(node.text))))
        if nearness < MIN_NEARNESS or node.tag in ("body", "head"):
            break
        names = dict.fromkeys(_own_words(node), nearness) | names
    return names


@noted
def _own_words(node: Node) -> list[str]:
    words = [word for cue in sorted(markup(node)) for word in words_of(cue.rpartition("=")[2])]
    words += words_of(node.attr("rel") or "")
    return [*words, f"<{node.tag}>"] if node.tag in _TELLING_TAGS else words


def _strongest_of(found: Iterable[Names]) -> Names:
    names: Names = {}
    for each in found:
        names |= {name: weight for name, weight in each.items() if weight > names.get(name, 0.0)}
    return names


def _mean(found: Sequence[Names]) -> Names:
    return {name: fmean(each.get(name, 0.0) for each in found) for name in _strongest_of(found)}


def labels_of(draft: Draft, nodes: Sequence[Node], extent: float) -> tuple[str, ...]:
    """Words that vary from record to record are another value, and no label."""
    counts = Counter(label.key for node in nodes if (label := _label_of(node, extent)))
    steady = [key for key, count in counts.items() if 2 * count > len(nodes) or (draft.many and len(counts) == 1)]
    return tuple(dict.fromkeys(filter(None, [label_key(draft.prefix), label_key(draft.heading), *steady])))


def _label_of(place: Node, extent: float) -> Label | None:
    for node in (place, *place.ancestors()):
        if node is not place and len(node.text) > 2 * max(extent, len(place.text)) + 50:
            break
        own = start_label(node)
        if own and not own.alone and (own.explicit or is_heading(own, node)) and place not in own.node.ancestors():
            return own
        if label := column_label(node) or label_before(node):
            return label if label.explicit or len(label.key.split()) <= MAX_LABEL_WORDS else None
    return None


def _twins(draft: Draft, pages: Sequence[Page]) -> list[list[Node | tuple[str, ...]]]:
    """For some of the draft's texts, all the places that have them."""
    keys = dict.fromkeys(squeezed(text) for value in draft.values[:STUDIED] for text in texts(value)[:STUDIED])
    found = [
        next((places for page in pages[:INDEXED_PAGES] if (places := _places(page).get(key))), [])
        for key in keys
        if len(key) >= MIN_TWIN_LENGTH
    ]
    return [places[:MAX_TWINS] for places in found if places][:STUDIED]


def _places(page: Page) -> dict[str, list[Node | tuple[str, ...]]]:
    if _places not in page.memo:
        places = page.memo.setdefault(_places, {})
        for text, place in _texts_of(page):
            places.setdefault(squeezed(text), []).append(place)
    found: dict[str, list[Node | tuple[str, ...]]] = page.memo[_places]
    return found


def _texts_of(page: Page) -> Iterator[tuple[str, Node | tuple[str, ...]]]:
    for node in page.root.walk():
        if node.tag == "meta":
            yield node.attr("content") or "", node
        elif node.tag == TEXT or (len(node.children) > 1 and (node.tag == LINE or len(node.text) < 200)):
            yield node.text, node
            if rest := re.match(BYLINE, node.text[:100]):
                yield rest[1], node
    yield from _json_texts(blocks(page))


def _json_texts(top: object) -> Iterator[tuple[str, tuple[str, ...]]]:
    pending: list[tuple[object, tuple[str, ...]]] = [(top, ())]
    for value, keys in islice(pending, MAX_JSON_VALUES):  # breadth first, as the list grows
        if isinstance(value, dict):
            pending += [(inner, (*keys[-2:], key) if value is not top else ()) for key, inner in value.items()]
        elif isinstance(value, list):
            pending += [(inner, keys) for inner in value]
        elif isinstance(value, str) and len(value) < MAX_JSON_TEXT:
            yield " ".join(lines(value)), keys


def _is_shown(node: Node) -> bool:
    return all(each.tag not in ("head", "meta") for each in (node, *node.ancestors()))


def _is_link(place: Node) -> bool:
    while len(place.children) == 1:
        place = place.children[0]
    return any(node.tag == "a" for node in (place, *place.ancestors()))


def _offset(place: Node) -> int:
    return sum(_starts(node.parent)[node.index] for node in (place, *place.ancestors()) if node.parent)


@noted
def _starts(parent: Node) -> list[int]:
    return [0, *accumulate(len(child.text) for child in parent.children)]


@noted
def _headline_offset(root: Node) -> int:
    headlines = [node for node in root.walk() if node.tag == "h1"]
    return _offset(max(headlines, key=lambda node: len(node.text))) if headlines else 0
