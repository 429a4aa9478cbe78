"""All that the pages say about a draft, as plain data: the words around it, and where and how it stands.

It is gathered from a few values of each draft, so its cost doesn't grow with the number of records.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from untemplate.learning.field_positions import field_places
from untemplate.learning.looks import counts_up
from untemplate.learning.meaning.landmarks import echoes, headline_traits, record_traits
from untemplate.learning.meaning.twins import cells_of, studied_records, twins_of
from untemplate.learning.non_data import is_link
from untemplate.learning.reduced_prices import is_struck
from untemplate.learning.sample import Sample
from untemplate.learning.surroundings import Holder, climbs, record_tops
from untemplate.learning.vocabulary import LANGUAGES
from untemplate.model.induction import Candidate, Draft, Induction, Proposal
from untemplate.model.json_template import JsonTemplate
from untemplate.model.records import texts
from untemplate.model.template import DomTemplate
from untemplate.model.tree import HEADINGS, LINE, TEXT, Node
from untemplate.page.json.blocks import BODY, ITEM, LINKED
from untemplate.templates.dom.cues import stem
from untemplate.templates.dom.labels import column_label
from untemplate.templates.dom.node_memo import noted
from untemplate.templates.json.paths import WRAPPERS
from untemplate.values.patterns import squeezed

VALUES_STUDIED = 3  # whose markup is read
CONTEXT_LEVELS = 12
MAX_CLASSES = 12
CLUE_SOURCES = ("label", "affix")  # of proposals; markup and keys are read here
TAGS = {
    "h1": {"h1"},
    "heading": HEADINGS,
    "bold": {"b", "strong"},
    "struck": {"del", "s", "strike"},
    "button": {"button", "label", "option"},
    "time_tag": {"time"},
    "paragraph": {"p"},
    "list_item": {"li"},
    "cell": {"td", "dd"},
    "small": {"small", "sup", "sub"},
    "title_tag": {"title"},
}
_NAMING = re.compile(r"class|id|headers|rel|data-(?:test|qa|auto|cy|e2e|field|name|aut|at$|role|ui|comp|hook|tn).*")
_UTILITY = re.compile(r"[:\[/]|^(?:css|sc|jsx|is|has|no|font|bg|col|u|d|[mp][trblxy]?|items|justify|self|size)-")
_LARGE = re.compile(r"(?i)(?<![a-z])(text-(lg|\d?xl)|(semi)?bold|h[1-4]|large|big)(?![a-z\d])")
_SMALL = re.compile(r"(?i)(?<![a-z])(text-(xs|sm)|small|muted|tiny|gr[ae]y|secondary)(?![a-z])")
_HASH = re.compile(r"[a-zA-Z]\d+[a-zA-Z]+\d")


class Clue(NamedTuple):
    """Words that may say what a value is."""

    source: str  # label, affix, value, property, key, class, link; or "around", for what holds other values too
    text: str
    strength: float  # from 0 to 1: how surely the words are about this value


@dataclass(eq=False)
class Evidence:
    cells: list[tuple[str, ...]]  # the texts of some records, the same ones for all of a table's drafts
    clues: list[Clue]
    traits: dict[str, float]
    eligible: bool  # else it only bears witness for a draft with the same values
    whole: int | None = None  # the place of the draft that it is cut from
    twins: list[int] = field(default_factory=list)  # the places of the drafts with the same values
    is_foreign: bool = False  # the page declares a language that the vocabulary lacks
    stamp: int | None = None  # the place of the draft with the `datetime` of the element that shows it


def with_witnesses(candidate: Candidate) -> tuple[list[Draft], list[list[int]]]:
    """The drafts that may be data and those that repeat them, in their order; and for each, its twins' places."""
    twins = twins_of(candidate.drafts, studied_records(len(candidate.record_pages)))
    witnesses = {other for draft, found in twins.items() if draft.worth for other in found}
    drafts = [draft for draft in candidate.drafts if draft.worth or draft in witnesses]
    places = {draft: at for at, draft in enumerate(drafts)}
    return drafts, [[places[other] for other in twins.get(draft, ()) if other in places] for draft in drafts]


def gather(candidate: Candidate, task: Induction, proposals: Mapping[Draft, Sequence[Proposal]]) -> list[Evidence]:
    """For each of the candidate's drafts. `proposals` are the labellers'."""
    observer = _Observer(candidate, task)
    places = {draft: at for at, draft in enumerate(candidate.drafts)}
    records = studied_records(len(candidate.record_pages))
    found, is_foreign = [], (task.pages[0].language or "en").partition("-")[0] not in LANGUAGES
    stamps = {draft.nodes[0]: at for draft, at in places.items() if draft.attribute == "datetime"}
    for draft in candidate.drafts:
        around = climbs(draft, observer.tops)
        around = around[:: 1 + len(around) // (VALUES_STUDIED + 1)]
        clues = [
            Clue(each.source, each.name, min(1.0, each.score))
            for each in proposals[draft]
            if each.source in CLUE_SOURCES
        ]
        clues += [*_suffix_clues(draft), *_key_clues(draft), *_markup_clues(around)]
        traits = {**_own_traits(draft), **observer.traits(draft, around)}
        traits["best_vote"] = max((each.score for each in proposals[draft]), default=0.0)
        whole = places.get(draft.whole) if draft.whole else None
        kept = {name: round(float(value), 3) for name, value in traits.items() if value}
        cells, stamp = cells_of(draft, records), _stamp_of(draft, stamps)
        found.append(Evidence(cells, clues, kept, bool(draft.worth), whole, is_foreign=is_foreign, stamp=stamp))
    return found


def _stamp_of(draft: Draft, stamps: Mapping[Node, int]) -> int | None:
    if not stamps or not draft.nodes or draft.attribute:
        return None
    return next((at for node, at in stamps.items() if node.text and _is_one_text(draft.nodes[0], node)), None)


def _is_one_text(one: Node, other: Node) -> bool:
    return one.text == other.text and (one is other or one in other.ancestors() or other in one.ancestors())


def _suffix_clues(draft: Draft) -> Iterator[Clue]:
    """The words that were cut from after a number, such as "in stock", though they make no name."""
    if draft.whole is None and any(map(str.isalpha, draft.suffix)):
        yield Clue("value", draft.suffix.replace("/", " per "), 1.0)


def _key_clues(draft: Draft) -> Iterator[Clue]:
    keys = [key for key in draft.json_path if key not in WRAPPERS]
    if keys:
        yield Clue("key", keys[-1], 1.0)
    if len(keys) > 1:
        yield Clue("key", " ".join(keys[-2:]), 1.0)
    yield from (Clue("around", key, 0.5) for key in keys[:-1])


def _markup_clues(around: Sequence[Sequence[Holder]]) -> Iterator[Clue]:
    strengths: dict[tuple[str, str], float] = defaultdict(float)
    for climb in around:
        own: dict[tuple[str, str], float] = {}
        for holder in climb:
            share = holder.share() if holder.height else 1.0
            for source, text in _names_of(holder.node):
                own.setdefault((source if share > 0.5 else "around", text), share**0.5 * 0.93**holder.height)
            # An icon before a value is its label.
            if share > 0.9 and (icon := holder.node.previous) is not None and not icon.text:
                own |= {("class", text): 0.5 for _, text in _names_of(icon) if ("class", text) not in own}
        node = climb[0].node
        while len(node.children) == 1 and (node := node.children[0]).tag != TEXT:
            own |= dict.fromkeys(_names_of(node), 1.0)
        for above in [*climb[-1].node.ancestors()][: CONTEXT_LEVELS - len(climb)]:
            if above.depth > 2:
                own |= {("around", text): 0.1 for _, text in _names_of(above) if ("around", text) not in own}
        for key, strength in own.items():
            strengths[key] += strength / len(around)
    return (Clue(source, text, round(strength, 2)) for (source, text), strength in strengths.items())


@noted
def _names_of(node: Node) -> list[tuple[str, str]]:
    found: list[tuple[str, str]] = []
    for attribute in node.attribute_names:
        value = node.attr(attribute) or ""
        if attribute == "itemprop":
            scope = next((above for above in node.ancestors() if "itemscope" in above.attribute_names), None)
            found.append(("property", f"{(scope and scope.attr('itemprop')) or ''} {value}".strip()))
        elif attribute == "property" or (attribute == "name" and node.tag == "meta"):
            found.append(("property", value.rpartition("/")[2]))
        elif attribute in ("data-label", "data-title", "data-th", "title", "aria-label"):
            if 0 < len(value) < 30 and squeezed(value) not in squeezed(node.text[:200]):
                found.append(("class", re.sub(r"\d+", "", value)))
        elif attribute == "href":
            found += [("link", word) for word in re.findall(r"(?<=[/?&])([A-Za-z_-]{3,20})(?=/\w|=\w)", value)[-3:]]
        elif _NAMING.fullmatch(attribute):
            stems = map(stem, value.split()[:MAX_CLASSES])
            names = [
                name for name in stems if not any(each.search(name.partition("__")[0]) for each in (_UTILITY, _HASH))
            ]
            found += [("class", re.sub(r"\d+", "", name)) for name in names]
    if node.tag in ("address", "time", "figcaption"):
        found.append(("class", node.tag))
    return found


def _own_traits(draft: Draft) -> dict[str, float]:
    traits: dict[str, float] = {
        "many": draft.many or draft.group is not None,
        "in_struct": draft.group is not None,
        "counts_up": counts_up(texts(draft.values[:40])),
        "piece": draft.whole is not None,
        "label_cut_off": bool(draft.prefix.strip(" ,;|-([") and not draft.whole),
        "column_heading": bool(draft.heading),
        "link_address": draft.attribute == "href",
        "image_address": draft.attribute == "src",
        "meta_content": draft.attribute in ("content", "datetime"),
        "tooltip": draft.attribute in ("alt", "title", "class"),
        "json_twin": bool(draft.json_path),
    }
    if isinstance(draft.template, JsonTemplate):
        own = draft.template.fields[draft.source.field]
        block = (draft.template.records or own.path)[0]
        traits |= {"json": True, "json_shown": own.shown, "json_depth": len(draft.json_path)}
        traits |= {"schema_org": block in (ITEM, LINKED), "json_response": block == BODY}
    return traits


class _Observer:
    def __init__(self, candidate: Candidate, task: Induction) -> None:
        self.tops = record_tops(candidate)
        self._candidate, self._pages, self._sample = candidate, task.pages, Sample.of(task)
        self._places = field_places(candidate.template) if isinstance(candidate.template, DomTemplate) else {}
        records = candidate.record_nodes if self.tops else []
        self._records = {node: nodes for nodes in records for node in nodes}
        # The fields that hold other values, and how many.
        self._parts: dict[str, int] = defaultdict(int)
        for draft in candidate.drafts:
            if draft.template is candidate.template and draft.worth and not draft.attribute and not draft.whole:
                for outer in self._places[draft.source.field].within if self._places else ():
                    self._parts[outer] += 1

    def traits(self, draft: Draft, around: Sequence[Sequence[Holder]]) -> dict[str, float]:
        traits = {"in_list": self._candidate.template.is_list, **echoes(draft, self._candidate, self._pages)}
        if not around:
            return traits
        each = [self._node_traits(climb) for climb in around]
        traits |= {name: fmean(found.get(name, 0.0) for found in each) for found in each for name in found}
        if draft.template is self._candidate.template and (place := self._places.get(draft.source.field)):
            traits |= {"labelled": place.labelled, "parts": 0 if draft.attribute else self._parts[draft.source.field]}
        traits["column_heading"] = bool(draft.heading) or any(column_label(up.node) for up in around[0][:4])
        return traits

    def _node_traits(self, climb: Sequence[Holder]) -> dict[str, float]:
        node = inner = climb[0].node
        own = [holder.node for holder in climb if not holder.height or holder.share() > 0.6]
        while len(inner.children) == 1:
            own.append(inner := inner.children[0])
        tags = {each.tag for each in own} | ({holder.node.tag for holder in climb[:4]} & {"h1", "del", "s", "button"})
        traits: dict[str, float] = {name: not tags.isdisjoint(marks) for name, marks in TAGS.items()}
        traits["struck"] = traits["struck"] or any(map(is_struck, own))
        traits |= {
            "linked": is_link(node),
            "bare_text": node.tag == TEXT and node.parent is not None and len(node.parent.children) > 1,
            "share_of_line": next((holder.share() for holder in climb if holder.node.tag == LINE), 1.0),
            "lines": min(10, node.raw.strip().count("\n")),
            "hidden": (hidden := any(holder.node.hidden for holder in climb)),
            "shown": not hidden and node.tag not in ("meta", "title", "link"),
            "in_frame": self._sample.in_frame(node),
            "near_title": self._sample.near_title(node),
        }
        styles = " ".join(each.attr("class") or "" for each in own)
        traits |= {"styled_large": bool(_LARGE.search(styles)), "styled_small": bool(_SMALL.search(styles))}
        traits["heading_rank"] = max((7 - int(tag[1]) for tag in tags & HEADINGS if tag[1].isdigit()), default=0)
        top = next(up for up in (node, *node.ancestors()) if up in self.tops or up.parent is None)
        if self.tops:
            return traits | record_traits(node, self._records.get(top, [top]))
        return traits | headline_traits(node, top)
