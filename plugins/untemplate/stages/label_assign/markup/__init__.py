"""Names a column after its markup: microdata, meta names, classes and ids, and what its tags mean."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from untemplate.hookspecs import hookimpl
from untemplate.learning.surroundings import Hint, Holder, agreed, climbs, record_tops, to_name
from untemplate.model.induction import Candidate, Proposal
from untemplate.model.tree import Node
from untemplate.stages.label_assign.markup.words import FIELD_WORDS, LAYOUT_WORDS, MODIFIER_WORDS
from untemplate.templates.dom.cues import stem

MICRODATA = 0.9  # written to name the value, so nearly as sure as a label
META = 0.75  # written for search engines, from a few general words
KNOWN_CLASS = 0.68  # it ends with a word that commonly names data
OTHER_CLASS = 0.2  # it may as well name a style
MANY_CLASSES = 4  # an element with as many is styled by utility classes
MIN_SHARE = 0.3  # an element that holds mostly other text says nothing about a value
PER_LEVEL = 0.93  # the nearer of two classes is the more particular
EVERYWHERE = 0.3  # a word in the classes of this share of the columns is the site's prefix

_NAMING = ("class", "id", "data-testid", "data-test", "data-qa", "data-field", "data-name", "headers")
_LABELLING = ("data-label", "data-title", "data-th")
_TAGS = {
    "h1": ("title", 0.8),
    "title": ("page title", 0.9),
    "time": ("date", 0.3),
    "address": ("address", 0.4),
    "blockquote": ("quote", 0.4),
    "figcaption": ("caption", 0.5),
    "cite": ("source", 0.3),
}
_ATTRIBUTES = {"href": ("url", 0.3), "src": ("image", 0.5), "alt": ("image alt", 0.7), "title": ("tooltip", 0.2)}


@hookimpl
def label_assign(candidate: Candidate) -> list[Proposal]:
    tops = record_tops(candidate)
    around = {draft: climbs(draft, tops) for draft in to_name(candidate)}
    spread = Counter(
        word
        for found in around.values()
        for word in {word for holder in found[0][:3] for name in _names(holder.node) for word in _words(name)}
    )
    prefixes = frozenset(word for word, count in spread.items() if count > max(3, EVERYWHERE * len(around)))
    proposals: list[Proposal] = []
    for draft, found in around.items():
        proposals += agreed(draft, (_hints(climb, prefixes) for climb in found), "markup")
        if draft.attribute in _ATTRIBUTES:
            proposals.append(
                Proposal(draft, *_ATTRIBUTES[draft.attribute], f"the attribute {draft.attribute}", "markup")
            )
    return proposals


def _hints(climb: list[Holder], prefixes: frozenset[str]) -> Iterator[Hint]:
    for holder in climb:
        node, weight = holder.node, holder.share() ** 0.5 * PER_LEVEL**holder.height
        if holder.share() < MIN_SHARE:
            return
        yield from (hint._replace(score=hint.score * weight) for hint in _own_hints(node, prefixes))


def _own_hints(node: Node, prefixes: frozenset[str]) -> Iterator[Hint]:
    if node.element is None:
        return
    if node.tag in _TAGS:
        yield Hint(*_TAGS[node.tag], f"the tag <{node.tag}>")
    if name := "".join((node.attr("itemprop") or "").split()[:1]):
        scope = next((above for above in node.ancestors() if "itemscope" in above.attribute_names), None)
        owner = (scope.attr("itemprop") or "") if scope and name in ("name", "url", "text") else ""
        yield Hint(f"{owner} {name}".removesuffix(" name") if owner else name, MICRODATA, f"itemprop={name!r}")
    elif name := node.attr("property") or (node.attr("name") if node.tag == "meta" else None) or "":
        yield Hint(re.sub(r"^.*/|^[\w-]+[:.]", "", name), META, f"the meta name {name!r}")
    for attribute in _LABELLING:
        if label := node.attr(attribute):
            yield Hint(label, MICRODATA, f"{attribute}={label!r}")
    if node.tag == "a":
        yield from _link_hints(node)
    names = _names(node)
    for name in names:
        words = _words(name)
        own = [word for word in words if word not in prefixes]
        evidence = f"the class or id {name!r}"
        if words and _is_known(words[-1]):
            qualified = len(words) > 1 and words[-2] not in prefixes and (len(words) == 2 or _is_known(words[-2]))
            yield Hint(" ".join(words[-1 - qualified :]), KNOWN_CLASS - 0.02 * len(words), evidence)
        elif known := [word for word in words if _is_known(word) and word not in MODIFIER_WORDS]:
            yield Hint(known[-1], KNOWN_CLASS * 0.6, evidence)
        elif len(own) in (1, 2) and len(own[-1]) > 3 and own[0] not in MODIFIER_WORDS and len(names) < MANY_CLASSES:
            yield Hint(" ".join(own), OTHER_CLASS, evidence)


def _link_hints(link: Node) -> Iterator[Hint]:
    """A link's text is of the kind that its address names, as in /genre/12 and ?author=3."""
    address = link.attr("href") or ""
    for word in re.findall(r"(?<=[/?&])([a-z]+)(?=/\w|=\w)", address.lower())[-2:]:
        if _is_known(word) and word not in ("type", "format", "title", "name"):
            yield Hint(word, 0.35, f"links to {word!r}")
    if (relation := link.attr("rel")) in ("author", "tag"):
        yield Hint(relation, KNOWN_CLASS, f"rel={relation!r}")


def _names(node: Node) -> list[str]:
    return [name for attribute in _NAMING for name in (node.attr(attribute) or "").split()[:12]]


@lru_cache(maxsize=4096)
def _words(name: str) -> list[str]:
    """The words of a class that speak of content. A utility class or a generated one has none."""
    if re.search(r"[:\[/]|^(?:css|sc|jsx|is|has|no|text|font|bg|col|fa|icon|u|d|[mp][trblxy]?)-", name):
        return []
    if re.search(r"[a-zA-Z]\d+[a-zA-Z]", stem(name) if re.search("[-_]", name) else name):
        return []
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", stem(name).partition("--")[0])
    if sum(len(word) <= 2 for word in words) > max(1, len(words) / 2):
        return []
    lowered = dict.fromkeys(word.lower() for word in words)
    return [word for word in lowered if word not in LAYOUT_WORDS and (_is_known(word) or _is_speakable(word))]


def _is_known(word: str) -> bool:
    return word in FIELD_WORDS or word.removesuffix("s") in FIELD_WORDS or word.replace("ies", "y") in FIELD_WORDS


def _is_speakable(word: str) -> bool:
    return len(word) > 2 and bool(re.search("[aeiouy]", word)) and not re.search("[^aeiouy]{4}", word)
